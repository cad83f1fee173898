/* The chance that a clone with exactly the genes A has a child that gains c.
 *
 * Evidence over support is 0 or 1 for most rare sets, so it is shrunk towards a rate
 *
 *     log m[A, c] = size[|A|] + base[c] + sum over a in A of effect[a, c]
 *
 * that a penalised Poisson regression fits to every set at once. The germline counts as a gene that
 * only the empty set has.
 */
#ifndef CLONAL_HINTRA_FORECAST_H
#define CLONAL_HINTRA_FORECAST_H

#include "hintra/interval.h"
#include "hintra/tally.h"

enum { MAX_WIDTH = 64 }; /* Rarer genes have too little evidence for effects of their own. */

/* Start from {0}. */
struct forecast {
    struct pool pool;
    const struct factor_tally *tally; /* NULL until it is fitted. */
    size_t gene_count, width; /* The commonest genes have a column each; the rest share the last. */
    size_t *columns;
    double *totals; /* Each gene's evidence over all sets. */
    double *shares; /* Each gene's share of its column's rate. */
    double *weights;
};

struct prediction {
    double evidence, support, probability;
    struct interval interval;
};

clonal_status forecast_fit(struct forecast *forecast, const struct factor_tally *tally,
                           size_t gene_count, enum isa isa, size_t threads);

/* Among `genes`, a number of `gene_count` or more stands for a gene that the tally has never seen.
 */
struct prediction forecast_predict(const struct forecast *forecast, const struct gene_set *genes,
                                   int32_t gene);

/* The log of the factor by which having one gene changes the rate of gaining another. */
struct effect {
    double size, error;
    double evidence, support; /* Over the clones that have the first gene and lack the second. */
};

/* The effect of each column on each, at [first][second], for the caller to free; or NULL. */
struct effect *forecast_effects(const struct forecast *forecast, enum isa isa);
void forecast_release(struct forecast *forecast);

#endif
