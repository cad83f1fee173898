/* What the benchmarks' C programs share. */
#ifndef CLONAL_BENCH_TOOLS_H
#define CLONAL_BENCH_TOOLS_H

#include <clonal/clonal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Elapsed seconds, or this thread's processor seconds if CLONAL_CLOCK is "cpu". */
static inline double seconds_now(void)
{
    const char *clock = getenv("CLONAL_CLOCK");
    struct timespec now;
    clock_gettime(clock && !strcmp(clock, "cpu") ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Exits after an error. */
static inline clonal_status must(clonal_status status)
{
    if (status < 0) {
        fprintf(stderr, "%s\n", clonal_error_message());
        exit(EXIT_FAILURE);
    }
    return status;
}

#endif
