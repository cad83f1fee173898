#include "fhmm/genome/emission.h"

/* One block in twenty has four times the usual error in its level. */
static const double WAVY_ODDS = 0.05, WAVY_FACTOR = 4;

/* A stray event is about as likely as one more clone's, and pays for its breakpoints as any other
 * does. In a pure sample its size has these SDs, in level and on the curve's axis. */
static const double STRAY_ODDS = 0.02, STRAY_LEVEL = 0.35, STRAY_AXIS = 0.17;
static const double MOST_SHRINKAGE = 0.9;

/* A short block is often a cluster of badly mapped sites, or was cut out for its noise. */
static const double ARTEFACT_ODDS = 0.1, ARTEFACT_SITES = 12;

/* Cells do not live without a long stretch of both haplotypes: it costs a nat for these bases. */
static const double VIABLE_LENGTH = 5e6;

/* An unphased curve is flat at balance, where Newton's method would leap. */
static const double LEAST_BEND = 0.05;

static double shortness(const struct block *block, double sites)
{
    return exp(greater(-(double)(block->last + 1 - block->first) / sites, EXP_FLOOR));
}

static double stray_prior(const struct blocks *blocks, size_t index)
{
    const struct block *block = &blocks->block[index];
    return ARTEFACT_ODDS * shortness(block, ARTEFACT_SITES) +
           STRAY_ODDS * (block->opens_contig ? 1 : block->chance) *
               (blocks_closes_contig(blocks, index) ? 1 : block[1].chance);
}

/* No clone is larger than the tumour, so neither are stray events; artefacts may be. */
static struct calibration errors_under(const struct gauge *gauge, size_t sample, int account)
{
    const double size = 1 - gauge->shrinkage * lineage_phi(gauge->lineage, sample)[0];
    struct calibration errors = gauge->lineage->calibration[sample];
    errors.level_error *= account == ACCOUNT_WAVY ? WAVY_FACTOR : 1;
    errors.level_error += account == ACCOUNT_STRAY ? size * STRAY_LEVEL : 0;
    errors.allele_error += account == ACCOUNT_STRAY ? size * STRAY_AXIS : 0;
    return errors;
}

struct gauge gauge_of(const struct blocks *blocks, const struct lineage *lineage, size_t block,
                      struct temper *temper)
{
    const double stray = stray_prior(blocks, block);
    const double prior[ACCOUNTS] = {1 - WAVY_ODDS - stray, WAVY_ODDS, stray};
    const double length = 1 - shortness(&blocks->block[block], 4 * ARTEFACT_SITES);
    struct gauge gauge = {blocks, lineage, block, temper, MOST_SHRINKAGE * length, {0}};
    for (int account = 0; account < ACCOUNTS; account++) {
        double square = prior[account] * prior[account];
        for (size_t sample = 0; sample < blocks->samples; sample++) {
            const struct calibration errors = errors_under(&gauge, sample, account);
            const struct temper own =
                temper_of(&blocks->evidence[block * blocks->samples + sample], &errors);
            temper[sample * ACCOUNTS + (size_t)account] = own;
            gauge.log_weight[account] += 0.5 * log(square * own.level * own.allele);
            square = 1;
        }
    }
    return gauge;
}

static double log_viability(const struct block *block, size_t clones, const struct karyotype *state)
{
    for (size_t clone = 1; clone <= clones && block->normal_copies == 2; clone++)
        if (state->copies[clone][0] + state->copies[clone][1] == 0)
            return -block->length / VIABLE_LENGTH;
    return 0;
}

/* Fills the tempered misfits under each account, and returns whether they are the mirror image's.
 */
static bool sum_misfits(const struct gauge *gauge, const struct karyotype *state, double *misfit)
{
    const struct blocks *blocks = gauge->blocks;
    const bool mirrored = blocks->block[gauge->block].mirrored;
    double sum[2][ACCOUNTS] = {{0}};
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        const size_t at = gauge->block * blocks->samples + sample;
        const struct forecast forecast = forecast_of(gauge->lineage, sample, state);
        const struct temper *temper = gauge->temper + sample * ACCOUNTS;
        const double level = level_misfit(&blocks->evidence[at], forecast.level);
        for (int side = 0; side <= mirrored; side++) {
            const struct curve_place place = curve_locate(side ? -forecast.axis : forecast.axis);
            const double alleles = curve_misfit(&blocks->curve[at], place);
            for (int account = 0; account < ACCOUNTS; account++)
                sum[side][account] +=
                    temper[account].level * level + temper[account].allele * alleles;
        }
    }
    const bool mirror = mirrored && sum[1][ACCOUNT_USUAL] < sum[0][ACCOUNT_USUAL];
    for (int account = 0; account < ACCOUNTS; account++)
        misfit[account] = sum[mirror][account];
    return mirror;
}

