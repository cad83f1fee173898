/* The most that one core of this machine can do, in plain loops. */
#ifndef CLONAL_BENCH_PEAKS_H
#define CLONAL_BENCH_PEAKS_H

#include "numeric/simd.h"

#include <clonal/clonal.h>

enum bottleneck {
    LIMIT_DOUBLES,
    LIMIT_FLOATS,
    LIMIT_EXP,
    LIMIT_EXPF,
    LIMIT_LOG,
    LIMIT_CACHE,
    LIMIT_MEMORY,
    LIMIT_COUNT
};

struct peak {
    const char *name, *unit;
    double rate; /* Units a second. */
};

/* Numbers for any kernel to work on, all between 0 and 1. The first CACHED fit the nearest cache.
 */
enum { CACHED = 1024, UNCACHED = 1 << 25 };
struct workspace {
    enum isa isa;
    double *x, *y;  /* [UNCACHED] */
    float *xf, *yf; /* [UNCACHED] */
    clonal_sampler *sampler;
    clonal_cohort *cohort;
    clonal_sampler *study; /* It holds the problem that `search` has solved. */
    struct search *search;
};

/* Does some work once, and returns how many units it was. */
typedef double workload(struct workspace *space);

/* Units a second, at best. */
double best_rate(workload *work, struct workspace *space);

struct peak measure_peak(enum bottleneck limit, struct workspace *space);

#endif
