/* The E-step: the posterior of every hidden variable given a fit, or one draw from it. Along each
 * tract a sticky chain carries the copy-number state, and forward-backward sums over it. Out come
 * the log-likelihood and the expected counts that the M-step needs. */
#ifndef CLONAL_CLONES_EXPECT_H
#define CLONAL_CLONES_EXPECT_H

#include "clones/mutations/mixture.h"
#include "clones/point.h"

/* The pooled reads of one genotype in one listed state. */
struct genotype_tally {
    struct genotype genotype;
    float sites;
};

/* A float array that grows. */
struct floats {
    float *items;
    size_t capacity;
};

/* One tract's posterior. */
struct tract_posterior {
    const struct tract *tract;
    struct shortlist *shortlist;
    struct mixture_sites sites;
    struct mixture mixture[SHORTLIST_SIZE];
    float *rows[SHORTLIST_SIZE]; /* [site * stride + genotype], given the state; then the strays. */
    float state[SHORTLIST_SIZE][TRACT_MAX_SITES]; /* The probability of each state at each site. */
    float log_likelihood[SHORTLIST_SIZE][TRACT_MAX_SITES];
    float loose[SHORTLIST_SIZE][TRACT_MAX_SITES];
    float log_stray[TRACT_MAX_SITES];
    struct stray_prior *stray_prior; /* [sample] */
    double total_weight;
};

/* One thread's memory for fitting. Failure sticks, and then every result is meaningless but safe.
 */
struct expectation {
    struct pool pool;
    clonal_status status;
    bool ignores_labels; /* Frees the sites whose clusters the user has given. */
    struct point point;
    struct shortlist *shortlist; /* [tract] */
    bool pins_purity;          /* The M-step leaves each sample's purity and offset as they are. */
    struct measured *measured; /* NULL unless there are units. */

    double log_likelihood;
    double sites[TREE_MAX_NODES]; /* Of each cluster. */
    double
        timed[TREE_MAX_NODES]; /* Those of them that lie on a gain or a doubling of its edge... */
    double early[TREE_MAX_NODES];    /* ...and precede it. */
    double events[TREE_MAX_NODES];   /* The measured units that its edge alters. */
    double plain_sites, loose_sites; /* Those outside complex states, and the noisier of them. */
    struct census census;
    size_t tally_count, tally_capacity;
    struct genotype_tally *tally;
    struct floats pooled; /* [tally * 2 * samples]: each sample's variant reads, then its depth. */

    struct tract_posterior posterior;
    size_t genotype_capacity;
    struct genotype *genotypes;
    struct floats tables, rows, sums, matrices;
};

typedef void tract_visitor(void *context, const struct point *point,
                           const struct tract_posterior *posterior);

struct expect_options {
    bool relist; /* Search for each tract's states. Needed first, and after any change of tree. */
    /* Which states of a stated copy number: those that it suggests, those that only mutations show,
     * which do not suit a rough fit, or both. */
    enum { LIST_ALL, LIST_STATED, LIST_HIDDEN } which;
    bool every_site; /* Visit the sites that are not fitted too. */
    struct rng *rng; /* Draws the hidden variables, and counts that draw. */
    tract_visitor *visit;
    void *context;
};

/* Starts a zeroed expectation, which is to be released even on failure. */
clonal_status expectation_init(struct expectation *self, const struct evidence *evidence);
void expectation_release(struct expectation *self);

/* Room for `count` floats, or NULL. */
float *expectation_room(struct expectation *self, struct floats *floats, size_t count);

/* The fit must stay as it is for as long as the expectation's point is used. */
void expect(struct expectation *self, const struct fit *fit, struct expect_options options);

/* The share of the copies that a genotype has in one sample. */
double posterior_share(const struct point *point, const struct tract_posterior *posterior,
                       size_t state, const struct genotype *genotype, size_t sample, double *total);

/* A site's probability of each cluster, germline variants under 0. Returns that of the strays. */
double posterior_clusters(const struct tract_posterior *posterior, size_t site, size_t clusters,
                          double *probability);

/* The likeliest genotype of a site within a cluster, and its state. NULL if there is none. */
const struct genotype *posterior_genotype(const struct tract_posterior *posterior, size_t site,
                                          int32_t cluster, size_t *state);

#endif
