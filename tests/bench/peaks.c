#include "bench/peaks.h"

#include "bench/tools.h"

/* The best of several short trials shuts out other work on the machine. */
enum { TRIALS = 10 };
static const double TRIAL_SECONDS = 0.01;

/* Twelve independent multiply-adds hide their latency, and still fit in the registers. */
enum { CHAINS = 12, ROUNDS = 10000 };

double best_rate(workload *work, struct workspace *space)
{
    double best = 0;
    for (size_t trial = 0, calls = 1; trial < TRIALS;) {
        double units = 0;
        const double start = seconds_now();
        for (size_t call = 0; call < calls; call++)
            units += work(space);
        const double seconds = seconds_now() - start;
        if (seconds < TRIAL_SECONDS) {
            calls *= 2;
        } else {
            best = fmax(best, units / seconds);
            trial++;
        }
    }
    return best;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and attributes. */
#define MULTIPLY_ADDS(name, target, type, bytes)                                                   \
    target static double name(struct workspace *space)                                             \
    {                                                                                              \
        typedef type vector __attribute__((vector_size(bytes)));                                   \
        const type by = (type)space->x[0];                                                         \
        vector sums[CHAINS];                                                                       \
        memcpy(sums, space->xf, sizeof sums);                                                      \
        for (size_t round = 0; round < ROUNDS; round++) {                                          \
            _Pragma("GCC unroll 12") for (size_t i = 0; i < CHAINS; i++) sums[i] =                 \
                sums[i] * by + by;                                                                 \
        }                                                                                          \
        memcpy(space->y, sums, sizeof sums);                                                       \
        return 2.0 * ROUNDS * CHAINS * (bytes) / sizeof(type);                                     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

MULTIPLY_ADDS(doubles_baseline, , double, 16)
MULTIPLY_ADDS(doubles_avx2, SIMD_AVX2, double, 32)
MULTIPLY_ADDS(doubles_avx512, SIMD_AVX512, double, 64)
MULTIPLY_ADDS(floats_baseline, , float, 16)
MULTIPLY_ADDS(floats_avx2, SIMD_AVX2, float, 32)
MULTIPLY_ADDS(floats_avx512, SIMD_AVX512, float, 64)

static double doubles(struct workspace *space)
{
    return (workload *[]){doubles_baseline, doubles_avx2, doubles_avx512}[space->isa](space);
}

static double floats(struct workspace *space)
{
    return (workload *[]){floats_baseline, floats_avx2, floats_avx512}[space->isa](space);
}

static SIMD_BODY void apply_body(enum bottleneck limit, const double *x, double *y, const float *xf,
                                 float *yf)
{
    if (limit == LIMIT_EXP) {
#pragma omp simd
        for (size_t i = 0; i < CACHED; i++)
            y[i] = exp(x[i]);
    }
    if (limit == LIMIT_EXPF) {
#pragma omp simd
        for (size_t i = 0; i < CACHED; i++)
            yf[i] = expf(xf[i]);
    }
    if (limit == LIMIT_LOG) {
#pragma omp simd
        for (size_t i = 0; i < CACHED; i++)
            y[i] = log(x[i]);
    }
}
static SIMD_KERNEL(apply,
                   (enum bottleneck limit, const double *x, double *y, const float *xf, float *yf),
                   (limit, x, y, xf, yf))

static double evaluate(enum bottleneck limit, struct workspace *space)
{
    apply(space->isa, limit, space->x, space->y, space->xf, space->yf);
    return CACHED;
}

static double exps(struct workspace *space)
{
    return evaluate(LIMIT_EXP, space);
}

static double float_exps(struct workspace *space)
{
    return evaluate(LIMIT_EXPF, space);
}

static double logs(struct workspace *space)
{
    return evaluate(LIMIT_LOG, space);
}

/* The C library's copy is tuned for each processor. It reads each byte and writes it. */
static double copy(struct workspace *space, size_t count)
{
    memcpy(space->y, space->x, count * sizeof(double));
    return 2.0 * (double)count * sizeof(double);
}

static double cache(struct workspace *space)
{
    return copy(space, CACHED);
}

static double memory(struct workspace *space)
{
    return copy(space, UNCACHED);
}

struct peak measure_peak(enum bottleneck limit, struct workspace *space)
{
    static const struct {
        const char *name, *unit;
        workload *work;
    } LIMITS[LIMIT_COUNT] = {{"Arithmetic, double", "flop", doubles},
                             {"Arithmetic, float", "flop", floats},
                             {"`exp`", "call", exps},
                             {"`expf`", "call", float_exps},
                             {"`log`", "call", logs},
                             {"Nearest cache", "B", cache},
                             {"Memory", "B", memory}};
    return (struct peak){LIMITS[limit].name, LIMITS[limit].unit,
                         best_rate(LIMITS[limit].work, space)};
}
