/* Trees judged by noisy estimates of each node's subtree share, in several samples. */
#ifndef CLONAL_TREE_SUM_RULE_H
#define CLONAL_TREE_SUM_RULE_H

#include "tree/tree.h"

/* Both arrays are [node * samples + sample]. The root's mean is the most that its children can
 * share. Every variance but the root's is above zero. */
struct shares {
    size_t nodes, samples;
    double *mean, *variance;
};

/* Half the sum, over the samples, of the squared number of SDs by which a node's children exceed
 * it. `scratch` has room for two numbers a sample. */
double sum_rule_excess(const struct shares *shares, const int32_t *parent, int32_t node,
                       double *scratch);

/* The own shares that obey the sum rule and lie nearest to one sample's estimates, by weighted
 * least squares. They sum to the root's mean. */
void sum_rule_project(const struct shares *shares, const int32_t *parent, size_t sample,
                      double *own);

#endif
