/* The best fit of independent chains as a solution. */
#include "hetfhmm/chains/multistart.h"
#include "hetfhmm/unrelated.h"

static clonal_status add_segments(const struct chain_data *data, const struct chain_fit *fit,
                                  const float *probability, struct solution *solution)
{
    solution->segments =
        POOL_ARRAY(&solution->pool, struct segment_call, fit->clones * data->count);
    for (size_t i = 0; solution->segments && i < fit->clones * data->count; i++) {
        const struct segment_extent *segment = &data->segmentation.segment[i % data->count];
        unrelated_add_sites(solution, data->segmentation.sites, 1 + i / data->count, segment->first,
                            segment->last, fit->paths[i], probability[i]);
    }
    return pool_status(&solution->pool);
}

static bool has_log_ratios(const struct chain_data *data, size_t sample)
{
    for (size_t segment = 0; segment < data->count; segment++)
        if (observation_at(data, segment, sample)->log_ratio_information > 0)
            return true;
    return false;
}

/* The errors come from the marginal likelihood for unlinked sites, and else are given the paths.
 */
static clonal_status add_samples(const struct multistart *search, struct chain_fit *fit,
                                 struct derivatives *derivatives, struct solution *solution)
{
    const struct chain_data *data = &search->data;
    const bool unlinked = data->unlinked;
    const clonal_status status =
        unlinked ? unlinked_evaluate(data, &search->bins, fit, derivatives) : CLONAL_OK;
    for (size_t s = 0; status == CLONAL_OK && s < data->samples; s++) {
        if (!unlinked)
            weights_loss(data, fit, s, &derivatives[s]);
        weights_prior(data, fit, s, &derivatives[s]);
        weights_errors(fit, s, &derivatives[s], solution->phi_std + s * (fit->clones + 1));
        chain_fit_prevalences(fit, s, solution->phi + s * (fit->clones + 1));
        if (has_log_ratios(data, s))
            solution->log_ratio_offset[s] = data->offset[s] + log2(chain_fit_scale(fit, s));
    }
    return status;
}

static void add_rival(const struct multistart *search, size_t clones, struct solution *solution)
{
    const struct chain_fit *fit = &search->best[clones];
    double *phi =
        unrelated_add_rival(solution, clones, fit->log_likelihood, multistart_score(search, fit));
    for (size_t s = 0; phi && s < solution->samples; s++)
        chain_fit_prevalences(fit, s, phi + s * (clones + 1));
}

/* The champions of the other counts, unless the count was given. */
static clonal_status add_rivals(const struct multistart *search, struct solution *solution)
{
    const bool given = search->data.problem->settings->clones > 0;
    add_rival(search, search->chosen, solution);
    for (size_t clones = 1; !given && clones <= search->most; clones++)
        if (clones != search->chosen && search->best[clones].clones > 0)
            add_rival(search, clones, solution);
    solution->converged = search->run.clones > search->most;
    return unrelated_finish(solution, search->data.segmentation.sites);
}

clonal_status multistart_report(struct multistart *search, struct solution *solution)
{
    const struct chain_data *data = &search->data;
    struct pool pool = {0};
    struct chain_fit fit = chain_fit_take(&pool, data, search->chosen);
    struct derivatives *derivatives = POOL_ARRAY(&pool, struct derivatives, data->samples);
    const struct chain_pass pass = {
        .goal = PASS_DECODE, .probability = POOL_ARRAY(&pool, float, search->chosen * data->count)};
    clonal_status status = pool_status(&pool);
    if (status != CLONAL_OK)
        goto done;
    chain_fit_copy(data, &fit, &search->best[search->chosen]);
    status = solution_begin(solution, data->samples, fit.clones);
    if (status == CLONAL_OK)
        status = multistart_sweep(search, pass, &fit);
    if (status == CLONAL_OK)
        status = add_segments(data, &fit, pass.probability, solution);
    if (status == CLONAL_OK)
        status = add_samples(search, &fit, derivatives, solution);
    if (status == CLONAL_OK)
        status = add_rivals(search, solution);
done:
    pool_release(&pool);
    return status;
}
