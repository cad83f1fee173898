/* Finds every tumour's posterior under one prior, a few tumours at a time. */
#ifndef CLONAL_HINTRA_DECODER_H
#define CLONAL_HINTRA_DECODER_H

#include "hintra/posterior.h"

/* A task is one tumour. */
struct decoder {
    const struct profile *profiles;
    const struct prior *prior;
    const struct read_model *model;
    const struct plan *plans;
    size_t count, threads;
    uint64_t seed;
    /* decoder_init sets the rest. */
    size_t exact, sampled, task_count, done;
    struct tree_posterior *posteriors;
};

/* Sums over the trees of tumours with up to `exact` nodes, and prepares the plans for that. */
clonal_status decoder_init(struct decoder *decoder, size_t exact, struct plan *plans);

/* Does the tasks before `end` that are not yet done. */
clonal_status decoder_run(struct decoder *decoder, size_t end);

/* The `end` that makes decoder_run one short step. */
size_t decoder_next_stop(const struct decoder *decoder);

/* Forgets the posteriors, as when the prior has changed. */
void decoder_reset(struct decoder *decoder);
void decoder_release(struct decoder *decoder);

#endif
