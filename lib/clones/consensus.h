/* Where many trees fit about alike, the best-scoring one is arbitrary. The tree to report is the
 * one that is expected to put the most pairs of mutations in the right order. */
#ifndef CLONAL_CLONES_CONSENSUS_H
#define CLONAL_CLONES_CONSENSUS_H

#include "clones/refine.h"

/* Moves a fit to that tree, given its centres in the worker. Returns whether the tree has changed.
 */
bool take_consensus(struct worker *worker, struct fit *fit, struct rng *rng);

#endif
