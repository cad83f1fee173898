/* A segment's allelic imbalance d = |BAF - 1/2|, by the method of moments. The mean of the sites'
 * squared distances from a half, less their sampling variance, is unbiased for d^2 and needs no
 * phase. It is also efficient, both near balance and far from it. */
#include "segments/alleles.h"

enum { OUTLIER_ROUNDS = 2 };

/* The chance that a site is no outlier. */
static double inlier_chance(const struct shares *shares, const struct site_noise *noise,
                            struct counts counts, enum isa isa)
{
    double density[4];
    alleles_densities(isa, shares, COUNT_OF(density), counts, density);
    const double inlier = (density[0] + density[1]) / 2;
    return inlier / (inlier + alleles_outlier_density(noise, counts));
}

static void add_site(struct imbalance_sums *sums, const struct site_noise *noise,
                     struct counts counts, double inlier)
{
    const double depth = counts.ref + counts.alt;
    const double variance = (noise->precision + depth) / ((noise->precision + 1) * depth);
    const double baf = counts.ref / (counts.ref + counts.alt * noise->reference_bias);
    const double lean = (baf - 0.5) / (1 - 2 * MISREAD);
    const double weight = inlier * (1 - variance) / variance;
    sums->weight += weight;
    sums->square += inlier * (lean * lean - 0.25 * variance) / variance;
    sums->first += inlier * inlier / variance;
    sums->second += inlier * inlier;
}

/* A negative imbalance takes every site for an inlier. */
static struct imbalance_sums sum_sites(const struct segmentation *segmentation,
                                       const struct segment_extent *segment, size_t sample,
                                       double imbalance, enum isa isa)
{
    const struct site_noise *noise = &segmentation->noise[sample];
    const double fractions[] = {0.5 + fabs(imbalance), 0.5 - fabs(imbalance), 0.5, 0.5};
    struct imbalance_sums sums = {0};
    struct shares shares;
    alleles_set_shares(&shares, noise, COUNT_OF(fractions), fractions);
    for (size_t i = segment->first; i <= segment->last; i++) {
        const struct counts counts = alleles_counts(segmentation, i, sample);
        if (counts.ref + counts.alt > 1)
            add_site(&sums, noise, counts,
                     imbalance < 0 ? 1 : inlier_chance(&shares, noise, counts, isa));
    }
    return sums;
}

void alleles_sum_imbalance(struct segmentation *segmentation, size_t segment, size_t sample,
                           enum isa isa)
{
    struct imbalance_sums sums =
        sum_sites(segmentation, &segmentation->segment[segment], sample, -0.5, isa);
    for (int round = 0; round < OUTLIER_ROUNDS && sums.weight > 0; round++) {
        const double imbalance = sqrt(clamp(sums.square / sums.weight, 0, 0.25));
        sums = sum_sites(segmentation, &segmentation->segment[segment], sample, imbalance, isa);
    }
    segmentation->summary[segment * segmentation->samples + sample].imbalance = sums;
}
