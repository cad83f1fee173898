/* The tree over a mixture's clusters, and the prevalences that go with it. */
#ifndef CLONAL_FHMM_SOMATIC_PHYLOGENY_H
#define CLONAL_FHMM_SOMATIC_PHYLOGENY_H

#include "fhmm/somatic/clustering.h"
#include "tree/walk.h"

struct phylogeny {
    size_t samples, nodes; /* The normal cells, and a clone for each cluster. */
    int32_t parent[MAX_CLUSTERS + 1];
    double *phi; /* [sample * nodes + clone] */
    bool fits;   /* Whether the clusters obey the sum rule, as far as their errors tell. */
};

/* The array is the pool's; check pool_status before use. */
struct phylogeny phylogeny_take(struct pool *pool, size_t samples);

/* Room for the shares of any mixture, in the pool. */
struct shares shares_take(struct pool *pool, size_t samples);

/* What an evaluated clustering's sites say of each subtree's prevalence. */
void shares_estimate(struct shares *shares, const struct clustering *clustering,
                     const struct data *data);

/* Adds independent evidence on the same subtrees. */
void shares_combine(struct shares *shares, const struct shares *other);

/* Adopts a tree, with the prevalences nearest to the shares. Where the purity is not NaN, the
 * tumour's cells that no clone accounts for go to the founders. */
void phylogeny_fit(struct phylogeny *phylogeny, const int32_t *parent, const struct shares *shares,
                   const double *purity);

/* Whether far more cells are said to be the tumour's than its founders account for. */
bool phylogeny_lacks_founder(const struct phylogeny *phylogeny, const struct shares *shares,
                             const struct data *data);

/* One exponentiated-gradient update of one sample's prevalences, towards the shares. */
void phylogeny_eg_update(struct phylogeny *phylogeny, size_t sample, const struct shares *shares,
                         const struct data *data);

/* Loading takes `nodes` as it finds it. */
void phylogeny_transfer(struct phylogeny *phylogeny, struct archive *archive);

static inline double *phylogeny_phi(const struct phylogeny *phylogeny, size_t sample)
{
    return phylogeny->phi + sample * phylogeny->nodes;
}

#endif
