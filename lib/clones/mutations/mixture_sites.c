/* Multiplies the sites' counts by a mixture's table. Most genotypes are far from any one site, so a
 * cheap product picks the vectors of them that are worth the whole likelihood. */
#include "clones/mutations/mixture_table.h"

#include "clones/constants.h"

#include <string.h>

/* A genotype is passed over if, even with a noisy site's counts, it trails the best by so many nats
 * and so many for each sample. */
static const float FAR = 9, FAR_EACH = 0.2F;

enum { LANES = MIXTURE_LANES, SCREENED_AT_ONCE = 4, FEW_GENOTYPES = LANES };

/* One site under one vector of genotypes. */
struct pick {
    uint16_t site, first;
};

/* A few sites. Each pick has a row for each kind of noise that the mixture allows. */
struct block {
    const struct mixture *mixture;
    const struct mixture_sites *given;
    const uint32_t *site;
    size_t first, sites, noises, count;
    float bias_sd;
    struct pick *picks;   /* Vector by vector. */
    float *logs, *widths; /* [(pick * noises + noise) * LANES + lane] */
};

static SIMD_BODY float lanes_max(const float *lanes)
{
    return at_least(at_least(at_least(lanes[0], lanes[4]), at_least(lanes[1], lanes[5])),
                    at_least(at_least(lanes[2], lanes[6]), at_least(lanes[3], lanes[7])));
}

static SIMD_BODY float lanes_sum(const float *lanes)
{
    return ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) +
           ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
}

static SIMD_BODY void raise_lanes(float *lanes, const float *to)
{
#pragma omp simd
    for (size_t j = 0; j < LANES; j++)
        lanes[j] = at_least(to[j], lanes[j]);
}

static SIMD_BODY void add_lanes(float *lanes, float factor, const float *values)
{
#pragma omp simd
    for (size_t j = 0; j < LANES; j++)
        lanes[j] += factor * values[j];
}

/* A missing row has its own chance, and a labelled site is of its own cluster. */
static SIMD_BODY void add_known(const struct block *block, struct pick pick, float *lanes)
{
    const struct mixture *mixture = block->mixture;
    const size_t samples = mixture->reads->samples, site = block->site[pick.site];
    const float *missing = reads_of(mixture->reads, site) + 2 * samples;
    for (size_t s = 0; mixture->reads->called_apart && s < samples; s++)
        add_lanes(lanes, missing[s], table_row(mixture, s, LOG_MISSING) + pick.first);
    const int32_t label = block->given->label ? block->given->label[site] : UNKNOWN;
    for (size_t j = pick.first; label != UNKNOWN && j < fewer(pick.first + LANES, mixture->count);
         j++)
        if (block->given->clusters[mixture->genotypes[j].cluster].label != label)
            lanes[j - pick.first] = IMPOSSIBLE;
}

static SIMD_BODY bool has_known(const struct block *block)
{
    return block->mixture->reads->called_apart || block->given->label;
}

/* The binomial log-likelihoods of four sites from `i` on, under one vector of genotypes. */
static SIMD_BODY void screen_sites(const struct block *block, size_t i, size_t first, float *out)
{
    const struct mixture *mixture = block->mixture;
    const size_t samples = mixture->reads->samples, stride = mixture->stride;
    const float *table = mixture->table + first, *counts[SCREENED_AT_ONCE];
    float a[LANES] = {0}, b[LANES] = {0}, c[LANES] = {0}, d[LANES] = {0};
    for (size_t n = 0; n < SCREENED_AT_ONCE; n++)
        counts[n] = mixture->reads->loose_counts +
                    block->site[fewer(i + n, block->sites - 1)] * mixture->reads->width;
    for (size_t s = 0, t = samples; s < samples; s++, t++, table += SAMPLE_ROWS * stride)
#pragma omp simd
        for (size_t j = 0; j < LANES; j++) {
            const float logit = table[LOGIT * stride + j], rest = table[LOG_REST * stride + j];
            a[j] = a[j] + counts[0][s] * logit + counts[0][t] * rest;
            b[j] = b[j] + counts[1][s] * logit + counts[1][t] * rest;
            c[j] = c[j] + counts[2][s] * logit + counts[2][t] * rest;
            d[j] = d[j] + counts[3][s] * logit + counts[3][t] * rest;
        }
    const float *prior = table_row(mixture, samples, LOG_PRIOR) + first;
#pragma omp simd
    for (size_t j = 0; j < LANES; j++) {
        out[j] = a[j] + prior[j];
        out[LANES + j] = b[j] + prior[j];
        out[2 * (size_t)LANES + j] = c[j] + prior[j];
        out[3 * (size_t)LANES + j] = d[j] + prior[j];
    }
}