struct emission emission_of(const struct gauge *gauge, const struct karyotype *state)
{
    const double negligible = -25;
    double misfit[ACCOUNTS], top = -INFINITY, total = 0;
    struct emission emission = {.mirror = sum_misfits(gauge, state, misfit)};
    const double viability =
        log_viability(&gauge->blocks->block[gauge->block], gauge->lineage->clones, state);
    for (int account = 0; account < ACCOUNTS; account++)
        top = greater(gauge->log_weight[account] - misfit[account], top);
    for (int account = 0; account < ACCOUNTS; account++) {
        const double below = gauge->log_weight[account] - misfit[account] - top;
        total += emission.share[account] = below == 0 ? 1 : below < negligible ? 0 : exp(below);
    }
    for (int account = 0; account < ACCOUNTS; account++)
        emission.share[account] /= total;
    emission.log_likelihood = viability + top + (total > 1 ? log(total) : 0);
    emission.strict = viability + gauge->log_weight[ACCOUNT_USUAL] - misfit[ACCOUNT_USUAL];
    return emission;
}

/* A measure's misfit, and its first two derivatives in what the state forecasts. */
struct measure {
    double misfit, slope, bend;
    double
        direction[LINEAGE_MAX_NODES + 1]; /* The forecast's, in each prevalence and the offset. */
};

static void add_measure(size_t n, const struct measure *measure, double weight, double *gradient,
                        double *information)
{
    for (size_t i = 0; i < n; i++) {
        gradient[i] -= weight * measure->slope * measure->direction[i];
        for (size_t j = 0; information && j < n; j++)
            information[i * n + j] +=
                weight * measure->bend * measure->direction[i] * measure->direction[j];
    }
}

static void take_measures(const struct gauge *gauge, size_t sample, const struct karyotype *state,
                          bool mirror, struct measure *level, struct measure *alleles)
{
    const size_t nodes = gauge->lineage->clones + 1,
                 at = gauge->block * gauge->blocks->samples + sample;
    const struct evidence *evidence = &gauge->blocks->evidence[at];
    const struct curve *curve = &gauge->blocks->curve[at];
    const struct forecast forecast = forecast_of(gauge->lineage, sample, state);
    const struct mixture mixture = forecast.mixture;
    const struct curve_place place = curve_locate(mirror ? -forecast.axis : forecast.axis);
    level->misfit = level_misfit(evidence, forecast.level);
    level->slope = evidence->level_information * (forecast.level - evidence->level);
    level->bend = evidence->level_information;
    alleles->misfit = curve_misfit(curve, place);
    alleles->slope = mirror ? -curve_slope(curve, place) : curve_slope(curve, place);
    alleles->bend = greater(curve_bend(curve, place), LEAST_BEND * evidence->allele_information);

    const double stretch = curve_axis_slope(mixture.fraction) / mixture.total;
    for (size_t clone = 0; clone < nodes; clone++) {
        const double a = state->copies[clone][0], total = a + state->copies[clone][1];
        level->direction[clone] = LOG2_OF_E * total / mixture.total;
        alleles->direction[clone] = stretch * (a - mixture.fraction * total);
    }
    level->direction[nodes] = 1;
    alleles->direction[nodes] = 0;
}

/* The derivative of log(temper) / 2 - temper misfit in the error. */
static double error_slope(double information, double error, double temper, double misfit)
{
    return information * error * temper * (2 * temper * misfit - 1);
}

void emission_differentiate(const struct gauge *gauge, size_t sample, const struct karyotype *state,
                            const struct emission *emission, double weight, double *gradient,
                            double *information)
{
    const struct temper *temper = gauge->temper + sample * ACCOUNTS,
                        *stray = temper + ACCOUNT_STRAY;
    struct temper mean = {0};
    struct measure level, alleles;
    for (int account = 0; account < ACCOUNTS; account++) {
        mean.level += emission->share[account] * temper[account].level;
        mean.allele += emission->share[account] * temper[account].allele;
    }
    take_measures(gauge, sample, state, emission->mirror, &level, &alleles);
    add_measure(gauge->lineage->clones + 2, &level, weight * mean.level, gradient, information);
    add_measure(gauge->lineage->clones + 2, &alleles, weight * mean.allele, gradient, information);

    const struct evidence *evidence =
        &gauge->blocks->evidence[gauge->block * gauge->blocks->samples + sample];
    const struct calibration errors = errors_under(gauge, sample, ACCOUNT_STRAY);
    const double in_size =
        STRAY_LEVEL * error_slope(evidence->level_information, errors.level_error, stray->level,
                                  level.misfit) +
        STRAY_AXIS * error_slope(evidence->allele_information, errors.allele_error, stray->allele,
                                 alleles.misfit);
    gradient[0] -= weight * emission->share[ACCOUNT_STRAY] * gauge->shrinkage * in_size;
}
