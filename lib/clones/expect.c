#include "clones/expect.h"

#include "clones/constants.h"
#include "clones/copy_number/chain.h"
#include "clones/copy_number/measured.h"
#include "clones/copy_number/stated.h"
#include "clones/weigh.h"

#include <stdlib.h>
#include <string.h>

/* Less than this share of a site is not counted. */
static const float NEGLIGIBLE = 2e-3F, IDLE = 0.05F;

clonal_status expectation_init(struct expectation *self, const struct evidence *evidence)
{
    struct pool *pool = &self->pool;
    const size_t samples = evidence->samples;
    self->point.evidence = evidence;
    self->point.coordinates = POOL_ARRAY(pool, double, samples *TREE_MAX_NODES);
    self->shortlist = POOL_ARRAY(pool, struct shortlist, evidence->tract_count);
    self->census.tail = POOL_ARRAY(pool, struct tail_census, samples);
    self->posterior.stray_prior = POOL_ARRAY(pool, struct stray_prior, samples);
    if (evidence_is_measured(evidence))
        self->measured = measured_take(pool, evidence, &evidence->segments);
    float *real_copies = POOL_ARRAY(pool, float, 2 * samples * evidence->tract_count);
    for (size_t t = 0; !pool->failed && t < evidence->tract_count; t++)
        self->shortlist[t].real_copies = real_copies + 2 * samples * t;
    return self->status = pool_status(pool);
}

void expectation_release(struct expectation *self)
{
    pool_release(&self->pool);
    free(self->tally);
    free(self->genotypes);
    const struct floats *grown[] = {&self->pooled, &self->tables, &self->rows, &self->sums,
                                    &self->matrices};
    for (size_t i = 0; i < COUNT_OF(grown); i++)
        free(grown[i]->items);
}

float *expectation_room(struct expectation *self, struct floats *floats, size_t count)
{
    if (self->status == CLONAL_OK && count >= floats->capacity)
        self->status = memory_reserve(&floats->items, &floats->capacity, count + 1, sizeof(float));
    return self->status == CLONAL_OK ? floats->items : NULL;
}

/* Rows that are missing, and sites that were never called, enter as the reads that give the same
 * slope. The sites' biases, which the M-step leaves out, enter as fewer reads. */
static void pool_reads(const struct mixture *mixture, const float *sums, size_t j, float *pooled)
{
    const struct reads *reads = mixture->reads;
    const size_t samples = reads->samples, stride = mixture->stride;
    const float log_unseen = mixture_log_unseen(mixture)[j], sites = sums[j];
    const float seen = log_unseen < -7 ? 1 : -expm1f(log_unseen);
    const float unseen = seen > LEAST_SEEN ? sites * (1 - seen) / seen : 0;
    for (size_t s = 0; s < samples; s++) {
        const struct sample_reads *sample = &reads->sample[s];
        const float vaf = mixture_shares(mixture, s)[j];
        const float missing = reads->called_apart ? sums[(1 + 2 * samples + s) * stride + j] : 0;
        float alt = sums[(1 + s) * stride + j], depth = sums[(1 + samples + s) * stride + j];
        if (unseen > 0 || missing > 0) {
            const float place = vaf_place(logf(vaf));
            const float slope = missing > 0 ? vaf_curve_slope(&sample->log_missing, place) : 0;
            const float reads_each = fmaxf(-slope / vaf, (float)(0.5 / sample->limit_vaf));
            alt += (1 - vaf) *
                       (unseen * vaf_curve_slope(&sample->log_unseen[mixture->loose_share > 0.5F],
                                                 place) +
                        missing * slope) +
                   missing * reads_each * vaf;
            depth += missing * reads_each;
        }
        const float scale = sites / (sites + depth * vaf * (1 - vaf) * BIAS_VARIANCE);
        pooled[s] = alt * scale;
        pooled[samples + s] = depth * scale;
    }
}

