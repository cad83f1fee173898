/* Expectation-maximisation from a fit to the nearest peak, on the best tree for it. */
#ifndef CLONAL_CLONES_REFINE_H
#define CLONAL_CLONES_REFINE_H

#include "clones/centres.h"

/* What one thread needs. */
struct worker {
    struct expectation expectation;
    struct centres centres;
    struct fit path[2]; /* The last fits of EM. */
};

/* Starts a zeroed worker. Release its expectation even on failure. */
clonal_status worker_init(struct worker *worker, const struct evidence *evidence);

/* The counts of clusters that the settings allow. */
size_t least_clusters(const struct evidence *evidence);
size_t most_clusters(const struct evidence *evidence);

/* The change in a log-likelihood or a score that is too small to pursue. */
double score_noise(const struct evidence *evidence);

/* Scores a fit as it is, and measures its centres. `variance` is as for score_fit. */
void assess(struct worker *worker, struct fit *fit, double *variance);

/* Takes up to so many steps of EM, with the clusters where they are, and then assesses the fit. It
 * gives up, with a score of -INFINITY, if the log-likelihood will not come near `rival`. */
void refine(struct worker *worker, struct fit *fit, size_t most_steps, double rival);

/* The same for all but the tree and the prevalences. */
void refine_weights(struct worker *worker, struct fit *fit);

/* From a fit and its centres: prunes, grafts and refines in turn, until nothing changes. */
void settle(struct worker *worker, struct fit *fit, double rival);

#endif
