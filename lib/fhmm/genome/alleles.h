/* The read counts of germline sites: beta-binomial about a fraction that leans to the reference
 * allele, or else an outlier, uniform over the counts. An unphased site's likelihood is the mean
 * over its two orientations. */
#ifndef CLONAL_FHMM_GENOME_ALLELES_H
#define CLONAL_FHMM_GENOME_ALLELES_H

#include "fhmm/genome/blocks.h"

struct counts {
    double ref, alt;
};

/* No reads unless the normal cells have two alleles there. Very deep sites are scaled down to a
 * depth of 1,000, past which their errors are not those of counting. */
struct counts alleles_counts(const struct blocks *blocks, size_t site, size_t sample);

/* Learns one sample's precision, reference bias and share of outliers, given the blocks' extents.
 * Leaves a rough fraction in each block's evidence. */
void alleles_learn_noise(struct blocks *blocks, size_t sample, enum isa isa);

/* Fills one block's curves, fractions and their information, given the noise. The scratch arrays
 * have an item for each of its sites, and for each sample. Returns the log-likelihood at the peaks.
 */
double alleles_tabulate(struct blocks *blocks, size_t block, enum isa isa, float *on_a,
                        double *imbalance);

#endif
