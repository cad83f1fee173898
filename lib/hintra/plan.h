/* Every tree on a few nodes, and a list of operations that gives all their likelihoods
 * (equation 9) without enumerating theta. For a node v with children c1, c2, ...
 *
 *     f_v(theta) = lik_v(theta) (f_c1 * f_c2 * ... * own)(theta)
 *     L(T) = sum over theta of root(theta) f_trunk(theta)
 *
 * where * is convolution. Trees share their subtrees and forests, each of which is made once.
 */
#ifndef CLONAL_HINTRA_PLAN_H
#define CLONAL_HINTRA_PLAN_H

#include "hintra/theta.h"

enum { GERMLINE = -1 }; /* The trunk's parent. */

/* "This node follows exactly these nodes": an edge in the paper's factorisation. */
struct factor {
    node_set ancestors;
    int32_t node;
};

/* Trees, with a parent and a factor at [tree * nodes + node]. */
struct tree_list {
    size_t nodes, count, factor_count;
    int8_t *parents;
    uint16_t *uses; /* Into `factors`. */
    struct factor *factors;
};

/* Room for `count` trees, and for `factors` distinct factors among them. */
clonal_status tree_list_init(struct tree_list *list, size_t nodes, size_t count, size_t factors,
                             struct pool *pool);

node_set tree_ancestors(const int8_t *parents, size_t node);

enum operation_kind { OPERATION_MULTIPLY, OPERATION_CONVOLVE, OPERATION_CORRELATE, OPERATION_DOT };

/* Curves are numbered, starting with one sample's of the grid. A dot's `out` is a tree. */
struct operation {
    enum operation_kind kind;
    uint32_t a, b, out;
};

struct plan {
    struct tree_list trees;
    struct operation *operations;
    size_t operation_count, operation_capacity, curve_count;
    struct pool pool;
};

/* n^(n - 1) */
size_t plan_tree_count(size_t nodes);

/* Makes a zeroed plan for 1 to MAX_EXACT_NODES nodes, and leaves one already made as it is. */
clonal_status plan_prepare(struct plan *plan, size_t nodes);
void plan_release(struct plan *plan);

/* Each tree's likelihood over all samples (equation 12), for the profile's first nodes. The largest
 * is scaled to 1, and `log_scale` is its logarithm. */
clonal_status plan_likelihoods(const struct plan *plan, const struct read_model *model,
                               const struct profile *profile, double *likelihoods,
                               double *log_scale);

/* The log of those likelihoods' mean over the trees that the profile allows. */
double plan_log_mean(const struct plan *plan, enum isa isa, const struct profile *profile,
                     const double *likelihoods);

#endif
