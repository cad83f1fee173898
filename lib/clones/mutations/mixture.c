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

/* Whether a genotype could be called in only a few samples, and which. */
static bool describe_faint(const struct mixture *mixture, size_t j, struct faint *faint)
{
    *faint = (struct faint){.genotype = (uint16_t)j};
    for (size_t s = 0; s < mixture->reads->samples; s++) {
        if (table_row(mixture, s, VAF)[j] < 0.2 * mixture->reads->sample[s].limit_vaf)
            continue;
        if (faint->samples == FAINT_SAMPLES)
            return false;
        faint->sample[faint->samples++] = (uint16_t)s;
    }
    return faint->samples > 0;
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
    mixture->log_share[0] =
        mixture->loose_share > 0 && mixture->loose_share < 1 ? log1pf(-mixture->loose_share) : 0;
    mixture->log_share[1] = mixture->loose_share > 0 ? logf(mixture->loose_share) : 0;
    mixture->faint_count = 0;
    for (size_t j = 0; j < mixture->count && mixture->faint_count < MOST_FAINT; j++)
        if (log_unseen[j] > -4 && log_unseen[j] < -1e-3F && prior[j] > -5)
            mixture->faint_count +=
                describe_faint(mixture, j, &mixture->faint[mixture->faint_count]);
    for (size_t j = mixture->count; j < mixture->stride; j++)
        prior[j] = IMPOSSIBLE;
}
SIMD_KERNEL(mixture_tabulate, (struct mixture * mixture), (mixture))

/* A few sites, each under one or both kinds of noise. There is a row for each of those. */
struct block {
    size_t first, sites, noises, rows;
    const float *counts[2 * MIXTURE_BLOCK + 1];
    float all_alt[2 * MIXTURE_BLOCK + 1], shift[2 * MIXTURE_BLOCK + 1];
    float *logs, *widths; /* [row * stride + genotype] */
};

struct lane_sums {
    float log_likelihood[MIXTURE_LANES], expected[MIXTURE_LANES], h[MIXTURE_LANES],
        by_depth[MIXTURE_LANES];
};

/* A site's bias b is integrated out by Laplace's method: with g = sum(alt - n f) and
 * h = sum(n f (1 - f)), the likelihood gains exp(g b - b^2 (h + 1/s^2) / 2) at the best b, which is
 * held within three SDs, and the factor `width`. At low VAFs the next terms in b matter, and they
 * follow from the skew, 1 - 2f. */
static SIMD_BODY void integrate_bias(const struct lane_sums *sums, const float *prior,
                                     float all_alt, float shift, float *row, float *width)
{
    const float precision = 1 / BIAS_VARIANCE, most = (float)(3 * SITE_BIAS_SD);
#pragma omp simd
    for (size_t j = 0; j < MIXTURE_LANES; j++) {
        const float h = sums->h[j], g = all_alt - sums->expected[j], curvature = h + precision;
        const float mean = sums->expected[j] + 1e-6F, both = 1 / (curvature * mean);
        const float variance = both * mean, skew = 2 * h * both * curvature - 1;
        const float bias = at_most(at_least(g * variance, -most), most);
        const float bent = h * (skew * bias) * (1.0F / 3 + skew * bias * (1.0F / 12));
        row[j] = shift + prior[j] + sums->log_likelihood[j] + sums->by_depth[j] +
                 bias * (g - 0.5F * bias * (curvature + bent));
        width[j] = sqrtf(variance * precision);
    }
}

static SIMD_BODY void add_sample(struct lane_sums *sums, const float *table, size_t stride,
                                 float alt, float depth)
{
#pragma omp simd
    for (size_t j = 0; j < MIXTURE_LANES; j++) {
        sums->log_likelihood[j] += alt * table[LOGIT * stride + j];
        sums->by_depth[j] += depth * table[LOG_REST * stride + j];
        sums->expected[j] += depth * table[VAF * stride + j];
        sums->h[j] += depth * table[SPREAD * stride + j];
    }
}

