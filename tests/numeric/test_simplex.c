#include "numeric/simplex.h"
#include "support/support.h"

#include <math.h>

/* A multinomial's negative log-likelihood, whose minimum is at the observed shares. */
static double multinomial_loss(void *context, const double *phi, double *gradient)
{
    const double *counts = context;
    double loss = 0;
    for (int k = 0; k < 4; k++) {
        loss -= counts[k] * log(phi[k]);
        if (gradient)
            gradient[k] = -counts[k] / phi[k];
    }
    return loss;
}

START_TEST(a_step_is_equation_nine)
{
    double phi[] = {0.5, 0.5};
    simplex_eg_step(2, phi, (const double[]){1, 3}, log(3) / 2, phi);
    ck_assert_double_eq_tol(phi[0], 0.75, 1e-12);
    ck_assert_double_eq_tol(phi[1], 0.25, 1e-12);
}
END_TEST

START_TEST(updates_descend_on_the_simplex_to_the_minimum)
{
    double counts[] = {1000, 3000, 0, 6000}, phi[] = {0.7, 0.1, 0.1, 0.1};
    double rate = 0, last = INFINITY;
    for (int i = 0; i < 200; i++) {
        const double loss = simplex_eg_update(4, phi, &rate, multinomial_loss, counts);
        ck_assert_double_le(loss, last);
        ck_assert_double_eq_tol(phi[0] + phi[1] + phi[2] + phi[3], 1, 1e-12);
        last = loss;
    }
    for (int k = 0; k < 4; k++)
        ck_assert_double_eq_tol(phi[k], counts[k] / 10000, 1e-5);
}
END_TEST

SUITE("numeric/simplex", a_step_is_equation_nine, updates_descend_on_the_simplex_to_the_minimum)
