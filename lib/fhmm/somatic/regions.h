/* Regions: sets of somatic sites with the same copy number in every sample, and the doses of
 * variant copies that they allow. */
#ifndef CLONAL_FHMM_SOMATIC_REGIONS_H
#define CLONAL_FHMM_SOMATIC_REGIONS_H

#include "data/reading.h"
#include "method/solution.h"

/* Each cluster learns how often its sites take each kind of dose. */
enum dose_kind {
    DOSE_SINGLE,   /* One copy. */
    DOSE_MULTIPLE, /* The variant came before a gain. */
    DOSE_STRAY,    /* What the stated copy number rules out, should it be wrong. */
    DOSE_TAIL,     /* One copy in a part of the cluster's cells; see candidates.h. */
    DOSE_KINDS
};

enum { ANY_ORIGIN = -1 };

/* A hypothesis on a variant's copies. Over all of sample s's cells they average
 * copies[s] * (the prevalence of its cluster's subtree) + extra[s]. */
struct dose {
    int32_t origin; /* The only cluster that can take it, or ANY_ORIGIN. */
    enum dose_kind kind;
    double share; /* Its prior among the doses of its kind that a cluster can take. */
    float *copies;
    float *extra;     /* From descendants' gains and losses; NULL if there are none. */
    uint8_t *variant; /* [cluster]: each clone's variant copies; NULL if every carrier's agree. */
};

/* A region in one sample. Where the mean copies are measured, they stand as both numbers. */
struct stratum {
    float normal, total, error_rate;
    struct locus locus;
};

static inline double stratum_mean_copies(const struct stratum *stratum, double purity)
{
    return stratum->normal + purity * (stratum->total - stratum->normal);
}

/* Whether a region's copy numbers are the normal cells', or change from sample to sample. */
enum region_kind { REGION_PLAIN, REGION_ALTERED, REGION_SHIFTING, REGION_KINDS };

struct region {
    enum region_kind kind;
    enum copy_source source;
    int32_t part;
    struct stratum *stratum; /* [sample] */
    uint8_t *clone_total;    /* [cluster]: each clone's copies; NULL to take them from the loci. */
    size_t dose_count;
    struct dose *doses;
};

struct regions {
    struct pool pool;
    size_t count, samples;
    struct region *region; /* In an order that depends on their contents alone. */
    int32_t *of_site;
    double
        instability; /* From 0 to 1: how likely the copy numbers are to hide subclonal changes. */
};

/* Fills zeroed regions, which are to be released even on failure, from the copy numbers or log
 * ratios in the readings. Unless `part` is NULL, only sites with equal parts share a region, and a
 * part that is not UNKNOWN marks copy numbers that are to be fitted. */
clonal_status regions_build(struct regions *regions, const struct tumour *tumour,
                            const int32_t *part);

/* Gives a region the doses that its loci allow to any cluster, in the pool's memory. */
void region_allow_doses(struct region *region, size_t samples, struct pool *pool);

/* Remakes `to` as `from`, with strata of its own for each region that has a part. It borrows all
 * else, and does not know its sites. Failure sticks in its pool. */
void regions_copy(struct regions *to, const struct regions *from);

void regions_release(struct regions *regions);

#endif
