#include "segments/breakpoints.h"

#include "segments/alleles.h"
#include "segments/series.h"

enum { PLACES_PER_WINDOW = 8 }; /* A window moves by this part of its width. */

/* Running totals of one channel: a sample's log ratios, or its allele fractions. */
struct total {
    double weight, sum, roughness, sites;
};

struct splitter {
    const struct site *site;
    size_t sites, channels;
    struct total *total; /* [site * channels + channel], over the sites before. */
    double *wave;        /* [channel]: the variance that no length removes. */
    double *local;       /* [channel]: the factor on the variance that neighbours share. */
    double *scale;       /* [channel]: the stretch's variance, as a multiple of the expected. */
    double threshold;
    float *breakpoint_width;
    float *value, *weight; /* [site], for the channel being added. */
};

static void add_channel(struct splitter *splitter, size_t channel)
{
    struct total total = {0};
    double last_value = 0, last_weight = 0;
    for (size_t i = 0; i < splitter->sites; i++) {
        const double value = splitter->value[i], weight = splitter->weight[i];
        if (weight > 0) {
            const double step = value - last_value;
            total.weight += weight;
            total.sum += weight * value;
            total.roughness += step * step * weight * last_weight / (weight + last_weight);
            total.sites++;
            last_value = value;
            last_weight = weight;
        }
        splitter->total[(i + 1) * splitter->channels + channel] = total;
    }
}

static void load_log_ratios(struct splitter *splitter, const struct segmentation *segmentation,
                            size_t first, size_t sample)
{
    const float *log_ratio =
        segmentation->site_log_ratio + sample * segmentation->sites->count + first;
    const double spread = segmentation->noise[sample].spread;
    for (size_t i = 0; i < splitter->sites; i++) {
        splitter->value[i] = log_ratio[i];
        splitter->weight[i] = isnan(log_ratio[i]) ? 0 : (float)(1 / (spread * spread));
    }
}

/* Without phase, only the distance from balance means anything. */
static void load_fractions(struct splitter *splitter, const struct segmentation *segmentation,
                           size_t first, size_t sample, bool phased)
{
    size_t known = 0;
    for (size_t i = 0; i < splitter->sites; i++) {
        const struct counts counts = alleles_counts(segmentation, first + i, sample);
        const double depth = counts.ref + counts.alt;
        splitter->weight[i] = (float)(2 * depth / (1 + depth * USUAL_CORRELATION));
        if (depth > 0) {
            const double axis = allele_axis((counts.ref + 0.375) / (depth + 0.75));
            splitter->value[known++] = (float)(phased ? axis : fabs(axis));
        }
    }
    const double spread = series_spread(known, splitter->value, 1);
    series_winsorise(known, splitter->value, BAF_REACH * spread);
    for (size_t i = splitter->sites; i-- > 0;)
        splitter->value[i] = splitter->weight[i] > 0 ? splitter->value[--known] : 0;
}

static void load(struct splitter *splitter, const struct segmentation *segmentation, size_t first)
{
    bool phased = true;
    for (size_t i = 0; i < splitter->sites; i++)
        phased &= segmentation_is_phased(segmentation, first + i);
    for (size_t sample = 0; sample < segmentation->samples; sample++) {
        load_log_ratios(splitter, segmentation, first, sample);
        add_channel(splitter, 2 * sample);
        splitter->wave[2 * sample] =
            segmentation->noise[sample].segmented
                ? 0
                : segmentation->noise[sample].wave * segmentation->noise[sample].wave;
        splitter->local[2 * sample] = phased ? 0 : pow(segmentation->noise[sample].spread, 2);
        splitter->local[2 * sample + 1] = !phased;
        load_fractions(splitter, segmentation, first, sample, phased);
        add_channel(splitter, 2 * sample + 1);
    }
    /* The same tail of the chi-squared distribution, whatever its degrees of freedom. */
    double degrees = 0;
    for (size_t c = 0; c < splitter->channels; c++)
        degrees += splitter->total[splitter->sites * splitter->channels + c].weight > 0;
    splitter->threshold =
        BREAKPOINT_GAIN + degrees / 2 - 1 + (sqrt(degrees) - M_SQRT2) * sqrt(BREAKPOINT_GAIN);
}

/* Log ratios are noisier where copies are few, and folded fractions where they are unequal, so each
 * stretch measures its own noise. Log ratios may look smoother than they are, from sharing bins. */
static void measure_noise(struct splitter *splitter, size_t low, size_t high)
{
    const struct total *from = splitter->total + (low + 1) * splitter->channels;
    const struct total *to = splitter->total + high * splitter->channels;
    for (size_t c = 0; c < splitter->channels; c++) {
        const double scale = (to[c].roughness - from[c].roughness + ROUGHNESS_PRIOR_SITES) /
                             (to[c].sites - from[c].sites + ROUGHNESS_PRIOR_SITES);
        splitter->scale[c] = c % 2 == 0 ? greater(scale, 1) : scale;
    }
}

/* The log-likelihood gained by giving [low, at) and [at, high) their own means. Waves bear on
 * whether to break, but not on where. */
