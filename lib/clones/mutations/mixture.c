#include "clones/mutations/mixture.h"

#include "clones/constants.h"

#include <string.h>

/* The table has these rows for each sample, and then the last three once. */
enum { VAF, SPREAD, LOGIT, LOG_REST, LOG_MISSING, SAMPLE_ROWS };
enum { LOG_PRIOR, LOG_UNSEEN, LOG_SEEN, LAST_ROWS };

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
            log_unseen[j] +=
                vaf_curve_at(&sample->log_unseen[mixture->loose_share > 0.5F], log_missing[j]);
    for (size_t j = 0; mixture->reads->called_apart && j < mixture->stride; j++)
        log_missing[j] = vaf_curve_at(&sample->log_missing, log_missing[j]);
}

static SIMD_BODY void mixture_tabulate_body(struct mixture *mixture)
{
    float *prior = mixture_priors(mixture), *log_unseen = prior + mixture->stride;
    float *log_seen = table_row(mixture, mixture->reads->samples, LOG_SEEN);
    memset(log_unseen, 0, mixture->stride * sizeof *log_unseen);
    for (size_t s = 0; s < mixture->reads->samples; s++)
        tabulate_sample(mixture, s, log_unseen);
    for (size_t j = mixture->count; j < mixture->stride; j++)
        prior[j] = 1;
#pragma omp simd
    for (size_t j = 0; j < mixture->stride; j++) {
        const float seen = 1 - expf(at_least(log_unseen[j], LEAST_LOG_RATIO));
        log_seen[j] = logf(at_least(seen, (float)LEAST_SEEN));
        prior[j] = logf(at_least(prior[j], 1e-30F)) - log_seen[j];
    }
    mixture->faint_count = 0;
    for (size_t j = 0; j < mixture->count && mixture->faint_count < MOST_FAINT; j++)
        if (log_unseen[j] > -4 && log_unseen[j] < -1e-3F && prior[j] > -7)
            mixture->faint[mixture->faint_count++] = (uint16_t)j;
    for (size_t j = mixture->count; j < mixture->stride; j++)
        prior[j] = IMPOSSIBLE;
}
SIMD_KERNEL(mixture_tabulate, (struct mixture * mixture), (mixture))

/* One site under one vector of genotypes. Its bias b is integrated out by Laplace's method: with
 * g = sum(alt - n f) and h = sum(n f (1 - f)), the likelihood gains exp(g b - b^2 (h + 1/s^2) / 2)
 * at the best b, which is held within three SDs, and the factor `width`. At low VAFs the next terms
 * in b matter, and they follow from the skew, 1 - 2f. */
static SIMD_BODY void weigh_lanes(const struct mixture *mixture, const float *counts, size_t first,
                                  float all_alt, float shift, float *row, float *width)
{
    const size_t samples = mixture->reads->samples, stride = mixture->stride;
    const float precision = 1 / BIAS_VARIANCE, most = (float)(3 * SITE_BIAS_SD);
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
        const float mean = expected[j] + 1e-6F, both = 1 / (curvature * mean);
        const float variance = both * mean, skew = 2 * h[j] * both * curvature - 1;
        const float bias = at_most(at_least(g * variance, -most), most);
        const float bent = h[j] * (skew * bias) * (1.0F / 3 + skew * bias * (1.0F / 12));
        row[j] = shift + prior[j] + by_alt[j] + by_depth[j] +
                 bias * (g - 0.5F * bias * (curvature + bent));
        width[j] = sqrtf(variance * precision);
    }
}

/* A faint genotype's prior was divided by its chance of being listed at the usual depth. Where it
 * may be the site's, that gives way to the chance at the site's own, so that its density sums to 1
 * as exactly as a tail's does. */
