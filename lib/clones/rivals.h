/* The best fits found: one for each clone count at each purity and ploidy, in order of score. */
#ifndef CLONAL_CLONES_RIVALS_H
#define CLONAL_CLONES_RIVALS_H

#include "clones/moves.h"

enum { MOST_RIVALS = 12 };

/* How far the search has come with a fit. */
struct agenda {
    size_t next_move; /* Of the cycle of moves from it. */
    bool exhausted;   /* No move is due. */
    /* The score from which each move is due: one that fell short is tried again only once the fit
     * has changed by as much. */
    double due[MOVE_KINDS][MOST_RANKS];
};

struct kept {
    struct fit fit;
    struct agenda agenda;
};

struct rivals {
    size_t count;
    struct kept *kept[MOST_RIVALS];
};

void rivals_init(struct rivals *rivals, size_t samples, struct pool *pool);

/* Whether two fits have the same doublings and about the same purities. */
bool fits_are_alike(const struct fit *a, const struct fit *b);

/* Keeps a copy unless it is beaten by a fit of its own kind, or by too many others. */
struct kept *rivals_offer(struct rivals *rivals, const struct fit *fit);

/* Each fit's posterior probability. */
void rivals_weigh(const struct rivals *rivals, double *weight);

void rivals_transfer(struct rivals *rivals, struct archive *archive);

#endif
