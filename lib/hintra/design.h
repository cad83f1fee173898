/* The tumours that a prior learns from, laid out for fast sums over all their trees.
 *
 * A large tumour takes part through its core: the few nodes with the highest cell fractions. An
 * ancestor's fraction is never below its descendant's, so the core is a tree in its own right.
 */
#ifndef CLONAL_HINTRA_DESIGN_H
#define CLONAL_HINTRA_DESIGN_H

#include "base/archive.h"
#include "hintra/prior.h"

enum {
    FOLDS = 3,   /* Of cross-validation. A tumour's fold is its position modulo this. */
    NO_FOLD = -1 /* Holds nothing out. */
};

struct design {
    struct pool pool;
    struct read_model model;
    size_t threads;
    size_t core;               /* The most nodes that a tumour brings. */
    size_t tumour_count, work; /* The work of one pass, in trees. */
    struct batch *batches;
    size_t batch_count, tabulated; /* The first batches have their likelihoods. */
    struct sparse factors_of_cells, cells_of_factors; /* A cell is one tumour's use of a factor. */
    struct sparse terms_of_factors, factors_of_terms;
    double *factor_values, *cell_counts;
};

/* Which tumours to take: every `stride`-th of the first `count` profiles. */
struct selection {
    const struct profile *profiles;
    size_t count, stride, core;
};

/* The trees of the selection's cores, in all. */
size_t selection_tree_count(struct selection selection);

/* Completes a design that is zeroed but for `model` and `threads`, and adds the terms that it needs
 * to the prior. `plans` is indexed by node count. Release the design even on failure. */
clonal_status design_init(struct design *design, struct selection selection, struct plan *plans,
                          struct prior *prior);
void design_release(struct design *design);

/* Likelihoods must be tabulated again if this changes a knob that shapes them. */
void design_set_knobs(struct design *design, const double *knobs);

/* Tabulates the likelihoods of the batches before `end` that lack them. */
clonal_status design_tabulate(struct design *design, size_t end);

/* The `end` that makes design_tabulate one short step. */
size_t design_next_stop(const struct design *design);

/* Stores how far tabulation has come. Loading tabulates that far again. */
void design_transfer(struct design *design, struct archive *archive);

/* What a pass counts for each term: the posterior's expected uses, less the prior's, or either
 * alone. The first is the gradient of the log-likelihood. */
struct pass {
    bool posterior, prior;
    int held_out;
};

struct totals {
    double log_likelihood; /* Equation 10. */
    double log_normaliser; /* Of the tumours' priors. */
    double held_out;       /* The log-likelihood of the fold that the sums above leave out. */
    double uniform;        /* Of every tumour, were all trees equally likely. */
};

/* Sums over every tree of every tumour, once all are tabulated. */
clonal_status design_pass(struct design *design, struct pass pass, const double *weights,
                          struct totals *totals, double *counts);

#endif
