/* Depth is evidence wherever it was read. A bin becomes a site at its middle, and a caller's
 * segment a row of sites from its start to its end. They have log ratios and no reads. */
#include "data/join/maps.h"
#include "data/join/sites.h"

/* The distance between a segment's sites. A file of so many rows holds bins, whatever its format.
 */
enum { SEGMENT_SPACING = 5000000, FEWEST_BINS = 500 };

/* A counted position needs so many reads in the normal, and shares none with one this far off. */
enum { LEAST_NORMAL_DEPTH = 12, READ_LENGTH = 150 };

/* Where a file of altered segments says nothing, each mutation marks a neutral place. */
static size_t list_gaps(const struct sites *sites, struct keyed *places, size_t count)
{
    for (size_t i = 0; i < sites->count && sites->site[i].contig != UNKNOWN; i++, count++)
        if (places)
            places[count].key = place_key(sites->site[i].contig, (uint32_t)sites->site[i].pos);
    return count;
}

/* Adds a map's places after the first `count`, or only counts them if there is no array. */
static size_t list_places(const struct join *join, const struct map *map, struct keyed *places,
                          size_t count)
{
    for (const struct keyed *entry = map->first; entry < map->end; entry++) {
        const struct segment *segment = segment_of(join, entry);
        const uint64_t length = segment->end - segment->start;
        const bool is_bin = map->traits & (TRAIT_BINS | TRAIT_RAW_DEPTH) || length == 0 ||
                            (map->end - map->first >= FEWEST_BINS && length <= SEGMENT_SPACING);
        const uint64_t gaps = is_bin ? 0 : 1 + length / SEGMENT_SPACING;
        for (uint64_t i = 0; i <= gaps && !isnan(segment->log_ratio); i++, count++)
            if (places)
                places[count].key = entry->key + (is_bin ? length / 2 : length * i / gaps);
    }
    const struct tumour *tumour = &join->study->tumours[map->owner.tumour];
    if (map->omits_neutral)
        count = list_gaps(&tumour->germline, places, list_gaps(&tumour->somatic, places, count));
    return count;
}

static size_t list_all(const struct join *join, const struct map *first, const struct map *end,
                       struct keyed *places)
{
    size_t count = 0;
    for (const struct map *map = first; map < end; map++)
        if (map->gives_depth)
            count = list_places(join, map, places, count);
    return count;
}

static size_t drop_repeats(struct keyed *places, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || places[i].key != places[kept - 1].key)
            places[kept++] = places[i];
    return kept;
}

/* Adds a site for which there is room, and returns its readings, which are unknown. */
static struct reading *add_site(struct tumour *tumour, uint64_t place)
{
    struct sites *sites = &tumour->depth;
    struct reading *readings = &sites->reading[sites->count * tumour->sample_count];
    sites->site[sites->count++] = (struct site){.pos = (uint32_t)place,
                                                .contig = place_contig(place),
                                                .gene = UNKNOWN,
                                                .clone = UNKNOWN,
                                                .kind = SITE_GERMLINE};
    for (size_t sample = 0; sample < tumour->sample_count; sample++)
        readings[sample] = NO_READING;
    return readings;
}

static clonal_status make_sites(struct join *join, struct tumour *tumour,
                                const struct keyed *places, size_t count)
{
    tumour->depth = (struct sites){0};
    const clonal_status status = sites_reserve(join, count, tumour->sample_count, &tumour->depth);
    for (size_t i = 0; status == CLONAL_OK && i < count; i++)
        add_site(tumour, places[i].key);
    sites_set_normal_copies(join->study, tumour, &tumour->depth);
    return status;
}

static clonal_status join_tumour(struct join *join, const struct map *first, const struct map *end,
                                 struct keyed *stack)
{
    struct tumour *tumour = &join->study->tumours[first->owner.tumour];
    const size_t count = list_all(join, first, end, NULL);
    if (count == 0)
        return CLONAL_OK;
    if (count > (size_t)join->settings->max_rows)
        return sites_reserve(join, count, 1, &tumour->depth);
    struct keyed *places = POOL_ARRAY(&join->scratch, struct keyed, count);
    if (!places)
        return CLONAL_ERROR_MEMORY;
    list_all(join, first, end, places);
    clonal_status status = sort_keyed(places, count);
    if (status == CLONAL_OK)
        status = make_sites(join, tumour, places, drop_repeats(places, count));
    for (const struct map *map = first; status == CLONAL_OK && map < end; map++)
        if (map->gives_depth)
            map_lay(join, map, &tumour->depth, true, stack);
    return status;
}

clonal_status join_depth(struct join *join)
{
    if (join->purpose != STUDY_ONE_TUMOUR || join->map_count == 0)
        return CLONAL_OK;
    struct keyed *stack = POOL_ARRAY(&join->scratch, struct keyed, join->dataset->segment_count);
    return stack ? join_tumour(join, join->maps, join->maps + join->map_count, stack)
                 : CLONAL_ERROR_MEMORY;
}

/* Rows that state a log ratio, or whose depths are nominal, measure nothing here. */
static bool measures_depth(const struct join *join, struct run run, uint64_t last)
{
    const struct reading *normal = normal_reading(join, run);
    for (const struct keyed *entry = run.first; entry < run.end; entry++)
        if (!isnan(row_of(join, entry)->reading.log_ratio) ||
            join_source(join, row_of(join, entry)->track)->traits & TRAIT_NO_DEPTH)
            return false;
    return normal && normal->ref + normal->alt >= LEAST_NORMAL_DEPTH && run.end - run.first > 1 &&
           (last == 0 || run.first->key - last >= READ_LENGTH);
}

static void compare_with_normal(const struct join *join, struct run run, struct reading *readings)
{
    const struct reading *normal = normal_reading(join, run);
    for (const struct keyed *entry = run.first; entry < run.end; entry++) {
        const struct row *row = row_of(join, entry);
        const int32_t sample = join->assignments[row->track].sample;
        if (sample != NORMAL_SAMPLE) /* Of repeats the deepest stands, in any order. */
            readings[sample].log_ratio = fmaxf(
                readings[sample].log_ratio,
                depth_log_ratio(row->reading.ref + row->reading.alt, normal->ref + normal->alt));
    }
}

/* Returns how many there are, and adds them unless the tumour is NULL. */
static size_t list_counted(const struct join *join, struct run all, struct tumour *tumour)
{
    size_t count = 0;
    uint64_t last = 0;
    for (struct run run = run_from(all.first, all); run.first < all.end;
         run = run_from(run.end, all)) {
        if (!measures_depth(join, run, last))
            continue;
        last = run.first->key;
        count++;
        if (tumour)
            compare_with_normal(join, run, add_site(tumour, last));
    }
    return count;
}

clonal_status join_counted_depth(struct join *join, struct run all, struct tumour *tumour)
{
    if (join->purpose != STUDY_ONE_TUMOUR)
        return CLONAL_OK;
    const clonal_status status =
        sites_reserve(join, list_counted(join, all, NULL), tumour->sample_count, &tumour->depth);
    if (status == CLONAL_OK)
        list_counted(join, all, tumour);
    return status;
}
