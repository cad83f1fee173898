/* One set of clones as an account of both the germline and the somatic sites. */
#ifndef CLONAL_FHMM_SOMATIC_ACCOUNT_H
#define CLONAL_FHMM_SOMATIC_ACCOUNT_H

#include "fhmm/somatic/inheritance.h"
#include "fhmm/somatic/phylogeny.h"

/* What every account is judged on. */
struct witnesses {
    struct related *related;
    const struct regions *base;
    struct data data; /* Each account brings its own regions. */
};

/* All else follows from the lineage and the mixture, whose centres are the lineage's. */
struct account {
    struct lineage lineage;
    struct clustering clustering;
    struct regions regions;
    struct shares genome; /* What the germline sites say of each subtree. */
    double genome_log_likelihood;
    double score; /* Both log-likelihoods and the tree's log prior, less the clones' prices. */
};

/* The arrays are the pool's; check pool_status before use. Its regions are to be released. */
struct account account_take(struct pool *pool, size_t samples);

struct data account_data(const struct account *account, const struct witnesses *witnesses);

/* Works out all that follows from the lineage and the mixture's weights. */
clonal_status account_evaluate(struct account *account, const struct witnesses *witnesses);

/* Evaluates, and runs a few EM updates of the prevalences and all else, for the tree as it is. */
clonal_status account_improve(struct account *account, const struct witnesses *witnesses);

#endif
