/* What is reported of one tumour's posterior over trees (equation 7). */
#ifndef CLONAL_HINTRA_POSTERIOR_H
#define CLONAL_HINTRA_POSTERIOR_H

#include "hintra/prior.h"

enum { RANKED_TREES = 5 };

struct likely_factor {
    struct factor factor;
    double probability;
};

/* Start from {0}, which suits a tumour with no mutation. */
struct posterior {
    bool sampled;
    bool conflicts;                 /* The reported tree does not fit the reads. */
    double error;                   /* The largest standard error of a reported edge. */
    double log_likelihood, uniform; /* Under the prior, and under a flat one; NaN if sampled. */
    size_t ranked_count, factor_count;
    double ranked_probabilities[RANKED_TREES];
    double *edges;  /* P(parent) at [node][parent + 1]. The one allocation starts here. */
    double *before; /* P(a is an ancestor of c) at [c][a]. */
    struct likely_factor *factors;
    int8_t *parents; /* Of the reported tree, and then of each ranked one. */
};

/* Sums over every tree in the plan. */
clonal_status posterior_sum(struct posterior *posterior, const struct local_prior *prior,
                            const struct read_model *model, const struct plan *plan);

/* Counts the draws of every chain in turn. */
clonal_status posterior_count(struct posterior *posterior, const struct profile *profile,
                              const struct read_model *model, const int8_t *draws);

static inline double posterior_edge(const struct posterior *posterior, size_t nodes, size_t node,
                                    int parent)
{
    return posterior->edges[node * (nodes + 1) + (size_t)(parent + 1)];
}

void posterior_release(struct posterior *posterior);

#endif
