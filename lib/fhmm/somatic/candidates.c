#include "fhmm/somatic/candidates.h"

#include <string.h>

/* A tail's shares of its cluster's cells, evenly spaced in their logarithm. */
enum { TAIL_POINTS = 10 };

/* The least P(seen): the limit is inferred, and some sites get past a caller by other routes. */
static const float LEAST_SEEN = 0.02F;

/* A limit of more reads than this is as sharp as the noise allows. Were it sharper than the
 * likelihood, a cluster below the limit would gain from being seldom seen. */
static const float SHARPEST_LIMIT = 6;

/* Twice the copies in half the cells give the same reads. This factor on the prior of more copies
 * than one settles such ties for the fewer. */
static const double MORE_COPIES = 0.75;

/* Stray doses come of events older than a clone, so they are for clusters at least this high
 * against the highest. It is below a half, as the highest may be no more than a founder's strays.
 */
static const double LOWEST_STRAY = 0.4;

/* The log prior of the padding. */
static const float IMPOSSIBLE = -1e30F;

static size_t pad(size_t count)
{
    return (count + CANDIDATE_PADDING - 1) / CANDIDATE_PADDING * CANDIDATE_PADDING;
}

size_t candidates_room(const struct regions *regions, const struct mixture *mixture)
{
    size_t most = 0;
    for (const struct region *region = regions->region; region < regions->region + regions->count;
         region++) {
        const size_t takers = region->doses[0].origin == ANY_ORIGIN ? mixture->count : 1;
        most = region->dose_count * takers > most ? region->dose_count * takers : most;
    }
    for (size_t k = 0; k < mixture->count; k++)
        most += mixture->cluster[k].odds[DOSE_TAIL] > 0 ? TAIL_POINTS : 0;
    return pad(most);
}

void candidates_take(struct candidates *candidates, struct pool *pool, size_t room,
                     const struct mixture *mixture)
{
    const size_t samples = mixture->samples;
    double highest = 0;
    for (size_t k = 0; k < mixture->count; k++)
        highest = greater(highest, mixture_height(mixture, k));
    for (size_t k = 0; k < mixture->count; k++)
        candidates->may_stray[k] = mixture_height(mixture, k) >= LOWEST_STRAY * highest;
    candidates->list = POOL_ARRAY(pool, struct candidate, room);
    candidates->fraction = POOL_ARRAY(pool, float, samples *room);
    candidates->slope = POOL_ARRAY(pool, float, samples *room);
    candidates->pull = POOL_ARRAY(pool, float, samples *room);
    candidates->bend = POOL_ARRAY(pool, float, samples *room);
    candidates->logs = POOL_ARRAY(pool, float, (2 * samples + 1) * room);
    candidates->seen = POOL_ARRAY(pool, float, room);
    candidates->scratch = POOL_ARRAY(pool, float, 3 * room);
}

static void list_tail(struct candidates *candidates, const struct cluster *cluster, int32_t k,
                      const struct dose *single)
{
    const float factor = powf((float)(cluster->tail_end / TAIL_TOP), 1.0F / (TAIL_POINTS - 1));
    float part = TAIL_TOP;
    for (size_t j = 0; j < TAIL_POINTS; j++, part *= factor)
        candidates->list[candidates->count++] = (struct candidate){single, k, DOSE_TAIL, part};
}

static void list_cluster(struct candidates *candidates, const struct cluster *cluster, int32_t k,
                         const struct region *region)
{
    float *exposure = memset(candidates->exposure[k], 0, sizeof candidates->exposure[k]);
    const struct dose *single = NULL;
    for (const struct dose *dose = region->doses; dose < region->doses + region->dose_count; dose++)
        if ((dose->origin == ANY_ORIGIN || dose->origin == k) &&
            (dose->kind != DOSE_STRAY || candidates->may_stray[k])) {
            candidates->list[candidates->count++] = (struct candidate){dose, k, dose->kind, 1};
            exposure[dose->kind] = 1;
            single = single ? single : dose;
        }
    exposure[DOSE_TAIL] = cluster->odds[DOSE_TAIL] > 0;
    if (exposure[DOSE_TAIL] > 0)
        list_tail(candidates, cluster, k, single);
    float odds = 0;
    candidates->end[k] = candidates->count;
    for (size_t kind = 0; kind < DOSE_KINDS; kind++)
        odds += exposure[kind] * (float)cluster->odds[kind];
    for (size_t kind = 0; kind < DOSE_KINDS; kind++)
        exposure[kind] /= odds;
}

