#include "hetfhmm/chains/starts.h"

#include "numeric/vector.h"

/* Jumps say nothing of the normal cells. Their weight is tried at this many values, about the one
 * that gives the mean log ratio and this share of the tumour's weight apart. */
enum { NORMAL_TRIES = 12 };
static const double NORMAL_SPACING = 0.055;

/* The first noise spans the error of any start. */
static const double FIRST_NOISE = 0.02;

/* Less noise keeps narrow modes in sight: those near a best fit, and those of fractions alone. */
static const double SHARP_NOISE = 0.006;

/* A variant changes one clone's log weight by this SD. */
static const double VARIANT_SPREAD = 0.2;

/* The shares that a split gives the new clone: of a tumour clone, and of all the cells. */
static const double SPLIT_SHARE = 0.4, NEW_SHARE = 0.04;

static double tumour_weight(const struct chain_fit *fit, size_t sample)
{
    return vector_sum(ISA_BASELINE, fit->clones, fit->shares[sample].weight + 1);
}

/* Scales the weights so that uniform genotypes would give the mean log ratio. */
static void match_mean(const struct chain_data *data, struct chain_fit *fit)
{
    for (size_t s = 0; s < data->samples; s++) {
        double *weight = fit->shares[s].weight;
        const double copies = 2 * (weight[0] + UNDRAWN_COPIES * tumour_weight(fit, s));
        vector_scale(ISA_BASELINE, fit->clones + 1, MEAN_COPIES / copies, weight);
    }
}

static void finish(const struct chain_data *data, struct chain_fit *fit, double noise)
{
    for (size_t s = 0; s < data->samples; s++)
        fit->shares[s].noise = data->unlinked ? USUAL_SPREAD : noise;
    chain_fit_begin(data, fit);
}

void chain_starts_rough(const struct chain_data *data, struct chain_fit *fit)
{
    for (size_t s = 0; s < data->samples; s++)
        for (size_t k = 0; k <= fit->clones; k++)
            fit->shares[s].weight[k] = exp2(k == 0 ? -2 : -(double)k);
    match_mean(data, fit);
    finish(data, fit, FIRST_NOISE);
}

/* A clone taken from the normal cells leaves the mean log ratio as it was. */
static void split(const struct chain_data *data, const struct chain_fit *parent, size_t clone,
                  struct chain_fit *fit)
{
    for (size_t s = 0; s < data->samples; s++) {
        double *weight = fit->shares[s].weight;
        fit->shares[s] = parent->shares[s];
        weight[fit->clones] =
            clone == 0 ? NEW_SHARE * chain_fit_scale(parent, s) : SPLIT_SHARE * weight[clone];
        weight[clone] -= weight[fit->clones] * (clone == 0 ? UNDRAWN_COPIES : 1);
    }
}

/* `place` runs from -1/2 to 1/2 over the values to try. */
static void place_normal(const struct chain_data *data, double place, struct chain_fit *fit)
{
    for (size_t s = 0; s < data->samples; s++) {
        const double tumour = tumour_weight(fit, s), range = NORMAL_TRIES * NORMAL_SPACING * tumour;
        const double expected = MEAN_COPIES / 2 - UNDRAWN_COPIES * tumour;
        fit->shares[s].weight[0] = greater(expected, range / 2) + place * range;
    }
}

void chain_starts_propose(const struct chain_data *data, const struct jumps *jumps,
                          const struct chain_fit *parent, struct rng *rng, struct chain_fit *fits,
                          size_t count)
{
    const size_t clones = fits->clones;
    const size_t splits = !parent ? 0 : clones < count / 2 ? clones : count / 2;
    for (size_t i = 0; i < count; i++) {
        struct chain_fit *fit = &fits[i];
        if (i < splits) {
            split(data, parent, i, fit);
        } else if (jumps->count == 0) {
            for (size_t s = 0; s < data->samples; s++)
                rng_dirichlet(rng, 2, clones + 1, fit->shares[s].weight);
            match_mean(data, fit);
        } else {
            const size_t attempt = (i - splits) % NORMAL_TRIES;
            if (attempt == 0)
                jumps_propose(jumps, data->problem->settings->isa, rng, fit);
            else
                chain_fit_copy(data, fit, fit - 1);
            place_normal(data, ((double)attempt + rng_uniform(rng)) / NORMAL_TRIES - 0.5, fit);
        }
    }
    for (size_t i = 0; i < count; i++)
        finish(data, &fits[i], jumps->count > 0 ? FIRST_NOISE : SHARP_NOISE);
}

/* A small clone's size is easily mistaken by a fraction such as 4/5, and its genotypes by a copy of
 * each haplotype that belongs to the normal cells. Small clones are picked more often. */
static void vary(const struct chain_data *data, struct rng *rng, struct chain_fit *fit)
{
    const size_t clone = 1 + (size_t)(sqrt(rng_uniform(rng)) * (double)fit->clones);
    const double factor = exp(VARIANT_SPREAD * rng_normal(rng));
    const double copies = 2 * UNDRAWN_COPIES * rng_uniform(rng); /* Where the log ratio is kept. */
    const double shift = rng_uniform(rng) < 0.5 ? 0 : 2 * (double)rng_below(rng, 2) - 1;
    for (size_t s = 0; s < data->samples; s++) {
        double *weight = fit->shares[s].weight;
        weight[0] = fabs(weight[0] + weight[clone] * (shift + copies * (1 - factor)));
        weight[clone] *= factor;
    }
}

void chain_starts_vary(const struct chain_data *data, const struct chain_fit *best, struct rng *rng,
                       struct chain_fit *fits, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        chain_fit_copy(data, &fits[i], best);
        if (i > 0)
            vary(data, rng, &fits[i]);
        finish(data, &fits[i], SHARP_NOISE);
    }
}
