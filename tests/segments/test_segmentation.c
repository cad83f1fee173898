#include "hetfhmm/chains/tabulate.h"
#include "segments/karyotyped.h"
#include "segments/segmentation.h"
#include "segments/series.h"
#include "support/support.h"

static const double PHI[] = {0.3, 0.7, 0.6, 0.4};
static const struct stretch STEPS[] = {
    {0, 900, {{1, 1}}}, {0, 15, {{1, 0}}},  {0, 700, {{1, 1}}}, {0, 500, {{2, 0}}},
    {2, 800, {{2, 2}}}, {2, 600, {{1, 1}}}, {3, 1, {{1, 1}}},   {4, 1500, {{2, 1}}},
};

struct built {
    struct karyotyped tumour;
    struct segmentation segmentation;
};

static void build(struct built *built, struct sketch sketch)
{
    karyotyped_init(&built->tumour, "", sketch);
    const struct problem *problem = &built->tumour.problem;
    struct segmentation segmentation = {0};
    ASSERT_OK(segmentation_init(&segmentation, problem, &problem->tumour->germline, true));
    while (segmentation.builder)
        ck_assert_int_ge(segmentation_step(&segmentation), CLONAL_OK);
    built->segmentation = segmentation;
}

static void release(struct built *built)
{
    segmentation_release(&built->segmentation);
    pool_release(&built->tumour.pool);
}

static size_t distance_to_breakpoint(const struct segmentation *segmentation, size_t site)
{
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < segmentation->count; i++) {
        const size_t first = segmentation->segment[i].first,
                     gap = first > site ? first - site : site - first;
        nearest = gap < nearest ? gap : nearest;
    }
    return nearest;
}

START_TEST(breakpoints_fall_at_every_change)
{
    for (int phased = 0; phased < 2; phased++) {
        struct built built;
        build(&built, (struct sketch){STRETCHES(STEPS), .clones = 1, .phi = PHI, .phased = phased});
        size_t site = 0;
        for (size_t i = 0; i < COUNT_OF(STEPS); site += STEPS[i++].sites)
            ck_assert_uint_le(distance_to_breakpoint(&built.segmentation, site), 1);
        ck_assert_uint_le(built.segmentation.count, 2 * COUNT_OF(STEPS));
        for (size_t i = 1; i < built.segmentation.count; i++)
            ck_assert_uint_eq(built.segmentation.segment[i].first,
                              built.segmentation.segment[i - 1].last + 1);
        ck_assert_uint_eq(built.segmentation.segment[built.segmentation.count - 1].last, site - 1);
        release(&built);
    }
}
END_TEST

static double site_density(const struct site_noise *noise, const struct reading *reading,
                           double fraction)
{
    const double leaning = fraction * noise->reference_bias, misread = 0.001 / 3;
    const double share = misread + (1 - 2 * misread) * leaning / (leaning + 1 - fraction);
    const double a = noise->precision * share, b = noise->precision - a;
    const double ref = reading->ref, alt = reading->alt;
    const double choices = lgamma(ref + alt + 1) - lgamma(ref + 1) - lgamma(alt + 1);
    const double density = exp(choices + lgamma(ref + a) + lgamma(alt + b) -
                               lgamma(ref + alt + a + b) + lgamma(a + b) - lgamma(a) - lgamma(b));
    return (1 - noise->outliers) * density + noise->outliers / (ref + alt + 1);
}

/* The exact log-likelihood of a segment's counts, each site's orientation shared by the samples. */
static double sum_over_sites(const struct segmentation *segmentation, size_t segment,
                             const double fractions[2])
{
    double total = 0;
    for (size_t i = segmentation->segment[segment].first; i <= segmentation->segment[segment].last;
         i++) {
        double same = 1, other = !segmentation_is_phased(segmentation, i);
        for (size_t sample = 0; sample < segmentation->samples && sample < 2; sample++) {
            const struct reading *reading =
                &segmentation->sites->reading[i * segmentation->samples + sample];
            same *= site_density(&segmentation->noise[sample], reading, fractions[sample]);
            other *= site_density(&segmentation->noise[sample], reading, 1 - fractions[sample]);
        }
        total += log(same + other);
    }
    return total;
}

