#include "numeric/vector.h"

enum isa isa_detect(void)
{
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return ISA_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return ISA_AVX512;
    return ISA_AVX2;
#else
    return ISA_BASELINE;
#endif
}

/* A reduction waits on its own last result, so each takes four items at a time, this far apart: a
 * whole number of vectors, or none in a short array. The items left over start it off. */
static SIMD_BODY size_t quarter(size_t n)
{
    return n / 32 * 8;
}

static SIMD_BODY double vector_sum_body(size_t n, const double *x)
{
    const size_t q = quarter(n);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 4 * q; i < n; i++)
        sum += x[i];
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < q; i++)
        sum += (x[i] + x[i + q]) + (x[i + 2 * q] + x[i + 3 * q]);
    return sum;
}
SIMD_REDUCTION(vector_sum, (size_t n, const double *x), (n, x))

static SIMD_BODY double vector_dot_body(size_t n, const double *x, const double *y)
{
    const size_t q = quarter(n);
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 4 * q; i < n; i++)
        sum += x[i] * y[i];
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < q; i++)
        sum += (x[i] * y[i] + x[i + q] * y[i + q]) +
               (x[i + 2 * q] * y[i + 2 * q] + x[i + 3 * q] * y[i + 3 * q]);
    return sum;
}
SIMD_REDUCTION(vector_dot, (size_t n, const double *x, const double *y), (n, x, y))

static SIMD_BODY double vector_max_body(size_t n, const double *x)
{
    const size_t q = quarter(n);
    double most = -INFINITY;
#pragma omp simd reduction(max : most)
    for (size_t i = 4 * q; i < n; i++)
        most = greater(x[i], most);
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < q; i++)
        most = greater(greater(greater(x[i], x[i + q]), greater(x[i + 2 * q], x[i + 3 * q])), most);
    return most;
}
SIMD_REDUCTION(vector_max, (size_t n, const double *x), (n, x))

size_t vector_argmax(size_t n, const double *x)
{
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        if (x[i] > x[best])
            best = i;
    return best;
}

static SIMD_BODY void vector_scale_body(size_t n, double by, double *x)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        x[i] *= by;
}
SIMD_KERNEL(vector_scale, (size_t n, double by, double *x), (n, by, x))

static SIMD_BODY void vector_add_scaled_body(size_t n, double by, const double *x, double *y)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        y[i] += by * x[i];
}
SIMD_KERNEL(vector_add_scaled, (size_t n, double by, const double *x, double *y), (n, by, x, y))

static SIMD_BODY double vector_exp_body(size_t n, const double *x, double shift, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = exp(greater(x[i] - shift, EXP_FLOOR));
    return vector_sum_body(n, out);
}
SIMD_REDUCTION(vector_exp, (size_t n, const double *x, double shift, double *out),
               (n, x, shift, out))

static SIMD_BODY void vector_log_body(size_t n, const double *x, double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = log(x[i]);
}
SIMD_KERNEL(vector_log, (size_t n, const double *x, double *out), (n, x, out))

double vector_softmax(enum isa isa, size_t n, double *x)
{
    const double most = vector_max(isa, n, x), sum = vector_exp(isa, n, x, most, x);
    vector_scale(isa, n, 1 / sum, x);
    return most + log(sum);
}
