/* The method's state: the search, then the posterior's draws, and the fit that hosts see. */
#include "clones/clones.h"

#include "clones/copy_number/climb.h"
#include "clones/describe.h"
#include "clones/maximise.h"
#include "clones/search.h"

#include <stdlib.h>

/* The streams of random numbers for a host's sweeps. */
static const uint64_t FIRST_STREAM = 1ULL << 41;

/* The share of the progress that the search takes. */
static const double SEARCH_SHARE = 0.9;

/* Measured early for a solution, which borrows from it. */
struct side {
    struct search search;
    struct worker worker;
};

struct clones {
    struct search search;
    struct worker aside; /* For all that is not the search. */
    struct side *side;   /* Or NULL. */
    struct fit shown;
    bool moved;  /* A host or a checkpoint has changed it, and the next step starts from it too. */
    bool placed; /* A host has set its prevalences since the last update, so its tree stays. */
    struct posterior posterior; /* About it, so far; zeroed whenever it changes. */

    size_t sweeps;
    bool drawn;          /* Whether the last sweep's draw is of the shown fit's clusters. */
    struct fit at_sweep; /* The fit that it was drawn from. */
    struct worker host;  /* Holds that draw's counts, if `counted`. */
    bool counted;

    double *phi, *offset; /* As the glance lays them out. */
    int32_t doublings[TREE_MAX_NODES];
};

static void forget_posterior(struct clones *self)
{
    pool_release(&self->posterior.pool);
    self->posterior = (struct posterior){0};
}

static void publish(struct clones *self)
{
    const struct fit *fit = &self->shown;
    for (size_t k = 0; k <= fit->clones; k++)
        self->doublings[k] = fit->cluster[k].doublings;
    for (size_t s = 0; s < fit->samples; s++) {
        memcpy(self->phi + s * (fit->clones + 1), fit_phi(fit, s),
               (fit->clones + 1) * sizeof(double));
        self->offset[s] = fit->sample[s].offset - 1;
    }
    forget_posterior(self);
}

/* Until a fit is found: the founder, with any further clones that are asked for in a chain. */
static void show_guess(struct clones *self)
{
    const struct evidence *evidence = &self->search.evidence;
    struct fit *fit = &self->shown;
    while (fit->clusters < least_clusters(evidence))
        fit_add_cluster(fit, 1);
    for (; fit->clones < fit->clusters; fit->clones++)
        fit->parent[fit->clones + 1] = (int32_t)fit->clones;
    for (size_t i = 0; i < fit->samples * fit->clones; i++)
        fit_phi(fit, i / fit->clones)[i % fit->clones + 1] = 1;
    search_first_guess(evidence, fit);
    publish(self);
}

static clonal_status init(void **state, const struct problem *problem)
{
    struct clones *self = *state = memory_zeroed(1, sizeof *self);
    if (!self)
        return CLONAL_ERROR_MEMORY;
    const size_t samples = problem->tumour->sample_count;
    struct pool *pool = &self->search.pool;
    fit_init(&self->shown, samples, pool);
    fit_init(&self->at_sweep, samples, pool);
    self->phi = POOL_ARRAY(pool, double, samples *TREE_MAX_NODES);
    self->offset = POOL_ARRAY(pool, double, samples);
    const clonal_status status = search_init(&self->search, problem);
    if (status == CLONAL_OK)
        show_guess(self);
    return status;
}

static void drop_side(struct clones *self)
{
    if (self->side) {
        expectation_release(&self->side->worker.expectation);
        search_release(&self->side->search);
    }
    free(self->side);
    self->side = NULL;
}

static void finalize(void *state)
{
    struct clones *self = state;
    forget_posterior(self);
    expectation_release(&self->host.expectation);
    expectation_release(&self->aside.expectation);
    drop_side(self);
    search_release(&self->search);
    free(self);
}

static void show_best(struct clones *self)
{
    const struct rivals *rivals = &self->search.rivals;
    const struct fit *best = &rivals->kept[0]->fit;
    if (rivals->count && (self->moved || best->score != self->shown.score ||
                          best->log_likelihood != self->shown.log_likelihood)) {
        fit_copy(&self->shown, best);
        self->moved = self->placed = self->drawn = false;
        publish(self);
    }
}

/* Gives a fit that was never scored the weights and noise that suit its prevalences. */
static void complete(const struct evidence *evidence, struct worker *worker, struct fit *fit)
{
    if (evidence_is_measured(evidence))
        climb_complete(worker->expectation.measured, fit);
    refine_weights(worker, fit);
}

static clonal_status status_of(const struct worker *worker)
{
    return worker->expectation.status == CLONAL_OK
               ? CLONAL_OK
               : error_raise(CLONAL_ERROR_MEMORY, "out of memory");
}

/* Before a fit is read or changed, the genome must have been measured. */
static clonal_status ready_worker(struct search *search, struct worker *worker)
{
    const clonal_status status = search_reach(search, SEARCH_GROW);
    return status != CLONAL_OK        ? status
           : worker->centres.evidence ? status_of(worker)
                                      : worker_init(worker, &search->evidence);
}

