#include "numeric/counts.h"

double counts_log_choose(double ref, double alt)
{
    return log_gamma(ref + alt + 1) - log_gamma(ref + 1) - log_gamma(alt + 1);
}

static SIMD_BODY void counts_log_density_body(double ref, double alt, double precision, size_t n,
                                              const double *fractions, double *out)
{
    if (isinf(precision)) {
#pragma omp simd
        for (size_t i = 0; i < n; i++)
            out[i] = counts_log_binomial(ref, alt, fractions[i]);
        return;
    }
    const double normaliser = counts_log_normaliser(ref + alt, precision);
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = normaliser + counts_log_beta_binomial(ref, alt, fractions[i], precision);
}
SIMD_KERNEL(counts_log_density,
            (double ref, double alt, double precision, size_t n, const double *fractions,
             double *out),
            (ref, alt, precision, n, fractions, out))
