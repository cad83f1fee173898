#include "clones/mutations/reads.h"

#include "clones/constants.h"
#include "data/dataset.h"
#include "method/content_order.h"
#include "numeric/counts.h"

/* Floats hold the log-likelihood of so many reads to a hundredth. */
static const double MOST_DEPTH = 1e5;

/* The step from the caller's VAF limit to the fitted sites', where one read is less. */
static const double LIMIT_MARGIN = 1.1;

/* Without a stated rate: an assay is only read deeper than 1,000 times if its errors are rarer. */
static double prior_error_rate(const struct sites *sites, size_t samples, size_t s, double depth)
{
    double sum = 0, stated = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const float rate = sites->reading[i * samples + s].error_rate;
        stated += rate != DEFAULT_ERROR_RATE;
        sum += rate != DEFAULT_ERROR_RATE ? rate : 0;
    }
    return stated ? clamp(sum / stated, 1e-6, 0.2) : clamp(1 / (depth + 1), 1e-5, 1e-3);
}

static clonal_status describe_sample(enum isa isa, struct reads *reads, const struct sites *sites,
                                     size_t s, struct limit row_limit)
{
    struct sample_reads *sample = &reads->sample[s];
    struct depths depths;
    const clonal_status status = depths_measure(sites, reads->samples, s, &depths);
    if (status != CLONAL_OK)
        return status;

    sample->depth = depths.quantile[DEPTH_QUANTILES / 2];
    sample->error_rate = sample->prior_error_rate =
        prior_error_rate(sites, reads->samples, s, sample->depth);
    sample->limit_vaf = lesser(
        greater(greater(reads->limit.reads, 2) / (sample->depth + 1), reads->limit.vaf), 0.5);
    for (int i = 0; i < 4; i++)
        limit_tabulate(isa, reads->limit, &depths, (struct site_noise){i / 2, (float)(i % 2)}, 0,
                       &sample->log_unseen[i / 2][i % 2]);

    if (reads->called_apart)
        limit_tabulate(isa, row_limit, &depths, (struct site_noise){0}, DROPOUT_SHARE,
                       &sample->log_missing);
    return CLONAL_OK;
}

/* A reading's own SD adds to the binomial variance, and so does the error rate's, which differs
 * from site to site. A stated precision sets the former. */
static double read_weight(double alt, double depth, double error_rate, bool loose, double precision)
{
    const double vaf = alt / depth, spread = greater(vaf * (1 - vaf), 5 * error_rate);
    const double usual =
        precision > 0 ? (1 - 1 / depth) / (precision + 1) : READING_SD * READING_SD * spread;
    const double more = loose ? LOOSE_SD * LOOSE_SD * spread + 1 / LOOSE_MOLECULES : 0;
    return lesser(
        1 / (1 + depth * (usual + more + ERROR_SPREAD * error_rate * error_rate / spread)),
        MOST_DEPTH / depth);
}

static void scale_site(const struct reads *reads, const struct reading *readings, bool loose,
                       double precision, float *counts)
{
    const size_t samples = reads->samples;
    for (size_t s = 0; s < samples; s++) {
        const double alt = readings[s].alt, depth = alt + readings[s].ref;
        if (reads->zeroed ? alt > 0 : depth > 0) {
            const double weight =
                read_weight(alt, depth, reads->sample[s].error_rate, loose, precision);
            counts[s] = (float)(weight * alt);
            counts[samples + s] = (float)(weight * depth);
        } else if (reads->called_apart) {
            counts[2 * samples + s] = 1;
        }
    }
}

/* Returns the log of the binomial coefficients, by Stirling, and gives the log-likelihood's peak
 * less what noise is expected to take from it. */
