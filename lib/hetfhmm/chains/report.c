/* The best fit of independent chains as a solution. */
#include "hetfhmm/chains/contest.h"
#include "hetfhmm/unrelated.h"

static clonal_status add_segments(const struct chain_profile *profile, const struct blend *blend,
                                  const float *probability, struct solution *solution)
{
    solution->segments =
        POOL_ARRAY(&solution->pool, struct segment_call, blend->clones * profile->count);
    for (size_t i = 0; solution->segments && i < blend->clones * profile->count; i++) {
        const struct segment_extent *segment = &profile->segmentation->segment[i % profile->count];
        unrelated_add_sites(solution, profile->segmentation->sites, 1 + i / profile->count,
                            segment->first, segment->last, blend->paths[i], probability[i]);
    }
    return pool_status(&solution->pool);
}

static bool has_log_ratios(const struct chain_profile *profile, size_t sample)
{
    for (size_t segment = 0; segment < profile->count; segment++)
        if (profile_point(profile, segment, sample)->log_ratio_information > 0)
            return true;
    return false;
}

/* The errors come from the marginal likelihood for scattered sites, and else are given the paths.
 */
static clonal_status add_samples(const struct contest *contest, struct blend *blend,
                                 struct slope *slopes, struct solution *solution)
{
    const struct chain_profile *profile = &contest->profile;
    const bool scattered = profile->segmentation->scattered;
    const clonal_status status =
        scattered ? scatter_evaluate(profile, &contest->cells, blend, slopes) : CLONAL_OK;
    for (size_t s = 0; status == CLONAL_OK && s < profile->samples; s++) {
        if (!scattered)
            weights_loss(profile, blend, s, &slopes[s]);
        weights_prior(profile, blend, s, &slopes[s]);
        weights_errors(blend, s, &slopes[s], solution->phi_std + s * (blend->clones + 1));
        blend_prevalences(blend, s, solution->phi + s * (blend->clones + 1));
        if (has_log_ratios(profile, s))
            solution->log_ratio_offset[s] = profile->offset[s] + log2(blend_scale(blend, s));
    }
    return status;
}

static void add_rival(const struct contest *contest, size_t clones, struct solution *solution)
{
    const struct blend *blend = &contest->champions[clones];
    double *phi =
        unrelated_add_rival(solution, clones, blend->log_likelihood, contest_score(contest, blend));
    for (size_t s = 0; phi && s < solution->samples; s++)
        blend_prevalences(blend, s, phi + s * (clones + 1));
}

/* The champions of the other counts, unless the count was given. */
static clonal_status add_rivals(const struct contest *contest, struct solution *solution)
{
    const bool given = contest->profile.problem->settings->clones > 0;
    add_rival(contest, contest->best, solution);
    for (size_t clones = 1; !given && clones <= contest->most; clones++)
        if (clones != contest->best && contest->champions[clones].clones > 0)
            add_rival(contest, clones, solution);
    solution->converged = contest->race.clones > contest->most;
    return unrelated_finish(solution, contest->profile.segmentation->sites);
}

clonal_status contest_report(struct contest *contest, struct solution *solution)
{
    const struct chain_profile *profile = &contest->profile;
    struct pool pool = {0};
    struct blend blend = blend_take(&pool, profile, contest->best);
    struct slope *slopes = POOL_ARRAY(&pool, struct slope, profile->samples);
    const struct chain_pass pass = {.goal = PASS_DECODE,
                                    .probability =
                                        POOL_ARRAY(&pool, float, contest->best * profile->count)};
    clonal_status status = pool_status(&pool);
    if (status != CLONAL_OK)
        goto done;
    blend_copy(profile, &blend, &contest->champions[contest->best]);
    status = solution_begin(solution, profile->samples, blend.clones);
    if (status == CLONAL_OK)
        status = contest_sweep(contest, pass, &blend);
    if (status == CLONAL_OK)
        status = add_segments(profile, &blend, pass.probability, solution);
    if (status == CLONAL_OK)
        status = add_samples(contest, &blend, slopes, solution);
    if (status == CLONAL_OK)
        status = add_rivals(contest, solution);
done:
    pool_release(&pool);
    return status;
}
