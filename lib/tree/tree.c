#include "tree/tree.h"

#include <math.h>
#include <string.h>

bool tree_is_valid(size_t nodes, const int32_t *parent)
{
    if (nodes == 0 || nodes > TREE_MAX_NODES || parent[0] != -1)
        return false;
    for (size_t node = 1; node < nodes; node++) {
        size_t at = node;
        for (size_t steps = 0; at != 0; steps++) {
            if (steps == nodes || parent[at] < 0 || (size_t)parent[at] >= nodes)
                return false;
            at = (size_t)parent[at];
        }
    }
    return true;
}

void tree_preorder(size_t nodes, const int32_t *parent, int32_t *order)
{
    int32_t first_child[TREE_MAX_NODES], next_sibling[TREE_MAX_NODES];
    memset(first_child, 0, nodes * sizeof *first_child);
    for (int32_t node = (int32_t)nodes - 1; node > 0; node--) {
        next_sibling[node] = first_child[parent[node]];
        first_child[parent[node]] = node;
    }
    int32_t at = 0;
    for (size_t i = 0; i < nodes; i++) {
        order[i] = at;
        if (first_child[at]) {
            at = first_child[at];
            continue;
        }
        while (at > 0 && !next_sibling[at])
            at = parent[at];
        at = at > 0 ? next_sibling[at] : 0;
    }
}

void tree_subtree_sums(size_t nodes, const int32_t *parent, const double *own, double *subtree)
{
    int32_t order[TREE_MAX_NODES];
    tree_preorder(nodes, parent, order);
    memmove(subtree, own, nodes * sizeof *own);
    for (size_t i = nodes; i-- > 1;)
        subtree[parent[order[i]]] += subtree[order[i]];
}

double tree_own_shares(size_t nodes, const int32_t *parent, const double *subtree, double *own)
{
    memcpy(own, subtree, nodes * sizeof *own);
    for (size_t node = 1; node < nodes; node++)
        own[parent[node]] -= subtree[node];
    double smallest = INFINITY;
    for (size_t node = 0; node < nodes; node++)
        smallest = fmin(smallest, own[node]);
    return smallest;
}

uint64_t tree_count(size_t nodes)
{
    uint64_t count = 1;
    for (size_t i = 2; i < nodes; i++)
        count *= nodes - 1;
    return count;
}
