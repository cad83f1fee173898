#include "hetfhmm/chains/seeds.h"

#include "numeric/vector.h"

/* Jumps say nothing of the normal cells. Their weight is tried at this many values, about the one
 * that gives the mean log ratio and this share of the tumour's weight apart. */
enum { NORMAL_TRIES = 12 };
static const double NORMAL_SPACING = 0.055;

/* The first noise spans the error of any start; a log ratio's is about this. */
static const double FIRST_NOISE = 0.02, FIRST_SPREAD = 0.3;

/* Less noise keeps narrow modes in sight: those near a champion, and those of fractions alone. */
static const double SHARP_NOISE = 0.006;

/* A variant changes one clone's log weight by this SD. */
static const double VARIANT_SPREAD = 0.2;

/* The shares that a split gives the new clone: of a tumour clone, and of all the cells. */
static const double SPLIT_SHARE = 0.4, NEW_SHARE = 0.04;

static double tumour_weight(const struct blend *blend, size_t sample)
{
    return vector_sum(ISA_BASELINE, blend->clones, blend->shares[sample].weight + 1);
}

/* Scales the weights so that uniform genotypes would give the mean log ratio. */
static void match_mean(const struct chain_profile *profile, struct blend *blend)
{
    for (size_t s = 0; s < profile->samples; s++) {
        double *weight = blend->shares[s].weight;
        const double copies = 2 * (weight[0] + UNDRAWN_COPIES * tumour_weight(blend, s));
        vector_scale(ISA_BASELINE, blend->clones + 1, MEAN_COPIES / copies, weight);
    }
}

static void finish(const struct chain_profile *profile, struct blend *blend, double noise)
{
    for (size_t s = 0; s < profile->samples; s++)
        blend->shares[s].noise = profile->segmentation->scattered ? FIRST_SPREAD : noise;
    blend_begin(profile, blend);
}

void seeds_rough(const struct chain_profile *profile, struct blend *blend)
{
    for (size_t s = 0; s < profile->samples; s++)
        for (size_t k = 0; k <= blend->clones; k++)
            blend->shares[s].weight[k] = exp2(k == 0 ? -2 : -(double)k);
    match_mean(profile, blend);
    finish(profile, blend, FIRST_NOISE);
}

/* A clone taken from the normal cells leaves the mean log ratio as it was. */
static void split(const struct chain_profile *profile, const struct blend *parent, size_t clone,
                  struct blend *blend)
{
    for (size_t s = 0; s < profile->samples; s++) {
        double *weight = blend->shares[s].weight;
        blend->shares[s] = parent->shares[s];
        weight[blend->clones] =
            clone == 0 ? NEW_SHARE * blend_scale(parent, s) : SPLIT_SHARE * weight[clone];
        weight[clone] -= weight[blend->clones] * (clone == 0 ? UNDRAWN_COPIES : 1);
    }
}

/* `place` runs from -1/2 to 1/2 over the values to try. */
static void place_normal(const struct chain_profile *profile, double place, struct blend *blend)
{
    for (size_t s = 0; s < profile->samples; s++) {
        const double tumour = tumour_weight(blend, s),
                     range = NORMAL_TRIES * NORMAL_SPACING * tumour;
        const double expected = MEAN_COPIES / 2 - UNDRAWN_COPIES * tumour;
        blend->shares[s].weight[0] = greater(expected, range / 2) + place * range;
    }
}

void seeds_sow(const struct chain_profile *profile, const struct jumps *jumps,
               const struct blend *parent, struct rng *rng, struct blend *blends, size_t count)
{
    const size_t clones = blends->clones;
    const size_t splits = !parent ? 0 : clones < count / 2 ? clones : count / 2;
    for (size_t i = 0; i < count; i++) {
        struct blend *blend = &blends[i];
        if (i < splits) {
            split(profile, parent, i, blend);
        } else if (jumps->count == 0) {
            for (size_t s = 0; s < profile->samples; s++)
                rng_dirichlet(rng, 2, clones + 1, blend->shares[s].weight);
            match_mean(profile, blend);
        } else {
            const size_t attempt = (i - splits) % NORMAL_TRIES;
            if (attempt == 0)
                jumps_propose(jumps, profile->problem->settings->isa, rng, blend);
            else
                blend_copy(profile, blend, blend - 1);
            place_normal(profile, ((double)attempt + rng_uniform(rng)) / NORMAL_TRIES - 0.5, blend);
        }
    }
    for (size_t i = 0; i < count; i++)
        finish(profile, &blends[i], jumps->count > 0 ? FIRST_NOISE : SHARP_NOISE);
}

/* A small clone's size is easily mistaken by a fraction such as 4/5, and its genotypes by a copy of
 * each haplotype that belongs to the normal cells. Small clones are picked more often. */
static void vary(const struct chain_profile *profile, struct rng *rng, struct blend *blend)
{
    const size_t clone = 1 + (size_t)(sqrt(rng_uniform(rng)) * (double)blend->clones);
    const double factor = exp(VARIANT_SPREAD * rng_normal(rng));
    const double copies = 2 * UNDRAWN_COPIES * rng_uniform(rng); /* Where the log ratio is kept. */
    const double shift = rng_uniform(rng) < 0.5 ? 0 : 2 * (double)rng_below(rng, 2) - 1;
    for (size_t s = 0; s < profile->samples; s++) {
        double *weight = blend->shares[s].weight;
        weight[0] = fabs(weight[0] + weight[clone] * (shift + copies * (1 - factor)));
        weight[clone] *= factor;
    }
}

void seeds_vary(const struct chain_profile *profile, const struct blend *champion, struct rng *rng,
                struct blend *blends, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        blend_copy(profile, &blends[i], champion);
        if (i > 0)
            vary(profile, rng, &blends[i]);
        finish(profile, &blends[i], SHARP_NOISE);
    }
}
