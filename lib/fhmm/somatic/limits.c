#include "fhmm/somatic/limits.h"

#include "numeric/simd.h"

/* A limit shows as a cliff, where a clone's lowest sites thin out: of the sites within the first
 * factor of the weakest, at least this many and this share are within the second. */
static const double NEAR_LIMIT = 1.34, AT_LIMIT = 1.08;
static const double FEWEST_AT_LIMIT = 5, LEAST_SHARE_AT_LIMIT = 0.16;

/* No caller asks for more than these. */
static const double HIGHEST_READ_LIMIT = 10, HIGHEST_FRACTION_LIMIT = 0.1;

/* If more than this share of the sites have reads but no variant, no caller chose them. */
static const double MOST_UNSEEN = 0.02;

/* A site's strongest reading, or the weakest with a variant read if it has two such; else zeros. */
static struct detection_limit signal_of(const struct reading *reading, size_t samples, bool weakest)
{
    struct detection_limit most = {0, 0}, least = {INFINITY, INFINITY};
    size_t positive = 0;
    for (size_t s = 0; s < samples; s++) {
        if (reading[s].alt == 0)
            continue;
        const double alt = reading[s].alt, fraction = alt / (alt + reading[s].ref);
        most = (struct detection_limit){greater(most.reads, alt), greater(most.fraction, fraction)};
        least =
            (struct detection_limit){lesser(least.reads, alt), lesser(least.fraction, fraction)};
        positive++;
    }
    return !weakest ? most : positive > 1 ? least : (struct detection_limit){0, 0};
}

struct cliff {
    double weakest, near, at;
};

static void count_near(struct cliff *cliff, double signal)
{
    cliff->near += signal > 0 && signal <= NEAR_LIMIT * cliff->weakest;
    cliff->at += signal > 0 && signal <= AT_LIMIT * cliff->weakest;
}

static double limit_of(struct cliff cliff, double highest)
{
    const bool steep = cliff.at >= greater(FEWEST_AT_LIMIT, LEAST_SHARE_AT_LIMIT * cliff.near);
    return steep && cliff.weakest <= highest ? cliff.weakest : 0;
}

static struct detection_limit find_limit(const struct sites *sites, size_t samples, bool weakest)
{
    struct cliff reads = {INFINITY, 0, 0}, fraction = reads;
    for (size_t i = 0; i < sites->count; i++) {
        const struct detection_limit signal =
            signal_of(sites->reading + i * samples, samples, weakest);
        reads.weakest = lesser(reads.weakest, signal.reads > 0 ? signal.reads : INFINITY);
        fraction.weakest = lesser(fraction.weakest, signal.reads > 0 ? signal.fraction : INFINITY);
    }
    for (size_t i = 0; i < sites->count; i++) {
        const struct detection_limit signal =
            signal_of(sites->reading + i * samples, samples, weakest);
        count_near(&reads, signal.reads);
        if (signal.reads > 1) /* Single reads pile up at 1 / depth with no help from a caller. */
            count_near(&fraction, signal.fraction);
    }
    return (struct detection_limit){limit_of(reads, HIGHEST_READ_LIMIT),
                                    limit_of(fraction, HIGHEST_FRACTION_LIMIT)};
}

static double count_unseen(const struct sites *sites, size_t samples)
{
    double unseen = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct reading *reading = sites->reading + i * samples;
        bool covered = false;
        for (size_t s = 0; s < samples; s++)
            covered |= reading[s].ref > 0;
        unseen += covered && signal_of(reading, samples, false).reads == 0;
    }
    return unseen;
}

struct limits limits_find(const struct sites *sites, size_t samples)
{
    struct limits limits = {.reading = find_limit(sites, samples, true)};
    const double unseen = count_unseen(sites, samples);
    if (unseen <= MOST_UNSEEN * (double)sites->count)
        limits.site = find_limit(sites, samples, false);
    if (unseen > 0 && limits.site.reads == 1) /* The counts run on down to zero, with no cliff. */
        limits.site.reads = 0;
    return limits;
}
