/* A tumour's read counts as likelihoods on the grid of cell fractions, and the prior on those
 * fractions (equations 2 and 3). */
#ifndef CLONAL_HINTRA_THETA_H
#define CLONAL_HINTRA_THETA_H

#include "hintra/curve.h"
#include "hintra/knobs.h"
#include "hintra/profile.h"

/* How read counts arise. The paper's are binomial about theta / 2, whatever else is given. */
struct read_model {
    enum isa isa;
    bool paper;
    double delta, knobs[KNOBS];
};

/* Each sample's curves, in order. */
enum {
    CURVE_OWN,  /* The weight of a clone's own share of the cells. */
    CURVE_ROOT, /* The weight of the trunk's cell fraction. */
    CURVE_NODES /* Each node's likelihood, scaled to a peak of 1. */
};

struct theta_grid {
    size_t points, nodes, samples;
    double *curves;
    double log_scale; /* What scaling took out of every tree's log-likelihood. */
    double log_floor; /* No node's curve falls below this. */
};

/* For the profile's first `nodes` nodes. With `logs`, the curves hold logarithms and no floor. */
clonal_status theta_grid_init(struct theta_grid *grid, const struct read_model *model,
                              const struct profile *profile, size_t nodes, bool logs,
                              struct pool *pool);

static SIMD_BODY double *theta_curve(const struct theta_grid *grid, size_t sample, size_t curve)
{
    return grid->curves +
           (sample * (CURVE_NODES + grid->nodes) + curve) * curve_stride(grid->points);
}

#endif