static float faint_correction(const struct mixture *mixture, size_t site, size_t j)
{
    const struct reads *reads = mixture->reads;
    float unseen = 1;
    for (size_t s = 0; s < reads->samples; s++) {
        const float vaf = table_row(mixture, s, VAF)[j],
                    depth = reads->depth[site * reads->samples + s];
        if (vaf > 0.1 * reads->sample[s].limit_vaf)
            unseen *=
                limit_failure(limit_reads(reads->limit, depth), depth, mixture->loose_share, vaf);
    }
    return table_row(mixture, reads->samples, LOG_SEEN)[j] -
           logf(at_least(1 - unseen, (float)LEAST_SEEN));
}

static SIMD_BODY void weigh_counts(const struct mixture *mixture, const float *counts, float shift,
                                   float *row, float *width)
{
    const size_t samples = mixture->reads->samples;
    float all_alt = 0;
    for (size_t s = 0; s < samples; s++)
        all_alt += counts[s];
    for (size_t first = 0; first < mixture->stride; first += MIXTURE_LANES)
        weigh_lanes(mixture, counts, first, all_alt, shift, row + first, width + first);
    for (size_t s = 0; mixture->reads->called_apart && s < samples; s++) {
        const float missing = counts[2 * samples + s],
                    *log_missing = table_row(mixture, s, LOG_MISSING);
#pragma omp simd
        for (size_t j = 0; j < mixture->stride; j++)
            row[j] += missing * log_missing[j];
    }
}

/* The sites under one or both kinds of noise. A site's row has a part for each. */
struct noises {
    size_t count;
    const float *counts[2];
    float log_share[2];
};

static SIMD_BODY void weigh_site(const struct mixture *mixture, const struct noises *noises,
                                 const struct mixture_sites *sites, size_t i, float *row,
                                 float *width)
{
    const struct reads *reads = mixture->reads;
    const size_t site = sites->site[i], stride = mixture->stride,
                 last = (noises->count - 1) * stride;
    for (size_t n = 0; n < noises->count; n++)
        weigh_counts(mixture, noises->counts[n] + site * reads->width,
                     noises->log_share[n] +
                         (noises->counts[n] == reads->counts ? 0 : reads->loose_shift[site]),
                     row + n * stride, width + n * stride);
    for (const uint16_t *j = mixture->faint; j < mixture->faint + mixture->faint_count; j++)
        if (row[*j] > reads->saturated[site] - 8 - (float)reads->samples / 2) {
            const float correction = faint_correction(mixture, site, *j);
            row[*j] += correction;
            row[last + *j] += last ? correction : 0;
        }
    const int32_t label = sites->label ? sites->label[site] : UNKNOWN;
    for (size_t j = 0; label != UNKNOWN && j < mixture->count; j++)
        if (sites->clusters[mixture->genotypes[j].cluster].label != label)
            row[j] = row[last + j] = IMPOSSIBLE;
    /* A labelled site is a stray only where its cluster has no copy to carry it. */
    row[mixture->count] = sites->log_stray[i] - (label == UNKNOWN ? 0 : 1e5F);
    width[mixture->count] = 1;
}

