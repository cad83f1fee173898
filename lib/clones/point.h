/* The model at one fit: the evidence, the fit, and what every term needs of the two. */
#ifndef CLONAL_CLONES_POINT_H
#define CLONAL_CLONES_POINT_H

#include "clones/copy_number/state.h"
#include "clones/evidence.h"

struct point {
    const struct evidence *evidence;
    const struct fit *fit;
    struct topology topology;
    double *coordinates; /* samples * TREE_MAX_NODES of them. */
    /* Each cluster's weight in the mixture, node 0 having the germline variants'; those of the
     * false calls; and the sum of them all and the tails'. */
    double weight[TREE_MAX_NODES], stray_weight[STRAY_KINDS], total_weight;
};

static inline const double *point_x(const struct point *point, size_t sample)
{
    return point->coordinates + sample * TREE_MAX_NODES;
}

/* Call again whenever the fit has changed. */
void point_set(struct point *point, const struct fit *fit);

/* The share of the reads that a share of the copies gets, before sequencing errors. */
static inline double biased_share(const struct fit *fit, double share)
{
    return share + fit->reference_bias * share * (1 - share);
}

/* Even where every cell has lost a place, a few reads map there. */
#define LEAST_TOTAL_COPIES 0.02

/* The copies in an average cell of one sample, from its coordinates. */
static inline double total_copies(const struct fit *fit, int32_t normal_copies,
                                  const struct state *state, const float *real_copies,
                                  size_t sample, const double *x)
{
    return greater(normal_copies * x[fit_normal(fit)] +
                       state_tumour_copies(state, real_copies, sample, x, 0) +
                       state_tumour_copies(state, real_copies, sample, x, 1),
                   LEAST_TOTAL_COPIES);
}

#endif
