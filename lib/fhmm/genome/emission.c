#include "fhmm/genome/emission.h"

/* A stray event is about as likely as one more clone's, and pays for its breakpoints as any other
 * does. Its size has these SDs, in level and on the curve's axis. */
static const double STRAY_ODDS = 0.02, STRAY_LEVEL = 0.25, STRAY_AXIS = 0.12;

/* A short block is often a cluster of badly mapped sites, or was cut out for its noise. */
static const double ARTEFACT_ODDS = 0.1, ARTEFACT_SITES = 12;

/* Cells do not live without a long stretch of both haplotypes: it costs a nat for these bases. */
static const double VIABLE_LENGTH = 5e6;

/* An unphased curve is flat at balance, where Newton's method would leap. */
static const double LEAST_BEND = 0.05;

static double stray_prior(const struct blocks *blocks, size_t index)
{
    const struct block *block = &blocks->block[index];
    const double sites = (double)(block->last + 1 - block->first);
    return ARTEFACT_ODDS * exp(greater(-sites / ARTEFACT_SITES, EXP_FLOOR)) +
           STRAY_ODDS * (block->opens_contig ? 1 : block->chance) *
               (blocks_closes_contig(blocks, index) ? 1 : block[1].chance);
}

struct gauge gauge_of(const struct blocks *blocks, const struct lineage *lineage, size_t block,
                      struct tempers *temper)
{
    const double prior = stray_prior(blocks, block);
    double usual = (1 - prior) * (1 - prior), stray = prior * prior, log_usual = 0, log_stray = 0;
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        const struct evidence *evidence = &blocks->evidence[block * blocks->samples + sample];
        const struct calibration *own = &lineage->calibration[sample];
        temper[sample].usual = temper_of(evidence, own->level_error, own->allele_error);
        temper[sample].stray =
            temper_of(evidence, own->level_error + STRAY_LEVEL, own->allele_error + STRAY_AXIS);
        log_usual += 0.5 * log(usual * temper[sample].usual.level * temper[sample].usual.allele);
        log_stray += 0.5 * log(stray * temper[sample].stray.level * temper[sample].stray.allele);
        usual = stray = 1;
    }
    return (struct gauge){blocks, lineage, block, temper, log_usual, log_stray};
}

static double log_viability(const struct block *block, size_t clones, const struct karyotype *state)
{
    for (size_t clone = 1; clone <= clones && block->normal_copies == 2; clone++)
        if (state->copies[clone][0] + state->copies[clone][1] == 0)
            return -block->length / VIABLE_LENGTH;
    return 0;
}

/* Tempered misfits, summed over the samples. */
struct misfit {
    double usual, stray;
};

static void add_alleles(struct misfit *sum, const struct tempers *temper, const struct curve *curve,
                        double axis)
{
    const double misfit = curve_misfit(curve, curve_locate(axis));
    sum->usual += temper->usual.allele * misfit;
    sum->stray += temper->stray.allele * misfit;
}

struct emission emission_of(const struct gauge *gauge, const struct karyotype *state)
{
    const struct blocks *blocks = gauge->blocks;
    const struct block *block = &blocks->block[gauge->block];
    struct misfit alleles[2] = {{0}};
    double usual = gauge->log_usual, stray = gauge->log_stray;
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        const size_t at = gauge->block * blocks->samples + sample;
        const struct forecast forecast = forecast_of(gauge->lineage, sample, state);
        const struct tempers *temper = &gauge->temper[sample];
        const double level = level_misfit(&blocks->evidence[at], forecast.level);
        usual -= temper->usual.level * level;
        stray -= temper->stray.level * level;
        add_alleles(&alleles[0], temper, &blocks->curve[at], forecast.axis);
        if (block->mirrored)
            add_alleles(&alleles[1], temper, &blocks->curve[at], -forecast.axis);
    }
    const bool mirror = block->mirrored && alleles[1].usual < alleles[0].usual;
    usual -= alleles[mirror].usual;
    stray -= alleles[mirror].stray;
    const double negligible = 25, gap = fabs(usual - stray);
    const double odds = gap > negligible ? 0 : exp(-gap);
    const double log_likelihood = greater(usual, stray) + (odds > 0 ? log(1 + odds) : 0);
    return (struct emission){log_likelihood + log_viability(block, gauge->lineage->clones, state),
                             (usual > stray ? 1 : odds) / (1 + odds), mirror};
}

static void add_measure(size_t n, const double *direction, double slope, double bend,
                        double *gradient, double *information)
{
    for (size_t i = 0; i < n; i++) {
        gradient[i] -= slope * direction[i];
        for (size_t j = 0; information && j < n; j++)
            information[i * n + j] += bend * direction[i] * direction[j];
    }
}

void emission_differentiate(const struct gauge *gauge, size_t sample, const struct karyotype *state,
                            struct emission emission, double weight, double *gradient,
                            double *information)
{
    const size_t nodes = gauge->lineage->clones + 1;
    const size_t at = gauge->block * gauge->blocks->samples + sample;
    const struct evidence *evidence = &gauge->blocks->evidence[at];
    const struct forecast forecast = forecast_of(gauge->lineage, sample, state);
    const struct mixture mixture = forecast.mixture;
    const double sign = emission.mirror ? -1 : 1;
    const double stretch = sign * curve_axis_slope(mixture.fraction) / mixture.total;
    double level[LINEAGE_MAX_NODES + 1], axis[LINEAGE_MAX_NODES + 1];
    for (size_t clone = 0; clone < nodes; clone++) {
        const double a = state->copies[clone][0], total = a + state->copies[clone][1];
        level[clone] = LOG2_OF_E * total / mixture.total;
        axis[clone] = stretch * (a - mixture.fraction * total);
    }
    level[nodes] = 1;
    axis[nodes] = 0;

    const struct tempers *temper = &gauge->temper[sample];
    const double usual = weight * emission.usual, stray = weight - usual;
    const double level_bend =
        (usual * temper->usual.level + stray * temper->stray.level) * evidence->level_information;
    add_measure(nodes + 1, level, level_bend * (forecast.level - evidence->level), level_bend,
                gradient, information);
    const struct curve *curve = &gauge->blocks->curve[at];
    const struct curve_place place = curve_locate(sign * forecast.axis);
    const double trust = usual * temper->usual.allele + stray * temper->stray.allele;
    const double bend =
        greater(curve_bend(curve, place), LEAST_BEND * evidence->allele_information);
    add_measure(nodes + 1, axis, trust * curve_slope(curve, place), trust * bend, gradient,
                information);
}
