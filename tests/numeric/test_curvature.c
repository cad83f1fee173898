#include "numeric/curvature.h"
#include "support/support.h"

#include <math.h>

static const double PHI[] = {0.2, 0.5, 0.3};

/* A multinomial sample whose shares are PHI, and whose size is the context. */
static double multinomial(void *context, const double *phi, double *gradient)
{
    const double size = *(double *)context;
    double loss = 0;
    for (size_t k = 0; k < 3; k++) {
        loss -= size * PHI[k] * log(phi[k]);
        gradient[k] = -size * PHI[k] / phi[k];
    }
    return loss;
}

START_TEST(a_multinomial_has_its_known_covariance)
{
    double size = 1e6, covariance[9];
    ASSERT_OK(curvature_covariance(3, PHI, multinomial, &size, covariance));
    for (size_t j = 0; j < 3; j++)
        for (size_t k = 0; k < 3; k++)
            ck_assert_double_eq_tol(covariance[3 * j + k] * size, PHI[j] * ((j == k) - PHI[k]),
                                    1e-4);
}
END_TEST

START_TEST(a_flat_or_concave_loss_leaves_the_prior)
{
    for (int concave = 0; concave < 2; concave++) {
        double size = -1000.0 * concave, covariance[9];
        ASSERT_OK(curvature_covariance(3, PHI, multinomial, &size, covariance));
        ck_assert_double_eq_tol(covariance[0], 1.0 / 12, 1e-9);
    }
}
END_TEST

SUITE("curvature", a_multinomial_has_its_known_covariance, a_flat_or_concave_loss_leaves_the_prior)
