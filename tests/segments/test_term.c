/* The measured term against brute force: sums, finite differences and integrals. */
#include "clones/copy_number/term.h"
#include "clones/objective.h"
#include "segments/karyotyped.h"
#include "segments/measured.h"
#include "support/support.h"

static const double PHI[] = {0.3, 0.4, 0.3, 0.5, 0.1, 0.4};
static const struct stretch STRETCHES_OF_TWO[] = {
    {0, 600, {{1, 1}, {1, 1}}}, {1, 500, {{2, 1}, {2, 1}}}, {2, 400, {{1, 0}, {1, 0}}},
    {3, 500, {{1, 1}, {1, 0}}}, {4, 300, {{2, 0}, {3, 0}}}, {5, 600, {{1, 1}, {1, 1}}}};

struct bench {
    struct karyotyped tumour;
    struct evidence evidence;
    struct measured *measured;
    struct fit fit;
    struct topology topology;
};

static struct bench *bench_make(size_t samples)
{
    static struct bench bench;
    karyotyped_init(&bench.tumour, "",
                    (struct sketch){STRETCHES(STRETCHES_OF_TWO), .clones = 2, .samples = samples,
                                    .phi = PHI, .waves = 0.05});
    bench.evidence = (struct evidence){.problem = &bench.tumour.problem, .samples = samples};
    ASSERT_OK(measure_all(&bench.evidence.segments, &bench.tumour.problem));
    bench.measured = measured_take(&bench.tumour.pool, &bench.evidence, &bench.evidence.segments);
    fit_init(&bench.fit, samples, &bench.tumour.pool);
    bench.fit.parent[fit_add_cluster(&bench.fit, 1)] = FOUNDER;
    fit_arrange(&bench.fit);
    measured_start(bench.measured, &bench.fit);
    for (size_t s = 0; s < samples; s++) {
        memcpy(fit_phi(&bench.fit, s), PHI + 3 * s, 3 * sizeof *PHI);
        bench.fit.sample[s].offset = 0.32;
    }
    topology_build(&bench.topology, &bench.fit);
    return &bench;
}

static void bench_release(struct bench *bench)
{
    segments_release(&bench->evidence.segments);
    pool_release(&bench->tumour.pool);
}

static struct chance chance_under(const struct fit *fit, size_t clone, const int32_t to[2])
{
    struct edge_prior prior;
    edge_prior_init(&prior, fit, clone);
    return edge_chance(&prior, (int32_t[]){2, 1}, to);
}

static double log_slope(struct fit *fit, double *parameter, const int32_t to[2])
{
    const double p = chance_under(fit, 2, to).p, step = 1e-6;
    *parameter *= 1 + step;
    return (chance_under(fit, 2, to).p - p) / step;
}

START_TEST(an_edges_chances_sum_to_one_and_their_derivatives_are_right)
{
    struct bench *bench = bench_make(1);
    struct fit *fit = &bench->fit;
    for (int32_t doublings = 0; doublings <= 2; doublings++) {
        fit->cluster[2].doublings = doublings;
        double sum = 0;
        for (int32_t i = 0; i < 60 * 60; i++)
            sum += chance_under(fit, 2, (int32_t[]){i / 60, i % 60}).p;
        ck_assert_double_eq_tol(sum, 1, 0.01);
        const int32_t to[] = {4, 1};
        const struct chance chance = chance_under(fit, 2, to);
        ck_assert_double_eq_tol(log_slope(fit, &fit->cluster[2].event_rate, to) / chance.late, 1,
                                1e-3);
        double *early = doublings ? &fit->early_event_rate : &fit->repeat_chance;
        ck_assert_double_eq_tol(log_slope(fit, early, to) / chance.early, 1, 1e-3);
    }
    bench_release(bench);
}
END_TEST

START_TEST(a_units_density_integrates_to_one)
{
    struct bench *bench = bench_make(1);
    struct segments *segments = &bench->evidence.segments;
    const double by_ratio = 0.025, by_imbalance = 0.008;
    segments->unit_count = 1;
    bench->measured->penalty[0] = 0;
    bench->fit.complex_share = 0.4;
    double sum = 0;
    for (int i = -100; i < 100; i++)
        for (int j = -20; j < 70; j++) {
            segments->measurement[0] =
                (struct measurement){i * by_ratio, 1e-3, j * by_imbalance, 1e-4};
            sum += exp(measured_list(bench->measured, &bench->fit, &bench->topology,
                                     bench->measured->lists));
        }
    ck_assert_double_eq_tol(sum * by_ratio * by_imbalance, 1, 0.1);
    bench_release(bench);
}
END_TEST

START_TEST(slopes_match_finite_differences_where_samples_share_waves)
{
    struct bench *bench = bench_make(2);
    struct fit *fit = &bench->fit;
    struct measured *measured = bench->measured;
    fit->complex_share = 1e-9;
    for (size_t k = 0; k <= 3; k++) {
        double slope[TREE_MAX_NODES] = {0};
        const double before = measured_list(measured, fit, &bench->topology, measured->lists);
        measured_add_objective(measured, measured->lists, 1, measured_x(measured, 1),
                               &(struct objective){.slope = slope});
        fit_pull_back(fit, &bench->topology, 1, slope);
        *(k < 3 ? &fit_phi(fit, 1)[k] : &fit->sample[1].offset) += 1e-6;
        const double after = measured_reweigh(measured, fit, &bench->topology, measured->lists);
        ck_assert_double_eq_tol((before - after) / 1e-6, slope[k], 1 + 0.02 * fabs(slope[k]));
        ck_assert_double_gt(fabs(slope[k]), 3);
    }
    bench_release(bench);
}
END_TEST

SUITE("measured term", an_edges_chances_sum_to_one_and_their_derivatives_are_right,
      a_units_density_integrates_to_one, slopes_match_finite_differences_where_samples_share_waves)