static SIMD_BODY double saturate_body(size_t samples, const float *counts, float *saturated)
{
    double peak = 0, choose = 0;
#pragma omp simd reduction(+ : peak, choose)
    for (size_t s = 0; s < samples; s++) {
        const double alt = counts[s], ref = counts[samples + s] - alt;
        const double vaf = (alt + 1e-9) / (alt + ref + 2e-9);
        const double best = counts_log_binomial(ref, alt, vaf);
        peak += best - 0.5 * lesser(lesser(alt, ref), 1);
        choose -= best + 0.5 * log(1 + 2 * M_PI * (alt + ref) * vaf * (1 - vaf));
    }
    *saturated = (float)peak;
    return choose;
}
static SIMD_REDUCTION(saturate, (size_t samples, const float *counts, float *saturated),
                      (samples, counts, saturated))

/* An even sample, which other sites change little: by the golden ratio's multiples of the position,
 * or else of the counts, unless there is one sample and so many sites share theirs. */
static bool is_sampled(const struct sites *sites, size_t samples, size_t site)
{
    const uint64_t unplaced = samples > 1 ? site_content_key(sites, site, samples) : site;
    const uint64_t place =
        sites->site[site].contig == UNKNOWN ? unplaced : (uint64_t)sites->site[site].pos;
    const double most = greater(MOST_FITTED_SITES, MOST_FITTED_READINGS / (double)samples);
    return (double)(place * 0x9E3779B97F4A7C15U >> 11) * 0x1p-53 * (double)sites->count < most;
}

/* A scaled count stands for 1 / weight true ones, so its density falls by the weight. Zero
 * stands for fewer, and keeps the sum at 1 to a few percent. */
static void add_site(struct reads *reads, const struct problem *problem, size_t site)
{
    const size_t samples = reads->samples;
    const struct reading *readings = problem->tumour->somatic.reading + site * samples;
    float *counts = reads->counts + site * reads->width,
          *loose = reads->loose_counts + site * reads->width;
    scale_site(reads, readings, false, problem->settings->precision, counts);
    scale_site(reads, readings, true, problem->settings->precision, loose);
    const double loose_choose =
        saturate(problem->settings->isa, samples, loose, &reads->saturated[site]);
    const double choose =
        saturate(problem->settings->isa, samples, counts, &reads->saturated[site]);
    double shift = loose_choose - choose;
    bool passes = false;
    for (size_t s = 0; s < samples; s++) {
        const double depth = (double)readings[s].alt + readings[s].ref;
        reads->depth[site * samples + s] = (float)(depth > 0 ? depth : reads->sample[s].depth);

        reads->all_alt[2 * site] += counts[s];
        reads->all_alt[2 * site + 1] += loose[s];
        passes |= depth > 0 && limit_passes(reads->limit, &readings[s]);
        const float ratio = counts[samples + s] > 0 ? loose[samples + s] / counts[samples + s] : 1;
        shift += logf(readings[s].alt > 0 ? ratio : (2 + ratio) / 3);
    }
    reads->loose_shift[site] = (float)shift;
    reads->below_limit += !passes;
    reads->fitted[site] = (passes && is_sampled(&problem->tumour->somatic, samples, site)) ||
                          (problem->label && problem->label[site] != UNKNOWN);
    reads->constant += reads->fitted[site] * choose;
}

static bool has_missing_rows(const struct sites *sites, size_t samples)
{
    for (size_t i = 0; samples > 1 && i < sites->count * samples; i++)
        if (sites->reading[i].alt == 0 && sites->reading[i].ref == 0)
            return true;
    return false;
}

/* Zeros that were counted come with single reads, from errors and from the flanks of clones. */
static bool has_bare_zeros(const struct sites *sites, size_t samples)
{
    double zeros = 0, singles = 0;
    for (size_t i = 0; samples > 1 && i < sites->count * samples; i++) {
        zeros += sites->reading[i].alt == 0 && sites->reading[i].ref > 0;
        singles += sites->reading[i].alt == 1;
    }
    return singles < LEAST_SINGLES * (zeros - FEW_ZEROS);
}

static bool is_limit(struct limit limit)
{
    return limit.reads > 1 || limit.vaf > 0;
}

