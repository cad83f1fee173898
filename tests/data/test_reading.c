#include "data/reading.h"
#include "support/support.h"

#include <string.h>

static struct reading reading_of(int ref, int alt, int major, int minor, int total)
{
    return (struct reading){ref, alt, NAN, 0.001F, major, minor, total, 2};
}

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

START_TEST(fractional_copies_keep_their_mean)
{
    struct reading reading = reading_of(1, 1, 0, 0, UNKNOWN);
    reading.major_cn = 1.75F;
    reading.minor_cn = 0.75F;
    ck_assert_int_eq(reading_locus(&reading).major, 2);
    ck_assert_int_eq(reading_locus(&reading).minor, 1);
    ck_assert_double_eq_tol(reading_mean_copies(&reading, 0.5), 2.25, 1e-9);
}
END_TEST

SUITE("reading", missing_copy_numbers_are_filled_in,
      multiplicities_are_a_distribution_up_to_the_major_copies, fractional_copies_keep_their_mean)
