/* A mixture with its statistics, and EM on it for a fixed number of clusters. */
#ifndef CLONAL_FHMM_SOMATIC_CLUSTERING_H
#define CLONAL_FHMM_SOMATIC_CLUSTERING_H

#include "fhmm/somatic/statistics.h"

/* All else follows from the mixture, and holds from clustering_evaluate until that changes. */
struct clustering {
    struct mixture mixture;
    struct statistics statistics;
    double objective; /* The log-likelihood, less the clusters' prices and its vagueness. */
    double vagueness; /* The price of the sites' doubt about their clusters. */
};

struct estimate {
    double mean, variance;
};

/* The arrays are the pool's; check pool_status before use. */
struct clustering clustering_take(struct pool *pool, size_t samples);
void clustering_swap(struct clustering *a, struct clustering *b);

clonal_status clustering_evaluate(struct clustering *clustering, const struct data *data);

/* The M-step, after which the clustering is to be evaluated again. */
void clustering_maximise(struct clustering *clustering, const struct data *data);

/* Runs EM on an evaluated clustering until it stalls or `updates` are done. With a finite `goal`,
 * it also stops on passing that, or once it plainly will not. */
clonal_status clustering_improve(struct clustering *clustering, const struct data *data,
                                 size_t updates, double goal);

/* What the objective charges for a cluster. */
double clustering_price(const struct clustering *clustering, const struct data *data,
                        size_t cluster);

/* How many times the detection limit a cluster is, in the sample where that is most. */
double clustering_headroom(const struct clustering *clustering, const struct data *data,
                           size_t cluster);

/* With less headroom a cluster shows no peak, so it may be noise or a tail. */
#define FAINT_HEADROOM 2.0

/* Where the sites alone would put a centre, whatever holds it where it is. */
struct estimate clustering_estimate(const struct clustering *clustering, size_t cluster,
                                    size_t sample);

/* The most clusters that the settings allow. */
static inline size_t data_most_clusters(const struct data *data)
{
    return (size_t)(data->settings->clones ? data->settings->clones : data->settings->max_clones);
}

/* The most that a centre can be. */
static inline double data_ceiling(const struct data *data, size_t sample)
{
    return isnan(data->purity[sample]) ? 1 : data->purity[sample];
}

#endif
