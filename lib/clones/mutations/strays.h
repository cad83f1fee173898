/* The classes of site that belong to no cluster and need no genotype: outliers, recurrent artefacts
 * and each sample's low-frequency tail. Each is a prior on the VAFs, integrated out once. */
#ifndef CLONAL_CLONES_MUTATIONS_STRAYS_H
#define CLONAL_CLONES_MUTATIONS_STRAYS_H

#include "clones/fit.h"
#include "clones/mutations/reads.h"

/* A tail is tabulated for tops that rise by quarter octaves to a VAF of 1. */
enum { TAIL_KNOTS = 33 };

/* One site's likelihoods, as multiples of exp(log_scale). */
struct stray {
    float log_scale, kind[STRAY_KINDS];
    int32_t sample; /* The one whose tail it could be in. */
    float tail[TAIL_KNOTS];
};

/* Fills strays[site] for so many sites, at the reads' present error rates. */
clonal_status strays_tabulate(const struct settings *settings, const struct reads *reads,
                              size_t count, const uint32_t *site, struct stray *strays);

/* The prior probability of each class, for the sites of a stretch of the genome in one sample. */
struct stray_prior {
    float kind[STRAY_KINDS], tail;
    int32_t first, top; /* The knots below the lowest of the tops, and below the fit's. */
    float blend;        /* How far a top lies towards the next knot. */
};

/* `clonal_vaf` is that of one truncal copy there, `weight` each kind's, and `total` the sum of all
 * weights. */
struct stray_prior stray_prior(const struct fit *fit, size_t sample, double clonal_vaf,
                               const double *weight, double total);

static inline float stray_tail(const struct stray *stray, const struct stray_prior *prior)
{
    const float *tail = stray->tail + prior->top;
    return prior->tail * (tail[0] + prior->blend * (tail[1] - tail[0]));
}

static inline float stray_likelihood(const struct stray *stray, const struct stray_prior *prior)
{
    float sum = stray_tail(stray, prior);
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        sum += prior->kind[kind] * stray->kind[kind];
    return sum;
}

/* The weights by which the classes are mixed: Dirichlet posteriors, as in variational Bayes. */
double stray_weight(double count, double prior);

struct tail_census {
    double sites;
    double gain[TAIL_TOPS]; /* In log-likelihood, had the tail each other top. */
};

/* The expected number of sites in each class. */
struct census {
    double kind[STRAY_KINDS];
    struct tail_census *tail; /* [sample] */
};

void census_add(struct census *census, const struct census *more, size_t samples);

/* Adds a site that is a stray with this probability. */
void stray_count(enum isa isa, const struct stray *stray, const struct stray_prior *prior,
                 float probability, struct census *census);

#endif
