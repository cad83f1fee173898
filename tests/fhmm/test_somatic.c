#include "fhmm/somatic/fit.h"
#include "hetfhmm/drawn.h"
#include "support/support.h"

#include <string.h>

enum { MOST_SITES = 12000, MOST_SAMPLES = 3 };

/* Sites with the same cell fractions. */
struct group {
    size_t sites;
    double fraction[MOST_SAMPLES];
    int16_t major, minor, multiplicity; /* Zeros mean one copy of each, and one variant. */
    double tail; /* If not zero, fractions follow 1 / x^2 from this share to a half. */
    bool junk;   /* Each site has allele fractions of its own. */
};

struct design {
    size_t samples;
    double purity, depth;
    bool hide_purity;
    int least_reads; /* What the caller asks in some sample. */
    double least_fraction;
    struct group group[6];
};

struct run {
    struct drawn drawn;
    size_t first[7]; /* Each group's first site. */
    void *state;
    struct solution solution;
};

static bool draw_site(const struct design *design, const struct group *group, struct rng *rng,
                      struct reading *reading)
{
    const int16_t major = group->major ? group->major : 1, minor = group->major ? group->minor : 1;
    const double copies = 2 + design->purity * (major + minor - 2);
    const double part = group->tail > 0 ? 1 / (2 + rng_uniform(rng) * (1 / group->tail - 2)) : 1;
    bool called = false;
    for (size_t s = 0; s < design->samples; s++) {
        const double carried = part * group->fraction[s] * greater(group->multiplicity, 1);
        const double fraction = group->junk ? rng_uniform(rng) : design->purity * carried / copies;
        const int32_t depth = (int32_t)rng_poisson(rng, design->depth);
        const int32_t alt = (int32_t)rng_binomial(rng, depth, clamp(fraction, 0.001, 0.999));
        reading[s] = (struct reading){
            depth - alt, alt, NAN, 0.001F, major, minor, (int16_t)(major + minor), 2};
        called |= alt >= greater(design->least_reads, design->least_fraction * depth);
    }
    return called;
}

static void begin(struct run *run, const char *settings, struct design design)
{
    *run = (struct run){0};
    struct drawn *drawn = &run->drawn;
    drawn_init(drawn, settings,
               (struct recipe){.sites = 1,
                               .samples = design.samples,
                               .clones = 1,
                               .phi = (double[]){0, 1, 0, 1, 0, 1},
                               .kind = SITE_SOMATIC,
                               .depth = 1});
    drawn->tumour.germline.count = 0;
    struct sites *sites = &drawn->tumour.somatic;
    *sites =
        (struct sites){0, POOL_ARRAY(&drawn->pool, struct site, MOST_SITES),
                       POOL_ARRAY(&drawn->pool, struct reading, (size_t)MOST_SITES * MOST_SAMPLES)};
    struct rng rng = rng_seeded(7, 0);
    for (size_t g = 0; g < COUNT_OF(design.group); g++) {
        for (size_t i = 0; i < design.group[g].sites; i++)
            sites->count += draw_site(&design, &design.group[g], &rng,
                                      sites->reading + sites->count * design.samples);
        run->first[g + 1] = sites->count;
    }
    for (size_t s = 0; s < design.samples; s++)
        drawn->tumour.purity[s] = design.hide_purity ? NAN : design.purity;
}

static const struct solution *solve(struct run *run)
{
    pool_release(&run->solution.pool);
    run->solution = (struct solution){0};
    ASSERT_OK(somatic_method.solve(run->state, &run->solution));
    return &run->solution;
}

static const struct solution *fit(struct run *run)
{
    ASSERT_OK(somatic_method.init(&run->state, &run->drawn.problem));
    finish_schedule(&somatic_method, run->state);
    return solve(run);
}

static void end(struct run *run)
{
    if (run->state)
        somatic_method.finalize(run->state);
    pool_release(&run->solution.pool);
    pool_release(&run->drawn.pool);
}

