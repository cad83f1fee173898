/* The segments of each track, in the order of the genome. */
#include "data/join/maps.h"

#include <stdlib.h>
#include <string.h>

/* Against one copy, a man's Y lies near 0, and a woman's stray reads far below this. */
#define LEAST_Y_LOG_RATIO (-1.0F)

static int compare_maps(const void *left, const void *right)
{
    const struct map *a = left, *b = right;
    if (!same_owner(a->owner, b->owner))
        return a->owner.tumour != b->owner.tumour ? a->owner.tumour - b->owner.tumour
                                                  : a->owner.sample - b->owner.sample;
    if (a->end - a->first != b->end - b->first)
        return a->end - a->first < b->end - b->first ? -1 : 1;
    return strcmp(a->file, b->file);
}

/* Orders a map's entries by start, and then longest first. */
static clonal_status finish_map(const struct join *join, struct map *map)
{
    double y_with_copies = 0; /* Bases of Y that are there, less those that are not. */
    for (struct keyed *entry = map->first; entry < map->end; entry++) {
        const struct segment *segment = segment_of(join, entry);
        const int32_t contig = join->contig_of[segment->spelling];
        entry->key = place_key(contig, segment->start);
        entry->subkey = UINT32_MAX - segment->end;
        map->has_ratios |= !isnan(segment->log_ratio);
        map->has_alleles |= segment->major_cn != UNKNOWN;
        const bool present =
            segment->total_cn != UNKNOWN
                ? segment->total_cn >= 0.5
                : map->traits & TRAIT_HAPLOID_Y && segment->log_ratio > LEAST_Y_LOG_RATIO;
        if (join->spells_y[segment->spelling])
            y_with_copies += present ? segment_length(segment) : -segment_length(segment);
    }
    join->patients[map->owner.tumour].has_y_segment |= y_with_copies > 0;
    return sort_keyed(map->first, (size_t)(map->end - map->first));
}

static clonal_status make_maps(struct join *join, struct keyed *entries)
{
    size_t count = 0;
    for (size_t i = 0; i < join->dataset->segment_count; i++) {
        const int32_t track = join->dataset->segments[i].track;
        const bool assigned = join->assignments[track].tumour != UNKNOWN;
        join->segment_fates[i] = assigned ? FATE_NO_SITE : FATE_OTHER_SAMPLE;
        if (assigned)
            entries[count++] = (struct keyed){(uint64_t)track, 0, (uint32_t)i};
    }
    clonal_status status = sort_keyed(entries, count);
    for (size_t first = 0, end = 0; status == CLONAL_OK && first < count; first = end) {
        const int32_t track = (int32_t)entries[first].key;
        while (end < count && entries[end].key == (uint64_t)track)
            end++;
        struct map *map = &join->maps[join->map_count++];
        *map = (struct map){.track = track,
                            .file = join_file(join, track),
                            .owner = join->assignments[track],
                            .traits = join_source(join, track)->traits,
                            .first = entries + first,
                            .end = entries + end};
        status = finish_map(join, map);
    }
    return status;
}

clonal_status join_maps(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    if (dataset->segment_count == 0)
        return CLONAL_OK;
    struct keyed *entries = POOL_ARRAY(&join->scratch, struct keyed, dataset->segment_count);
    join->maps = POOL_ARRAY(&join->scratch, struct map, dataset->track_count);
    join->segment_fates = POOL_ARRAY(&join->scratch, uint8_t, dataset->segment_count);
    if (!entries || !join->maps || !join->segment_fates)
        return CLONAL_ERROR_MEMORY;
    const clonal_status status = make_maps(join, entries);
    qsort(join->maps, join->map_count, sizeof *join->maps, compare_maps);
    return status;
}
