#include "support/trees.h"

#include <string.h>

/* The index's digits in base n are the parents of the smallest leaf as each is removed in turn. */
void tree_from_index(size_t nodes, uint64_t index, int32_t *parent)
{
    int32_t code[TREE_MAX_NODES], children[TREE_MAX_NODES];
    const size_t n = nodes - 1;
    memset(children, 0, nodes * sizeof *children);
    for (size_t i = 0; i < n; i++, index /= n)
        children[code[i] = i + 1 < n ? (int32_t)(1 + index % n) : 0]++;
    parent[0] = -1;
    for (size_t i = 0; i < n; i++) {
        size_t leaf = 1;
        while (leaf < n && children[leaf] != 0)
            leaf++;
        parent[leaf] = code[i];
        children[leaf] = -1;
        children[code[i]]--;
    }
}
