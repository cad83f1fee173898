/* A fit: a tree of clones, their prevalences in each sample, and the weights of the mixture. It is
 * plain parameters, and whatever else the model needs is worked out from it and the evidence. */
#ifndef CLONAL_CLONES_FIT_H
#define CLONAL_CLONES_FIT_H

#include "base/archive.h"
#include "base/memory.h"
#include "tree/tree.h"

/* Node 0 is the normal cells, the clones follow, and then the clusters off the tree. */
enum { FOUNDER = 1, FIT_MAX_CLUSTERS = TREE_MAX_NODES - 3 };

/* The parent of a cluster that fit_arrange is to drop. See also TREE_DETACHED. */
enum { REMOVED = -3 };

/* A tail's top is one of these, which rise by quarter octaves to 0.84 of the VAF of one truncal
 * copy. A new tail starts with the usual one, at half of that VAF. */
enum { TAIL_TOPS = 16, USUAL_TAIL_TOP = TAIL_TOPS - 4 };

/* The classes that need no genotype and no sample. */
enum { STRAY_OUTLIER, STRAY_RECURRENT, STRAY_PRIVATE, STRAY_KINDS };

struct cluster {
    double weight;     /* Its expected number of mutations. Node 0 has the germline variants'. */
    double early;      /* The share of them that precede its edge's gain or doubling. */
    double event_rate; /* Of measured gains and losses on its edge. */
    int32_t doublings; /* On its edge. */
    /* The gains that every sample shows may have come after its mutations, in parallel or unseen.
     */
    bool has_own_gains;
    int32_t label; /* The user's cluster that it holds, or UNKNOWN. */
};

struct sample_fit {
    double tail_weight;
    size_t tail_top;
    double offset; /* Of the log ratio. */
    double log_ratio_sd, imbalance_sd, imbalance_floor;
};

struct fit {
    size_t samples, clones, clusters;
    double stray_weight[STRAY_KINDS];
    double loose_share;    /* Of the mutations, those with wider noise; 0 if none has. */
    double reference_bias; /* Of every somatic VAF, in log odds; 0 unless units give the purity. */
    bool clean;            /* The sites' biases are small. */
    double absent_share;   /* Of the clones' own prevalences, those that are zero. */
    double early_event_rate; /* Of measured gains and losses before a doubling. */
    double repeat_chance;    /* That one on a later edge repeats. */
    double wave_scale;       /* Of the waves in the log ratios. */
    double complex_share;    /* Of the measured units. */
    bool growing; /* Its clusters off the tree have yet to be grafted, so they pay no penalty. */
    double log_likelihood, score;
    int32_t parent[TREE_MAX_NODES];
    struct cluster cluster[TREE_MAX_NODES];
    struct sample_fit *sample;
    double *phi; /* See fit_phi. */
};

/* One sample's own prevalences, which sum to 1 over the normal cells and the clones. A cluster off
 * the tree has its cellular prevalence here. */
static inline double *fit_phi(const struct fit *fit, size_t sample)
{
    return fit->phi + sample * TREE_MAX_NODES;
}

static inline double fit_purity(const struct fit *fit, size_t sample)
{
    return 1 - fit_phi(fit, sample)[0];
}

/* Takes a zeroed fit's arrays from the pool, and makes it one clone in half of the cells. */
void fit_init(struct fit *fit, size_t samples, struct pool *pool);
void fit_copy(struct fit *to, const struct fit *from);

/* Adds a cluster off the tree, with no cells, and returns its number. There must be room. */
size_t fit_add_cluster(struct fit *fit, double weight);

/* Drops REMOVED clusters and renumbers the rest: the clones in preorder, larger siblings first. */
void fit_arrange(struct fit *fit);

/* The prior mean of a cluster's `early`. A doubling comes at any time, as a founder's gains do. */
double fit_usual_early(const struct fit *fit, size_t cluster);

/* Takes all weight from the tails and the artefacts, and returns how much they had. */
double fit_close_tails(struct fit *fit);

/* Scales one sample's clones to a purity. */
void fit_set_purity(struct fit *fit, size_t sample, double purity);

/* Each cluster's share of one sample's tumour cells, its descendants included. */
void fit_cell_fractions(const struct fit *fit, size_t sample, double *ccf);

void fit_transfer(struct fit *fit, struct archive *archive);

/* What the likelihood needs of the tree. */
struct topology {
    int32_t order[TREE_MAX_NODES];                        /* Preorder. */
    int32_t enter[TREE_MAX_NODES], leave[TREE_MAX_NODES]; /* A subtree's range in it. */
    int32_t doubled[TREE_MAX_NODES]; /* The doublings since the founder, down to each clone. */
};

void topology_build(struct topology *topology, const struct fit *fit);

/* Whether a clone is `top` or descends from it. */
static inline bool topology_is_within(const struct topology *topology, int32_t clone, int32_t top)
{
    return topology->enter[clone] >= topology->enter[top] &&
           topology->enter[clone] < topology->leave[top];
}

/* Every expected count is a ratio of sums over these coordinates of one sample:
 *
 *     x[k]                  the cellular prevalence of cluster k, with cells that have doubled
 *                           since counting twice: the mean copies of what it has once
 *     x[0]                  the same of all tumour cells
 *     x[fit_normal(fit)]    the normal cells
 *     x[fit_offset(fit)]    the log ratio's offset
 */
static inline size_t fit_normal(const struct fit *fit)
{
    return fit->clusters + 1;
}

static inline size_t fit_offset(const struct fit *fit)
{
    return fit->clusters + 2;
}

void fit_coordinates(const struct fit *fit, const struct topology *topology, size_t sample,
                     const double *phi, double *x);

/* The chain rule, in place: from slopes by x to slopes by phi, which the offset's then follows.
 * Each slope is a row of `width` numbers. */
void fit_pull_back(const struct fit *fit, const struct topology *topology, size_t width,
                   double *slopes);

#endif
