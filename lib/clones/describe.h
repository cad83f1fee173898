/* From a fit, its posterior and its rivals to the solution that users get. */
#ifndef CLONAL_CLONES_DESCRIBE_H
#define CLONAL_CLONES_DESCRIBE_H

#include "clones/posterior.h"
#include "clones/rivals.h"

/* A fit with enough weight to bear on the probabilities, and how its clusters match the reported
 * fit's: each by the nearest cancer cell fractions, and one to one where both agree. */
struct matched {
    const struct fit *fit;
    double weight;
    int32_t nearest[TREE_MAX_NODES], partner[TREE_MAX_NODES]; /* The second is 0 for none. */
    double *ccf; /* [sample * TREE_MAX_NODES + cluster] */
};

struct description {
    struct pool pool; /* Scratch. */
    const struct evidence *evidence;
    struct worker *worker;
    const struct fit *fit;
    const struct posterior *posterior;
    size_t count;
    struct matched matched[MOST_RIVALS + 1]; /* The reported fit first. The weights sum to 1. */
    double *driver_clusters; /* [driver * (clusters + 1) + cluster]: the probability of each. */
    struct solution *solution;
};

/* The fit takes the place of the best rival, which it is unless a host has moved it. */
clonal_status describe(struct worker *worker, const struct fit *fit,
                       const struct posterior *posterior, const struct rivals *rivals,
                       struct solution *solution);

/* The parts, in this order. Failure sticks in one of the pools or in the worker. The last two
 * follow an E-step at the reported fit. */
void describe_rivals(struct description *self);
void describe_mutations(struct description *self);
void describe_relations(struct description *self);
void describe_doubts(struct description *self);

/* Says that one sample's prevalences are unknown. */
void describe_unknown_purity(struct solution *solution, size_t sample);

/* A fit's mean copies in one sample's tumour cells, or NaN, after an E-step at it. */
double describe_ploidy(const struct expectation *expectation, size_t sample);

/* The likeliest of the i-th site's classes that have no genotype. */
enum mutation_class describe_stray_class(const struct evidence *evidence,
                                         const struct tract_posterior *posterior, size_t i);

/* Fills the solution's draw from one that is made with these random numbers. */
void describe_draw(struct worker *worker, const struct fit *fit, struct rng *rng,
                   struct solution *solution);

#endif
