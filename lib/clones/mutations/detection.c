#include "clones/mutations/detection.h"

#include "base/sort.h"
#include "clones/constants.h"

#include <stdlib.h>

/* The limits that are tried: up to so many reads, and VAFs that fall by 2^(1/8) to 0.003. */
enum { MOST_READS = 12, VAF_LIMITS = 41, MOST_WEAK_READINGS = 1000 };

/* The weak readings are those whose VAF is under this multiple of the highest limit. */
static const double WEAK = 1.5;

struct weak_readings {
    size_t count;
    float alt[MOST_WEAK_READINGS], log_depth[MOST_WEAK_READINGS], vaf[MOST_WEAK_READINGS];
};

static double strength(const struct reading *reading)
{
    return (double)reading->alt * reading->alt / greater((double)reading->alt + reading->ref, 1);
}

/* Takes every `stride`-th weak reading, and returns how many there are in all. */
static size_t find_weak(const struct sites *sites, size_t samples, bool every_row, size_t stride,
                        struct weak_readings *weak)
{
    size_t found = weak->count = 0;
    for (size_t i = 0; i < sites->count * samples; i += every_row ? 1 : samples) {
        const struct reading *reading = &sites->reading[i];
        for (size_t s = 1; !every_row && s < samples; s++)
            if (strength(&sites->reading[i + s]) > strength(reading))
                reading = &sites->reading[i + s];
        const double depth = (double)reading->alt + reading->ref;
        if (reading->alt >= WEAK * HIGHEST_LIMIT * depth || found++ % stride ||
            weak->count == MOST_WEAK_READINGS)
            continue;
        weak->alt[weak->count] = (float)reading->alt;
        weak->log_depth[weak->count] = logf((float)depth);
        weak->vaf[weak->count++] = (float)(reading->alt / depth);
    }
    return found;
}

/* Before selection, the weak readings' log VAFs are taken to be uniform from half a read up. */
static double limit_log_likelihood(const struct weak_readings *weak, struct limit limit)
{
    const float top = logf((float)(WEAK * HIGHEST_LIMIT)), bottom = logf(0.5F);
    const float reads = (float)limit.reads, vaf = (float)limit.vaf;
    const float log_reads = logf(reads > 1 ? reads - 0.5F : 0.5F), log_vaf = logf(vaf + 1e-9F);
    const float rescued = (float)RESCUED_SHARE;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < weak->count; i++) {
        const float by_reads = log_reads - weak->log_depth[i];
        const float edge = by_reads > log_vaf ? by_reads : log_vaf;
        const float above = top - edge > 0.1F ? top - edge : 0.1F;
        const float called = ((weak->alt[i] >= reads) & (weak->vaf[i] >= vaf)) ? 1 : rescued;
        sum += logf(called / (above + rescued * (edge - bottom + weak->log_depth[i])));
    }
    return sum;
}

/* Log-normal about the usual limit, but no limit at all is as likely as that. */
static double limit_log_prior(struct limit limit)
{
    const double reads = limit.reads > 0 ? log(limit.reads / USUAL_LEAST_READS) : 0.1;
    const double vaf = limit.vaf > 0 ? log(limit.vaf / USUAL_LEAST_VAF) : 0.1;
    return -2 * (reads * reads + vaf * vaf);
}

struct limit limit_fit(const struct sites *sites, size_t samples, bool every_row)
{
    struct weak_readings weak;
    const size_t found = find_weak(sites, samples, every_row, 1, &weak);
    if (found > MOST_WEAK_READINGS)
        find_weak(sites, samples, every_row, found / MOST_WEAK_READINGS + 1, &weak);
    struct limit best = {0};
    double highest = -INFINITY;
    for (int reads = 0; reads <= MOST_READS; reads++)
        for (int step = 0; step <= VAF_LIMITS; step++) {
            const struct limit limit = {reads,
                                        step < VAF_LIMITS ? HIGHEST_LIMIT * exp2(-step / 8.0) : 0};
            const double score = limit_log_likelihood(&weak, limit) + limit_log_prior(limit);
            if (score > highest) {
                highest = score;
                best = limit;
            }
        }
    return best;
}

