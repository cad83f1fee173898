#include "tree/sum_rule.h"

#include "numeric/simd.h"

/* The projection stops when no share moves by more than this, which is far below any error. */
static const double SETTLED = 1e-7;
enum { MOST_CYCLES = 400 };

double sum_rule_excess(const struct shares *shares, const int32_t *parent, int32_t node,
                       double *scratch)
{
    const size_t samples = shares->samples;
    double *excess = scratch, *variance = scratch + samples, sum = 0;
    const double *from_mean = shares->mean + (size_t)node * samples;
    const double *from_variance = shares->variance + (size_t)node * samples;
    double sign = -1;
    for (size_t child = 1; child < shares->nodes; child++) {
        if (parent[child] != node)
            continue;
#pragma omp simd
        for (size_t s = 0; s < samples; s++) {
            excess[s] = sign * from_mean[s] + shares->mean[child * samples + s];
            variance[s] = from_variance[s] + shares->variance[child * samples + s];
        }
        from_mean = excess;
        from_variance = variance;
        sign = 1;
    }
    if (sign < 0)
        return 0;
#pragma omp simd reduction(+ : sum)
    for (size_t s = 0; s < samples; s++)
        sum += greater(excess[s], 0) * excess[s] / variance[s];
    return sum / 2;
}

/* Hildreth's method. Node v's rule has a multiplier, which raises v and lowers its children in
 * proportion to their variances; each is set in turn to the least that satisfies its rule. */
struct projection {
    double variance[TREE_MAX_NODES], family_variance[TREE_MAX_NODES];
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

void sum_rule_project(const struct shares *shares, const int32_t *parent, size_t sample,
                      double *own)
{
    const int32_t nodes = (int32_t)shares->nodes;
    struct projection projection = {0};
    double mean[TREE_MAX_NODES] = {shares->mean[sample]};
    for (int32_t node = 1; node < nodes; node++) {
        const double variance = shares->variance[(size_t)node * shares->samples + sample];
        mean[node] = shares->mean[(size_t)node * shares->samples + sample];
        projection.variance[node] = variance;
        projection.family_variance[node] += variance;
        projection.family_variance[parent[node]] += variance;
        projection.next_sibling[node] = projection.first_child[parent[node]];
        projection.first_child[parent[node]] = node;
    }
    tree_own_shares(shares->nodes, parent, mean, own);
    double moved = INFINITY, sum = 0;
    for (size_t cycle = 0; cycle < MOST_CYCLES && moved > SETTLED; cycle++) {
        moved = 0;
        for (int32_t node = nodes - 1; node >= 0; node--)
            moved = greater(moved, satisfy(&projection, parent, node, own));
    }
    for (int32_t node = 0; node < nodes; node++)
        sum += own[node] = greater(own[node], 0);
    for (int32_t node = 0; node < nodes; node++)
        own[node] = sum > 0 ? own[node] * mean[0] / sum : 0;
}
