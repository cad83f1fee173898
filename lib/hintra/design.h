/* The tumours that a prior learns from, laid out for fast sums over all their trees.
 *
 * A large tumour takes part through its core: the few nodes with the highest cell fractions. An
 * ancestor's fraction is never below its descendant's, so the core is a tree in its own right.
 */
#ifndef CLONAL_HINTRA_DESIGN_H
#define CLONAL_HINTRA_DESIGN_H

#include "base/archive.h"
#include "hintra/likelihood.h"
#include "hintra/prior.h"

enum {
    FOLDS = 3,   /* Of cross-validation. A tumour's fold is its position modulo this. */
    NO_FOLD = -1 /* Holds nothing out. */
};

enum { LANES = 8 };      /* Two quads. */
enum { CORE_NODES = 5 }; /* The default's largest core, of 1,296 forests. */

struct totals {
    double log_likelihood; /* Equation 10. */
    double log_normaliser; /* Of the tumours' priors. */
    double held_out;       /* The log-likelihood of the fold that the sums above leave out. */
    double uniform;        /* Of every tumour, were all trees equally likely. */
};

/* Tumours of one size share their list of trees, so each can take one lane of a vector. */
struct batch {
    const struct plan *plan;
    const struct profile *profiles[LANES];
    size_t count, position;
    size_t first_cell;  /* Cells run [factor][lane]. */
    float *likelihoods; /* At [tree][lane]. */
    double log_scales[LANES], uniforms[LANES];
    struct totals totals;
    /* Only for passes that count the read model's options. */
    struct pool pool;
    struct theta_grid *grids;
    double *read_counts[LANES];
};

struct design {
    struct pool pool;
    struct read_model *model;
    size_t threads;
    bool keeps_grids;          /* It trades memory for speed in passes that count reads. */
    size_t term_count;         /* The prior's first terms; it may gain others later. */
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
size_t selection_tree_count(struct selection selection, bool paper);

/* Completes a design that is zeroed but for its first settings, and adds the terms that it needs
 * to the prior. `plans` is indexed by node count. Release the design even on failure. */
clonal_status design_init(struct design *design, struct selection selection, struct plan *plans,
                          struct prior *prior);
void design_release(struct design *design);

/* Puts one tumour's likelihoods in its lane. */
void batch_store(struct batch *batch, size_t lane, enum isa isa,
                 const struct likelihoods *likelihoods);

/* Tabulates the likelihoods of the batches before `end` that lack them. Set `tabulated` to zero
 * when the read model changes. */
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
    size_t skip_first, skip_end; /* The positions of tumours that count for nothing. */
    /* Unless NULL, gets the expected count of each of the read model's slots. The likelihoods are
     * then worked out afresh, and need not be tabulated. */
    double *read_counts;
    const double *tumour_weights; /* By position; NULL counts each once. */
    double *tumour_scores;        /* Unless NULL, gets each one's log-likelihood. */
};

/* Sums over every tree of every tumour, once all are tabulated. `counts` may be NULL if the pass
 * counts nothing. */
clonal_status design_pass(struct design *design, struct pass pass, const double *weights,
                          struct totals *totals, double *counts);

#endif
