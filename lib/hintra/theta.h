/* A tumour's read counts as likelihoods on the grid of cell fractions, and the prior on those
 * fractions (equations 2 and 3). */
#ifndef CLONAL_HINTRA_THETA_H
#define CLONAL_HINTRA_THETA_H

#include "hintra/curve.h"
#include "hintra/emission.h"

/* Each sample's curves, in order. The default's end with those of tie_curve. */
enum {
    CURVE_OWN,  /* The weight of a clone's own share of the cells. */
    CURVE_ROOT, /* The weight of the cell fraction that the roots have between them. */
    CURVE_NODES /* Each node's likelihood, scaled to a peak of 1. */
};

/* N_m / N_(m - 1) for a subtree of m nodes, where N_m is the m-fold convolution of `own`. It gives
 * a node that shares its child's clone the same prior mass as one with cells of its own. */
static SIMD_BODY size_t tie_curve(size_t nodes, size_t m)
{
    return CURVE_NODES + nodes + m - 2;
}

static SIMD_BODY size_t theta_curve_count(size_t nodes, bool paper)
{
    return paper ? CURVE_NODES + nodes : tie_curve(nodes, nodes + 1);
}

enum theta_form {
    THETA_PLAIN,
    THETA_LOGARITHMS, /* The paper's alone: the curves hold logarithms, and have no floor. */
    THETA_COMPONENTS  /* The default's alone: keeps what theta_grid_mix and _count need. */
};

struct theta_grid {
    const struct profile *profile;
    size_t points, nodes, samples, curve_count;
    double *curves;
    double log_scale;              /* What scaling took out of every tree's log-likelihood. */
    double log_floor;              /* No node's curve falls below this, under the paper's model. */
    double *ways;                  /* N_n, for all n nodes. */
    struct components *components; /* Of each sample. */
};

/* For the profile's first `nodes` nodes. */
clonal_status theta_grid_init(struct theta_grid *grid, const struct read_model *model,
                              const struct profile *profile, size_t nodes, enum theta_form form,
                              struct pool *pool);

/* Makes the curves again, for the model's new probabilities. */
void theta_grid_mix(struct theta_grid *grid, const struct read_model *model);

/* Adds one sample's expected counts, given the derivative of the log-likelihood by each point of
 * its curves. The counts are laid out as slots, with the profile's mutations for genes. */
void theta_grid_count(const struct theta_grid *grid, const struct read_model *model, size_t sample,
                      const double *derivatives, double *counts);

static SIMD_BODY double *theta_curve(const struct theta_grid *grid, size_t sample, size_t curve)
{
    return grid->curves + (sample * grid->curve_count + curve) * curve_stride(grid->points);
}

#endif
