/* Depth is evidence wherever it was read. A bin becomes a site at its middle, and a caller's
 * segment a row of sites from its start to its end. They have log ratios and no reads. */
#include "data/join/maps.h"
#include "data/join/sites.h"

/* The distance between a segment's sites. A file of so many rows holds bins, whatever its format.
 */
enum { SEGMENT_SPACING = 5000000, FEWEST_BINS = 500 };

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
    const struct tumour *tumour = &join->study->tumours[map->seat.tumour];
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

static clonal_status make_sites(struct join *join, struct tumour *tumour,
                                const struct keyed *places, size_t count)
{
    struct sites *sites = &tumour->depth;
    const clonal_status status = sites_reserve(join, count, tumour->sample_count, sites);
    for (; status == CLONAL_OK && sites->count < count; sites->count++) {
        const uint64_t key = places[sites->count].key;
        sites->site[sites->count] = (struct site){.pos = (uint32_t)key,
                                                  .contig = place_contig(key),
                                                  .gene = UNKNOWN,
                                                  .clone = UNKNOWN,
                                                  .kind = SITE_GERMLINE};
        for (size_t sample = 0; sample < tumour->sample_count; sample++)
            sites->reading[sites->count * tumour->sample_count + sample] = NO_READING;
    }
    sites_set_normal_copies(join->study, tumour, sites);
    return status;
}

static clonal_status join_tumour(struct join *join, const struct map *first, const struct map *end,
                                 struct keyed *stack)
{
    struct tumour *tumour = &join->study->tumours[first->seat.tumour];
    const size_t count = list_all(join, first, end, NULL);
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
