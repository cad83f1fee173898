#include "data/reading.h"
#include "support/support.h"

#include <string.h>

static struct reading reading_of(int ref, int alt, int major, int minor, int total)
{
    return (struct reading){ref, alt, NAN, 0.001F, major, minor, total, 2};
}

static double log_beta(double a, double b)
{
    return lgamma(a) + lgamma(b) - lgamma(a + b);
}

static double brute_force(struct reading reading, double purity, double precision, double fraction)
{
    const struct locus locus = reading_locus(&reading);
    struct multiplicity options[LOCUS_MAX_MULTIPLICITIES];
    const size_t count = locus_multiplicities(locus, options);
    double sum = 0;
    for (size_t m = 0; m < count; m++) {
        const double share =
            purity * fraction * options[m].copies / (2 * (1 - purity) + purity * locus.total);
        const double mean = share * (1 - reading.error_rate) + (1 - share) * reading.error_rate;
        const double a = precision * mean, b = precision - a;
        sum += options[m].prior * exp(log_beta(reading.alt + a, reading.ref + b) - log_beta(a, b) -
                                      log_beta(reading.alt + 1, reading.ref + 1));
    }
    return log(sum / (reading.ref + reading.alt + 1));
}

START_TEST(likelihood_matches_brute_force)
{
    enum { POINTS = 201 };
    const struct reading readings[] = {
        reading_of(70, 30, 1, 1, 2), reading_of(20, 45, 3, 1, 4), reading_of(0, 0, 2, 0, 2),
        reading_of(90, 0, UNKNOWN, UNKNOWN, 5), reading_of(9, 99, 40, 2, 42)};
    double grid[POINTS], found[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        grid[i] = (double)i / (POINTS - 1);
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++)
        for (size_t r = 0; r < COUNT_OF(readings); r++) {
            reading_log_likelihood(isa, &readings[r], 0.7, 200, POINTS, grid, found);
            for (size_t i = 0; i < POINTS; i++)
                ck_assert_double_eq_tol(found[i], brute_force(readings[r], 0.7, 200, grid[i]),
                                        1e-6);
        }
}
END_TEST

START_TEST(missing_copy_numbers_are_filled_in)
{
    const struct {
        int major, minor, total;
        struct locus wanted;
    } cases[] = {{UNKNOWN, UNKNOWN, UNKNOWN, {2, 2, 1, 1}},
                 {0, 0, 0, {2, 2, 1, 1}},
                 {UNKNOWN, UNKNOWN, 3, {2, 3, UNKNOWN, UNKNOWN}},
                 {UNKNOWN, 1, 4, {2, 4, 3, 1}},
                 {3, UNKNOWN, UNKNOWN, {2, 4, 3, 1}},
                 {1, 2, UNKNOWN, {2, 3, 2, 1}}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        const struct reading reading =
            reading_of(1, 1, cases[c].major, cases[c].minor, cases[c].total);
        const struct locus locus = reading_locus(&reading);
        ck_assert_int_eq(memcmp(&locus, &cases[c].wanted, sizeof locus), 0);
    }
}
END_TEST

START_TEST(multiplicities_are_a_distribution_up_to_the_major_copies)
{
    for (int major = 1; major < 50; major++) {
        struct multiplicity options[LOCUS_MAX_MULTIPLICITIES];
        const size_t count = locus_multiplicities((struct locus){2, major + 1, major, 1}, options);
        double sum = 0;
        for (size_t m = 0; m < count; m++)
            sum += options[m].prior;
        ck_assert_double_eq_tol(sum, 1, 1e-12);
        ck_assert_int_eq(options[0].copies, 1);
        ck_assert_int_eq(options[count - 1].copies, major);
    }
}
END_TEST

START_TEST(extreme_readings_stay_finite)
{
    struct reading reading = reading_of(10000000, 10000000, 2, 0, 2);
    reading.error_rate = 0;
    reading.normal_cn = 0;
    const double grid[] = {0, 1};
    for (int purity = 0; purity <= 1; purity++) {
        double found[2];
        reading_log_likelihood(ISA_BASELINE, &reading, purity, INFINITY, 2, grid, found);
        ck_assert(isfinite(found[0]) && isfinite(found[1]));
    }
}
END_TEST

SUITE("reading", likelihood_matches_brute_force, missing_copy_numbers_are_filled_in,
      multiplicities_are_a_distribution_up_to_the_major_copies, extreme_readings_stay_finite)
