/* One tract's mutations under its listed states, and the hidden states that they call for. */
#ifndef CLONAL_CLONES_WEIGH_H
#define CLONAL_CLONES_WEIGH_H

#include "clones/tables.h"

struct tract_posterior {
    const struct tract *tract;
    struct shortlist *shortlist;
    struct mixture_sites sites;
    const struct mixture *mixture[SHORTLIST_SIZE];
    float *rows[SHORTLIST_SIZE]; /* [site * stride + genotype], given the state; then the strays. */
    float state[SHORTLIST_SIZE][TRACT_MAX_SITES]; /* The probability of each state at each site. */
    float log_likelihood[SHORTLIST_SIZE][TRACT_MAX_SITES];
    float loose[SHORTLIST_SIZE][TRACT_MAX_SITES];
    float log_stray[TRACT_MAX_SITES];
    struct stray_prior *stray_prior; /* [sample] */
};

/* One thread's memory. A failure sticks in the tables' status. */
struct scratch {
    struct tables tables;
    struct tract_posterior posterior;
    struct floats rows, matrices;
};

/* Fills the posterior of the tract and the shortlist that it names, all but its `state`. */
void weigh_tract(struct scratch *scratch, const struct point *point);

/* After that, lists any state that the copy number leaves open and that the worst explained
 * mutations favour, and weighs the tract again. */
void weigh_hidden_states(struct scratch *scratch, const struct point *point);

static inline struct mixture_posterior posterior_given(struct tract_posterior *posterior,
                                                       size_t state)
{
    return (struct mixture_posterior){posterior->log_likelihood[state], posterior->loose[state],
                                      posterior->rows[state]};
}

/* The share of the copies that a genotype has in one sample. */
double posterior_share(const struct point *point, const struct tract_posterior *posterior,
                       size_t state, const struct genotype *genotype, size_t sample, double *total);

/* A site's log-likelihood under the listed state that suits it best. */
float posterior_best(const struct tract_posterior *posterior, size_t site);

double posterior_stray(const struct tract_posterior *posterior, size_t site);

/* A site's probability of each cluster, germline variants under 0. Returns that of the strays. */
double posterior_clusters(const struct tract_posterior *posterior, size_t site, size_t clusters,
                          double *probability);

/* The likeliest genotype of a site within a cluster, and its state. NULL if there is none. */
const struct genotype *posterior_genotype(const struct tract_posterior *posterior, size_t site,
                                          int32_t cluster, size_t *state);

#endif
