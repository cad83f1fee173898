#include "hetfhmm/chains/curve.h"

/* Solves (c[i-1] + 4 c[i] + c[i+1]) / 6 = misfit[i] by Thomas's algorithm. The fraction is an even
 * function of the axis about either end, so the coefficients are reflected there. */
static void interpolate(struct curve *curve, const double *log_likelihood, double top)
{
    double upper[CURVE_KNOTS], c[CURVE_KNOTS];
    upper[0] = 0.5;
    c[0] = 1.5 * (top - log_likelihood[0]);
    for (int i = 1; i < CURVE_KNOTS; i++) {
        const double lower = i == CURVE_SPANS ? 2 : 1;
        upper[i] = 1 / (4 - lower * upper[i - 1]);
        c[i] = (6 * (top - log_likelihood[i]) - lower * c[i - 1]) * upper[i];
    }
    for (int i = CURVE_SPANS - 1; i >= 0; i--)
        c[i] -= upper[i] * c[i + 1];
    for (int i = 0; i < CURVE_KNOTS; i++)
        curve->coefficient[i + 1] = (float)c[i];
    curve->coefficient[0] = (float)c[1];
    curve->coefficient[CURVE_SIZE - 1] = (float)c[CURVE_SPANS - 1];
}

/* Bisects on the slope between the knots on either side. */
static double lowest_near(const struct curve *curve, int knot)
{
    enum { HALVINGS = 20 };
    double low = greater(curve_knot(knot - 1), -1), high = lesser(curve_knot(knot + 1), 1);
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;
        *(curve_slope(curve, curve_locate(middle)) > 0 ? &high : &low) = middle;
    }
    return (low + high) / 2;
}

double curve_fit(struct curve *curve, const double log_likelihood[CURVE_KNOTS], double *peak)
{
    int best = CURVE_SPANS / 2;
    for (int i = CURVE_SPANS; i >= 0; i--) /* Mirror images tie but for rounding. */
        if (log_likelihood[i] > log_likelihood[best] + 1e-10 * fabs(log_likelihood[best]))
            best = i;
    interpolate(curve, log_likelihood, log_likelihood[best]);
    *peak = lowest_near(curve, best);
    double lowest = curve_misfit(curve, curve_locate(*peak));
    if (lowest >= 0) {
        *peak = curve_knot(best);
        lowest = 0;
    }
    for (int i = 0; i < CURVE_SIZE; i++)
        curve->coefficient[i] -= (float)lowest;
    return log_likelihood[best] - lowest;
}
