/* Starting weights for one clone count. */
#ifndef CLONAL_HETFHMM_CHAINS_STARTS_H
#define CLONAL_HETFHMM_CHAINS_STARTS_H

#include "hetfhmm/chains/jumps.h"

/* A start that knows nothing: each clone is half the size of the last. */
void chain_starts_rough(const struct chain_data *data, struct chain_fit *fit);

/* Fills `count` fits, whose clone count is set. Some split a clone of `parent`, which has one
 * clone fewer and may be NULL; the rest come from the jumps. */
void chain_starts_propose(const struct chain_data *data, const struct jumps *jumps,
                          const struct chain_fit *parent, struct rng *rng, struct chain_fit *fits,
                          size_t count);

/* Fills `count` fits with the best one and its variants. */
void chain_starts_vary(const struct chain_data *data, const struct chain_fit *best, struct rng *rng,
                       struct chain_fit *fits, size_t count);

#endif
