#include "segments/cuts.h"

#include "segments/alleles.h"
#include "segments/series.h"

enum {
    PLACES_PER_WINDOW = 8, /* A window moves by this part of its width. */

    PRIOR_SITES = 20, /* The expected noise counts as this many sites against a stretch's own. */
};

/* The gain, in nats, that a cut needs with two channels. Noise passes it in one stretch in five. */
static const double LEAST_GAIN = 5.5;
static const double USUAL_CORRELATION = 0.003; /* Between reads; it only weighs the sites. */
static const double REACH = 4;                 /* SDs at which a site's fraction is drawn in. */

/* Running totals of one channel: a sample's levels, or its allele fractions. */
struct total {
    double weight, sum, roughness, sites;
};

struct cutter {
    const struct site *site;
    size_t sites, channels;
    struct total *total; /* [site * channels + channel], over the sites before. */
    double *wave;        /* [channel]: the variance that no length removes. */
    double *local;       /* [channel]: the factor on the variance that neighbours share. */
    double *scale;       /* [channel]: the stretch's variance, as a multiple of the expected. */
    double threshold;
    float *leeway;
    float *value, *weight; /* [site], for the channel being added. */
};

static void add_channel(struct cutter *cutter, size_t channel)
{
    struct total total = {0};
    double last_value = 0, last_weight = 0;
    for (size_t i = 0; i < cutter->sites; i++) {
        const double value = cutter->value[i], weight = cutter->weight[i];
        if (weight > 0) {
            const double step = value - last_value;
            total.weight += weight;
            total.sum += weight * value;
            total.roughness += step * step * weight * last_weight / (weight + last_weight);
            total.sites++;
            last_value = value;
            last_weight = weight;
        }
        cutter->total[(i + 1) * cutter->channels + channel] = total;
    }
}

static void load_levels(struct cutter *cutter, const struct blocks *blocks, size_t first,
                        size_t sample)
{
    const float *level = blocks->site_level + sample * blocks->sites->count + first;
    const double spread = blocks->noise[sample].spread;
    for (size_t i = 0; i < cutter->sites; i++) {
        cutter->value[i] = level[i];
        cutter->weight[i] = isnan(level[i]) ? 0 : (float)(1 / (spread * spread));
    }
}

/* Without phase, only the distance from balance means anything. */
static void load_fractions(struct cutter *cutter, const struct blocks *blocks, size_t first,
                           size_t sample, bool phased)
{
    size_t known = 0;
    for (size_t i = 0; i < cutter->sites; i++) {
        const struct counts counts = alleles_counts(blocks, first + i, sample);
        const double depth = counts.ref + counts.alt;
        cutter->weight[i] = (float)(2 * depth / (1 + depth * USUAL_CORRELATION));
        if (depth > 0) {
            const double axis = curve_axis((counts.ref + 0.375) / (depth + 0.75));
            cutter->value[known++] = (float)(phased ? axis : fabs(axis));
        }
    }
    const double spread = series_spread(known, cutter->value, 1);
    series_draw_in(known, cutter->value, REACH * spread);
    for (size_t i = cutter->sites; i-- > 0;)
        cutter->value[i] = cutter->weight[i] > 0 ? cutter->value[--known] : 0;
}

static void load(struct cutter *cutter, const struct blocks *blocks, size_t first)
{
    bool phased = true;
    for (size_t i = 0; i < cutter->sites; i++)
        phased &= blocks_is_phased(blocks, first + i);
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        load_levels(cutter, blocks, first, sample);
        add_channel(cutter, 2 * sample);
        cutter->wave[2 * sample] = blocks->noise[sample].segmented
                                       ? 0
                                       : blocks->noise[sample].wave * blocks->noise[sample].wave;
        cutter->local[2 * sample] = phased ? 0 : pow(blocks->noise[sample].spread, 2);
        cutter->local[2 * sample + 1] = !phased;
        load_fractions(cutter, blocks, first, sample, phased);
        add_channel(cutter, 2 * sample + 1);
    }
    /* The same tail of the chi-squared distribution, whatever its degrees of freedom. */
    double degrees = 0;
    for (size_t c = 0; c < cutter->channels; c++)
        degrees += cutter->total[cutter->sites * cutter->channels + c].weight > 0;
    cutter->threshold = LEAST_GAIN + degrees / 2 - 1 + (sqrt(degrees) - M_SQRT2) * sqrt(LEAST_GAIN);
}

/* Levels are noisier where copies are few, and folded fractions where they are unequal, so each
 * stretch measures its own noise. Levels may look smoother than they are, from sharing bins. */
static void measure_noise(struct cutter *cutter, size_t low, size_t high)
{
    const struct total *from = cutter->total + (low + 1) * cutter->channels;
    const struct total *to = cutter->total + high * cutter->channels;
    for (size_t c = 0; c < cutter->channels; c++) {
        const double scale = (to[c].roughness - from[c].roughness + PRIOR_SITES) /
                             (to[c].sites - from[c].sites + PRIOR_SITES);
        cutter->scale[c] = c % 2 == 0 ? greater(scale, 1) : scale;
    }
}

