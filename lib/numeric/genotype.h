/* HetFHMM's genotypes, and the equations that its fits and its simulator share.
 *
 * "Mixed" copies are those of an average cell: the sum over clones, the normal one included, of
 * prevalence times copies.
 */
#ifndef CLONAL_NUMERIC_GENOTYPE_H
#define CLONAL_NUMERIC_GENOTYPE_H

#include "numeric/simd.h"

/* Table 1: every (copies of A, copies of B) with at most five in all, numbered by total and then by
 * copies of B. A is the reference allele. */
enum { GENOTYPE_MAX_COPIES = 5, GENOTYPE_COUNT = 21, GENOTYPE_AA = 3, GENOTYPE_AB = 4 };

#define LOG2_OF_E 1.44269504088896340736

static SIMD_BODY int genotype_of(int copies_a, int copies_b)
{
    const int total = copies_a + copies_b;
    return total * (total + 1) / 2 + copies_b;
}

static SIMD_BODY int genotype_total(int genotype)
{
    return (genotype >= 1) + (genotype >= 3) + (genotype >= 6) + (genotype >= 10) +
           (genotype >= 15);
}

static SIMD_BODY int genotype_b(int genotype)
{
    return genotype - genotype_of(genotype_total(genotype), 0);
}

static SIMD_BODY int genotype_a(int genotype)
{
    return genotype_total(genotype) - genotype_b(genotype);
}

/* Equation 3: rho, the probability that a chain keeps its genotype across `distance` bases. */
static SIMD_BODY double genotype_stickiness(double distance, double length)
{
    return 1 - (1 - exp(greater(-distance / length, EXP_FLOOR))) / 2;
}

/* The stickiness at which the next genotype is independent of the last: a chain's restart. */
#define GENOTYPE_RESTART (1.0 / GENOTYPE_COUNT)

/* Equation 2: the probability of a move to one given other genotype. */
static SIMD_BODY double genotype_move(double stickiness)
{
    return (1 - stickiness) / (GENOTYPE_COUNT - 1);
}

/* Equation 5: the expected share of reads that show an allele, from mixed copies. */
static SIMD_BODY double genotype_allele_fraction(double allele_copies, double total_copies)
{
    return allele_copies / total_copies;
}

/* Equation 6: the mean log2 ratio, from mixed copies. */
static SIMD_BODY double genotype_log_ratio(double total_copies, double offset)
{
    return log(total_copies) * LOG2_OF_E + offset;
}

/* Equation 6's denominator as an offset: -log2(2 phi_0 + (1 - phi_0) psi), for tumour ploidy psi.
 */
static SIMD_BODY double genotype_paper_offset(double normal_share, double ploidy)
{
    return -log(2 * normal_share + (1 - normal_share) * ploidy) * LOG2_OF_E;
}

#endif
