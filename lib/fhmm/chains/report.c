/* The best fit of independent chains as a solution. */
#include "fhmm/chains/search.h"
#include "fhmm/unrelated.h"

static clonal_status add_segments(const struct profile *profile, const struct blend *blend,
                                  const float *probability, struct solution *solution)
{
    solution->segments =
        POOL_ARRAY(&solution->pool, struct segment_call, blend->clones * profile->count);
    for (size_t i = 0; solution->segments && i < blend->clones * profile->count; i++) {
        const struct block *block = &profile->blocks->block[i % profile->count];
        unrelated_add_sites(solution, profile->blocks->sites, 1 + i / profile->count, block->first,
                            block->last, blend->paths[i], probability[i]);
    }
    return pool_status(&solution->pool);
}

static bool has_levels(const struct profile *profile, size_t sample)
{
    for (size_t block = 0; block < profile->count; block++)
        if (profile_point(profile, block, sample)->level_information > 0)
            return true;
    return false;
}

/* The errors come from the marginal likelihood for scattered sites, and else are given the paths.
 */
static clonal_status add_samples(const struct search *search, struct blend *blend,
                                 struct slope *slopes, struct solution *solution)
{
    const struct profile *profile = &search->profile;
    const bool scattered = profile->blocks->scattered;
    const clonal_status status =
        scattered ? scatter_evaluate(profile, &search->cells, blend, slopes) : CLONAL_OK;
    for (size_t s = 0; status == CLONAL_OK && s < profile->samples; s++) {
        if (!scattered)
            weights_loss(profile, blend, s, &slopes[s]);
        weights_prior(profile, blend, s, &slopes[s]);
        weights_errors(blend, s, &slopes[s], solution->phi_std + s * (blend->clones + 1));
        blend_prevalences(blend, s, solution->phi + s * (blend->clones + 1));
        if (has_levels(profile, s))
            solution->log_ratio_offset[s] = profile->offset[s] + log2(blend_scale(blend, s));
    }
    return status;
}

static void add_rival(const struct search *search, size_t clones, struct solution *solution)
{
    const struct blend *blend = &search->champions[clones];
    double *phi =
        unrelated_add_rival(solution, clones, blend->log_likelihood, search_score(search, blend));
    for (size_t s = 0; phi && s < solution->samples; s++)
        blend_prevalences(blend, s, phi + s * (clones + 1));
}

/* The champions of the other counts, unless the count was given. */
static clonal_status add_rivals(const struct search *search, struct solution *solution)
{
    const bool given = search->profile.problem->settings->clones > 0;
    add_rival(search, search->best, solution);
    for (size_t clones = 1; !given && clones <= search->most; clones++)
        if (clones != search->best && search->champions[clones].clones > 0)
            add_rival(search, clones, solution);
    solution->converged = search->race.clones > search->most;
    return unrelated_finish(solution, search->profile.blocks->sites);
}

clonal_status search_report(struct search *search, struct solution *solution)
{
    const struct profile *profile = &search->profile;
    struct pool pool = {0};
    struct blend blend = blend_take(&pool, profile, search->best);
    struct slope *slopes = POOL_ARRAY(&pool, struct slope, profile->samples);
    const struct pass pass = {.goal = PASS_DECODE,
                              .probability =
                                  POOL_ARRAY(&pool, float, search->best * profile->count)};
    clonal_status status = pool_status(&pool);
    if (status != CLONAL_OK)
        goto done;
    blend_copy(profile, &blend, &search->champions[search->best]);
    status = solution_begin(solution, profile->samples, blend.clones);
    if (status == CLONAL_OK)
        status = search_sweep(search, pass, &blend);
    if (status == CLONAL_OK)
        status = add_segments(profile, &blend, pass.probability, solution);
    if (status == CLONAL_OK)
        status = add_samples(search, &blend, slopes, solution);
    if (status == CLONAL_OK)
        status = add_rivals(search, solution);
done:
    pool_release(&pool);
    return status;
}
