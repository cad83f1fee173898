/* What is reported of one tumour's posterior over trees (equation 7). */
#ifndef CLONAL_HINTRA_POSTERIOR_H
#define CLONAL_HINTRA_POSTERIOR_H

#include "hintra/interval.h"
#include "hintra/likelihood.h"
#include "hintra/prior.h"

enum { RANKED_TREES = 5 };
enum { CHAINS = 8, DRAWS_PER_CHAIN = 256 }; /* The chains' spread gives the error. */

struct likely_factor {
    struct factor factor;
    double probability;
};

/* Start from {0}, which suits a tumour with no mutation. */
struct tree_posterior {
    bool sampled;
    bool conflicts;                 /* The reported tree does not fit the reads. */
    double error;                   /* The largest standard error of a reported edge. */
    double log_likelihood, uniform; /* Under the prior, and under a flat one; NaN unless summed. */
    size_t ranked_count, factor_count;
    double ranked_probabilities[RANKED_TREES];
    double *edges;  /* P(parent) at [node][parent + 1]. The one allocation starts here. */
    double *before; /* P(a is in an ancestor of c's clone) at [c][a]. */
    double *same;   /* P(a and c are in one clone), both ways round. */
    double *trunk;  /* P(every other node is in this one's clone or descends from it). */
    struct likely_factor *factors;
    int8_t *parents; /* Of the reported tree, and then of each ranked one. */
};

/* Sums over every tree in the plan. */
clonal_status posterior_sum(struct tree_posterior *posterior, const struct local_prior *prior,
                            const struct read_model *model, const struct plan *plan);

/* Counts the draws of every chain in turn. */
clonal_status posterior_count(struct tree_posterior *posterior, const struct profile *profile,
                              const struct read_model *model, struct weighted_tree *draws);

/* Weighs the tumour's given trees. */
clonal_status posterior_weigh(struct tree_posterior *posterior, const struct local_prior *prior,
                              const struct read_model *model);

static inline double posterior_edge(const struct tree_posterior *posterior, size_t nodes,
                                    size_t node, int parent)
{
    return posterior->edges[node * (nodes + 1) + (size_t)(parent + 1)];
}

/* That `a` is in an earlier clone than `b`, or in a later one. */
static inline struct vote posterior_order(const struct tree_posterior *posterior, size_t nodes,
                                          const struct mutation *a, const struct mutation *b)
{
    return (struct vote){posterior->before[(size_t)b->node * nodes + (size_t)a->node],
                         posterior->before[(size_t)a->node * nodes + (size_t)b->node]};
}

void posterior_release(struct tree_posterior *posterior);

#endif
