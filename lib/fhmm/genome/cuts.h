/* Change points in the levels and allele fractions of every sample at once. Errs towards too many:
 * a fit can give two blocks one state, but never one block two. */
#ifndef CLONAL_FHMM_GENOME_CUTS_H
#define CLONAL_FHMM_GENOME_CUTS_H

#include "fhmm/genome/blocks.h"

/* Cuts `count` sites from `first`. `leeway` has a zeroed item for each of them, and gets the
 * block's leeway wherever one starts, as it does at the first. Needs the sites' levels. */
clonal_status cuts_find(const struct blocks *blocks, size_t first, size_t count, float *leeway);

#endif
