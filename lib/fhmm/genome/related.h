/* The factorial HMM of related clones over blocks, apart from any schedule.
 *
 * Joint states are too many to list, so related_shortlist picks those that could matter in each
 * block, and the other calls sum over these alone. Shortlist again whenever the tree, the clone
 * count or `doubled` changes, or the prevalences move by more than a few hundredths. What follows a
 * shortlist depends on the lineages given since, and on nothing earlier.
 */
#ifndef CLONAL_FHMM_GENOME_RELATED_H
#define CLONAL_FHMM_GENOME_RELATED_H

#include "fhmm/genome/lineage.h"
#include "segments/blocks.h"

/* A joint state: each clone's copies of haplotypes A and B. Clone 0 is the normal cells. Where the
 * phase is unknown, a state and its mirror image are equally likely. */
struct karyotype {
    uint8_t copies[LINEAGE_MAX_NODES][2];
};

enum { RELATED_MAX_OPTIONS = 40 };

/* A block's shortlist. */
struct options {
    size_t count;
    size_t best; /* On the likeliest path; set by related_decode. */
    struct karyotype state[RELATED_MAX_OPTIONS];
    double posterior[RELATED_MAX_OPTIONS]; /* Set by related_evaluate. */
};

/* Working space, for one thread at a time. Many may share the blocks, which must outlive them. */
struct related;

/* Leaves in *made whatever related_finalize must release, even on failure. */
clonal_status related_init(struct related **made, const struct blocks *blocks, enum isa isa);
void related_finalize(struct related *fit);

/* A quick, rough score, for ranking lineages that have the same errors. Disturbs nothing. */
double related_glimpse(struct related *fit, const struct lineage *lineage);

void related_shortlist(struct related *fit, const struct lineage *lineage);

/* Forward-backward. Returns the marginal log-likelihood of the germline sites. */
double related_evaluate(struct related *fit, const struct lineage *lineage);

/* The calls from here to related_report follow related_evaluate, and take the same lineage. */

const struct options *related_options(const struct related *fit, size_t block);

/* The log-likelihood's gradient in one sample's clones + 1 prevalences and then its offset, and,
 * unless NULL, the information matrix (the negated Hessian with the posterior held) of side
 * clones + 2. Scaling every prevalence does the same as a change of offset. A given purity adds
 * information that holds the normal cells' share still. */
void related_gradient(const struct related *fit, const struct lineage *lineage, size_t sample,
                      double *gradient, double *information);

/* Newton's step from such a gradient and information, kept short and on the simplex. */
void related_step(size_t clones, const double *gradient, const double *information, double *phi,
                  double *offset);

/* The variance of each of a sample's prevalences, by Laplace's method. */
void related_variances(const struct related *fit, const struct lineage *lineage, size_t sample,
                       double *variance);

/* The tumour cells' mean copies, over length; NaN if there are none. */
double related_ploidy(const struct related *fit, const struct lineage *lineage, size_t sample);

/* One EM update of the rates and calibrations, and of the prevalences unless they are held. */
void related_update(struct related *fit, struct lineage *lineage, bool hold_prevalences);

/* Finds the likeliest path. It is slower than related_evaluate to excuse a block as noise, and
 * leaves the posteriors to match. */
void related_decode(struct related *fit, const struct lineage *lineage);

/* Whether the block's curves are read with the haplotypes of its `best` state swapped. */
bool related_is_mirrored(const struct related *fit, size_t block);

/* Sets `best` to a path drawn from the posterior instead. */
void related_draw(struct related *fit, struct rng *rng);

/* Decodes, and fills a solution's segments, ploidies and offsets. */
clonal_status related_report(struct related *fit, const struct lineage *lineage,
                             struct solution *solution);

/* Shortlists once, and updates a few times. Ends as related_evaluate does, and gives the nats that
 * it gained. */
double related_improve(struct related *fit, struct lineage *lineage, bool hold_prevalences,
                       double *gain);

/* A gain that is not worth another shortlist. */
#define RELATED_SETTLED 1.0

/* Improves until settled. */
double related_refine(struct related *fit, struct lineage *lineage, bool hold_prevalences);

#endif