/* The product's inner kernel: two rows by one vector of genotypes, which fills the registers. */
static SIMD_BODY void weigh_pair(const struct mixture *mixture, const struct block *block, size_t r,
                                 size_t first)
{
    const size_t samples = mixture->reads->samples, stride = mixture->stride,
                 at = r * stride + first;
    const float *table = mixture->table + first, *prior = mixture_priors(mixture) + first;
    const float *ours = block->counts[r], *theirs = block->counts[r + 1];
    struct lane_sums a = {0}, b = {0};
    for (size_t s = 0; s < samples; s++, table += SAMPLE_ROWS * stride) {
        add_sample(&a, table, stride, ours[s], ours[samples + s]);
        add_sample(&b, table, stride, theirs[s], theirs[samples + s]);
    }
    integrate_bias(&a, prior, block->all_alt[r], block->shift[r], block->logs + at,
                   block->widths + at);
    integrate_bias(&b, prior, block->all_alt[r + 1], block->shift[r + 1], block->logs + at + stride,
                   block->widths + at + stride);
}

static SIMD_BODY void add_missing(const struct mixture *mixture, const float *counts, float *row)
{
    const size_t samples = mixture->reads->samples;
    for (size_t s = 0; s < samples; s++) {
        const float missing = counts[2 * samples + s],
                    *log_missing = table_row(mixture, s, LOG_MISSING);
#pragma omp simd
        for (size_t j = 0; j < mixture->stride; j++)
            row[j] += missing * log_missing[j];
    }
}

static SIMD_BODY void weigh_counts(const struct mixture *mixture, const struct mixture_sites *sites,
                                   struct block *block)
{
    const struct reads *reads = mixture->reads;
    for (size_t r = 0; r <= block->rows; r++) {
        const size_t row = r < block->rows ? r : 0,
                     site = sites->site[block->first + (block->noises > 1 ? row / 2 : row)];
        const bool loose = block->noises > 1 ? row % 2 : mixture->loose_share > 0;
        block->counts[r] = (loose ? reads->loose_counts : reads->counts) + site * reads->width;
        block->shift[r] = mixture->log_share[loose] + (loose ? reads->loose_shift[site] : 0);
        block->all_alt[r] = reads->all_alt[2 * site + loose];
    }
    for (size_t first = 0; first < mixture->stride; first += MIXTURE_LANES)
        for (size_t r = 0; r < block->rows; r += 2)
            weigh_pair(mixture, block, r, first);
    for (size_t r = 0; reads->called_apart && r < block->rows; r++)
        add_missing(mixture, block->counts[r], block->logs + r * mixture->stride);
}

/* The faint genotypes that the block's sites may have. */
struct faint_pairs {
    size_t count;
    uint16_t site[TRIALS_AT_ONCE], genotype[TRIALS_AT_ONCE], first_trial[TRIALS_AT_ONCE + 1];
    struct trials trials;
};

static SIMD_BODY void apply_faint(enum isa isa, const struct mixture *mixture,
                                  const struct block *block, struct faint_pairs *pairs)
{
    float failure[TRIALS_AT_ONCE], seen[TRIALS_AT_ONCE];
    const size_t padded = (pairs->count + 7) / 8 * 8;
    pairs->first_trial[pairs->count] = (uint16_t)pairs->trials.count;
    for (struct trials *trials = &pairs->trials; trials->count % 8; trials->count++)
        trials->needed[trials->count] = trials->depth[trials->count] = trials->vaf[trials->count] =
            0;
    limit_failures(isa, &pairs->trials, mixture->loose_share, failure);
    for (size_t p = 0; p < padded; p++) {
        float unseen = 1;
        for (size_t t = p < pairs->count ? pairs->first_trial[p] : 0;
             p < pairs->count && t < pairs->first_trial[p + 1]; t++)
            unseen *= failure[t];
        seen[p] = at_least(1 - unseen, (float)LEAST_SEEN);
    }
#pragma omp simd
    for (size_t p = 0; p < padded; p++)
        seen[p] = logf(seen[p]);
    const float *usual = table_row(mixture, mixture->reads->samples, LOG_SEEN);
    for (size_t p = 0; p < pairs->count; p++)
        for (size_t n = 0; n < block->noises; n++)
            block->logs[(pairs->site[p] * block->noises + n) * mixture->stride +
                        pairs->genotype[p]] += usual[pairs->genotype[p]] - seen[p];
    pairs->count = pairs->trials.count = 0;
}

