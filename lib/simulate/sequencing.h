/* From a tumour's genotypes to its reads, and from those to a caller's list of mutations. */
#ifndef CLONAL_SIMULATE_SEQUENCING_H
#define CLONAL_SIMULATE_SEQUENCING_H

#include "simulate/scenario.h"

/* Draws every reading, and drops the somatic sites that are called in no biopsy. The biopsies are
 * the first `sample-count` samples, and the rest are plasma. */
void sequence_tumour(struct true_tumour *tumour, const struct settings *settings, struct rng *rng);

#endif
