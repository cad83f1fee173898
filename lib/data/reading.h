/* The copies at a somatic site in one sample, and how many of them may carry the variant. */
#ifndef CLONAL_DATA_READING_H
#define CLONAL_DATA_READING_H

#include "data/study.h"
#include "numeric/simd.h"

/* Copies at a site in a normal cell and in a tumour cell. The tumour has at least one; `major` and
 * `minor` are both UNKNOWN where only the total is known. */
struct locus {
    int32_t normal, total, major, minor;
};

/* The tumour's total as given, perhaps zero or a fraction, or UNKNOWN. */
double reading_given_total(const struct reading *reading);

/* Whether the total is given, or at least the major copies. */
static inline bool reading_has_copy_number(const struct reading *reading)
{
    return reading_given_total(reading) != UNKNOWN || reading->major_cn > 0;
}

/* The commonest state, in whole copies. Without a copy number the tumour has the normal cells'. So
 * too with zero copies, as the cells that carry a variant cannot be among those that lost the site.
 */
struct locus reading_locus(const struct reading *reading);

/* The mean copies over all of a sample's cells, of which this share are tumour cells. */
double reading_mean_copies(const struct reading *reading, double purity);

/* Variant copies in a carrier cell. */
struct multiplicity {
    int32_t copies;
    double prior;
};

enum { LOCUS_MAX_MULTIPLICITIES = 8 };

/* Lists the multiplicities that a locus allows, rising from 1, and returns their count. The priors
 * sum to 1. An amplification gets an evenly spaced choice of them. */
size_t locus_multiplicities(struct locus locus, struct multiplicity *out);

/* The expected share of variant reads where `share` of the copies are variant. */
static SIMD_BODY double expected_allele_fraction(double share, double error_rate)
{
    return error_rate + (1 - 2 * error_rate) * share;
}

/* The reading's error rate, held to where every allele fraction has a finite logarithm. */
double reading_error_rate(const struct reading *reading);

#endif