static bool has_note(const struct solution *solution, const char *words)
{
    for (size_t i = 0; i < solution->note_count; i++)
        if (strstr(solution->notes[i].value, words))
            return true;
    return false;
}

/* The share of a group's sites that are in a clone, or with a clone of 0 are outliers. */
static double share_in(const struct run *run, size_t group, int32_t clone)
{
    double count = 0;
    for (size_t i = run->first[group]; i < run->first[group + 1]; i++)
        count += clone ? run->solution.mutations[i].cluster == clone
                       : run->solution.mutations[i].outlier;
    return count / (double)(run->first[group + 1] - run->first[group]);
}

static double fraction_of(const struct solution *solution, size_t clone, size_t sample)
{
    return solution->cell_fraction[sample * (solution->clones + 1) + clone];
}

static const struct design BRANCHED = {3, 0.7, 200,
                                       .group = {{150, .fraction = {1, 1, 1}},
                                                 {80, .fraction = {0.8, 0.6, 0.1}},
                                                 {60, .fraction = {0.1, 0.2, 0.8}},
                                                 {50, .fraction = {0.6, 0.05, 0}}}};

START_TEST(clusters_and_tree_are_found_with_or_without_the_purity)
{
    for (int hide = 0; hide < 2; hide++) {
        struct run run;
        struct design design = BRANCHED;
        design.hide_purity = hide;
        begin(&run, "", design);
        const struct solution *solution = fit(&run);
        ck_assert_uint_eq(solution->clones, 4);

        for (size_t g = 0; g < 4; g++) {
            ck_assert_double_gt(share_in(&run, g, (int32_t)g + 1), 0.97);
            ck_assert_int_eq(solution->parent[g + 1], ((int32_t[]){0, 1, 1, 2})[g]);
            ck_assert_double_gt(solution->edge_probability[g + 1], 0.9);
            for (size_t s = 0; s < 3; s++)
                ck_assert_double_eq_tol(fraction_of(solution, g + 1, s),
                                        design.group[g].fraction[s], 0.035);
        }
        ck_assert_double_eq_tol(solution->phi[0], 0.3, 0.015);
        const struct genotype_call *genotype = solution->genotypes + run.first[1] * 4;
        for (size_t k = 0; k < 4; k++) {
            ck_assert_int_eq(genotype[k].copies_alt, k == 1 || k == 3);
            ck_assert_int_eq(genotype[k].copies_alt + genotype[k].copies_ref, 2);
        }
        end(&run);
    }
}
END_TEST

START_TEST(variants_on_gained_copies_join_the_founder)
{
    struct run run;
    begin(&run, "",
          (struct design){
              1, 0.6, 300, true,
              .group = {{100, .fraction = {1}},
                        {60, .fraction = {1}, .major = 2, .minor = 0, .multiplicity = 2},
                        {60, .fraction = {1}, .major = 3, .minor = 1, .multiplicity = 3},
                        {60, .fraction = {1}, .major = 3, .minor = 1, .multiplicity = 1}}});
    const struct solution *solution = fit(&run);
    ck_assert_uint_eq(solution->clones, 1);
    ck_assert_double_eq_tol(solution->phi[1], 0.6, 0.02);
    for (size_t g = 0; g < 4; g++)
        ck_assert_float_eq(solution->mutations[run.first[g]].multiplicity,
                           ((float[]){1, 2, 3, 1})[g]);
    end(&run);
}
END_TEST

START_TEST(log_ratios_stand_in_for_copy_numbers)
{
    struct run run;
    begin(&run, "",
          (struct design){
              1, 0.8, 400,
              .group = {{120, .fraction = {1}},
                        {80, .fraction = {1}, .major = 4, .minor = 1, .multiplicity = 1}}});
    for (size_t i = 0; i < run.first[2]; i++) {
        struct reading *reading = &run.drawn.tumour.somatic.reading[i];
        reading->log_ratio = 0.3F + log2f(0.2F + 0.4F * reading->total_cn);
        reading->major_cn = reading->minor_cn = reading->total_cn = UNKNOWN;
    }
    ck_assert_uint_eq(fit(&run)->clones, 1);
    ck_assert_int_eq(run.solution.mutations[0].copy_source, COPIES_FITTED);
    end(&run);
}
END_TEST

