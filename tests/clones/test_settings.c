/* What a user sets or says takes effect in the default method. */
#include "base/text.h"
#include "clones/fitted.h"

static void simulate(struct fitted *fitted, const char *settings)
{
    fitted_simulate_distinct(fitted, settings, &(int){0});
}

/* Gives the sites these labels, where 0 leaves one free. */
static void give_clusters(struct fitted *fitted, const int32_t *label)
{
    const clonal_table *sites = fitted_table(fitted, "true_classes");
    struct buffer text = {0};
    buffer_add_text(&text, "mutation_id\tcluster_id\n");
    for (size_t site = 0; site < fitted->sites; site++)
        if (label[site])
            buffer_printf(&text, "%s\t%d\n", clonal_table_text(sites, "mutation_id", site),
                          label[site]);
    ASSERT_OK(
        clonal_model_set(fitted->model, "clusters", scratch_file("clusters.tsv", text.bytes)));
    buffer_release(&text);
}

static int64_t clone_of_label(struct fitted *fitted, int32_t label)
{
    char key[32];
    text_format(key, sizeof key, "cluster.%d", label);
    return label ? (int64_t)fitted_summary(fitted, key) : 0;
}

static void expect_labels_kept(struct fitted *fitted, const int32_t *label)
{
    for (size_t a = 0; a < fitted->sites; a++) {
        if (!label[a])
            continue;
        ck_assert_int_eq(fitted_cluster(fitted, a), clone_of_label(fitted, label[a]));
        bool kept = true;
        for (size_t b = 0; b < a; b++)
            kept &= !label[b] || (label[a] == label[b]) ==
                                     (fitted_cluster(fitted, a) == fitted_cluster(fitted, b));
        ck_assert(kept);
    }
}

/* At this depth a free fit puts many mutations in the wrong clone. */
START_TEST(true_clusters_are_kept_exactly_and_give_the_true_ccfs)
{
    struct fitted fitted;
    simulate(&fitted, REGIONS "coverage=60");
    give_clusters(&fitted, fitted.origin);
    fitted_run(&fitted, "");
    expect_labels_kept(&fitted, fitted.origin);
    ck_assert(fitted_is_right(&fitted));
    fitted_release(&fitted);
}
END_TEST

START_TEST(clusters_are_kept_against_the_reads)
{
    struct fitted fitted;
    simulate(&fitted, REGIONS);
    int32_t *label = POOL_ARRAY(&fitted.pool, int32_t, fitted.sites);
    for (size_t site = 0; site < fitted.sites; site++)
        label[site] = fitted.origin[site] == 1   ? 1 + (int32_t)site % 2
                      : fitted.origin[site] == 2 ? 3
                                                 : 4;
    give_clusters(&fitted, label);
    fitted_run(&fitted, "");
    expect_labels_kept(&fitted, label);
    fitted_release(&fitted);
}
END_TEST

START_TEST(unlisted_mutations_are_free_to_join_or_found_a_clone)
{
    struct fitted fitted;
    simulate(&fitted, REGIONS);
    int32_t *label = POOL_ARRAY(&fitted.pool, int32_t, fitted.sites);
    for (size_t site = 0; site < fitted.sites; site += 3)
        label[site] = fitted.origin[site] < 4 ? fitted.origin[site] : 0;
    give_clusters(&fitted, label);
    fitted_run(&fitted, "");
    expect_labels_kept(&fitted, label);
    ck_assert(fitted_is_right(&fitted));
    fitted_release(&fitted);
}
END_TEST

/* Returns the log-likelihood. */
static double expect_tree_kept(struct fitted *fitted, const int32_t *parent)
{
    char text[64];
    text_format(text, sizeof text, "clone\tparent\n1\t%d\n2\t%d\n3\t%d\n4\t%d\n", parent[1],
                parent[2], parent[3], parent[4]);
    ASSERT_OK(clonal_model_set(fitted->model, "tree", scratch_file("tree.tsv", text)));
    fitted_run(fitted, "");
    expect_labels_kept(fitted, fitted->origin);
    ck_assert_uint_eq(fitted_clones(fitted), 4);
    for (int32_t label = 1; label <= 4; label++) {
        const int64_t clone = clone_of_label(fitted, label);
        ck_assert_int_eq(fitted_integers(fitted, "clones", "parent")[clone],
                         clone_of_label(fitted, parent[label]));
        ck_assert_double_eq_tol(fitted_reals(fitted, "clones", "edge_probability")[clone], 1, 1e-6);
    }
    return clonal_sampler_log_likelihood(fitted->sampler);
}

