/* The search as a method: the halves and the getters act on its best champion. */
#include "fhmm/chains/chains.h"

#include "fhmm/chains/search.h"

#include <stdlib.h>

/* The host's sweeps take their random numbers from streams that no race uses. */
static const uint64_t HOST_STREAMS = UINT64_C(1) << 31;

struct chains {
    struct blocks own_blocks; /* Unless they are borrowed. */
    struct search search;
    double *phi; /* The best champion's, for glances. */
};

static struct blend *best_of(struct chains *chains)
{
    return &chains->search.champions[chains->search.best];
}

/* Follows every change, and passes on its status. */
static clonal_status show_best(struct chains *chains, clonal_status status)
{
    const struct blend *best = best_of(chains);
    for (size_t s = 0; status >= 0 && s < chains->search.profile.samples; s++)
        blend_prevalences(best, s, chains->phi + s * (best->clones + 1));
    return status;
}

clonal_status chains_init(void **state, const struct problem *problem, const struct blocks *blocks)
{
    struct chains *chains = *state = memory_zeroed(1, sizeof *chains);
    if (!chains)
        return CLONAL_ERROR_MEMORY;
    chains->phi = POOL_ARRAY(&chains->search.pool, double,
                             (BLEND_MAX_CLONES + 1) * problem->tumour->sample_count);
    clonal_status status = blocks ? CLONAL_OK : blocks_build(&chains->own_blocks, problem);
    if (status == CLONAL_OK)
        status = search_init(&chains->search, problem, blocks ? blocks : &chains->own_blocks);
    return show_best(chains, status);
}

static clonal_status chains_init_alone(void **state, const struct problem *problem)
{
    return chains_init(state, problem, NULL);
}

static void chains_finalize(void *state)
{
    struct chains *chains = state;
    if (!chains)
        return;
    search_release(&chains->search);
    blocks_release(&chains->own_blocks);
    free(chains);
}

static clonal_status chains_step(void *state)
{
    struct chains *chains = state;
    return show_best(chains, search_step(&chains->search));
}

static clonal_status evaluate_best(struct chains *chains)
{
    return show_best(chains, search_evaluate(&chains->search, best_of(chains)));
}

static clonal_status chains_gibbs_sweep(void *state)
{
    struct chains *chains = state;
    const struct pass pass = {.goal = PASS_DRAW,
                              .stream = HOST_STREAMS + BLEND_MAX_CLONES * chains->search.sweeps++};
    const clonal_status status = search_sweep(&chains->search, pass, best_of(chains));
    return status == CLONAL_OK ? evaluate_best(chains) : status;
}

/* The update needs genotypes, so it draws any that are still missing. */
static clonal_status chains_eg_update(void *state)
{
    struct chains *chains = state;
    struct blend *best = best_of(chains);
    const bool drawn = *blend_path(&chains->search.profile, best, best->clones) != GENOTYPE_UNDRAWN;
    const clonal_status status = drawn ? CLONAL_OK : chains_gibbs_sweep(state);
    if (status != CLONAL_OK)
        return status;
    weights_eg_update(&chains->search.profile, best);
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
    const struct search *search = &chains->search;
    return (struct glance){
        .stage = "racing starts of independent chains",
        .progress = search_progress(search),
        .log_likelihood = search->champions[search->best].log_likelihood,
        .clones = search->best,
        .phi = chains->phi,
    };
}

double chains_score(const void *state)
{
    const struct search *search = &((const struct chains *)state)->search;
    return search_score(search, &search->champions[search->best]);
}

static clonal_status chains_solve(void *state, struct solution *solution)
{
    return search_report(&((struct chains *)state)->search, solution);
}

static void chains_transfer(void *state, struct archive *archive)
{
    struct chains *chains = state;
    search_transfer(&chains->search, archive);
    show_best(chains, archive->status);
}

const struct method chains_method = {
    .init = chains_init_alone,
    .finalize = chains_finalize,
    .step = chains_step,
    .gibbs_sweep = chains_gibbs_sweep,
    .eg_update = chains_eg_update,
    .set_prevalences = chains_set_prevalences,
    .glance = chains_glance,
    .solve = chains_solve,
    .transfer = chains_transfer,
};
