/* The score by which fits are compared: the log of their marginal likelihood times their prior. The
 * prevalences are integrated out by Laplace's method, and the weights as Cheeseman and Stutz do. */
#ifndef CLONAL_CLONES_SCORE_H
#define CLONAL_CLONES_SCORE_H

#include "clones/expect.h"

/* Sets the log-likelihood, the score and the share of absent clones of the fit that the expectation
 * was taken at. `variance`, unless NULL, gets that of each prevalence, laid out as the fit's. */
void score_fit(struct expectation *expectation, struct fit *fit, double *variance);

/* The likelihood of an estimate, as a multiple of its peak, if the true value is zero with this
 * chance and otherwise has the density `slab`. Also gives the posterior chance that it is not. */
double spike_and_slab(double estimate, double variance, double absent, double slab,
                      double *present);

/* The learned share of the samples that have next to no normal cells. */
double pure_share(const struct fit *fit);

#endif
