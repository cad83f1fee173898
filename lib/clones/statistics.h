/* The expected counts of a run of tracts: each class's sites, and each genotype's pooled reads. */
#ifndef CLONAL_CLONES_STATISTICS_H
#define CLONAL_CLONES_STATISTICS_H

#include "clones/weigh.h"

struct cluster_counts {
    double sites;
    double timed, early; /* Those on a gain or a doubling of its edge, and those that precede it. */
    double loss; /* If asked for: the log-likelihood that dropping the cluster would cost. */
};

struct counts {
    double log_likelihood;
    double plain_sites, loose_sites; /* Those outside complex states, and the noisier of them. */
    double
        doubtful; /* With the losses: the sum of p (1 - p), over each site's chance of each part. */
    struct census census;
    struct cluster_counts cluster[TREE_MAX_NODES];
};

void counts_clear(struct counts *counts, const struct fit *fit);
void counts_add(struct counts *counts, const struct counts *more, const struct fit *fit);

/* One state's genotypes, among those of its run. */
struct state_statistics {
    struct state_key key;
    size_t first, end, sums;
};

/* Start from {0}, with room for the census's tails. */
struct statistics {
    struct counts counts;
    size_t state_count, state_capacity, genotype_count, genotype_capacity;
    struct state_statistics *states;
    struct genotype *genotypes;
    struct floats sums; /* As mixture_sum leaves them. */
    struct floats
        pooled; /* [genotype * 2 * samples]: each sample's variant reads, then its depth. */
};

void statistics_release(struct statistics *statistics);
void statistics_begin(struct statistics *statistics, const struct fit *fit);

/* Adds the scratch's posterior. */
void statistics_tract(struct statistics *statistics, struct scratch *scratch,
                      const struct point *point);
void statistics_losses(struct statistics *statistics, const struct tract_posterior *posterior,
                       size_t clusters);

/* Pools each genotype's reads. */
void statistics_end(struct statistics *statistics, struct tables *tables,
                    const struct point *point);

/* After that, adds one sample's variant reads and depth to each cluster's. */
void statistics_by_cluster(const struct statistics *statistics, size_t samples, size_t sample,
                           double *alt, double *depth);

#endif
