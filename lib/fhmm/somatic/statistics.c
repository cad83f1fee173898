#include "fhmm/somatic/statistics.h"

#include "numeric/matrix.h"

#include <string.h>

struct gathering {
    const struct data *data;
    const struct mixture *mixture;
    bool drawing;
    uint64_t seed;
    struct statistics batch[MAX_BATCHES];
};

struct statistics statistics_take(struct pool *pool, size_t clusters, size_t samples)
{
    return (struct statistics){.cluster = POOL_ARRAY(pool, struct cluster_statistics, clusters),
                               .score = POOL_ARRAY(pool, double, clusters *samples),
                               .information = POOL_ARRAY(pool, double, clusters *samples)};
}

/* Replaces a row's probabilities with the shares of its sites that draw each candidate. */
static void draw_row(struct rng *rng, int64_t sites, size_t n, float *probability, float *inlier)
{
    const int64_t inliers = rng_binomial(rng, sites, *inlier);
    int64_t left = inliers;
    double mass = 0;
    for (size_t c = 0; c < n; c++)
        mass += probability[c];
    for (size_t c = 0; c < n; c++) {
        const double chance = mass > probability[c] ? probability[c] / mass : 1;
        const int64_t drawn = left > 0 ? rng_binomial(rng, left, chance) : 0;
        mass -= probability[c];
        left -= drawn;
        probability[c] = drawn > 0 ? (float)drawn / (float)inliers : 0;
    }
    *inlier = (float)inliers / (float)sites;
}

/* Scales a row's probabilities to expected sites, and adds both kinds of fit into `total` and
 * `both`. Returns the loose sites. */
static SIMD_BODY double scale_row_body(size_t n, float sites, float *probability, float *both,
                                       float *total)
{
    float loose = 0;
#pragma omp simd reduction(+ : loose)
    for (size_t c = 0; c < n; c++) {
        both[c] = probability[c] + probability[n + c];
        total[c] += sites * both[c];
        probability[c] *= sites;
        probability[n + c] *= sites;
        loose += probability[n + c];
    }
    return loose;
}
static SIMD_REDUCTION(scale_row,
                      (size_t n, float sites, float *probability, float *both, float *total),
                      (n, sites, probability, both, total))

/* Adds up one cluster's loss and certainty over the rows. Returns its part of the entropy. */
static SIMD_BODY double sum_cluster_body(size_t rows, const float *sites, const float *inlier,
                                         const float *share, const float *rest,
                                         struct cluster_statistics *cluster)
{
    float entropy = 0, loss = 0, certain = 0;
#pragma omp simd reduction(+ : entropy, loss, certain)
    for (size_t i = 0; i < rows; i++) {
        const float weight = sites[i] * inlier[i] * share[i];
        entropy -= weight * logf(share[i] + 1e-30F);
        certain += weight * share[i];
        loss -= sites[i] * logf(1 - inlier[i] + inlier[i] * rest[i] + 1e-30F);
    }
    cluster->loss += loss;
    cluster->certain += certain;
    return entropy;
}
static SIMD_REDUCTION(sum_cluster,
                      (size_t rows, const float *sites, const float *inlier, const float *share,
                       const float *rest, struct cluster_statistics *cluster),
                      (rows, sites, inlier, share, rest, cluster))

/* Writes a row's probability for each cluster, and for all the others, at strides of a piece. The
 * second is summed afresh for a cluster so likely that subtraction would lose it. */
static void share_out(const struct candidates *candidates, size_t clusters, const float *both,
                      float *share, float *rest)
{
    float others = 0;
    size_t likely = clusters;
    for (size_t k = 0, c = 0; k < clusters; k++) {
        float sum = 0;
        for (; c < candidates->end[k]; c++)
            sum += both[c];
        share[k * PIECE_MAX_ROWS] = sum;
        rest[k * PIECE_MAX_ROWS] = 1 - sum;
        likely = sum > 0.9F ? k : likely;
        others += sum > 0.9F ? 0 : sum;
    }
    if (likely < clusters)
        rest[likely * PIECE_MAX_ROWS] = others;
}