static SIMD_BODY void pick_vectors(struct block *block)
{
    const struct mixture *mixture = block->mixture;
    const bool screens = mixture->count > FEW_GENOTYPES;
    float best[MIXTURE_BLOCK], lanes[SCREENED_AT_ONCE * LANES], *peaks = block->logs;
    for (size_t i = 0; i < MIXTURE_BLOCK; i++)
        best[i] = IMPOSSIBLE;
    for (size_t first = 0; screens && first < mixture->count; first += LANES)
        for (size_t i = 0; i < block->sites; i++) {
            float *own = lanes + i % SCREENED_AT_ONCE * LANES;
            if (own == lanes)
                screen_sites(block, i, first, lanes);
            if (has_known(block))
                add_known(block, (struct pick){(uint16_t)i, (uint16_t)first}, own);
            best[i] = at_least(best[i], *peaks++ = lanes_max(own));
        }
    const float far = FAR + FAR_EACH * (float)mixture->reads->samples;
    block->count = 0;
    peaks = block->logs;
    for (size_t first = 0; first < mixture->count; first += LANES)
        for (size_t i = 0; i < block->sites; i++) {
            block->picks[block->count] = (struct pick){(uint16_t)i, (uint16_t)first};
            block->count += !screens || *peaks++ >= best[i] - far;
        }
}

/* One site's counts under one kind of noise, against one vector of the table. */
struct row {
    const float *counts, *table;
    float all_alt, shift;
};

struct lane_sums {
    float log_likelihood[LANES], expected[LANES], h[LANES], by_depth[LANES];
};

static SIMD_BODY struct row row_of(const struct block *block, struct pick pick, bool loose)
{
    const struct reads *reads = block->mixture->reads;
    const size_t site = block->site[pick.site];
    return (struct row){(loose ? reads->loose_counts : reads->counts) + site * reads->width,
                        block->mixture->table + pick.first, reads->all_alt[2 * site + loose],
                        block->mixture->log_share[loose] + (loose ? reads->loose_shift[site] : 0)};
}

/* A site's bias b is integrated out by Laplace's method: with g = sum(alt - n f) and
 * h = sum(n f (1 - f)), the likelihood gains exp(g b - b^2 (h + 1/s^2) / 2) at the best b, which is
 * held within three SDs, and the factor `width`. At low VAFs the next terms in b matter, and they
 * follow from the skew, 1 - 2f. */
static SIMD_BODY void integrate_bias(const struct lane_sums *sums, float sd, float all_alt,
                                     float *logs, float *width)
{
    const float precision = 1 / (sd * sd), most = 3 * sd;
#pragma omp simd
    for (size_t j = 0; j < LANES; j++) {
        const float h = sums->h[j], g = all_alt - sums->expected[j], curvature = h + precision;
        const float mean = sums->expected[j], both = 1 / (curvature * mean);
        const float variance = both * mean, skew = 2 * h * both * curvature - 1;
        const float bias = at_most(at_least(g * variance, -most), most);
        const float bent = h * (skew * bias) * (1.0F / 3 + skew * bias * (1.0F / 12));
        logs[j] = sums->log_likelihood[j] + sums->by_depth[j] +
                  bias * (g - 0.5F * bias * (curvature + bent));
        width[j] = sqrtf(variance * precision);
    }
}

