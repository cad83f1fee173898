/* Learning from the whole trees of tumours that are larger than a core, by stochastic gradients.
 *
 * Each such tumour keeps two persistent chains, one with its reads and one without. The difference
 * of their terms' counts stands in for its core in the design's exact gradient, and Adam (Kingma
 * and Ba 2015) follows the sum. The result is the mean of the last quarter of the steps.
 */
#ifndef CLONAL_HINTRA_WHOLE_TREES_H
#define CLONAL_HINTRA_WHOLE_TREES_H

#include "hintra/chain.h"
#include "hintra/design.h"

enum { WHOLE_TREE_STEPS = 120 };

struct whole_trees {
    struct design *design;
    struct prior *prior;
    const double *hyperparameters;
    uint64_t seed;
    /* whole_trees_start sets the rest. */
    size_t first, count; /* The tumours' positions in the design. */
    size_t step, work;   /* The work of one step, in trees of the design. */
    struct chain_pair *pairs;
    bool scored; /* Set this to false when the read model changes. */
    struct moments *moments;
    size_t moment_count, moment_capacity;
};

/* `profiles` are all those of the design. Release it even on failure. */
clonal_status whole_trees_start(struct whole_trees *whole, const struct profile *profiles);

static inline bool whole_trees_running(const struct whole_trees *whole)
{
    return whole->pairs != NULL;
}

/* A few steps of Adam, once the design is tabulated. They may add set terms to the prior. */
clonal_status whole_trees_advance(struct whole_trees *whole);

/* The prior's terms must have been loaded. */
void whole_trees_transfer(struct whole_trees *whole, struct archive *archive);

/* Ends the learning. `count` remains. */
void whole_trees_release(struct whole_trees *whole);

#endif
