#include "clones/expect.h"

#include "clones/copy_number/chain.h"
#include "clones/copy_number/measured.h"
#include "clones/copy_number/stated.h"

#include <stdlib.h>
#include <string.h>

/* A state that holds fewer sites than this is dropped. */
static const float IDLE = 0.05F;

/* A run has at least so many readings, and a tract costs as much as so many more sites. */
enum { LEAST_RUN_READINGS = 800, TRACT_OVERHEAD = 12 };

/* Cuts the tracts up to `end` into runs of about equal work. */
static void cut_runs(const struct evidence *evidence, size_t end, size_t runs, size_t *first)
{
    size_t all = 0, done = 0, t = first[0];
    for (size_t u = t; u < end; u++)
        all += evidence->tract[u].count + TRACT_OVERHEAD;
    for (size_t run = 1; run <= runs; first[run++] = t)
        for (; t < end && (done + evidence->tract[t].count / 2) * runs < all * run; t++)
            done += evidence->tract[t].count + TRACT_OVERHEAD;
}

clonal_status expectation_init(struct expectation *self, const struct evidence *evidence)
{
    struct pool *pool = &self->pool;
    const size_t samples = evidence->samples, asked = (size_t)evidence->problem->settings->threads;
    const size_t runs = fewer(evidence->fitted_sites * samples / LEAST_RUN_READINGS + 1, MOST_RUNS);
    const size_t threads =
        evidence_is_measured(evidence) || runs > 1 ? fewer(asked + !asked, MOST_RUNS) : 1;
    self->point.evidence = evidence;
    self->point.coordinates = POOL_ARRAY(pool, double, samples *TREE_MAX_NODES);
    self->shortlist = POOL_ARRAY(pool, struct shortlist, evidence->tract_count);
    self->counts.census.tail = POOL_ARRAY(pool, struct tail_census, samples);
    if ((self->statistics = POOL_ARRAY(pool, struct statistics, runs)))
        self->runs = runs;
    if ((self->scratch = POOL_ARRAY(pool, struct scratch, threads)))
        self->threads = threads;
    for (size_t run = 0; run < self->runs; run++)
        self->statistics[run].counts.census.tail = POOL_ARRAY(pool, struct tail_census, samples);
    for (size_t thread = 0; thread < self->threads; thread++)
        self->scratch[thread].posterior.stray_prior = POOL_ARRAY(pool, struct stray_prior, samples);
    cut_runs(evidence, evidence->fitted_tracts, runs, self->first_tract);
    cut_runs(evidence, evidence->tract_count, runs, self->first_tract + runs);
    if (evidence_is_measured(evidence))
        self->measured = measured_take(pool, evidence, &evidence->segments);
    float *real_copies = POOL_ARRAY(pool, float, 2 * samples * evidence->tract_count);
    for (size_t t = 0; !pool->failed && t < evidence->tract_count; t++)
        self->shortlist[t].real_copies = real_copies + 2 * samples * t;
    return self->status = pool_status(pool);
}

void expectation_release(struct expectation *self)
{
    for (size_t run = 0; run < self->runs; run++)
        statistics_release(&self->statistics[run]);
    for (size_t thread = 0; thread < self->threads; thread++) {
        tables_release(&self->scratch[thread].tables);
        free(self->scratch[thread].rows.items);
        free(self->scratch[thread].matrices.items);
    }
    pool_release(&self->pool);
}

void expectation_share(struct expectation *self, size_t count, parallel_task *task, void *context)
{
    if (self->status == CLONAL_OK)
        self->status = parallel_for(self->threads, count, task, context);
    for (size_t thread = 0; thread < self->threads; thread++)
        if (self->scratch[thread].tables.status != CLONAL_OK)
            self->status = error_raise(CLONAL_ERROR_MEMORY, "out of memory");
}

static void draw_genotypes(struct tract_posterior *posterior, struct rng *rng)
{
    for (size_t j = 0; j < posterior->shortlist->count; j++)
        for (size_t i = 0; i < posterior->sites.count; i++) {
            const struct mixture *mixture = posterior->mixture[j];
            float *row = posterior->rows[j] + i * mixture->stride;
            if (posterior->state[j][i] == 0)
                continue;
            size_t drawn = 0;
            for (double left = rng_uniform(rng);
                 drawn < mixture->count && (left -= row[drawn]) > 1e-6;)
                drawn++;
            memset(row, 0, mixture->stride * sizeof *row);
            row[drawn] = 1;
        }
}

/* A tract with no mutation keeps the probabilities that its copy number gives. */
static void settle_empty(struct shortlist *shortlist, struct rng *rng)
{
    double chance[SHORTLIST_SIZE] = {0};
    for (size_t j = 0; j < shortlist->count; j++)
        chance[j] = exp(shortlist->listed[j].log_prior);
    const size_t drawn = rng ? rng_choose(rng, chance, shortlist->count) : 0;
    for (size_t j = 0; j < shortlist->count; j++)
        shortlist->listed[j].posterior = rng ? j == drawn : chance[j];
}

