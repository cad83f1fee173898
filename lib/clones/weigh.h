/* A tract's mutations under its listed states, and the hidden states that they call for. */
#ifndef CLONAL_CLONES_WEIGH_H
#define CLONAL_CLONES_WEIGH_H

#include "clones/expect.h"

/* A cluster's weight in the mixture, or for node 0 the germline variants'. */
double cluster_weight(const struct evidence *evidence, const struct fit *fit, size_t k);

/* Fills the expectation's posterior for a tract, all but its `state`. */
void weigh_tract(struct expectation *self, size_t index);

/* After that, lists any state that the copy number leaves open and that the worst explained
 * mutations favour. Returns whether it did, and so whether to weigh the tract again. */
bool weigh_hidden_states(struct expectation *self);

#endif
