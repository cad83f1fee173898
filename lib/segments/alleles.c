#include "segments/alleles.h"

#include "numeric/counts.h"

struct counts alleles_counts(const struct segmentation *segmentation, size_t site, size_t sample)
{
    const struct reading *reading =
        &segmentation->sites->reading[site * segmentation->samples + sample];
    const double depth = (double)reading->ref + reading->alt;
    const double scale = segmentation_normal_copies(segmentation, site) != 2 ? 0
                         : depth > DEEPEST                                   ? DEEPEST / depth
                                                                             : 1;
    return (struct counts){scale * reading->ref, scale * reading->alt};
}

double alleles_read_share(const struct site_noise *noise, double fraction)
{
    const double ref = fraction * noise->reference_bias;
    return MISREAD + (1 - 2 * MISREAD) * ref / (ref + 1 - fraction);
}

double alleles_outlier_density(const struct site_noise *noise, struct counts counts)
{
    return noise->outliers / (counts.ref + counts.alt + 1);
}

void alleles_set_shares(struct shares *shares, const struct site_noise *noise, size_t n,
                        const double *fractions)
{
    shares->precision = noise->precision;
    for (size_t i = 0; i < n; i++) {
        const double ref = shares->ref[i] =
            noise->precision * alleles_read_share(noise, fractions[i]);
        shares->base[i] = log_gamma(noise->precision) + log1p(-noise->outliers) - log_gamma(ref) -
                          log_gamma(noise->precision - ref);
    }
}

static SIMD_BODY void alleles_densities_body(const struct shares *shares, size_t n,
                                             struct counts counts, double *density)
{
    const double precision = shares->precision;
    const double common =
        counts_log_choose(counts.ref, counts.alt) - log_gamma(precision + counts.ref + counts.alt);
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double varying = log_gamma(counts.ref + shares->ref[i]) +
                               log_gamma(counts.alt + precision - shares->ref[i]);
        density[i] = exp(greater(common + shares->base[i] + varying, EXPF_FLOOR));
    }
}
SIMD_KERNEL(alleles_densities,
            (const struct shares *shares, size_t n, struct counts counts, double *density),
            (shares, n, counts, density))
