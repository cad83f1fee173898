#include "hetfhmm/drawn.h"
#include "segments/karyotyped.h"
#include "support/support.h"

#include <string.h>

static const double ONE[] = {0.25, 0.75}, TWO[] = {0.2, 0.5, 0.3, 0.45, 0.55, 0};

/* The first clone's events, which the second shares, and then the second's own. */
static const struct stretch TUMOUR[] = {
    {0, 400, {{1, 1}, {1, 1}}}, {0, 200, {{1, 0}, {1, 0}}}, {1, 400, {{2, 1}, {2, 1}}},
    {2, 300, {{2, 0}, {2, 0}}}, {2, 200, {{1, 0}, {1, 0}}}, {3, 500, {{1, 1}, {1, 1}}},
    {4, 200, {{3, 1}, {3, 1}}}, {4, 200, {{2, 1}, {2, 1}}}, {5, 400, {{1, 1}, {1, 1}}},
    {6, 300, {{1, 1}, {1, 0}}}, {7, 300, {{1, 1}, {2, 1}}}, {8, 200, {{1, 1}, {1, 1}}},
    {8, 300, {{1, 1}, {1, 0}}}, {9, 300, {{2, 1}, {3, 1}}}, {10, 400, {{1, 1}, {1, 1}}},
};

static const struct stretch FLAT[] = {{0, 900, {{1, 1}}},
                                      {1, 50, {{1, 1}}},
                                      {2, 700, {{1, 1}}},
                                      {3, 40, {{1, 1}}},
                                      {4, 600, {{1, 1}}}};

struct run {
    struct karyotyped tumour;
    void *state;
    struct solution solution;
};

static void begin(struct run *run, const char *settings, struct sketch sketch)
{
    *run = (struct run){0};
    karyotyped_init(&run->tumour, settings, sketch);
}

static const struct solution *fit(struct run *run)
{
    ASSERT_OK(copy_number_method.init(&run->state, &run->tumour.problem));
    finish_schedule(&copy_number_method, run->state);
    ASSERT_OK(copy_number_method.solve(run->state, &run->solution));
    return &run->solution;
}

static void end(struct run *run)
{
    copy_number_method.finalize(run->state);
    pool_release(&run->solution.pool);
    pool_release(&run->tumour.pool);
}

static const struct segment_call *call_at(const struct solution *solution, size_t clone,
                                          size_t site)
{
    const struct segment_call *call = solution->segments;
    while (call->clone != (int32_t)clone || call->first > site || call->last < site)
        ck_assert_ptr_ne(++call, solution->segments + solution->segment_count);
    return call;
}

/* The clone count, the prevalences, and the copies in the middle of each stretch. */
static void expect_truth(const struct run *run, double tolerance)
{
    const struct sketch *sketch = &run->tumour.sketch;
    const struct solution *solution = &run->solution;
    ck_assert_uint_eq(solution->clones, sketch->clones);
    for (size_t i = 0; i < sketch->samples * (sketch->clones + 1); i++)
        ck_assert_double_eq_tol(solution->phi[i], sketch->phi[i], tolerance);
    for (size_t i = 0, site = 0; i < sketch->stretch_count; site += sketch->stretches[i++].sites) {
        for (size_t clone = 1; clone <= sketch->clones; clone++) {
            const int *copies = sketch->stretches[i].copies[clone - 1];
            const struct segment_call *call =
                call_at(solution, clone, site + sketch->stretches[i].sites / 2);
            const bool swapped = !sketch->phased && call->copies_a < call->copies_b;
            ck_assert_msg(call->copies_a == copies[swapped] && call->copies_b == copies[!swapped],
                          "stretch %zu, clone %zu: %d+%d", i, clone, call->copies_a,
                          call->copies_b);
        }
    }
}

static void expect_recovery(struct sketch sketch, double tolerance)
{
    struct run run;
    begin(&run, "", sketch);
    fit(&run);
    expect_truth(&run, tolerance);
    end(&run);
}

