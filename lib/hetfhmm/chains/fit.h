/* One fit of independent chains, with a fixed number of clones.
 *
 * A clone's weight is its prevalence times a scale that the sample's unknown log-ratio offset sets.
 * So weights are free of the simplex, and the mixed copies are linear in them.
 */
#ifndef CLONAL_HETFHMM_CHAINS_FIT_H
#define CLONAL_HETFHMM_CHAINS_FIT_H

#include "hetfhmm/chains/data.h"
#include "numeric/genotype.h"

enum {
    CHAINS_MAX_CLONES = 32,
    /* Stands for a genotype not yet drawn. Such a chain adds the mean copies, and noise. */
    GENOTYPE_UNDRAWN = GENOTYPE_COUNT,
};

/* A uniformly drawn genotype's mean copies of each haplotype. */
#define UNDRAWN_COPIES (5.0 / 3)

#define LEAST_WEIGHT 1e-9
#define MOST_WEIGHT 100.0

/* One sample's parameters. */
struct chain_shares {
    double weight[CHAINS_MAX_CLONES + 1];
    /* The root sum of squares of the weights of clones that the fit seems to lack. It tempers the
     * likelihood of a poor fit, and falls to nothing as the fit improves. For unlinked sites it is
     * instead the standard deviation of the log ratio. */
    double noise;
    /* Past three clones the chains mix poorly, and errors given the paths are far too small. This
     * is the root mean square by which the prevalences of the best few starts differed. */
    double disagreement;
};

struct chain_fit {
    size_t clones;
    struct chain_shares *shares; /* [sample] */
    uint8_t *paths;              /* [(clone - 1) * segments + segment] */
    double log_likelihood;       /* Marginal, as of the last pass. */
};

/* A fit whose arrays are the pool's; check pool_status before use. */
struct chain_fit chain_fit_take(struct pool *pool, const struct chain_data *data, size_t clones);

/* Both have the same clone count. */
void chain_fit_copy(const struct chain_data *data, struct chain_fit *to,
                    const struct chain_fit *from);

/* Numbers the clones from the largest over all samples. */
void chain_fit_sort(const struct chain_data *data, struct chain_fit *fit);

/* Readies new weights for a first pass: sorted, any given purity met, and no
 * genotype drawn. */
void chain_fit_begin(const struct chain_data *data, struct chain_fit *fit);

void chain_fit_transfer(const struct chain_data *data, struct chain_fit *fit,
                        struct archive *archive);

static inline uint8_t *chain_fit_path(const struct chain_data *data, const struct chain_fit *fit,
                                      size_t clone)
{
    return fit->paths + (clone - 1) * data->count;
}

/* Sets the disagreement of each fit from all of them. */
void chain_fit_compare(const struct chain_data *data, struct chain_fit *fits, size_t count);

/* The sum of a sample's weights. */
double chain_fit_scale(const struct chain_fit *fit, size_t sample);
void chain_fit_prevalences(const struct chain_fit *fit, size_t sample, double *phi);

/* Bounds a sample's weights, and sets the normal cells' from the purity if that was given. */
void chain_fit_constrain(const struct chain_data *data, struct chain_fit *fit, size_t sample);

/* Each clone's copies of A and B in one segment, the normal cells' first. */
struct chain_column {
    double a[CHAINS_MAX_CLONES + 1], b[CHAINS_MAX_CLONES + 1];
    bool undrawn[CHAINS_MAX_CLONES + 1];
};

void chain_fit_column(const struct chain_data *data, const struct chain_fit *fit, size_t segment,
                      struct chain_column *column);

/* The informations of a point once a fit's noise has been added, and the log-likelihood that this
 * costs at the peak. `undrawn` is the sum of squares of the undrawn clones' weights. */
struct gaussian {
    double log_ratio_information, axis_information, cost;
};

struct gaussian observation_gaussian(const struct chain_data *data, const struct observation *point,
                                     double noise, double undrawn);

/* How the axis and the log ratio move with the mixed copies of A and of B. */
struct tangent {
    double axis_by_a, axis_by_b, log_ratio;
};

static inline struct tangent tangent_at(double a, double b)
{
    const double total = a + b;
    const double slope = allele_axis_slope(clamp(a / total, 1e-9, 1 - 1e-9)) / (total * total);
    return (struct tangent){slope * b, -slope * a, LOG2_OF_E / total};
}

#endif
