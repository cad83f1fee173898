/* A parallel loop on threads that are made and joined within the call. */
#ifndef CLONAL_BASE_PARALLEL_H
#define CLONAL_BASE_PARALLEL_H

#include <clonal/status.h>
#include <stddef.h>

enum { PARALLEL_MAX_THREADS = 256 };

/* `worker` is below the thread count, and selects scratch space. Results must not depend on it. */
typedef clonal_status parallel_task(void *context, size_t index, size_t worker);

/* Runs task for each index below `count`, handing indices out in order. The caller is worker 0.
 * Returns the error of the lowest failing index, with its message. Starting a thread costs about
 * 30 microseconds. */
clonal_status parallel_for(size_t threads, size_t count, parallel_task *task, void *context);

#endif
