/* The moves of the search. Each changes a copy of a surveyed fit, and settles it. */
#ifndef CLONAL_CLONES_MOVES_H
#define CLONAL_CLONES_MOVES_H

#include "clones/survey.h"

struct move {
    enum move_kind {
        MOVE_GRAFT,         /* Finds the tree again, with every cluster on it. */
        MOVE_NOISE,         /* Allows noisy sites, or stops allowing them. */
        MOVE_REMOVE,        /* Drops or merges a cluster. */
        MOVE_TAILS,         /* Leaves the low private clusters to the tails. */
        MOVE_NO_TAILS,      /* Leaves the tails and the artefacts to the clusters. */
        MOVE_SEED,          /* Adds clusters at badly explained sites. */
        MOVE_SPLIT,         /* Splits one cluster, or all that seem to gain. */
        MOVE_FOUNDER,       /* Makes another cluster the founder. */
        MOVE_EMPTY_FOUNDER, /* Puts a founder with no mutations above it. */
        MOVE_RAISE,         /* Puts a founder at the highest sites, or at the germline variants. */
        MOVE_HALVE,         /* Reads the founder's mutations as lying on two copies. */
        MOVE_GAINS,         /* Takes their own gains from the later clones, or offers them some. */
        MOVE_COPY_NUMBER,   /* A proposal from the measured units. */
        MOVE_KINDS,         /* The rest are not in the cycle. */
        MOVE_GROW,     /* Seeds clusters off the tree, unless the rank is 0, and prunes them. */
        MOVE_SETTLE,   /* Changes nothing first. */
        MOVE_CONSENSUS /* Takes the tree that the posterior most agrees with. */
    } kind;
    size_t rank;
};

enum { MOST_MOVES = 64, MOST_RANKS = 24 };

/* Lists the moves from a fit. Those that `open` a mixture with no tree yet only choose a founder.
 */
size_t moves_list(const struct survey *survey, const struct fit *fit, bool open,
                  struct move *moves);

/* Whether a kind's ranks stand for particular clusters, and so change their meaning with those. */
bool move_names_cluster(enum move_kind kind);

/* A move under way. The caller fills in all but the last two. */
struct attempt {
    struct move move;
    const struct survey *survey; /* Of the base. */
    const struct fit *base;
    struct worker *worker;
    struct rng rng;
    double rival;   /* It is given up if its log-likelihood will stay below this. */
    struct fit fit; /* The result. Its score is -INFINITY if the move failed. */
    int round;      /* Of settling; -1 before. */
};

/* The log-likelihood below which no saving in prior could bring a fit level with this one. */
double hopeless_below(const struct fit *fit, double overlap_penalty);

/* Each returns whether there is more to do. A step is one of EM. */
bool attempt_begin(struct attempt *attempt);
bool attempt_step(struct attempt *attempt);

#endif
