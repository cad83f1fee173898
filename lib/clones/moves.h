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
        MOVE_COPY_NUMBER,   /* A proposal from the measured units. */
        MOVE_KINDS
    } kind;
    size_t rank;
};

enum { MOST_MOVES = 64 };

/* Lists the moves from a fit. Those that `open` a mixture with no tree yet only choose a founder.
 */
size_t moves_list(const struct survey *survey, const struct fit *fit, bool open,
                  struct move *moves);

/* Makes `fit`, whose score is -INFINITY if the move failed. */
void move_make(struct move move, const struct survey *survey, const struct fit *base,
               struct worker *worker, struct rng *rng, struct fit *fit);

/* Adds clusters off the tree, lets them find their sites, and prunes them. */
void move_grow_mixture(const struct survey *survey, struct worker *worker, struct rng *rng,
                       struct fit *fit);

#endif
