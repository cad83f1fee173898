/* Clones that descend along a tree, as a method: the search, and the halves on its best fit. */
#ifndef CLONAL_FHMM_GENOME_DESCENT_H
#define CLONAL_FHMM_GENOME_DESCENT_H

#include "fhmm/genome/search.h"

/* Has no init of its own. */
extern const struct method descent_method;

/* As a method's init, over blocks that outlive the state. */
clonal_status descent_init(void **state, const struct problem *problem,
                           const struct blocks *blocks);

/* The best fit's log-likelihood, with the log prior of its clones. */
double descent_score(const void *state);

const struct search *descent_search(const void *state);

#endif