/* The expected allele fraction is the mean variant copies over the mean copies. */
static void expect_fractions(struct candidates *candidates, const struct mixture *mixture,
                             const struct stratum *stratum, size_t s)
{
    const double copies = stratum_mean_copies(stratum, mixture->purity[s]);
    const float per_copy = copies > LEAST_WEIGHT ? (float)(1 / copies) : 0;
    float *fraction = candidates->fraction + s * candidates->padded;
    float *slope = candidates->slope + s * candidates->padded;
    for (size_t c = 0; c < candidates->count; c++) {
        const struct candidate *candidate = &candidates->list[c];
        const float own = candidate->dose->copies[s] * candidate->part * per_copy;
        const bool whole = candidate->kind != DOSE_TAIL;
        fraction[c] = own * (float)mixture_centre(mixture, (size_t)candidate->cluster)[s];
        if (whole && candidate->dose->extra)
            fraction[c] += candidate->dose->extra[s] * per_copy;
        slope[c] = whole ? own * (1 - 2 * stratum->error_rate) : 0;
    }
    for (size_t c = candidates->count; c < candidates->padded; c++)
        fraction[c] = slope[c] = 0;
}

static SIMD_BODY void take_logs_body(size_t n, float error_rate, float *fraction, float *logs)
{
#pragma omp simd
    for (size_t c = 0; c < n; c++) {
        const float share = fraction[c] < 0 ? 0 : fraction[c] > 1 ? 1 : fraction[c];
        fraction[c] = (float)expected_allele_fraction(share, error_rate);
        logs[c] = logf(fraction[c]);
        logs[n + c] = logf(1 - fraction[c]);
    }
}
static SIMD_KERNEL(take_logs, (size_t n, float error_rate, float *fraction, float *logs),
                   (n, error_rate, fraction, logs))

/* Multiplies `missed` by the Poisson probability of fewer than `reads` variant reads, and sets
 * `pull` to the negated derivative of its logarithm, and `bend` to reads / fraction - depth. */
static SIMD_BODY void miss_body(size_t n, int reads, float depth, const float *fraction,
                                float *missed, float *pull, float *bend, float *scratch)
{
    float *mean = scratch, *term = scratch + n, *sum = scratch + 2 * n;
#pragma omp simd
    for (size_t c = 0; c < n; c++) {
        mean[c] = depth * fraction[c] < -EXPF_FLOOR / 2 ? depth * fraction[c] : -EXPF_FLOOR / 2;
        sum[c] = term[c] = 1;
    }
    for (int j = 1; j < reads; j++) {
        const float by = 1 / (float)j;
#pragma omp simd
        for (size_t c = 0; c < n; c++) {
            term[c] *= mean[c] * by;
            sum[c] += term[c];
        }
    }
#pragma omp simd
    for (size_t c = 0; c < n; c++) {
        const float both = missed[c] * sum[c] * expf(-mean[c]);
        missed[c] = both > 1e-9F ? both : 0; /* Subnormal numbers are slow. */
        pull[c] = depth * term[c] / sum[c];
        bend[c] = (float)reads / fraction[c] - depth;
    }
}
static SIMD_KERNEL(miss,
                   (size_t n, int reads, float depth, const float *fraction, float *missed,
                    float *pull, float *bend, float *scratch),
                   (n, reads, depth, fraction, missed, pull, bend, scratch))

