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
};

static inline const double *point_x(const struct point *point, size_t sample)
{
    return point->coordinates + sample * TREE_MAX_NODES;
}

/* Call again whenever the fit has changed. */
static inline void point_set(struct point *point, const struct fit *fit)
{
    point->fit = fit;
    topology_build(&point->topology, fit);
    for (size_t s = 0; s < fit->samples; s++)
        fit_coordinates(fit, &point->topology, s, fit_phi(fit, s),
                        point->coordinates + s * TREE_MAX_NODES);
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
