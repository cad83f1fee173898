#include "segments/series.h"

#include "numeric/simd.h"

#include <stdbool.h>

enum { MOST_DIFFERENCES = 16384, FEW_DIFFERENCES = 20, TRIMMINGS = 6 };

/* Differences beyond this many SDs are left out, which leaves this share of a normal's variance. */
static const double TRIM = 3, TRIMMED_VARIANCE = 0.9733;

/* A squared normal's mean over its geometric mean, and a square that stands in for zero. */
static const double GEOMETRIC_FACTOR = 3.56, LEAST_SQUARE = 1e-6;

static double window_step(const float *values, size_t window)
{
    double sum = 0;
    for (size_t i = 0; i < window; i++)
        sum += (double)values[window + i] - values[i];
    return sum / (double)window;
}

double series_spread(size_t n, const float *values, size_t window)
{
    float square[MOST_DIFFERENCES];
    const size_t stride = window + n / MOST_DIFFERENCES;
    size_t count = 0;
    for (size_t at = 0; at + 2 * window <= n; at += stride) {
        const double step = window_step(values + at, window);
        square[count++] = (float)(step * step);
    }
    double mean_log = 0; /* The geometric mean is a start that steps hardly move. */
    for (size_t i = 0; i < count; i++)
        mean_log += log(square[i] + LEAST_SQUARE) / (double)count;
    double variance = count > FEW_DIFFERENCES ? GEOMETRIC_FACTOR * exp(mean_log) : INFINITY;
    for (int round = 0; round < TRIMMINGS; round++) {
        double sum = 0, kept = 0;
        for (size_t i = 0; i < count; i++) {
            const bool inside = square[i] <= TRIM * TRIM * variance;
            sum += inside ? square[i] : 0;
            kept += inside;
        }
        variance = sum / greater(kept, 1) / TRIMMED_VARIANCE;
    }
    return sqrt(variance / 2);
}

static double median_of_five(const double x[5])
{
    const double low = greater(lesser(x[0], x[1]), lesser(x[2], x[3]));
    const double high = lesser(greater(x[0], x[1]), greater(x[2], x[3]));
    return clamp(x[4], lesser(low, high), greater(low, high));
}

void series_winsorise(size_t n, float *values, double reach)
{
    if (n < 5)
        return;
    double near[5] = {values[0], values[1], values[2], values[3], values[4]};
    for (size_t i = 0; i < n; i++) {
        if (i > 2 && i + 2 < n)
            near[(i + 2) % 5] = values[i + 2];
        const double median = median_of_five(near);
        values[i] = (float)clamp(values[i], median - reach, median + reach);
    }
}
