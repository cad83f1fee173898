/* A map is one track's segments, with what it takes to read their values. */
#ifndef CLONAL_DATA_JOIN_MAPS_H
#define CLONAL_DATA_JOIN_MAPS_H

#include "data/join/join.h"

struct map {
    int32_t track;
    const char *file;
    struct assignment owner;
    unsigned traits;           /* Its source's. */
    struct keyed *first, *end; /* By start, and then longest first. */
    bool has_ratios, has_alleles;
    bool gives_depth; /* Its sample's depth sites take their log ratios from it. */
    /* The rest is found by map_calibrate. */
    bool omits_neutral;
    float x_shift;         /* Added on X, so that the patient's own copies have a log ratio of 0. */
    double clonal_share;   /* The share that stands for every tumour cell; NaN if it is unknown. */
    double diploid, slope; /* The depth ratio at two clonal copies, and its rise for each copy. */
};

static inline const struct segment *segment_of(const struct join *join, const struct keyed *entry)
{
    return &join->dataset->segments[entry->index];
}

static inline double segment_length(const struct segment *segment)
{
    return (double)segment->end - segment->start + 1;
}

static inline bool same_owner(struct assignment a, struct assignment b)
{
    return a.tumour == b.tumour && a.sample == b.sample;
}

/* Needs the patient's sex. */
clonal_status map_calibrate(struct join *join, struct map *map);

/* Copies a map's copy numbers, and its log ratios if asked, onto the sites that it covers. The
 * stack has room for its segments. */
size_t map_lay(const struct join *join, const struct map *map, const struct sites *sites,
               bool ratios, struct keyed *stack);

/* The share of the tumour cells that have a segment's copies, or NaN if the map cannot tell. */
double map_share(const struct map *map, const struct segment *segment, int32_t normal_cn);

#endif