static void count_genotypes(struct expectation *self, size_t state)
{
    const struct tract_posterior *posterior = &self->posterior;
    const struct mixture *mixture = &posterior->mixture[state];
    const size_t width = 2 * mixture->reads->samples, most = self->tally_count + mixture->count;
    float *sums =
        expectation_room(self, &self->sums, (mixture->reads->width + 1) * mixture->stride);
    float *pooled = expectation_room(self, &self->pooled, most * width);
    if (self->status == CLONAL_OK)
        self->status =
            memory_reserve(&self->tally, &self->tally_capacity, most, sizeof *self->tally);
    if (self->status != CLONAL_OK)
        return;
    mixture_sum(self->point.evidence->isa, mixture, &posterior->sites, posterior->state[state],
                posterior->rows[state], sums);
    for (size_t j = 0; j < mixture->count; j++) {
        const struct genotype *genotype = &mixture->genotypes[j];
        self->sites[genotype->cluster] += sums[j];
        if (sums[j] < NEGLIGIBLE)
            continue;
        self->timed[genotype->cluster] += genotype->early >= 0 ? sums[j] : 0;
        self->early[genotype->cluster] += genotype->early >= 0 ? sums[j] * genotype->early : 0;
        pool_reads(mixture, sums, j, pooled + self->tally_count * width);
        self->tally[self->tally_count++] = (struct genotype_tally){*genotype, sums[j]};
    }
}

static float stray_probability(const struct tract_posterior *posterior, size_t site)
{
    float sum = 0;
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct mixture *mixture = &posterior->mixture[j];
        sum +=
            posterior->state[j][site] * posterior->rows[j][site * mixture->stride + mixture->count];
    }
    return sum;
}

static void count_tract(struct expectation *self)
{
    const struct tract_posterior *posterior = &self->posterior;
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        struct listed *listed = &posterior->shortlist->listed[j];
        listed->first_tally = self->tally_count;
        if (listed->posterior * (double)posterior->sites.count > NEGLIGIBLE)
            count_genotypes(self, j);
        listed->end_tally = self->tally_count;
        for (size_t i = 0; self->point.fit->loose_share > 0 && !listed->state.complex &&
                           i < posterior->sites.count;
             i++) {
            self->plain_sites += posterior->state[j][i];
            self->loose_sites += posterior->state[j][i] * posterior->loose[j][i];
        }
    }
    for (size_t i = 0; i < posterior->sites.count; i++) {
        const struct stray *stray = &self->point.evidence->strays[posterior->sites.site[i]];
        const float probability = stray_probability(posterior, i);
        if (probability > 1e-7F)
            stray_count(self->point.evidence->isa, stray, &posterior->stray_prior[stray->sample],
                        probability, &self->census);
    }
}