static SIMD_BODY void begin_sums(struct lane_sums *sums, struct row row, size_t prior)
{
#pragma omp simd
    for (size_t j = 0; j < LANES; j++) {
        sums->log_likelihood[j] = row.table[prior + j];
        sums->by_depth[j] = row.shift;
        sums->expected[j] = sums->h[j] = 1e-6F;
    }
}

static SIMD_BODY void add_sample(struct lane_sums *sums, const float *table, size_t stride,
                                 float alt, float depth)
{
#pragma omp simd
    for (size_t j = 0; j < LANES; j++) {
        sums->log_likelihood[j] += alt * table[LOGIT * stride + j];
        sums->by_depth[j] += depth * table[LOG_REST * stride + j];
        sums->expected[j] += depth * table[VAF * stride + j];
        sums->h[j] += depth * table[SPREAD * stride + j];
    }
}

/* The product's inner kernel: two rows, which fill the registers. */
static SIMD_BODY void weigh_pair(const struct block *block, struct row ours, struct row theirs,
                                 size_t at)
{
    const size_t samples = block->mixture->reads->samples, stride = block->mixture->stride;
    struct lane_sums a, b;
    begin_sums(&a, ours, samples * SAMPLE_ROWS * stride);
    begin_sums(&b, theirs, samples * SAMPLE_ROWS * stride);
    size_t row = 0;
    for (size_t s = 0; s < samples; s++, row += SAMPLE_ROWS * stride) {
        add_sample(&a, ours.table + row, stride, ours.counts[s], ours.counts[samples + s]);
        add_sample(&b, theirs.table + row, stride, theirs.counts[s], theirs.counts[samples + s]);
    }
    integrate_bias(&a, block->bias_sd, ours.all_alt, block->logs + at, block->widths + at);
    integrate_bias(&b, block->bias_sd, theirs.all_alt, block->logs + at + LANES,
                   block->widths + at + LANES);
}

static SIMD_BODY void weigh_picks(const struct block *block)
{
    const struct pick *picks = block->picks;
    const bool loose = block->mixture->noise.loose_share > 0;
    for (size_t p = 0; block->noises == 2 && p < block->count; p++)
        weigh_pair(block, row_of(block, picks[p], false), row_of(block, picks[p], true),
                   2 * p * LANES);
    for (size_t p = 0; block->noises == 1 && p < block->count; p += 2)
        weigh_pair(block, row_of(block, picks[p], loose),
                   row_of(block, picks[fewer(p + 1, block->count - 1)], loose), p * LANES);
    for (size_t r = 0; has_known(block) && r < block->count * block->noises; r++)
        add_known(block, picks[r >> (block->noises - 1)], block->logs + r * LANES);
}

/* The faint genotypes that the block's sites may have. */
struct faint_pairs {
    size_t count;
    uint32_t at[TRIALS_AT_ONCE]; /* In the block's logs. */
    uint16_t genotype[TRIALS_AT_ONCE], first_trial[TRIALS_AT_ONCE + 1];
    struct trials trials;
};

static SIMD_BODY void apply_faint(const struct block *block, struct faint_pairs *pairs)
{
    const struct mixture *mixture = block->mixture;
    float failure[TRIALS_AT_ONCE], seen[TRIALS_AT_ONCE];
    const size_t padded = (pairs->count + 7) / 8 * 8;
    pairs->first_trial[pairs->count] = (uint16_t)pairs->trials.count;
    for (struct trials *trials = &pairs->trials; trials->count % 8; trials->count++)
        trials->needed[trials->count] = trials->depth[trials->count] = trials->vaf[trials->count] =
            0;
    limit_failures(mixture->isa, &pairs->trials, mixture->noise, failure);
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
            block->logs[pairs->at[p] + n * LANES] += usual[pairs->genotype[p]] - seen[p];
    pairs->count = pairs->trials.count = 0;
}

