/* Which of a large tumour's nodes are in its core is itself evidence of their order. This models it
 * as conditional Bernoulli sampling: a core's chance is in proportion to the product of its genes'
 * odds. */
#ifndef CLONAL_HINTRA_CORE_CHOICE_H
#define CLONAL_HINTRA_CORE_CHOICE_H

#include "hintra/design.h"

/* Adds to each tumour's score the log of its core's chance, over that of a core taken at random. */
void core_choice_score(const struct design *design, const double *log_odds, double *scores);

/* Fits each gene's log odds to the tumours, which count by their weights. */
clonal_status core_choice_fit(const struct design *design, const double *tumour_weights,
                              size_t genes, double *log_odds);

#endif
