#include "base/rng.h"
#include "base/text.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *written(double value)
{
    static char text[TEXT_NUMBER_SIZE + 1];
    *text_from_real(text, value) = '\0';
    return text;
}

START_TEST(reals_are_read_as_strtod_reads_them)
{
    struct rng rng = rng_seeded(1, 0);
    for (int i = 0; i < 20000; i++) {
        char text[64];
        const double drawn = rng_normal(&rng) * pow(10, (double)rng_below(&rng, 16) - 6);
        snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*e", (int)rng_below(&rng, 18), drawn);
        double value = NAN;
        if (!text_to_real(text, strlen(text), &value) || value != strtod(text, NULL))
            ck_abort_msg("%s was read as %.17g", text, value);
    }
}
END_TEST

START_TEST(only_finite_decimals_are_numbers)
{
    const char *const refused[] = {"", "-", ".", "nan", "inf", "0x10", "1e999", " 1", "1,5", "1e"};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        double value;
        ck_assert_msg(!text_to_real(refused[i], strlen(refused[i]), &value), "%s", refused[i]);
    }
}
END_TEST

START_TEST(whole_numbers_may_be_written_as_reals)
{
    int64_t value;
    ck_assert(text_to_integer("69424.0", 7, &value) && value == 69424);
    ck_assert(text_to_integer("1e+05", 5, &value) && value == 100000);
    ck_assert(text_to_integer("-12", 3, &value) && value == -12);
    ck_assert(!text_to_integer("1.5", 3, &value));
    ck_assert(!text_to_integer("99999999999999999999", 20, &value));
}
END_TEST

START_TEST(written_reals_keep_seven_digits)
{
    ck_assert_str_eq(written(0.25), "0.25");
    ck_assert_str_eq(written(-1414.51234), "-1414.5123");
    ck_assert_str_eq(written(0.99999999), "1");
    ck_assert_str_eq(written(-1.5e-12), "-1.5e-12");
    ck_assert_str_eq(written(-0.0), "0");
    ck_assert_str_eq(written(NAN), "NA");
    struct rng rng = rng_seeded(2, 0);
    for (int i = 0; i < 20000; i++) {
        const double value = rng_normal(&rng) * pow(10, (i % 2 ? 5 : 60) * rng_normal(&rng));
        if (fabs(strtod(written(value), NULL) / value - 1) > 5.1e-7)
            ck_abort_msg("%.17g was written as %s", value, written(value));
    }
}
END_TEST

START_TEST(integers_are_written_whole)
{
    char text[TEXT_NUMBER_SIZE + 1];
    *text_from_integer(text, INT64_MIN) = '\0';
    ck_assert_str_eq(text, "-9223372036854775808");
    *text_from_integer(text, 1000) = '\0';
    ck_assert_str_eq(text, "1000");
}
END_TEST

START_TEST(names_stay_text)
{
    const char *const cases[][2] = {
        {"=1+1", "%3D1+1"}, {"@x", "%40x"},         {"-2.5", "-2.5"}, {"HR+/HER2-", "HR+/HER2-"},
        {"a;b", "a%3Bb"},   {"a\tb\n", "a%09b%0A"}, {"\"q", "%22q"},  {"50% é", "50% é"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct buffer out = {0};
        buffer_add_escaped(&out, cases[i][0], ";");
        ck_assert_str_eq(out.bytes, cases[i][1]);
        buffer_release(&out);
    }
}
END_TEST

/* Version 1 checkpoints depend on this order. */
START_TEST(natural_order_is_that_of_strverscmp)
{
    struct rng rng = rng_seeded(1, 0);
    ck_assert(text_compare_natural("chr2", "chr10") < 0 && text_compare_natural("S01", "S1") < 0);
    for (int i = 0; i < 200000; i++) {
        char texts[2][6] = {""};
        for (size_t at = 0; at < 10; at++)
            texts[at % 2][at / 2] = "00019a."[rng_below(&rng, 8)];
#ifdef __GLIBC__
        const int ours = text_compare_natural(texts[0], texts[1]),
                  glibcs = strverscmp(texts[0], texts[1]);
        if ((ours < 0) != (glibcs < 0) || (ours > 0) != (glibcs > 0))
            ck_abort_msg("%s and %s", texts[0], texts[1]);
#endif
    }
}
END_TEST

SUITE("base/text", natural_order_is_that_of_strverscmp, reals_are_read_as_strtod_reads_them,
      only_finite_decimals_are_numbers, whole_numbers_may_be_written_as_reals,
      written_reals_keep_seven_digits, integers_are_written_whole, names_stay_text)
