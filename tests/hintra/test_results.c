/* What the tables say of small cohorts whose answers are plain. */
#include "hintra/cohorts.h"

#include <string.h>

static double edge(clonal_cohort *cohort, const char *conditions)
{
    return cohort_cell(cohort, "trees", "probability", conditions);
}

START_TEST(every_tumour_is_kept)
{
    clonal_cohort *cohort = fitted(cohort_of(
        "", "tumour_id mutation_id gene ref_counts alt_counts\nnone m0 A 100 0\none m1 A 70 30\n"
            "two low A 95 5\ntwo high A 55 45\ntwo m2 B 85 15\n"));
    ck_assert_double_eq(cohort_cell(cohort, "tumours", "genes", "tumour_id=none"), 0);
    ck_assert_double_eq_tol(edge(cohort, "tumour_id=one gene=A parent=germline"), 1, 1e-12);
    ck_assert_double_gt(edge(cohort, "gene=A parent=germline mutation_id=high"), 0.95);
    ck_assert_double_eq(cohort_cell(cohort, "ancestries", "support", "ancestors=germline"), 3);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(copy_number_changes_the_order)
{
    clonal_cohort *cohort = fitted(
        cohort_of("", "tumour_id gene ref_counts alt_counts major_cn minor_cn tumour_content\n"
                      "plain A 530 470 1 1 1\nplain B 840 160 1 1 1\n"
                      "gained A 530 470 1 1 1\ngained B 840 160 3 3 1\n"));
    ck_assert_double_gt(edge(cohort, "tumour_id=plain gene=B parent=A"), 0.95);
    ck_assert_double_gt(
        cohort_cell(cohort, "edges", "probability", "tumour_id=gained gene=A parent=B"), 0.2);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(impure_samples_keep_their_resolution)
{
    clonal_cohort *cohort =
        fitted(cohort_of("read-precision=1e6 loss-rate=0.001",
                         COHORT_HEADER "T S A 99000 1000\nT S B 99200 800\nT S C 99400 600\n"));
    ck_assert_double_gt(edge(cohort, "gene=B parent=A"), 0.6);
    ck_assert_double_gt(edge(cohort, "gene=C parent=B"), 0.6);
    ck_assert_double_lt(cohort_cell(cohort, "orders", "same_node", "first=A second=B"), 0.05);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(private_mutations_branch)
{
    const char *const settings[] = {"", "exact-genes=1"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        clonal_cohort *cohort = fitted(cohort_of(settings[i], COHORT_HEADER
                                                 "fork 1 A 50 50\nfork 1 B 60 40\nfork 1 C 100 0\n"
                                                 "fork 2 A 50 50\nfork 2 B 100 0\nfork 2 C 60 40\n"
                                                 "bare 1 B 60 40\nbare 1 C 100 0\n"
                                                 "bare 2 B 100 0\nbare 2 C 60 40\n"));
        ck_assert_double_gt(edge(cohort, "tumour_id=fork gene=B parent=A"), 0.99);
        ck_assert_double_gt(edge(cohort, "tumour_id=fork gene=C parent=A"), 0.99);
        ck_assert_double_gt(edge(cohort, "tumour_id=bare gene=B parent=germline"), 0.99);
        ck_assert_double_gt(edge(cohort, "tumour_id=bare gene=C parent=germline"), 0.99);
        ck_assert_double_eq(cohort_cell(cohort, "ancestries", "support", "ancestors=germline"), 2);
        ck_assert_ptr_null(strstr(cohort_text(cohort, "summary"), "contradict"));
        const struct tree_posterior *both = cohort->groups->decoder.posteriors;
        if (!both->sampled)
            ck_assert_double_eq_tol(both[0].log_likelihood + both[1].log_likelihood,
                                    clonal_cohort_log_likelihood(cohort), 1e-5);
        clonal_cohort_finalize(cohort);
    }
}
END_TEST

START_TEST(samples_that_fit_no_tree_are_flagged)
{
    clonal_cohort *cohort =
        fitted(cohort_of("method=paper", COHORT_HEADER "T 1 A 500 500\nT 1 B 900 100\n"
                                                       "T 2 A 900 100\nT 2 B 500 500\n"));
    ck_assert_double_eq(cohort_cell(cohort, "tumours", "conflict", "tumour_id=T"), 1);
    ck_assert_ptr_nonnull(strstr(cohort_text(cohort, "summary"), "contradict"));
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(drivers_in_one_clone_have_no_order)
{
    clonal_cohort *cohort =
        fitted(cohort_of("", "tumour_id mutation_id sample_id gene cluster_id cellular_prevalence\n"
                             "T m1 S B 1 1\nT m2 S A 1 1\nT m3 S C 2 0.3\n"));
    ck_assert_double_gt(edge(cohort, "gene=A parent=germline node=A;B"), 0.99);
    ck_assert_double_gt(edge(cohort, "gene=B parent=germline node=A;B"), 0.99);
    ck_assert_double_gt(edge(cohort, "gene=C parent=A;B"), 0.9);
    ck_assert_double_eq(cohort_cell(cohort, "orders", "before", "first=A second=B"), 0);
    ck_assert_double_eq(cohort_cell(cohort, "orders", "same_node", "first=A second=B"), 1);
    ck_assert(isnan(cohort_cell(cohort, "factors", "evidence", "ancestors=A gene=B")));
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(awkward_names_stay_distinct)
{
    clonal_cohort *cohort = fitted(
        cohort_of("", COHORT_HEADER "T S germline 500 500\nT S A;B 600 400\nT S C 700 300\n"));
    ck_assert_double_gt(edge(cohort, "gene=%67ermline parent=germline"), 0.5);
    ck_assert_double_gt(edge(cohort, "gene=C parent=A%3BB"), 0.5);
    ck_assert_double_gt(
        cohort_cell(cohort, "factors", "evidence", "ancestors=%67ermline;A%3BB gene=C"), 0.5);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(runners_up_and_edges_agree)
{
    clonal_cohort *cohort = fitted(cohort_of("", COHORT_HEADER "T S A 68 32\nT S B 70 30\n"));
    const double best = cohort_cell(cohort, "alternatives", "tree_probability", "gene=B parent=A");
    ck_assert_double_eq_tol(best, edge(cohort, "gene=B parent=A"), 1e-9);
    ck_assert_double_eq(cohort_cell(cohort, "alternatives", "rank", "gene=A parent=B"), 2);
    ck_assert_double_eq_tol(cohort_cell(cohort, "edges", "probability", "gene=B parent=germline"),
                            1 - best, 1e-9);
    ck_assert_double_lt(cohort_cell(cohort, "orders", "low", "first=A second=B"), 0.1);
    clonal_cohort_finalize(cohort);
}
END_TEST

/* Thirty tumours with A before B, in the first group, and perhaps thirty with the reverse. */
static clonal_cohort *ordered_cohort(const char *settings, int groups, const char *const *genes)
{
    struct buffer text = {0};
    buffer_add_text(&text, "tumour_id gene ref_counts alt_counts subtype\n");
    for (int i = 0; i < 30 * groups; i++) {
        const int group = i / 30;
        buffer_printf(&text, "T%d %s 60 %d g%d\n", i, genes[group], 35 + i % 7, group);
        buffer_printf(&text, "T%d %s 80 %d g%d\n", i, genes[!group], 15 + i % 11, group);
        if (i % 5 == 0)
            buffer_printf(&text, "T%d %s 80 %d g%d\n", i, genes[2], 5 + i % 3, group);
    }
    clonal_cohort *cohort = fitted(cohort_of(settings, text.bytes));
    buffer_release(&text);
    return cohort;
}

static const char *const GENES[] = {"A", "B", "C"};

START_TEST(groups_are_fitted_apart)
{
    clonal_cohort *both = ordered_cohort("group-by=subtype", 2, GENES);
    clonal_cohort *alone = ordered_cohort("", 1, GENES);
    ck_assert_double_gt(cohort_cell(both, "orders", "low", "first=A second=B group=g0"), 0.8);
    ck_assert_double_lt(cohort_cell(both, "orders", "high", "first=A second=B group=g1"), 0.2);
    ck_assert_double_eq(both->groups->log_likelihood, clonal_cohort_log_likelihood(alone));
    clonal_cohort_finalize(both);
    clonal_cohort_finalize(alone);
}
END_TEST

START_TEST(renaming_genes_changes_nothing)
{
    clonal_cohort *one = ordered_cohort("", 2, GENES);
    clonal_cohort *other = ordered_cohort("", 2, (const char *const[]){"Z", "Y", "X"});
    ck_assert_double_eq(clonal_cohort_objective(one), clonal_cohort_objective(other));
    ck_assert_double_eq(cohort_cell(one, "factors", "probability", "ancestors=A gene=C"),
                        cohort_cell(other, "factors", "probability", "ancestors=Z gene=X"));
    clonal_cohort_finalize(one);
    clonal_cohort_finalize(other);
}
END_TEST

START_TEST(predictions_cover_unseen_sets)
{
    clonal_cohort *cohort = ordered_cohort("predict=A,B;A,germline,new;A", 1, GENES);
    clonal_table *next;
    ASSERT_OK(clonal_cohort_predict(cohort, (const char *const[]){"A", "A"}, 2, &next));
    ck_assert_uint_eq(clonal_table_row_count(next), 2);
    ck_assert_str_eq(clonal_table_text(next, "gene", 0), "B");
    const double chance = cell_where(next, "probability", "gene=B");
    ck_assert(chance > 0.9 && cell_where(next, "low", "gene=B") < chance);
    ck_assert_double_eq(cohort_cell(cohort, "predictions", "probability", "ancestors=A gene=B"),
                        chance);
    ck_assert_double_eq(cohort_cell(cohort, "factors", "probability", "ancestors=A gene=B"),
                        chance);
    const char *unseen = "ancestors=A;new gene=B";
    ck_assert_double_eq(cohort_cell(cohort, "predictions", "support", unseen), 0);
    ck_assert_double_eq(cohort_cell(cohort, "predictions", "unknown_genes", unseen), 1);
    ck_assert_double_gt(cohort_cell(cohort, "predictions", "probability", unseen), 0);
    clonal_table_finalize(next);
    ASSERT_FAILS(clonal_cohort_predict(cohort, (const char *const[]){NULL}, 1, &next),
                 CLONAL_ERROR_ARGUMENT, "NULL");
    clonal_cohort_finalize(cohort);
}
END_TEST

/* Saves the cohort's prior, and gives the settings that apply it. */
static const char *saved(clonal_cohort *cohort, const char *more, char *settings, size_t size)
{
    const char *path = scratch_path("prior.clonal");
    ASSERT_OK(clonal_cohort_save_prior(cohort, path));
    text_format(settings, size, "prior=%s %s", path, more);
    return settings;
}

START_TEST(a_saved_prior_gives_the_same_results)
{
    const char *const methods[] = {"method=best predict=A", "method=paper predict=A"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        char settings[512];
        clonal_cohort *learned = ordered_cohort(methods[i], 2, GENES), *alone;
        saved(learned, "predict=A", settings, sizeof settings);
        clonal_cohort *applied = ordered_cohort(settings, 2, GENES);
        ck_assert_str_eq(cohort_text(applied, "trees"), cohort_text(learned, "trees"));
        ASSERT_OK(clonal_cohort_e_step(applied));
        ASSERT_FAILS(clonal_cohort_m_step(applied), CLONAL_ERROR_STATE, "saved prior");
        ASSERT_OK(try_cohort(&alone, settings, NULL));
        ck_assert_str_eq(cohort_text(fitted(alone), "predictions"),
                         cohort_text(learned, "predictions"));
        clonal_cohort_finalize(alone);
        clonal_cohort_finalize(applied);
        clonal_cohort_finalize(learned);
    }
}
END_TEST

START_TEST(a_saved_prior_settles_a_new_patient)
{
    char settings[512];
    clonal_cohort *learned = ordered_cohort("group-by=subtype", 2, GENES), *refused;
    const char *text = "tumour_id gene ref_counts alt_counts subtype\n"
                       "P A 70 30 g1\nP B 70 30 g1\nP new 95 5 g1\n";
    clonal_cohort *patient =
        fitted(cohort_of(saved(learned, "group-by=subtype", settings, sizeof settings), text));
    ck_assert_double_gt(edge(patient, "gene=A parent=B"), 0.9);
    struct buffer before = {0}, after = {0};
    ASSERT_OK(cohort_encode_prior(learned, &before));
    ASSERT_OK(cohort_encode_prior(patient, &after));
    ck_assert_uint_eq(after.size, before.size);
    ck_assert_mem_eq(after.bytes, before.bytes, before.size);
    ASSERT_FAILS(try_cohort(&refused, saved(learned, "", settings, sizeof settings),
                            tabbed_file("patient.tsv", text)),
                 CLONAL_ERROR_INPUT, "set group-by");
    buffer_release(&before);
    buffer_release(&after);
    clonal_cohort_finalize(patient);
    clonal_cohort_finalize(learned);
}
END_TEST

/* Half of the tumours gain seven genes in one order, and half in the reverse. */
START_TEST(opposite_orders_are_two_subgroups)
{
    for (int routes = 1; routes <= 2; routes++) {
        struct buffer text = {0};
        buffer_add_text(&text, "tumour_id gene parent\n");
        for (int i = 0; i < 30 * 7; i++) {
            const int step = i / 7 % routes ? -1 : 1, gene = i % 7;
            buffer_printf(&text, "T%d G%d ", i / 7, gene);
            buffer_printf(&text, gene - step < 0 || gene - step > 6 ? "germline\n" : "G%d\n",
                          gene - step);
        }
        clonal_cohort *cohort = fitted(cohort_of("", text.bytes));
        const double first =
            cohort_cell(cohort, "subgroups", "probability", "tumour_id=T0 subgroup=1");
        ck_assert_double_eq(summary_number(cohort, "subgroups"), routes);
        ck_assert_double_gt(fabs(first - 0.5), 0.49);
        ck_assert_double_eq_tol(
            cohort_cell(cohort, "subgroups", "probability", "tumour_id=T1 subgroup=1"),
            routes == 1 ? 1 : 1 - first, 0.01);
        buffer_release(&text);
        clonal_cohort_finalize(cohort);
    }
}
END_TEST

START_TEST(genes_are_ranked_and_their_effects_signed)
{
    struct buffer text = {0};
    buffer_add_text(&text, "tumour_id gene parent\n");
    for (int i = 0; i < 120; i++) {
        const char *first = i % 2 ? "A" : "B", *next = (i % 2 == 1) == (i % 10 > 1) ? "C" : "D";
        buffer_printf(&text, "T%d %s germline\nT%d %s %s\n", i, first, i, next, first);
    }
    clonal_cohort *cohort = fitted(cohort_of("", text.bytes));
    ck_assert_double_gt(cohort_cell(cohort, "ranking", "low", "gene=A"), 0.9);
    ck_assert_double_lt(cohort_cell(cohort, "ranking", "high", "gene=C"), 0.1);
    ck_assert_double_gt(cohort_cell(cohort, "ranking", "rank", "gene=D"), 2);
    ck_assert_double_lt(cohort_cell(cohort, "ranking", "clonal_high", "gene=D"), 0.1);
    ck_assert_double_gt(cohort_cell(cohort, "interactions", "low", "first=A second=C"), 0);
    ck_assert_double_lt(cohort_cell(cohort, "interactions", "effect", "first=A second=D"),
                        cohort_cell(cohort, "interactions", "low", "first=A second=C"));
    buffer_release(&text);
    clonal_cohort_finalize(cohort);
}
END_TEST

/* Sure votes make the likelihood a beta density, and empty ones change nothing. */
START_TEST(sure_votes_give_the_beta_interval)
{
    struct vote votes[100] = {0};
    for (size_t i = 0; i < 40; i++)
        votes[i] = (struct vote){i < 30, i >= 30};
    const struct interval interval = votes_interval(ISA_BASELINE, votes, COUNT_OF(votes));
    ck_assert_double_eq_tol(interval.low, 0.5970, 1e-3); /* The quantiles of Beta(31, 11). */
    ck_assert_double_eq_tol(interval.high, 0.8578, 1e-3);
}
END_TEST

SUITE("hintra/results", every_tumour_is_kept, opposite_orders_are_two_subgroups,
      genes_are_ranked_and_their_effects_signed, sure_votes_give_the_beta_interval,
      copy_number_changes_the_order, impure_samples_keep_their_resolution, private_mutations_branch,
      samples_that_fit_no_tree_are_flagged, drivers_in_one_clone_have_no_order,
      awkward_names_stay_distinct, runners_up_and_edges_agree, groups_are_fitted_apart,
      renaming_genes_changes_nothing, predictions_cover_unseen_sets,
      a_saved_prior_gives_the_same_results, a_saved_prior_settles_a_new_patient)