/* A faint genotype's prior was divided by its chance of being listed at the usual depth. Where it
 * may be the site's, that gives way to the chance at the site's own, so that its density sums to 1
 * as exactly as a tail's does. */
static SIMD_BODY void correct_faint(enum isa isa, const struct mixture *mixture,
                                    const struct mixture_sites *sites, const struct block *block)
{
    const struct reads *reads = mixture->reads;
    struct faint_pairs pairs;
    pairs.count = pairs.trials.count = 0;
    for (size_t i = 0; i < block->sites; i++) {
        const size_t site = sites->site[block->first + i];
        const float *row = block->logs + i * block->noises * mixture->stride;
        for (const struct faint *faint = mixture->faint;
             faint < mixture->faint + mixture->faint_count; faint++) {
            if (row[faint->genotype] < reads->saturated[site] - 8 - (float)reads->samples / 2)
                continue;
            if (pairs.trials.count + FAINT_SAMPLES > TRIALS_AT_ONCE)
                apply_faint(isa, mixture, block, &pairs);
            pairs.site[pairs.count] = (uint16_t)i;
            pairs.genotype[pairs.count] = faint->genotype;
            pairs.first_trial[pairs.count++] = (uint16_t)pairs.trials.count;
            for (const uint16_t *s = faint->sample; s < faint->sample + faint->samples; s++) {
                const size_t t = pairs.trials.count++;
                pairs.trials.depth[t] = reads->depth[site * reads->samples + *s];
                pairs.trials.needed[t] = limit_reads(reads->limit, pairs.trials.depth[t]);
                pairs.trials.vaf[t] = table_row(mixture, *s, VAF)[faint->genotype];
            }
        }
    }
    if (pairs.count)
        apply_faint(isa, mixture, block, &pairs);
}

/* A labelled site is of its own cluster, and a stray only where that has no copy to carry it. */
static SIMD_BODY void add_strays(const struct mixture *mixture, const struct mixture_sites *sites,
                                 const struct block *block, size_t i)
{
    const size_t stride = mixture->stride, at = i * block->noises * stride;
    const int32_t label = sites->label ? sites->label[sites->site[block->first + i]] : UNKNOWN;
    for (size_t j = 0; label != UNKNOWN && j < mixture->count; j++)
        if (sites->clusters[mixture->genotypes[j].cluster].label != label)
            block->logs[at + j] = block->logs[at + (block->noises - 1) * stride + j] = IMPOSSIBLE;
    block->logs[at + mixture->count] =
        sites->log_stray[block->first + i] - (label == UNKNOWN ? 0 : 1e5F);
    block->widths[at + mixture->count] = 1;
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
    struct block block;
    block.noises = mixture->loose_share > 0 && mixture->loose_share < 1 ? 2 : 1;
    const size_t size = block.noises * mixture->stride;
    float *logs = block.logs = rows + sites->count * mixture->stride;
    float *widths = block.widths = logs + MIXTURE_BLOCK * size, sums[MIXTURE_BLOCK];
    for (size_t first = 0; first < sites->count; first += MIXTURE_BLOCK) {
        const size_t count =
            sites->count - first < MIXTURE_BLOCK ? sites->count - first : MIXTURE_BLOCK;
        block.first = first;
        block.sites = count;
        block.rows = count * block.noises;
        weigh_counts(mixture, sites, &block);
        if (mixture->faint_count)
            correct_faint(mixture->isa, mixture, sites, &block);
        for (size_t i = 0; i < count; i++)
            add_strays(mixture, sites, &block, i);
        for (size_t i = 0; i < count; i++)
            log_likelihood[first + i] = subtract_peak(size, logs + i * size);
#pragma omp simd
        for (size_t j = 0; j < count * size; j++)
            logs[j] = expf(logs[j]) * widths[j];
        for (size_t i = 0; i < MIXTURE_BLOCK; i++)
            sums[i] = i < count ? normalise(mixture, block.noises, logs + i * size,
                                            rows + (first + i) * mixture->stride,
                                            &mixture->loose[first + i])
                                : 1;
#pragma omp simd
        for (size_t i = 0; i < MIXTURE_BLOCK; i++)
            sums[i] = logf(sums[i]);
        for (size_t i = 0; i < count; i++)
            log_likelihood[first + i] += sums[i];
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
