#include "fhmm/genome/emission.h"

/* One block in a hundred has five times the usual errors. */
static const double TAIL_SHARE = 0.01, TAIL_STIFFNESS = 1.0 / 25;

/* Cells do not live without a long stretch of both haplotypes: it costs a nat for these bases. */
static const double VIABLE_LENGTH = 5e6;

/* An unphased curve is flat at balance, where Newton's method would leap. */
static const double LEAST_BEND = 0.05;

struct gauge gauge_of(const struct blocks *blocks, const struct lineage *lineage, size_t block,
                      struct temper *temper)
{
    double log_temper = 0, measures = 0;
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        const struct evidence *evidence = &blocks->evidence[block * blocks->samples + sample];
        temper[sample] = temper_of(evidence, &lineage->calibration[sample]);
        log_temper += log(temper[sample].level * temper[sample].allele);
        measures += (evidence->level_information > 0) + (evidence->allele_information > 0);
    }
    const double log_core = 0.5 * log_temper + log(1 - TAIL_SHARE);
    const double log_tail = 0.5 * (log_temper + measures * log(TAIL_STIFFNESS)) + log(TAIL_SHARE);
    return (struct gauge){blocks, lineage, block, temper, log_core, log_tail};
}

static double log_viability(const struct block *block, size_t clones, const struct karyotype *state)
{
    for (size_t clone = 1; clone <= clones && block->normal_copies == 2; clone++)
        if (state->copies[clone][0] + state->copies[clone][1] == 0)
            return -block->length / VIABLE_LENGTH;
    return 0;
}

struct emission emission_of(const struct gauge *gauge, const struct karyotype *state)
{
    const struct blocks *blocks = gauge->blocks;
    const struct block *block = &blocks->block[gauge->block];
    double levels = 0, alleles = 0, mirrored = block->mirrored ? 0 : INFINITY;
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        const size_t at = gauge->block * blocks->samples + sample;
        const struct forecast forecast = forecast_of(gauge->lineage, sample, state);
        const struct temper temper = gauge->temper[sample];
        levels += temper.level * level_misfit(&blocks->evidence[at], forecast.level);
        alleles += temper.allele * curve_misfit(&blocks->curve[at], curve_locate(forecast.axis));
        if (block->mirrored)
            mirrored +=
                temper.allele * curve_misfit(&blocks->curve[at], curve_locate(-forecast.axis));
    }
    const double misfit = levels + lesser(alleles, mirrored), negligible = 30;
    const double core = gauge->log_core - misfit, tail = gauge->log_tail - TAIL_STIFFNESS * misfit;
    const double odds = fabs(core - tail) > negligible ? 0 : exp(-fabs(core - tail));
    const double core_share = (core > tail ? 1 : odds) / (1 + odds);
    return (struct emission){
        greater(core, tail) + log(1 + odds) + log_viability(block, gauge->lineage->clones, state),
        TAIL_STIFFNESS + (1 - TAIL_STIFFNESS) * core_share, mirrored < alleles};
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
                            struct emission emission, double *gradient, double *information)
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

    const struct temper temper = gauge->temper[sample];
    const double level_bend = emission.stiffness * temper.level * evidence->level_information;
    add_measure(nodes + 1, level, level_bend * (forecast.level - evidence->level), level_bend,
                gradient, information);
    const struct curve *curve = &gauge->blocks->curve[at];
    const struct curve_place place = curve_locate(sign * forecast.axis);
    const double weight = emission.stiffness * temper.allele;
    const double bend =
        greater(curve_bend(curve, place), LEAST_BEND * evidence->allele_information);
    add_measure(nodes + 1, axis, weight * curve_slope(curve, place), weight * bend, gradient,
                information);
}