static bool has_warning(const struct solution *solution, const char *words)
{
    bool found = false;
    for (size_t i = 0; i < solution->note_count; i++)
        found |=
            !strcmp(solution->notes[i].key, "warning") && strstr(solution->notes[i].value, words);
    return found;
}

START_TEST(two_clones_are_found_with_honest_errors)
{
    for (uint64_t seed = 0; seed < 3; seed++) {
        struct run run;
        begin(&run, "",
              (struct sketch){STRETCHES(TUMOUR), .clones = 2, .phi = TWO, .phased = seed == 2,
                              .seed = seed});
        const struct solution *solution = fit(&run);
        expect_truth(&run, 0.025);
        double weight = 0;
        for (size_t i = 0; i < solution->rival_count; i++)
            weight += solution->rivals[i].weight;
        ck_assert_double_eq_tol(weight, 1, 1e-9);
        ck_assert_int_eq(solution->parent[2], 1);
        ck_assert_double_lt(fabs(solution->phi[0] - TWO[0]), 3 * solution->phi_std[0]);
        ck_assert_double_lt(solution->phi_std[0], 0.02);
        ck_assert_double_eq_tol(solution->log_ratio_offset[0], -0.7, 0.02);
        end(&run);
    }
}
END_TEST

START_TEST(a_doubled_genome_is_recognised)
{
    const struct stretch doubled[] = {{0, 500, {{2, 2}}}, {1, 300, {{2, 1}}}, {1, 300, {{2, 0}}},
                                      {2, 400, {{3, 2}}}, {3, 400, {{2, 2}}}, {4, 300, {{1, 1}}},
                                      {4, 200, {{2, 1}}}, {5, 400, {{2, 2}}}};
    struct run run;
    begin(&run, "", (struct sketch){STRETCHES(doubled), .clones = 1, .phi = ONE});
    ck_assert(fit(&run)->rivals[0].doubled);
    expect_truth(&run, 0.02);
    ck_assert_double_eq_tol(run.solution.ploidy[0], 3.54, 0.02);
    end(&run);
}
END_TEST

START_TEST(a_doubling_that_the_data_cannot_settle_is_a_rival)
{
    const struct stretch either[] = {{0, 500, {{1, 1}}}, {1, 400, {{2, 1}}}, {2, 400, {{1, 0}}},
                                     {3, 300, {{1, 1}}}, {3, 300, {{1, 0}}}, {4, 300, {{2, 1}}}};
    const double phi[] = {0.6, 0.4};
    struct run run;
    begin(&run, "", (struct sketch){STRETCHES(either), .clones = 1, .phi = phi});
    const struct solution *solution = fit(&run);
    ck_assert(solution->rivals[0].doubled != solution->rivals[1].doubled);
    ck_assert_double_gt(solution->rivals[1].weight, 0.15);
    ck_assert_double_gt(solution->phi_std[0], 0.1);
    ck_assert(has_warning(solution, "another purity"));
    end(&run);
}
END_TEST

START_TEST(a_flat_genome_has_no_purity)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct run run;
        begin(&run, seed % 2 ? "clones=2" : "",
              (struct sketch){STRETCHES(FLAT), .clones = 1, .phi = ONE, .waves = seed < 3 ? 0 : 0.2,
                              .precision = 150, .seed = seed});
        const struct solution *solution = fit(&run);
        ck_assert_uint_eq(solution->clones, 1 + seed % 2);
        ck_assert(isnan(solution->phi[0]) &&
                  isnan(copy_number_method.glance(run.state).fit.phi[0]));
        ck_assert(has_warning(solution, "purity is unknown"));
        ck_assert_uint_eq(solution->segment_count, COUNT_OF(FLAT) * solution->clones);
        ck_assert_int_eq(call_at(solution, 1, 0)->copies_b, 1);
        end(&run);
    }
}
END_TEST

