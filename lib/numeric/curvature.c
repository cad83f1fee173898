#include "numeric/curvature.h"

#include "base/memory.h"
#include "numeric/matrix.h"
#include "numeric/vector.h"

#include <string.h>

/* One over the variance of a share that is uniform on [0, 1]. */
static const double PRIOR_PRECISION = 12;

/* Far below any error that matters, and far above rounding. */
static const double NUDGE = 1e-6;

/* The Hessian along the moves from the largest share to each other, by differences of gradients.
 * The largest share's own row and column are zero. */
static void measure(size_t n, const double *phi, size_t largest, simplex_loss *loss, void *context,
                    double *hessian)
{
    double here[SIMPLEX_MAX_SIZE], there[SIMPLEX_MAX_SIZE], moved[SIMPLEX_MAX_SIZE];
    loss(context, phi, here);
    for (size_t i = 0; i < n; i++) {
        memcpy(moved, phi, n * sizeof *phi);
        moved[i] += NUDGE;
        moved[largest] -= NUDGE;
        loss(context, moved, there);
        for (size_t j = 0; j < n; j++) {
            const double half = (there[j] - there[largest] - here[j] + here[largest]) / (2 * NUDGE);
            if (i != largest) {
                hessian[i * n + j] += half;
                hessian[j * n + i] += half;
            }
        }
    }
}

/* Adds the prior to the diagonal; `decoupled` drops all that could spoil the factorisation. */
static bool factorise(size_t n, const double *hessian, bool decoupled, double *factor)
{
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            factor[i * n + j] = decoupled ? 0 : hessian[i * n + j];
        factor[i * n + i] = greater(hessian[i * n + i], 0) + PRIOR_PRECISION;
    }
    return matrix_cholesky(n, factor);
}

/* Share i moves with its own coordinate, and the largest against all of them. */
static void invert(size_t n, size_t largest, const double *factor, double *covariance)
{
    for (size_t i = 0; i < n; i++) {
        double *row = covariance + i * n;
        for (size_t j = 0; j < n; j++)
            row[j] = (i == j) - (i == largest);
        matrix_cholesky_solve(n, factor, row);
        row[largest] -= vector_sum(ISA_BASELINE, n, row);
    }
}

clonal_status curvature_covariance(size_t n, const double *phi, simplex_loss *loss, void *context,
                                   double *covariance)
{
    struct pool pool = {0};
    double *hessian = POOL_ARRAY(&pool, double, n *n), *factor = POOL_ARRAY(&pool, double, n *n);
    const clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK) {
        const size_t largest = vector_argmax(n, phi);
        measure(n, phi, largest, loss, context, hessian);
        if (!factorise(n, hessian, false, factor))
            factorise(n, hessian, true, factor);
        invert(n, largest, factor, covariance);
    }
    pool_release(&pool);
    return status;
}
