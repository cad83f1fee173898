/* Listing every tree, for checks by brute force. */
#ifndef CLONAL_TESTS_SUPPORT_TREES_H
#define CLONAL_TESTS_SUPPORT_TREES_H

#include "tree/tree.h"

/* The index-th of the tree_count(nodes) trees, by Pruefer's code. */
void tree_from_index(size_t nodes, uint64_t index, int32_t *parent);

#endif
