#include "fhmm/somatic/posterior.h"

#include "base/parallel.h"
#include "numeric/matrix.h"

/* A batch has at least about this many counts, so that it is worth a thread's start. */
enum { BATCH_WORK = 4096 };

/* Keeps the products of probabilities clear of subnormal numbers, which are slow. */
static const float LEAST_LOG_PROBABILITY = -50;

struct visit {
    const struct data *data;
    const struct mixture *mixture;
    posterior_visitor *visitor;
    void *context;
    size_t batches;
    struct posterior *posteriors; /* [worker] */
};

size_t posterior_batches(const struct panel *panel)
{
    const size_t wanted = 1 + panel->rows * panel->width / BATCH_WORK;
    const size_t most = panel->piece_count < MAX_BATCHES ? panel->piece_count : MAX_BATCHES;
    return wanted < most ? wanted : most;
}

/* Starts each row's scores, a run of n for each kind of fit, at the log priors. */
static SIMD_BODY void start_scores_body(size_t runs, size_t n, const float *prior,
                                        const float *shift, float *score)
{
    for (size_t run = 0; run < runs; run++, score += n)
#pragma omp simd
        for (size_t c = 0; c < n; c++)
            score[c] = prior[c] + shift[run];
}
static SIMD_KERNEL(start_scores,
                   (size_t runs, size_t n, const float *prior, const float *shift, float *score),
                   (runs, n, prior, shift, score))

/* Turns each row's n scores into probabilities, and finds the log of their sum. The passes run over
 * the whole piece, so that one row's reduction need not wait for another's. */
static SIMD_BODY void normalise_body(size_t rows, size_t n, float *score, double *log_sum)
{
    float most[PIECE_MAX_ROWS], sum[PIECE_MAX_ROWS];
    for (size_t i = 0; i < rows; i++) {
        float *row = score + i * n, top = -INFINITY;
#pragma omp simd reduction(max : top)
        for (size_t c = 0; c < n; c++)
            top = row[c] > top ? row[c] : top;
#pragma omp simd
        for (size_t c = 0; c < n; c++)
            row[c] = row[c] - top > LEAST_LOG_PROBABILITY ? row[c] - top : LEAST_LOG_PROBABILITY;
        most[i] = top;
    }
#pragma omp simd
    for (size_t c = 0; c < rows * n; c++)
        score[c] = expf(score[c]);
    for (size_t i = 0; i < rows; i++) {
        float *row = score + i * n, total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t c = 0; c < n; c++)
            total += row[c];
        const float by = 1 / total;
#pragma omp simd
        for (size_t c = 0; c < n; c++)
            row[c] *= by;
        sum[i] = total;
    }
#pragma omp simd
    for (size_t i = 0; i < rows; i++)
        log_sum[i] = (double)most[i] + logf(sum[i]);
}
static SIMD_KERNEL(normalise, (size_t rows, size_t n, float *score, double *log_sum),
                   (rows, n, score, log_sum))

static SIMD_BODY void admit_outliers_body(size_t rows, double log_outliers, double *log_likelihood,
                                          float *inlier)
{
#pragma omp simd
    for (size_t i = 0; i < rows; i++) {
        const double lead = log_likelihood[i] - log_outliers;
        const double odds = exp(greater(-fabs(lead), LEAST_LOG_PROBABILITY / 2));
        inlier[i] = (float)((lead > 0 ? 1 : odds) / (1 + odds));
        log_likelihood[i] = greater(log_likelihood[i], log_outliers) + log(1 + odds);
    }
}
static SIMD_KERNEL(admit_outliers,
                   (size_t rows, double log_outliers, double *log_likelihood, float *inlier),
                   (rows, log_outliers, log_likelihood, inlier))

