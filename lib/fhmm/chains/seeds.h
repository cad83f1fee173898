/* Starting weights for one clone count. */
#ifndef CLONAL_FHMM_CHAINS_SEEDS_H
#define CLONAL_FHMM_CHAINS_SEEDS_H

#include "fhmm/chains/jumps.h"

/* A start that knows nothing: each clone is half the size of the last. */
void seeds_rough(const struct profile *profile, size_t clones, struct blend *blend);

/* Fills `count` blends. Some split a clone of `parent`, which has one clone fewer and may be NULL;
 * the rest come from the jumps. */
void seeds_sow(const struct profile *profile, const struct jumps *jumps, const struct blend *parent,
               size_t clones, struct blend *blends, size_t count);

/* Fills `count` blends with a champion and its variants. */
void seeds_vary(const struct profile *profile, const struct blend *champion, size_t rematch,
                struct blend *blends, size_t count);

#endif