START_TEST(no_site_is_dropped_and_guessed_copies_are_flagged)
{
    struct run run;
    begin(&run, "", BRANCHED);
    struct reading *reading = run.drawn.tumour.somatic.reading;
    reading[0].major_cn = reading[0].minor_cn = reading[0].total_cn = 0;
    reading[3].major_cn = reading[3].minor_cn = reading[3].total_cn = UNKNOWN;
    reading[6].ref = reading[6].alt = 0;
    const struct mutation_call *call = fit(&run)->mutations;
    ck_assert(call[0].copy_source == COPIES_ZERO && call[1].copy_source == COPIES_UNKNOWN);
    ck_assert(call[0].cluster == 1 && call[1].cluster == 1 && call[2].cluster == 1);
    ck_assert(has_note(&run.solution, "copy number of zero"));
    end(&run);
}
END_TEST

START_TEST(the_detection_limit_does_not_raise_a_cell_fraction)
{
    struct run run;
    begin(&run, "",
          (struct design){1, 0.8, 60, .least_reads = 4,
                          .group = {{300, .fraction = {1}}, {1500, .fraction = {0.16}}}});
    ck_assert_uint_eq(fit(&run)->clones, 2);
    ck_assert_double_eq_tol(fraction_of(&run.solution, 2, 0), 0.16, 0.015); /* 0.22 if ignored. */
    end(&run);
}
END_TEST

START_TEST(one_clone_at_low_depth_stays_one)
{
    for (int depth = 2; depth <= 15; depth++)
        for (int least = 0; least < 2; least++) {
            struct run run;
            begin(&run, "",
                  (struct design){1, 0.6, depth, true, least, .group = {{1000, .fraction = {1}}}});
            ck_assert_uint_eq(fit(&run)->clones, 1);
            end(&run);
        }
}
END_TEST

START_TEST(a_neutral_tail_is_no_clone)
{
    struct run run;
    begin(
        &run, "",
        (struct design){1, 0.8, 100, .least_reads = 3,
                        .group = {{600, .fraction = {1}}, {5000, .fraction = {1}, .tail = 0.02}}});
    ck_assert_uint_eq(fit(&run)->clones, 1);
    ck_assert_double_gt(share_in(&run, 1, 0), 0.95);
    ck_assert_double_lt(share_in(&run, 0, 0), 0.02);
    end(&run);
}
END_TEST

START_TEST(a_short_tail_at_great_depth_is_no_clone)
{
    const struct design designs[] = {
        {1, 0.7, 500, .least_fraction = 0.02,
         .group = {{200, .fraction = {1}}, {1000, .fraction = {1}, .tail = 0.02}}},
        {1, 0.8, 300, .least_fraction = 0.02,
         .group = {{100, .fraction = {1}}, {500, .fraction = {1}, .tail = 0.02}}},
        {1, 0.8, 1000, .group = {{300, .fraction = {1}}, {600, .fraction = {1}, .tail = 0.05}}}};
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        struct run run;
        begin(&run, "", designs[i]);
        ck_assert_uint_eq(fit(&run)->clones, 1);
        end(&run);
    }
}
END_TEST

START_TEST(a_faint_cluster_is_a_clone_only_if_no_tail_outnumbers_it)
{
    for (size_t tail = 0; tail <= 6000; tail += 6000) {
        struct run run;
        begin(&run, "",
              (struct design){2, 0.8, 100, .least_reads = 4,
                              .group = {{600, .fraction = {1, 1}},
                                        {300, .fraction = {0.7, 0}},
                                        {400, .fraction = {0, 0.13}},
                                        {tail, .fraction = {1, 1}, .tail = 0.02}}});
        ck_assert_uint_eq(fit(&run)->clones, tail ? 2 : 3);
        ck_assert(has_note(&run.solution, "clones at the detection limit") == !tail);
        ck_assert_double_gt(share_in(&run, 1, 2), 0.97);
        end(&run);
    }
}
END_TEST

