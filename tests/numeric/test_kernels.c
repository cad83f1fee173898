/* Every vector path that this processor has, against plain scalar arithmetic. */
#include "base/rng.h"
#include "numeric/counts.h"
#include "numeric/vector.h"
#include "support/support.h"

enum { LONGEST = 70 };

static void check_vector_kernels(enum isa isa, size_t n, struct rng *rng)
{
    double x[LONGEST], y[LONGEST], out[LONGEST], sum = 0, dot = 0, most = -INFINITY, mass = 0;
    for (size_t i = 0; i < n; i++) {
        x[i] = 30 * rng_normal(rng);
        y[i] = rng_uniform(rng) + 1e-3;
        sum += x[i], dot += x[i] * y[i], most = fmax(most, x[i]), mass += exp(x[i]);
    }
    ck_assert_double_eq_tol(vector_sum(isa, n, x), sum, 1e-10);
    ck_assert_double_eq_tol(vector_dot(isa, n, x, y), dot, 1e-10);
    ck_assert_double_eq(vector_max(isa, n, x), most);
    ck_assert_double_eq(x[vector_argmax(n, x)], most);
    vector_log(isa, n, y, out);
    vector_add_scaled(isa, n, 2, x, out);
    for (size_t i = 0; i < n; i++)
        ck_assert_double_eq_tol(out[i], log(y[i]) + 2 * x[i], 1e-12);
    memcpy(out, x, n * sizeof *x);
    ck_assert_double_eq_tol(vector_softmax(isa, n, out), log(mass), 1e-12);
    for (size_t i = 0; i < n; i++)
        ck_assert_double_eq_tol(out[i], exp(x[i]) / mass, 1e-13);
}

START_TEST(vector_kernels_agree_with_scalar_loops)
{
    struct rng rng = rng_seeded(1, 0);
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++)
        for (size_t n = 1; n <= LONGEST; n += 3)
            check_vector_kernels(isa, n, &rng);
}
END_TEST

START_TEST(log_gamma_agrees_with_the_c_library)
{
    for (int power = -60; power < 70; power++) {
        const double x = pow(1.4, power);
        int sign;
        const double exact = lgamma_r(x, &sign);
        ck_assert_double_eq_tol(log_gamma(x), exact, 1e-10 + 1e-13 * fabs(exact));
    }
}
END_TEST

/* Polya's urn, one read at a time. */
static double urn(int ref, int alt, double fraction, double precision)
{
    const double step = 1 / precision;
    double log_p = 0;
    for (int i = 0; i < ref + alt; i++)
        log_p += log(i < alt ? fraction + i * step : 1 - fraction + (i - alt) * step) -
                 log(1 + i * step);
    return log_p;
}

START_TEST(count_densities_agree_with_an_urn_and_sum_to_one)
{
    const double precisions[] = {2, 200, INFINITY};
    double fractions[19], density[19];
    for (int i = 0; i < 19; i++)
        fractions[i] = 0.001 + i * 0.055;
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++)
        for (int p = 0; p < 3; p++) {
            double total = 0;
            for (int alt = 0; alt <= 30; alt++) {
                counts_log_density(isa, 30 - alt, alt, precisions[p], 19, fractions, density);
                for (int i = 0; i < 19; i++)
                    ck_assert_double_eq_tol(density[i],
                                            urn(30 - alt, alt, fractions[i], precisions[p]), 1e-9);
                total += exp(density[5] + counts_log_choose(30 - alt, alt));
            }
            ck_assert_double_eq_tol(total, 1, 1e-9);
        }
}
END_TEST

SUITE("numeric/kernels", vector_kernels_agree_with_scalar_loops,
      log_gamma_agrees_with_the_c_library, count_densities_agree_with_an_urn_and_sum_to_one)
