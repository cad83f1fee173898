/* Expectation-maximisation from a fit to the nearest peak, on the best tree for it. */
#ifndef CLONAL_CLONES_REFINE_H
#define CLONAL_CLONES_REFINE_H

#include "clones/centres.h"

/* A run of EM that is under way. */
struct refinement {
    bool running, leapt;
    size_t step, most_steps;
    double rival;
    double last, mark; /* The log-likelihoods one step and up to three steps ago. */
    double longest;    /* The limit on an extrapolation, in steps. */
};

/* The memory for working on one fit. */
struct worker {
    struct refinement refinement;
    bool keeps_closed; /* A refinement gives the tails and the artefacts no weight. */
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

/* Readies up to so many steps of EM, with the clusters where they are. */
void refine_begin(struct worker *worker, struct fit *fit, size_t most_steps, double rival);

/* Takes one, or ends the refinement by assessing the fit. It gives up, with a score of -INFINITY,
 * if the log-likelihood will not come near `rival`. */
void refine_step(struct worker *worker, struct fit *fit);

/* A whole refinement of all but the tree and the prevalences. */
void refine_weights(struct worker *worker, struct fit *fit);

/* From a fit and its centres: prunes and grafts it, and begins to refine it. Returns false instead
 * once the fit has settled. `round` counts the calls before. */
bool settle(struct worker *worker, struct fit *fit, int round, double rival);

#endif
