/* Starting points for refinement. The likelihood is sharp and has many peaks, so each call thinks
 * of many lineages, takes a glimpse of each, and queues the few best that differ. */
#ifndef CLONAL_FHMM_GENOME_STARTS_H
#define CLONAL_FHMM_GENOME_STARTS_H

#include "fhmm/genome/related.h"

enum { STARTS_MOST = 16, STARTS_REMEMBERED = 256 };

struct starts {
    const struct blocks *blocks;
    struct related *fit;
    size_t count;
    struct lineage queue[STARTS_MOST];

    /* The rest is scratch. The queue's places from `open` to `close` go to the best on offer. */
    size_t open, close, offers;
    double merit[STARTS_MOST], radius;
    uint64_t offered[STARTS_REMEMBERED];
    struct lineage trial;
    double *known, *fractions; /* The subtree fractions of the lineage given, and of the trial. */
    double *residual;          /* [sample] */
};

/* Check pool_status before use. */
void starts_take(struct starts *starts, struct pool *pool, const struct blocks *blocks,
                 struct related *fit);

/* Makes a lineage of one diploid clone, or of none if the purity is 0. */
void starts_plain(struct starts *starts, double purity, struct lineage *lineage);

/* Each of these fills an empty queue, and takes a sorted lineage with at least one clone. */

/* One clone, from a grid of purity and ploidy in one sample. The others are muted. */
void starts_scan(struct starts *starts, size_t sample);

/* One more clone, where the lineage's residuals suggest one, or by splitting a clone. */
void starts_grow(struct starts *starts, const struct lineage *from);

/* The lineages that are easily mistaken for this one: another ploidy, another tree, a clone's
 * complement, or a clone fewer. */
void starts_vary(struct starts *starts, const struct lineage *from);

#endif
