/* Two quick tests of whether a genome looks like the work of independent chains. */
#include "hetfhmm/chains/chains.h"
#include "hetfhmm/chains/data.h"

enum {
    PROBES = 64,
    MOST_READINGS = 100000, /* About a tenth of a second's work. More are thinned evenly. */
    FEWEST_SITES = 12,      /* A shorter segment may be a cluster of badly mapped sites. */
};

/* Whether two segments could have the same copies, allowing for the errors of real data. */
static bool look_alike(const struct chain_data *data, size_t first, size_t second)
{
    for (size_t s = 0; s < data->samples; s++) {
        const struct observation *a = observation_at(data, first, s),
                                 *b = observation_at(data, second, s);
        if (fabs(a->log_ratio - b->log_ratio) > ALIKE_LOG_RATIO ||
            fabs(curve_fraction(a->axis) - curve_fraction(b->axis)) > ALIKE_BAF)
            return false;
    }
    return true;
}

static bool keeps_returning(const struct chain_data *data)
{
    const struct segmentation *segmentation = &data->segmentation;
    size_t probe[PROBES], pairs = 0, alike = 0;
    for (size_t i = 0, segment = 0; i < PROBES; i++) {
        while (segmentation->segment[segment].last < i * segmentation->sites->count / PROBES)
            segment++;
        probe[i] = segment;
        for (size_t j = 0; j < i; j++) {
            pairs += probe[j] != segment;
            alike += probe[j] != segment && look_alike(data, probe[j], segment);
        }
    }
    return (double)alike >= MOST_ALIKE * (double)pairs;
}

static bool is_sound(const struct chain_data *data, size_t segment, size_t sample)
{
    const struct segment_extent *extent = &data->segmentation.segment[segment];
    const struct observation *point = observation_at(data, segment, sample);
    return extent->last + 1 - extent->first >= FEWEST_SITES && point->log_ratio_information > 0 &&
           point->axis_information > 0;
}

/* The log odds for independent chains from the jump into a segment in one sample, or 0 if it is
 * unclear. Copies are shares of the total before. */
static double jump_log_odds(const struct chain_data *data, size_t segment, size_t sample)
{
    if (data->links[segment].span == 0 || !is_sound(data, segment - 1, sample) ||
        !is_sound(data, segment, sample))
        return 0;
    const struct observation *to = observation_at(data, segment, sample),
                             *from = to - data->samples;
    const double growth = to->copies / from->copies;
    /* Waves are larger over an arm than where they were measured, and samples share them. */
    const double waves =
        pow(data->segmentation.noise[sample].wave, 2) * (2 * lesser((double)data->samples, 3) + 1);
    const double error = sqrt(1 / to->log_ratio_information + 1 / from->log_ratio_information +
                              1 / to->axis_information + 1 / from->axis_information + 2 * waves) *
                         M_LN2 * greater(growth, 1);
    const double before = curve_fraction(from->axis), after = curve_fraction(to->axis);
    const double a = fabs(growth * after - before), b = fabs(growth * (1 - after) - (1 - before));
    if (greater(a, b) <= CLEAR_ERRORS * error)
        return 0;
    return lesser(a, b) > BOTH_RATIO * greater(a, b)
               ? log(BOTH_IF_INDEPENDENT / BOTH_IF_RELATED)
               : log((1 - BOTH_IF_INDEPENDENT) / (1 - BOTH_IF_RELATED));
}

static bool look_independent(const struct chain_data *data)
{
    double log_odds = 0; /* Samples see the same jumps, so theirs are averaged. */
    for (size_t segment = 1; segment < data->count; segment++)
        for (size_t s = 0; s < data->samples; s++)
            log_odds += jump_log_odds(data, segment, s) / (double)data->samples;
    return data->unlinked || log_odds > (keeps_returning(data) ? 1 : -1) * DECISIVE_LOG_ODDS;
}

static struct sites thin(const struct sites *all, size_t samples, struct pool *pool)
{
    const size_t stride = 1 + all->count * samples / MOST_READINGS,
                 count = 1 + (all->count - 1) / stride;
    const struct sites few = {.count = count,
                              .site = POOL_ARRAY(pool, struct site, count),
                              .reading = POOL_ARRAY(pool, struct reading, count * samples)};
    for (size_t i = 0; !pool->failed && i < count; i++) {
        few.site[i] = all->site[i * stride];
        memcpy(few.reading + i * samples, all->reading + i * stride * samples,
               samples * sizeof *few.reading);
    }
    return few;
}

clonal_status chains_suit(const struct problem *problem, bool *suit)
{
    struct pool pool = {0};
    struct chain_data data = {0};
    struct tumour tumour = *problem->tumour;
    struct problem thinned = *problem;
    tumour.germline = thin(&tumour.germline, tumour.sample_count, &pool);
    thinned.tumour = &tumour;
    clonal_status status = pool.failed ? CLONAL_ERROR_MEMORY : chain_data_init(&data, &thinned);
    while (status >= 0 && data.count == 0)
        status = chain_data_step(&data);
    *suit = status == CLONAL_OK && look_independent(&data);
    chain_data_release(&data);
    pool_release(&pool);
    return status;
}
