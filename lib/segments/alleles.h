/* The read counts of germline sites: beta-binomial about a fraction that leans to the reference
 * allele, or else an outlier, uniform over the counts. An unphased site's likelihood is the mean
 * over its two orientations. */
#ifndef CLONAL_SEGMENTS_ALLELES_H
#define CLONAL_SEGMENTS_ALLELES_H

#include "segments/segmentation.h"

enum { ALLELES_MOST_SHARES = 136 }; /* Whole vectors. */

struct counts {
    double ref, alt;
};

/* No reads unless the normal cells have two alleles there. Very deep sites are scaled down. */
struct counts alleles_counts(const struct segmentation *segmentation, size_t site, size_t sample);

/* u = sqrt(f) - sqrt(1 - f) for an allele's fraction f: an axis along which counts are about
 * equally informative everywhere. */
static SIMD_BODY double allele_axis(double fraction)
{
    return sqrt(fraction) - sqrt(1 - fraction);
}

/* The expected share of reference reads, where the reference allele has this share of copies. */
double alleles_read_share(const struct site_noise *noise, double fraction);

/* Shares of reference reads to try, with the part of the beta-binomial that ignores the counts. */
struct shares {
    double precision;
    double ref[ALLELES_MOST_SHARES]; /* The share times the precision. */
    double base[ALLELES_MOST_SHARES];
};

void alleles_set_shares(struct shares *shares, const struct site_noise *noise, size_t n,
                        const double *fractions);

/* A site's likelihood is the sum of these two: at each share if it is no outlier, and if it is. */
void alleles_densities(enum isa isa, const struct shares *shares, size_t n, struct counts counts,
                       double *density);
double alleles_outlier_density(const struct site_noise *noise, struct counts counts);

/* Learns one sample's precision, reference bias and share of outliers, given the segments' extents.
 * Leaves a rough fraction in each segment's summary. */
void alleles_learn_noise(struct segmentation *segmentation, size_t sample, enum isa isa);

/* Fills the sums of a segment's imbalance in one sample, given the noise. Phase is not used. */
void alleles_sum_imbalance(struct segmentation *segmentation, size_t segment, size_t sample,
                           enum isa isa);

#endif
