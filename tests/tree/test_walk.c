/* The search over trees and the draws from them, against a list of every small tree. */
#include "numeric/vector.h"
#include "support/support.h"
#include "support/trees.h"
#include "tree/walk.h"

#include <string.h>

/* Node 1 is the founder. The trees of a code's other values have another, and are skipped. */
enum { NODES = 6, CODES = 625, SAMPLES = 3 };

struct estimates {
    struct walk walk;
    double mean[NODES * SAMPLES], variance[NODES * SAMPLES], slab[SAMPLES];
    float scratch[2048];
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
                          .pure_share = 0.2,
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
        self->mean[s] = 1.2;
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

enum { GRID = 240 };
static const double GRID_STEP = 0.01;

/* The mass of each subtree share on a grid, times the likelihood of the subtree's estimates. */
static void integrate(const struct walk *walk, int32_t node, size_t s, double *mass)
{
    double children[GRID] = {1}, below[GRID], sum[GRID];
    for (int32_t child = 1; child < NODES; child++) {
        if (walk->parent[child] != node)
            continue;
        const size_t factor = (size_t)walk->factor[child];
        integrate(walk, child, s, below);
        memset(sum, 0, sizeof sum);
        for (size_t i = 0; i < GRID; i++)
            for (size_t j = 0; children[i] > 1e-30 && i + factor * j < GRID; j++)
                sum[i + factor * j] += children[i] * below[j];
        memcpy(children, sum, sizeof sum);
    }
    const double absent = node ? walk->absent_share : walk->pure_share,
                 slab = node ? walk->slab[s] : 1;
    const double mean = fmax(walk->mean[(size_t)node * SAMPLES + s], 0),
                 variance = walk->variance[(size_t)node * SAMPLES + s];
    double lower = 0;
    for (size_t i = 0; i < GRID; lower += children[i++]) {
        const double gap = (double)i * GRID_STEP - mean;
        mass[i] =
            (absent * children[i] + (1 - absent) * slab * GRID_STEP * (lower + children[i] / 2)) *
            exp(-gap * gap / variance / 2) / sqrt(2 * M_PI * variance);
    }
}

static double exact_score(const struct walk *walk)
{
    double score = 0, mass[GRID];
    for (size_t s = 0; s < SAMPLES; s++) {
        integrate(walk, 0, s, mass);
        score += log(vector_sum(ISA_BASELINE, GRID, mass));
    }
    return score;
}

/* The messages are Gaussian, so the match is looser for unlikely trees, which are left out. */
START_TEST(a_trees_score_is_its_marginal_likelihood)
{
    struct rng rng = rng_seeded(1, 0);
    double error = 0, trees = 0;
    for (int trial = 0; trial < 6; trial++) {
        struct estimates estimates;
        struct walk *walk = &estimates.walk;
        draw_estimates(&estimates, 0.04, &rng);
        walk->factor[5] = 1 + trial % 2;
        vector_scale(ISA_BASELINE, SAMPLES, 1 / walk->factor[5],
                     estimates.mean + (size_t)5 * SAMPLES);
        start_as_star(walk);
        const double best = walk_search(walk);
        for (size_t code = 0; code < CODES; code++) {
            const double score = visit(walk, code);
            if (score < best - 4)
                continue;
            const double exact = exact_score(walk);
            ck_assert_double_eq_tol(score, exact, 0.7);
            error += fabs(score - exact);
            trees++;
        }
    }
    ck_assert(trees > 20 && error / trees < 0.1);
}
END_TEST

/* Each of 3 and 4 fits in the founder, and both fit in the noisy node 2, but not both in the
 * founder. */
START_TEST(a_noisy_node_holds_no_more_than_its_parent_has)
{
    static const double MEANS[NODES] = {1, 0.6, 0.5, 0.45, 0.45, 0},
                        SDS[NODES] = {0.01, 0.01, 0.4, 0.01, 0.01, 0.01};
    struct rng rng = rng_seeded(5, 0);
    struct estimates estimates;
    struct walk *walk = &estimates.walk;
    draw_estimates(&estimates, 0.01, &rng);
    for (size_t at = 0; at < (size_t)NODES * SAMPLES; at++) {
        estimates.mean[at] = MEANS[at / SAMPLES];
        estimates.variance[at] = pow(SDS[at / SAMPLES], 2);
    }
    memcpy(walk->parent, (const int32_t[NODES]){-1, 0, 1, 2, 3, 1}, NODES * sizeof(int32_t));
    const double nested = walk_begin(walk);
    walk->parent[4] = 2;
    ck_assert_double_lt(walk_begin(walk), nested - 100);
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

SUITE("walk", a_trees_score_is_its_marginal_likelihood,
      a_noisy_node_holds_no_more_than_its_parent_has, the_search_finds_the_best_tree,
      trees_are_drawn_in_proportion_to_their_weights,
      a_node_that_fits_nowhere_leaves_the_tree_unless_it_is_fixed)
