#include "fhmm/genome/descent.h"

#include "fhmm/genome/emission.h"
#include "fhmm/genome/rivals.h"
#include "fhmm/genome/shape.h"
#include "numeric/simplex.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

struct descent {
    struct pool pool;
    struct search search;
    /* The search's best, with as many clones as are to be reported. The halves act on it, and the
     * next step takes it as a start if they have changed it. */
    struct lineage shown;
    double log_likelihood;
    bool edited, drawn;
    struct karyotype *path; /* [block], if `drawn`. */
    struct rng rng;
    struct temper *temper; /* For one gauge. */
    double *unknown;       /* NaN for each prevalence. */
};

static bool is_flat(const struct descent *descent)
{
    return !descent->edited && search_ranked(&descent->search, 0)->lineage.clones == 0;
}

/* Clones that were asked for but not yet found have no cells. */
static void show_best(struct descent *descent)
{
    const struct candidate *best = search_ranked(&descent->search, 0);
    const struct lineage *found = &best->lineage;
    const size_t clones =
        (size_t)greater(greater((double)descent->search.wanted, 1), (double)found->clones);
    struct lineage *shown = &descent->shown;
    lineage_copy(shown, found);
    shown->clones = clones;
    for (size_t clone = found->clones + 1; clone <= clones; clone++) {
        shown->parent[clone] = clone > 1;
        shown->rate[clone] = LEAST_RATE;
    }
    for (size_t sample = 0; sample < shown->samples; sample++)
        for (size_t clone = 0; clone <= clones; clone++)
            lineage_phi(shown, sample)[clone] =
                clone <= found->clones ? lineage_phi(found, sample)[clone] : 0;
    descent->log_likelihood = best->log_likelihood;
    descent->edited = descent->drawn = false;
}

clonal_status descent_init(void **state, const struct problem *problem, const struct blocks *blocks)
{
    struct descent *descent = *state = memory_zeroed(1, sizeof *descent);
    if (!descent)
        return CLONAL_ERROR_MEMORY;
    const size_t cells = blocks->samples * LINEAGE_MAX_NODES;
    descent->rng = rng_seeded((uint64_t)problem->settings->seed, 0);
    descent->shown = lineage_take(&descent->pool, blocks->samples);
    descent->path = POOL_ARRAY(&descent->pool, struct karyotype, blocks->count);
    descent->temper = POOL_ARRAY(&descent->pool, struct temper, blocks->samples * ACCOUNTS);
    descent->unknown = POOL_ARRAY(&descent->pool, double, cells);
    if (descent->pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < cells; i++)
        descent->unknown[i] = NAN;
    const clonal_status status = search_init(&descent->search, blocks, problem->settings);
    if (status == CLONAL_OK)
        show_best(descent);
    return status;
}

const struct search *descent_search(const void *state)
{
    return &((const struct descent *)state)->search;
}

double descent_score(const void *state)
{
    return search_ranked(descent_search(state), 0)->score;
}

static void finalize(void *state)
{
    struct descent *descent = state;
    search_release(&descent->search);
    pool_release(&descent->pool);
    free(descent);
}

static clonal_status step(void *state)
{
    struct descent *descent = state;
    if (descent->edited)
        search_suggest(&descent->search, &descent->shown);
    const clonal_status status = search_step(&descent->search);
    show_best(descent);
    return status;
}

static double evaluate(struct descent *descent)
{
    related_shortlist(descent->search.fit[0], &descent->shown);
    return related_evaluate(descent->search.fit[0], &descent->shown);
}

static clonal_status gibbs_sweep(void *state)
{
    struct descent *descent = state;
    struct related *fit = descent->search.fit[0];
    evaluate(descent);
    related_draw(fit, &descent->rng);
    for (size_t block = 0; block < descent->search.blocks->count; block++) {
        const struct options *options = related_options(fit, block);
        descent->path[block] = options->state[options->best];
    }
    descent->drawn = true;
    return CLONAL_OK;
}

struct sample_loss {
    struct descent *descent;
    size_t sample;
};