/* Turns each candidate's summed variant and reference reads into its score and information.
 * Without the bend, EM would overshoot a centre below the detection limit and never settle. */
static SIMD_BODY void differentiate_body(size_t n, const float *fraction, const float *slope,
                                         const float *pull, const float *bend, const float *sites,
                                         float *reads)
{
#pragma omp simd
    for (size_t c = 0; c < n; c++) {
        const float f = fraction[c], alt = reads[c], depth = alt + reads[n + c];
        const float by = slope[c] / (f * (1 - f));
        reads[c] = by * (alt - depth * f) - slope[c] * sites[c] * pull[c];
        reads[n + c] = slope[c] * (by * depth + slope[c] * sites[c] * bend[c]);
    }
}
static SIMD_KERNEL(differentiate,
                   (size_t n, const float *fraction, const float *slope, const float *pull,
                    const float *bend, const float *sites, float *reads),
                   (n, fraction, slope, pull, bend, sites, reads))

static void add_derivatives(const struct gathering *gathering, const struct posterior *posterior,
                            const float *sites, float *reads, struct statistics *sums)
{
    const struct candidates *candidates = &posterior->candidates;
    const struct panel *panel = gathering->data->panel;
    const size_t n = candidates->padded, samples = panel->samples;
    const struct product shape = {.rows = 2 * samples,
                                  .columns = n,
                                  .inner = posterior->piece->count * FIT_KINDS,
                                  .transpose_a = true,
                                  .accumulate = true,
                                  .stride_a = panel->width};
    memset(reads, 0, shape.rows * n * sizeof *reads); /* Quicker than OpenBLAS at this size. */
    matrix_multiply_floats(shape, panel_counts(panel, posterior->piece->first),
                           posterior->probability, reads);
    for (size_t s = 0; s < samples; s++, reads += 2 * n) {
        differentiate(gathering->data->settings->isa, n, candidates->fraction + s * n,
                      candidates->slope + s * n, candidates->pull + s * n, candidates->bend + s * n,
                      sites, reads);
        for (size_t k = 0, c = 0; k < gathering->mixture->count; k++) {
            float score = 0, information = 0;
            for (; c < candidates->end[k]; c++) {
                score += reads[c];
                information += reads[n + c];
            }
            sums->score[k * samples + s] += score;
            sums->information[k * samples + s] += information;
        }
    }
}

static void add_doses(const struct candidates *candidates, const float *sites,
                      struct statistics *sums)
{
    for (size_t c = 0; c < candidates->count; c++) {
        const struct candidate *candidate = &candidates->list[c];
        struct cluster_statistics *cluster = &sums->cluster[candidate->cluster];
        cluster->sites += sites[c];
        cluster->taken[candidate->kind] += sites[c];
        if (candidate->kind == DOSE_TAIL)
            cluster->drift +=
                sites[c] * (logf(candidate->part) - candidates->tail_mean[candidate->cluster]);
        for (size_t kind = 0; kind < DOSE_KINDS; kind++)
            cluster->exposure[kind] += sites[c] * candidates->exposure[candidate->cluster][kind];
    }
}

