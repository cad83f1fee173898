#include "clones/mutations/detection.h"

#include "base/sort.h"
#include "clones/constants.h"
#include "numeric/vector.h"

#include <stdlib.h>

/* The limits that are tried: up to so many reads, and VAFs that fall by 2^(1/8) to 0.003. */
enum { MOST_READS = 12, VAF_LIMITS = 41, LIMITS = (MOST_READS + 1) * (VAF_LIMITS + 1) };
enum { NO_LIMIT = VAF_LIMITS };
enum { MOST_WEAK_READINGS = 1000, DEPTH_BINS = 80, BINS_PER_OCTAVE = 4, FLANKS = 20 };

/* The weak readings are those whose VAF is under this multiple of the highest limit. */
static const double WEAK = 1.5;

struct weak_readings {
    size_t count;
    float alt[MOST_WEAK_READINGS], vaf[MOST_WEAK_READINGS];
    uint8_t bin[MOST_WEAK_READINGS];
    float in_bin[DEPTH_BINS]; /* The readings of about each depth. */
};

float bias_sd(bool clean)
{
    return (float)(clean ? CLEAN_BIAS_SD : SITE_BIAS_SD);
}

static float bin_depth(size_t bin)
{
    return exp2f((float)bin / BINS_PER_OCTAVE);
}

static double strength(const struct reading *reading)
{
    return (double)reading->alt * reading->alt / greater((double)reading->alt + reading->ref, 1);
}

static const struct reading *strongest_of(const struct reading *readings, size_t samples)
{
    const struct reading *strongest = readings;
    for (size_t s = 1; s < samples; s++)
        if (strength(&readings[s]) > strength(strongest))
            strongest = &readings[s];
    return strongest;
}

/* Takes every `stride`-th weak reading, and returns how many there are in all. */
static size_t find_weak(const struct sites *sites, size_t samples, enum limited which,
                        size_t stride, struct weak_readings *weak)
{
    size_t found = 0;
    const struct reading *strongest = NULL;
    *weak = (struct weak_readings){0};
    for (size_t i = 0; i < sites->count * samples; i++) {
        const struct reading *reading = &sites->reading[i];
        strongest = i % samples ? strongest : strongest_of(reading, samples);
        const bool taken[] = {[LIMITED_STRONGEST] = reading == strongest,
                              [LIMITED_ALL] = true,
                              [LIMITED_OTHERS] = reading != strongest && reading->alt > 0};
        const double depth = (double)reading->alt + reading->ref;
        if (!taken[which] || reading->alt >= WEAK * HIGHEST_LIMIT * depth || found++ % stride ||
            weak->count == MOST_WEAK_READINGS)
            continue;
        weak->alt[weak->count] = (float)reading->alt;
        weak->bin[weak->count] =
            (uint8_t)lesser(BINS_PER_OCTAVE * log2(depth) + 0.5, DEPTH_BINS - 1);
        weak->in_bin[weak->bin[weak->count]]++;
        weak->vaf[weak->count++] = (float)(reading->alt / depth);
    }
    return found;
}

static struct limit limit_at(size_t index)
{
    const size_t step = index % (VAF_LIMITS + 1), reads = index / (VAF_LIMITS + 1);
    return (struct limit){(double)reads,
                          step < VAF_LIMITS ? HIGHEST_LIMIT * exp2(-(double)step / 8) : 0};
}

/* Before selection, the weak readings' log VAFs are uniform from the lowest clone's up. Below it
 * they thin out as Poisson counts do, to a floor. A caller's limit is a step, and a flank is none.
 */
struct flank {
    float vaf, floor;
};

static float flank_density(struct flank flank, float depth, float vaf)
{
    const float peak = sqrtf(flank.vaf), gap = fmaxf(peak - sqrtf(vaf), 0);
    const float least = fmaxf(peak - sqrtf((float)(WEAK * HIGHEST_LIMIT)), 0);
    const float exponent = 2 * (gap * gap - least * least) /
                           (1 / depth + 2 * bias_sd(false) * bias_sd(false) * flank.vaf);
    return flank.floor + (exponent < 20 ? expf(-exponent) : 0);
}

/* Takes from each limit's score the log of the mass that it lets through at one depth. */
static void subtract_mass(struct flank flank, float depth, float readings, float *score)
{
    const float top = (float)(WEAK * HIGHEST_LIMIT), bottom = fminf(0.5F / depth, top / 2);
    const float last = fminf(VAF_STEPS_PER_NAT * logf(top / bottom), VAF_KNOTS - 1);
    struct vaf_curve above = {{0}}; /* By steps down from the top. */
    for (int knot = 0; knot <= (int)last; knot++)
        above.value[knot + 1] =
            above.value[knot] +
            flank_density(flank, depth, top * exp2f(-((float)knot + 0.5F) / VAF_STEPS_PER_OCTAVE));
    const float all = vaf_curve_at(&above, last), first = VAF_STEPS_PER_NAT * logf((float)WEAK);
    float by_vaf[VAF_LIMITS + 1];
    for (size_t step = 0; step <= VAF_LIMITS; step++)
        by_vaf[step] =
            vaf_curve_at(&above, step < VAF_LIMITS ? fminf(first + (float)step, last) : last);
    for (size_t reads = 0; reads <= MOST_READS; reads++, score += VAF_LIMITS + 1) {
        const float place =
            VAF_STEPS_PER_NAT * logf(top * depth / fmaxf((float)reads - 0.5F, 0.5F));
        const float by_reads = vaf_curve_at(&above, (float)clamp(place, 1, last));
#pragma omp simd
        for (size_t step = 0; step <= VAF_LIMITS; step++) {
            const float passing = by_reads < by_vaf[step] ? by_reads : by_vaf[step];
            score[step] -= readings * logf(passing + (float)RESCUED_SHARE * (all - passing));
        }
    }
}