/* Callers are unsure of the weakest variants that they call. */
static struct limit safe_limit(struct limit limit, const struct sites *sites, size_t samples)
{
    double log_depth = 0, readings = 1e-9;
    for (const struct reading *r = sites->reading; r < sites->reading + sites->count * samples;
         r += 1 + sites->count / 1000) {
        log_depth += log(greater((double)r->alt + r->ref, 1));
        readings += r->alt + r->ref > 0;
    }
    const double step = greater((LIMIT_MARGIN - 1) * limit.vaf, exp(-log_depth / readings));
    return (struct limit){limit.reads + (limit.reads > 1), limit.vaf > 0 ? limit.vaf + step : 0};
}

clonal_status reads_build(struct reads *reads, const struct problem *problem, struct pool *pool)
{
    const struct sites *sites = &problem->tumour->somatic;
    const size_t samples = problem->tumour->sample_count;
    struct limit rows = {0};
    if (has_missing_rows(sites, samples))
        rows = limit_fit(sites, samples, LIMITED_ALL);
    const bool lacks_rows = is_limit(rows);
    if (!lacks_rows && has_bare_zeros(sites, samples))
        rows = limit_fit(sites, samples, LIMITED_OTHERS);
    const bool apart = is_limit(rows);
    const struct limit limit = apart ? rows : limit_fit(sites, samples, LIMITED_STRONGEST);
    *reads = (struct reads){.sites = sites->count,
                            .samples = samples,
                            .limit = safe_limit(limit, sites, samples),
                            .called_apart = apart,
                            .zeroed = apart && !lacks_rows,
                            .width = (2 + apart) * samples};
    reads->counts = POOL_ARRAY(pool, float, sites->count * reads->width);
    reads->saturated = POOL_ARRAY(pool, float, sites->count);
    reads->all_alt = POOL_ARRAY(pool, float, 2 * sites->count);
    reads->depth = POOL_ARRAY(pool, float, sites->count *samples);
    reads->loose_counts = POOL_ARRAY(pool, float, sites->count * reads->width);
    reads->loose_shift = POOL_ARRAY(pool, float, sites->count);
    reads->fitted = POOL_ARRAY(pool, bool, sites->count);
    reads->sample = POOL_ARRAY(pool, struct sample_reads, samples);
    clonal_status status = pool_status(pool);
    for (size_t s = 0; status == CLONAL_OK && s < samples; s++)
        status = describe_sample(problem->settings->isa, reads, sites, s, rows);
    for (size_t site = 0; status == CLONAL_OK && site < sites->count; site++)
        add_site(reads, problem, site);
    return status;
}

/* An absent cluster's count is negative binomial about the error rate, and a present one's rate is
 * log-uniform over the three decades above it. */
static double cluster_likelihood(double alt, double expected)
{
    const double shape = 8, p = expected / (expected + shape);
    const double absent = exp(log_gamma(alt + shape) - log_gamma(shape) - log_gamma(alt + 1) +
                              counts_log_binomial(shape, alt, p));
    const double above = erfc((expected - alt) / sqrt(2 * (alt + expected / 4 + 1))) / 2;
    return absent / 2 + above / (3 * M_LN10 * (alt + 0.5)) + 1e-12;
}

double reads_fit_error_rate(const struct sample_reads *sample, size_t clusters, const double *alt,
                            const double *depth)
{
    double best = 0, highest = -INFINITY;
    for (int step = -12; step <= 12; step++) {
        const double z = step / 5.0, rate = sample->prior_error_rate * exp(z * ERROR_RATE_SD);
        double score = -z * z / 2;
        for (size_t k = 0; k < clusters; k++)
            if (depth[k] > 0)
                score += log(cluster_likelihood(alt[k], depth[k] * rate));
        if (score > highest && rate < 0.25) {
            highest = score;
            best = rate;
        }
    }
    return best;
}
