/* Clones' weights from the jumps between neighbouring segments.
 *
 * At most breakpoints one chain changes, so the mixed copies jump by that clone's weight times a
 * pair of whole numbers. This sizes each clone without a word about the others, or about any
 * genotype.
 */
#ifndef CLONAL_HETFHMM_CHAINS_JUMPS_H
#define CLONAL_HETFHMM_CHAINS_JUMPS_H

#include "hetfhmm/chains/fit.h"

struct jumps {
    size_t count, samples;
    double *sizes;      /* [sample * JUMP_SIZES + size]: weights that some jump suggests. */
    double *likelihood; /* [size * count + jump], were it made by a clone of that size. */
    double
        *visibility; /* [size]: the share of its changes that are large enough to be breakpoints. */
    double *unexplained; /* [jump], were the breakpoint false or made by several chains. */
};

/* Fills zeroed jumps. */
clonal_status jumps_build(struct jumps *jumps, struct pool *pool, const struct chain_data *data);

/* Sets a fit's tumour weights to sizes that explain the jumps well, reweighted at random so that
 * each call gives another answer. Needs a jump. */
void jumps_propose(const struct jumps *jumps, enum isa isa, struct rng *rng, struct chain_fit *fit);

#endif
