/* A parallel loop on threads that are made and joined within a call of the public API. */
#ifndef CLONAL_BASE_PARALLEL_H
#define CLONAL_BASE_PARALLEL_H

#include <clonal/status.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { PARALLEL_MAX_THREADS = 256 };

/* As many of these as a loop may have, so that no scratch space is taken for more. */
size_t parallel_threads(size_t wanted);

/* `worker` is below the thread count, and selects scratch space. Results must not depend on it. */
typedef clonal_status parallel_task(void *context, size_t index, size_t worker);

/* Runs task for each index below `count`, handing indices out in order. The caller is worker 0.
 * It has fewer threads if the system allows no more, so it fails only if a task does: with the
 * error of the lowest failing index, and its message. A loop within a task that shares its own loop
 * with other threads runs on that task's thread alone, as its worker 0. */
clonal_status parallel_for(size_t threads, size_t count, parallel_task *task, void *context);

/* Threads that all of the caller's loops share, from team_begin to team_end. Starting a thread
 * costs about 50 microseconds, and handing a loop to a started one about 1. The fields are private.
 */
struct team {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct parallel_loop *loop; /* NULL between loops. */
    atomic_size_t offers;       /* A thread that takes one has the count it saw for its number. */
    atomic_size_t busy;         /* Offers that are open, or taken and not yet finished. */
    atomic_bool ended;
    bool is_full; /* The system allows it no more threads. */
    size_t size;
    pthread_t threads[PARALLEL_MAX_THREADS];
};

/* Call both in one function. Threads start when a loop first needs them, and the end joins them.
 * Within another team, the pair does nothing. */
void team_begin(struct team *team);
void team_end(struct team *team);

#endif
