/* Copy numbers and log ratios, from segments onto the sites that they cover. */
#include "data/join/join.h"

#include <stdlib.h>
#include <string.h>

/* Capture pulls down about a fragment's length on each side of a target, so a SNP that near a bin
 * shares its depth. */
enum { FLANK = 250 };

/* One track's segments, in order of start. */
struct map {
    int32_t track;
    struct seat seat;
    struct keyed *first, *end;
    bool has_ratios;
};

static const struct segment *segment_of(const struct join *join, const struct keyed *entry)
{
    return &join->dataset->segments[entry->index];
}

/* A walk along a map. `open` is a stack of the segments begun so far, so that where one lies
 * inside another, the inner one is found first and the outer one after it. */
struct walk {
    const struct keyed *next, *end;
    struct keyed *open;
    size_t depth;
    uint64_t closed_at; /* The furthest end of a segment that has been passed. */
    const struct segment *closed;
};

static uint64_t end_key(const struct join *join, const struct keyed *entry)
{
    return place_key(place_contig(entry->key), segment_of(join, entry)->end);
}

/* The segment that holds a place, or NULL. Places must come in order. */
static const struct segment *walk_to(const struct join *join, struct walk *walk, uint64_t place)
{
    while (walk->next < walk->end && walk->next->key <= place)
        walk->open[walk->depth++] = *walk->next++;
    for (; walk->depth > 0; walk->depth--) {
        const struct keyed *top = &walk->open[walk->depth - 1];
        const uint64_t end = end_key(join, top);
        if (end >= place)
            return segment_of(join, top);
        if (end > walk->closed_at) {
            walk->closed_at = end;
            walk->closed = segment_of(join, top);
        }
    }
    return NULL;
}

/* For a place in a gap: the nearer of the segments on either side, if it is near; or NULL. */
static const struct segment *flanking(const struct join *join, const struct walk *walk,
                                      uint64_t place)
{
    const uint64_t behind = walk->closed ? place - walk->closed_at : UINT64_MAX;
    const uint64_t ahead = walk->next < walk->end ? walk->next->key - place : UINT64_MAX;
    if (behind > FLANK && ahead > FLANK)
        return NULL;
    return behind <= ahead ? walk->closed : segment_of(join, walk->next);
}

/* A site's own copy numbers stand, and otherwise both alleles beat a total. */
static void copy_numbers(const struct segment *segment, struct reading *reading)
{
    if (reading->major_cn != UNKNOWN ||
        (reading->total_cn != UNKNOWN && segment->major_cn == UNKNOWN))
        return;
    reading->major_cn = segment->major_cn;
    reading->minor_cn = segment->minor_cn;
    reading->total_cn = segment->total_cn;
}

static void lay(const struct join *join, const struct map *map, const struct sites *sites,
                bool ratios, struct keyed *stack)
{
    const size_t sample_count = join->study->tumours[map->seat.tumour].sample_count;
    struct walk walk = {.next = map->first, .end = map->end, .open = stack};
    for (size_t i = 0; i < sites->count && sites->site[i].contig != UNKNOWN; i++) {
        struct reading *reading = &sites->reading[i * sample_count + (size_t)map->seat.sample];
        const uint64_t place = place_key(sites->site[i].contig, (uint32_t)sites->site[i].pos);
        const struct segment *segment = walk_to(join, &walk, place);
        if (segment)
            copy_numbers(segment, reading);
        else
            segment = flanking(join, &walk, place);
        if (ratios)
            reading->log_ratio = segment ? segment->log_ratio : NAN;
    }
}

/* Whether the rows of a sample state log ratios of their own, rather than raw depths. */
static bool states_ratios(const struct join *join, struct range entries, int32_t sample)
{
    for (size_t i = entries.first; i < entries.end; i++) {
        const struct row *row = &join->dataset->rows[join->entries[i].index];
        if (!isnan(row->reading.log_ratio) && join->seats[row->track].sample == sample &&
            !(join_source(join, row->track)->traits & TRAIT_RAW_DEPTH))
            return true;
    }
    return false;
}