START_TEST(curves_agree_with_the_sum_over_sites)
{
    for (int trial = 0; trial < 3; trial++) {
        struct built built;
        const struct segmentation *segmentation = &built.segmentation;
        const size_t samples = trial == 2 ? 2 : 1, last = samples - 1;
        build(&built, (struct sketch){STRETCHES(STEPS), .clones = 1, .phi = PHI, .samples = samples,
                                      .phased = trial == 1});
        size_t segment = 0;
        while (segmentation->segment[segment].last < 1900)
            segment++;
        struct pool *pool = &built.tumour.pool;
        double height;
        const struct allele_curve *curves =
            tabulate_segment(tabulator_take(pool, samples), segmentation, segment, isa_detect(),
                             POOL_ARRAY(pool, float, segmentation->sites->count), &height);
        double fractions[] = {curves[0].fraction, curves[last].fraction};
        const double peak = sum_over_sites(segmentation, segment, fractions);
        ck_assert_double_eq_tol(fractions[0], 0.85, 0.01);
        for (int step = 1; step < 14; step++) {
            fractions[last] = 0.073 * step;
            const double exact = peak - sum_over_sites(segmentation, segment, fractions);
            const struct curve_place place = curve_locate(allele_axis(fractions[last]));
            ck_assert_double_eq_tol(curve_misfit(&curves[last].curve, place), exact,
                                    0.05 + 0.002 * exact);
        }
        release(&built);
    }
}
END_TEST

START_TEST(a_curves_slope_matches_finite_differences)
{
    struct curve curve;
    double log_likelihood[CURVE_KNOTS], peak;
    for (int i = 0; i < CURVE_KNOTS; i++)
        log_likelihood[i] = 7 - 40 * (cosh(2 * (curve_knot(i) - 0.3)) - 1);
    ck_assert_double_eq_tol(curve_fit(&curve, log_likelihood, &peak), 7, 1e-5);
    ck_assert_double_eq_tol(peak, 0.3, 1e-5);
    for (int i = -9; i <= 9; i++) {
        const double axis = 0.1013 * i, step = 1e-5;
        const struct curve_place at = curve_locate(axis);
        const struct curve_place low = curve_locate(axis - step), high = curve_locate(axis + step);
        ck_assert_double_eq_tol(allele_axis(curve_fraction(axis)), axis, 1e-9);
        ck_assert_double_eq_tol(
            curve_slope(&curve, at),
            (curve_misfit(&curve, high) - curve_misfit(&curve, low)) / (2 * step), 1e-3);
    }
}
END_TEST

START_TEST(the_noise_is_learned)
{
    struct built built;
    build(&built, (struct sketch){STRETCHES(STEPS), .clones = 1, .phi = PHI, .bias = 0.15,
                                  .precision = 100, .waves = 0.2});
    const struct site_noise noisy = built.segmentation.noise[0];
    ck_assert_double_eq_tol(log(noisy.reference_bias), 0.15, 0.02);
    ck_assert_double_eq_tol(noisy.precision, 100, 20);
    ck_assert_double_gt(noisy.wave, 0.03);
    release(&built);

    build(&built, (struct sketch){STRETCHES(STEPS), .clones = 1, .phi = PHI});
    const struct site_noise clean = built.segmentation.noise[0];
    ck_assert_double_gt(clean.precision, 800);
    ck_assert_double_eq(clean.wave, 0);
    ck_assert_double_lt(clean.spread, 0.16); /* The depth has taken it down from 0.2. */
    release(&built);
}
END_TEST

START_TEST(depth_that_ignores_copies_is_ignored)
{
    struct built built;
    build(&built, (struct sketch){STRETCHES(STEPS), .clones = 1, .phi = PHI, .even_depth = true});
    ck_assert_double_eq(built.segmentation.noise[0].depth_weight, 0);
    ck_assert_double_eq_tol(built.segmentation.noise[0].spread, 0.2, 0.01);
    release(&built);
}
END_TEST

START_TEST(a_series_keeps_its_steps_and_loses_its_spikes)
{
    float values[] = {0, 0, 9, 0, 0, 0, 5, 5, 5, 5, -9}, noisy[4000];
    const float wanted[] = {0, 0, 1, 0, 0, 0, 5, 5, 5, 5, 4};
    series_winsorise(COUNT_OF(values), values, 1);
    ck_assert_mem_eq(values, wanted, sizeof wanted);

    struct rng rng = rng_seeded(1, 0);
    for (size_t i = 0; i < COUNT_OF(noisy); i++)
        noisy[i] = (float)(0.3 * rng_normal(&rng) + (i % 80 < 40 ? 4 : 0));
    ck_assert_double_eq_tol(series_spread(COUNT_OF(noisy), noisy, 1), 0.3, 0.02);
    ck_assert_double_eq_tol(series_spread(COUNT_OF(noisy), noisy, 4), 0.15, 0.02);
}
END_TEST

SUITE("segmentation", breakpoints_fall_at_every_change, curves_agree_with_the_sum_over_sites,
      a_curves_slope_matches_finite_differences, the_noise_is_learned,
      depth_that_ignores_copies_is_ignored, a_series_keeps_its_steps_and_loses_its_spikes)
