/* The metrics, against scikit-learn, brute force and cases worked on paper. */
#include "base/memory.h"
#include "base/rng.h"
#include "data/table.h"
#include "simulate/pairing.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef clonal_status metric(const clonal_table *truth, const clonal_table *found, double *score);

/* A table of this layout from cells between spaces. */
static clonal_table *table_of(const char *layout, const char *cells)
{
    clonal_table *table = table_begin(layout, 0);
    char *copy = strdup(cells), *rest = copy;
    for (const char *cell; (cell = strtok_r(rest, " ", &rest));) {
        const clonal_type type = table->columns[table->cursor].type;
        if (type == CLONAL_TYPE_TEXT)
            table_put_text(table, cell);
        else if (type == CLONAL_TYPE_REAL)
            table_put_real(table, strtod(cell, NULL));
        else
            table_put_integer(table, strtol(cell, NULL, 10));
    }
    free(copy);
    ASSERT_OK(table_finish(table, &table));
    return table;
}

/* NaN if the metric refuses the tables. It finalizes them. */
static double score_of(metric *measure, clonal_table *truth, clonal_table *found)
{
    double score;
    const clonal_status status = measure(truth, found, &score);
    ck_assert((status == CLONAL_OK) == !isnan(score));
    clonal_table_finalize(truth);
    clonal_table_finalize(found);
    return score;
}

static void expect_refusal(double score, const char *words)
{
    ck_assert_double_nan(score);
    ck_assert_msg(strstr(clonal_error_message(), words), "%s", clonal_error_message());
}

static clonal_table *clustering(const char *digits)
{
    clonal_table *table = table_begin("mutation_id:i cluster_id:i", 0);
    for (int64_t i = 0; digits[i]; i++) {
        table_put_integer(table, i);
        table_put_integer(table, digits[i]);
    }
    ASSERT_OK(table_finish(table, &table));
    return table;
}

START_TEST(v_measure_agrees_with_scikit_learn)
{
    static const struct {
        const char *truth, *found;
        double score;
    } CASES[] = {{"0011", "0012", 0.8},
                 {"0012", "0011", 0.8},
                 {"000111222333", "001122223303", 0.5257960070126839},
                 {"0000", "0123", 0},
                 {"0101", "0011", 0},
                 {"000", "111", 1}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        ck_assert_double_eq_tol(score_of(clonal_metric_v_measure, clustering(CASES[i].truth),
                                         clustering(CASES[i].found)),
                                CASES[i].score, 1e-12);
}
END_TEST

static double v_measure(const char *truth, const char *found)
{
    return score_of(clonal_metric_v_measure, table_of("mutation_id:t cluster_id:t", truth),
                    table_of("mutation_id:t cluster_id:i", found));
}

START_TEST(v_measure_counts_each_true_mutation_once)
{
    ck_assert_double_eq_tol(v_measure("a x  b x  c y  d y", "d 3  c 2  a 1  a 1  b 1  extra 9"),
                            0.8, 1e-12);
    expect_refusal(v_measure("a x  b x", "a 1"), "row 2 of the true table was not found");
    expect_refusal(v_measure("a x", "a 1  a 2"), "second cluster");
    expect_refusal(v_measure("", "a 1"), "no rows");
}
END_TEST

static double cheapest_of_all(size_t n, const double *cost, size_t row, unsigned taken)
{
    double least = row == n ? 0 : INFINITY;
    for (size_t column = 0; column < n; column++)
        if (!(taken >> column & 1))
            least = fmin(least, cost[row * n + column] +
                                    cheapest_of_all(n, cost, row + 1, taken | 1U << column));
    return least;
}

START_TEST(the_pairing_is_the_cheapest_of_all)
{
    struct rng rng = rng_seeded(1, 0);
    for (size_t trial = 0; trial < 280; trial++) {
        const size_t n = trial % 7;
        double cost[36] = {0};
        for (size_t i = 0; i < n * n; i++)
            cost[i] = trial % 2 ? rng_uniform(&rng) : (double)rng_below(&rng, 3);
        ck_assert_double_eq_tol(pairing_least_cost(n, cost), cheapest_of_all(n, cost, 0, 0), 1e-12);
    }
}
END_TEST

static double rmsd(const char *truth, const char *found)
{
    const char *layout = "sample_id:t clone:i prevalence:r";
    return score_of(clonal_metric_rmsd, table_of(layout, truth), table_of(layout, found));
}

START_TEST(rmsd_pairs_tumour_clones_alike_in_every_sample)
{
    const char *truth = "s 0 .2  s 1 .3  s 2 .5";
    ck_assert_double_eq(rmsd(truth, "s 2 .3  s 1 .5  s 0 .2"), 0);
    ck_assert_double_eq_tol(rmsd(truth, "s 0 .3  s 1 .2  s 2 .5"), sqrt(0.02 / 3), 1e-12);
    ck_assert_double_eq_tol(rmsd(truth, "s 0 .2  s 1 .8"), sqrt(0.18 / 3), 1e-12);
    ck_assert_double_eq_tol(
        rmsd("s 1 .9  s 2 .1  t 1 .6  t 2 .4", "s 1 .9  s 2 .1  t 1 .4  t 2 .6"), sqrt(0.08 / 6),
        1e-12);
    expect_refusal(rmsd(truth, "t 0 1"), "lacks a sample");
    expect_refusal(rmsd(truth, "s 0 nan"), "no valid prevalence in row 1");
    expect_refusal(rmsd(truth, "s 256 1"), "limit of 255");
}
END_TEST

static double true_positive_ratio(const char *truth, const char *found)
{
    return score_of(clonal_metric_true_positive_ratio,
                    table_of("tumour_id:i gene:t parent:t", truth),
                    table_of("tumour_id:t gene:t parent:t", found));
}

START_TEST(the_true_positive_ratio_weighs_tumours_equally)
{
    const char *truth = "1 a germline  1 b a  1 c b  2 c germline";
    ck_assert_double_eq(true_positive_ratio(truth, truth), 1);
    ck_assert_double_eq_tol(true_positive_ratio(truth, "2 c germline  1 c a  1 b a  1 a germline"),
                            (2.0 / 3 + 1) / 2, 1e-12);
    ck_assert_double_eq(true_positive_ratio(truth, "2 c germline  3 b a"), 0.5);
}
END_TEST

START_TEST(tables_of_the_wrong_kind_are_refused)
{
    expect_refusal(score_of(clonal_metric_rmsd, clustering("0"), clustering("0")), "sample_id");
    expect_refusal(score_of(clonal_metric_true_positive_ratio, clustering("0"), NULL), "NULL");
}
END_TEST

SUITE("metrics", v_measure_agrees_with_scikit_learn, v_measure_counts_each_true_mutation_once,
      the_pairing_is_the_cheapest_of_all, rmsd_pairs_tumour_clones_alike_in_every_sample,
      the_true_positive_ratio_weighs_tumours_equally, tables_of_the_wrong_kind_are_refused)
