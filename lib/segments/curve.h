/* The misfit of a segment's read counts (their log-likelihood below its peak) against haplotype A's
 * fraction f. It is a cubic spline on the axis u = sqrt(f) - sqrt(1 - f), along which counts are
 * about equally informative everywhere. */
#ifndef CLONAL_SEGMENTS_CURVE_H
#define CLONAL_SEGMENTS_CURVE_H

#include "numeric/simd.h"

/* Knots lie about 0.01 apart in f, which is finer than any one site resolves. */
enum { CURVE_SPANS = 128, CURVE_KNOTS = CURVE_SPANS + 1, CURVE_SIZE = CURVE_KNOTS + 2 };

struct curve {
    float coefficient[CURVE_SIZE]; /* Of the B-splines. */
};

/* A place on the axis. It serves every curve, so find it once for each state. */
struct curve_place {
    int span;
    double along; /* From 0 to 1. */
};

static SIMD_BODY double curve_axis(double fraction)
{
    return sqrt(fraction) - sqrt(1 - fraction);
}

/* du/df, for a fraction strictly between 0 and 1. */
static SIMD_BODY double curve_axis_slope(double fraction)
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

/* The place of one minus a fraction is that of minus its axis. */
static SIMD_BODY struct curve_place curve_locate(double axis)
{
    const double scaled = (axis + 1) * (0.5 * CURVE_SPANS);
    const int span = (int)lesser(scaled, CURVE_SPANS - 1);
    return (struct curve_place){span, scaled - span};
}

/* The weights of the four coefficients from the place's span on. */
static SIMD_BODY void curve_weights(struct curve_place place, double weight[4])
{
    const double t = place.along, s = 1 - t;
    weight[0] = s * s * s * (1.0 / 6);
    weight[1] = 2.0 / 3 - t * t * (1 - 0.5 * t);
    weight[2] = 2.0 / 3 - s * s * (1 - 0.5 * s);
    weight[3] = t * t * t * (1.0 / 6);
}

static SIMD_BODY double curve_misfit(const struct curve *curve, struct curve_place place)
{
    const float *c = curve->coefficient + place.span;
    double w[4];
    curve_weights(place, w);
    return w[0] * c[0] + w[1] * c[1] + w[2] * c[2] + w[3] * c[3];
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

/* Its second derivative. */
static SIMD_BODY double curve_curvature(const struct curve *curve, struct curve_place place)
{
    const float *c = curve->coefficient + place.span;
    const double left = c[0] - 2.0 * c[1] + c[2], right = c[1] - 2.0 * c[2] + c[3];
    return 0.25 * CURVE_SPANS * CURVE_SPANS * (left + place.along * (right - left));
}

/* Makes the curve from the log-likelihood at each knot. Returns the peak's height, and gives its
 * place on the axis: the upper one, if two tie. */
double curve_fit(struct curve *curve, const double log_likelihood[CURVE_KNOTS], double *peak);

#endif
