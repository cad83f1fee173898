#include "fhmm/genome/shape.h"

#include "numeric/simd.h"
#include "tree/tree.h"

#include <string.h>

/* Sorts the nodes after the first by their summed fractions, largest first, keeping ties in order.
 */
static void order_by_size(size_t samples, size_t nodes, const double *fractions, int32_t *order)
{
    double size[LINEAGE_MAX_NODES] = {0};
    for (size_t sample = 0; sample < samples; sample++)
        for (size_t node = 0; node < nodes; node++)
            size[node] += fractions[sample * nodes + node];
    for (size_t i = 2; i < nodes; i++) {
        const int32_t node = order[i];
        size_t at = i;
        for (; at > 1 && size[order[at - 1]] < size[node]; at--)
            order[at] = order[at - 1];
        order[at] = node;
    }
}

static void permute(size_t rows, size_t nodes, const int32_t *order, double *values)
{
    for (size_t row = 0; row < rows; row++) {
        double old[LINEAGE_MAX_NODES];
        memcpy(old, values + row * nodes, nodes * sizeof *old);
        for (size_t node = 0; node < nodes; node++)
            values[row * nodes + node] = old[order[node]];
    }
}

/* `own` holds what each earlier clone has left. Ties go to the oldest, as forks are the likelier.
 */
static int32_t roomiest_parent(size_t samples, size_t nodes, const double *own, size_t clone)
{
    int32_t best = 0;
    double least = INFINITY;
    for (size_t parent = 1; parent < clone; parent++) {
        double excess = 0;
        for (size_t sample = 0; sample < samples; sample++)
            excess += greater(own[sample * nodes + clone] - own[sample * nodes + parent], 0);
        if (excess < least) {
            least = excess;
            best = (int32_t)parent;
        }
    }
    return best;
}

void shape_from_fractions(struct lineage *lineage, size_t clones, double *fractions)
{
    const size_t nodes = clones + 1, samples = lineage->samples;
    int32_t order[LINEAGE_MAX_NODES], parent[LINEAGE_MAX_NODES] = {-1};
    for (size_t node = 0; node < nodes; node++)
        order[node] = (int32_t)node;
    order_by_size(samples, nodes, fractions, order);
    permute(samples, nodes, order, fractions);
    double *own = memcpy(lineage->phi, fractions, samples * nodes * sizeof *own);
    for (size_t clone = 1; clone < nodes; clone++) {
        parent[clone] = roomiest_parent(samples, nodes, own, clone);
        for (size_t sample = 0; sample < samples; sample++)
            own[sample * nodes + (size_t)parent[clone]] -= own[sample * nodes + clone];
    }
    lineage_set_tree(lineage, clones, parent, own);
    shape_set_fractions(lineage, fractions);
}

/* Parents come first, and children that ask for too much shrink together. */
double shape_set_fractions(struct lineage *lineage, const double *fractions)
{
    const size_t nodes = lineage->clones + 1;
    double worst = 0;
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        double fraction[LINEAGE_MAX_NODES] = {1}, asked[LINEAGE_MAX_NODES] = {0};
        double *phi = lineage_phi(lineage, sample);
        for (size_t clone = 1; clone < nodes; clone++) {
            fraction[clone] = greater(fractions[sample * nodes + clone], 0);
            asked[lineage->parent[clone]] += fraction[clone];
        }
        for (size_t clone = 1; clone < nodes; clone++) {
            const int32_t parent = lineage->parent[clone];
            worst = greater(asked[parent] - fraction[parent], worst);
            if (asked[parent] > fraction[parent])
                fraction[clone] *= fraction[parent] / asked[parent];
        }
        tree_own_shares(nodes, lineage->parent, fraction, phi);
        for (size_t node = 0; node < nodes; node++)
            phi[node] = greater(phi[node], 0);
    }
    return worst;
}

void shape_sort(struct lineage *lineage, double *scratch)
{
    const size_t nodes = lineage->clones + 1;
    int32_t order[LINEAGE_MAX_NODES], number[LINEAGE_MAX_NODES], parent[LINEAGE_MAX_NODES];
    tree_preorder(nodes, lineage->parent, order);
    lineage_fractions(lineage, scratch);
    order_by_size(lineage->samples, nodes, scratch, order);
    for (size_t node = 0; node < nodes; node++)
        number[order[node]] = (int32_t)node;
    memcpy(parent, lineage->parent, sizeof parent);
    for (size_t node = 1; node < nodes; node++)
        lineage->parent[node] = number[parent[order[node]]];
    permute(lineage->samples, nodes, order, lineage->phi);
    permute(1, nodes, order, lineage->rate);
}

bool shape_is_sorted(const struct lineage *lineage)
{
    bool sorted = true;
    for (int32_t clone = 1; clone <= (int32_t)lineage->clones; clone++)
        sorted &= lineage->parent[clone] < clone && (lineage->parent[clone] == 0) == (clone == 1);
    return sorted;
}

double shape_distance(const struct lineage *a, const struct lineage *b)
{
    if (a->clones != b->clones || a->doubled != b->doubled ||
        memcmp(a->parent, b->parent, (a->clones + 1) * sizeof *a->parent) != 0)
        return INFINITY;
    double distance = 0;
    for (size_t i = 0; i < a->samples * (a->clones + 1); i++)
        distance = greater(fabs(a->phi[i] - b->phi[i]), distance);
    for (size_t sample = 0; sample < a->samples; sample++) {
        const double gap = a->calibration[sample].offset - b->calibration[sample].offset;
        distance = greater(fabs(gap) / 2, distance); /* Offsets move about twice as far. */
    }
    return distance;
}