/* Returns the log-likelihood of the tract's mutations. */
static double infer_tract(struct expectation *self, struct scratch *scratch, size_t index,
                          struct expect_options options)
{
    const struct evidence *evidence = self->point.evidence;
    struct tract_posterior *posterior = &scratch->posterior;
    const struct tract *tract = posterior->tract = &evidence->tract[index];
    struct shortlist *shortlist = posterior->shortlist = &self->shortlist[index];
    posterior->sites = (struct mixture_sites){
        tract->count, evidence->site + tract->first, posterior->log_stray,
        self->ignores_labels ? NULL : evidence->problem->label, self->point.fit->cluster};
    weigh_tract(scratch, &self->point);
    if (scratch->tables.status == CLONAL_OK && options.relist && options.which != LIST_STATED &&
        tract->kind != TRACT_MEASURED)
        weigh_hidden_states(scratch, &self->point);
    if (scratch->tables.status != CLONAL_OK)
        return 0;
    const double log_likelihood =
        chain_posterior(shortlist, tract->count, evidence->stay + tract->first,
                        posterior->log_likelihood, options.rng, posterior->state);
    for (size_t j = 0; j < shortlist->count; j++) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < tract->count; i++)
            sum += posterior->state[j][i];
        shortlist->listed[j].posterior = sum / (double)tract->count;
    }
    if (options.rng)
        draw_genotypes(posterior, options.rng);
    if (options.visit)
        options.visit(options.context, &self->point, posterior);
    return log_likelihood;
}

/* The states that no site favours cost time and add next to nothing. Their priors stay lost. */
static void drop_idle_states(struct shortlist *shortlist, size_t sites)
{
    size_t kept = 0;
    for (size_t j = 0; j < shortlist->count; j++)
        if (j == 0 || shortlist->listed[j].posterior * (double)sites > IDLE)
            shortlist->listed[kept++] = shortlist->listed[j];
    shortlist->count = kept;
}

struct pass {
    struct expectation *self;
    struct expect_options options;
    uint64_t seed; /* Of a draw, in which each tract has its own stream. */
};

static void expect_tract(const struct pass *pass, struct scratch *scratch, size_t index,
                         struct statistics *statistics)
{
    struct expectation *self = pass->self;
    const struct tract *tract = &self->point.evidence->tract[index];
    struct shortlist *shortlist = &self->shortlist[index];
    struct expect_options options = pass->options;
    struct rng rng = options.rng ? rng_seeded(pass->seed, index) : (struct rng){{0}};
    const bool relist = options.relist && tract->kind != TRACT_MEASURED;
    options.rng = options.rng ? &rng : NULL;
    if (relist && options.which != LIST_HIDDEN)
        stated_shortlist(&self->point, tract,
                         (struct listing){tract->placed, options.which == LIST_AGAIN}, shortlist);
    if (tract->count == 0)
        settle_empty(shortlist, options.rng);
    const double log_likelihood = tract->count ? infer_tract(self, scratch, index, options) : 0;
    if (scratch->tables.status != CLONAL_OK)
        return;
    if (statistics)
        statistics->counts.log_likelihood += log_likelihood + shortlist->log_evidence;
    if (statistics && tract->count)
        statistics_tract(statistics, scratch, &self->point);
    if (statistics && tract->count && options.losses)
        statistics_losses(statistics, &scratch->posterior, self->point.fit->clusters);
    if (relist && options.which != LIST_STATED)
        drop_idle_states(shortlist, tract->count);
}

static clonal_status expect_run(void *context, size_t run, size_t thread)
{
    const struct pass *pass = context;
    struct expectation *self = pass->self;
    struct scratch *scratch = &self->scratch[thread];
    struct statistics *statistics = run < self->runs ? &self->statistics[run] : NULL;
    if (statistics)
        statistics_begin(statistics, self->point.fit);
    for (size_t t = self->first_tract[run]; t < self->first_tract[run + 1]; t++)
        expect_tract(pass, scratch, t, statistics);
    if (statistics)
        statistics_end(statistics, &scratch->tables, &self->point);
    return CLONAL_OK;
}

/* A unit's further tracts have its states, and leave its measurements to it. */
static void list_measured(struct expectation *self, bool relist)
{
    const struct evidence *evidence = self->point.evidence;
    (relist ? measured_list : measured_reweigh)(self->measured, self->point.fit,
                                                &self->point.topology, self->shortlist);
    for (size_t t = evidence->segments.unit_count; t < evidence->tract_count; t++)
        if (evidence->tract[t].kind == TRACT_MEASURED) {
            self->shortlist[t] = self->shortlist[evidence->tract[t].unit];
            self->shortlist[t].log_evidence = 0;
        }
}

static void count_events(struct expectation *self)
{
    memset(self->events, 0, (self->point.fit->clusters + 1) * sizeof *self->events);
    for (size_t unit = 0; unit < self->point.evidence->segments.unit_count; unit++)
        for (size_t j = 0; j < self->shortlist[unit].count; j++) {
            const struct listed *listed = &self->shortlist[unit].listed[j];
            for (size_t e = 0; e < listed->state.event_count; e++)
                self->events[listed->state.event[e].clone] += listed->posterior;
        }
}

void expect(struct expectation *self, const struct fit *fit, struct expect_options options)
{
    const struct evidence *evidence = self->point.evidence;
    struct pass pass = {self, options, options.rng ? rng_bits(options.rng) : 0};
    point_set(&self->point, fit);
    counts_clear(&self->counts, fit);
    self->counts.log_likelihood = evidence->reads.constant;
    if (self->measured && self->status == CLONAL_OK)
        list_measured(self, options.relist);
    for (size_t thread = 0; thread < self->threads; thread++)
        tables_begin(&self->scratch[thread].tables,
                     !options.relist || options.which >= LIST_HIDDEN);
    expectation_share(self, self->runs * (1 + options.every_site), expect_run, &pass);
    for (size_t run = 0; run < self->runs; run++)
        if (self->status == CLONAL_OK)
            counts_add(&self->counts, &self->statistics[run].counts, fit);
        else
            statistics_begin(&self->statistics[run], fit);
    for (size_t t = 0; self->status != CLONAL_OK && t < evidence->tract_count; t++)
        self->shortlist[t].count = 0;
    count_events(self);
}
