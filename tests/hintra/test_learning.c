/* Learning the prior, by both methods. */
#include "hintra/cohorts.h"
#include "simulate/simulated.h"

#include <clonal/metrics.h>
#include <stdlib.h>

#define VARIED "scenario=cohort tumour-count=60 gene-count=8 "

START_TEST(the_gradient_matches_finite_differences)
{
    clonal_cohort *cohort = simulated_cohort(VARIED "most-genes=7 trials=0");
    struct group *group = cohort->groups;
    const size_t terms = group->learned.prior.terms.count;
    double *weights = group->learned.prior.weights, *gradient = calloc(terms, sizeof *gradient);
    struct rng rng = rng_seeded(1, 0);
    for (size_t term = 0; term < terms; term++)
        weights[term] = 0.5 * rng_normal(&rng);
    ASSERT_OK(clonal_cohort_e_step(cohort));
    const struct pass pass = {.posterior = true, .prior = true, .held_out = 1};
    struct totals totals, above, below;
    ASSERT_OK(design_pass(&group->design, pass, weights, &totals, gradient));
    ck_assert_double_eq_tol(totals.log_likelihood + totals.held_out, group->log_likelihood, 1e-8);
    for (size_t term = 0; term < terms; term += 1 + term / 4) {
        const double step = 1e-5;
        weights[term] += step;
        ASSERT_OK(design_pass(&group->design, pass, weights, &above, group->expected));
        weights[term] -= 2 * step;
        ASSERT_OK(design_pass(&group->design, pass, weights, &below, group->expected));
        weights[term] += step;
        ck_assert_double_eq_tol((above.log_likelihood - below.log_likelihood) / (2 * step),
                                gradient[term], 1e-5);
    }
    free(gradient);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(so_does_that_of_the_read_model)
{
    clonal_cohort *cohort = cohort_of(
        "", "tumour_id sample_id gene ref_counts alt_counts major_cn minor_cn tumour_content\n"
            "T 1 A 50 50 2 0 0.7\nT 1 B 70 30 NA NA 0.7\nT 1 C 75 25 3 1 0.7\nT 1 D 90 9 1 0 0.7\n"
            "T 2 A 60 40 2 0 NA\nT 2 B 80 20 NA NA NA\nT 2 D 80 19 1 0 NA\n"
            "U 1 B 30 60 NA NA NA\nU 1 C 65 35 NA NA NA\n");
    struct group *group = cohort->groups;
    const size_t terms = group->learned.prior.terms.count;
    double *weights = group->learned.prior.weights, *gradient = calloc(terms, sizeof *gradient);
    struct rng rng = rng_seeded(2, 0);
    for (size_t term = 0; term < terms; term++)
        weights[term] = 0.5 * rng_normal(&rng);
    read_model_update(&group->model, weights);
    ASSERT_OK(clonal_cohort_e_step(cohort));
    read_model_score(&group->model, group->read_counts, gradient);
    for (size_t term = 0; prior_term_kind(&group->learned.prior, term) >= TERM_TIE; term++) {
        const double step = 1e-2, middle = weights[term];
        double sides[2];
        for (int side = 0; side < 2; side++) {
            weights[term] = middle + (side ? step : -step);
            read_model_update(&group->model, weights);
            ASSERT_OK(clonal_cohort_e_step(cohort));
            sides[side] = clonal_cohort_log_likelihood(cohort);
        }
        weights[term] = middle;
        ck_assert_double_eq_tol((sides[1] - sides[0]) / (2 * step), gradient[term], 1e-4);
    }
    free(gradient);
    clonal_cohort_finalize(cohort);
}
END_TEST

/* Learning and decoding each build the prior from its terms, in their own way. */
START_TEST(learning_and_decoding_agree)
{
    const char *const settings[] = {VARIED "most-genes=5 trials=0", VARIED "method=paper"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        clonal_cohort *cohort = fitted(simulated_cohort(settings[i]));
        const struct group *group = cohort->groups;
        double sum = 0, uniform = 0;
        for (size_t tumour = 0; tumour < group->count; tumour++) {
            sum += group->decoder.posteriors[tumour].log_likelihood;
            uniform += group->decoder.posteriors[tumour].uniform;
        }
        ck_assert_double_eq_tol(sum, clonal_cohort_log_likelihood(cohort), 1e-4);
        ck_assert_double_eq_tol(uniform, group->uniform, 1e-4);
        ck_assert_double_gt(sum, uniform);
        clonal_cohort_finalize(cohort);
    }
}
END_TEST

START_TEST(em_never_falls_and_meets_the_schedule)
{
    clonal_cohort *cohort = simulated_cohort(VARIED "trials=0");
    ASSERT_FAILS(clonal_cohort_m_step(cohort), CLONAL_ERROR_STATE, "E-step");
    double objective = -INFINITY;
    for (int round = 0; round < 80; round++) {
        ASSERT_OK(clonal_cohort_e_step(cohort));
        ck_assert_double_ge(clonal_cohort_objective(cohort), objective - 1e-9);
        objective = clonal_cohort_objective(cohort);
        ASSERT_OK(clonal_cohort_m_step(cohort));
    }
    ASSERT_FAILS(clonal_cohort_m_step(cohort), CLONAL_ERROR_STATE, "E-step");
    clonal_cohort *scheduled = fitted(simulated_cohort(VARIED "trials=0"));
    /* The schedule fits the read model to smaller cores. */
    ck_assert_double_eq_tol(clonal_cohort_objective(scheduled), objective, 3);
    clonal_cohort_finalize(scheduled);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(the_schedule_only_climbs)
{
    clonal_cohort *cohort =
        simulated_cohort(VARIED "fewest-genes=6 most-genes=6 trials=2 set-sd=4");
    double objective = -INFINITY, progress = 0;
    while (clonal_cohort_step(cohort) == CLONAL_CONTINUE) {
        ck_assert(!(clonal_cohort_objective(cohort) < objective));
        ck_assert_double_ge(clonal_cohort_progress(cohort), progress);
        objective = clonal_cohort_objective(cohort);
        progress = clonal_cohort_progress(cohort);
    }
    ck_assert_double_eq(clonal_cohort_progress(cohort), 1);
    ck_assert_uint_gt(cohort->iteration, 0);
    clonal_cohort_finalize(cohort);
}
END_TEST

static bool is_midway(const clonal_cohort *cohort)
{
    const struct group *group = cohort->groups;
    return cohort->stage == COHORT_WHOLE_TREES
               ? group->whole.step > WHOLE_TREE_STEPS - 20
               : group->search.stored || group->tuner.search.stored ||
                     group->read_fit.search.stored;
}

/* So many large trees make each fit last several steps, so a search is saved under way. */
START_TEST(a_search_resumes_where_it_stopped)
{
    const char *settings = "scenario=cohort tumour-count=500 gene-count=8 fewest-genes=5 "
                           "most-genes=6 trials=1 set-sd=4 exact-genes=6";
    clonal_cohort *running = simulated_cohort(settings), *resumed[COHORT_DONE] = {0};
    while (running->stage < COHORT_DECODING) {
        ck_assert_int_eq(clonal_cohort_step(running), CLONAL_CONTINUE);
        if (!is_midway(running) || resumed[running->stage])
            continue;
        ASSERT_OK(clonal_cohort_save(running, scratch_path("checkpoint")));
        resumed[running->stage] = simulated_cohort(settings);
        ASSERT_OK(cohort_load_checkpoint(resumed[running->stage], scratch_path("checkpoint")));
    }
    const enum cohort_stage stages[] = {COHORT_FITTING_READS, COHORT_TUNING, COHORT_LEARNING,
                                        COHORT_WHOLE_TREES};
    const struct prior *wanted = &running->groups->learned.prior;
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        clonal_cohort *cohort = resumed[stages[i]];
        ck_assert_ptr_nonnull(cohort);
        while (cohort->stage < COHORT_DECODING)
            ck_assert_int_eq(clonal_cohort_step(cohort), CLONAL_CONTINUE);
        ck_assert_uint_eq(cohort->groups->learned.prior.terms.count, wanted->terms.count);
        ck_assert_mem_eq(cohort->groups->learned.prior.weights, wanted->weights,
                         wanted->terms.count * sizeof *wanted->weights);
        ck_assert_str_eq(cohort_text(cohort, "tuning"), cohort_text(running, "tuning"));
        clonal_cohort_finalize(cohort);
    }
    clonal_cohort_finalize(running);
}
END_TEST

/* With two genes there are two trees, so the paper's update can be worked by hand. */
START_TEST(the_papers_update_is_equation_6)
{
    const char *text = COHORT_HEADER "1 S A 60 40\n1 S B 66 34\n2 S A 70 30\n2 S B 72 28\n";
    clonal_cohort *cohort = cohort_of("method=paper", text);
    const char *const edges[] = {"tumour_id=1 gene=A parent=germline",
                                 "tumour_id=2 gene=A parent=germline"};
    const double one = cohort_cell(cohort, "edges", "probability", edges[0]);
    const double count = one + cohort_cell(cohort, "edges", "probability", edges[1]);
    ck_assert_double_eq_tol(cohort_cell(cohort, "factors", "evidence", "ancestors=A gene=B"), count,
                            1e-9);
    ASSERT_OK(clonal_cohort_e_step(cohort));
    ASSERT_OK(clonal_cohort_m_step(cohort));
    const double odds = one / (1 - one) * pow(count / (2 - count), 2);
    ck_assert_double_eq_tol(cohort_cell(cohort, "edges", "probability", edges[0]),
                            odds / (1 + odds), 1e-6);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(the_paper_keeps_the_prior_before_a_fall)
{
    clonal_cohort *cohort = fitted(simulated_cohort(VARIED "method=paper"));
    const double kept = clonal_cohort_log_likelihood(cohort);
    ck_assert_int_eq(cohort->groups->stop, STOP_REJECTED);
    ASSERT_OK(clonal_cohort_e_step(cohort));
    ck_assert_double_eq(clonal_cohort_log_likelihood(cohort), kept);
    ASSERT_OK(clonal_cohort_m_step(cohort));
    ASSERT_OK(clonal_cohort_e_step(cohort));
    ck_assert_double_lt(clonal_cohort_log_likelihood(cohort), kept);
    clonal_cohort_finalize(cohort);
}
END_TEST

static double accuracy(const char *scenario, const char *more)
{
    char settings[256];
    text_format(settings, sizeof settings, "%s %s", scenario, more);
    clonal_cohort *cohort = fitted(simulated_cohort(settings));
    clonal_table *truth = simulated_table(scenario, "true_trees"), *trees;
    double score;
    ASSERT_OK(clonal_cohort_table(cohort, "trees", &trees));
    ASSERT_OK(clonal_metric_true_positive_ratio(truth, trees, &score));
    clonal_table_finalize(trees);
    clonal_table_finalize(truth);
    clonal_cohort_finalize(cohort);
    return score;
}

START_TEST(the_cohort_helps_each_tumour)
{
    const char *scenario = "scenario=hintra-a fraction-noise=0.05";
    ck_assert_double_lt(accuracy(scenario, "iterations=0"), 0.8);
    ck_assert_double_gt(accuracy(scenario, "method=paper"), 0.95);
    ck_assert_double_gt(accuracy(scenario, "method=best"), 0.95);
}
END_TEST

START_TEST(the_noise_is_learned)
{
    clonal_cohort *clean =
        fitted(simulated_cohort("scenario=hintra-chain coverage=1000 sample-count=2"));
    clonal_cohort *noisy = fitted(
        simulated_cohort("scenario=hintra-chain coverage=1000 sample-count=2 fraction-noise=0.15"));
    ck_assert_double_ge(group_hyperparameter(clean->groups, HYPER_READ_PRECISION), 2000);
    ck_assert_double_le(group_hyperparameter(noisy->groups, HYPER_READ_PRECISION), 1000);
    clonal_cohort_finalize(clean);
    clonal_cohort_finalize(noisy);
}
END_TEST

SUITE("hintra/learning", the_gradient_matches_finite_differences, so_does_that_of_the_read_model,
      learning_and_decoding_agree, em_never_falls_and_meets_the_schedule, the_schedule_only_climbs,
      a_search_resumes_where_it_stopped, the_papers_update_is_equation_6,
      the_paper_keeps_the_prior_before_a_fall, the_cohort_helps_each_tumour, the_noise_is_learned)
