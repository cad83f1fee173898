/* Change points in the levels and allele fractions of every sample at once. Errs towards too many:
 * a fit can give two blocks one state, but never one block two. */
#ifndef CLONAL_SEGMENTS_CUTS_H
#define CLONAL_SEGMENTS_CUTS_H

#include "segments/blocks.h"

/* Adds to, moves and prunes the cuts among `count` sites from `first`. `leeway` has an item for
 * each of them: the block's leeway wherever one starts, and else zero. Needs the sites' levels. */
clonal_status cuts_find(const struct blocks *blocks, size_t first, size_t count, float *leeway);

#endif
