/* Simulated cohorts, against the paper's descriptions. */
#include "simulate/simulated.h"
#include "support/support.h"
#include "support/trees.h"

#include <string.h>

/* How many trees obey the sum rule, by trying them all on deep counts. */
static size_t trees_that_fit(size_t nodes, const struct drawn_reading *readings)
{
    double fraction[MOST_TRUE_GENES + 1] = {2}, own[MOST_TRUE_GENES + 1];
    int32_t parent[MOST_TRUE_GENES + 1];
    size_t fits = 0;
    for (size_t node = 1; node < nodes; node++)
        fraction[node] = 2 * readings[node - 1].alt / 1e7;
    for (uint64_t index = 0; index < tree_count(nodes); index++) {
        tree_from_index(nodes, index, parent);
        fits += tree_own_shares(nodes, parent, fraction, own) >= 0;
    }
    return fits;
}

START_TEST(ambiguity_is_the_share_of_tumours_that_fit_several_trees)
{
    scenario_draw *const draws[] = {draw_hintra_chain, draw_hintra_b};
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        struct truth truth =
            truth_of(draws[i], "tumour-count=1000 sample-count=2 coverage=10000000 ambiguity=0.2");
        const size_t nodes = truth.cohort.trees[0].nodes;
        double ambiguous = 0, mixed = 0;
        for (size_t tumour = 0; tumour < 1000; tumour++) {
            const struct drawn_reading *readings = truth.cohort.readings + tumour * 2 * (nodes - 1);
            const bool first = trees_that_fit(nodes, readings) > 1;
            ambiguous += first;
            mixed += first != (trees_that_fit(nodes, readings + nodes - 1) > 1);
        }
        ck_assert_double_eq_tol(ambiguous, 200, 45);
        ck_assert_double_lt(mixed, 15);
        pool_release(&truth.pool);
    }
}
END_TEST

START_TEST(scenario_a_moves_one_gene_with_the_trunk)
{
    struct truth truth = truth_of(draw_hintra_a, "");
    const struct gene_tree *trees = truth.cohort.trees, *first = trees, *second = trees + 35;
    for (size_t i = 0; i < 50; i++)
        ck_assert_mem_eq(trees[i].gene, i < 35 ? first->gene : second->gene, sizeof first->gene);
    ck_assert_int_ne(first->gene[1], second->gene[1]);
    ck_assert_mem_eq(first->gene + 2, second->gene + 2, 3 * sizeof(int32_t));
    ck_assert_int_ne(first->parent[4], second->parent[4]);
    pool_release(&truth.pool);
}
END_TEST

START_TEST(half_of_each_new_combination_is_new)
{
    struct truth truth = truth_of(draw_hintra_chain, "combinations=5 chain-length=6");
    bool used[6 + 4 * 3 + 1] = {0};
    for (size_t i = 0; i < 50; i++) {
        size_t fresh = 0;
        for (size_t node = 1; node <= 6; node++) {
            fresh += !used[truth.cohort.trees[i].gene[node]];
            used[truth.cohort.trees[i].gene[node]] = true;
        }
        ck_assert_uint_eq(fresh, i == 0 ? 6 : i < 5 ? 3 : 0);
    }
    pool_release(&truth.pool);
}
END_TEST

START_TEST(varied_trees_have_one_trunk_and_distinct_genes)
{
    struct truth truth =
        truth_of(draw_varied_cohort, "tumour-count=400 gene-count=30 fewest-genes=1 most-genes=30");
    size_t faults = 0, sizes[MOST_TRUE_GENES + 1] = {0};
    for (size_t i = 0; i < 400; i++) {
        const struct gene_tree *tree = &truth.cohort.trees[i];
        bool used[31] = {true};
        sizes[tree->nodes - 1]++;
        faults += !tree_is_valid(tree->nodes, tree->parent);
        for (size_t node = 1; node < tree->nodes; node++) {
            faults += used[tree->gene[node]] || (tree->parent[node] == 0) != (node == 1);
            used[tree->gene[node]] = true;
        }
    }
    ck_assert_uint_eq(faults, 0);
    ck_assert(sizes[0] == 0 && sizes[1] > 0 && sizes[30] > 0);
    pool_release(&truth.pool);
}
END_TEST

START_TEST(every_mutation_has_a_variant_read_however_shallow)
{
    clonal_table *sites = simulated_table("scenario=cohort coverage=1 fraction-noise=1", "sites");
    for (size_t row = 0; row < clonal_table_row_count(sites); row++)
        ck_assert_int_eq(clonal_table_integers(sites, "alt_counts")[row], 1);
    clonal_table_finalize(sites);
}
END_TEST

SUITE("simulated cohorts", ambiguity_is_the_share_of_tumours_that_fit_several_trees,
      scenario_a_moves_one_gene_with_the_trunk, half_of_each_new_combination_is_new,
      varied_trees_have_one_trunk_and_distinct_genes,
      every_mutation_has_a_variant_read_however_shallow)
