/* The sum rule: a node's subtree holds at least as much as its children's together. */
#ifndef CLONAL_TREE_SUM_RULE_H
#define CLONAL_TREE_SUM_RULE_H

#include "tree/tree.h"

/* The own shares that obey the rule and lie nearest to estimates of the subtree shares, by weighted
 * least squares. The root's variance may be zero, and the others' may not. */
void sum_rule_project(size_t count, const int32_t *parent, const double *mean,
                      const double *variance, double *own);

#endif
