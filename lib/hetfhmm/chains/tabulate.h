/* Each segment's curves, from its sites' read counts. */
#ifndef CLONAL_HETFHMM_CHAINS_TABULATE_H
#define CLONAL_HETFHMM_CHAINS_TABULATE_H

#include "hetfhmm/chains/curve.h"

/* One segment's counts in one sample. */
struct allele_curve {
    struct curve curve;
    double fraction;    /* The likeliest; the upper one, if two tie. */
    double information; /* On the axis, were the phase known. */
};

/* Working space, for one thread at a time. */
struct tabulator;

/* Check pool_status before use. */
struct tabulator *tabulator_take(struct pool *pool, size_t samples);

/* Makes one segment's curve for each sample, given the noise; they last until the tabulator's next
 * use. `on_a` is scratch with an item for each of its sites. Gives the log-likelihood at the peaks.
 */
const struct allele_curve *tabulate_segment(struct tabulator *tabulator,
                                            const struct segmentation *segmentation, size_t segment,
                                            enum isa isa, float *on_a, double *log_likelihood);

#endif
