/* A caller's copy number as evidence: a noisy reading of the commonest state in each sample, or of
 * the mean over its tumour cells. The model is conditional on it, so it makes no clone by itself.
 */
#ifndef CLONAL_CLONES_COPY_NUMBER_STATED_H
#define CLONAL_CLONES_COPY_NUMBER_STATED_H

#include "clones/point.h"

struct listing {
    bool events; /* Look for events that explain calls that differ between the samples. */
    bool keep;   /* The states that were listed before, on the same tree. */
};

/* Lists the states that best explain the call. */
void stated_shortlist(const struct point *point, const struct tract *tract, struct listing listing,
                      struct shortlist *shortlist);

/* The log of a state's prior times the chance of the call, up to a constant of the tract. Any
 * result below `bound` says only that. */
double stated_log_weight(const struct point *point, const struct tract *tract,
                         const struct state *state, double bound);

/* The states that the call leaves open, and that only mutations could show: `base` with one more
 * event on some edge, the founder's included, and the complex state. Fills the index-th and returns
 * that edge's clone, or 0 if the state is not possible. */
size_t stated_hidden_count(const struct fit *fit);
int32_t stated_hidden(const struct point *point, const struct state *base, size_t index,
                      struct state *state);

#endif