static SIMD_BODY void add_faint(const struct block *block, const struct faint *faint, size_t pick,
                                struct faint_pairs *pairs)
{
    const struct reads *reads = block->mixture->reads;
    const size_t site = block->site[block->picks[pick].site];
    const size_t at = pick * block->noises * LANES + faint->genotype % LANES;
    if (block->logs[at] < reads->saturated[site] - 8 - (float)reads->samples / 2)
        return;
    if (pairs->trials.count + FAINT_SAMPLES > TRIALS_AT_ONCE)
        apply_faint(block, pairs);
    pairs->at[pairs->count] = (uint32_t)at;
    pairs->genotype[pairs->count] = faint->genotype;
    pairs->first_trial[pairs->count++] = (uint16_t)pairs->trials.count;
    for (const uint16_t *s = faint->sample; s < faint->sample + faint->samples; s++) {
        const size_t t = pairs->trials.count++;
        pairs->trials.depth[t] = reads->depth[site * reads->samples + *s];
        pairs->trials.needed[t] = limit_reads(reads->limit, pairs->trials.depth[t]);
        pairs->trials.vaf[t] = table_row(block->mixture, *s, VAF)[faint->genotype];
    }
}

/* A faint genotype's prior was divided by its chance of being listed at the usual depth. Where it
 * may be the site's, that gives way to the chance at the site's own, so that its density sums to 1
 * as exactly as a tail's does. */
static SIMD_BODY void correct_faint(const struct block *block)
{
    const struct mixture *mixture = block->mixture;
    struct faint_pairs pairs;
    size_t start = 0;
    pairs.count = pairs.trials.count = 0;
    for (const struct faint *faint = mixture->faint; faint < mixture->faint + mixture->faint_count;
         faint++) {
        while (start < block->count && block->picks[start].first + LANES <= faint->genotype)
            start++;
        for (size_t p = start; p < block->count && block->picks[p].first <= faint->genotype; p++)
            add_faint(block, faint, p, &pairs);
    }
    if (pairs.count)
        apply_faint(block, &pairs);
}

/* Each site's largest log-likelihood, and the strays' multiple of it. */
struct peaks {
    float log[MIXTURE_BLOCK], stray[MIXTURE_BLOCK];
};

/* A labelled site is a stray only where its cluster has no copy to carry it. */
static SIMD_BODY void exponentiate(const struct block *block, struct peaks *peaks)
{
    const size_t rows = block->count * block->noises, shift = block->noises - 1;
    const int32_t *label = block->given->label;
    float lanes[MIXTURE_BLOCK][LANES];
    *peaks = (struct peaks){{0}, {0}};
    for (size_t i = 0; i < block->sites; i++) {
        peaks->stray[i] = block->given->log_stray[block->first + i] -
                          (label && label[block->site[i]] != UNKNOWN ? 1e5F : 0);
        for (size_t j = 0; j < LANES; j++)
            lanes[i][j] = peaks->stray[i];
    }
    for (size_t r = 0; r < rows; r++)
        raise_lanes(lanes[block->picks[r >> shift].site], block->logs + r * LANES);
    for (size_t i = 0; i < block->sites; i++)
        peaks->log[i] = lanes_max(lanes[i]);
    for (size_t r = 0; r < rows; r++) {
        const float peak = peaks->log[block->picks[r >> shift].site];
        float *logs = block->logs + r * LANES;
#pragma omp simd
        for (size_t j = 0; j < LANES; j++)
            logs[j] = at_least(logs[j] - peak, LEAST_LOG_RATIO);
    }
    float *logs = block->logs;
    const float *widths = block->widths;
#pragma omp simd
    for (size_t j = 0; j < rows * LANES; j++)
        logs[j] = expf(logs[j]) * widths[j];
#pragma omp simd
    for (size_t i = 0; i < MIXTURE_BLOCK; i++)
        peaks->stray[i] = expf(at_least(peaks->stray[i] - peaks->log[i], LEAST_LOG_RATIO));
}

