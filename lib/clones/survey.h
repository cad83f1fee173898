/* What a fit leaves unexplained, site by site: where to seed a cluster, and how to split one. */
#ifndef CLONAL_CLONES_SURVEY_H
#define CLONAL_CLONES_SURVEY_H

#include "clones/prune.h"
#include "clones/refine.h"

/* Sites are in the evidence's order, and only the fitted ones are here. */
struct survey {
    struct centres centres;
    float *prevalence; /* [site * samples + sample]: the cellular prevalence that its reads give. */
    float *residual;   /* The same place: in SDs, under its likeliest genotype. */
    int16_t *cluster;  /* [site]: the likeliest, or 0 if it is none or is given. */
    double *need;      /* [site]: how badly it is explained. */
    double *axis;      /* [cluster * samples + sample]: from the centre to one half of a split. */
    size_t removal_count, split_count, rival_count;
    struct removal removals[TREE_MAX_NODES]; /* The cheapest first. */
    size_t splits[TREE_MAX_NODES];           /* The clusters, the most spread first. */
    double spread[TREE_MAX_NODES];           /* [cluster]: the nats that a split may gain. */
    size_t rivals[TREE_MAX_NODES];           /* The other clusters, the highest first. */
};

void survey_init(struct survey *survey, const struct evidence *evidence, struct pool *pool);
void survey_take(struct survey *survey, struct worker *worker, const struct fit *fit);

#endif
