/* How read counts arise from a tree. The paper's are binomial about theta / 2, whatever else is
 * given. The default's are a set of mixtures, whose weights are learned with the prior on trees:
 * whether an only child is in its parent's clone, each reading's precision and copy state, and each
 * sample's law for the trunk's cell fraction.
 *
 * Every option of every mixture has a slot. Probabilities and expected counts share that layout.
 */
#ifndef CLONAL_HINTRA_READ_MODEL_H
#define CLONAL_HINTRA_READ_MODEL_H

#include "hintra/constants.h"
#include "numeric/simd.h"
#include "numeric/sparse.h"

#include <stdbool.h>

struct prior;

/* With x the share of all cells that carry a variant. These numbers are stored. */
enum copy_state {
    COPY_HETEROZYGOUS = 0, /* VAF = x / 2, or x on a man's X. */
    COPY_LOSS = 1,         /* x / (2 - x) */
    COPY_NEUTRAL_LOH = 2,  /* x */
    /* The rest follow a stated copy number. */
    COPY_SINGLE = 3,   /* The variant is on one copy. */
    COPY_MULTIPLE = 4, /* It came before the gains. */
    COPY_CARRIERS = 5, /* Only the cells that carry it have that copy number. */
    COPY_STATES
};

/* The first laws are Beta(i + 1, ROOT_BETAS - i). */
enum { ROOT_BETAS = 10, ROOT_AT_ONE = ROOT_BETAS, ROOT_AT_PURITY, ROOT_BELOW_PURITY, ROOT_LAWS };

/* The root's laws and a gene's copy states come twice: without and with a stated value. */
enum {
    SLOT_APART,
    SLOT_TIED,
    SLOT_PRECISIONS,
    SLOT_ROOTS = SLOT_PRECISIONS + PRECISIONS,
    SLOT_GENES = SLOT_ROOTS + 2 * ROOT_LAWS
};

static inline size_t root_slot(bool stated)
{
    return SLOT_ROOTS + (stated ? ROOT_LAWS : 0);
}

static inline size_t copy_slot(size_t gene, bool stated)
{
    return SLOT_GENES + (2 * gene + stated) * COPY_STATES;
}

/* Start with the first three fields set. The paper's model needs no more. */
struct read_model {
    enum isa isa;
    bool paper;
    double delta;
    size_t slots, precision_count;
    double precisions[PRECISIONS];
    double *log_odds, *probabilities; /* The first are the prior's, to which terms are added. */
    struct sparse terms_of_slots;
};

static inline size_t read_model_genes(const struct read_model *model)
{
    return (model->slots - SLOT_GENES) / COPY_STATES / 2;
}

/* Adds the terms for this many genes to the prior, and takes their weights. Release the model even
 * on failure. */
clonal_status read_model_init(struct read_model *model, const double *hyperparameters, size_t genes,
                              struct prior *prior);
void read_model_release(struct read_model *model);

/* Sets the probabilities from the weights of that prior's terms, or to the starting values if
 * `weights` is NULL. */
void read_model_update(struct read_model *model, const double *weights);

/* The sum over slots of count * log(probability). Adds its gradient to each term's. */
double read_model_score(const struct read_model *model, const double *counts, double *gradient);

/* Adds to each term this share of the curvature that it would have, were the counts observed. */
void read_model_add_curvature(const struct read_model *model, const double *counts, double share,
                              double *curvature);

/* The one number that best sums up a mixture, for each hyperparameter from TUNED on. */
double read_model_summary(const struct read_model *model, enum hyperparameter which);

#endif
