/* The other half of a fit: a sample's weights and noise, given the genotypes. */
#ifndef CLONAL_HETFHMM_CHAINS_WEIGHTS_H
#define CLONAL_HETFHMM_CHAINS_WEIGHTS_H

#include "hetfhmm/chains/blend.h"

enum { SLOPE_MAX_SIZE = BLEND_MAX_CLONES + 2 };

/* A loss's gradient and information in one sample's weights, perhaps followed by its noise. */
struct slope {
    size_t size;
    double gradient[SLOPE_MAX_SIZE];
    double information[SLOPE_MAX_SIZE * SLOPE_MAX_SIZE]; /* size x size, packed. */
};

void slope_clear(struct slope *slope, size_t size);

/* Adds pull * direction to the gradient, and information * direction direction' to the rest. */
void slope_add(struct slope *slope, const double *direction, double pull, double information);

/* Minus the log prior of a sample's weights. Adds its slope, unless that is NULL. */
double weights_prior(const struct chain_profile *profile, const struct blend *blend, size_t sample,
                     struct slope *slope);

/* Moves the parameters by this share of a step of Fisher scoring. */
void weights_step(const struct chain_profile *profile, struct blend *blend, size_t sample,
                  const struct slope *slope, double share);

/* Minus the log-likelihood of a sample's segments given the paths, up to a constant. Sets its
 * slope, unless that is NULL. */
double weights_loss(const struct chain_profile *profile, const struct blend *blend, size_t sample,
                    struct slope *slope);

/* Fits every sample's weights and noise to the paths. */
void weights_update(const struct chain_profile *profile, struct blend *blend);

/* One exponentiated-gradient update of every sample's prevalences, at its present offset. */
void weights_eg_update(const struct chain_profile *profile, struct blend *blend);

/* The standard error of each prevalence, from the information in the weights. */
void weights_errors(const struct blend *blend, size_t sample, const struct slope *slope,
                    double *errors);

#endif
