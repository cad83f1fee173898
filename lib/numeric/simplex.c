#include "numeric/simplex.h"

#include "numeric/simd.h"

#include <string.h>

enum { MOST_HALVINGS = 40 };

/* No update multiplies one share by more than e to this power against another. */
static const double LARGEST_STEP = 2;

void simplex_eg_step(size_t n, const double *phi, const double *gradient, double rate, double *next)
{
    double lowest = INFINITY, total = 0;
    for (size_t k = 0; k < n; k++)
        lowest = lesser(gradient[k], lowest);
    for (size_t k = 0; k < n; k++) {
        const double exponent = greater(-rate * (gradient[k] - lowest), EXP_FLOOR);
        total += next[k] = greater(phi[k], SIMPLEX_FLOOR) * exp(exponent);
    }
    double floored = 0;
    for (size_t k = 0; k < n; k++)
        floored += next[k] = greater(next[k] / total, SIMPLEX_FLOOR);
    for (size_t k = 0; k < n; k++)
        next[k] /= floored;
}

/* The range of the gradient over the shares that are free to move. */
static double free_range(size_t n, const double *phi, const double *gradient)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t k = 0; k < n; k++) {
        low = lesser(gradient[k], low);
        if (phi[k] > 2 * SIMPLEX_FLOOR)
            high = greater(gradient[k], high);
    }
    return high - low;
}

double simplex_eg_update(size_t n, double *phi, double *rate, simplex_loss *loss, void *context)
{
    double gradient[SIMPLEX_MAX_SIZE], next[SIMPLEX_MAX_SIZE];
    const double before = loss(context, phi, gradient), range = free_range(n, phi, gradient);
    if (!(range > 0) || isinf(range))
        return before;
    double trial = *rate > 0 ? lesser(2 * *rate, LARGEST_STEP / range) : 0.1 / range;
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++, trial /= 2) {
        simplex_eg_step(n, phi, gradient, trial, next);
        double promised = 0;
        for (size_t k = 0; k < n; k++)
            promised += gradient[k] * (phi[k] - next[k]);
        if (promised <= 1e-14 * fabs(before)) /* Lost in the loss's rounding. */
            break;
        /* Armijo's test, strict enough to refuse a step that only bounces across the valley. */
        const double after = loss(context, next, NULL);
        if (after <= before - promised / 3) {
            memcpy(phi, next, n * sizeof *phi);
            *rate = trial;
            return after;
        }
    }
    *rate = 0;
    return before;
}
