/* The projection onto the sum rule, against non-negative least squares on the own shares. */
#include "base/rng.h"
#include "numeric/nnls.h"
#include "support/support.h"
#include "support/trees.h"
#include "tree/sum_rule.h"

#include <math.h>

enum { NODES = 7 };

/* A subtree's share is the sum of its nodes' own, which are not negative. */
static void least_squares(const int32_t *parent, const double *mean, const double *variance,
                          double *own)
{
    double hessian[NODES * NODES] = {0}, slope[NODES] = {0}, scratch[NODES * NODES];
    for (int32_t i = 0; i < NODES; i++)
        for (int32_t top = i; top >= 0; top = parent[top]) {
            slope[i] -= mean[top] / variance[top];
            for (int32_t j = 0; j < NODES; j++)
                hessian[i * NODES + j] += tree_is_within(parent, j, top) / variance[top];
        }
    nnls_solve(NODES, hessian, slope, (const double[NODES]){0}, scratch, own);
}

/* In odd trials the root is exact, which least squares stands in for by a small variance. */
START_TEST(the_projection_is_the_weighted_least_squares_fit)
{
    struct rng rng = rng_seeded(1, 0);
    size_t zeros = 0;
    for (int trial = 0; trial < 300; trial++) {
        int32_t parent[NODES];
        double mean[NODES], variance[NODES], own[NODES], expected[NODES] = {0};
        tree_from_index(NODES, rng_below(&rng, tree_count(NODES)), parent);
        for (size_t k = 0; k < NODES; k++) {
            mean[k] = k ? 1.3 * rng_uniform(&rng) - 0.1 : 1;
            variance[k] = 0.001 * exp(2 * rng_uniform(&rng));
        }
        variance[0] = trial % 2 ? 1e-9 : variance[0];
        least_squares(parent, mean, variance, expected);
        variance[0] = trial % 2 ? 0 : variance[0];
        sum_rule_project(NODES, parent, mean, variance, own);
        for (size_t k = 0; k < NODES; k++) {
            ck_assert_double_eq_tol(own[k], expected[k], 1e-3);
            zeros += expected[k] == 0;
        }
    }
    ck_assert_uint_gt(zeros, 500);
}
END_TEST

SUITE("sum rule", the_projection_is_the_weighted_least_squares_fit)
