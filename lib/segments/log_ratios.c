#include "segments/log_ratios.h"

#include "segments/gc.h"
#include "segments/series.h"

enum {
    STRETCHES = 64,     /* The genome is compared in this many parts for long-range errors. */
    FEWEST_SITES = 512, /* Fewer say too little about anything but the white noise. */
    BIN_WINDOW = 6,     /* Spans the sites that took their log ratio from one bin. */
    WAVE_WINDOW = 8,    /* The least that shows waves. */
    MOST_RUNS = 2048,   /* Callers make fewer segments than this, and more bins. */
};

/* Waves are looked for in this many windows of the genome: about 3 and 10 Mb wide. */
static const size_t WAVE_WINDOWS[] = {1000, 300};

static const double LARGEST_LOG_RATIO = 30; /* No read depth gives a ratio beyond this. */

/* One sample's sites that have a log ratio, packed. */
struct series {
    size_t count;
    uint32_t *site;
    float *log_ratio, *depth;
};

/* Unbiased for the log of a Poisson mean, and on the log ratio's footing in a man's X and Y. */
static float log_depth(const struct reading *reading, int32_t normal_copies)
{
    return (float)log2(((double)reading->ref + reading->alt + 0.5) * 2 / normal_copies);
}

static void gather(const struct segmentation *segmentation, size_t sample, bool from_depth,
                   struct series *series)
{
    series->count = 0;
    for (size_t i = 0; i < segmentation->sites->count; i++) {
        const struct reading *reading =
            &segmentation->sites->reading[i * segmentation->samples + sample];
        const int32_t normal_copies = segmentation_normal_copies(segmentation, i);
        const bool known = from_depth ? reading->ref || reading->alt : !isnan(reading->log_ratio);
        if (!known || normal_copies == 0)
            continue;
        const size_t at = series->count++;
        series->site[at] = (uint32_t)i;
        series->depth[at] = log_depth(reading, normal_copies);
        series->log_ratio[at] =
            from_depth ? series->depth[at]
                       : (float)clamp(reading->log_ratio, -LARGEST_LOG_RATIO, LARGEST_LOG_RATIO);
    }
}

/* How many times more the means of long stretches vary than white noise of this SD would make. */
static double long_range_excess(size_t n, const float *values, double spread)
{
    const size_t length = n / STRETCHES;
    double sum = 0, squares = 0;
    for (size_t stretch = 0; stretch < STRETCHES; stretch++) {
        double mean = 0;
        for (size_t i = 0; i < length; i++)
            mean += values[stretch * length + i] / (double)length;
        sum += mean;
        squares += mean * mean;
    }
    const double variance = (squares - sum * sum / STRETCHES) / (STRETCHES - 1);
    return variance * (double)length / (spread * spread);
}

/* Depth stands in for missing log ratios unless it was capped, or made without regard to copies. */
static bool depth_shows_copies(const struct series *series)
{
    const double spread = series_spread(series->count, series->depth, 1);
    return series->count >= FEWEST_SITES && spread > LEAST_SPREAD &&
           long_range_excess(series->count, series->depth, spread) > 2 * CHANCE_EXCESS;
}

/* The log ratio and the log depth measure the same thing, so their difference is pure noise, and
 * regressing on it removes some of the log ratio's. Any trend in the difference, as from capture or
 * GC content, would be added instead, so the weight falls in proportion. Returns that weight. */
static double blend_in_depth(struct series *series)
{
    const size_t n = series->count;
    float *log_ratio = series->log_ratio, *gap = series->depth;
    if (n < FEWEST_SITES || series_spread(n, series->depth, 1) < LEAST_SPREAD)
        return 0;
    double mean = 0, shared = 0, squares = 0;
    for (size_t i = 0; i < n; i++) {
        gap[i] = log_ratio[i] - gap[i];
        mean += gap[i] / (double)n;
    }
    for (size_t i = 1; i < n; i++) {
        const double step = gap[i] - gap[i - 1];
        shared += step * (log_ratio[i] - log_ratio[i - 1]);
        squares += step * step;
    }
    const double spread = sqrt(squares / (2 * (double)n));
    if (spread < LEAST_SPREAD)
        return 0;
    const double excess = long_range_excess(n, gap, spread) / CHANCE_EXCESS;
    const double weight =
        excess > MOST_EXCESS ? 0 : clamp(shared / squares, 0, 1) / greater(excess, 1);
    for (size_t i = 0; i < n; i++)
        log_ratio[i] -= (float)(weight * (gap[i] - mean));
    return weight;
}

/* The SD that the means of neighbouring windows have beyond white noise, at its largest scale. */
static double measure_wave(const struct series *series, double spread)
{
    double variance = 0;
    for (size_t i = 0; i < COUNT_OF(WAVE_WINDOWS); i++) {
        const size_t window = WAVE_WINDOW + series->count / WAVE_WINDOWS[i];
        const double wide = series_spread(series->count, series->log_ratio, window);
        const double chance = 1 + sqrt(3.0 * (double)window / (double)series->count); /* One SD. */
        variance = greater(variance, wide * wide - chance * spread * spread / (double)window);
    }
    return lesser(sqrt(variance), MOST_WAVE);
}

