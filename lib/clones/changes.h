/* Changes to the clusters of a surveyed fit, and to their centres. */
#ifndef CLONAL_CLONES_CHANGES_H
#define CLONAL_CLONES_CHANGES_H

#include "clones/survey.h"

enum { MOST_SEEDS = 40 };

/* Adds clusters off the tree, mostly at badly explained sites. */
void add_seeds(const struct survey *survey, struct rng *rng, struct fit *fit);

/* The ways to split clusters, and to remove them. The first few take several at once. */
size_t split_count(const struct survey *survey, const struct fit *fit);
size_t removal_count(const struct survey *survey);
void split_clusters(const struct survey *survey, struct centres *centres, struct fit *fit,
                    size_t rank);
void remove_clusters(const struct survey *survey, struct centres *centres, struct fit *fit,
                     size_t rank);

/* Drops every private cluster under this cancer cell fraction. Returns whether one was over half of
 * it, or it is the least that is tried. */
bool leave_to_tails(struct centres *centres, struct fit *fit, double ccf);

/* Gives the tails' and the artefacts' sites to new clusters. False if they are few. */
bool close_tails(const struct survey *survey, struct fit *fit);

/* A cluster that is nearly all on two copies goes on one, in twice the cells. False if none is. */
bool take_own_gains(struct centres *centres, struct fit *fit);

/* Lets every cluster have gains of its own. After a refinement, the second keeps those that are
 * used, and returns whether they are not the base's. */
void offer_own_gains(struct fit *fit);
bool keep_used_gains(const struct fit *base, struct fit *fit);

#endif
