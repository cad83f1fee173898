/* Markov chains over the trees of a tumour with too many to sum. The cell fractions are summed out
 * exactly, by the recursion in plan.h, and a move recomputes only the paths that it changes. */
#ifndef CLONAL_HINTRA_CHAIN_H
#define CLONAL_HINTRA_CHAIN_H

#include "base/rng.h"
#include "hintra/prior.h"

enum {
    CHAINS = 8, /* Their spread gives the error. */
    DRAWS_PER_CHAIN = 256
};

/* Runs one chain, and writes the parents of each draw in turn. */
clonal_status chain_run(const struct local_prior *prior, const struct read_model *model,
                        struct rng rng, int8_t *draws);

/* Whether some sample's reads are far from every set of cell fractions that this tree allows. */
clonal_status tree_conflicts(const struct profile *profile, const struct read_model *model,
                             const int8_t *parents, bool *conflicts);

#endif
