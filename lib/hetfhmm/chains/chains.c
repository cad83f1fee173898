/* The multistart as a method: the halves and the getters act on the chosen count's best fit. */
#include "hetfhmm/chains/chains.h"

#include "hetfhmm/chains/multistart.h"

#include <stdlib.h>

/* The host's sweeps take their random numbers from streams that no run uses. */
static const uint64_t HOST_STREAMS = UINT64_C(1) << 31;

#define NOISE_SCALE "scale"

struct chains {
    struct multistart search;
    double *phi, *scale; /* The chosen fit's, for glances. */
    /* Steps of measuring. A solution needs them all, so they may have run ahead of the schedule. */
    size_t run, scheduled;
    clonal_status status; /* Of the last that ran. A failure sticks. */
};

static struct chain_fit *best_of(struct chains *chains)
{
    return &chains->search.best[chains->search.chosen];
}

/* Follows every change, and passes on its status. */
static clonal_status show_best(struct chains *chains, clonal_status status)
{
    const struct chain_fit *best = best_of(chains);
    for (size_t s = 0; status >= 0 && s < chains->search.data.samples; s++) {
        chain_fit_prevalences(best, s, chains->phi + s * (best->clones + 1));
        chains->scale[s] = chain_fit_scale(best, s);
    }
    return status;
}

static clonal_status chains_init(void **state, const struct problem *problem)
{
    struct chains *chains = *state = memory_zeroed(1, sizeof *chains);
    if (!chains)
        return CLONAL_ERROR_MEMORY;
    chains->status = CLONAL_CONTINUE;
    chains->phi = POOL_ARRAY(&chains->search.pool, double,
                             (CHAINS_MAX_CLONES + 1) * problem->tumour->sample_count);
    chains->scale = POOL_ARRAY(&chains->search.pool, double, problem->tumour->sample_count);
    return show_best(chains, multistart_init(&chains->search, problem));
}

static void chains_finalize(void *state)
{
    struct chains *chains = state;
    if (!chains)
        return;
    multistart_release(&chains->search);
    free(chains);
}

static bool is_measuring(const struct chains *chains)
{
    return chains->status != CLONAL_OK || chains->scheduled < chains->run;
}

static clonal_status measure_until(struct chains *chains, size_t steps)
{
    for (; chains->status == CLONAL_CONTINUE && chains->run < steps; chains->run++)
        chains->status = multistart_measure(&chains->search);
    return chains->status < 0 ? chains->status : CLONAL_OK;
}

/* For a change to the fit, which ends that part of the schedule. */
static clonal_status finish_measuring(struct chains *chains)
{
    const clonal_status status = measure_until(chains, SIZE_MAX);
    chains->scheduled = chains->run;
    return status;
}

static clonal_status chains_step(void *state)
{
    struct chains *chains = state;
    if (!is_measuring(chains))
        return show_best(chains, multistart_step(&chains->search));
    const clonal_status status = measure_until(chains, ++chains->scheduled);
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

static clonal_status evaluate_best(struct chains *chains)
{
    return show_best(chains, multistart_evaluate(&chains->search, best_of(chains)));
}

static clonal_status chains_gibbs_sweep(void *state)
{
    struct chains *chains = state;
    const struct chain_pass pass = {
        .goal = PASS_DRAW, .stream = HOST_STREAMS + CHAINS_MAX_CLONES * chains->search.sweeps++};
    clonal_status status = finish_measuring(chains);
    if (status == CLONAL_OK)
        status = multistart_sweep(&chains->search, pass, best_of(chains));
    return status == CLONAL_OK ? evaluate_best(chains) : status;
}

/* The update needs genotypes, so it draws any that are still missing. */
static clonal_status chains_eg_update(void *state)
{
    struct chains *chains = state;
    struct chain_fit *best = best_of(chains);
    const bool drawn = !is_measuring(chains) && *chain_fit_path(&chains->search.data, best,
                                                                best->clones) != GENOTYPE_UNDRAWN;
    const clonal_status status = drawn ? CLONAL_OK : chains_gibbs_sweep(state);
    if (status != CLONAL_OK)
        return status;
    weights_eg_update(&chains->search.data, best);
    return evaluate_best(chains);
}

static clonal_status chains_set_prevalences(void *state, size_t sample, const double *phi)
{
    struct chains *chains = state;
    struct chain_fit *best = best_of(chains);
    const clonal_status status = finish_measuring(chains);
    if (status != CLONAL_OK)
        return status;
    const double scale = chain_fit_scale(best, sample);
    for (size_t k = 0; k <= best->clones; k++)
        best->shares[sample].weight[k] = clamp(scale * phi[k], LEAST_WEIGHT, MOST_WEIGHT);
    return evaluate_best(chains);
}

static struct glance chains_glance(const void *state)
{
    const struct chains *chains = state;
    const struct multistart *search = &chains->search;
    return (struct glance){
        .stage = is_measuring(chains) ? "measuring" : "fitting independent chains",
        .progress = multistart_progress(search),
        .log_likelihood = is_measuring(chains) ? 0 : search->best[search->chosen].log_likelihood,
        .fit = {.clones = search->chosen,
                .phi = chains->phi,
                .noise_count = 1,
                .noise = {{NOISE_SCALE, chains->scale}}},
    };
}

static clonal_status chains_solve(void *state, struct solution *solution)
{
    struct chains *chains = state;
    const clonal_status status = measure_until(chains, SIZE_MAX);
    solution_note(solution, "segmentation", "%zu", chains->search.data.count);
    return status == CLONAL_OK ? multistart_report(&chains->search, solution) : status;
}

static void chains_transfer(void *state, struct archive *archive)
{
    struct chains *chains = state;
    bool measuring = is_measuring(chains);
    archive_flag(archive, &measuring);
    if (measuring) {
        archive_size(archive, &chains->scheduled, 0, UINT32_MAX);
        archive_check(archive, measure_until(chains, chains->scheduled));
        archive_require(archive, is_measuring(chains));
    } else if (archive->status == CLONAL_OK && archive_check(archive, finish_measuring(chains))) {
        multistart_transfer(&chains->search, archive);
    }
    show_best(chains, archive->status);
}

static clonal_status chains_adopt(void *state, const struct best_fit *fit, bool finished)
{
    struct chains *chains = state;
    clonal_status status = finish_measuring(chains);
    if (status == CLONAL_OK)
        status = multistart_adopt(&chains->search, fit, best_fit_noise(fit, NOISE_SCALE), finished);
    return show_best(chains, status);
}

const struct method chains_method = {
    .name = "chains",
    .version = 2,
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