static clonal_status make_ready(struct clones *self)
{
    const clonal_status status = ready_worker(&self->search, &self->aside);
    if (status == CLONAL_OK && self->shown.score == -INFINITY)
        complete(&self->search.evidence, &self->aside, &self->shown);
    return status == CLONAL_OK ? status_of(&self->aside) : status;
}

static clonal_status draw_posterior(struct posterior *posterior, struct worker *worker,
                                    const struct fit *fit)
{
    const clonal_status status = posterior->most_rounds
                                     ? CLONAL_OK
                                     : posterior_init(posterior, worker->centres.evidence, fit);
    if (status != CLONAL_OK)
        return status;
    return posterior_step(posterior, worker) ? CLONAL_CONTINUE : status_of(worker);
}

static clonal_status step(void *state)
{
    struct clones *self = state;
    struct search *search = &self->search;
    clonal_status status;
    if (self->moved && search->stage >= SEARCH_CLIMB) {
        if ((status = make_ready(self)) == CLONAL_OK)
            status = search_offer(search, &self->shown);
    } else if (search->stage != SEARCH_DONE) {
        status = search_step(search);
        if (status < 0 || self->moved)
            return status < 0 ? status : CLONAL_CONTINUE;
    } else {
        return (status = make_ready(self)) == CLONAL_OK
                   ? draw_posterior(&self->posterior, &self->aside, &self->shown)
                   : status;
    }
    show_best(self);
    self->moved = false;
    return status < 0 ? status : CLONAL_CONTINUE;
}

static struct rng sweep_rng(const struct clones *self)
{
    return rng_seeded((uint64_t)self->search.evidence.problem->settings->seed,
                      FIRST_STREAM + self->sweeps);
}

/* A chain that no step and no host has placed starts from the search's first trees. */
static clonal_status start_chain(struct clones *self)
{
    if (!self->moved && !self->search.rivals.count) {
        const clonal_status status = search_reach(&self->search, SEARCH_CLIMB);
        if (status != CLONAL_OK)
            return status;
        show_best(self);
    }
    const clonal_status status = make_ready(self);
    return status == CLONAL_OK ? ready_worker(&self->search, &self->host) : status;
}

/* Makes the last sweep's draw, or makes it again. */
static struct rng count_draw(struct clones *self)
{
    struct rng rng = sweep_rng(self);
    if (!self->drawn)
        fit_copy(&self->at_sweep, &self->shown);
    halves_draw(&self->host, &self->at_sweep, &rng, NULL, NULL);
    self->drawn = self->counted = true;
    return rng;
}

static clonal_status gibbs_sweep(void *state)
{
    struct clones *self = state;
    const clonal_status status = start_chain(self);
    if (status != CLONAL_OK)
        return status;
    self->sweeps++;
    self->drawn = false;
    struct rng rng = count_draw(self);
    self->shown.log_likelihood = self->host.expectation.counts.log_likelihood;
    halves_draw_rest(&self->host, &self->shown, !self->placed, &rng);
    self->moved = true;
    publish(self);
    return status_of(&self->host);
}

/* The log-likelihood that hosts see is always that of the shown prevalences. */
static clonal_status after_prevalences(struct clones *self)
{
    struct expectation *expectation = &self->aside.expectation;
    expect(expectation, &self->shown, (struct expect_options){.relist = true});
    self->shown.log_likelihood = expectation->counts.log_likelihood;
    self->moved = true;
    publish(self);
    return self->host.expectation.status == CLONAL_OK ? status_of(&self->aside)
                                                      : status_of(&self->host);
}

static clonal_status eg_update(void *state)
{
    struct clones *self = state;
    const clonal_status status = start_chain(self);
    if (status != CLONAL_OK)
        return status;
    if (!self->drawn || !self->counted)
        count_draw(self);
    halves_update(&self->host, &self->shown);
    self->placed = false;
    return after_prevalences(self);
}

static clonal_status set_prevalences(void *state, size_t sample, const double *phi)
{
    struct clones *self = state;
    const clonal_status status = make_ready(self);
    if (status != CLONAL_OK)
        return status;
    memcpy(fit_phi(&self->shown, sample), phi, (self->shown.clones + 1) * sizeof *phi);
    self->placed = true;
    return after_prevalences(self);
}

static struct glance glance(const void *state)
{
    static const char *const STAGES[] = {
        "measuring", "growing a mixture", "choosing a founder",        "searching",
        "searching", "searching",         "drawing from the posterior"};
    const struct clones *self = state;
    const struct posterior *posterior = &self->posterior;
    const double drawn =
        posterior->rounds ? (double)posterior->rounds / (double)posterior->most_rounds : 0;
    return (struct glance){.stage = STAGES[self->search.stage],
                           .progress = SEARCH_SHARE * search_progress(&self->search) +
                                       (1 - SEARCH_SHARE) * drawn,
                           .log_likelihood = self->shown.log_likelihood,
                           .fit = {.clones = self->shown.clones,
                                   .parent = self->shown.parent,
                                   .doublings = self->doublings,
                                   .phi = self->phi,
                                   .noise_count = evidence_is_measured(&self->search.evidence),
                                   .noise = {{NOISE_LOG_RATIO_OFFSET, self->offset}}}};
}

