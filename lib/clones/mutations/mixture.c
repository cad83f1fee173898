#include "clones/mutations/mixture.h"

#include "clones/constants.h"

#include <string.h>

/* The table has these rows for each sample, and then the last two once. */
enum { VAF, SPREAD, LOGIT, LOG_REST, LOG_MISSING, SAMPLE_ROWS };
enum { LOG_PRIOR, LOG_UNSEEN, LAST_ROWS };

static const float IMPOSSIBLE = -1e30F;

/* Far below any probability that counts, and far above the denormals, which are slow. */
static const float LEAST_LOG_RATIO = -40;

static SIMD_BODY float *table_row(const struct mixture *mixture, size_t sample, size_t row)
{
    return mixture->table + (sample * SAMPLE_ROWS + row) * mixture->stride;
}

size_t mixture_table_size(const struct mixture *mixture)
{
    return (mixture->reads->samples * SAMPLE_ROWS + LAST_ROWS) * mixture->stride;
}

float *mixture_shares(const struct mixture *mixture, size_t sample)
{
    return table_row(mixture, sample, VAF);
}

float *mixture_priors(const struct mixture *mixture)
{
    return table_row(mixture, mixture->reads->samples, LOG_PRIOR);
}

const float *mixture_log_unseen(const struct mixture *mixture)
{
    return table_row(mixture, mixture->reads->samples, LOG_UNSEEN);
}

static SIMD_BODY float at_least(float value, float low)
{
    return value > low ? value : low;
}

static SIMD_BODY float at_most(float value, float high)
{
    return value < high ? value : high;
}

static SIMD_BODY void tabulate_sample(const struct mixture *mixture, size_t s, float *log_unseen)
{
    const struct sample_reads *sample = &mixture->reads->sample[s];
    const float error = (float)sample->error_rate;
    float *vaf = table_row(mixture, s, VAF), *spread = table_row(mixture, s, SPREAD);
    float *logit = table_row(mixture, s, LOGIT), *log_rest = table_row(mixture, s, LOG_REST);
    float *log_missing = table_row(mixture, s, LOG_MISSING);
    for (size_t j = mixture->count; j < mixture->stride; j++)
        vaf[j] = 0;
#pragma omp simd
    for (size_t j = 0; j < mixture->stride; j++) {
        const float f = vaf[j] = error + (1 - 2 * error) * at_most(at_least(vaf[j], 0), 1);
        const float log_vaf = logf(f);
        spread[j] = f * (1 - f);
        log_rest[j] = logf(1 - f);
        logit[j] = log_vaf - log_rest[j];
        log_missing[j] = vaf_place(log_vaf);
    }
    for (size_t j = 0; j < mixture->count; j++)
        if (log_unseen[j] > -10)
            log_unseen[j] += vaf_curve_at(&sample->log_unseen, log_missing[j]);
    for (size_t j = 0; mixture->reads->called_apart && j < mixture->stride; j++)
        log_missing[j] = vaf_curve_at(&sample->log_missing, log_missing[j]);
}

static SIMD_BODY void mixture_tabulate_body(const struct mixture *mixture)
{
    float *prior = mixture_priors(mixture), *log_unseen = prior + mixture->stride;
    memset(log_unseen, 0, mixture->stride * sizeof *log_unseen);
    for (size_t s = 0; s < mixture->reads->samples; s++)
        tabulate_sample(mixture, s, log_unseen);
    for (size_t j = mixture->count; j < mixture->stride; j++)
        prior[j] = 1;
#pragma omp simd
    for (size_t j = 0; j < mixture->stride; j++) {
        const float seen = 1 - expf(at_least(log_unseen[j], LEAST_LOG_RATIO));
        prior[j] = logf(at_least(prior[j], 1e-30F) / at_least(seen, (float)LEAST_SEEN));
    }
    for (size_t j = mixture->count; j < mixture->stride; j++)
        prior[j] = IMPOSSIBLE;
}
SIMD_KERNEL(mixture_tabulate, (const struct mixture *mixture), (mixture))

/* One site under one vector of genotypes. Its bias b is integrated out by Laplace's method: with
 * g = sum(alt - n f) and h = sum(n f (1 - f)), the likelihood gains exp(g b - b^2 (h + 1/s^2) / 2)
 * at the best b, which is held within three SDs, and the factor `width`. */
static SIMD_BODY void weigh_lanes(const struct mixture *mixture, const float *counts, size_t first,
                                  float all_alt, float *row, float *width)
{
    const size_t samples = mixture->reads->samples, stride = mixture->stride;
    const float precision = 1 / mixture->bias_variance, most = 3 * sqrtf(mixture->bias_variance);
    const float *table = mixture->table + first, *prior = mixture_priors(mixture) + first;
    float by_alt[MIXTURE_LANES] = {0}, by_depth[MIXTURE_LANES] = {0};
    float expected[MIXTURE_LANES] = {0}, h[MIXTURE_LANES] = {0};
    for (size_t s = 0; s < samples; s++, table += SAMPLE_ROWS * stride) {
        const float alt = counts[s], depth = counts[samples + s];
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++) {
            by_alt[j] += alt * table[LOGIT * stride + j];
            by_depth[j] += depth * table[LOG_REST * stride + j];
            expected[j] += depth * table[VAF * stride + j];
            h[j] += depth * table[SPREAD * stride + j];
        }
    }
