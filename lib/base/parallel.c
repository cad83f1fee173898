#include "base/parallel.h"

#include "base/error.h"
#include "base/machine.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

/* Linux's usual stack; macOS and musl would give far less. glibc also reserves 64 MB of address
 * space for each thread's heap, so under a cap there are only as many as take a quarter of it. */
enum { STACK_SIZE = 8 << 20, CAP_FOR_A_THREAD = 4 * (STACK_SIZE + (64 << 20)) };

struct loop {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next, workers;
    pthread_mutex_t lock; /* Guards the three below. */
    size_t failed_index;
    clonal_status status;
    char message[ERROR_MESSAGE_SIZE];
};

static void keep_failure(struct loop *loop, size_t index, clonal_status status)
{
    atomic_store(&loop->next, loop->count);
    pthread_mutex_lock(&loop->lock);
    if (index <= loop->failed_index) {
        loop->failed_index = index;
        loop->status = status;
        memcpy(loop->message, clonal_error_message(), sizeof loop->message);
    }
    pthread_mutex_unlock(&loop->lock);
}

static void work(struct loop *loop, size_t worker)
{
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        const clonal_status status = loop->task(loop->context, index, worker);
        if (status < 0)
            keep_failure(loop, index, status);
    }
}

static void *run_worker(void *argument)
{
    struct loop *loop = argument;
    work(loop, atomic_fetch_add(&loop->workers, 1));
    return NULL;
}

/* Workers start with signals blocked, so that the host's handlers run on the host's threads. */
static size_t start_workers(struct loop *loop, size_t count, pthread_t *workers)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    size_t started = 0;
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        while (started < count &&
               pthread_create(&workers[started], &attributes, run_worker, loop) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started < count)
        keep_failure(loop, 0,
                     error_raise(CLONAL_ERROR_THREAD, "cannot start a thread; set fewer threads"));
    return started;
}

static clonal_status run_alone(size_t count, parallel_task *task, void *context)
{
    for (size_t index = 0; index < count; index++) {
        const clonal_status status = task(context, index, 0);
        if (status < 0)
            return status;
    }
    return CLONAL_OK;
}

clonal_status parallel_for(size_t threads, size_t count, parallel_task *task, void *context)
{
    threads = threads < count ? threads : count;
    threads = threads < PARALLEL_MAX_THREADS ? threads : PARALLEL_MAX_THREADS;
    const size_t room = threads > 1 ? 1 + machine_address_cap() / CAP_FOR_A_THREAD : 1;
    threads = threads < room ? threads : room;
    if (threads <= 1)
        return run_alone(count, task, context);
    struct loop loop = {.task = task,
                        .context = context,
                        .count = count,
                        .workers = 1,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .failed_index = SIZE_MAX};
    pthread_t workers[PARALLEL_MAX_THREADS];
    const size_t started = start_workers(&loop, threads - 1, workers);
    work(&loop, 0);
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i], NULL);
    pthread_mutex_destroy(&loop.lock);
    return loop.status < 0 ? error_raise(loop.status, "%s", loop.message) : CLONAL_OK;
}