START_TEST(a_given_purity_is_kept)
{
    for (int flat = 0; flat < 2; flat++) {
        struct run run;
        begin(&run, "",
              flat ? (struct sketch){STRETCHES(FLAT), .clones = 1, .phi = ONE}
                   : (struct sketch){STRETCHES(TUMOUR), .clones = 1, .phi = ONE});
        run.tumour.tumour.purity[0] = 0.745;
        ck_assert_double_eq_tol(fit(&run)->phi[0], 0.255, 1e-12);
        expect_truth(&run, 0.01);
        end(&run);
    }
}
END_TEST

START_TEST(waves_and_bias_sprout_no_clone)
{
    for (uint64_t seed = 0; seed < 3; seed++)
        expect_recovery((struct sketch){STRETCHES(TUMOUR), .clones = 1, .phi = ONE, .waves = 0.25,
                                        .bias = 0.15, .precision = 120, .seed = seed},
                        0.02);
}
END_TEST

START_TEST(amplifications_deletions_and_one_site_contigs_are_called)
{
    const struct stretch focal[] = {{0, 400, {{1, 1}}}, {0, 20, {{24, 1}}}, {0, 300, {{1, 1}}},
                                    {1, 300, {{1, 0}}}, {1, 12, {{0, 0}}},  {1, 300, {{1, 0}}},
                                    {2, 1, {{1, 1}}},   {3, 300, {{2, 1}}}, {3, 60, {{7, 1}}},
                                    {5, 1, {{1, 1}}},   {6, 500, {{1, 1}}}, {7, 300, {{2, 0}}}};
    expect_recovery((struct sketch){STRETCHES(focal), .clones = 1, .phi = ONE}, 0.01);
}
END_TEST

START_TEST(x_and_y_start_from_the_patients_copies)
{
    struct stretch genome[] = {{0, 500, {{1, 1}}},           {1, 400, {{1, 0}}},
                               {2, 400, {{2, 1}}},           {3, 300, {{2, 0}}},
                               {4, 500, {{1, 1}}},           {CONTIG_OF_X, 200, {{1, 0}}},
                               {CONTIG_OF_X, 100, {{2, 0}}}, {CONTIG_OF_Y, 40, {{0, 0}}}};
    expect_recovery((struct sketch){STRETCHES(genome), .clones = 1, .phi = ONE, .male = true},
                    0.01);
    genome[6].copies[0][0] = genome[6].copies[0][1] = 1;
    genome[7].sites = 0;
    expect_recovery(
        (struct sketch){.stretches = genome, .stretch_count = 7, .clones = 1, .phi = ONE}, 0.01);
}
END_TEST

START_TEST(a_sample_may_lack_a_clone_and_sites)
{
    struct run run;
    begin(&run, "", (struct sketch){STRETCHES(TUMOUR), .clones = 2, .samples = 2, .phi = TWO});
    for (size_t site = 0; site < run.tumour.tumour.germline.count; site++)
        if (site % 3 == 0 || (site >= 600 && site < 1000))
            run.tumour.tumour.germline.reading[2 * site + 1] =
                (struct reading){.log_ratio = NAN, .normal_cn = 2};
    fit(&run);
    expect_truth(&run, 0.025);
    end(&run);
}
END_TEST

START_TEST(log_ratios_may_be_missing_or_segmented)
{
    for (int segmented = 0; segmented < 2; segmented++) {
        struct run run;
        begin(&run, "", (struct sketch){STRETCHES(TUMOUR), .clones = 2, .phi = TWO});
        struct reading *reading = run.tumour.tumour.germline.reading;
        for (size_t i = 0; i < COUNT_OF(TUMOUR); reading += TUMOUR[i++].sites) {
            double mean = 0;
            for (size_t site = 0; site < TUMOUR[i].sites; site++)
                mean += reading[site].log_ratio / (double)TUMOUR[i].sites;
            for (size_t site = 0; site < TUMOUR[i].sites; site++)
                reading[site].log_ratio = segmented ? (float)mean : NAN;
        }
        ck_assert(has_warning(fit(&run), "raw read depth") == !segmented);
        expect_truth(&run, 0.025);
        end(&run);
    }
}
END_TEST

