/* The other half of a fit: a sample's weights and noise, given the genotypes. */
#ifndef CLONAL_HETFHMM_CHAINS_WEIGHTS_H
#define CLONAL_HETFHMM_CHAINS_WEIGHTS_H

#include "hetfhmm/chains/fit.h"

enum { MOST_PARAMETERS = CHAINS_MAX_CLONES + 2 };

/* A loss's gradient and information in one sample's weights, perhaps followed by its noise. */
struct derivatives {
    size_t size;
    double gradient[MOST_PARAMETERS];
    double information[MOST_PARAMETERS * MOST_PARAMETERS]; /* size x size, packed. */
};

void derivatives_clear(struct derivatives *derivatives, size_t size);

/* Adds gradient * direction to the gradient, and information * direction direction' to the rest. */
void derivatives_add(struct derivatives *derivatives, const double *direction, double gradient,
                     double information);

/* Minus the log prior of a sample's weights. Adds its derivatives, unless they are NULL. */
double weights_prior(const struct chain_data *data, const struct chain_fit *fit, size_t sample,
                     struct derivatives *derivatives);

/* Moves the parameters by this share of a step of Fisher scoring. */
void weights_step(const struct chain_data *data, struct chain_fit *fit, size_t sample,
                  const struct derivatives *derivatives, double share);

/* Minus the log-likelihood of a sample's segments given the paths, up to a constant. Sets its
 * derivatives, unless they are NULL. */
double weights_loss(const struct chain_data *data, const struct chain_fit *fit, size_t sample,
                    struct derivatives *derivatives);

/* Fits every sample's weights and noise to the paths. */
void weights_update(const struct chain_data *data, struct chain_fit *fit);

/* One exponentiated-gradient update of every sample's prevalences, at its present offset. */
void weights_eg_update(const struct chain_data *data, struct chain_fit *fit);

/* The standard error of each prevalence, from the information in the weights. */
void weights_errors(const struct chain_fit *fit, size_t sample,
                    const struct derivatives *derivatives, double *errors);

#endif
