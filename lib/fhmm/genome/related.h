/* The factorial HMM of related clones over blocks, apart from any schedule.
 *
 * Joint states are too many to list, so related_shortlist picks those that could matter in each
 * block, and the other calls sum over these alone. Shortlist again whenever the tree, the clone
 * count or `doubled` changes, or the prevalences move by more than a few hundredths. What follows a
 * shortlist depends on the lineages given since, and on nothing earlier.
 */
#ifndef CLONAL_FHMM_GENOME_RELATED_H
#define CLONAL_FHMM_GENOME_RELATED_H

#include "fhmm/genome/blocks.h"
#include "fhmm/genome/lineage.h"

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

/* Leaves in *fit whatever related_finalize must release, even on failure. */
clonal_status related_init(struct related **fit, const struct blocks *blocks, enum isa isa);
void related_finalize(struct related *fit);

void related_shortlist(struct related *fit, const struct lineage *lineage);

/* Forward-backward. Returns the marginal log-likelihood of the germline sites. */
double related_evaluate(struct related *fit, const struct lineage *lineage);

/* The calls from here to related_refine follow related_evaluate, and take the same lineage. */

const struct options *related_options(const struct related *fit, size_t block);

/* The log-likelihood's gradient in one sample's clones + 1 prevalences and then its offset, and,
 * unless NULL, the information matrix (the negated Hessian with the posterior held) of side
 * clones + 2. Scaling every prevalence does the same as a change of offset. */
void related_gradient(const struct related *fit, const struct lineage *lineage, size_t sample,
                      double *gradient, double *information);

/* One EM update of the rates and calibrations, and of the prevalences unless they are held. */
void related_update(struct related *fit, struct lineage *lineage, bool hold_prevalences);

/* Finds the likeliest path. */
void related_decode(struct related *fit, const struct lineage *lineage);

/* Decodes, and fills the segments, ploidies and offsets of a solution with these clones. */
clonal_status related_report(struct related *fit, const struct lineage *lineage,
                             struct solution *solution);

/* Shortlists, evaluates and updates until little changes. Ends as related_evaluate does. */
double related_refine(struct related *fit, struct lineage *lineage, bool hold_prevalences);

#endif
