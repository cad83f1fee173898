/* Kernels written once and compiled for each instruction set, one of which is picked at run time.
 *
 *     static SIMD_BODY void scale_body(size_t n, double by, double *x) { ...omp simd loop... }
 *     static SIMD_KERNEL(scale, (size_t n, double by, double *x), (n, by, x))
 *     ...
 *     scale(isa, n, 2.0, x);
 *
 * exp, log, expf and logf vectorise inside such loops, through libmvec or elementary.h. Keep
 * exp's argument above EXP_FLOOR, as underflow takes a slow path. Loop tails round differently from
 * full vectors, so cut work into pieces that do not depend on the thread count.
 */
#ifndef CLONAL_NUMERIC_SIMD_H
#define CLONAL_NUMERIC_SIMD_H

#include <math.h>
#include <stddef.h>

/* On arm64 the baseline has vector instructions, NEON, and is the only set. */
enum isa { ISA_BASELINE, ISA_AVX2, ISA_AVX512 };

/* The widest set that this processor has. */
enum isa isa_detect(void);

#define EXP_FLOOR (-700.0)
#define EXPF_FLOOR (-80.0F)

/* For a kernel's body, and for every helper that it calls. */
#define SIMD_BODY inline __attribute__((always_inline))

#if defined(__x86_64__)
#define SIMD_AVX2 __attribute__((target("avx2,fma")))
#define SIMD_AVX512 __attribute__((target("avx512f,avx512dq,avx512vl,avx512bw,avx2,fma")))
#else
#define SIMD_AVX2
#define SIMD_AVX512
#endif

/* libmvec came with glibc 2.22. clang 14 would call its AVX2 functions from SSE2 code. */
#if defined(__x86_64__) && !defined(__clang__) && (__GLIBC__ * 100 + __GLIBC_MINOR__ >= 222)
__attribute__((simd("notinbranch"))) double exp(double);
__attribute__((simd("notinbranch"))) double log(double);
__attribute__((simd("notinbranch"))) float expf(float);
__attribute__((simd("notinbranch"))) float logf(float);
#else
#include "numeric/elementary.h"
#define exp(x) elementary_exp(x)
#define log(x) elementary_log(x)
#define expf(x) elementary_expf(x)
#define logf(x) elementary_logf(x)
#endif

/* fmin and fmax must honour NaN, which keeps them scalar; these vectorise. */
static SIMD_BODY double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline size_t fewer(size_t a, size_t b)
{
    return a < b ? a : b;
}

static SIMD_BODY double greater(double a, double b)
{
    return a > b ? a : b;
}

static SIMD_BODY double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists. */
#define SIMD_LIST(...) __VA_ARGS__
#if defined(__x86_64__)
#define SIMD_DEFINE(type, give, name, parameters, arguments)                                       \
    type name(enum isa isa, SIMD_LIST parameters);                                                 \
    SIMD_AVX512 static type name##_avx512 parameters                                               \
    {                                                                                              \
        give name##_body arguments;                                                                \
    }                                                                                              \
    SIMD_AVX2 static type name##_avx2 parameters                                                   \
    {                                                                                              \
        give name##_body arguments;                                                                \
    }                                                                                              \
    static type name##_baseline parameters                                                         \
    {                                                                                              \
        give name##_body arguments;                                                                \
    }                                                                                              \
    type name(enum isa isa, SIMD_LIST parameters)                                                  \
    {                                                                                              \
        give(isa == ISA_AVX512 ? name##_avx512                                                     \
             : isa == ISA_AVX2 ? name##_avx2                                                       \
                               : name##_baseline) arguments;                                       \
    }
#else
#define SIMD_DEFINE(type, give, name, parameters, arguments)                                       \
    type name(enum isa isa, SIMD_LIST parameters);                                                 \
    type name(enum isa isa, SIMD_LIST parameters)                                                  \
    {                                                                                              \
        (void)isa;                                                                                 \
        give name##_body arguments;                                                                \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* Defines `void name(enum isa, parameters...)` from name_body. May follow `static`. */
#define SIMD_KERNEL(name, parameters, arguments) SIMD_DEFINE(void, , name, parameters, arguments)

/* The same for a body that returns a double. */
#define SIMD_REDUCTION(name, parameters, arguments)                                                \
    SIMD_DEFINE(double, return, name, parameters, arguments)

#endif
