/* Densities of read counts. */
#ifndef CLONAL_NUMERIC_COUNTS_H
#define CLONAL_NUMERIC_COUNTS_H

#include "numeric/simd.h"

#include <stddef.h>

/* log Gamma(x) for x > 0, within 1e-10 or a part in 1e13, in a form that vectorises: Stirling's
 * series at x + 6, brought back by the recurrence. */
static SIMD_BODY double log_gamma(double x)
{
    const double z = x + 6, r = 1 / z, r2 = r * r;
    const double rising = x * (x + 5) * ((x + 1) * (x + 4)) * ((x + 2) * (x + 3));
    const double series =
        r * (1.0 / 12 - r2 * (1.0 / 360 - r2 * (1.0 / 1260 - r2 * (1.0 / 1680 - r2 / 1188))));
    return (z - 0.5) * log(z) - z + 0.91893853320467274178 + series - log(rising);
}

/* log C(ref + alt, alt), which the densities below leave out. */
double counts_log_choose(double ref, double alt);

/* For an expected allele fraction strictly between 0 and 1. */
static SIMD_BODY double counts_log_binomial(double ref, double alt, double fraction)
{
    return alt * log(fraction) + ref * log(1 - fraction);
}

/* The part of the beta-binomial that varies with the fraction; add counts_log_normaliser. */
static SIMD_BODY double counts_log_beta_binomial(double ref, double alt, double fraction,
                                                 double precision)
{
    const double a = precision * fraction, b = precision - a;
    return log_gamma(alt + a) - log_gamma(a) + log_gamma(ref + b) - log_gamma(b);
}

static SIMD_BODY double counts_log_normaliser(double depth, double precision)
{
    return log_gamma(precision) - log_gamma(precision + depth);
}

/* One site's log density at each of n fractions, less counts_log_choose: beta-binomial, or
 * binomial if the precision is INFINITY. */
void counts_log_density(enum isa isa, double ref, double alt, double precision, size_t n,
                        const double *fractions, double *out);

#endif
