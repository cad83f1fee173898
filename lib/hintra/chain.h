/* Metropolis-Hastings chains over the trees of a tumour with too many to sum. The cell fractions
 * are summed out exactly, by the recursion in plan.h, and a move recomputes only the paths that it
 * changes. */
#ifndef CLONAL_HINTRA_CHAIN_H
#define CLONAL_HINTRA_CHAIN_H

#include "base/rng.h"
#include "hintra/prior.h"

/* What the likelihood of one tumour's trees needs, and remembers. It serves one chain at a time. */
struct tree_scorer {
    struct theta_grid grid;
    enum isa isa;
    double tie_probability;
    double *subtrees; /* Curves at [node][side][sample]. */
    double *forests;  /* Two, as scratch. */
    struct memo *memos;
};

clonal_status tree_scorer_init(struct tree_scorer *scorer, const struct read_model *model,
                               const struct profile *profile, struct pool *pool);

/* A chain's place. Every node has a bit in `ties`, which counts while it is an only child. */
struct chain {
    struct weighted_tree tree;
    struct rng rng;
};

/* At the path that takes the nodes in order. */
struct chain chain_start(size_t nodes, struct rng rng);

/* Each sweep is a few moves for each node. Those that warm up phase the posterior in, and each of
 * the rest gives a draw. */
struct sweeps {
    size_t warm_up, draws;
};

/* Draws from the posterior, or from the prior if `scorer` is NULL. The draws' weights are their
 * logarithms of posterior density, less a constant. */
void chain_run(struct chain *chain, const struct local_prior *prior, struct tree_scorer *scorer,
               struct sweeps sweeps, struct weighted_tree *draws);

/* Whether some sample's reads are far from every set of cell fractions that this tree allows. */
clonal_status tree_conflicts(const struct profile *profile, const struct read_model *model,
                             const int8_t *parents, bool *conflicts);

#endif
