/* The contest as a method: the halves and the getters act on its best champion. */
#include "hetfhmm/chains/chains.h"

#include "hetfhmm/chains/contest.h"

#include <stdlib.h>

/* The host's sweeps take their random numbers from streams that no race uses. */
static const uint64_t HOST_STREAMS = UINT64_C(1) << 31;

#define NOISE_SCALE "scale"

struct chains {
    struct segmentation segmentation;
    struct contest contest;
    double *phi, *scale; /* The best champion's, for glances. */
};

static struct blend *best_of(struct chains *chains)
{
    return &chains->contest.champions[chains->contest.best];
}

/* Follows every change, and passes on its status. */
static clonal_status show_best(struct chains *chains, clonal_status status)
{
    const struct blend *best = best_of(chains);
    for (size_t s = 0; status >= 0 && s < chains->contest.profile.samples; s++) {
        blend_prevalences(best, s, chains->phi + s * (best->clones + 1));
        chains->scale[s] = blend_scale(best, s);
    }
    return status;
}

static clonal_status chains_init(void **state, const struct problem *problem)
{
    struct chains *chains = *state = memory_zeroed(1, sizeof *chains);
    if (!chains)
        return CLONAL_ERROR_MEMORY;
    chains->phi = POOL_ARRAY(&chains->contest.pool, double,
                             (BLEND_MAX_CLONES + 1) * problem->tumour->sample_count);
    chains->scale = POOL_ARRAY(&chains->contest.pool, double, problem->tumour->sample_count);
    clonal_status status = segmentation_build(&chains->segmentation, problem);
    if (status == CLONAL_OK)
        status = contest_init(&chains->contest, problem, &chains->segmentation);
    return show_best(chains, status);
}

static void chains_finalize(void *state)
{
    struct chains *chains = state;
    if (!chains)
        return;
    contest_release(&chains->contest);
    segmentation_release(&chains->segmentation);
    free(chains);
}

static clonal_status chains_step(void *state)
{
    struct chains *chains = state;
    return show_best(chains, contest_step(&chains->contest));
}

static clonal_status evaluate_best(struct chains *chains)
{
    return show_best(chains, contest_evaluate(&chains->contest, best_of(chains)));
}

static clonal_status chains_gibbs_sweep(void *state)
{
    struct chains *chains = state;
    const struct chain_pass pass = {
        .goal = PASS_DRAW, .stream = HOST_STREAMS + BLEND_MAX_CLONES * chains->contest.sweeps++};
    const clonal_status status = contest_sweep(&chains->contest, pass, best_of(chains));
    return status == CLONAL_OK ? evaluate_best(chains) : status;
}

/* The update needs genotypes, so it draws any that are still missing. */
static clonal_status chains_eg_update(void *state)
{
    struct chains *chains = state;
    struct blend *best = best_of(chains);
    const bool drawn =
        *blend_path(&chains->contest.profile, best, best->clones) != GENOTYPE_UNDRAWN;
    const clonal_status status = drawn ? CLONAL_OK : chains_gibbs_sweep(state);
    if (status != CLONAL_OK)
        return status;
    weights_eg_update(&chains->contest.profile, best);
    return evaluate_best(chains);
}

static clonal_status chains_set_prevalences(void *state, size_t sample, const double *phi)
{
    struct chains *chains = state;
    struct blend *best = best_of(chains);
    const double scale = blend_scale(best, sample);
    for (size_t k = 0; k <= best->clones; k++)
        best->shares[sample].weight[k] = clamp(scale * phi[k], LEAST_WEIGHT, MOST_WEIGHT);
    return evaluate_best(chains);
}

static struct glance chains_glance(const void *state)
{
    const struct chains *chains = state;
    const struct contest *contest = &chains->contest;
    return (struct glance){
        .stage = "racing starts of independent chains",
        .progress = contest_progress(contest),
        .log_likelihood = contest->champions[contest->best].log_likelihood,
        .fit = {.clones = contest->best,
                .phi = chains->phi,
                .noise_count = 1,
                .noise = {{NOISE_SCALE, chains->scale}}},
    };
}

static clonal_status chains_solve(void *state, struct solution *solution)
{
    struct chains *chains = state;
    solution_note(solution, "segmentation", "%zu", chains->segmentation.count);
    return contest_report(&chains->contest, solution);
}

static void chains_transfer(void *state, struct archive *archive)
{
    struct chains *chains = state;
    contest_transfer(&chains->contest, archive);
    show_best(chains, archive->status);
}

static clonal_status chains_adopt(void *state, const struct best_fit *fit, bool finished)
{
    struct chains *chains = state;
    return show_best(
        chains, contest_adopt(&chains->contest, fit, best_fit_noise(fit, NOISE_SCALE), finished));
}

const struct method chains_method = {
    .name = "chains",
    .version = 1,
    .init = chains_init,
    .finalize = chains_finalize,
    .step = chains_step,
    .gibbs_sweep = chains_gibbs_sweep,
    .eg_update = chains_eg_update,
    .set_prevalences = chains_set_prevalences,
    .glance = chains_glance,
    .solve = chains_solve,
    .transfer = chains_transfer,
    .adopt = chains_adopt,
};
