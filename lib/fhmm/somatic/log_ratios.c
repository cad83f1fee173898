#include "fhmm/somatic/log_ratios.h"

#include "numeric/simd.h"

#include <stdlib.h>

/* Levels are rounded to this step, at most 4% in copies, so that sites can be pooled. */
static const double LEVEL_STEP = 0.125;

/* From an eighth of a copy to 128 copies. */
static const double LOWEST_LEVEL = -4, HIGHEST_LEVEL = 6;

/* A site's own log ratio is noisy, and gives way to the median over this many on each side. */
enum { NEIGHBOURS = 4 };

/* Tools disagree on what zero means on a man's X and Y, so only diploid sites count. */
static float level_at(const struct sites *sites, size_t samples, size_t site, size_t sample)
{
    const struct reading *reading = &sites->reading[site * samples + sample];
    return reading->normal_cn == 2 ? reading->log_ratio : NAN;
}

static int compare_floats(const void *a, const void *b)
{
    const float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

/* Over the sites from `first` up to `end`, on one contig unless that is UNKNOWN. */
static float median_level(const struct sites *sites, size_t samples, size_t sample, size_t first,
                          size_t end, int32_t contig, float *scratch)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        scratch[count] = level_at(sites, samples, i, sample);
        count += !isnan(scratch[count]) && (contig == UNKNOWN || sites->site[i].contig == contig);
    }
    qsort(scratch, count, sizeof *scratch, compare_floats);
    return count ? scratch[count / 2] : NAN;
}

/* Whether the levels are segments' means, which neighbours often share exactly. */
static bool is_segmented(const struct sites *sites, size_t samples, size_t sample)
{
    enum { FEWEST_PAIRS = 50, RAREST_REPEAT = 10 };
    size_t pairs = 0, repeats = 0;
    for (size_t i = 1; i < sites->count; i++) {
        const float gap =
            level_at(sites, samples, i, sample) - level_at(sites, samples, i - 1, sample);
        const bool paired = sites->site[i].contig == sites->site[i - 1].contig && !isnan(gap);
        pairs += paired;
        repeats += paired && gap == 0;
    }
    return pairs < FEWEST_PAIRS || repeats * RAREST_REPEAT >= pairs;
}

static void convert_sample(const struct sites *sites, size_t samples, size_t sample, float *scratch,
                           float *copies)
{
    const float centre = median_level(sites, samples, sample, 0, sites->count, UNKNOWN, scratch);
    const bool segmented = is_segmented(sites, samples, sample);
    for (size_t i = 0; i < sites->count; i++) {
        const int32_t contig = sites->site[i].contig;
        const size_t first = i > NEIGHBOURS ? i - NEIGHBOURS : 0;
        const size_t end = sites->count - i > NEIGHBOURS ? i + NEIGHBOURS + 1 : sites->count;
        float level = level_at(sites, samples, i, sample);
        if (!segmented && contig != UNKNOWN && !isnan(level))
            level = median_level(sites, samples, sample, first, end, contig, scratch);
        const double steps = round(clamp(level - centre, LOWEST_LEVEL, HIGHEST_LEVEL) / LEVEL_STEP);
        copies[i * samples + sample] = isnan(level) ? NAN : (float)(2 * exp2(steps * LEVEL_STEP));
    }
}

clonal_status log_ratios_to_copies(const struct sites *sites, size_t samples, float **copies)
{
    const size_t readings = sites->count * samples;
    size_t first = 0;
    while (first < readings && isnan(sites->reading[first].log_ratio))
        first++;
    *copies = NULL;
    if (first == readings)
        return CLONAL_OK;
    *copies = memory_zeroed(readings + sites->count, sizeof(float));
    for (size_t s = 0; *copies && s < samples; s++)
        convert_sample(sites, samples, s, *copies + readings, *copies);
    return *copies ? CLONAL_OK : CLONAL_ERROR_MEMORY;
}
