#include "clones/statistics.h"

#include "clones/constants.h"

#include <stdlib.h>
#include <string.h>

/* A genotype's reads are left out if it has under this share of its cluster's sites, within bounds.
 */
static const double NEGLIGIBLE_SHARE = 4e-4, NEGLIGIBLE = 2e-3, MOST_NEGLIGIBLE = 0.04;

/* So many sites' chances are multiplied before a logarithm is taken. */
enum { SITES_A_PRODUCT = 32 };

void counts_clear(struct counts *counts, const struct fit *fit)
{
    counts->log_likelihood = counts->plain_sites = counts->loose_sites = counts->doubtful = 0;
    counts->census = (struct census){.tail = counts->census.tail};
    memset(counts->census.tail, 0, fit->samples * sizeof *counts->census.tail);
    memset(counts->cluster, 0, (fit->clusters + 1) * sizeof *counts->cluster);
}

void counts_add(struct counts *counts, const struct counts *more, const struct fit *fit)
{
    counts->log_likelihood += more->log_likelihood;
    counts->plain_sites += more->plain_sites;
    counts->loose_sites += more->loose_sites;
    counts->doubtful += more->doubtful;
    census_add(&counts->census, &more->census, fit->samples);
    for (size_t k = 0; k <= fit->clusters; k++) {
        counts->cluster[k].sites += more->cluster[k].sites;
        counts->cluster[k].timed += more->cluster[k].timed;
        counts->cluster[k].early += more->cluster[k].early;
        counts->cluster[k].loss += more->cluster[k].loss;
    }
}

void statistics_release(struct statistics *statistics)
{
    free(statistics->states);
    free(statistics->genotypes);
    free(statistics->sums.items);
    free(statistics->pooled.items);
}

void statistics_begin(struct statistics *statistics, const struct fit *fit)
{
    counts_clear(&statistics->counts, fit);
    statistics->state_count = statistics->genotype_count = statistics->sums.count = 0;
}

/* A state's sums so far, or NULL. */
static float *find_sums(struct statistics *statistics, const struct state_key *key,
                        const struct mixture *mixture, clonal_status *status)
{
    for (size_t j = statistics->state_count; j-- > 0;)
        if (state_key_equal(&statistics->states[j].key, key))
            return statistics->sums.items + statistics->states[j].sums;
    const size_t first = statistics->sums.count,
                 size = (mixture->reads->width + 1) * mixture->stride;
    if (*status == CLONAL_OK)
        *status = memory_reserve(&statistics->states, &statistics->state_capacity,
                                 statistics->state_count + 1, sizeof *statistics->states);
    if (!floats_room(&statistics->sums, statistics->sums.count += size, status))
        return NULL;
    statistics->states[statistics->state_count++] = (struct state_statistics){*key, 0, 0, first};
    return memset(statistics->sums.items + first, 0, size * sizeof(float));
}

void statistics_tract(struct statistics *statistics, struct scratch *scratch,
                      const struct point *point)
{
    const struct evidence *evidence = point->evidence;
    struct tract_posterior *posterior = &scratch->posterior;
    const size_t sites = posterior->sites.count;
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct listed *listed = &posterior->shortlist->listed[j];
        const struct state_key key =
            state_key(posterior->tract, posterior->shortlist, &listed->state);
        float *sums =
            listed->posterior * (double)sites > NEGLIGIBLE
                ? find_sums(statistics, &key, posterior->mixture[j], &scratch->tables.status)
                : NULL;
        if (sums)
            mixture_sum(evidence->isa, posterior->mixture[j], &posterior->sites,
                        posterior->state[j], posterior_given(posterior, j), sums);
        if (point->fit->loose_share == 0 || listed->state.complex == COMPLEX_ROUGH)
            continue;
        float loose = 0;
#pragma omp simd reduction(+ : loose)
        for (size_t i = 0; i < sites; i++)
            loose += posterior->state[j][i] * posterior->loose[j][i];
        statistics->counts.plain_sites += listed->posterior * (double)sites;
        statistics->counts.loose_sites += loose;
    }
    for (size_t i = 0; i < sites; i++) {
        const struct stray *stray = &evidence->strays[posterior->sites.site[i]];
        const float probability = (float)posterior_stray(posterior, i);
        if (probability > 1e-6F)
            stray_count(evidence->isa, stray, &posterior->stray_prior[stray->sample], probability,
                        &statistics->counts.census);
    }
}

