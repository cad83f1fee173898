/* The parameters of a mixture of clusters of somatic sites. */
#ifndef CLONAL_FHMM_SOMATIC_MIXTURE_H
#define CLONAL_FHMM_SOMATIC_MIXTURE_H

#include "base/archive.h"
#include "fhmm/somatic/regions.h"

/* Room for the most clones that the settings allow, and for more on trial. */
enum { MAX_CLUSTERS = 128 };

/* No weight falls below this, so that each has a logarithm. */
#define LEAST_WEIGHT 1e-12

/* A tail ends between these. It spans at least a factor of four, so that it is no mere bump. */
#define TAIL_TOP 0.5
#define LOWEST_TAIL_END 0.005
#define HIGHEST_TAIL_END 0.125

/* Neutral growth gives a power of 1; false calls near the detection limit steepen it. */
#define STEEPEST_TAIL 2.5

struct cluster {
    double weight;
    double odds[DOSE_KINDS]; /* Of each kind of dose, against one copy; 0 for no tail. */
    double tail_end;         /* The least share of its cells that its tail reaches. */
    double tail_power; /* Its tail's density at a share x is proportional to 1 / x^(1 + this). */
};

/* The weight of a cluster's own sites, without its tail. */
static inline double cluster_body(const struct cluster *cluster)
{
    return cluster->weight / (1 + cluster->odds[DOSE_TAIL]);
}

/* Cluster k is clone k + 1. */
struct mixture {
    size_t samples, count;
    struct cluster cluster[MAX_CLUSTERS];
    double *centre; /* [cluster * samples + sample]: the share of all cells in its subtree. */
    double *purity; /* [sample] */
    double loose[REGION_KINDS], outliers; /* Shares of the sites. */
};

/* A mixture with no clusters, whose arrays are the pool's; check pool_status before use. */
struct mixture mixture_take(struct pool *pool, size_t samples);
void mixture_copy(struct mixture *to, const struct mixture *from);

static inline double *mixture_centre(const struct mixture *mixture, size_t cluster)
{
    return mixture->centre + cluster * mixture->samples;
}

/* The sum of a cluster's centre over the samples. No clone's is below a descendant's. */
double mixture_height(const struct mixture *mixture, size_t cluster);

/* Adds a last cluster, which takes this share of the weight. Returns its centre, all zeros. */
double *mixture_add(struct mixture *mixture, double weight);

/* Later clusters move down by one. */
void mixture_remove(struct mixture *mixture, size_t cluster);

/* Leaves the clusters' own sites alone. */
void mixture_drop_tails(struct mixture *mixture);

/* Moves one sample's centres to the subtrees' prevalences, in a tree of the clusters' clones. */
void mixture_impose(struct mixture *mixture, size_t sample, const int32_t *parent,
                    const double *phi);

/* Makes a cluster the first; earlier ones move up by one. */
void mixture_promote(struct mixture *mixture, size_t cluster);

/* Puts the highest clusters first. `former` gets the number that each had before. */
void mixture_sort(struct mixture *mixture, size_t *former);
void mixture_normalise(struct mixture *mixture);
void mixture_transfer(struct mixture *mixture, struct archive *archive);

#endif
