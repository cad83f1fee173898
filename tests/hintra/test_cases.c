/* Cohorts on which an order is easily invented. */
#include "hintra/cohorts.h"

#include <stdlib.h>
#include <string.h>

static clonal_cohort *fitted_case(const char *name)
{
    char path[256];
    clonal_cohort *cohort;
    text_format(path, sizeof path, "tests/hintra/cases/%s.tsv.gz", name);
    ASSERT_OK(try_cohort(&cohort, "", path));
    return fitted(cohort);
}

/* The pairs whose interval lies above a half. */
static size_t count_calls(clonal_cohort *cohort)
{
    clonal_table *orders;
    size_t calls = 0;
    ASSERT_OK(clonal_cohort_table(cohort, "orders", &orders));
    for (size_t row = 0; row < clonal_table_row_count(orders); row++)
        calls += clonal_table_reals(orders, "low")[row] > 0.5;
    clonal_table_finalize(orders);
    return calls;
}

START_TEST(depth_is_no_order)
{
    clonal_cohort *cohort = fitted_case("equal_vaf_unequal_depth");
    ck_assert_uint_eq(count_calls(cohort), 0);
    ck_assert_double_gt(cohort_cell(cohort, "orders", "same_node", "first=A second=B"), 48);
    ck_assert_double_eq_tol(
        cohort_cell(cohort, "edges", "probability", "tumour_id=T0 gene=B parent=A"), 0.5, 0.1);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(clonal_drivers_have_no_order)
{
    clonal_cohort *cohort = fitted_case("all_clonal");
    ck_assert_uint_eq(count_calls(cohort), 0);
    ck_assert_double_lt(fabs(summary_number(cohort, "held_out_gain_from_trees")), 3);
    ck_assert_double_gt(summary_number(cohort, "same_clone_rate"), 0.95);
    ck_assert_double_gt(cohort_cell(cohort, "ranking", "clonal", "gene=G1"), 0.95);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(a_stated_deletion_is_no_order)
{
    clonal_cohort *cohort = fitted_case("deletion_cn_only");
    ck_assert_double_lt(cohort_cell(cohort, "ranking", "low", "gene=G0"), 0.5);
    ck_assert_double_gt(cohort_cell(cohort, "ranking", "high", "gene=G0"), 0.5);
    ck_assert_uint_le(count_calls(cohort), 1);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(genes_that_never_share_a_sample_are_apart)
{
    clonal_cohort *cohort = fitted_case("private");
    ck_assert_double_gt(cohort_cell(cohort, "orders", "apart", "first=G2 second=G3"), 39);
    ck_assert_double_gt(cohort_cell(cohort, "orders", "low", "first=G1 second=G2"), 0.8);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(crossing_genes_are_two_roots)
{
    clonal_cohort *cohort = fitted_case("two_roots");
    ck_assert_double_gt(cohort_cell(cohort, "trees", "probability", "gene=A parent=germline"), 0.6);
    ck_assert_double_gt(cohort_cell(cohort, "trees", "probability", "gene=B parent=germline"), 0.6);
    ck_assert_double_lt(cohort_cell(cohort, "orders", "before", "first=A second=B"), 0.2);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(a_hypermutator_stops_nothing)
{
    clonal_cohort *cohort = fitted_case("one_hypermutator");
    ck_assert_double_eq(cohort_cell(cohort, "tumours", "genes", "tumour_id=H"), MAX_GENES);
    ck_assert_double_eq(cohort_cell(cohort, "tumours", "genes_left_out", "tumour_id=H"), 1);
    ck_assert_double_gt(cohort_cell(cohort, "trees", "probability", "tumour_id=T0 gene=G12"), 0);
    ck_assert_ptr_nonnull(strstr(cohort_text(cohort, "warnings"), "'H'"));
    clonal_cohort_finalize(cohort);
}
END_TEST

/* Both genes are clonal in every tumour, and one has mostly lost its other allele. */
START_TEST(loh_is_no_order)
{
    struct rng rng = rng_seeded(3, 0);
    struct buffer text = {0};
    buffer_add_text(&text, "tumour_id gene ref_counts alt_counts\n");
    for (int i = 0; i < 300; i++) {
        const double purity = 0.3 + 0.6 * rng_uniform(&rng), state = rng_uniform(&rng);
        const double vafs[] = {state < 0.4   ? purity
                               : state < 0.8 ? purity / (2 - purity)
                                             : purity / 2,
                               purity / 2};
        for (int gene = 0; gene < 2; gene++) {
            const int alt = (int)rng_binomial(&rng, 500, vafs[gene]);
            buffer_printf(&text, "T%d %s %d %d\n", i, gene ? "KRAS" : "TP53", 500 - alt, alt);
        }
    }
    clonal_cohort *cohort = fitted(cohort_of("", text.bytes));
    ck_assert_uint_eq(count_calls(cohort), 0);
    ck_assert_double_eq_tol(cohort_cell(cohort, "ranking", "loh_rate", "gene=TP53"), 0.8, 0.1);
    ck_assert_double_lt(cohort_cell(cohort, "ranking", "loh_rate", "gene=KRAS"), 0.1);
    buffer_release(&text);
    clonal_cohort_finalize(cohort);
}
END_TEST

SUITE("hintra/cases", depth_is_no_order, clonal_drivers_have_no_order,
      a_stated_deletion_is_no_order, genes_that_never_share_a_sample_are_apart,
      crossing_genes_are_two_roots, a_hypermutator_stops_nothing, loh_is_no_order)
