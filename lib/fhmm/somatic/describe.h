/* A fit to somatic sites, as a solution. The functions are called in the order of this file. */
#ifndef CLONAL_FHMM_SOMATIC_DESCRIBE_H
#define CLONAL_FHMM_SOMATIC_DESCRIBE_H

#include "fhmm/somatic/fit.h"

enum { DESCRIBE_MAX_RIVALS = 20 };

/* Begins a zeroed solution with the fit's tree and prevalences, and room for the rivals. */
clonal_status describe_begin(const struct somatic_fit *fit, struct solution *solution);

/* Adds one rival. Failure sticks in the solution's pool. */
struct rival *describe_rival(const struct phylogeny *phylogeny, double log_likelihood,
                             double weight, struct solution *solution);

/* The rival trees and each edge's probability, by the sum rule. */
clonal_status describe_trees(struct somatic_fit *fit, struct solution *solution);

/* The errors, the clusters' cell fractions and every site's calls. */
clonal_status describe_end(struct somatic_fit *fit, struct solution *solution);

#endif