clonal_status depths_measure(const struct sites *sites, size_t samples, size_t sample,
                             struct depths *depths)
{
    struct keyed *sorted = memory_zeroed(sites->count, sizeof *sorted);
    if (!sorted)
        return CLONAL_ERROR_MEMORY;
    size_t count = 0;
    for (size_t i = 0; i < sites->count; i += sites->count / MOST_WEAK_READINGS + 1) {
        const struct reading *reading = &sites->reading[i * samples + sample];
        sorted[count].key = (uint64_t)reading->alt + (uint64_t)reading->ref;
        count += sorted[count].key > 0;
    }
    const clonal_status status = sort_keyed(sorted, count);
    for (size_t q = 0; q < DEPTH_QUANTILES; q++) {
        const size_t at = (2 * q + 1) * count / 2 / DEPTH_QUANTILES;
        depths->quantile[q] = count ? (double)sorted[at].key : 0;
    }
    free(sorted);
    return status;
}

/* More needed reads than this are scaled down to it, with the same relative spread. */
static const float MOST_TERMS = 24;

/* Panjer's recursion, for the count that has the mean and the variance of a noisy binomial. */
static SIMD_BODY void limit_failures_body(const struct trials *trials, float loose, float *failure)
{
    const float noise = (float)(READING_SD * READING_SD + SITE_BIAS_SD * SITE_BIAS_SD +
                                loose * LOOSE_SD * LOOSE_SD);
    float term[TRIALS_AT_ONCE], start[TRIALS_AT_ONCE], rise[TRIALS_AT_ONCE], most = 0;
#pragma omp simd reduction(max : most)
    for (size_t j = 0; j < trials->count; j++) {
        const float needed = trials->needed[j], depth = trials->depth[j];
        const float scale = needed > MOST_TERMS ? (MOST_TERMS - 0.5F) / (needed - 0.5F) : 1;
        const float mean = depth * trials->vaf[j], rest = 1.001F - trials->vaf[j];
        const float wide =
            scale * rest * (1 + loose * depth / (float)LOOSE_MOLECULES + noise * mean * rest);
        const float ratio = fabsf(wide - 1) > 1e-3F ? wide : 1.001F;
        const float exponent = -scale * mean * logf(ratio) / (ratio - 1);
        term[j] = expf(exponent > -60 ? exponent : -60) * (float)(exponent > -60);
        start[j] = scale * mean / ratio;
        rise[j] = 1 - 1 / ratio;
        failure[j] = 0;
        most = needed > most ? needed : most;
    }
    for (int k = 0; k < (int)(most < MOST_TERMS ? most : MOST_TERMS); k++)
#pragma omp simd
        for (size_t j = 0; j < trials->count; j++) {
            const float factor = (start[j] + (float)k * rise[j]) * (1.0F / (float)(k + 1));
            const float live = (float)k < trials->needed[j] ? term[j] : 0, sum = failure[j] + live;
            failure[j] = sum < 1 ? sum : 1;
            term[j] = live * (factor > 0 ? factor : 0);
        }
}
SIMD_KERNEL(limit_failures, (const struct trials *trials, float loose, float *failure),
            (trials, loose, failure))

void limit_curve(enum isa isa, float needed, float depth, float loose, const float *vaf,
                 float *failure)
{
    struct trials trials;
    trials.count = (VAF_KNOTS + 7) / 8 * 8;
    for (size_t j = 0; j < trials.count; j++) {
        trials.needed[j] = needed;
        trials.depth[j] = depth;
        trials.vaf[j] = j < VAF_KNOTS ? vaf[j] : 1;
    }
    limit_failures(isa, &trials, loose, failure);
}

void limit_tabulate(enum isa isa, struct limit limit, const struct depths *depths, bool loose,
                    double dropout, struct vaf_curve *log_failure)
{
    float vaf[VAF_KNOTS], failure[TRIALS_AT_ONCE], sum[VAF_KNOTS] = {0};
    for (int knot = 0; knot < VAF_KNOTS; knot++)
        vaf[knot] = (float)vaf_knot(knot);
    for (size_t q = 0; q < DEPTH_QUANTILES; q++) {
        const float depth = (float)depths->quantile[q];
        limit_curve(isa, limit_reads(limit, depth), depth, loose, vaf, failure);
        for (int knot = 0; knot < VAF_KNOTS; knot++)
            sum[knot] += failure[knot] / DEPTH_QUANTILES;
    }
    for (int knot = 0; knot < VAF_KNOTS; knot++)
        log_failure->value[knot] = (float)log(dropout + (1 - dropout) * clamp(sum[knot], 1e-6, 1));
    log_failure->value[VAF_KNOTS] = log_failure->value[VAF_KNOTS - 1];
}
