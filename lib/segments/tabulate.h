/* Each segment's curves, from its sites' read counts. */
#ifndef CLONAL_SEGMENTS_TABULATE_H
#define CLONAL_SEGMENTS_TABULATE_H

#include "segments/segmentation.h"

/* Working space, for one thread at a time. */
struct tabulator;

/* Check pool_status before use. */
struct tabulator *tabulator_take(struct pool *pool, size_t samples);

/* Fills one segment's curves, fractions and their information, given the noise. `on_a` is scratch
 * with an item for each of its sites. Returns the log-likelihood at the peaks. */
double tabulate_segment(struct tabulator *tabulator, struct segmentation *segmentation,
                        size_t segment, enum isa isa, float *on_a);

#endif
