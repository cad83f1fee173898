#include "base/parallel.h"

#include "base/error.h"
#include "base/machine.h"

#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

/* Linux's usual stack; macOS and musl would give far less. glibc also reserves 64 MB of address
 * space for each thread's heap, so under a cap there are only as many as take a quarter of it. */
enum { STACK_SIZE = 8 << 20, CAP_FOR_A_THREAD = 4 * (STACK_SIZE + (64 << 20)) };

/* A waiting thread spins this long before it sleeps: a few times what waking it would cost. */
enum { SPIN_NANOSECONDS = 200000 };

struct parallel_loop {
    parallel_task *task;
    void *context;
    size_t count;
    size_t failed_index; /* The team's lock guards this and the two below. */
    clonal_status status;
    char message[ERROR_MESSAGE_SIZE];
    atomic_size_t next;
};

static _Thread_local struct team *own_team;

size_t parallel_threads(size_t wanted)
{
    const size_t room = 1 + machine_address_cap() / CAP_FOR_A_THREAD;
    const size_t most = room < PARALLEL_MAX_THREADS ? room : PARALLEL_MAX_THREADS;
    return wanted < most ? wanted : most;
}

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void wait_until(struct team *team, bool (*holds)(struct team *))
{
    for (const int64_t end = nanoseconds() + SPIN_NANOSECONDS; nanoseconds() < end;)
        if (holds(team))
            return;
    pthread_mutex_lock(&team->lock);
    while (!holds(team))
        pthread_cond_wait(&team->changed, &team->lock);
    pthread_mutex_unlock(&team->lock);
}

static void announce(struct team *team)
{
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->changed);
    pthread_mutex_unlock(&team->lock);
}

static void work(struct team *team, size_t worker)
{
    struct parallel_loop *loop = team->loop;
    for (size_t index; (index = atomic_fetch_add(&loop->next, 1)) < loop->count;) {
        const clonal_status status = loop->task(loop->context, index, worker);
        if (status >= 0)
            continue;
        loop->next = loop->count;
        pthread_mutex_lock(&team->lock);
        if (index < loop->failed_index) {
            loop->failed_index = index;
            loop->status = status;
            memcpy(loop->message, clonal_error_message(), sizeof loop->message);
        }
        pthread_mutex_unlock(&team->lock);
    }
}

static bool has_news(struct team *team)
{
    return team->offers > 0 || team->ended;
}

static bool is_idle(struct team *team)
{
    return team->busy == 0;
}

static void *serve(void *argument)
{
    struct team *team = own_team = argument;
    while (!team->ended) {
        wait_until(team, has_news);
        size_t worker = team->offers;
        if (worker == 0 || !atomic_compare_exchange_strong(&team->offers, &worker, worker - 1))
            continue;
        work(team, worker);
        if (--team->busy == 0)
            announce(team);
    }
    return NULL;
}

/* Threads start with signals blocked, so that the host's handlers run on the host's threads. */
static void grow(struct team *team, size_t size)
{
    const size_t allowed = parallel_threads(size + 1) - 1;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_SIZE);
        while (team->size < allowed &&
               pthread_create(&team->threads[team->size], &attributes, serve, team) == 0)
            team->size++;
        pthread_attr_destroy(&attributes);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    team->is_full = team->size < size;
}

void team_begin(struct team *team)
{
    *team = (struct team){0};
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->changed, NULL);
    own_team = own_team ? own_team : team;
}

void team_end(struct team *team)
{
    own_team = own_team == team ? NULL : own_team;
    team->ended = true;
    announce(team);
    for (size_t i = 0; i < team->size; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
}

/* The caller waits only for the threads that took up its offer, so one that the system has set
 * aside delays nothing. */
static clonal_status share(struct team *team, size_t helpers, struct parallel_loop *loop)
{
    if (team->size < helpers && !team->is_full)
        grow(team, helpers);
    helpers = helpers < team->size ? helpers : team->size;
    team->loop = loop;
    team->busy = helpers;
    team->offers = helpers;
    announce(team);
    work(team, 0);
    team->busy -= atomic_exchange(&team->offers, 0);
    wait_until(team, is_idle);
    team->loop = NULL;
    return loop->status < 0 ? error_raise(loop->status, "%s", loop->message) : CLONAL_OK;
}

clonal_status parallel_for(size_t threads, size_t count, parallel_task *task, void *context)
{
    threads = threads < count ? threads : count;
    if (threads > 1 && !(own_team && own_team->loop)) {
        struct team team;
        team_begin(&team);
        const clonal_status status =
            share(own_team, threads - 1,
                  &(struct parallel_loop){task, context, count, .failed_index = SIZE_MAX});
        team_end(&team);
        return status;
    }
    for (size_t index = 0; index < count; index++) {
        const clonal_status status = task(context, index, 0);
        if (status < 0)
            return status;
    }
    return CLONAL_OK;
}
