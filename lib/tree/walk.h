/* The posterior over trees given estimates of their subtree shares, by Markov chain Monte Carlo.
 *
 * A tree's log-likelihood is minus its nodes' sum_rule_excess. Under its prior each node arises
 * from any earlier one alike, which weighs a tree by 1 / the product of its subtrees' sizes, and a
 * second child of the root is rare.
 */
#ifndef CLONAL_TREE_WALK_H
#define CLONAL_TREE_WALK_H

#include "base/memory.h"
#include "base/rng.h"
#include "tree/sum_rule.h"

struct visited_tree {
    int32_t *parent;
    double weight; /* Its share of the visits. */
};

struct tree_posterior {
    size_t count;
    struct visited_tree *trees; /* Distinct, and the most visited first. */
    double *edge;               /* [node * nodes + parent]: the share of the visits. */
    size_t consensus;           /* The tree with the most edges expected right. */
};

/* The log of 1 / the product of the subtrees' sizes. */
double walk_log_prior(size_t nodes, const int32_t *parent);

/* Up to a constant. `scratch` has room for two numbers a sample. */
double walk_log_posterior(const struct shares *shares, const int32_t *parent, double *scratch);

/* Attaches the nodes in order of number, each where it fits best: a start for shares in which no
 * node is larger than an earlier one. */
void walk_start(const struct shares *shares, int32_t *parent, double *scratch);

/* Moves each node in turn to where it fits best, a few times over. Returns walk_log_posterior. */
double walk_climb(const struct shares *shares, int32_t *parent, double *scratch);

/* Walks from a tree for a bounded time, hot at first if it is to `explore`. The posterior's arrays
 * are the pool's. */
clonal_status walk_trees(const struct shares *shares, const int32_t *start, bool explore,
                         struct rng *rng, struct pool *pool, struct tree_posterior *posterior);

/* Explores from a tree, and replaces it with the consensus. */
clonal_status walk_choose(const struct shares *shares, int32_t *parent, struct rng *rng);

#endif
