/* The two halves of HetFHMM's iteration, on the clone model: a Gibbs sweep over every hidden
 * variable, and exponentiated gradient on the prevalences given that draw. */
#ifndef CLONAL_CLONES_HALVES_H
#define CLONAL_CLONES_HALVES_H

#include "clones/refine.h"

/* Draws the copies along the genome and each mutation's cluster and genotype, and leaves their
 * counts in the worker. The visitor, which may be NULL, sees the draw. */
void halves_draw(struct worker *worker, const struct fit *fit, struct rng *rng,
                 tract_visitor *visit, void *context);

/* Then draws the mixture's weights and, if it `may_regraft`, the tree. Moving a subtree keeps every
 * cellular prevalence as far as it can, and so changes its old and new parents' own. The centres'
 * walk is left at the drawn tree. */
void halves_draw_rest(struct worker *worker, struct fit *fit, bool may_regraft, struct rng *rng);

/* Moves the prevalences downhill, given the worker's counts. Returns the gain in log-likelihood. */
double halves_update(struct worker *worker, struct fit *fit);

#endif