/* Raises each limit's score to what it has under this flank, less its rescued readings. */
static void try_flank(const struct weak_readings *weak, struct flank flank, float *best)
{
    float score[LIMITS] = {0}, sum = 0;
    for (size_t i = 0; i < weak->count; i++)
        sum += logf(flank_density(flank, bin_depth(weak->bin[i]), weak->vaf[i]));
    for (size_t bin = 0; bin < DEPTH_BINS; bin++)
        if (weak->in_bin[bin] > 0)
            subtract_mass(flank, bin_depth(bin), weak->in_bin[bin], score);
    for (size_t j = 0; j < LIMITS; j++)
        best[j] = fmaxf(best[j], sum + score[j]);
}

static double count_below(const struct weak_readings *weak, struct limit limit)
{
    const float reads = (float)limit.reads, vaf = (float)limit.vaf;
    int32_t count = 0;
#pragma omp simd reduction(+ : count)
    for (size_t i = 0; i < weak->count; i++)
        count += (weak->alt[i] < reads) | (weak->vaf[i] < vaf);
    return count;
}

/* Log-normal about the usual limit, but no limit at all is as likely as that. */
static double limit_log_prior(struct limit limit)
{
    const double reads = limit.reads > 0 ? log(limit.reads / USUAL_LEAST_READS) : 0.1;
    const double vaf = limit.vaf > 0 ? log(limit.vaf / USUAL_LEAST_VAF) : 0.1;
    return -2 * (reads * reads + vaf * vaf);
}

struct limit limit_fit(const struct sites *sites, size_t samples, enum limited which)
{
    struct weak_readings weak;
    const size_t found = find_weak(sites, samples, which, 1, &weak);
    if (found > MOST_WEAK_READINGS)
        find_weak(sites, samples, which, found / MOST_WEAK_READINGS + 1, &weak);
    float best[LIMITS];
    double score[LIMITS];
    for (size_t j = 0; j < LIMITS; j++)
        best[j] = -INFINITY;
    try_flank(&weak, (struct flank){0}, best);
    for (size_t j = 0; j < 2 * (size_t)FLANKS; j++)
        try_flank(&weak,
                  (struct flank){0.5F * powf(1 - (float)(j % FLANKS) / FLANKS, 2),
                                 j < FLANKS ? 0.003F : 0.1F},
                  best);
    for (size_t j = 0; j < LIMITS; j++)
        score[j] = best[j] + count_below(&weak, limit_at(j)) * log(RESCUED_SHARE) +
                   limit_log_prior(limit_at(j));
    score[NO_LIMIT] -= which == LIMITED_OTHERS ? log(ZEROED_PRIOR) : 0;
    return limit_at(vector_argmax(LIMITS, score));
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
static SIMD_BODY void limit_failures_body(const struct trials *trials, struct site_noise noise,
                                          float *failure)
{
    const float loose = noise.loose_share, bias = bias_sd(noise.clean);
    const float variance =
        bias * bias + (float)(READING_SD * READING_SD + loose * LOOSE_SD * LOOSE_SD);
    float term[TRIALS_AT_ONCE], start[TRIALS_AT_ONCE], rise[TRIALS_AT_ONCE], most = 0;
#pragma omp simd reduction(max : most)
    for (size_t j = 0; j < trials->count; j++) {
        const float needed = trials->needed[j], depth = trials->depth[j];
        const float scale = needed > MOST_TERMS ? (MOST_TERMS - 0.5F) / (needed - 0.5F) : 1;
        const float mean = depth * trials->vaf[j], rest = 1.001F - trials->vaf[j];
        const float wide =
            scale * rest * (1 + loose * depth / (float)LOOSE_MOLECULES + variance * mean * rest);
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
SIMD_KERNEL(limit_failures, (const struct trials *trials, struct site_noise noise, float *failure),
            (trials, noise, failure))

void limit_curve(enum isa isa, float needed, float depth, struct site_noise noise, const float *vaf,
                 float *failure)
{
    struct trials trials;
    trials.count = (VAF_KNOTS + 7) / 8 * 8;
    for (size_t j = 0; j < trials.count; j++) {
        trials.needed[j] = needed;
        trials.depth[j] = depth;
        trials.vaf[j] = j < VAF_KNOTS ? vaf[j] : 1;
    }
    limit_failures(isa, &trials, noise, failure);
}

void limit_tabulate(enum isa isa, struct limit limit, const struct depths *depths,
                    struct site_noise noise, double dropout, struct vaf_curve *log_failure)
{
    float vaf[VAF_KNOTS], failure[TRIALS_AT_ONCE], sum[VAF_KNOTS] = {0};
    for (int knot = 0; knot < VAF_KNOTS; knot++)
        vaf[knot] = (float)vaf_knot(knot);
    for (size_t q = 0; q < DEPTH_QUANTILES; q++) {
        const float depth = (float)depths->quantile[q];
        limit_curve(isa, limit_reads(limit, depth), depth, noise, vaf, failure);
        for (int knot = 0; knot < VAF_KNOTS; knot++)
            sum[knot] += failure[knot] / DEPTH_QUANTILES;
    }
    for (int knot = 0; knot < VAF_KNOTS; knot++)
        log_failure->value[knot] = (float)log(dropout + (1 - dropout) * clamp(sum[knot], 1e-6, 1));
    log_failure->value[VAF_KNOTS] = log_failure->value[VAF_KNOTS - 1];
}
