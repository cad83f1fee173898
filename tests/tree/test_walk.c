#include "support/support.h"
#include "support/trees.h"
#include "tree/walk.h"

#include <math.h>

enum { NODES = 5, SAMPLES = 2, CELLS = NODES * SAMPLES };

struct random_shares {
    double mean[CELLS], variance[CELLS];
    struct shares shares;
};

static void draw_shares(struct random_shares *drawn, struct rng *rng, double error)
{
    drawn->shares = (struct shares){NODES, SAMPLES, drawn->mean, drawn->variance};
    for (size_t i = 0; i < CELLS; i++) {
        const size_t node = i / SAMPLES;
        drawn->mean[i] = node < 2 ? 0.9 : 0.6 * rng_uniform(rng);
        drawn->variance[i] = node == 0 ? 0 : pow(error * (0.5 + rng_uniform(rng)), 2);
    }
}

static double distance(const struct shares *shares, const int32_t *parent, const double *own)
{
    double subtree[NODES], sum = 0;
    tree_subtree_sums(NODES, parent, own, subtree);
    for (size_t node = 1; node < NODES; node++)
        sum +=
            pow(subtree[node] - shares->mean[node * SAMPLES], 2) / shares->variance[node * SAMPLES];
    return sum;
}

/* The problem is convex, so it is solved if moving cells between no two nodes helps. */
START_TEST(projection_is_the_nearest_point_that_obeys_the_sum_rule)
{
    struct rng rng = rng_seeded(1, 0);
    for (uint64_t index = 0; index < tree_count(NODES); index++) {
        struct random_shares drawn;
        int32_t parent[NODES];
        double own[NODES], sum = 0;
        draw_shares(&drawn, &rng, 0.05);
        tree_from_index(NODES, index, parent);
        sum_rule_project(&drawn.shares, parent, 0, own);
        const double least = distance(&drawn.shares, parent, own), step = 1e-3;
        for (size_t from = 0; from < NODES; from++) {
            ck_assert_double_ge(own[from], 0);
            sum += own[from];
            for (size_t to = 0; own[from] > step && to < NODES; to++) {
                double moved[NODES];
                for (size_t node = 0; node < NODES; node++)
                    moved[node] = own[node] + step * ((node == to) - (node == from));
                ck_assert_double_ge(distance(&drawn.shares, parent, moved), least - 1e-5);
            }
        }
        ck_assert_double_eq_tol(sum, 0.9, 1e-12);
    }
}
END_TEST

START_TEST(excess_counts_only_what_children_have_too_much)
{
    double mean[] = {1, 0.5, 0.4, 0.4}, variance[] = {0, 0.01, 0.01, 0.01}, scratch[2];
    const struct shares shares = {4, 1, mean, variance};
    const int32_t fork[] = {-1, 0, 1, 1};
    ck_assert_double_eq_tol(sum_rule_excess(&shares, fork, 1, scratch), 0.09 / 0.03 / 2, 1e-12);
    ck_assert_double_eq(sum_rule_excess(&shares, fork, 0, scratch), 0);
    ck_assert_double_eq(sum_rule_excess(&shares, fork, 2, scratch), 0);
}
END_TEST

/* Over the trees with one trunk; the others have next to no weight here. */
static void enumerate_edges(const struct shares *shares, double *edge)
{
    double scratch[2 * SAMPLES], total = 0;
    for (uint64_t index = 0; index < tree_count(NODES); index++) {
        int32_t parent[NODES];
        tree_from_index(NODES, index, parent);
        const double weight = exp(walk_log_posterior(shares, parent, scratch));
        total += weight;
        for (size_t node = 1; node < NODES; node++)
            edge[node * NODES + (size_t)parent[node]] += weight;
    }
    for (size_t i = 0; i < (size_t)NODES * NODES; i++)
        edge[i] /= total;
}

START_TEST(walk_matches_the_enumerated_posterior)
{
    struct rng rng = rng_seeded(2, 0);
    for (int trial = 0; trial < 10; trial++) {
        struct random_shares drawn;
        struct pool pool = {0};
        struct tree_posterior posterior;
        int32_t parent[NODES];
        double scratch[2 * SAMPLES], exact[NODES * NODES] = {0}, total = 0;
        draw_shares(&drawn, &rng, 0.12);
        enumerate_edges(&drawn.shares, exact);
        walk_start(&drawn.shares, parent, scratch);
        ASSERT_OK(walk_trees(&drawn.shares, parent, false, &rng, &pool, &posterior));
        for (size_t i = NODES; i < (size_t)NODES * NODES; i++)
            ck_assert_double_eq_tol(posterior.edge[i], exact[i], 0.1);
        for (size_t t = 0; t < posterior.count; t++) {
            ck_assert(tree_is_valid(NODES, posterior.trees[t].parent));
            total += posterior.trees[t].weight;
        }
        ck_assert_double_eq_tol(total, 1, 1e-9);
        pool_release(&pool);
    }
}
END_TEST

START_TEST(many_samples_reveal_a_large_tree)
{
    enum { LARGE = 41, MANY = 50 };
    static double mean[LARGE * MANY], variance[LARGE * MANY];
    struct rng rng = rng_seeded(3, 0);
    int32_t truth[LARGE] = {-1, 0}, found[LARGE] = {-1};
    for (size_t node = 2; node < LARGE; node++) {
        truth[node] = 1 + (int32_t)rng_below(&rng, node - 1);
        found[node] = 1;
    }
    for (size_t s = 0; s < MANY; s++) {
        double own[LARGE], subtree[LARGE];
        rng_dirichlet(&rng, 0.2, LARGE, own);
        tree_subtree_sums(LARGE, truth, own, subtree);
        for (size_t node = 0; node < LARGE; node++) {
            mean[node * MANY + s] = subtree[node];
            variance[node * MANY + s] = node > 0 ? 1e-5 : 0;
        }
    }
    const struct shares shares = {LARGE, MANY, mean, variance};
    double scratch[2 * MANY];
    walk_start(&shares, found, scratch);
    ASSERT_OK(walk_choose(&shares, found, &rng));
    ck_assert_mem_eq(found, truth, sizeof truth);
}
END_TEST

SUITE("walk", projection_is_the_nearest_point_that_obeys_the_sum_rule,
      excess_counts_only_what_children_have_too_much, walk_matches_the_enumerated_posterior,
      many_samples_reveal_a_large_tree)
