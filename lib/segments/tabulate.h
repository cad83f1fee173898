/* Each block's curves, from its sites' read counts. */
#ifndef CLONAL_SEGMENTS_TABULATE_H
#define CLONAL_SEGMENTS_TABULATE_H

#include "segments/blocks.h"

/* Working space, for one thread at a time. */
struct tabulator;

/* Check pool_status before use. */
struct tabulator *tabulator_take(struct pool *pool, size_t samples);

/* Fills one block's curves, fractions and their information, given the noise. `on_a` is scratch
 * with an item for each of its sites. Returns the log-likelihood at the peaks. */
double tabulate_block(struct tabulator *tabulator, struct blocks *blocks, size_t block,
                      enum isa isa, float *on_a);

#endif
