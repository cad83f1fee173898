/* Evidence and support (equations 13 and 14): the cohort's counts of each factor, and of the clones
 * that have each set of genes. */
#ifndef CLONAL_HINTRA_TALLY_H
#define CLONAL_HINTRA_TALLY_H

#include "hintra/posterior.h"

struct count {
    double expected;  /* Under the posteriors. */
    int32_t reported; /* In the reported trees. */
};

/* A gene that follows one of the tally's sets. */
struct gain {
    int32_t set, gene;
};

/* Start from {0}. */
struct factor_tally {
    struct names sets, gains; /* Of struct gene_set's genes, and of struct gain. */
    struct count *support, *evidence;
    size_t support_capacity, evidence_capacity;
};

/* The germline's support is the number of tumours, mutated or not. */
clonal_status tally_tumours(struct factor_tally *tally, const struct profile *profiles,
                            const struct tree_posterior *posteriors, size_t count);

/* Each gives its argument's number, counting from zero if it is new; -1 if memory ran out. */
int32_t tally_intern_set(struct factor_tally *tally, const struct gene_set *genes);
int32_t tally_intern_gain(struct factor_tally *tally, struct gain gain);

struct gain tally_gain(const struct factor_tally *tally, size_t number);
void tally_release(struct factor_tally *tally);

#endif