START_TEST(em_settles_on_a_centre_below_the_detection_limit)
{
    struct run run;
    struct somatic_fit fit = {0};
    begin(&run, "",
          (struct design){1, 0.8, 300, .least_fraction = 0.02,
                          .group = {{10000, .fraction = {0.025}}}});
    ASSERT_OK(somatic_build(&fit, &run.drawn.problem, NULL));
    ASSERT_OK(somatic_start(&fit));
    double before = NAN;
    for (int update = 0; update < 20; update++) {
        before = fit.clustering.mixture.centre[0];
        ASSERT_OK(clustering_improve(&fit.clustering, &fit.data, 1, INFINITY));
    }
    ck_assert_double_eq_tol(fit.clustering.mixture.centre[0], before, 1e-4);
    somatic_release(&fit);
    end(&run);
}
END_TEST

START_TEST(artefacts_are_outliers_and_a_small_clone_is_kept_among_many_sites)
{
    struct run run;
    begin(&run, "",
          (struct design){3, 0.8, 100,
                          .group = {{8000, .fraction = {1, 1, 1}},
                                    {3000, .fraction = {0.5, 0.1, 0.4}},
                                    {5, .fraction = {0, 0.7, 0}},
                                    {30, .junk = true}}});
    ck_assert_uint_eq(fit(&run)->clones, 3);
    ck_assert_double_eq(share_in(&run, 2, 3), 1);
    ck_assert_double_gt(share_in(&run, 3, 0), 0.6);
    end(&run);
}
END_TEST

START_TEST(clusters_that_fit_no_tree_keep_their_fractions)
{
    struct run run;
    begin(&run, "",
          (struct design){2, 1, 500,
                          .group = {{50, .fraction = {1, 1}},
                                    {50, .fraction = {0.9, 0.4}},
                                    {50, .fraction = {0.4, 0.8}}}});
    ck_assert(has_note(fit(&run), "no tree fits"));
    ck_assert_double_eq_tol(fraction_of(&run.solution, 2, 0), 0.9, 0.03);
    ck_assert_double_eq_tol(fraction_of(&run.solution, 3, 0), 0.4, 0.03);
    end(&run);
}
END_TEST

START_TEST(a_lone_subclonal_mutation_gets_a_founder_above_it)
{
    struct run run;
    begin(&run, "", (struct design){1, 0.8, 2000, .group = {{1, .fraction = {0.3}}}});
    ck_assert_uint_eq(fit(&run)->clones, 2);
    ck_assert_int_eq(run.solution.mutations[0].cluster, 2);
    ck_assert_double_eq_tol(fraction_of(&run.solution, 2, 0), 0.3, 0.05);
    end(&run);
}
END_TEST

START_TEST(a_demanded_clone_count_is_met)
{
    const char *settings[] = {"clones=2", "clones=6", "max-clones=3"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct run run;
        begin(&run, settings[i], BRANCHED);
        ck_assert_uint_eq(fit(&run)->clones, ((size_t[]){2, 6, 3})[i]);
        end(&run);
    }
}
END_TEST

START_TEST(the_halves_bring_disturbed_prevalences_back)
{
    struct run run;
    begin(&run, "", BRANCHED);
    const double best = fit(&run)->phi[2], before = somatic_method.glance(run.state).log_likelihood;
    ASSERT_OK(somatic_method.set_prevalences(run.state, 0, (double[]){0.3, 0.14, 0.2, 0.14, 0.22}));
    ck_assert_double_lt(somatic_method.glance(run.state).log_likelihood, before - 50);
    for (int round = 0; round < 60; round++) {
        ASSERT_OK(somatic_method.gibbs_sweep(run.state));
        ASSERT_OK(somatic_method.eg_update(run.state));
    }
    ck_assert_double_gt(somatic_method.glance(run.state).log_likelihood, before - 8);
    ck_assert_double_eq_tol(solve(&run)->phi[2], best, 0.02);
    end(&run);
}
END_TEST

