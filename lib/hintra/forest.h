/* A tumour's tree as an array of parents. The germline is no node, so it may be a forest. */
#ifndef CLONAL_HINTRA_FOREST_H
#define CLONAL_HINTRA_FOREST_H

#include <stddef.h>
#include <stdint.h>

enum { MAX_GENES = 30 }; /* A set of nodes fits one word. */
enum { GERMLINE = -1 };  /* A root's parent. */

/* A bit for each node. */
typedef uint32_t node_set;

static inline node_set node_bit(size_t node)
{
    return (node_set)1 << node;
}

static inline size_t node_set_size(node_set nodes)
{
    return (size_t)__builtin_popcount(nodes);
}

struct weighted_tree {
    double weight;
    node_set ties; /* The nodes that are in their parent's clone. Each is an only child. */
    int8_t parents[MAX_GENES];
};

static inline node_set tree_ancestors(const int8_t *parents, size_t node)
{
    node_set ancestors = 0;
    for (int8_t above = parents[node]; above != GERMLINE; above = parents[above])
        ancestors |= node_bit((size_t)above);
    return ancestors;
}

/* The nodes that have a parent and no sibling. */
static inline node_set tree_only_children(const int8_t *parents, size_t nodes)
{
    node_set once = 0, twice = 1, only = 0; /* Of parents, with the germline at bit 0. */
    for (size_t node = 0; node < nodes; node++) {
        twice |= once & node_bit((size_t)(parents[node] + 1));
        once |= node_bit((size_t)(parents[node] + 1));
    }
    for (size_t node = 0; node < nodes; node++)
        only |= (~twice >> (parents[node] + 1) & 1) << node;
    return only;
}

/* A fixed order of the forests on these nodes, as for qsort, to choose between equally likely ones.
 */
int forest_compare(const int8_t *a, const int8_t *b, node_set nodes);

#endif
