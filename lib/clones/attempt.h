/* One move, a step of EM at a time: it changes a copy of a surveyed fit, refines it, and settles
 * it. */
#ifndef CLONAL_CLONES_ATTEMPT_H
#define CLONAL_CLONES_ATTEMPT_H

#include "clones/moves.h"

/* A move under way. The caller fills in all but the last two. */
struct attempt {
    struct move move;
    const struct survey *survey; /* Of the base. */
    const struct fit *base;
    struct worker *worker;
    struct rng rng;
    double rival;   /* It is given up if its log-likelihood will stay below this. */
    struct fit fit; /* The result. Its score is -INFINITY if the move failed. */
    int round;      /* The next of settling; -1 while the change itself is refined. */
};

/* The log-likelihood below which no saving in prior could bring a fit level with this one. */
double hopeless_below(const struct fit *fit, double overlap_penalty);

/* Each returns whether there is more to do. A step is one of EM. */
bool attempt_begin(struct attempt *attempt);
bool attempt_step(struct attempt *attempt);

#endif