/* Joins the kinds of noise, and spreads the picks over whole rows of probabilities. */
static SIMD_BODY void normalise(const struct block *block, const struct peaks *peaks,
                                struct mixture_posterior out)
{
    const struct mixture *mixture = block->mixture;
    const size_t size = block->noises * LANES;
    float all[MIXTURE_BLOCK][LANES] = {{0}}, wide[MIXTURE_BLOCK][LANES] = {{0}};
    float sum[MIXTURE_BLOCK], *rows = out.rows + block->first * mixture->stride;
    for (size_t p = 0; p < block->count; p++) {
        float *row = block->logs + p * size;
        if (block->noises > 1) {
            add_lanes(wide[block->picks[p].site], 1, row + LANES);
            add_lanes(row, 1, row + LANES);
        }
        add_lanes(all[block->picks[p].site], 1, row);
    }
    for (size_t i = 0; i < MIXTURE_BLOCK; i++)
        sum[i] = i < block->sites ? lanes_sum(all[i]) + peaks->stray[i] : 1;
    memset(rows, 0, block->sites * mixture->stride * sizeof *rows);
    for (size_t p = 0; p < block->count; p++)
        add_lanes(rows + block->picks[p].site * mixture->stride + block->picks[p].first,
                  1 / sum[block->picks[p].site], block->logs + p * size);
    for (size_t i = 0; i < block->sites; i++) {
        const float stray = rows[i * mixture->stride + mixture->count] = peaks->stray[i] / sum[i];
        out.loose[block->first + i] =
            block->noises > 1 ? lanes_sum(wide[i]) / sum[i] + mixture->noise.loose_share * stray
                              : mixture->noise.loose_share;
    }
#pragma omp simd
    for (size_t i = 0; i < MIXTURE_BLOCK; i++)
        sum[i] = peaks->log[i] + logf(sum[i]);
    memcpy(out.log_likelihood + block->first, sum, block->sites * sizeof *sum);
}

/* Sites are taken a few at a time, so that their rows stay in the cache. */
static SIMD_BODY void mixture_weigh_body(const struct mixture *mixture,
                                         const struct mixture_sites *sites,
                                         struct mixture_posterior out)
{
    const size_t size = 2 * (size_t)MIXTURE_BLOCK * mixture->stride;
    struct block block = {
        mixture, sites, .bias_sd = bias_sd(mixture->noise.clean),
        .noises = mixture->noise.loose_share > 0 && mixture->noise.loose_share < 1 ? 2 : 1};
    block.logs = out.rows + sites->count * mixture->stride;
    block.widths = block.logs + size;
    block.picks = (void *)(block.widths + size);
    for (; block.first < sites->count; block.first += MIXTURE_BLOCK) {
        struct peaks peaks;
        block.site = sites->site + block.first;
        block.sites = fewer(sites->count - block.first, MIXTURE_BLOCK);
        pick_vectors(&block);
        weigh_picks(&block);
        if (mixture->faint_count)
            correct_faint(&block);
        exponentiate(&block, &peaks);
        normalise(&block, &peaks, out);
    }
}
SIMD_KERNEL(mixture_weigh,
            (const struct mixture *mixture, const struct mixture_sites *sites,
             struct mixture_posterior out),
            (mixture, sites, out))

static SIMD_BODY void mixture_sum_body(const struct mixture *mixture,
                                       const struct mixture_sites *sites, const float *weight,
                                       struct mixture_posterior posterior, float *sums)
{
    const struct reads *reads = mixture->reads;
    const size_t stride = mixture->stride, width = reads->width;
    for (size_t i = 0; i < sites->count; i++) {
        const float *tight = reads_of(reads, sites->site[i]), loose = posterior.loose[i];
        const float *wide = loose > 0 ? reads->loose_counts + sites->site[i] * width : tight;
        for (size_t first = 0; weight[i] > 1e-4F && first < mixture->count; first += LANES) {
            float share[LANES], *sum = sums + first;
#pragma omp simd
            for (size_t j = 0; j < LANES; j++)
                sum[j] += share[j] = weight[i] * posterior.rows[i * stride + first + j];
            if (lanes_sum(share) < 1e-4F)
                continue;
            for (size_t c = 0; c < width; c++)
                add_lanes(sum += stride, tight[c] + loose * (wide[c] - tight[c]), share);
        }
    }
}
SIMD_KERNEL(mixture_sum,
            (const struct mixture *mixture, const struct mixture_sites *sites, const float *weight,
             struct mixture_posterior posterior, float *sums),
            (mixture, sites, weight, posterior, sums))