/* HetFHMM's equation 8, given the drawn genotypes. */
static double path_loss(void *context, const double *phi, double *gradient)
{
    const struct sample_loss *loss = context;
    struct descent *descent = loss->descent;
    const struct blocks *blocks = descent->search.blocks;
    const size_t nodes = descent->shown.clones + 1;
    double total = 0, ascent[LINEAGE_MAX_NODES + 1] = {0};
    memcpy(lineage_phi(&descent->shown, loss->sample), phi, nodes * sizeof *phi);
    for (size_t block = 0; block < blocks->count; block++) {
        const struct gauge gauge = gauge_of(blocks, &descent->shown, block, descent->temper);
        const struct emission emission = emission_of(&gauge, &descent->path[block]);
        total -= emission.log_likelihood;
        if (gradient)
            emission_differentiate(&gauge, loss->sample, &descent->path[block], &emission, 1,
                                   ascent, NULL);
    }
    for (size_t clone = 0; gradient && clone < nodes; clone++)
        gradient[clone] = -ascent[clone];
    return total;
}

static clonal_status set_prevalences(void *state, size_t sample, const double *phi)
{
    struct descent *descent = state;
    memcpy(lineage_phi(&descent->shown, sample), phi, (descent->shown.clones + 1) * sizeof *phi);
    descent->edited = true;
    descent->log_likelihood = evaluate(descent);
    return CLONAL_OK;
}

/* A flat genome has no prevalences to update. */
static clonal_status eg_update(void *state)
{
    struct descent *descent = state;
    const size_t nodes = descent->shown.clones + 1;
    if (is_flat(descent))
        return CLONAL_OK;
    if (!descent->drawn)
        gibbs_sweep(descent);
    for (size_t sample = 0; sample < descent->shown.samples; sample++) {
        struct sample_loss loss = {descent, sample};
        double phi[LINEAGE_MAX_NODES], rate = 0;
        memcpy(phi, lineage_phi(&descent->shown, sample), nodes * sizeof *phi);
        simplex_eg_update(nodes, phi, &rate, path_loss, &loss);
        memcpy(lineage_phi(&descent->shown, sample), phi, nodes * sizeof *phi);
    }
    descent->edited = true;
    descent->log_likelihood = evaluate(descent);
    return CLONAL_OK;
}

static struct glance glance(const void *state)
{
    const struct descent *descent = state;
    const struct search *search = &descent->search;
    const bool refining = search->started < search->starts.count;
    return (struct glance){refining ? "refining related clones" : "seeking related clones",
                           search_progress(search),
                           descent->log_likelihood,
                           {.clones = descent->shown.clones,
                            .parent = descent->shown.parent,
                            .phi = is_flat(descent) ? descent->unknown : descent->shown.phi}};
}

static clonal_status solve(void *state, struct solution *solution)
{
    struct descent *descent = state;
    const clonal_status status =
        rivals_report(&descent->search, &descent->shown, is_flat(descent), solution);
    solution->converged = descent->search.rounds < SEARCH_MOST_ROUNDS;
    solution_note(solution, "chains", "related");
    solution_note(solution, "doubled", "%s", descent->shown.doubled ? "yes" : "no");
    return status == CLONAL_OK ? pool_status(&solution->pool) : status;
}

static void transfer(void *state, struct archive *archive)
{
    struct descent *descent = state;
    search_transfer(&descent->search, archive);
    lineage_transfer(&descent->shown, archive);
    archive_require(archive, descent->shown.clones > 0 && shape_is_sorted(&descent->shown) &&
                                 descent->shown.clones <= descent->search.most_clones);
    archive_reals(archive, &descent->log_likelihood, 1, -DBL_MAX, DBL_MAX);
    archive_flag(archive, &descent->edited);
    archive_rng(archive, &descent->rng);
    archive_flag(archive, &descent->drawn);
    for (size_t block = 0; descent->drawn && block < descent->search.blocks->count; block++)
        archive_bytes(archive, descent->path[block].copies, 2 * (descent->shown.clones + 1));
}

const struct method descent_method = {.finalize = finalize,
                                      .step = step,
                                      .gibbs_sweep = gibbs_sweep,
                                      .eg_update = eg_update,
                                      .set_prevalences = set_prevalences,
                                      .glance = glance,
                                      .solve = solve,
                                      .transfer = transfer};