static void find_posterior(const struct visit *visit, struct posterior *posterior)
{
    const struct mixture *mixture = visit->mixture;
    const struct panel *panel = visit->data->panel;
    const enum isa isa = visit->data->settings->isa;
    const size_t rows = posterior->piece->count, n = posterior->candidates.padded;
    const size_t last = panel->width - 1;
    const float *counts = panel_counts(panel, posterior->piece->first);
    const double share =
        mixture->loose[visit->data->regions->region[posterior->piece->region].kind];
    const float fit[FIT_KINDS] = {logf((float)((1 - mixture->outliers) * (1 - share))),
                                  logf((float)((1 - mixture->outliers) * share))};
    float shift[PIECE_MAX_ROWS * FIT_KINDS];
    for (size_t run = 0; run < rows * FIT_KINDS; run++)
        shift[run] = fit[run % FIT_KINDS] + counts[run * panel->width + last];

    const struct product shape = {.rows = rows * FIT_KINDS,
                                  .columns = n,
                                  .inner = last,
                                  .accumulate = true,
                                  .stride_a = panel->width};
    start_scores(isa, shape.rows, n, posterior->candidates.logs + last * n, shift,
                 posterior->probability);
    matrix_multiply_floats(shape, counts, posterior->candidates.logs, posterior->probability);
    normalise(isa, rows, FIT_KINDS * n, posterior->probability, posterior->log_likelihood);
    admit_outliers(isa, rows, log(mixture->outliers), posterior->log_likelihood, posterior->inlier);
}

static clonal_status visit_batch(void *context, size_t batch, size_t worker)
{
    const struct visit *visit = context;
    const struct data *data = visit->data;
    const struct panel *panel = data->panel;
    struct posterior *posterior = &visit->posteriors[worker];
    const size_t first = panel->piece_count * batch / visit->batches;
    const size_t end = panel->piece_count * (batch + 1) / visit->batches;
    for (size_t p = first; p < end; p++) {
        const struct piece *piece = posterior->piece = &panel->pieces[p];
        if (p == first || piece->region != piece[-1].region)
            candidates_list(&posterior->candidates, data->settings->isa, visit->mixture,
                            &data->regions->region[piece->region], piece->depth,
                            panel->limits.site);
        find_posterior(visit, posterior);
        visit->visitor(visit->context, posterior, batch);
    }
    return CLONAL_OK;
}

clonal_status posterior_visit(const struct data *data, const struct mixture *mixture,
                              posterior_visitor *visitor, void *context)
{
    const size_t room = candidates_room(data->regions, mixture);
    const size_t batches = posterior_batches(data->panel);
    const size_t threads =
        (size_t)data->settings->threads < batches ? (size_t)data->settings->threads : batches;
    const size_t scratch = data->panel->width * room + 2 * PIECE_MAX_ROWS * mixture->count;
    struct pool pool = {0};
    struct posterior *posteriors = POOL_ARRAY(&pool, struct posterior, threads);
    for (size_t t = 0; posteriors && t < threads; t++) {
        candidates_take(&posteriors[t].candidates, &pool, room, mixture);
        posteriors[t].probability = POOL_ARRAY(&pool, float, PIECE_MAX_ROWS *FIT_KINDS *room);
        posteriors[t].scratch = POOL_ARRAY(&pool, float, scratch);
    }
    struct visit visit = {data, mixture, visitor, context, batches, posteriors};
    const clonal_status status =
        pool.failed ? CLONAL_ERROR_MEMORY : parallel_for(threads, batches, visit_batch, &visit);
    pool_release(&pool);
    return status;
}

size_t posterior_best(const struct posterior *posterior, size_t row, float *probability)
{
    const struct candidates *candidates = &posterior->candidates;
    size_t best = 0;
    *probability = 0;
    for (size_t c = 0, k = 0; c < candidates->count; k++) {
        size_t top = c;
        float sum = 0;
        for (; c < candidates->end[k]; c++) {
            sum += posterior_of(posterior, row, c);
            top = posterior_of(posterior, row, c) > posterior_of(posterior, row, top) ? c : top;
        }
        if (sum > *probability) {
            *probability = sum < 1 ? sum : 1;
            best = top;
        }
    }
    return best;
}