#pragma omp simd
    for (size_t j = 0; j < MIXTURE_LANES; j++) {
        const float g = all_alt - expected[j], curvature = h[j] + precision;
        const float variance = 1 / curvature;
        const float bias = at_most(at_least(g * variance, -most), most);
        row[j] = prior[j] + by_alt[j] + by_depth[j] + bias * (g - 0.5F * bias * curvature);
        width[j] = sqrtf(variance * precision);
    }
}

static SIMD_BODY void weigh_site(const struct mixture *mixture, const struct mixture_sites *sites,
                                 size_t i, float *row, float *width)
{
    const struct reads *reads = mixture->reads;
    const float *counts = reads_of(reads, sites->site[i]);
    float all_alt = 0;
    for (size_t s = 0; s < reads->samples; s++)
        all_alt += counts[s];
    for (size_t first = 0; first < mixture->stride; first += MIXTURE_LANES)
        weigh_lanes(mixture, counts, first, all_alt, row + first, width + first);
    for (size_t s = 0; reads->called_apart && s < reads->samples; s++) {
        const float missing = counts[2 * reads->samples + s];
        const float *log_missing = table_row(mixture, s, LOG_MISSING);
#pragma omp simd
        for (size_t j = 0; j < mixture->stride; j++)
            row[j] += missing * log_missing[j];
    }
    const int32_t label = sites->label ? sites->label[sites->site[i]] : UNKNOWN;
    for (size_t j = 0; label != UNKNOWN && j < mixture->count; j++)
        if (sites->clusters[mixture->genotypes[j].cluster].label != label)
            row[j] = IMPOSSIBLE;
    /* A labelled site is a stray only where its cluster has no copy to carry it. */
    row[mixture->count] = sites->log_stray[i] - (label == UNKNOWN ? 0 : 1e5F);
    width[mixture->count] = 1;
}

static SIMD_BODY float subtract_peak(size_t stride, float *row)
{
    float lanes[MIXTURE_LANES], peak = IMPOSSIBLE;
    memcpy(lanes, row, sizeof lanes);
    for (size_t first = MIXTURE_LANES; first < stride; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            lanes[j] = at_least(row[first + j], lanes[j]);
    for (size_t j = 0; j < MIXTURE_LANES / 2; j++)
        peak = at_least(at_least(lanes[j], lanes[j + MIXTURE_LANES / 2]), peak);
    for (size_t first = 0; first < stride; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            row[first + j] = at_least(row[first + j] - peak, LEAST_LOG_RATIO);
    return peak;
}

static SIMD_BODY float normalise(size_t stride, float *row)
{
    float lanes[MIXTURE_LANES] = {0};
    for (size_t first = 0; first < stride; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            lanes[j] += row[first + j];
    const float sum = ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) +
                      ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
    const float scale = 1 / sum;
    for (size_t first = 0; first < stride; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            row[first + j] *= scale;
    return sum;
}

static SIMD_BODY void mixture_weigh_body(const struct mixture *mixture,
                                         const struct mixture_sites *sites, float *log_likelihood,
                                         float *rows)
{
    const size_t stride = mixture->stride, size = sites->count * stride;
    float *widths = rows + size;
    for (size_t i = 0; i < sites->count; i++)
        weigh_site(mixture, sites, i, rows + i * stride, widths + i * stride);
    for (size_t i = 0; i < sites->count; i++)
        log_likelihood[i] = subtract_peak(stride, rows + i * stride);
#pragma omp simd
    for (size_t j = 0; j < size; j++)
        rows[j] = expf(rows[j]) * widths[j];
    for (size_t i = 0; i < sites->count; i++)
        widths[i] = normalise(stride, rows + i * stride);
#pragma omp simd
    for (size_t i = 0; i < sites->count; i++)
        log_likelihood[i] += logf(widths[i]);
}
SIMD_KERNEL(mixture_weigh,
            (const struct mixture *mixture, const struct mixture_sites *sites,
             float *log_likelihood, float *rows),
            (mixture, sites, log_likelihood, rows))

static SIMD_BODY void mixture_sum_body(const struct mixture *mixture,
                                       const struct mixture_sites *sites, const float *weight,
                                       const float *rows, float *sums)
{
    const size_t stride = mixture->stride, width = mixture->reads->width;
    memset(sums, 0, (width + 1) * stride * sizeof *sums);
    for (size_t i = 0; i < sites->count; i++) {
        const float *counts = reads_of(mixture->reads, sites->site[i]);
        for (size_t first = 0; weight[i] > 1e-4F && first < stride; first += MIXTURE_LANES) {
            float share[MIXTURE_LANES], *sum = sums + first;
            int matters = 0;
#pragma omp simd reduction(| : matters)
            for (size_t j = 0; j < MIXTURE_LANES; j++) {
                sum[j] += share[j] = weight[i] * rows[i * stride + first + j];
                matters |= share[j] > 1e-6F;
            }
            for (size_t c = 0; matters && c < width; c++) {
                const float count = counts[c];
                sum += stride;
#pragma omp simd
                for (size_t j = 0; j < MIXTURE_LANES; j++)
                    sum[j] += count * share[j];
            }
        }
    }
}
SIMD_KERNEL(mixture_sum,
            (const struct mixture *mixture, const struct mixture_sites *sites, const float *weight,
             const float *rows, float *sums),
            (mixture, sites, weight, rows, sums))
