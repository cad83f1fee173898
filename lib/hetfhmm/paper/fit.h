/* HetFHMM as published, for one clone count: the data, the fit and the two halves that improve it.
 */
#ifndef CLONAL_HETFHMM_PAPER_FIT_H
#define CLONAL_HETFHMM_PAPER_FIT_H

#include "hetfhmm/constants.h"
#include "method/method.h"
#include "numeric/genotype.h"

/* One sample's observations at each site. */
struct paper_track {
    double *ref, *alt;
    double *log_ratio, *has_ratio; /* Both 0 where it is unknown. */
    double ratio_count;
    double log_choose; /* The binomial coefficients, summed. */
};

/* Sites of every kind as one sequence in genome order; those with no place come last. */
struct sequence {
    const struct problem *problem;
    size_t count, samples;
    size_t *germline_at, *somatic_at; /* Each of the tumour's sites' place here. */
    uint8_t *normal;                  /* The normal chain: AA at a somatic site, else AB. */
    double *stickiness; /* [count + 1]: rho from the site before; a restart at either end. */
    double *log_stay;   /* [count]: log rho. */
    struct paper_track *tracks;
};

clonal_status sequence_init(struct sequence *sequence, struct pool *pool,
                            const struct problem *problem);

struct paper_fit {
    size_t clones;
    uint8_t *genotypes;    /* [(clone - 1) * sites + site] */
    double *phi;           /* [sample * (clones + 1) + clone] */
    double *sigma;         /* [sample]: the log ratio's standard deviation. */
    double *rate;          /* [sample]: eta in equation 9. */
    size_t draws;          /* Sweeps so far, which name the next one's random numbers. */
    double log_likelihood; /* Equation 1. */
};

static inline const uint8_t *paper_chain(const struct sequence *sequence,
                                         const struct paper_fit *fit, size_t clone)
{
    return clone == 0 ? sequence->normal : fit->genotypes + (clone - 1) * sequence->count;
}

static inline double *paper_phi(const struct paper_fit *fit, size_t sample)
{
    return fit->phi + sample * (fit->clones + 1);
}

/* Section 3.2: uniformly random genotypes, and random prevalences. */
void gibbs_start(const struct sequence *sequence, struct paper_fit *fit);

/* Draws each genotype in turn from equation 10. Leaves the log-likelihood stale. */
clonal_status gibbs_sweep(const struct sequence *sequence, struct paper_fit *fit);

/* Equation 10 at each site of one chain: the probability of its present genotype, and that of
 * having a copy of B if and only if it now has one. */
void gibbs_confidence(const struct sequence *sequence, const struct paper_fit *fit, size_t clone,
                      double *of_genotype, double *of_carrying);

/* Section 3.1: this many EG updates of each sample's phi, and if any, then the likeliest sigma.
 * Renews the log-likelihood. */
clonal_status prevalence_update(const struct sequence *sequence, struct paper_fit *fit,
                                size_t updates);

/* The covariance of one sample's phi given the genotypes, (clones + 1) squared. */
clonal_status prevalence_covariance(const struct sequence *sequence, const struct paper_fit *fit,
                                    size_t sample, double *covariance);

/* Fills a zeroed solution, but for its rivals and what unrelated_finish adds. */
clonal_status paper_decode(const struct sequence *sequence, const struct paper_fit *fit,
                           struct solution *solution);

#endif
