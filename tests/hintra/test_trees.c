/* Trees as input: from tables, and from the result folders of single tumours. */
#include "hintra/cohorts.h"

#include <string.h>
#include <sys/stat.h>

static double edge(clonal_cohort *cohort, const char *conditions)
{
    return cohort_cell(cohort, "edges", "probability", conditions);
}

START_TEST(a_given_tree_is_kept)
{
    clonal_cohort *cohort = fitted(
        cohort_of("genes=A,B,D,E,F", "tumour_id gene parent\nT A germline\nT C A;B\nT B germline\n"
                                     "T D C\nT E C\nT F germline\n"));
    ck_assert_double_eq(cohort_cell(cohort, "trees", "probability", "gene=D parent=A;B"), 1);
    ck_assert_double_eq(cohort_cell(cohort, "orders", "apart", "first=D second=E"), 1);
    ck_assert_double_eq(cohort_cell(cohort, "orders", "same_node", "first=A second=B"), 1);
    ck_assert_double_eq(edge(cohort, "gene=F parent=germline"), 1);
    ck_assert_double_lt(cohort_cell(cohort, "ranking", "clonal", "gene=A"), 0.5);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(weights_and_shared_clones_carry_over)
{
    clonal_cohort *cohort =
        fitted(cohort_of("", "tumour_id tree weight gene parent\nT x 6 A germline\nT x 6 B A\n"
                             "T y 1 B germline\nT y 1 A B\nT z 3 A;B germline\n"));
    ck_assert_double_eq_tol(cohort_cell(cohort, "orders", "before", "first=A second=B"), 0.6, 1e-4);
    ck_assert_double_eq_tol(cohort_cell(cohort, "orders", "after", "first=A second=B"), 0.1, 1e-4);
    ck_assert_double_eq_tol(cohort_cell(cohort, "orders", "same_node", "first=A second=B"), 0.3,
                            1e-4);
    ck_assert_double_eq_tol(cohort_cell(cohort, "ranking", "clonal", "gene=A"), (0.9 + 0.5) / 2,
                            1e-4);
    clonal_cohort_finalize(cohort);
}
END_TEST

/* In trees larger than a core, only the last two genes are ever in doubt. */
START_TEST(the_cohort_settles_the_foot_of_a_large_tree)
{
    struct buffer text = {0};
    buffer_add_text(&text, "tumour_id tree gene parent\n");
    for (int i = 0; i < 21; i++) {
        for (int gene = 1; gene <= 8; gene++) {
            const int last = gene > 6 && i == 20, tumour = i - (i == 20);
            buffer_printf(&text, "T%d %d G%d ", tumour, i, gene);
            buffer_printf(&text, gene == 1 ? "germline\n" : "G%d\n",
                          !last       ? gene - 1
                          : gene == 7 ? 8
                                      : 6);
        }
    }
    clonal_cohort *cohort = fitted(cohort_of("", text.bytes));
    ck_assert_double_gt(edge(cohort, "tumour_id=T19 gene=G8 parent=G7"), 0.9);
    buffer_release(&text);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(our_own_trees_read_back)
{
    clonal_cohort *first = fitted(simulated_cohort("scenario=cohort tumour-count=20 gene-count=6"));
    clonal_cohort *again = fitted(cohort_of("", cohort_text(first, "trees")));
    const char *germline = "ancestors=germline gene=G1";
    ck_assert_double_eq_tol(cohort_cell(again, "factors", "evidence", germline),
                            cohort_cell(first, "factors", "reported", germline), 1e-9);
    clonal_cohort_finalize(again);
    clonal_cohort_finalize(first);
}
END_TEST

START_TEST(what_is_no_tree_is_refused)
{
    const char *const tables[] = {"T A B\nT B A\n", "T A germline\nT B C\n",
                                  "T A germline\nT B A\nT B germline\n"};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        char text[256];
        clonal_cohort *cohort;
        text_format(text, sizeof text, "tumour_id gene parent\n%s", tables[i]);
        ASSERT_FAILS(try_cohort(&cohort, "", tabbed_file("trees.tsv", text)), CLONAL_ERROR_INPUT,
                     "in a tree of tumour 'T'");
    }
}
END_TEST

/* Clone 1 doubled halfway, and 3 is most likely the sibling of 2. */
static const char *result_folder(void)
{
    ck_assert_int_eq(mkdir(scratch_path("P"), 0777), 0);
    tabbed_file(
        "P/mutations.tsv",
        "mutation_id sample_id cluster_id cellular_prevalence outlier copy_number gene class "
        "early_probability\n"
        "m1 S 1 1 0 given TP53 clone 1\nm2 S 1 1 0 given NF1 clone 0\n"
        "m3 S 2 0.5 0 given B clone NA\nm4 S 3 0.3 0 given C clone NA\n"
        "m5 S 3 0.3 1 given D tail NA\nm6 S 3 0.3 0 given B clone NA\n");
    tabbed_file("P/solutions.tsv",
                "solution independent sample_id clone parent fit tree_probability\n"
                "1 0 S 0 NA 1 0.8\n1 0 S 1 0 1 0.8\n1 0 S 2 1 1 0.8\n1 0 S 3 1 1 0.8\n"
                "2 0 S 1 0 1 0.2\n2 0 S 2 1 1 0.2\n2 0 S 3 2 1 0.2\n3 0 S 1 0 2 1\n");
    tabbed_file("P/events.tsv",
                "clone kind chrom start end time time_low time_high regions\n"
                "1 doubling NA NA NA 0.5 0.4 0.6 NA\n"
                "1 gain 8 1 9000 0.1 0.05 0.15 8q\n3 loss 9 1 9000 NA NA NA 9p;CDKN2A\n"
                "3 loss 4 1 9000 NA NA NA NA\n");
    return scratch_path("P");
}

static clonal_cohort *from_folder(const char *settings, const char *folder)
{
    clonal_cohort *cohort;
    ASSERT_OK(try_cohort(&cohort, settings, folder));
    return fitted(cohort);
}

static double before(clonal_cohort *cohort, const char *pair)
{
    return cohort_cell(cohort, "orders", "before", pair);
}

START_TEST(a_fit_hands_over_its_trees_and_events)
{
    clonal_cohort *cohort = from_folder("", result_folder());
    ck_assert_double_eq_tol(before(cohort, "first=B second=C"), 0.2, 1e-4);
    ck_assert_double_eq_tol(before(cohort, "first=TP53 second=WGD"), 1, 1e-6);
    ck_assert_double_eq_tol(before(cohort, "first=WGD second=NF1"), 1, 1e-6);
    ck_assert_double_eq_tol(before(cohort, "first=8q_gain second=WGD"), 1, 1e-6);
    ck_assert_double_eq_tol(before(cohort, "first=NF1 second=9p_loss"), 1, 1e-6);
    ck_assert_double_eq(cohort_cell(cohort, "orders", "same_node", "first=C second=CDKN2A_loss"),
                        1);
    ck_assert(isnan(cohort_cell(cohort, "ranking", "tumours", "gene=D")));
    ck_assert_double_eq(cohort_cell(cohort, "trees", "hits", "gene=B"), 2);
    ck_assert_double_gt(cohort_cell(cohort, "ranking", "clonal", "gene=NF1"), 0.5);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(drivers_may_be_genes_or_mutations)
{
    clonal_cohort *cohort = from_folder("drivers=C,m6", result_folder());
    ck_assert_double_eq(cohort_cell(cohort, "orders", "same_node", "first=B second=C"), 1);
    ck_assert_double_eq(before(cohort, "first=WGD second=B"), 1);
    ck_assert(isnan(cohort_cell(cohort, "ranking", "tumours", "gene=TP53")));
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(a_trunk_with_no_driver_invents_no_order)
{
    clonal_model *model = model_with("");
    clonal_dataset *dataset = dataset_of("", PATHS("tests/hintra/cases/fit_nodriver_trunk.tsv.gz"));
    clonal_sampler *sampler;
    ASSERT_OK(clonal_sampler_init(&sampler, model, dataset));
    while (clonal_sampler_step(sampler) == CLONAL_CONTINUE)
        continue;
    ASSERT_OK(clonal_sampler_write(sampler, scratch_path("fit")));
    clonal_cohort *cohort = from_folder("genes=B,C", scratch_path("fit"));
    /* The sum rule allows C beneath B too, so the fit itself is in doubt. */
    clonal_table *clones;
    ASSERT_OK(clonal_sampler_table(sampler, "clones", &clones));
    const size_t last = clonal_table_row_count(clones) - 1;
    const double stated = clonal_table_reals(clones, "edge_probability")[last];
    const double siblings =
        clonal_table_integers(clones, "parent")[last] == 1 ? stated : 1 - stated;
    ck_assert_double_gt(siblings, 0.3);
    ck_assert_double_eq_tol(cohort_cell(cohort, "orders", "apart", "first=B second=C"), siblings,
                            0.05);
    clonal_table_finalize(clones);
    clonal_cohort_finalize(cohort);
    clonal_sampler_finalize(sampler);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
}
END_TEST

SUITE("hintra/trees", a_given_tree_is_kept, weights_and_shared_clones_carry_over,
      the_cohort_settles_the_foot_of_a_large_tree, our_own_trees_read_back,
      what_is_no_tree_is_refused, a_fit_hands_over_its_trees_and_events,
      drivers_may_be_genes_or_mutations, a_trunk_with_no_driver_invents_no_order)