void statistics_losses(struct statistics *statistics, const struct tract_posterior *posterior,
                       size_t clusters)
{
    double probability[TREE_MAX_NODES], kept[TREE_MAX_NODES];
    for (size_t first = 0; first < posterior->sites.count; first += SITES_A_PRODUCT) {
        for (size_t k = 1; k <= clusters; k++)
            kept[k] = 1;
        for (size_t i = first; i < fewer(first + SITES_A_PRODUCT, posterior->sites.count); i++) {
            double sum = 0, squares = 0;
            posterior_clusters(posterior, i, clusters, probability);
#pragma omp simd reduction(+ : sum, squares)
            for (size_t k = 1; k <= clusters; k++) {
                kept[k] *= greater(1 - probability[k], 1e-6);
                sum += probability[k];
                squares += probability[k] * probability[k];
            }
            statistics->counts.doubtful += sum - squares + sum * (1 - sum);
        }
        for (size_t k = 1; k <= clusters; k++)
            statistics->counts.cluster[k].loss -= log(kept[k]);
    }
}

/* Rows that are missing, and sites that were never called, enter as the reads that give the same
 * slope. The sites' biases, which the M-step leaves out, enter as fewer reads. */
static void pool_reads(const struct mixture *mixture, const float *sums, size_t j, float *pooled)
{
    const struct reads *reads = mixture->reads;
    const size_t samples = reads->samples, stride = mixture->stride;
    const float log_unseen = mixture_log_unseen(mixture)[j], sites = sums[j];
    const float bias = bias_sd(mixture->noise.clean);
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
            alt +=
                (1 - vaf) * (unseen * vaf_curve_slope(unseen_curve(sample, mixture->noise), place) +
                             missing * slope) +
                missing * reads_each * vaf;
            depth += missing * reads_each;
        }
        const float scale = sites / (sites + depth * vaf * (1 - vaf) * bias * bias);
        pooled[s] = alt * scale;
        pooled[samples + s] = depth * scale;
    }
}

static void pool_state(struct statistics *statistics, const struct fit *fit,
                       const struct mixture *mixture, const float *sums, clonal_status *status)
{
    const size_t width = 2 * mixture->reads->samples,
                 most = statistics->genotype_count + mixture->count;
    if (*status == CLONAL_OK)
        *status = memory_reserve(&statistics->genotypes, &statistics->genotype_capacity, most,
                                 sizeof *statistics->genotypes);
    float *pooled = floats_room(&statistics->pooled, most * width, status);
    for (size_t j = 0; pooled && j < mixture->count; j++) {
        const struct genotype *genotype = &mixture->genotypes[j];
        struct cluster_counts *counts = &statistics->counts.cluster[genotype->cluster];
        counts->sites += sums[j];
        counts->timed += genotype->early >= 0 ? sums[j] : 0;
        counts->early += genotype->early >= 0 ? sums[j] * genotype->early : 0;
        if (sums[j] < clamp(NEGLIGIBLE_SHARE * fit->cluster[genotype->cluster].weight, NEGLIGIBLE,
                            MOST_NEGLIGIBLE))
            continue;

        pool_reads(mixture, sums, j, pooled + statistics->genotype_count * width);
        statistics->genotypes[statistics->genotype_count++] = *genotype;
    }
}

void statistics_end(struct statistics *statistics, struct tables *tables, const struct point *point)
{
    for (size_t j = 0; j < statistics->state_count; j++) {
        struct state_statistics *state = &statistics->states[j];
        const size_t table = tables_find(tables, point, &state->key);
        state->first = statistics->genotype_count;
        if (tables->status == CLONAL_OK)
            pool_state(statistics, point->fit, tables_mixture(tables, table),
                       statistics->sums.items + state->sums, &tables->status);
        state->end = statistics->genotype_count;
    }
}

void statistics_by_cluster(const struct statistics *statistics, size_t samples, size_t sample,
                           double *alt, double *depth)
{
    for (size_t t = 0; t < statistics->genotype_count; t++) {
        const float *pooled = statistics->pooled.items + 2 * samples * t;
        alt[statistics->genotypes[t].cluster] += greater(pooled[sample], 0);
        depth[statistics->genotypes[t].cluster] += pooled[samples + sample];
    }
}