/* Log ratios from two sources have two offsets, so a sample takes them from one. The chains want
 * the finest bins, and a mutation wants the long segments, which have less noise. */
static void lay_sample(const struct join *join, const struct map *first, const struct map *end,
                       struct keyed *stack)
{
    const struct seat seat = first->seat;
    const struct patient *patient = &join->patients[seat.tumour];
    const struct tumour *tumour = &join->study->tumours[seat.tumour];
    const struct map *coarsest = NULL, *finest = NULL;
    for (const struct map *map = first; map < end; map++)
        if (map->has_ratios) {
            coarsest = coarsest ? coarsest : map;
            finest = map;
        }
    if (states_ratios(join, patient->germline, seat.sample))
        finest = NULL;
    if (states_ratios(join, patient->somatic, seat.sample))
        coarsest = NULL;
    for (const struct map *map = first; map < end; map++) {
        lay(join, map, &tumour->germline, map == finest, stack);
        lay(join, map, &tumour->somatic, map == coarsest, stack);
    }
}

static bool same_seat(struct seat a, struct seat b)
{
    return a.tumour == b.tumour && a.sample == b.sample;
}

static int compare_maps(const void *left, const void *right, void *join)
{
    const struct map *a = left, *b = right;
    if (!same_seat(a->seat, b->seat))
        return a->seat.tumour != b->seat.tumour ? a->seat.tumour - b->seat.tumour
                                                : a->seat.sample - b->seat.sample;
    if (a->end - a->first != b->end - b->first)
        return a->end - a->first < b->end - b->first ? -1 : 1;
    return strcmp(join_file(join, a->track), join_file(join, b->track));
}

/* Orders a map's entries by start, and then longest first. */
static clonal_status finish_map(const struct join *join, struct map *map)
{
    for (struct keyed *entry = map->first; entry < map->end; entry++) {
        const struct segment *segment = segment_of(join, entry);
        const int32_t contig = join->contig_of[segment->spelling];
        entry->key = place_key(contig, segment->start);
        entry->subkey = UINT32_MAX - segment->end;
        map->has_ratios |= !isnan(segment->log_ratio);
        join->patients[map->seat.tumour].has_y_segment |=
            join->spells_y[segment->spelling] && segment->total_cn > 0;
    }
    return sort_keyed(map->first, (size_t)(map->end - map->first));
}

static clonal_status make_maps(const struct join *join, struct keyed *entries, struct map *maps,
                               size_t *map_count)
{
    size_t count = 0;
    for (size_t i = 0; i < join->dataset->segment_count; i++) {
        const int32_t track = join->dataset->segments[i].track;
        if (join->seats[track].tumour != UNKNOWN)
            entries[count++] = (struct keyed){(uint64_t)track, 0, (uint32_t)i};
    }
    clonal_status status = sort_keyed(entries, count);
    for (size_t first = 0, end = 0; status == CLONAL_OK && first < count; first = end) {
        const int32_t track = (int32_t)entries[first].key;
        while (end < count && entries[end].key == (uint64_t)track)
            end++;
        maps[*map_count] =
            (struct map){track, join->seats[track], entries + first, entries + end, false};
        status = finish_map(join, &maps[(*map_count)++]);
    }
    return status;
}

clonal_status join_segments(struct join *join)
{
    const clonal_dataset *dataset = join->dataset;
    if (dataset->segment_count == 0)
        return CLONAL_OK;
    struct keyed *entries = POOL_ARRAY(&join->scratch, struct keyed, dataset->segment_count);
    struct keyed *stack = POOL_ARRAY(&join->scratch, struct keyed, dataset->segment_count);
    struct map *maps = POOL_ARRAY(&join->scratch, struct map, dataset->track_count);
    if (!entries || !stack || !maps)
        return CLONAL_ERROR_MEMORY;
    size_t count = 0;
    const clonal_status status = make_maps(join, entries, maps, &count);
    if (status != CLONAL_OK)
        return status;
    qsort_r(maps, count, sizeof *maps, compare_maps, join);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && same_seat(maps[end].seat, maps[first].seat))
            end++;
        lay_sample(join, maps + first, maps + end, stack);
    }
    return CLONAL_OK;
}
