/* The clusters and edges that the user has given, as they bear on a fit. */
#ifndef CLONAL_CLONES_GIVEN_H
#define CLONAL_CLONES_GIVEN_H

#include "clones/fit.h"
#include "method/method.h"

/* The label of a cluster's given parent, LABEL_FOUNDER, or UNKNOWN. */
int32_t given_parent(const struct problem *problem, const struct fit *fit, size_t cluster);

/* How many labels are to descend from the normal cells. Several share a founder with no mutations.
 */
size_t given_founders(const struct problem *problem);

/* Adds a cluster for each label to a fit that has none, with the edges that are given. */
void given_add_clusters(const struct problem *problem, struct fit *fit);

/* Whether every label has a cluster, and every given edge is there. */
bool given_is_obeyed(const struct problem *problem, const struct fit *fit);

#endif
