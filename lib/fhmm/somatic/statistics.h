/* The E-step: what the sites say about a mixture's parameters. */
#ifndef CLONAL_FHMM_SOMATIC_STATISTICS_H
#define CLONAL_FHMM_SOMATIC_STATISTICS_H

#include "fhmm/somatic/posterior.h"

struct cluster_statistics {
    double sites;
    double certain; /* The sum of the squares of the sites' probabilities. */
    double loss;    /* The fall in log-likelihood were it gone, with no weight made good. */
    double drift;   /* How far its tail's sites lie above expectation, in summed log shares. */
    double taken[DOSE_KINDS], exposure[DOSE_KINDS];
};

struct statistics {
    double log_likelihood;
    double entropy; /* Of the sites' clusters. */
    double inliers;
    double fits[REGION_KINDS][FIT_KINDS]; /* The inliers, by their region and their fit. */
    struct cluster_statistics *cluster;
    /* The gradient in the centres, and its expected rate of fall were each site's candidate known.
     * Both are laid out as the centres are. */
    double *score, *information;
};

/* The arrays are the pool's; check pool_status before use. */
struct statistics statistics_take(struct pool *pool, size_t clusters, size_t samples);

/* Averages over each site's candidates, or, given random numbers, draws one for each site. */
clonal_status statistics_gather(struct statistics *statistics, const struct data *data,
                                const struct mixture *mixture, struct rng *rng);

#endif
