#include "tree/sum_rule.h"

#include "numeric/simd.h"

/* The projection stops when no share moves by more than this, which is far below any error. */
static const double SETTLED = 1e-6;
enum { MOST_CYCLES = 100 };

/* Hildreth's method. Node v's rule has a multiplier, which raises v and lowers its children in
 * proportion to their variances; each is set in turn to the least that satisfies its rule. */
struct projection {
    const double *variance;
    double family_variance[TREE_MAX_NODES];
    double multiplier[TREE_MAX_NODES];
    int32_t first_child[TREE_MAX_NODES], next_sibling[TREE_MAX_NODES];
};

/* Returns by how much the node's own share changed. */
static double satisfy(struct projection *projection, const int32_t *parent, int32_t node,
                      double *own)
{
    const double *variance = projection->variance;
    const double change =
        greater(-own[node] / projection->family_variance[node], -projection->multiplier[node]);
    if (change == 0)
        return 0;
    projection->multiplier[node] += change;
    own[node] += change * projection->family_variance[node];
    if (node > 0)
        own[parent[node]] -= change * variance[node];
    for (int32_t child = projection->first_child[node]; child > 0;
         child = projection->next_sibling[child])
        own[child] -= change * variance[child];
    return fabs(change) * projection->family_variance[node];
}

void sum_rule_project(size_t count, const int32_t *parent, const double *mean,
                      const double *variance, double *own)
{
    const int32_t nodes = (int32_t)count;
    struct projection projection;
    projection.variance = variance;
    for (int32_t node = 0; node < nodes; node++) {
        projection.family_variance[node] = variance[node];
        projection.multiplier[node] = projection.first_child[node] = 0;
    }
    for (int32_t node = 1; node < nodes; node++) {
        projection.family_variance[parent[node]] += variance[node];
        projection.next_sibling[node] = projection.first_child[parent[node]];
        projection.first_child[parent[node]] = node;
    }
    tree_own_shares(count, parent, mean, own);
    double moved = INFINITY;
    for (size_t cycle = 0; cycle < MOST_CYCLES && moved > SETTLED; cycle++) {
        moved = 0;
        for (int32_t node = nodes - 1; node >= 0; node--)
            moved = greater(moved, satisfy(&projection, parent, node, own));
    }
    for (int32_t node = 0; node < nodes; node++)
        own[node] = greater(own[node], 0);
}