static SIMD_BODY float subtract_peak(size_t size, float *row)
{
    float lanes[MIXTURE_LANES], peak = IMPOSSIBLE;
    memcpy(lanes, row, sizeof lanes);
    for (size_t first = MIXTURE_LANES; first < size; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            lanes[j] = at_least(row[first + j], lanes[j]);
    for (size_t j = 0; j < MIXTURE_LANES / 2; j++)
        peak = at_least(at_least(lanes[j], lanes[j + MIXTURE_LANES / 2]), peak);
    for (size_t first = 0; first < size; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            row[first + j] = at_least(row[first + j] - peak, LEAST_LOG_RATIO);
    return peak;
}

static SIMD_BODY float sum_row(size_t stride, const float *row)
{
    float lanes[MIXTURE_LANES] = {0};
    for (size_t first = 0; first < stride; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            lanes[j] += row[first + j];
    return ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) +
           ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
}

/* Joins the parts of a row, as probabilities, and returns their sum. */
static SIMD_BODY float normalise(const struct mixture *mixture, size_t parts, const float *from,
                                 float *to, float *loose)
{
    const size_t stride = mixture->stride;
    const float *second = from + (parts - 1) * stride, both = (float)(parts - 1);
    const float wide = parts > 1 ? sum_row(stride, second) : 0, sum = sum_row(stride, from) + wide;
    const float scale = 1 / sum;
    *loose = parts > 1 ? (wide + mixture->loose_share * from[mixture->count]) * scale
                       : mixture->loose_share;
    for (size_t first = 0; first < stride; first += MIXTURE_LANES)
#pragma omp simd
        for (size_t j = 0; j < MIXTURE_LANES; j++)
            to[first + j] = (from[first + j] + both * second[first + j]) * scale;
    return sum;
}

/* Sites are taken a few at a time, so that their rows stay in the cache. */
static SIMD_BODY void mixture_weigh_body(const struct mixture *mixture,
                                         const struct mixture_sites *sites, float *log_likelihood,
                                         float *rows)
{
    const struct reads *reads = mixture->reads;
    const float share = mixture->loose_share;
    const struct noises noises =
        share > 0 && share < 1
            ? (struct noises){2,
                              {reads->counts, reads->loose_counts},
                              {log1pf(-share), logf(share)}}
            : (struct noises){1, {share > 0 ? reads->loose_counts : reads->counts}, {0}};
    const size_t size = noises.count * mixture->stride;
    float *logs = rows + sites->count * mixture->stride, *widths = logs + MIXTURE_BLOCK * size,
          sums[MIXTURE_BLOCK];
    for (size_t first = 0; first < sites->count; first += MIXTURE_BLOCK) {
        const size_t count =
            sites->count - first < MIXTURE_BLOCK ? sites->count - first : MIXTURE_BLOCK;
        for (size_t i = 0; i < count; i++)
            weigh_site(mixture, &noises, sites, first + i, logs + i * size, widths + i * size);
        for (size_t i = 0; i < count; i++)
            log_likelihood[first + i] = subtract_peak(size, logs + i * size);
#pragma omp simd
        for (size_t j = 0; j < count * size; j++)
            logs[j] = expf(logs[j]) * widths[j];
        for (size_t i = 0; i < count; i++)
            sums[i] = normalise(mixture, noises.count, logs + i * size,
                                rows + (first + i) * mixture->stride, &mixture->loose[first + i]);
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            log_likelihood[first + i] += logf(sums[i]);
    }
}
SIMD_KERNEL(mixture_weigh,
            (const struct mixture *mixture, const struct mixture_sites *sites,
             float *log_likelihood, float *rows),
            (mixture, sites, log_likelihood, rows))

static SIMD_BODY void mixture_sum_body(const struct mixture *mixture,
                                       const struct mixture_sites *sites, const float *weight,
                                       const float *rows, float *sums)
{
    const struct reads *reads = mixture->reads;
    const size_t stride = mixture->stride, width = reads->width;
    memset(sums, 0, (width + 1) * stride * sizeof *sums);
    for (size_t i = 0; i < sites->count; i++) {
        const float *tight = reads_of(reads, sites->site[i]), loose = mixture->loose[i];
        const float *wide = loose > 0 ? reads->loose_counts + sites->site[i] * width : tight;
        for (size_t first = 0; weight[i] > 1e-4F && first < stride; first += MIXTURE_LANES) {
            float share[MIXTURE_LANES], *sum = sums + first;
#pragma omp simd
            for (size_t j = 0; j < MIXTURE_LANES; j++)
                sum[j] += share[j] = weight[i] * rows[i * stride + first + j];
            if (sum_row(MIXTURE_LANES, share) < 1e-5F)
                continue;
            for (size_t c = 0; c < width; c++) {
                const float count = tight[c] + loose * (wide[c] - tight[c]);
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
