/* A blend: one fit of independent chains, with a fixed number of clones.
 *
 * A clone's weight is its prevalence times a scale that the sample's unknown log-ratio offset sets.
 * So weights are free of the simplex, and the mixed copies are linear in them.
 */
#ifndef CLONAL_HETFHMM_CHAINS_BLEND_H
#define CLONAL_HETFHMM_CHAINS_BLEND_H

#include "hetfhmm/chains/profile.h"
#include "numeric/genotype.h"

enum {
    BLEND_MAX_CLONES = 32,
    /* Stands for a genotype not yet drawn. Such a chain adds the mean copies, and noise. */
    GENOTYPE_UNDRAWN = GENOTYPE_COUNT,
};

/* A uniformly drawn genotype's mean copies of each haplotype. */
#define UNDRAWN_COPIES (5.0 / 3)

#define LEAST_WEIGHT 1e-9
#define MOST_WEIGHT 100.0

/* One sample's parameters. */
struct chain_shares {
    double weight[BLEND_MAX_CLONES + 1];
    /* The root sum of squares of the weights of clones that the fit seems to lack. It tempers the
     * likelihood of a poor fit, and falls to nothing as the fit improves. For scattered sites it is
     * instead the standard deviation of the log ratio. */
    double noise;
    /* Past three clones the chains mix poorly, and errors given the paths are far too small. This
     * is the root mean square by which the prevalences of the best few starts differed. */
    double doubt;
};

struct blend {
    size_t clones;
    struct chain_shares *shares; /* [sample] */
    uint8_t *paths;              /* [(clone - 1) * segmentation + segment] */
    double log_likelihood;       /* Marginal, as of the last pass. */
};

/* A blend whose arrays are the pool's; check pool_status before use. */
struct blend blend_take(struct pool *pool, const struct chain_profile *profile, size_t clones);

/* Both have the same clone count. */
void blend_copy(const struct chain_profile *profile, struct blend *to, const struct blend *from);

/* Numbers the clones from the largest over all samples. */
void blend_sort(const struct chain_profile *profile, struct blend *blend);

/* Readies new weights for a first pass: sorted, any given purity met, and no
 * genotype drawn. */
void blend_begin(const struct chain_profile *profile, struct blend *blend);

void blend_transfer(const struct chain_profile *profile, struct blend *blend,
                    struct archive *archive);

static inline uint8_t *blend_path(const struct chain_profile *profile, const struct blend *blend,
                                  size_t clone)
{
    return blend->paths + (clone - 1) * profile->count;
}

/* Sets the doubt of each blend from all of them. */
void blend_compare(const struct chain_profile *profile, struct blend *blends, size_t count);

/* The sum of a sample's weights. */
double blend_scale(const struct blend *blend, size_t sample);
void blend_prevalences(const struct blend *blend, size_t sample, double *phi);

/* Bounds a sample's weights, and sets the normal cells' from the purity if that was given. */
void blend_constrain(const struct chain_profile *profile, struct blend *blend, size_t sample);

/* Each clone's copies of A and B in one segment, the normal cells' first. */
struct chain_column {
    double a[BLEND_MAX_CLONES + 1], b[BLEND_MAX_CLONES + 1];
    bool undrawn[BLEND_MAX_CLONES + 1];
};

void blend_column(const struct chain_profile *profile, const struct blend *blend, size_t segment,
                  struct chain_column *column);

/* The informations of a point once a fit's noise has been added, and the log-likelihood that this
 * costs at the peak. `undrawn` is the sum of squares of the undrawn clones' weights. */
struct bell {
    double log_ratio_information, axis_information, cost;
};

struct bell blend_bell(const struct chain_profile *profile, const struct profile_point *point,
                       double noise, double undrawn);

/* How the axis and the log ratio move with the mixed copies of A and of B. */
struct tangent {
    double axis_by_a, axis_by_b, log_ratio;
};

static inline struct tangent blend_tangent(double a, double b)
{
    const double total = a + b;
    const double slope = curve_axis_slope(clamp(a / total, 1e-9, 1 - 1e-9)) / (total * total);
    return (struct tangent){slope * b, -slope * a, LOG2_OF_E / total};
}

#endif
