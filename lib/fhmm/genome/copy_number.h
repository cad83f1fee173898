/* What a method that drives copy_number_method can read from its state, at any point. */
#ifndef CLONAL_FHMM_GENOME_COPY_NUMBER_H
#define CLONAL_FHMM_GENOME_COPY_NUMBER_H

#include "fhmm/genome/lineage.h"
#include "segments/blocks.h"

const struct blocks *copy_number_blocks(const void *state);

/* The fits of related clones, best first, and NULL past the last; a tumour with somatic sites
 * always has one. A lineage with no clones stands for a flat genome. `score` gets the
 * log-likelihood with the log prior of the clones. The lineage is valid until the state changes. */
const struct lineage *copy_number_lineage(const void *state, size_t rank, double *score);

#endif
