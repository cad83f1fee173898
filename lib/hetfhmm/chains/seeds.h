/* Starting weights for one clone count. */
#ifndef CLONAL_HETFHMM_CHAINS_SEEDS_H
#define CLONAL_HETFHMM_CHAINS_SEEDS_H

#include "hetfhmm/chains/jumps.h"

/* A start that knows nothing: each clone is half the size of the last. */
void seeds_rough(const struct chain_profile *profile, struct blend *blend);

/* Fills `count` blends, whose clone count is set. Some split a clone of `parent`, which has one
 * clone fewer and may be NULL; the rest come from the jumps. */
void seeds_sow(const struct chain_profile *profile, const struct jumps *jumps,
               const struct blend *parent, struct rng *rng, struct blend *blends, size_t count);

/* Fills `count` blends with a champion and its variants. */
void seeds_vary(const struct chain_profile *profile, const struct blend *champion, struct rng *rng,
                struct blend *blends, size_t count);

#endif