static void draw_genotypes(struct tract_posterior *posterior, struct rng *rng)
{
    for (size_t j = 0; j < posterior->shortlist->count; j++)
        for (size_t i = 0; i < posterior->sites.count; i++) {
            const struct mixture *mixture = &posterior->mixture[j];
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
    double chance[SHORTLIST_SIZE];
    for (size_t j = 0; j < shortlist->count; j++)
        chance[j] = exp(shortlist->listed[j].log_prior);
    const size_t drawn = rng ? rng_choose(rng, chance, shortlist->count) : 0;
    for (size_t j = 0; j < shortlist->count; j++) {
        shortlist->listed[j].posterior = rng ? j == drawn : chance[j];
        shortlist->listed[j].first_tally = shortlist->listed[j].end_tally = 0;
    }
}

static void list_states(struct expectation *self, size_t index, bool relist)
{
    const struct tract *tract = &self->point.evidence->tract[index];
    struct shortlist *shortlist = &self->shortlist[index];
    if (tract->kind != TRACT_MEASURED && relist)
        stated_shortlist(&self->point, tract, shortlist);
    if (tract->kind == TRACT_MEASURED && tract->unit != index) {
        *shortlist = self->shortlist[tract->unit];
        shortlist->log_evidence = 0;
    }
}

/* Returns the log-likelihood of the tract's mutations. */
static double infer_tract(struct expectation *self, size_t index, struct expect_options options)
{
    const struct evidence *evidence = self->point.evidence;
    const struct tract *tract = &evidence->tract[index];
    struct tract_posterior *posterior = &self->posterior;
    struct shortlist *shortlist = &self->shortlist[index];
    weigh_tract(self, index);
    if (self->status == CLONAL_OK && options.relist && options.which != LIST_STATED &&
        tract->kind != TRACT_MEASURED && weigh_hidden_states(self))
        weigh_tract(self, index);
    if (self->status != CLONAL_OK)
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

static void count_events(struct expectation *self)
{
    for (size_t unit = 0; unit < self->point.evidence->segments.unit_count; unit++)
        for (size_t j = 0; j < self->shortlist[unit].count; j++) {
            const struct listed *listed = &self->shortlist[unit].listed[j];
            for (size_t e = 0; e < listed->state.event_count; e++)
                self->events[listed->state.event[e].clone] += listed->posterior;
        }
}

static void clear_counts(struct expectation *self, const struct fit *fit)
{
    for (size_t k = 0; k <= fit->clusters; k++)
        self->sites[k] = self->timed[k] = self->early[k] = self->events[k] = 0;
    self->posterior.total_weight = 0;
    self->census = (struct census){.tail = self->census.tail};
    memset(self->census.tail, 0, fit->samples * sizeof *self->census.tail);
    self->plain_sites = self->loose_sites = 0;
    self->tally_count = 0;
    self->log_likelihood = self->point.evidence->reads.constant;
}

void expect(struct expectation *self, const struct fit *fit, struct expect_options options)
{
    const struct evidence *evidence = self->point.evidence;
    point_set(&self->point, fit);
    clear_counts(self, fit);
    if (self->measured && self->status == CLONAL_OK)
        (options.relist ? measured_list : measured_reweigh)(self->measured, fit,
                                                            &self->point.topology, self->shortlist);
    const size_t end = options.every_site ? evidence->tract_count : evidence->fitted_tracts;
    for (size_t t = 0; self->status == CLONAL_OK && t < end; t++) {
        const bool fitted = t < evidence->fitted_tracts, empty = evidence->tract[t].count == 0;
        list_states(self, t, options.relist && options.which != LIST_HIDDEN);
        if (empty)
            settle_empty(&self->shortlist[t], options.rng);
        const double log_likelihood = empty ? 0 : infer_tract(self, t, options);
        self->log_likelihood += fitted * (log_likelihood + self->shortlist[t].log_evidence);
        if (fitted && !empty && self->status == CLONAL_OK)
            count_tract(self);
        if (options.relist && options.which != LIST_STATED &&
            evidence->tract[t].kind != TRACT_MEASURED)
            drop_idle_states(&self->shortlist[t], evidence->tract[t].count);
    }
    for (size_t t = 0; self->status != CLONAL_OK && t < end; t++)
        self->shortlist[t].count = 0;
    count_events(self);
}

double posterior_share(const struct point *point, const struct tract_posterior *posterior,
                       size_t state, const struct genotype *genotype, size_t sample, double *total)
{
    const struct state *listed = &posterior->shortlist->listed[state].state;
    const float *real = posterior->shortlist->real_copies;
    const double *x = point_x(point, sample);
    *total = total_copies(point->fit, posterior->tract->normal_copies, listed, real, sample, x);
    return genotype_mixed_copies(genotype, listed, real, sample, x, x[fit_normal(point->fit)]) /
           *total;
}

double posterior_clusters(const struct tract_posterior *posterior, size_t site, size_t clusters,
                          double *probability)
{
    memset(probability, 0, (clusters + 1) * sizeof *probability);
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct mixture *mixture = &posterior->mixture[j];
        const float *row = posterior->rows[j] + site * mixture->stride;
        for (size_t g = 0; posterior->state[j][site] > 0 && g < mixture->count; g++)
            probability[mixture->genotypes[g].cluster] +=
                (double)posterior->state[j][site] * row[g];
    }
    return stray_probability(posterior, site);
}

const struct genotype *posterior_genotype(const struct tract_posterior *posterior, size_t site,
                                          int32_t cluster, size_t *state)
{
    const struct genotype *best = NULL;
    double highest = -1;
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct mixture *mixture = &posterior->mixture[j];
        for (size_t g = 0; g < mixture->count; g++) {
            const double probability =
                (double)posterior->state[j][site] * posterior->rows[j][site * mixture->stride + g];
            if (mixture->genotypes[g].cluster == cluster && probability > highest) {
                highest = probability;
                best = &mixture->genotypes[g];
                *state = j;
            }
        }
    }
    return best;
}
