/* What is added to a lineage's marginal log-likelihood to compare it with others: the log prior of
 * its clones, tree and ancestor, and the price of its parameters. */
#ifndef CLONAL_FHMM_GENOME_PLAUSIBILITY_H
#define CLONAL_FHMM_GENOME_PLAUSIBILITY_H

#include "fhmm/genome/lineage.h"
#include "segments/blocks.h"

/* For a sorted lineage. Clones that could not be seen rule it out, unless the count was given. */
double plausibility_of(const struct blocks *blocks, const struct lineage *lineage,
                       bool count_given);

/* The nats that one more clone must gain. */
double plausibility_clone_toll(const struct blocks *blocks);

/* Whether a subclone with this subtree fraction could be told from one sample's noise. */
bool plausibility_can_see(const struct blocks *blocks, size_t sample, double fraction);

#endif