START_TEST(a_tree_is_kept_even_against_the_reads)
{
    struct fitted fitted;
    simulate(&fitted, REGIONS);
    give_clusters(&fitted, fitted.origin);
    const double right = expect_tree_kept(&fitted, fitted.parent);
    ck_assert_double_lt(expect_tree_kept(&fitted, (const int32_t[]){-1, 0, 3, 4, 1}), right - 50);
    ck_assert_double_lt(expect_tree_kept(&fitted, (const int32_t[]){-1, 2, 0, 1, 1}), right - 50);
    fitted_release(&fitted);
}
END_TEST

START_TEST(the_clone_count_can_be_set_or_capped)
{
    static const struct {
        const char *settings;
        size_t clones;
        bool capped;
    } CASES[] = {{"clones=2", 2, false},
                 {"clones=6", 6, false},
                 {"clones=0 max-clones=3", 3, true},
                 {"max-clones=9", 4, false}};
    struct fitted fitted;
    simulate(&fitted, REGIONS);
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        fitted_run(&fitted, CASES[i].settings);
        ck_assert_uint_eq(fitted_clones(&fitted), CASES[i].clones);
        ck_assert((fitted_warning(&fitted, "max_clones") >= 0) == CASES[i].capped);
    }
    fitted_release(&fitted);
}
END_TEST

#define ONE_CLONE REGIONS "clone-count=1 sample-count=1 lowest-purity=0.6 highest-purity=0.6 "

START_TEST(the_setting_purity_is_held_by_steps_and_halves)
{
    struct fitted fitted;
    simulate(&fitted, ONE_CLONE);
    fitted_run(&fitted, "purity=0.75");
    ck_assert_double_eq_tol(fitted_purity(&fitted, 0), 0.75, 1e-6);
    ASSERT_OK(clonal_sampler_gibbs_sweep(fitted.sampler));
    ASSERT_OK(clonal_sampler_eg_update(fitted.sampler));
    ck_assert_double_eq_tol(fitted_purity(&fitted, 0), 0.75, 1e-6);
    fitted_release(&fitted);
}
END_TEST

/* Five mutations give the purity to about 0.03. */
START_TEST(a_stated_purity_pulls_as_hard_as_its_sd_says)
{
    struct fitted fitted;
    simulate(&fitted, ONE_CLONE "mutation-count=5 stated-purity=yes purity-error=0.08");
    const double stated = fitted_reals(&fitted, "calls", "tumour_content")[0];
    fitted_run(&fitted, "purity-sd=1");
    const double loose = fabs(fitted_purity(&fitted, 0) - stated);
    fitted_run(&fitted, "purity-sd=0.03");
    const double firm = fabs(fitted_purity(&fitted, 0) - stated);
    ck_assert(firm > 0.002 && firm < 0.8 * loose);
    fitted_run(&fitted, "purity-sd=0");
    ck_assert_double_eq_tol(fitted_purity(&fitted, 0), stated, 1e-6);
    fitted_release(&fitted);
}
END_TEST

/* A beta-binomial of precision c has (n + c) / (1 + c) times the binomial's variance, which at this
 * depth makes the SD of a mean 3.1 times as great at 20 as at 1,000. Sites' biases add to both. */
START_TEST(a_low_precision_widens_the_errors)
{
    struct fitted fitted;
    simulate(&fitted, ONE_CLONE "event-count=0");
    fitted_run(&fitted, "precision=1000");
    const double narrow = fitted_summary(&fitted, "purity_std.S1");
    fitted_run(&fitted, "precision=20");
    ck_assert_double_eq_tol(fitted_summary(&fitted, "purity_std.S1") / narrow, 2.9, 0.7);
    fitted_release(&fitted);
}
END_TEST

SUITE("settings", true_clusters_are_kept_exactly_and_give_the_true_ccfs,
      clusters_are_kept_against_the_reads, unlisted_mutations_are_free_to_join_or_found_a_clone,
      a_tree_is_kept_even_against_the_reads, the_clone_count_can_be_set_or_capped,
      the_setting_purity_is_held_by_steps_and_halves, a_stated_purity_pulls_as_hard_as_its_sd_says,
      a_low_precision_widens_the_errors)
