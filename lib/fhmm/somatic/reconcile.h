/* The search for the one set of clones that best accounts for copy number and mutations together.
 *
 * It starts from the mutations' clusters. It tries adding each clone that copy number alone found,
 * then doing without clusters, and last each other parent that the sum rule leaves open.
 */
#ifndef CLONAL_FHMM_SOMATIC_RECONCILE_H
#define CLONAL_FHMM_SOMATIC_RECONCILE_H

#include "fhmm/somatic/account.h"

enum reconcile_phase { RECONCILE_ADD, RECONCILE_PRUNE, RECONCILE_REGRAFT, RECONCILE_DONE };

enum { MOST_REGRAFTS = 16 };

/* The best tree with one clone moved, and how far its score fell short. */
struct regraft {
    int32_t clone, parent;
    double shortfall;
};

struct reconciliation {
    struct account best, trial;
    struct shares shares;
    struct phylogeny phylogeny;
    double *scratch;
    size_t phase;
    size_t trials,
        refused;  /* All of them, and those of this phase since the last that was taken. */
    bool settled; /* More updates would not raise the best account's score. */
    struct regraft regrafts[MOST_REGRAFTS]; /* Those refused. */
};

/* The arrays are the pool's; check pool_status before use. */
void reconciliation_take(struct reconciliation *search, struct pool *pool, size_t samples);
void reconciliation_release(struct reconciliation *search);

/* Needs an evaluated best account. `copy_number` is the best fit to the germline sites alone. */
clonal_status reconciliation_step(struct reconciliation *search, const struct witnesses *witnesses,
                                  const struct lineage *copy_number);

/* The best tree after a refused regraft, with its prevalences. It lasts until the next call. */
const struct phylogeny *reconciliation_rival(struct reconciliation *search,
                                             const struct witnesses *witnesses,
                                             struct regraft regraft);

/* The place in the search, but not the accounts. */
void reconciliation_transfer(struct reconciliation *search, struct archive *archive);

#endif
