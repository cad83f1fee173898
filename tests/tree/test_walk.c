/* The search over trees and the draws from them, against a list of every small tree. */
#include "support/support.h"
#include "support/trees.h"
#include "tree/walk.h"

#include <string.h>

/* Node 1 is the founder. The trees of a code's other values have another, and are skipped. */
enum { NODES = 6, CODES = 625, SAMPLES = 3 };

struct estimates {
    struct walk walk;
    double mean[NODES * SAMPLES], variance[NODES * SAMPLES], slab[SAMPLES];
    float scratch[512];
};

static void draw_estimates(struct estimates *self, double sd, struct rng *rng)
{
    struct walk *walk = &self->walk;
    int32_t parent[NODES] = {-1, 0};
    ck_assert_uint_le(walk_scratch_size(NODES, SAMPLES), sizeof self->scratch / sizeof(float));
    *walk = (struct walk){.isa = isa_detect(),
                          .nodes = NODES,
                          .samples = SAMPLES,
                          .mean = self->mean,
                          .variance = self->variance,
                          .slab = self->slab,
                          .absent_share = 0.4,
                          .scratch = self->scratch};
    for (size_t k = 1; k < NODES; k++) {
        parent[k] = k > 1 ? 1 + (int32_t)rng_below(rng, k - 1) : 0;
        walk->factor[k] = 1;
        walk->detached[k] = -INFINITY;
    }
    for (size_t s = 0; s < SAMPLES; s++) {
        double own[NODES], subtree[NODES];
        for (size_t k = 0; k < NODES; k++)
            own[k] = rng_uniform(rng) < walk->absent_share ? 0 : 0.3 * rng_uniform(rng);
        tree_subtree_sums(NODES, parent, own, subtree);
        for (size_t k = 0; k < NODES; k++) {
            self->mean[k * SAMPLES + s] = subtree[k] + sd * rng_normal(rng);
            self->variance[k * SAMPLES + s] = sd * sd;
        }
        self->slab[s] = 1 / 0.3;
    }
}

/* Puts the walk at a tree, and returns its score. */
static double visit(struct walk *walk, size_t code)
{
    tree_from_index(NODES, code, walk->parent);
    return walk->parent[1] == 0 ? walk_begin(walk) : -INFINITY;
}

static void start_as_star(struct walk *walk)
{
    memcpy(walk->parent, (const int32_t[NODES]){-1, 0, 1, 1, 1, 1}, NODES * sizeof(int32_t));
    walk_begin(walk);
}

static size_t digits_of(const int32_t *parent)
{
    size_t digits = 0;
    for (size_t k = 2; k < NODES; k++)
        digits = digits * (NODES - 1) + (size_t)parent[k] - 1;
    return digits;
}

/* Where every node is surely present, the difference from its children is normal. */
static double exact_score(const struct walk *walk)
{
    double score = 0;
    for (size_t at = SAMPLES; at < (size_t)NODES * SAMPLES; at++) {
        double own = walk->mean[at], variance = walk->variance[at];
        for (size_t child = 1; child < NODES; child++)
            if (walk->parent[child] == (int32_t)(at / SAMPLES)) {
                own -= walk->factor[child] * walk->mean[child * SAMPLES + at % SAMPLES];
                variance +=
                    pow(walk->factor[child], 2) * walk->variance[child * SAMPLES + at % SAMPLES];
            }
        score +=
            log(walk->absent_share * exp(-own * own / variance / 2) / sqrt(2 * M_PI * variance) +
                (1 - walk->absent_share) * walk->slab[at % SAMPLES] *
                    erfc(-own / sqrt(2 * variance)) / 2);
    }
    return score;
}

