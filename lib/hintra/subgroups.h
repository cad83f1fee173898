/* Subgroups of tumours that order their genes differently: a mixture of priors on the cores, fitted
 * by EM. Each new subgroup starts from the tumours that the others explain worst, and is kept if it
 * raises the cross-validated likelihood. These priors have no set terms, which could mimic a
 * mixture.
 */
#ifndef CLONAL_HINTRA_SUBGROUPS_H
#define CLONAL_HINTRA_SUBGROUPS_H

#include "hintra/learn.h"

enum { MAX_SUBGROUPS = 8 };

/* Of one fold's tumours, or of all. */
struct subgroup_mixture {
    size_t count;
    double shares[MAX_SUBGROUPS];
    double *weights;                  /* At [subgroup][term]. */
    double *core_odds[MAX_SUBGROUPS]; /* For each gene; see core_choice.h. */
    double *scores;                   /* Each tumour's log-likelihood under the mixture. */
};

/* Start with the first three fields set, and `searching` if there is to be a search. */
struct subgroups {
    struct design *whole;          /* The group's, */
    const struct prior *shared;    /* its prior, */
    const double *hyperparameters; /* and that prior's SDs. */
    bool searching;
    size_t steps, supported; /* The count that has passed so far; 0 before the first. */
    size_t turn, round;      /* The mixture being fitted, and its rounds of EM. */
    struct design design;
    struct prior prior;
    struct subgroup_mixture mixtures[FOLDS + 1];
    double *held_out;         /* Each tumour's score with `supported` subgroups. */
    double *responsibilities; /* At [subgroup][tumour]. */
    /* The results. */
    double gain; /* In held-out nats, over one subgroup. */
    double
        *probabilities; /* At [subgroup][profile], for the whole design; NULL for one subgroup. */
    double shares[MAX_SUBGROUPS];
};

/* One round of EM. The selection is that of cross-validation. */
clonal_status subgroups_step(struct subgroups *subgroups, struct selection selection,
                             struct plan *plans);

static inline size_t subgroups_count(const struct subgroups *subgroups)
{
    return subgroups->probabilities ? subgroups->supported : 1;
}

/* Forgets all but the first three fields. */
void subgroups_reset(struct subgroups *subgroups, bool searching);

#endif