static double gain(const struct splitter *splitter, size_t low, size_t at, size_t high, bool waves)
{
    const struct total *a = splitter->total + low * splitter->channels;
    const struct total *b = splitter->total + at * splitter->channels;
    const struct total *c = splitter->total + high * splitter->channels;
    const double lengths[] = {(double)(splitter->site[at - 1].pos - splitter->site[low].pos),
                              (double)(splitter->site[high - 1].pos - splitter->site[at].pos)};
    double wave = 0, local[2] = {0};
    for (size_t side = 0; waves && side < 2; side++) {
        wave += wave_share(lengths[side]);
        local[0] += local_ratio_share(lengths[side]);
        local[1] += 2 * local_baf_variance(lengths[side]); /* On the alleles' axis. */
    }
    double sum = 0;
    for (size_t i = 0; i < splitter->channels; i++) {
        const double left = b[i].weight - a[i].weight, right = c[i].weight - b[i].weight;
        const double both = left * right;
        const double gap = (b[i].sum - a[i].sum) * right - (c[i].sum - b[i].sum) * left;
        const double shared = wave * splitter->wave[i] + local[i % 2] * splitter->local[i];
        if (both > 0)
            sum += gap * gap / (both * (splitter->scale[i] * (left + right) + shared * both));
    }
    return sum / 2;
}

/* The best breakpoint of [low, high). */
static size_t place(const struct splitter *splitter, size_t low, size_t high,
                    double *breakpoint_width)
{
    const double negligible = -10;
    size_t best = low + 1;
    double top = 0;
    *breakpoint_width = 0;
    for (size_t at = low + 1; at < high; at++) {
        const double above = gain(splitter, low, at, high, false) - top;
        if (above > 0) {
            *breakpoint_width = 1 + *breakpoint_width * exp(greater(-above, EXP_FLOOR));
            top += above;
            best = at;
        } else if (above > negligible) {
            *breakpoint_width += exp(above);
        }
    }
    return best;
}

/* Compares neighbouring windows of every width, so that a short event is not lost in a long
 * stretch. Narrow windows pay for being many. Returns 0 if nothing is worth a breakpoint. */
static size_t find(struct splitter *splitter, size_t low, size_t high)
{
    size_t best_low = 0, best_high = 0;
    double top = splitter->threshold, breakpoint_width;
    measure_noise(splitter, low, high);
    for (size_t width = 2; width < 2 * (high - low); width *= 2) {
        const size_t stride = 1 + width / PLACES_PER_WINDOW;
        const double penalty = greater(log((double)(high - low) / (double)(2 * width)), 0);
        for (size_t at = low + stride; at < high; at += stride) {
            const size_t from = at > low + width ? at - width : low;
            const size_t to = at + width < high ? at + width : high;
            const double net = gain(splitter, from, at, to, true) - penalty;
            if (net > top) {
                top = net;
                best_low = from;
                best_high = to;
            }
        }
    }
    return best_high ? place(splitter, best_low, best_high, &breakpoint_width) : 0;
}

static size_t next_breakpoint(const struct splitter *splitter, size_t after)
{
    do
        after++;
    while (after < splitter->sites && splitter->breakpoint_width[after] == 0);
    return after;
}

static void divide(struct splitter *splitter)
{
    for (size_t low = 0; low < splitter->sites;) {
        const size_t high = next_breakpoint(splitter, low), at = find(splitter, low, high);
        if (at)
            splitter->breakpoint_width[at] = 1;
        else
            low = high;
    }
}

/* Moves each breakpoint to the best place between its neighbours, or drops it if they do its work.
 */
static void polish(struct splitter *splitter)
{
    for (size_t low = 0, at = next_breakpoint(splitter, 0); at < splitter->sites;) {
        const size_t high = next_breakpoint(splitter, at);
        double breakpoint_width;
        splitter->breakpoint_width[at] = 0;
        measure_noise(splitter, low, high);
        at = place(splitter, low, high, &breakpoint_width);
        if (gain(splitter, low, at, high, true) > splitter->threshold) {
            splitter->breakpoint_width[at] = (float)greater(breakpoint_width, 1);
            low = at;
        }
        at = high;
    }
}

clonal_status breakpoints_find(const struct segmentation *segmentation, size_t first, size_t count,
                               float *breakpoint_width)
{
    struct pool pool = {0};
    const size_t channels = 2 * segmentation->samples;
    struct splitter splitter = {.site = segmentation->sites->site + first,
                                .sites = count,
                                .channels = channels,
                                .total = POOL_ARRAY(&pool, struct total, (count + 1) * channels),
                                .wave = POOL_ARRAY(&pool, double, channels),
                                .local = POOL_ARRAY(&pool, double, channels),
                                .scale = POOL_ARRAY(&pool, double, channels),
                                .breakpoint_width = breakpoint_width,
                                .value = POOL_ARRAY(&pool, float, count),
                                .weight = POOL_ARRAY(&pool, float, count)};
    const clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK) {
        load(&splitter, segmentation, first);
        divide(&splitter);
        polish(&splitter);
    }
    pool_release(&pool);
    return status;
}
