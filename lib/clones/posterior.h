/* The posterior about one fit, from rounds of the two halves: its trees, and how far its
 * prevalences move as the mutations' clusters and the tree are drawn again. */
#ifndef CLONAL_CLONES_POSTERIOR_H
#define CLONAL_CLONES_POSTERIOR_H

#include "clones/halves.h"

struct moments {
    double sum, squares;
};

struct posterior {
    struct pool pool;
    struct fit chain;
    size_t rounds, most_rounds, tree_count;
    int32_t *trees;      /* [tree * (clones + 1) + clone]: its parent. */
    struct moments *own; /* [cluster * samples + sample]: of its own prevalence. */
    struct moments *ccf; /* The same place: of its cancer cell fraction. */
};

/* Starts a zeroed posterior from a fit. Release its pool even on failure. */
clonal_status posterior_init(struct posterior *posterior, const struct evidence *evidence,
                             const struct fit *fit);

/* Takes a few more rounds. False once there were none left. */
bool posterior_step(struct posterior *posterior, struct worker *worker);

static inline double moments_variance(struct moments moments, size_t count)
{
    const double mean = moments.sum / (double)count;
    return greater(moments.squares / (double)count - mean * mean, 0);
}

#endif
