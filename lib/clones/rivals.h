/* The best fits found: one for each clone count at each purity and ploidy, in order of score. */
#ifndef CLONAL_CLONES_RIVALS_H
#define CLONAL_CLONES_RIVALS_H

#include "clones/moves.h"

enum { MOST_RIVALS = 12 };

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

/* The same, and the fit carries on the agenda of the best one like it. That is taken up again if it
 * gains more than `least_gain`. */
struct kept *rivals_succeed(struct rivals *rivals, const struct fit *fit, double least_gain);

/* The best fit that leads those like it and has moves left, or NULL. */
struct kept *rivals_next_climber(const struct rivals *rivals);

/* Each fit's posterior probability. */
void rivals_weigh(const struct rivals *rivals, double *weight);

void rivals_transfer(struct rivals *rivals, struct archive *archive);

#endif
