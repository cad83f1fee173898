/* Copy numbers and log ratios, from segments onto the sites that they cover. */
#include "data/join/maps.h"

/* Capture pulls down about a fragment's length on each side of a target, so a SNP that near a bin
 * shares its depth. */
enum { FLANK = 250 };

/* A walk along a map. `open` is a stack of the segments begun so far, so that where one lies
 * inside another, the inner one is found first and the outer one after it. */
struct map_walk {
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
static const struct segment *walk_to(const struct join *join, struct map_walk *walk, uint64_t place)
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
static const struct segment *flanking(const struct join *join, const struct map_walk *walk,
                                      uint64_t place)
{
    const uint64_t behind = walk->closed ? place - walk->closed_at : UINT64_MAX;
    const uint64_t ahead = walk->next < walk->end ? walk->next->key - place : UINT64_MAX;
    if (behind > FLANK && ahead > FLANK)
        return NULL;
    return behind <= ahead ? walk->closed : segment_of(join, walk->next);
}

/* The mean copies over the tumour cells, of which a share have `altered` and the rest `normal`. */
static float mean_copies(float altered, int32_t normal, double share)
{
    return altered == UNKNOWN ? UNKNOWN : (float)(share * altered + (1 - share) * normal);
}

/* A site's own copy numbers stand, and otherwise both alleles beat a total. Returns whether the
 * segment's were taken. */
static bool copy_numbers(const struct map *map, const struct segment *segment,
                         struct reading *reading)
{
    if (!has_copies(segment) || reading->major_cn != UNKNOWN ||
        (reading->total_cn != UNKNOWN && segment->major_cn == UNKNOWN) ||
        (reading->normal_cn == 1 && map->traits & TRAIT_DIPLOID_X))
        return false;
    const double share = map_share(map, segment, reading->normal_cn);
    if (isnan(share))
        return false;
    reading->major_cn = mean_copies(segment->major_cn, (reading->normal_cn + 1) / 2, share);
    reading->minor_cn = mean_copies(segment->minor_cn, reading->normal_cn / 2, share);
    reading->total_cn = mean_copies(segment->total_cn, reading->normal_cn, share);
    return true;
}

static float log_ratio_at(const struct map *map, const struct segment *segment,
                          enum contig_kind kind)
{
    if (!segment)
        return map->omits_neutral && kind <= CONTIG_X ? 0 : NAN;
    return segment->log_ratio + (kind == CONTIG_X ? map->x_shift : 0);
}

static void credit(const struct join *join, const struct segment *segment, bool used)
{
    uint8_t *fate = &join->segment_fates[segment - join->dataset->segments];
    *fate = used || *fate == FATE_USED ? FATE_USED : FATE_SUPERSEDED;
}

size_t map_lay(const struct join *join, const struct map *map, const struct sites *sites,
               bool ratios, struct keyed *stack)
{
    const size_t sample_count = join->study->tumours[map->owner.tumour].sample_count;
    size_t reached = 0;
    struct map_walk walk = {.next = map->first, .end = map->end, .open = stack};
    for (size_t i = 0; i < sites->count && sites->site[i].contig != UNKNOWN; i++) {
        const struct site *site = &sites->site[i];
        struct reading *reading = &sites->reading[i * sample_count + (size_t)map->owner.sample];
        const uint64_t place = place_key(site->contig, (uint32_t)site->pos);
        const struct segment *segment = walk_to(join, &walk, place);
        const bool gave_copies = segment && copy_numbers(map, segment, reading);
        if (!segment && map->has_ratios)
            segment = flanking(join, &walk, place);
        if (ratios)
            reading->log_ratio =
                log_ratio_at(map, segment, join->study->contigs[site->contig].kind);
        if (segment)
            credit(join, segment, gave_copies || (ratios && !isnan(segment->log_ratio)));
        reached += segment != NULL;
    }
    return reached;
}

/* Another genome build, or bins of other targets, look like this. */
static clonal_status check_reach(struct join *join, const struct map *map, size_t reached)
{
    const struct tumour *tumour = &join->study->tumours[map->owner.tumour];
    const size_t count = tumour->germline.count + tumour->somatic.count;
    if (join->purpose != STUDY_ONE_TUMOUR || 2 * reached >= count || map->omits_neutral ||
        map->traits & TRAIT_RAW_DEPTH ||
        (tumour->germline.count == 0 && segment_length(segment_of(join, map->first)) == 1))
        return CLONAL_OK;
    return note_add(
        &join->notes, "warning:few_sites_covered",
        "%s covers only %zu of the %zu sites of sample %s, and says nothing of the rest", map->file,
        reached, count, tumour->samples[map->owner.sample]);
}

/* Whether the rows of a sample state log ratios of their own, rather than raw depths. */
static bool states_ratios(const struct join *join, struct range entries, int32_t sample)
{
    for (size_t i = entries.first; i < entries.end; i++) {
        const struct row *row = &join->dataset->rows[join->entries[i].index];
        if (!isnan(row->reading.log_ratio) && join->assignments[row->track].sample == sample &&
            !(join_source(join, row->track)->traits & TRAIT_RAW_DEPTH))
            return true;
    }
    return false;
}

/* Log ratios from two sources have two offsets, so a sample takes them from one. The chains want
 * the finest bins, and a mutation wants the long segments, which have less noise. */
static clonal_status lay_sample(struct join *join, struct map *first, struct map *end,
                                struct keyed *stack)
{
    const struct assignment owner = first->owner;
    const struct patient *patient = &join->patients[owner.tumour];
    const struct tumour *tumour = &join->study->tumours[owner.tumour];
    const struct map *coarsest = NULL, *finest = NULL, *raw = NULL;
    for (const struct map *map = first; map < end; map++)
        if (map->traits & TRAIT_RAW_DEPTH) {
            raw = map;
        } else if (map->has_ratios) {
            coarsest = coarsest ? coarsest : map;
            finest = map;
        }
    if (states_ratios(join, patient->germline, owner.sample))
        finest = raw = NULL;
    if (states_ratios(join, patient->somatic, owner.sample))
        coarsest = NULL;
    clonal_status status = CLONAL_OK;
    for (struct map *map = first; status == CLONAL_OK && map < end; map++) {
        /* Log ratios alone would say less than the calls that were made from them. */
        map->gives_depth =
            map == (finest ? finest : raw) && (!map->has_alleles || tumour->germline.count > 0);
        const size_t snps = map_lay(join, map, &tumour->germline, map == finest, stack);
        status = check_reach(join, map,
                             snps + map_lay(join, map, &tumour->somatic, map == coarsest, stack));
    }
    return status;
}

clonal_status join_segments(struct join *join)
{
    struct keyed *stack = POOL_ARRAY(&join->scratch, struct keyed, join->dataset->segment_count);
    clonal_status status = pool_status(&join->scratch);
    struct map *maps = join->maps;
    for (size_t i = 0; status == CLONAL_OK && i < join->map_count; i++)
        status = map_calibrate(join, &maps[i]);
    for (size_t first = 0, end = 0; status == CLONAL_OK && first < join->map_count; first = end) {
        while (end < join->map_count && same_owner(maps[end].owner, maps[first].owner))
            end++;
        status = lay_sample(join, maps + first, maps + end, stack);
    }
    return status;
}