/* The log-likelihood gained by giving [low, at) and [at, high) their own means. Waves bear on
 * whether to cut, but not on where. */
static double gain(const struct cutter *cutter, size_t low, size_t at, size_t high, bool waves)
{
    const struct total *a = cutter->total + low * cutter->channels;
    const struct total *b = cutter->total + at * cutter->channels;
    const struct total *c = cutter->total + high * cutter->channels;
    const double lengths[] = {(double)(cutter->site[at - 1].pos - cutter->site[low].pos),
                              (double)(cutter->site[high - 1].pos - cutter->site[at].pos)};
    double wave = 0, local[2] = {0};
    for (size_t side = 0; waves && side < 2; side++) {
        wave += wave_share(lengths[side]);
        local[0] += local_ratio_share(lengths[side]);
        local[1] += 2 * local_baf_variance(lengths[side]); /* On the curve's axis. */
    }
    double sum = 0;
    for (size_t i = 0; i < cutter->channels; i++) {
        const double left = b[i].weight - a[i].weight, right = c[i].weight - b[i].weight;
        const double both = left * right;
        const double gap = (b[i].sum - a[i].sum) * right - (c[i].sum - b[i].sum) * left;
        const double shared = wave * cutter->wave[i] + local[i % 2] * cutter->local[i];
        if (both > 0)
            sum += gap * gap / (both * (cutter->scale[i] * (left + right) + shared * both));
    }
    return sum / 2;
}

/* The best cut of [low, high). */
static size_t place(const struct cutter *cutter, size_t low, size_t high, double *leeway)
{
    const double negligible = -10;
    size_t best = low + 1;
    double top = 0;
    *leeway = 0;
    for (size_t at = low + 1; at < high; at++) {
        const double above = gain(cutter, low, at, high, false) - top;
        if (above > 0) {
            *leeway = 1 + *leeway * exp(greater(-above, EXP_FLOOR));
            top += above;
            best = at;
        } else if (above > negligible) {
            *leeway += exp(above);
        }
    }
    return best;
}

/* Compares neighbouring windows of every width, so that a short event is not lost in a long
 * stretch. Narrow windows pay for being many. Returns 0 if nothing is worth a cut. */
static size_t find(struct cutter *cutter, size_t low, size_t high)
{
    size_t best_low = 0, best_high = 0;
    double top = cutter->threshold, leeway;
    measure_noise(cutter, low, high);
    for (size_t width = 2; width < 2 * (high - low); width *= 2) {
        const size_t stride = 1 + width / PLACES_PER_WINDOW;
        const double toll = greater(log((double)(high - low) / (double)(2 * width)), 0);
        for (size_t at = low + stride; at < high; at += stride) {
            const size_t from = at > low + width ? at - width : low;
            const size_t to = at + width < high ? at + width : high;
            const double net = gain(cutter, from, at, to, true) - toll;
            if (net > top) {
                top = net;
                best_low = from;
                best_high = to;
            }
        }
    }
    return best_high ? place(cutter, best_low, best_high, &leeway) : 0;
}

static size_t next_cut(const struct cutter *cutter, size_t after)
{
    do
        after++;
    while (after < cutter->sites && cutter->leeway[after] == 0);
    return after;
}

static void divide(struct cutter *cutter)
{
    for (size_t low = 0; low < cutter->sites;) {
        const size_t high = next_cut(cutter, low), at = find(cutter, low, high);
        if (at)
            cutter->leeway[at] = 1;
        else
            low = high;
    }
}

/* Moves each cut to the best place between its neighbours, or drops it if they do its work. */
static void polish(struct cutter *cutter)
{
    for (size_t low = 0, at = next_cut(cutter, 0); at < cutter->sites;) {
        const size_t high = next_cut(cutter, at);
        double leeway;
        cutter->leeway[at] = 0;
        measure_noise(cutter, low, high);
        at = place(cutter, low, high, &leeway);
        if (gain(cutter, low, at, high, true) > cutter->threshold) {
            cutter->leeway[at] = (float)greater(leeway, 1);
            low = at;
        }
        at = high;
    }
}

clonal_status cuts_find(const struct blocks *blocks, size_t first, size_t count, float *leeway)
{
    struct pool pool = {0};
    const size_t channels = 2 * blocks->samples;
    struct cutter cutter = {.site = blocks->sites->site + first,
                            .sites = count,
                            .channels = channels,
                            .total = POOL_ARRAY(&pool, struct total, (count + 1) * channels),
                            .wave = POOL_ARRAY(&pool, double, channels),
                            .local = POOL_ARRAY(&pool, double, channels),
                            .scale = POOL_ARRAY(&pool, double, channels),
                            .leeway = leeway,
                            .value = POOL_ARRAY(&pool, float, count),
                            .weight = POOL_ARRAY(&pool, float, count)};
    const clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK) {

        load(&cutter, blocks, first);
        divide(&cutter);
        polish(&cutter);
    }
    pool_release(&pool);
    return status;
}
