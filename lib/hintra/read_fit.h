/* Fitting the read model, together with a first prior on trees, by L-BFGS. The two must be fitted
 * at once, since a gene with high VAFs is either early or prone to LOH. Each pass works out every
 * likelihood again, so this takes small cores of a sample of the tumours. */
#ifndef CLONAL_HINTRA_READ_FIT_H
#define CLONAL_HINTRA_READ_FIT_H

#include "hintra/learn.h"

struct read_fit {
    bool running;
    size_t ascents;
    double hyperparameters[HYPERPARAMETERS];
    struct read_model model;
    struct prior prior;
    struct design design;
    struct lbfgs search;
    double *counts;
};

/* Begins a fit that is zeroed but for its hyperparameters, for the tumours of the group's design.
 * There is none if every tumour has given trees. Release it even on failure. */
clonal_status read_fit_start(struct read_fit *fit, const struct design *whole,
                             struct selection selection, size_t genes, struct plan *plans);

/* One short piece. After the last, `prior` takes the weights and the fit is released. */
clonal_status read_fit_step(struct read_fit *fit, struct prior *prior);
void read_fit_transfer(struct read_fit *fit, struct archive *archive);
void read_fit_release(struct read_fit *fit);

#endif
