/* A quick, rough view of a lineage: each block on its own, at the best of a fixed list of common
 * joint states. It ranks starting points, and seeds the shortlists.
 *
 * A state is listed as its changes along each edge. Mixed copies are then one plus the sum of those
 * changes times the subtree fractions, so one list serves every tree. */
#ifndef CLONAL_FHMM_GENOME_CATALOGUE_H
#define CLONAL_FHMM_GENOME_CATALOGUE_H

#include "fhmm/genome/lineage.h"
#include "segments/blocks.h"

enum { CATALOGUE_PICKS = 12 };

/* Copies gained on the edge above each clone, any doubling included. */
struct changes {
    int8_t by[LINEAGE_MAX_NODES][2];
};

struct catalogue;

/* NULL if the pool failed. */
struct catalogue *catalogue_take(struct pool *pool, const struct blocks *blocks, enum isa isa);

/* The sum of the largest blocks' best log posteriors. Compare it only between lineages with the
 * same errors. */
double catalogue_score(struct catalogue *catalogue, const struct lineage *lineage);

/* Gets one of a block's best states, or its mirror image. */
typedef void catalogue_visit(void *context, size_t block, const struct changes *changes);

/* Visits up to CATALOGUE_PICKS states of every block. */
void catalogue_pick(struct catalogue *catalogue, const struct lineage *lineage,
                    catalogue_visit *visit, void *context);

#endif
