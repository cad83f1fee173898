/* The misfit of a segment's read counts (their log-likelihood below its peak) against haplotype A's
 * fraction f. It is a cubic spline on the axis of allele_axis. */
#ifndef CLONAL_HETFHMM_CHAINS_CURVE_H
#define CLONAL_HETFHMM_CHAINS_CURVE_H

#include "segments/alleles.h"

/* Knots lie about 0.01 apart in f, which is finer than any one site resolves. */
enum { CURVE_SPANS = 128, CURVE_KNOTS = CURVE_SPANS + 1, CURVE_SIZE = CURVE_KNOTS + 2 };

struct curve {
    float coefficient[CURVE_SIZE]; /* Of the B-splines. */
};

/* A place on the axis. */
struct curve_place {
    int span;
    double along; /* From 0 to 1. */
};

/* du/df, for a fraction strictly between 0 and 1. */
static SIMD_BODY double allele_axis_slope(double fraction)
{
    return 0.5 / sqrt(fraction) + 0.5 / sqrt(1 - fraction);
}

static SIMD_BODY double curve_fraction(double axis)
{
    return clamp(0.5 + 0.5 * axis * sqrt(2 - axis * axis), 0, 1);
}

static SIMD_BODY double curve_knot(int knot)
{
    return 2.0 * knot / CURVE_SPANS - 1;
}

static SIMD_BODY struct curve_place curve_locate(double axis)
{
    const double scaled = (axis + 1) * (0.5 * CURVE_SPANS);
    const int span = (int)lesser(scaled, CURVE_SPANS - 1);
    return (struct curve_place){span, scaled - span};
}

static SIMD_BODY double curve_misfit(const struct curve *curve, struct curve_place place)
{
    const float *c = curve->coefficient + place.span;
    const double t = place.along, s = 1 - t;
    return s * s * s * (1.0 / 6) * c[0] + (2.0 / 3 - t * t * (1 - 0.5 * t)) * c[1] +
           (2.0 / 3 - s * s * (1 - 0.5 * s)) * c[2] + t * t * t * (1.0 / 6) * c[3];
}

/* The misfit's first derivative along the axis. */
static SIMD_BODY double curve_slope(const struct curve *curve, struct curve_place place)
{
    const float *c = curve->coefficient + place.span;
    const double t = place.along, s = 1 - t;
    const double left = (double)c[1] - c[0], middle = (double)c[2] - c[1];
    const double right = (double)c[3] - c[2];
    return 0.25 * CURVE_SPANS * (s * s * left + (1 + 2 * s * t) * middle + t * t * right);
}

/* Makes the curve from the log-likelihood at each knot. Returns the peak's height, and gives its
 * place on the axis: the upper one, if two tie. */
double curve_fit(struct curve *curve, const double log_likelihood[CURVE_KNOTS], double *peak);

#endif
