/* Every tree on a few nodes, and a list of operations that gives all their likelihoods
 * (equation 9) without enumerating theta. For a node v with children c1, c2, ...
 *
 *     f_v(theta) = lik_v(theta) (f_c1 * f_c2 * ... * own)(theta)
 *     L(T) = sum over theta of root(theta) (f_r1 * f_r2 * ...)(theta)
 *
 * where * is convolution and r1, r2, ... are the germline's children. The paper allows one of those
 * and the default any number. By default an only child may also be tied, that is, in its parent's
 * clone in every sample; then f_v = lik_v f_c N_m / N_(m - 1).
 *
 * Small subtrees are made once, from the leaves up. The rest of a tree is folded into one curve
 * from the germline down, so that a whole tree costs one dot product.
 */
#ifndef CLONAL_HINTRA_PLAN_H
#define CLONAL_HINTRA_PLAN_H

#include "hintra/theta.h"

enum { MAX_TIED_NODES = 7 }; /* Seven nodes have 2.5 million forests with ties. */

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

/* One way to tie a tree's only children to their parents. */
struct tying {
    uint32_t tree;
    uint8_t ties, tied,
        apart; /* The set of tied nodes, their count, and the other only children's. */
};

enum operation_kind { OPERATION_MULTIPLY, OPERATION_CONVOLVE, OPERATION_CORRELATE, OPERATION_DOT };

/* Curves are numbered, starting with one sample's of the grid. A dot takes `count` curves from `a`
 * on, and gives as many values from `out` on. */
struct operation {
    enum operation_kind kind;
    uint32_t a, b, out, count;
};

struct plan {
    struct tree_list trees;
    struct names numbers; /* Of the trees, by their parents; the default's alone. */
    struct tying *tyings; /* One for each value. NULL for the paper, whose values are its trees. */
    struct operation *operations;
    size_t value_count, tying_capacity, operation_count, operation_capacity, curve_count;
    struct pool pool;
};

/* n^(n - 1) for the paper, and (n + 1)^(n - 1) by default. */
size_t plan_tree_count(size_t nodes, bool paper);

/* Makes a zeroed plan for 1 to MAX_EXACT_NODES nodes, or by default to MAX_TIED_NODES, and leaves
 * one already made as it is. */
clonal_status plan_prepare(struct plan *plan, size_t nodes, bool paper);
void plan_release(struct plan *plan);

#endif