static void gather_piece(void *context, struct posterior *posterior, size_t batch)
{
    struct gathering *gathering = context;
    struct statistics *sums = &gathering->batch[batch];
    const struct piece *piece = posterior->piece;
    const enum isa isa = gathering->data->settings->isa;
    const size_t n = posterior->candidates.padded, clusters = gathering->mixture->count;
    const float *sites = gathering->data->panel->sites + piece->first;
    float *share = posterior->scratch, *rest = share + clusters * PIECE_MAX_ROWS;
    float *total = memset(rest + clusters * PIECE_MAX_ROWS, 0, n * sizeof(float));
    float *spare = total + n;
    double *fits = sums->fits[gathering->data->regions->region[piece->region].kind];
    struct rng rng = rng_seeded(gathering->seed, piece->first);

    for (size_t i = 0; i < piece->count; i++) {
        float *probability = posterior->probability + i * FIT_KINDS * n;
        if (gathering->drawing)
            draw_row(&rng, (int64_t)sites[i], FIT_KINDS * n, probability, &posterior->inlier[i]);
        const float inliers = sites[i] * posterior->inlier[i];
        sums->log_likelihood += sites[i] * posterior->log_likelihood[i];
        sums->inliers += inliers;
        const double loose = scale_row(isa, n, inliers, probability, spare, total);
        fits[FIT_LOOSE] += loose;
        fits[FIT_TIGHT] += inliers - loose;
        share_out(&posterior->candidates, clusters, spare, share + i, rest + i);
    }
    for (size_t k = 0; k < clusters; k++)
        sums->entropy +=
            sum_cluster(isa, piece->count, sites, posterior->inlier, share + k * PIECE_MAX_ROWS,
                        rest + k * PIECE_MAX_ROWS, &sums->cluster[k]);
    add_doses(&posterior->candidates, total, sums);
    add_derivatives(gathering, posterior, total, spare, sums);
}

static void add_batch(struct statistics *sums, const struct statistics *batch,
                      const struct mixture *mixture)
{
    sums->log_likelihood += batch->log_likelihood;
    sums->entropy += batch->entropy;
    sums->inliers += batch->inliers;
    for (size_t kind = 0; kind < REGION_KINDS; kind++)
        for (size_t fit = 0; fit < FIT_KINDS; fit++)
            sums->fits[kind][fit] += batch->fits[kind][fit];
    for (size_t k = 0; k < mixture->count; k++) {
        sums->cluster[k].sites += batch->cluster[k].sites;
        sums->cluster[k].certain += batch->cluster[k].certain;
        sums->cluster[k].drift += batch->cluster[k].drift;
        sums->cluster[k].loss += batch->cluster[k].loss;
        for (size_t kind = 0; kind < DOSE_KINDS; kind++) {
            sums->cluster[k].taken[kind] += batch->cluster[k].taken[kind];
            sums->cluster[k].exposure[kind] += batch->cluster[k].exposure[kind];
        }
    }
    for (size_t i = 0; i < mixture->count * mixture->samples; i++) {
        sums->score[i] += batch->score[i];
        sums->information[i] += batch->information[i];
    }
}

static void clear(struct statistics *sums, const struct mixture *mixture, double log_scale)
{
    const size_t size = mixture->count * mixture->samples * sizeof(double);
    *sums = (struct statistics){
        .log_likelihood = log_scale,
        .cluster = memset(sums->cluster, 0, mixture->count * sizeof *sums->cluster),
        .score = memset(sums->score, 0, size),
        .information = memset(sums->information, 0, size)};
}

clonal_status statistics_gather(struct statistics *statistics, const struct data *data,
                                const struct mixture *mixture, struct rng *rng)
{
    struct gathering gathering = {
        .data = data, .mixture = mixture, .drawing = rng != NULL, .seed = rng ? rng_bits(rng) : 0};
    const size_t batches = posterior_batches(data->panel);
    struct pool pool = {0};
    for (size_t b = 0; b < batches; b++)
        gathering.batch[b] = statistics_take(&pool, mixture->count, mixture->samples);
    const clonal_status status = pool.failed
                                     ? CLONAL_ERROR_MEMORY
                                     : posterior_visit(data, mixture, gather_piece, &gathering);
    clear(statistics, mixture, data->panel->log_scale);
    for (size_t b = 0; status == CLONAL_OK && b < batches; b++)
        add_batch(statistics, &gathering.batch[b], mixture);
    pool_release(&pool);
    return status;
}
