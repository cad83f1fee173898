/* What germline and somatic sites share: each is made from a run of entries with equal keys. */
#ifndef CLONAL_DATA_JOIN_SITES_H
#define CLONAL_DATA_JOIN_SITES_H

#include "data/join/join.h"

/* Keys above those of places. */
#define KEY_ID (UINT64_C(2) << 62)
#define KEY_GENE (UINT64_C(3) << 62)

struct run {
    struct keyed *first, *end;
};

static inline struct run run_of(const struct join *join, struct range range)
{
    return (struct run){join->entries + range.first, join->entries + range.end};
}

/* The run that starts at `first`; it is empty if that is the end of `all`. */
static inline struct run run_from(struct keyed *first, struct run all)
{
    struct run run = {first, first};
    while (run.end < all.end && keyed_equal(run.end, first))
        run.end++;
    return run;
}

static inline const struct row *row_of(const struct join *join, const struct keyed *entry)
{
    return &join->dataset->rows[entry->index];
}

/* Gives equal keys to the entries of somatic rows that are of one mutation. */
clonal_status sites_identify(struct join *join, struct run all, const struct tumour *tumour);

/* The matched normal's reading in a run, or NULL. */
const struct reading *normal_reading(const struct join *join, struct run run);

/* Makes depth sites of sorted counts in a tumour and its normal, heterozygous or not. */
clonal_status join_counted_depth(struct join *join, struct run all, struct tumour *tumour);

/* Makes room for so many sites, within the limit on rows. The count of sites stays 0. */
clonal_status sites_reserve(struct join *join, size_t count, size_t sample_count,
                            struct sites *sites);

/* Gives each reading that states none the normal copies of its contig, by the tumour's sex. */
void sites_set_normal_copies(const struct study *study, const struct tumour *tumour,
                             const struct sites *sites);

/* Sorts the entries, and makes room for a site for each run. The count of sites stays 0. */
clonal_status sites_prepare(struct join *join, struct run all, size_t sample_count,
                            struct sites *sites);

/* Fills a site's readings from its rows, settling any that repeat a sample. */
clonal_status sites_fill(struct join *join, struct run run, const struct tumour *tumour,
                         const struct site *site, struct reading *readings);

#endif
