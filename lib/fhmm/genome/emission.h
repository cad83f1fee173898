/* How well a joint state explains a block.
 *
 * A block's own errors, which do not shrink with its length, temper its misfits. Its likelihood is
 * a mixture of three accounts. Most blocks have the usual errors. Some ride a larger wave in level,
 * which must not pass for a clone. A few hold a stray event, of a clone that is not in the fit;
 * without that escape, a fit with too few clones would blur every block to explain a few. */
#ifndef CLONAL_FHMM_GENOME_EMISSION_H
#define CLONAL_FHMM_GENOME_EMISSION_H

#include "fhmm/genome/related.h"
#include "numeric/genotype.h"

/* The average cell's copies, and haplotype A's share of them. */
struct mixture {
    double total, fraction;
};

/* Stray reads reach even a haplotype that every cell has lost. */
static SIMD_BODY struct mixture mixture_of(double copies_a, double copies_b)
{
    const double least_copies = 1e-4, least_total = 0.02;
    const double a = greater(copies_a, least_copies), b = greater(copies_b, least_copies);
    return (struct mixture){greater(a + b, least_total), genotype_allele_fraction(a, a + b)};
}

/* The factors on a block's misfits: its counting variance over its whole variance. */
struct temper {
    double level, allele;
};

static inline struct temper temper_of(const struct evidence *evidence,
                                      const struct calibration *errors)
{
    const double level = errors->level_error, allele = errors->allele_error;
    return (struct temper){1 / (1 + evidence->level_information * level * level),
                           1 / (1 + evidence->allele_information * allele * allele)};
}

/* What a state leads one sample of a block to show. */
struct forecast {
    struct mixture mixture;
    double axis, level;
};

static inline struct forecast forecast_of(const struct lineage *lineage, size_t sample,
                                          const struct karyotype *state)
{
    const double *phi = lineage_phi(lineage, sample);
    double a = 0, b = 0;
    for (size_t clone = 0; clone <= lineage->clones; clone++) {
        a += phi[clone] * state->copies[clone][0];
        b += phi[clone] * state->copies[clone][1];
    }
    const struct mixture mixture = mixture_of(a, b);
    const double haploid = state->copies[0][1] == 0; /* Against one normal copy, not two. */
    const double offset = lineage->calibration[sample].offset + haploid;
    return (struct forecast){mixture, curve_axis(mixture.fraction),
                             genotype_log_ratio(mixture.total, offset)};
}

enum { ACCOUNT_USUAL, ACCOUNT_WAVY, ACCOUNT_STRAY, ACCOUNTS };

/* The part of a block's emission that is the same for every state. */
struct gauge {
    const struct blocks *blocks;
    const struct lineage *lineage;
    size_t block;
    struct temper *temper; /* [sample * ACCOUNTS + account] */
    double shrinkage;      /* Of a stray event's size, for each share of normal cells. */
    double log_weight[ACCOUNTS];
};

/* `temper` is the space for it. */
struct gauge gauge_of(const struct blocks *blocks, const struct lineage *lineage, size_t block,
                      struct temper *temper);

struct emission {
    double log_likelihood;  /* Less the block's share of `saturated`. */
    double strict;          /* The same, under the usual account alone. */
    double share[ACCOUNTS]; /* Their posterior. */
    bool mirror;            /* The curves are to be read with the haplotypes swapped. */
};

struct emission emission_of(const struct gauge *gauge, const struct karyotype *state);

/* Adds a state's share, times `weight`, to what related_gradient describes. */
void emission_differentiate(const struct gauge *gauge, size_t sample, const struct karyotype *state,
                            const struct emission *emission, double weight, double *gradient,
                            double *information);

#endif
