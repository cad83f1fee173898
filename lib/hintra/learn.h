/* Learning a prior's weights from a design. */
#ifndef CLONAL_HINTRA_LEARN_H
#define CLONAL_HINTRA_LEARN_H

#include "hintra/design.h"
#include "numeric/lbfgs.h"

struct learner {
    struct design *design;
    const struct prior *prior; /* For its terms. The weights are passed apart. */
    const double *hyperparameters;
    int held_out;
    /* Room for a count of each slot, if the read model's terms are learned too; else NULL. */
    double *read_counts;
    const double *tumour_weights; /* As for a pass. */
};

/* The sum of (weight - mean)^2 / (2 SD^2). */
double learn_penalty(const struct learner *learner, const double *weights);

/* One short ascent of the penalised log-likelihood, which never falls. A zeroed search starts
 * afresh, and one that converges is released. */
clonal_status learn_ascend(const struct learner *learner, struct lbfgs *search, double *weights,
                           struct totals *totals, bool *converged);

/* An ascent that starts afresh, and stops after about this many passes. */
clonal_status learn_briefly(const struct learner *learner, size_t evaluations, double *weights);

/* Stores a search under way, or that there is none. */
void learn_transfer(const struct learner *learner, struct lbfgs *search, struct archive *archive);

/* The M-step: maximises the penalised expected log prior, given each term's expected count
 * and the learner's read counts. */
clonal_status learn_maximise(const struct learner *learner, const double *expected,
                             double *weights);

/* The paper's update in its place (equation 6): beta = epsilon + expected count. */
void learn_paper_update(struct prior *prior, enum isa isa, const double *expected);

#endif
