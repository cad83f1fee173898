/* Rooted trees as parent arrays. Node 0 is the root (the normal cells, or the germline), and
 * parent[0] is -1. `nodes` counts it. A parent's number need not be below its child's. */
#ifndef CLONAL_TREE_TREE_H
#define CLONAL_TREE_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TREE_MAX_NODES = 384 };

/* The parent of a node that has no place on the tree, where that is allowed. */
enum { TREE_DETACHED = -2 };

/* Whether every node leads to the root. */
bool tree_is_valid(size_t nodes, const int32_t *parent);

/* Whether `node` is `top` or descends from it. */
static inline bool tree_is_within(const int32_t *parent, int32_t node, int32_t top)
{
    while (node >= 0 && node != top)
        node = parent[node];
    return node == top;
}

/* Lists the nodes depth first, each before its children, and siblings by number. */
void tree_preorder(size_t nodes, const int32_t *parent, int32_t *order);

/* Each node's own share plus its descendants'. */
void tree_subtree_sums(size_t nodes, const int32_t *parent, const double *own, double *subtree);

/* The inverse. The sum rule holds where no own share is negative; returns the smallest. */
double tree_own_shares(size_t nodes, const int32_t *parent, const double *subtree, double *own);

/* The number of trees in which the root has exactly one child: n^(n-1), for n = nodes - 1 up to 16.
 */
uint64_t tree_count(size_t nodes);

#endif