START_TEST(a_trees_score_is_its_marginal_likelihood)
{
    struct rng rng = rng_seeded(1, 0);
    struct estimates estimates;
    struct walk *walk = &estimates.walk;
    draw_estimates(&estimates, 0.03, &rng);
    for (size_t at = SAMPLES; at < (size_t)NODES * SAMPLES; at++)
        estimates.mean[at] = (at / SAMPLES == 1 ? 0.9 : 0.25) + 0.2 * rng_uniform(&rng);
    walk->factor[3] = 2;
    for (size_t code = 0; code < CODES; code++) {
        const double score = visit(walk, code);
        if (isfinite(score))
            ck_assert_double_eq_tol(score, exact_score(walk), 0.15);
    }
}
END_TEST

START_TEST(the_search_finds_the_best_tree)
{
    struct rng rng = rng_seeded(2, 0);
    size_t found = 0;
    for (int trial = 0; trial < 200; trial++) {
        struct estimates estimates;
        struct walk *walk = &estimates.walk;
        double best = -INFINITY;
        draw_estimates(&estimates, 0.01, &rng);
        for (size_t code = 0; code < CODES; code++)
            best = fmax(best, visit(walk, code));
        start_as_star(walk);
        const double score = walk_search(walk);
        ck_assert(tree_is_valid(NODES, walk->parent) && walk->parent[1] == 0);
        ck_assert_double_eq_tol(score, walk_begin(walk), 1e-3);
        found += score > best - 0.1;
    }
    ck_assert_uint_ge(found, 190);
}
END_TEST

/* The total variation between the draws and the posterior. A fixed node 5 stays under node 1. */
static double distance_of_draws(struct walk *walk, struct rng *rng)
{
    enum { DRAWS = 20000 };
    double weight[CODES] = {0}, drawn[CODES] = {0}, sum = 0, distance = 0, most = 0;
    for (size_t code = 0; code < CODES; code++) {
        const double score = visit(walk, code);
        if (isfinite(score) && (!walk->fixed[5] || walk->parent[5] == 1))
            sum += weight[digits_of(walk->parent)] = exp(score);
    }
    start_as_star(walk);
    for (int draw = 0; draw < DRAWS; draw++) {
        walk_draw(walk, rng);
        drawn[digits_of(walk->parent)]++;
    }
    for (size_t i = 0; i < CODES; i++) {
        distance += fabs(drawn[i] / DRAWS - weight[i] / sum) / 2;
        most = fmax(most, weight[i] / sum);
    }
    ck_assert_double_lt(most, 0.8);
    return distance;
}

START_TEST(trees_are_drawn_in_proportion_to_their_weights)
{
    struct rng rng = rng_seeded(3, 0);
    for (int trial = 0; trial < 6; trial++) {
        struct estimates estimates;
        draw_estimates(&estimates, 0.1, &rng);
        estimates.walk.fixed[5] = trial % 2;
        ck_assert_double_lt(distance_of_draws(&estimates.walk, &rng), 0.035);
    }
}
END_TEST

START_TEST(a_node_that_fits_nowhere_leaves_the_tree_unless_it_is_fixed)
{
    struct rng rng = rng_seeded(4, 0);
    struct estimates estimates;
    struct walk *walk = &estimates.walk;
    draw_estimates(&estimates, 0.01, &rng);
    estimates.mean[(size_t)5 * SAMPLES] = 2;
    for (size_t k = 2; k < NODES; k++)
        walk->detached[k] = -30;
    for (int fixed = 0; fixed < 2; fixed++) {
        walk->fixed[5] = fixed;
        start_as_star(walk);
        walk_search(walk);
        ck_assert_int_eq(walk->parent[5], fixed ? 1 : TREE_DETACHED);
        ck_assert(fixed || tree_is_valid(NODES - 1, walk->parent));
    }
}
END_TEST

SUITE("walk", a_trees_score_is_its_marginal_likelihood, the_search_finds_the_best_tree,
      trees_are_drawn_in_proportion_to_their_weights,
      a_node_that_fits_nowhere_leaves_the_tree_unless_it_is_fixed)