/* Phased input is the paper's, whose short segments would pass for waves. */
static void measure_noise(const struct series *series, bool phased, struct site_noise *noise)
{
    const size_t n = series->count;
    double spread = n > BIN_WINDOW ? series_spread(n, series->log_ratio, 1) : USUAL_SPREAD;
    if (n >= FEWEST_SITES && !phased) {
        const double binned = series_spread(n, series->log_ratio, BIN_WINDOW) * sqrt(BIN_WINDOW);
        spread = greater(spread, binned / sqrt(CHANCE_EXCESS));
        noise->wave = measure_wave(series, spread);
    }
    noise->segmented |= spread < LEAST_SPREAD;
    noise->wave = noise->segmented ? SEGMENTED_WAVE : noise->wave;
    noise->spread = noise->segmented ? LEAST_SPREAD : spread;
}

/* Whether the log ratios come in few runs of equal values, as a caller's segments do. */
static bool is_segmented(const struct series *series)
{
    size_t runs = 1;
    for (size_t i = 1; i < series->count; i++)
        runs += series->log_ratio[i] != series->log_ratio[i - 1];
    return 2 * runs <= series->count && runs < MOST_RUNS;
}

static void measure(struct segmentation *segmentation, size_t sample, struct series *series)
{
    struct site_noise *noise = &segmentation->noise[sample];
    gather(segmentation, sample, false, series);
    if (series->count > 0) {
        const double spread = series_spread(series->count, series->log_ratio, 1);
        noise->segmented = !segmentation->phased && is_segmented(series);
        if (spread > LEAST_SPREAD && !noise->segmented) {
            series_winsorise(series->count, series->log_ratio, LOG_RATIO_REACH * spread);
            noise->depth_weight = blend_in_depth(series);
        }
    } else {
        gather(segmentation, sample, true, series);
        noise->depth_weight = depth_shows_copies(series);
        series->count = noise->depth_weight > 0 ? series->count : 0;
    }
    if (segmentation->sites->gc && !noise->segmented)
        noise->gc_trend =
            gc_correct(series->count, series->log_ratio, series->site, segmentation->sites->gc);
    measure_noise(series, segmentation->phased, noise);
    if (!noise->segmented || segmentation->phased)
        series_winsorise(series->count, series->log_ratio,
                         LOG_RATIO_REACH * hypot(noise->spread, noise->wave));

    float *log_ratio = segmentation->site_log_ratio + sample * segmentation->sites->count;
    for (size_t i = 0; i < segmentation->sites->count; i++)
        log_ratio[i] = NAN;
    for (size_t i = 0; i < series->count; i++)
        log_ratio[series->site[i]] = series->log_ratio[i];
}

/* Steps inflate the first measure wherever sites are sparse or events many, and the segments' means
 * take them out. */
static void measure_again(struct segmentation *segmentation, size_t sample, struct series *series)
{
    const float *log_ratio = segmentation->site_log_ratio + sample * segmentation->sites->count;
    for (size_t segment = 0; segment < segmentation->count; segment++) {
        log_ratios_pool(segmentation, segment, sample);
        const double mean =
            segmentation->summary[segment * segmentation->samples + sample].log_ratio;
        for (size_t i = segmentation->segment[segment].first;
             i <= segmentation->segment[segment].last; i++)
            if (!isnan(log_ratio[i]))
                series->log_ratio[series->count++] = (float)(log_ratio[i] - mean);
    }
    struct site_noise *noise = &segmentation->noise[sample], again = {0};
    measure_noise(series, segmentation->phased, &again);
    if (series->count >= FEWEST_SITES && noise->spread > LEAST_SPREAD && !segmentation->phased) {
        noise->spread = again.spread;
        noise->wave = again.wave;
    }
}

clonal_status log_ratios_measure(struct segmentation *segmentation, size_t sample, bool again)
{
    const size_t n = segmentation->sites->count;
    struct pool pool = {0};
    struct series series = {0, POOL_ARRAY(&pool, uint32_t, n), POOL_ARRAY(&pool, float, n),
                            POOL_ARRAY(&pool, float, n)};
    const clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        (again ? measure_again : measure)(segmentation, sample, &series);
    pool_release(&pool);
    return status;
}

double log_ratios_pool(struct segmentation *segmentation, size_t segment, size_t sample)
{
    const float *log_ratio = segmentation->site_log_ratio + sample * segmentation->sites->count;
    const double usual = segmentation->noise[sample].spread * segmentation->noise[sample].spread;
    double count = 0, sum = 0, squares = 0;
    for (size_t i = segmentation->segment[segment].first; i <= segmentation->segment[segment].last;
         i++) {
        if (isnan(log_ratio[i]))
            continue;
        count++;
        sum += log_ratio[i];
        squares += (double)log_ratio[i] * log_ratio[i];
    }
    struct segment_summary *summary =
        &segmentation->summary[segment * segmentation->samples + sample];
    summary->log_ratio = sum / greater(count, 1);
    /* Log ratios are noisier where copies are few. */
    const double scatter = squares - sum * summary->log_ratio;
    const double variance =
        greater((scatter + SPREAD_PRIOR_SITES * usual) / (count + SPREAD_PRIOR_SITES), usual);
    summary->log_ratio_information = count / variance;
    return -0.5 * (scatter / variance + count * log(2 * M_PI * variance));
}
