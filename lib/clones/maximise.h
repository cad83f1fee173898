/* The M-step: Fisher scoring on each sample's own prevalences, with non-negative least squares,
 * and the mixture's weights from their expected counts. */
#ifndef CLONAL_CLONES_MAXIMISE_H
#define CLONAL_CLONES_MAXIMISE_H

#include "clones/expect.h"

/* The objective near one sample's prevalences. Variable k is node k's prevalence, and the last is
 * the offset. The pivot, the largest of the shares that sum to 1, follows from the others, and has
 * a row and a column of the identity. */
struct quadratic {
    size_t size, pivot;
    double slope[TREE_MAX_NODES];
    double *information, *scratch; /* Each is size * size, and belongs to the thread. */
};

/* False if memory ran out. The information includes that of the prior's breadth. */
bool quadratic_build(struct expectation *expectation, size_t thread, size_t sample,
                     struct quadratic *quadratic);

/* The prior density of a clone's own prevalence, where that is not zero. */
double prevalence_slab(double absent_share, size_t clones, double purity);

/* A founder with no mutation only joins the lineages below it. Unless something else gives the
 * purity, its own cells cannot be told from normal ones, and it is given none. */
bool founder_is_bare(const struct evidence *evidence, const struct fit *fit, size_t sample);

/* Updates the fit that the expectation was taken at. */
void maximise(struct expectation *expectation, struct fit *fit);

/* The part of that which leaves the prevalences and the offsets alone. */
void maximise_weights(const struct expectation *expectation, struct fit *fit);

/* Restores the purity of a sample, if it is held. */
void hold_purity(const struct evidence *evidence, struct fit *fit, size_t sample);

#endif