START_TEST(the_clone_count_obeys_the_settings)
{
    const char *const settings[] = {"max-clones=1", "clones=2", "clones=3"};
    struct run run;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        begin(&run, settings[i], (struct sketch){STRETCHES(TUMOUR), .clones = 2, .phi = TWO});
        ck_assert_uint_eq(fit(&run)->clones, i + 1);
        ck_assert_double_eq_tol(run.solution.phi[0], TWO[0], 0.02);
        end(&run);
    }
    begin(&run, "clones=33", (struct sketch){STRETCHES(TUMOUR), .clones = 2, .phi = TWO});
    ASSERT_FAILS(copy_number_method.init(&run.state, &run.tumour.problem), CLONAL_ERROR_LIMIT,
                 "32");
    end(&run);
}
END_TEST

START_TEST(the_papers_tumours_get_independent_chains)
{
    const double phi[] = {0.2, 0.28, 0.52};
    struct drawn drawn;
    struct solution solution = {0};
    void *state;
    drawn_init(&drawn, "max-clones=2",
               (struct recipe){.sites = 4000,
                               .samples = 1,
                               .clones = 2,
                               .phi = phi,
                               .kind = SITE_PHASED,
                               .gap = 20000,
                               .depth = 100,
                               .sigma = 0.2});
    drawn.tumour.samples = (const char *[]){"S1"};
    ASSERT_OK(copy_number_method.init(&state, &drawn.problem));
    finish_schedule(&copy_number_method, state);
    ASSERT_OK(copy_number_method.solve(state, &solution));
    ck_assert(solution.rivals[0].independent);
    ck_assert_double_eq_tol(solution.phi[0], phi[0], 0.02);
    copy_number_method.finalize(state);
    pool_release(&solution.pool);
    pool_release(&drawn.pool);
}
END_TEST

START_TEST(the_halves_climb_back_from_other_prevalences)
{
    const double moved[] = {0.23, 0.44, 0.33};
    const struct method *method = &copy_number_method;
    struct run run;
    begin(&run, "", (struct sketch){STRETCHES(TUMOUR), .clones = 2, .phi = TWO});
    fit(&run);
    const double best = method->glance(run.state).log_likelihood;
    ASSERT_OK(method->set_prevalences(run.state, 0, moved));
    ck_assert_mem_eq(method->glance(run.state).fit.phi, moved, sizeof moved);
    ck_assert_double_lt(method->glance(run.state).log_likelihood, best - 10);
    for (int i = 0; i < 60; i++) {
        ASSERT_OK(method->gibbs_sweep(run.state));
        ASSERT_OK(method->eg_update(run.state));
    }
    ck_assert_double_eq_tol(method->glance(run.state).log_likelihood, best, 0.5);
    checked_results(method, run.state, &run.tumour.problem);
    end(&run);
}
END_TEST

START_TEST(resuming_and_threads_change_nothing)
{
    struct karyotyped tumour;
    karyotyped_init(&tumour, "",
                    (struct sketch){STRETCHES(TUMOUR), .clones = 2, .samples = 2, .phi = TWO});
    const uint64_t results = results_of_run(&copy_number_method, &tumour.problem, 0);
    ck_assert_uint_eq(results_of_run(&copy_number_method, &tumour.problem, 3), results);
    tumour.settings.threads = 3;
    ck_assert_uint_eq(results_of_run(&copy_number_method, &tumour.problem, 0), results);
    pool_release(&tumour.pool);
}
END_TEST

SUITE("copy number", two_clones_are_found_with_honest_errors, a_doubled_genome_is_recognised,
      a_doubling_that_the_data_cannot_settle_is_a_rival, a_flat_genome_has_no_purity,
      a_given_purity_is_kept, waves_and_bias_sprout_no_clone,
      amplifications_deletions_and_one_site_contigs_are_called,
      x_and_y_start_from_the_patients_copies, a_sample_may_lack_a_clone_and_sites,
      log_ratios_may_be_missing_or_segmented, the_clone_count_obeys_the_settings,
      the_papers_tumours_get_independent_chains, the_halves_climb_back_from_other_prevalences,
      resuming_and_threads_change_nothing)
