/* The prior on trees (equation 5): P(T) is in proportion to the product, over T's genes c, of
 * beta[A, c], where A is the set of c's ancestors. By default
 *
 *     log beta[A, c] = depth[|A|] + set[A, c] + (trunk[c] if A is empty)
 *                      + sum over a in A of (pair[a, c] + lead[a] + lag[c])
 *
 * and the paper's prior has set[A, c] alone. Genes in one node each follow the node's ancestors.
 * Every tree has one root at least, so depth[0] is the penalty of each further one.
 */
#ifndef CLONAL_HINTRA_PRIOR_H
#define CLONAL_HINTRA_PRIOR_H

#include "hintra/plan.h"
#include "numeric/sparse.h"

/* These numbers are stored. */
enum term_kind {
    TERM_DEPTH = 0,
    TERM_TRUNK = 1,
    TERM_LEAD = 2,
    TERM_LAG = 3,
    TERM_PAIR = 4,
    TERM_SET = 5,
    TERM_CORE_DEPTH = 6, /* Stands in for depth in the core of a larger tumour. */
    /* The rest are the read model's. */
    TERM_TIE = 7,
    TERM_MIXTURE = 8, /* Of a slot. */
    TERM_COPY = 9,    /* Of a gene and a copy state. */
    TERM_KINDS
};

enum { MAX_TERM_LENGTH = 2 + MAX_GENES };
enum { MAX_DEPTH = 5 }; /* Deeper genes share this depth's weight. */

/* No factor's logarithm passes this, so that no product over a plan's nodes overflows. */
#define MAX_LOG_FACTOR 80.0

/* A stored weight beyond this is damage. */
#define MAX_WEIGHT 1e6

/* Start from {0}, with `paper` set. */
struct prior {
    bool paper;
    double unseen;      /* set[A, c] where there is no such term. Other terms are zero. */
    struct names terms; /* Each is its kind, a gene or depth, and any ancestors, as int32_t. */
    double *weights;
    size_t capacity;
    size_t tumours;     /* That it learns from. */
    size_t largest_set; /* The most ancestors in any term. */
};

/* Where a factor occurs. */
struct usage {
    bool shared;  /* In several tumours. One alone would only teach a set term its own counts. */
    bool in_core; /* Nodes picked for their high fractions look more like a chain than they are. */
    bool known;   /* Its terms should exist, so the prior is only read. */
};

/* Adds the terms of beta[ancestors, gene] to a row, making those that are new. If they should be
 * known, a new one gives CLONAL_CONTINUE instead. */
clonal_status prior_add_terms(struct prior *prior, const struct gene_set *ancestors, int32_t gene,
                              struct usage usage, struct sparse *rows);

/* The key of set[ancestors, gene]. Returns its length. */
size_t prior_set_key(const struct gene_set *ancestors, int32_t gene, int32_t *key);

/* Takes the weight of each of another prior's terms, making those that are new if `all`. */
clonal_status prior_adopt(struct prior *prior, const struct prior *other, bool all);

/* Where a term starts, and its penalty is least. */
double prior_term_mean(const struct prior *prior, size_t term);

/* 1 / SD^2 of a term's Gaussian penalty. A tumour helps to fit its own prior, and in a tiny cohort
 * would only confirm itself; so no variance exceeds the number of other tumours. */
double prior_penalty_weight(const struct prior *prior, const double *hyperparameters, size_t term);

/* A term's number, making it with this weight if it is new; -1 if memory ran out. */
int32_t prior_intern(struct prior *prior, const int32_t *key, size_t length, double weight);
enum term_kind prior_term_kind(const struct prior *prior, size_t term);
void prior_release(struct prior *prior);

/* The prior among one tumour's nodes, with all but the set terms looked up beforehand. */
struct local_prior {
    const struct prior *prior;
    const struct profile *profile;
    double depth[MAX_DEPTH + 1], trunk[MAX_GENES], pair[MAX_GENES][MAX_GENES];
    size_t sizes[MAX_GENES]; /* Genes in each node. */
};

void local_prior_init(struct local_prior *local, const struct prior *prior,
                      const struct profile *profile);
double local_prior_log_factor(const struct local_prior *local, struct factor factor);

/* The posterior probability of each of the tumour's given trees. */
void local_prior_weigh_given(const struct local_prior *local, enum isa isa, double *weights);

#endif
