/* The prior of a unit's state. Along an edge each haplotype changes by n copies with a weight of
 * about r^|n| / |n|!, where r is the edge's rate, or else one replaces the other. An edge with a
 * doubling has such a step before it, at a rate of its own, and another after it. */
#ifndef CLONAL_CLONES_COPY_NUMBER_PRIOR_H
#define CLONAL_CLONES_COPY_NUMBER_PRIOR_H

#include "clones/copy_number/state.h"

/* A probability, with its derivatives by the logs of the rates before and after a doubling. On an
 * edge without one, `early` is by the log of the chance of a repeat. */
struct chance {
    double p, early, late;
};

enum { STEP_REACH = 8 };

/* One rate's weights of each change, and their sums given the copies. */
struct step {
    double rate;
    struct chance weight[2 * STEP_REACH + 1], total[STEP_REACH + 1];
};

struct edge_prior {
    int32_t doublings;
    struct step before, after;
    uint64_t hash; /* Of the parameters that it was made from. */
};

void edge_prior_init(struct edge_prior *prior, const struct fit *fit, size_t clone);

/* That a clone has these copies, given its parent's. */
struct chance edge_chance(const struct edge_prior *prior, const int32_t from[2],
                          const int32_t to[2]);

/* One thread's memory of those, as units, states and fits ask for the same few. Start from {0}. */
enum { EDGE_MEMO_BITS = 12 };
struct edge_memo {
    struct {
        uint64_t key;
        struct chance chance;
    } slot[1 << EDGE_MEMO_BITS];
};

/* That a founder has these copies, whichever haplotype has the more. */
struct chance founder_chance(struct edge_memo *memo, const struct edge_prior *prior,
                             int32_t normal_copies, const int32_t copies[2]);

/* That a later edge has this event, as a ratio to its having none; or, if the event is NULL, that
 * it has none. */
struct chance event_chance(struct edge_memo *memo, const struct edge_prior *prior,
                           const struct topology *topology, const struct state *state,
                           const struct event *event);

/* Every state that is likely enough to try, for one count of normal copies. */
struct catalogue {
    size_t count;
    struct state *state;
    float *log_prior;
};

enum { CATALOGUE_SIZE = 4096 };

/* Start with no states, and offer each of the founder's with its chance... */
void catalogue_offer(struct catalogue *catalogue, const struct state *state, double chance);

/* ...and this adds those with later events. `priors` has an item for each clone, from 1. */
void catalogue_finish(struct catalogue *catalogue, struct edge_memo *memo,
                      const struct edge_prior *priors, size_t clones,
                      const struct topology *topology);

/* The ratio of a state's prior to that of its founder's copies with no later event. */
double events_chance(struct edge_memo *memo, const struct state *state,
                     const struct edge_prior *priors, const struct topology *topology);

/* The log of the chance that no later edge has an event. */
double prior_log_quiet(struct edge_memo *memo, const struct edge_prior *priors, size_t clones);

#endif
