/* The classes of site that belong to no cluster and need no genotype: outliers, recurrent artefacts
 * and each sample's low-frequency tail. Each is a prior on the VAFs, integrated out once. */
#ifndef CLONAL_CLONES_MUTATIONS_STRAYS_H
#define CLONAL_CLONES_MUTATIONS_STRAYS_H

#include "clones/fit.h"
#include "clones/mutations/reads.h"

/* A tail is tabulated for tops that are half an octave apart. */
enum { TAIL_KNOTS = 2 * VAF_OCTAVES + 1 };

/* One site's likelihoods, as multiples of exp(log_scale). */
struct stray {
    float log_scale, outlier, artefact;
    int32_t sample; /* The one whose tail it could be in. */
    float tail[TAIL_KNOTS];
};

/* Fills strays[site] for the reads' present error rates. */
clonal_status strays_tabulate(enum isa isa, const struct reads *reads, struct stray *strays);

/* The prior probability of each class, for the sites of a stretch of the genome in one sample. */
struct stray_prior {
    float outlier, artefact;
    float tail[TAIL_TOPS + 1]; /* With its top at each knot from `first` on. */
    int32_t first;
    float blend; /* The share of a top's weight that goes to the higher of its two knots. */
};

/* `clonal_vaf` is that of one truncal copy there, and `total` the sum of all the fit's weights. */
struct stray_prior stray_prior(const struct fit *fit, const struct reads *reads, size_t sample,
                               double clonal_vaf, double total);

static inline float stray_tail(const struct stray *stray, const struct stray_prior *prior)
{
    float sum = 0;
    for (int j = 0; j <= TAIL_TOPS; j++)
        sum += prior->tail[j] * stray->tail[prior->first + j];
    return sum;
}

static inline float stray_likelihood(const struct stray *stray, const struct stray_prior *prior)
{
    return prior->outlier * stray->outlier + prior->artefact * stray->artefact +
           stray_tail(stray, prior);
}

/* The weights by which the classes are mixed: Dirichlet posteriors, as in variational Bayes. */
double stray_weight(double count, double prior);

/* The expected number of sites in each class. */
struct census {
    double outliers, artefacts;
    double *tail; /* [sample * TAIL_TOPS + top] */
};

/* Adds a site that is a stray with this probability. */
void stray_count(const struct stray *stray, const struct stray_prior *prior, const struct fit *fit,
                 double total, double probability, struct census *census);

#endif
