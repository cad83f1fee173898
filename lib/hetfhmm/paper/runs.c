#include "hetfhmm/paper/runs.h"

#include "numeric/counts.h"

#include <string.h>

/* Runs whose work fits the first-level cache. */
enum { BATCH = 256 };

/* Marks the sites at which any chain changes, and counts them. */
static size_t mark_starts(const struct sequence *sequence, const struct paper_fit *fit,
                          uint8_t *starts)
{
    const size_t sites = sequence->count;
    size_t count = 0;
    starts[0] = 1;
    for (size_t k = 0; k <= fit->clones; k++) {
        const uint8_t *chain = paper_chain(sequence, fit, k);
#pragma omp simd
        for (size_t t = 1; t < sites; t++)
            starts[t] |= chain[t] != chain[t - 1];
    }
    for (size_t t = 0; t < sites; t++)
        count += starts[t];
    return count;
}

static void fill_runs(struct runs *runs, const struct sequence *sequence,
                      const struct paper_fit *fit, const struct paper_track *track,
                      const uint8_t *starts)
{
    for (size_t t = 0, begun = 0; t < sequence->count; t++) {
        begun += starts[t];
        const size_t run = begun - 1;
        for (size_t k = 0; starts[t] && k <= fit->clones; k++) {
            const int genotype = paper_chain(sequence, fit, k)[t];
            runs->copies_a[k * runs->count + run] = (uint8_t)genotype_a(genotype);
            runs->copies_b[k * runs->count + run] = (uint8_t)genotype_b(genotype);
        }
        runs->ref[run] += track->ref[t];
        runs->alt[run] += track->alt[t];
        runs->ratio_count[run] += track->has_ratio[t];
        runs->ratio_sum[run] += track->log_ratio[t];
        runs->ratio_squares += track->log_ratio[t] * track->log_ratio[t];
    }
}

clonal_status runs_init(struct runs *runs, const struct sequence *sequence,
                        const struct paper_fit *fit, size_t sample)
{
    struct pool *pool = &runs->pool;
    *runs = (struct runs){.settings = sequence->problem->settings,
                          .clones = fit->clones,
                          .sigma = fit->sigma[sample]};
    uint8_t *starts = POOL_ARRAY(pool, uint8_t, sequence->count);
    if (!starts)
        return CLONAL_ERROR_MEMORY;
    runs->count = mark_starts(sequence, fit, starts);
    runs->copies_a = POOL_ARRAY(pool, uint8_t, (fit->clones + 1) * runs->count);
    runs->copies_b = POOL_ARRAY(pool, uint8_t, (fit->clones + 1) * runs->count);
    runs->ref = POOL_ARRAY(pool, double, runs->count);
    runs->alt = POOL_ARRAY(pool, double, runs->count);
    runs->ratio_count = POOL_ARRAY(pool, double, runs->count);
    runs->ratio_sum = POOL_ARRAY(pool, double, runs->count);
    if (pool_status(pool) == CLONAL_OK)
        fill_runs(runs, sequence, fit, &sequence->tracks[sample], starts);
    return pool_status(pool);
}

/* Mixed copies on the way in, and the loss's slope along each on the way out. */
struct run_batch {
    size_t first, count;
    double a[BATCH], b[BATCH];
};

static SIMD_BODY void mix(const struct runs *runs, const double *phi, struct run_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        batch->a[i] = batch->b[i] = COPY_FLOOR;
    for (size_t k = 0; k <= runs->clones; k++) {
        const uint8_t *a = runs->copies_a + k * runs->count + batch->first;
        const uint8_t *b = runs->copies_b + k * runs->count + batch->first;
#pragma omp simd
        for (size_t i = 0; i < batch->count; i++) {
            batch->a[i] += phi[k] * a[i];
            batch->b[i] += phi[k] * b[i];
        }
    }
}

/* Returns the counts' loss, and adds to the misfit and to the loss's slope along the offset. */
static SIMD_BODY double differentiate(struct runs *runs, double offset, struct run_batch *batch,
                                      double *along_offset)
{
    const double *ref = runs->ref + batch->first, *alt = runs->alt + batch->first;
    const double *count = runs->ratio_count + batch->first, *sum = runs->ratio_sum + batch->first;
    const double precision = 1 / (runs->sigma * runs->sigma);
    double loss = 0, misfit = 0, along_mean = 0;
#pragma omp simd reduction(+ : loss, misfit, along_mean)
    for (size_t i = 0; i < batch->count; i++) {
        const double a = batch->a[i], b = batch->b[i], total = a + b;
        const double mean = genotype_log_ratio(total, offset);
        const double along_ratio = precision * (count[i] * mean - sum[i]);
        const double along_total = (ref[i] + alt[i] + along_ratio * LOG2_OF_E) / total;
        loss -= counts_log_binomial(ref[i], alt[i], genotype_allele_fraction(b, total));
        misfit += mean * (count[i] * mean - 2 * sum[i]);
        along_mean += along_ratio;
        batch->a[i] = along_total - ref[i] / a;
        batch->b[i] = along_total - alt[i] / b;
    }
    runs->misfit += misfit;
    *along_offset += along_mean;
    return loss;
}

static SIMD_BODY void add_gradient(const struct runs *runs, const struct run_batch *batch,
                                   double *gradient)
{
    for (size_t k = 0; k <= runs->clones; k++) {
        const uint8_t *a = runs->copies_a + k * runs->count + batch->first;
        const uint8_t *b = runs->copies_b + k * runs->count + batch->first;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < batch->count; i++)
            sum += batch->a[i] * a[i] + batch->b[i] * b[i];
        gradient[k] += sum;
    }
}

/* Appendix A by the chain rule: phi_k moves each run's mixed copies by clone k's own, and phi_0
 * also moves equation 6's denominator, 2 phi_0 + (1 - phi_0) psi. */
static SIMD_BODY double evaluate_body(struct runs *runs, const double *phi, double *gradient)
{
    const double ploidy = runs->settings->paper_ploidy;
    const double offset = genotype_paper_offset(phi[0], ploidy);
    double loss = 0, along_offset = 0;
    struct run_batch batch;
    runs->misfit = runs->ratio_squares;
    if (gradient)
        memset(gradient, 0, (runs->clones + 1) * sizeof *gradient);
    for (batch.first = 0; batch.first < runs->count; batch.first += BATCH) {
        batch.count = runs->count - batch.first < BATCH ? runs->count - batch.first : BATCH;
        mix(runs, phi, &batch);
        loss += differentiate(runs, offset, &batch, &along_offset);
        if (gradient)
            add_gradient(runs, &batch, gradient);
    }
    if (gradient)
        gradient[0] += along_offset * LOG2_OF_E * (ploidy - 2) * exp2(offset);
    return loss + runs->misfit / (2 * runs->sigma * runs->sigma);
}
static SIMD_REDUCTION(evaluate, (struct runs * runs, const double *phi, double *gradient),
                      (runs, phi, gradient))

double runs_loss(void *context, const double *phi, double *gradient)
{
    struct runs *runs = context;
    return evaluate(runs->settings->isa, runs, phi, gradient);
}
