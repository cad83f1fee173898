/* The moves of the search, and the cycle in which a fit tries them. */
#ifndef CLONAL_CLONES_MOVES_H
#define CLONAL_CLONES_MOVES_H

#include "clones/survey.h"

struct move {
    enum move_kind {
        MOVE_GRAFT,         /* Finds the tree again, with every cluster on it. */
        MOVE_NOISE,         /* Allows noisy sites, or stops allowing them. */
        MOVE_BIAS,          /* Takes the sites to be clean, or not. */
        MOVE_REMOVE,        /* Drops or merges a cluster. */
        MOVE_TAILS,         /* Leaves the low private clusters to the tails. */
        MOVE_NO_TAILS,      /* Leaves the tails and the artefacts to new clusters. */
        MOVE_SEED,          /* Adds clusters at badly explained sites. */
        MOVE_SPLIT,         /* Splits one cluster, or all that seem to gain. */
        MOVE_FOUNDER,       /* Makes another cluster the founder. */
        MOVE_EMPTY_FOUNDER, /* Puts a founder with no mutations above it. */
        MOVE_RAISE,         /* Puts a founder at the highest sites. */
        MOVE_GERMLINE,      /* Puts one at the germline variants. */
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

/* How far the search has come with a fit. */
struct agenda {
    size_t next_move; /* Of the cycle. */
    bool exhausted;   /* No move is due. */
    /* The score from which each move is due: one that fell short is tried again only once the fit
     * has gained as much. */
    double due[MOVE_KINDS][MOST_RANKS];
};

/* Makes every move due, or only those whose ranks stand for particular clusters. */
void agenda_renew(struct agenda *agenda, bool every_kind);

/* Turns the cycle to the next move that is due. False if there is none. */
bool agenda_next(struct agenda *agenda, const struct survey *survey, const struct fit *fit,
                 struct move *move);

void agenda_transfer(struct agenda *agenda, struct archive *archive);

#endif
