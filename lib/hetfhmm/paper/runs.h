/* The loss of section 3.1. With the genotypes fixed, neighbouring sites that agree in every chain
 * can be pooled into a run, and the loss needs only each run's sums. */
#ifndef CLONAL_HETFHMM_PAPER_RUNS_H
#define CLONAL_HETFHMM_PAPER_RUNS_H

#include "hetfhmm/paper/fit.h"

/* One sample's runs. */
struct runs {
    struct pool pool;
    const struct settings *settings;
    size_t count, clones;
    uint8_t *copies_a, *copies_b; /* [clone * count + run] */
    double *ref, *alt, *ratio_count, *ratio_sum;
    double ratio_squares, sigma;
    double misfit; /* The log ratios' sum of squared errors, as of the last runs_loss. */
};

/* Release the pool afterwards, even on failure. */
clonal_status runs_init(struct runs *runs, const struct sequence *sequence,
                        const struct paper_fit *fit, size_t sample);

/* A simplex_loss: minus the logarithm of equation 4 over all sites, less what phi cannot change. */
double runs_loss(void *context, const double *phi, double *gradient);

#endif
