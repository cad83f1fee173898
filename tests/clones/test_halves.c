/* A host drives the default method by its two halves. */
#include "clones/fitted.h"

/* Shallow enough that no two draws are alike. */
#define SHALLOW REGIONS "clone-count=3 sample-count=3 coverage=80 "

static const char *draw_text(const struct fitted *fitted)
{
    clonal_table *draw;
    ASSERT_OK(clonal_sampler_table(fitted->sampler, "draw", &draw));
    const char *text = table_contents(draw);
    clonal_table_finalize(draw);
    return text;
}

static void get_shares(const struct fitted *fitted, size_t sample, double *shares)
{
    for (size_t k = 0; k <= fitted_clones(fitted); k++)
        shares[k] = clonal_sampler_prevalence(fitted->sampler, sample, k);
}

static void scale_purity(const struct fitted *fitted, size_t sample, double factor)
{
    double shares[FITTED_MOST_CLONES] = {0};
    get_shares(fitted, sample, shares);
    shares[0] = 1 - factor * (1 - shares[0]);
    for (size_t k = 1; k <= fitted_clones(fitted); k++)
        shares[k] *= factor;
    ASSERT_OK(
        clonal_sampler_set_prevalences(fitted->sampler, sample, shares, fitted_clones(fitted) + 1));
}

static void fit_shallow(struct fitted *fitted)
{
    fitted_simulate_distinct(fitted, SHALLOW, &(int){0});
    fitted_run(fitted, "clones=3");
}

START_TEST(a_sweep_changes_the_draw_and_keeps_a_hosts_prevalences)
{
    struct fitted fitted;
    const double given[] = {0.4, 0.1, 0.2, 0.3};
    fit_shallow(&fitted);
    ASSERT_OK(clonal_sampler_set_prevalences(fitted.sampler, 1, given, 4));
    const char *last = "";
    for (int sweep = 0; sweep < 10; sweep++) {
        double shares[4] = {0};
        ASSERT_OK(clonal_sampler_gibbs_sweep(fitted.sampler));
        get_shares(&fitted, 1, shares);
        for (size_t k = 0; k < COUNT_OF(given); k++)
            ck_assert_double_eq(shares[k], given[k]);
        const char *draw = draw_text(&fitted);
        ck_assert(strcmp(draw, last) != 0 && strcmp(draw, draw_text(&fitted)) == 0);
        last = draw;
    }
    fitted_release(&fitted);
}
END_TEST

/* The share of the mutations that the draw puts in their likeliest clone. */
static double drawn_as_assigned(struct fitted *fitted)
{
    clonal_table *draw;
    ASSERT_OK(clonal_sampler_table(fitted->sampler, "draw", &draw));
    size_t site = 0, same = 0;
    for (size_t row = 0; row < clonal_table_row_count(draw); row++)
        if (strcmp(clonal_table_text(draw, "kind", row), "mutation") == 0)
            same += clonal_table_integers(draw, "clone")[row] == fitted_cluster(fitted, site++);
    ck_assert_uint_eq(site, fitted->sites);
    clonal_table_finalize(draw);
    return (double)same / (double)site;
}

START_TEST(draws_follow_the_stated_probabilities)
{
    enum { SWEEPS = 20 };
    struct fitted fitted;
    fitted_simulate_distinct(&fitted, SHALLOW "sample-count=1 clone-count=2 coverage=40",
                             &(int){0});
    fitted_run(&fitted, "clones=2");
    double stated = 0, drawn = 0;
    for (size_t site = 0; site < fitted.sites; site++)
        stated += fitted_reals(&fitted, "mutations", "cluster_assignment_prob")[site] /
                  (double)fitted.sites;
    scale_purity(&fitted, 0, 1);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        ASSERT_OK(clonal_sampler_gibbs_sweep(fitted.sampler));
        drawn += drawn_as_assigned(&fitted) / SWEEPS;
    }
    ck_assert_double_lt(stated, 0.95);
    ck_assert_double_eq_tol(drawn, stated, 0.025);
    fitted_release(&fitted);
}
END_TEST

START_TEST(an_update_moves_the_prevalences_back_and_keeps_the_draw)
{
    struct fitted fitted;
    fit_shallow(&fitted);
    for (int way = -1; way <= 1; way += 2) {
        const double target = fitted.purity[0] + way * 0.1;
        scale_purity(&fitted, 0, target / fitted_purity(&fitted, 0));
        ASSERT_OK(clonal_sampler_gibbs_sweep(fitted.sampler));
        const double before = clonal_sampler_log_likelihood(fitted.sampler);
        const char *draw = draw_text(&fitted);
        ASSERT_OK(clonal_sampler_eg_update(fitted.sampler));
        ck_assert_double_eq_tol(fitted_purity(&fitted, 0), fitted.purity[0], 0.05);
        ck_assert_double_gt(clonal_sampler_log_likelihood(fitted.sampler), before);
        ck_assert(strcmp(draw, draw_text(&fitted)) == 0);
    }
    fitted_release(&fitted);
}
END_TEST

/* No step is taken, and the first sample starts a fifth too low. */
static size_t count_recovered(const char *settings, size_t tumours)
{
    size_t recovered = 0;
    for (int seed = 0; tumours--;) {
        struct fitted fitted;
        fitted_simulate_distinct(&fitted, settings, &seed);
        fitted_start(&fitted, "clones=3");
        for (int round = 0; round < 40; round++) {
            ASSERT_OK(clonal_sampler_gibbs_sweep(fitted.sampler));
            ASSERT_OK(clonal_sampler_eg_update(fitted.sampler));
            if (round == 0)
                scale_purity(&fitted, 0, 0.8);
        }
        recovered += fitted_has_purities(&fitted);
        fitted_release(&fitted);
    }
    return recovered;
}

START_TEST(a_chain_driven_by_hand_recovers_the_purities)
{
    ck_assert_uint_ge(count_recovered(SHALLOW "coverage=200", 5), 4);
    ck_assert_uint_ge(count_recovered(SHALLOW "coverage=200 snp-count=2000", 5), 4);
}
END_TEST

SUITE("halves", a_sweep_changes_the_draw_and_keeps_a_hosts_prevalences,
      draws_follow_the_stated_probabilities,
      an_update_moves_the_prevalences_back_and_keeps_the_draw,
      a_chain_driven_by_hand_recovers_the_purities)
