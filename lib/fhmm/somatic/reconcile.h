/* The search for the one set of clones that best accounts for copy number and mutations together.
 *
 * It starts from the mutations' clusters under the best of their scalings. Until none of it pays,
 * it then tries doing without clusters, adding the clones that copy number alone found, and each
 * other parent that the sum rule leaves open.
 */
#ifndef CLONAL_FHMM_SOMATIC_RECONCILE_H
#define CLONAL_FHMM_SOMATIC_RECONCILE_H

#include "fhmm/somatic/account.h"
#include "fhmm/somatic/scaling.h"

enum reconcile_phase {
    RECONCILE_SCALE,
    RECONCILE_PRUNE,
    RECONCILE_ADD,

    RECONCILE_REGRAFT,
    RECONCILE_DONE
};

enum { MOST_REGRAFTS = 16 };

/* The best tree with one clone moved, and how far its score fell short. */
struct regraft {
    int32_t clone, parent;
    double shortfall;
};

struct reconciliation {
    struct unscaled start;
    size_t scaling; /* The next to try. */
    struct account best, trial;
    struct shares shares;
    struct phylogeny phylogeny;
    double *scratch;
    size_t phase;
    size_t trials,
        refused;  /* All of them, and those of this phase since the last that was taken. */
    bool changed; /* The best account, since pruning last began. */
    bool settled; /* More updates would not raise the best account's score. */
    struct regraft regrafts[MOST_REGRAFTS]; /* Those refused. */
};

/* The arrays are the pool's; check pool_status before use. */
void reconciliation_take(struct reconciliation *search, struct pool *pool, size_t samples);
void reconciliation_release(struct reconciliation *search);

/* Needs `start`. From the first step on, there is an evaluated best account. */
clonal_status reconciliation_step(struct reconciliation *search, const struct witnesses *witnesses);

/* The best tree after a refused regraft, with its prevalences. It lasts until the next call. */
const struct phylogeny *reconciliation_rival(struct reconciliation *search,
                                             const struct witnesses *witnesses,
                                             struct regraft regraft);

/* The place in the search, but not the accounts. */
void reconciliation_transfer(struct reconciliation *search, struct archive *archive);

#endif
