#include "base/rng.h"
#include "support/support.h"

#include <math.h>

enum { DRAWS = 20000 };

#define ASSERT_MOMENTS(draw, mean, variance)                                                       \
    do {                                                                                           \
        double values[DRAWS];                                                                      \
        for (size_t i = 0; i < DRAWS; i++)                                                         \
            values[i] = (double)(draw);                                                            \
        assert_moments(values, mean, variance);                                                    \
    } while (0)

static void assert_moments(const double *values, double mean, double variance)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        sum += values[i];
        squares += (values[i] - mean) * (values[i] - mean);
    }
    ck_assert_double_eq_tol(sum / DRAWS, mean, 4 * sqrt(variance / DRAWS));
    ck_assert_double_eq_tol(squares / DRAWS / variance, 1, 0.1);
}

START_TEST(draws_have_the_textbook_moments)
{
    struct rng rng = rng_seeded(3, 7);
    ASSERT_MOMENTS(rng_uniform(&rng), 0.5, 1.0 / 12);
    ASSERT_MOMENTS(rng_normal(&rng), 0, 1);
    ASSERT_MOMENTS(rng_gamma(&rng, 0.4), 0.4, 0.4);
    ASSERT_MOMENTS(rng_beta(&rng, 2, 6), 0.25, 0.25 * 0.75 / 9);
    ASSERT_MOMENTS(rng_binomial(&rng, 40, 0.3), 12, 8.4);
    ASSERT_MOMENTS(rng_binomial(&rng, 1000000, 0.01), 10000, 9900);
    ASSERT_MOMENTS(rng_poisson(&rng, 3), 3, 3);
    ASSERT_MOMENTS(rng_poisson(&rng, 5000), 5000, 5000);
    ASSERT_MOMENTS(rng_choose(&rng, (const double[]){1, 0, 3}, 3), 1.5, 0.75);
}
END_TEST

START_TEST(streams_repeat_and_differ)
{
    struct rng a = rng_seeded(1, 2), same = rng_seeded(1, 2), swapped = rng_seeded(2, 1);
    const uint64_t first = rng_bits(&a);
    ck_assert_uint_eq(first, rng_bits(&same));
    ck_assert_uint_ne(first, rng_bits(&swapped));
}
END_TEST

SUITE("base/rng", draws_have_the_textbook_moments, streams_repeat_and_differ)
