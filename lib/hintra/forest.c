#include "hintra/forest.h"

/* The root, within these nodes, of the tree that has the lowest of them. */
static size_t first_root(const int8_t *parents, node_set nodes)
{
    size_t node = (size_t)__builtin_ctz(nodes);
    while (parents[node] != GERMLINE && nodes & node_bit((size_t)parents[node]))
        node = (size_t)parents[node];
    return node;
}

static node_set subtree_of(const int8_t *parents, node_set nodes, size_t root)
{
    node_set subtree = node_bit(root);
    for (; nodes; nodes &= nodes - 1)
        if (tree_ancestors(parents, (size_t)__builtin_ctz(nodes)) & node_bit(root))
            subtree |= nodes & -nodes;
    return subtree;
}

int forest_compare(const int8_t *a, const int8_t *b, node_set nodes)
{
    if (!nodes)
        return 0;
    const size_t root = first_root(a, nodes), other_root = first_root(b, nodes);
    const node_set tree = subtree_of(a, nodes, root), other = subtree_of(b, nodes, other_root);
    if (tree != other)
        return tree > other ? -1 : 1;
    const int rest = forest_compare(a, b, nodes ^ tree);
    if (rest != 0 || root != other_root)
        return rest != 0 ? rest : root < other_root ? -1 : 1;
    return forest_compare(a, b, tree ^ node_bit(root));
}
