/* The hidden chain of copy-number states along a tract's mutations. From one to the next it stays,
 * or else is drawn afresh from the prior. */
#ifndef CLONAL_CLONES_COPY_NUMBER_CHAIN_H
#define CLONAL_CLONES_COPY_NUMBER_CHAIN_H

#include "clones/copy_number/state.h"
#include "clones/evidence.h"

/* Forward-backward: fills each state's probability at each site, and returns the log-likelihood.
 * Given random numbers, it fills in one drawn path instead. */
double chain_posterior(const struct shortlist *shortlist, size_t sites, const double *stay,
                       float (*log_likelihood)[TRACT_MAX_SITES], struct rng *rng,
                       float (*probability)[TRACT_MAX_SITES]);

#endif