/* Asking must change no later result, so unfinished work is done on the side. */
static clonal_status solve_with(struct clones *self, struct search *search, struct worker *worker,
                                struct solution *solution)
{
    struct posterior own = {0};
    const bool whole =
        self->posterior.rounds && self->posterior.rounds == self->posterior.most_rounds;
    struct fit fit;
    fit_init(&fit, self->shown.samples, &solution->pool);
    clonal_status status =
        solution->pool.failed ? CLONAL_ERROR_MEMORY : ready_worker(search, worker);
    if (status != CLONAL_OK)
        return status;
    fit_copy(&fit, &self->shown);
    if (fit.score == -INFINITY)
        complete(&search->evidence, worker, &fit);
    while (!whole && (status = draw_posterior(&own, worker, &fit)) == CLONAL_CONTINUE)
        continue;
    if (status == CLONAL_OK)
        status = evidence_tabulate(&search->evidence, false);
    if (status == CLONAL_OK)
        status = describe(worker, &fit, whole ? &self->posterior : &own, &search->rivals, solution);
    struct rng rng = sweep_rng(self);
    if (status == CLONAL_OK)
        describe_draw(worker, self->drawn ? &self->at_sweep : &fit, &rng, solution);
    if (search->evidence.problem->label && search->stage == SEARCH_DONE)
        solution_note(solution, "constraint_cost", "%.2f", search->constraint_cost);
    solution->converged =
        search->stage == SEARCH_DONE ? !search_is_spent(search) : !search->rivals.count;
    pool_release(&own.pool);
    return status == CLONAL_OK ? status_of(worker) : status;
}

static clonal_status solve(void *state, struct solution *solution)
{
    struct clones *self = state;
    drop_side(self);
    if (self->search.stage != SEARCH_MEASURE)
        return solve_with(self, &self->search, &self->aside, solution);
    if (!(self->side = memory_zeroed(1, sizeof *self->side)))
        return CLONAL_ERROR_MEMORY;
    const clonal_status status = search_init(&self->side->search, self->search.evidence.problem);
    return status == CLONAL_OK
               ? solve_with(self, &self->side->search, &self->side->worker, solution)
               : status;
}

static void transfer(void *state, struct archive *archive)
{
    struct clones *self = state;
    size_t rounds = self->posterior.rounds;
    search_transfer(&self->search, archive);
    fit_transfer(&self->shown, archive);
    archive_flag(archive, &self->moved);
    archive_flag(archive, &self->placed);
    archive_flag(archive, &self->drawn);
    archive_size(archive, &self->sweeps, 0, UINT32_MAX);
    if (self->drawn)
        fit_transfer(&self->at_sweep, archive);
    archive_size(archive, &rounds, 0, self->search.stage == SEARCH_DONE ? UINT32_MAX : 0);
    if (!archive->loading ||
        !archive_require(archive,
                         !self->drawn || (self->search.stage > SEARCH_MEASURE &&
                                          self->at_sweep.clusters == self->shown.clusters &&
                                          self->at_sweep.clones == self->shown.clones)))
        return;
    publish(self);
    clonal_status status = rounds ? make_ready(self) : CLONAL_OK;
    while (status >= 0 && self->posterior.rounds < rounds)
        status = draw_posterior(&self->posterior, &self->aside, &self->shown);
    archive_check(archive, status);
}

static clonal_status adopt(void *state, const struct best_fit *stored, bool finished)
{
    struct clones *self = state;
    struct fit *fit = &self->shown;
    fit->clusters = FOUNDER;
    while (fit->clusters < stored->clones)
        fit_add_cluster(fit, 1);
    fit->clones = stored->clones;
    for (size_t k = 1; k <= fit->clones; k++) {
        fit->parent[k] = stored->parent ? stored->parent[k] : 0;
        fit->cluster[k].doublings = stored->doublings ? stored->doublings[k] : 0;
    }
    for (size_t s = 0; s < fit->samples; s++)
        for (size_t k = 0; k <= fit->clones; k++) {
            const double share = stored->phi[s * (fit->clones + 1) + k];
            fit_phi(fit, s)[k] = isnan(share) ? 1 / (double)(fit->clones + 1) : share;
        }
    self->moved = !finished;
    const clonal_status status = make_ready(self);
    publish(self);
    return status;
}

const struct method clones_method = {.name = "clones",
                                     .version = 2,
                                     .init = init,
                                     .finalize = finalize,
                                     .step = step,
                                     .gibbs_sweep = gibbs_sweep,
                                     .eg_update = eg_update,
                                     .set_prevalences = set_prevalences,
                                     .glance = glance,
                                     .solve = solve,
                                     .transfer = transfer,
                                     .adopt = adopt};
