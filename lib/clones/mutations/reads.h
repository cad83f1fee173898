/* The somatic read counts as the likelihood takes them: scaled down to the binomial counts that
 * have the variance of the noise, with each sample's error rate and detection limit. */
#ifndef CLONAL_CLONES_MUTATIONS_READS_H
#define CLONAL_CLONES_MUTATIONS_READS_H

#include "clones/mutations/detection.h"
#include "method/method.h"

struct sample_reads {
    double depth; /* The median; 0 if the sample has no reads. */
    double prior_error_rate, error_rate;
    double limit_vaf; /* About where half of the variants are called. */
    /* The chance of failing the fitted sites' limit: by whether a site is clean, and then noisy. */
    struct vaf_curve log_unseen[2][2];

    struct vaf_curve log_missing; /* The chance of having no row. */
};

static inline const struct vaf_curve *unseen_curve(const struct sample_reads *sample,
                                                   struct site_noise noise)
{
    return &sample->log_unseen[noise.clean][noise.loose_share > 0.5F];
}

struct reads {
    size_t sites, samples;
    /* Only sites that pass this in some sample are fitted. It lies just above the caller's limit,
     * where nearly every variant is called, so that the shape of that limit does not matter. */
    struct limit limit;
    bool called_apart; /* A missing row says that the variant is below the limit. */
    bool zeroed;       /* So does a row with no variant reads, which is taken as missing. */
    size_t width;      /* Numbers for each site: 2 or, if called apart, 3 for each sample. */
    /* [site * width]: every sample's variant reads, then its depth, then 1 if it has no row. */
    float *counts;
    float *all_alt;   /* [site * 2 + loose]: the sum of its variant reads. */
    float *depth;     /* [site * samples + sample]: not scaled; the median if there is no row. */
    float *saturated; /* [site]: the log-likelihood that the true VAFs are expected to have. */
    /* The same counts under the wider noise of complex copy number, and what puts each site's
     * log-likelihood under those on the same scale. */
    float *loose_counts, *loose_shift;
    double constant; /* The binomial coefficients of the fitted sites. */
    size_t below_limit;
    bool *fitted; /* [site] */
    struct sample_reads *sample;
};

clonal_status reads_build(struct reads *reads, const struct problem *problem, struct pool *pool);

static inline const float *reads_of(const struct reads *reads, size_t site)
{
    return reads->counts + site * reads->width;
}

/* The likeliest error rate of a sample, given each cluster's pooled counts: any cluster may be
 * absent from it. */
double reads_fit_error_rate(const struct sample_reads *sample, size_t clusters, const double *alt,
                            const double *depth);

#endif
