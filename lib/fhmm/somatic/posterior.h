/* A pass over a panel that finds each row's posterior over its candidates, a piece at a time. */
#ifndef CLONAL_FHMM_SOMATIC_POSTERIOR_H
#define CLONAL_FHMM_SOMATIC_POSTERIOR_H

#include "fhmm/somatic/candidates.h"

/* What a mixture is fitted to. */
struct data {
    const struct settings *settings;
    const struct regions *regions;
    const struct panel *panel;
    const double *purity; /* [sample]; NaN where it is to be found. */
};

/* One piece's posteriors. A visitor may overwrite them. */
struct posterior {
    const struct piece *piece;
    struct candidates candidates;
    /* [(row in the piece * FIT_KINDS + fit) * padded + candidate], were the row no outlier. */
    float *probability;
    float inlier[PIECE_MAX_ROWS];
    double log_likelihood[PIECE_MAX_ROWS];
    /* Room for panel width * padded + 2 * PIECE_MAX_ROWS * clusters floats. */
    float *scratch;
};

/* Pieces are dealt into batches, whatever the thread count. One thread visits a batch in order. */
enum { MAX_BATCHES = 32 };
size_t posterior_batches(const struct panel *panel);

typedef void posterior_visitor(void *context, struct posterior *posterior, size_t batch);

clonal_status posterior_visit(const struct data *data, const struct mixture *mixture,
                              posterior_visitor *visitor, void *context);

/* One row's probability for a candidate, over both kinds of fit. */
static inline float posterior_of(const struct posterior *posterior, size_t row, size_t candidate)
{
    const size_t padded = posterior->candidates.padded;
    const float *probability = posterior->probability + row * FIT_KINDS * padded + candidate;
    return probability[FIT_TIGHT * padded] + probability[FIT_LOOSE * padded];
}

/* The likeliest candidate of a row's likeliest cluster. Also gives that cluster's probability. */
size_t posterior_best(const struct posterior *posterior, size_t row, float *probability);

#endif
