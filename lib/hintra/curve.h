/* Curves: functions of the cell fraction theta, on a grid of `points` values from zero.
 *
 * A curve is stored in whole blocks, with a block of zeros on either side, so that these kernels
 * need neither edge cases nor tails. Neighbours in an array share the block between them.
 */
#ifndef CLONAL_HINTRA_CURVE_H
#define CLONAL_HINTRA_CURVE_H

#include "base/memory.h"
#include "numeric/simd.h"

/* Four doubles at any address. Compilers keep sums of these in registers, as they do not arrays. */
typedef double quad __attribute__((vector_size(32), aligned(8), may_alias));

enum { CURVE_BLOCK = 8 }; /* Two quads. */

static SIMD_BODY size_t curve_stride(size_t points)
{
    return (points + CURVE_BLOCK - 1) / CURVE_BLOCK * CURVE_BLOCK + CURVE_BLOCK;
}

/* The first of `count` zeroed curves, or NULL. */
static inline double *curves_take(struct pool *pool, size_t count, size_t points)
{
    double *curves = POOL_ARRAY(pool, double, count *curve_stride(points) + CURVE_BLOCK);
    return curves ? curves + CURVE_BLOCK : NULL;
}

/* One block of out(j) = sum over s < terms of a(s) b(j + direction * s). Two sums run at once, to
 * hide the latency of adding; so an odd count takes one more term, which must be zero. */
static SIMD_BODY void curve_slide(size_t terms, ptrdiff_t direction, const double *a,
                                  const double *b, double *out)
{
    quad even_low = {0}, even_high = {0}, odd_low = {0}, odd_high = {0};
    for (size_t s = 0; s < terms; s += 2, b += 2 * direction) {
        const quad *even = (const quad *)b, *odd = (const quad *)(b + direction);
        even_low += a[s] * even[0];
        even_high += a[s] * even[1];
        odd_low += a[s + 1] * odd[0];
        odd_high += a[s + 1] * odd[1];
    }
    ((quad *)out)[0] = even_low + odd_low;
    ((quad *)out)[1] = even_high + odd_high;
}

/* out(j) = sum of a(s) b(j - s). What it leaves past the last point is finite but meaningless. */
static SIMD_BODY void curve_convolve(size_t points, const double *a, const double *b, double *out)
{
    for (size_t j = 0; j < points; j += CURVE_BLOCK)
        curve_slide(j + CURVE_BLOCK, -1, a, b + j, out + j);
}

/* out(j) = sum of a(s) b(j + s), for b that is zero past the last point. */
static SIMD_BODY void curve_correlate(size_t points, const double *a, const double *b, double *out)
{
    for (size_t j = 0; j < points; j += CURVE_BLOCK)
        curve_slide(points - j, 1, a, b + j, out + j);
}

static SIMD_BODY void curve_multiply(size_t points, const double *a, const double *b, double *out)
{
    for (size_t i = 0; 4 * i < points; i++)
        ((quad *)out)[i] = ((const quad *)a)[i] * ((const quad *)b)[i];
}

/* out += by * a */
static SIMD_BODY void curve_add_scaled(size_t points, double by, const double *a, double *out)
{
    for (size_t i = 0; 4 * i < points; i++)
        ((quad *)out)[i] += by * ((const quad *)a)[i];
}

/* out += a * b */
static SIMD_BODY void curve_add_product(size_t points, const double *a, const double *b,
                                        double *out)
{
    for (size_t i = 0; 4 * i < points; i++)
        ((quad *)out)[i] += ((const quad *)a)[i] * ((const quad *)b)[i];
}

/* One of the two must be zero past the last point. */
static SIMD_BODY double curve_dot(size_t points, const double *a, const double *b)
{
    quad sums = {0};
    for (size_t i = 0; 4 * i < points; i++)
        sums += ((const quad *)a)[i] * ((const quad *)b)[i];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

#endif