/* Leaves in `seen` the probability that the caller saw each candidate in some sample. */
static void detect(struct candidates *candidates, enum isa isa, size_t samples, const float *depth,
                   struct detection_limit limit)
{
    const size_t n = candidates->padded;
    const bool limited = limit.reads > 0 || limit.fraction > 0;
    float *missed = candidates->seen, *odds = candidates->scratch;
    for (size_t c = 0; c < n; c++)
        missed[c] = limited;
    for (size_t s = 0; limited && s < samples; s++) {
        /* Over sites of varied depth, rounding a fraction up to whole reads adds half a read. */
        const double least = greater(greater(limit.reads, 1), limit.fraction * depth[s] + 0.5);
        const double reads = lesser(round(least), SHARPEST_LIMIT);
        miss(isa, n, (int)reads, (float)(depth[s] * reads / least), candidates->fraction + s * n,
             missed, candidates->pull + s * n, candidates->bend + s * n, candidates->scratch);
    }
    for (size_t c = 0; c < n; c++) {
        odds[c] = (1 - LEAST_SEEN) * missed[c] / (1 - (1 - LEAST_SEEN) * missed[c]);
        candidates->seen[c] = 1 - missed[c];
    }
    for (size_t s = 0; limited && s < samples; s++) {
        float *pull = candidates->pull + s * n, *bend = candidates->bend + s * n;
#pragma omp simd
        for (size_t c = 0; c < n; c++) {
            pull[c] *= odds[c];
            bend[c] = bend[c] > pull[c] ? pull[c] * (bend[c] - pull[c]) : 0;
        }
    }
}

/* A tail has a mass of 1 / x^power at each of its points. Replaces their P(seen) with what scales
 * that to 1 over the sites that are seen. */
static void weigh_tail(struct candidates *candidates, size_t cluster, float power)
{
    const size_t end = candidates->end[cluster];
    float sum = LEAST_SEEN, moment = 0;
    for (size_t c = end - TAIL_POINTS; c < end; c++) {
        const float seen = candidates->seen[c];
        candidates->seen[c] = powf(candidates->list[c].part, power);
        const float mass = seen / candidates->seen[c];
        sum += mass;
        moment += mass * logf(candidates->list[c].part);
    }
    for (size_t c = end - TAIL_POINTS; c < end; c++)
        candidates->seen[c] *= sum;
    candidates->tail_mean[cluster] = moment / sum;
}

static SIMD_BODY void log_priors_body(size_t n, float *prior)
{
#pragma omp simd
    for (size_t c = 0; c < n; c++)
        prior[c] = logf(prior[c]);
}
static SIMD_KERNEL(log_priors, (size_t n, float *prior), (n, prior))

static void weigh(struct candidates *candidates, enum isa isa, const struct mixture *mixture)
{
    float *prior = candidates->logs + 2 * mixture->samples * candidates->padded;
    for (size_t k = 0; k < mixture->count; k++)
        if (mixture->cluster[k].odds[DOSE_TAIL] > 0)
            weigh_tail(candidates, k, (float)mixture->cluster[k].tail_power);
    for (size_t c = 0; c < candidates->count; c++) {
        const struct candidate *candidate = &candidates->list[c];
        const size_t k = (size_t)candidate->cluster;
        const double share =
            candidate->kind == DOSE_TAIL
                ? 1 / candidates->seen[c]
                : candidate->dose->share / (LEAST_SEEN + (1 - LEAST_SEEN) * candidates->seen[c]);
        const double weight = mixture->cluster[k].weight *
                              mixture->cluster[k].odds[candidate->kind] *
                              (candidate->kind == DOSE_MULTIPLE ? MORE_COPIES : 1);
        prior[c] = (float)greater(weight * candidates->exposure[k][candidate->kind] * share, 1e-30);
    }
    for (size_t c = candidates->count; c < candidates->padded; c++)
        prior[c] = 1;
    log_priors(isa, candidates->padded, prior);
    for (size_t c = candidates->count; c < candidates->padded; c++)
        prior[c] = IMPOSSIBLE;
}

void candidates_list(struct candidates *candidates, enum isa isa, const struct mixture *mixture,
                     const struct region *region, const float *depth, struct detection_limit limit)
{
    candidates->count = 0;
    for (size_t k = 0; k < mixture->count; k++)
        list_cluster(candidates, &mixture->cluster[k], (int32_t)k, region);
    const size_t n = candidates->padded = pad(candidates->count);
    for (size_t s = 0; s < mixture->samples; s++) {
        expect_fractions(candidates, mixture, &region->stratum[s], s);
        take_logs(isa, n, region->stratum[s].error_rate, candidates->fraction + s * n,
                  candidates->logs + 2 * s * n);
    }
    detect(candidates, isa, mixture->samples, depth, limit);
    weigh(candidates, isa, mixture);
}
