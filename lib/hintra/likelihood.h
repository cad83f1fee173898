/* Carries out a plan on a tumour's first nodes: forwards for each tree's likelihood, and backwards
 * for the read model's expected counts. */
#ifndef CLONAL_HINTRA_LIKELIHOOD_H
#define CLONAL_HINTRA_LIKELIHOOD_H

#include "hintra/plan.h"

/* Likelihoods over all samples (equation 12), less a common scale. */
struct likelihoods {
    double *values; /* For each of the plan's values, times the prior of its ties. */
    double *trees;  /* Summed over each tree's ties. */
    double log_scale;
};

/* From the tumour's reads, or its given trees, which have no `values`. */
clonal_status likelihoods_init(struct likelihoods *likelihoods, const struct plan *plan,
                               const struct read_model *model, const struct profile *profile,
                               struct pool *pool);

/* From a grid that keeps its components. Also adds to the counts, as theta_grid_count does, under
 * these prior weights of the trees. */
clonal_status likelihoods_count(struct likelihoods *likelihoods, const struct plan *plan,
                                const struct read_model *model, const struct theta_grid *grid,
                                const double *tree_priors, double *counts, struct pool *pool);

/* The log-likelihood, were all trees equally likely. */
double likelihoods_log_mean(const struct likelihoods *likelihoods, const struct plan *plan,
                            enum isa isa);

#endif