/* With a detection limit and several multiplicities, on every instruction set. */
START_TEST(the_score_is_the_gradient_of_the_log_likelihood)
{
    const char *settings[] = {"clones=2 vector=baseline", "clones=2 vector=avx2", "clones=2"};
    double first = NAN;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct run run;
        struct somatic_fit fit = {0};
        begin(&run, settings[i],
              (struct design){
                  2, 0.7, 50, .least_reads = 3,
                  .group = {{60, .fraction = {1, 1}, .major = 2, .minor = 1, .multiplicity = 2},
                            {200, .fraction = {0.15, 0.1}}}});
        ASSERT_OK(somatic_build(&fit, &run.drawn.problem, NULL));
        ASSERT_OK(somatic_start(&fit));
        ck_assert_double_eq(fit.panel.limits.site.reads, 3);
        double *centre = memcpy(fit.clustering.mixture.centre, (double[]){0.6, 0.5, 0.14, 0.05},
                                4 * sizeof(double));
        for (size_t at = 0; at < 4; at++) {
            double value[3], step = 1e-3;
            for (int side = 0; side < 3; side++) {
                centre[at] += ((double[]){-1, 2, -1})[side] * step;
                ASSERT_OK(clustering_evaluate(&fit.clustering, &fit.data));
                value[side] = fit.clustering.statistics.log_likelihood;
            }
            const double score = fit.clustering.statistics.score[at];
            ck_assert_double_eq_tol((value[1] - value[0]) / (2 * step), score,
                                    1 + 0.01 * fabs(score));
        }
        first = i == 0 ? fit.clustering.statistics.log_likelihood : first;
        ck_assert_double_eq_tol(fit.clustering.statistics.log_likelihood, first, 0.01);
        somatic_release(&fit);
        end(&run);
    }
}
END_TEST

START_TEST(a_sampled_search_resumes_and_ignores_threads)
{
    struct run run;
    begin(&run, "",
          (struct design){3, 0.8, 100,
                          .group = {{4000, .fraction = {1, 1, 1}},
                                    {2000, .fraction = {0.5, 0.1, 0.4}},
                                    {20, .junk = true}}});
    const uint64_t unbroken = results_of_run(&somatic_method, &run.drawn.problem, 0);
    run.drawn.settings.threads = 3;
    ck_assert_uint_eq(results_of_run(&somatic_method, &run.drawn.problem, 7), unbroken);
    end(&run);
}
END_TEST

SUITE("somatic", clusters_and_tree_are_found_with_or_without_the_purity,
      variants_on_gained_copies_join_the_founder, log_ratios_stand_in_for_copy_numbers,
      no_site_is_dropped_and_guessed_copies_are_flagged,
      the_detection_limit_does_not_raise_a_cell_fraction, one_clone_at_low_depth_stays_one,
      a_neutral_tail_is_no_clone, a_short_tail_at_great_depth_is_no_clone,
      a_faint_cluster_is_a_clone_only_if_no_tail_outnumbers_it,
      em_settles_on_a_centre_below_the_detection_limit,
      artefacts_are_outliers_and_a_small_clone_is_kept_among_many_sites,
      clusters_that_fit_no_tree_keep_their_fractions,
      a_lone_subclonal_mutation_gets_a_founder_above_it, a_demanded_clone_count_is_met,
      the_halves_bring_disturbed_prevalences_back, the_score_is_the_gradient_of_the_log_likelihood,
      a_sampled_search_resumes_and_ignores_threads)
