#include "fhmm/somatic/limits.h"

#include "numeric/simd.h"

/* A limit shows as a pile of sites just above it: this many, within this factor. */
enum { FEWEST_AT_LIMIT = 10 };
static const double NEAR_LIMIT = 1.34;

/* No caller asks for more than these. */
static const double HIGHEST_READ_LIMIT = 10, HIGHEST_FRACTION_LIMIT = 0.1;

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

static struct detection_limit find_limit(const struct sites *sites, size_t samples, bool weakest)
{
    struct detection_limit least = {INFINITY, INFINITY};
    size_t near_reads = 0, near_fraction = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct detection_limit signal =
            signal_of(sites->reading + i * samples, samples, weakest);
        if (signal.reads > 0)
            least = (struct detection_limit){lesser(least.reads, signal.reads),
                                             lesser(least.fraction, signal.fraction)};
    }
    for (size_t i = 0; i < sites->count; i++) {
        const struct detection_limit signal =
            signal_of(sites->reading + i * samples, samples, weakest);
        near_reads += signal.reads > 0 && signal.reads <= NEAR_LIMIT * least.reads;
        near_fraction += signal.reads > 0 && signal.fraction <= NEAR_LIMIT * least.fraction;
    }
    if (near_reads < FEWEST_AT_LIMIT || least.reads > HIGHEST_READ_LIMIT)
        least.reads = 0;
    if (near_fraction < FEWEST_AT_LIMIT || least.fraction > HIGHEST_FRACTION_LIMIT)
        least.fraction = 0;
    return least;
}

struct limits limits_find(const struct sites *sites, size_t samples)
{
    return (struct limits){find_limit(sites, samples, false), find_limit(sites, samples, true)};
}
