/* The inside of the sampler handle. */
#ifndef CLONAL_SAMPLER_SAMPLER_H
#define CLONAL_SAMPLER_SAMPLER_H

#include "data/results.h"
#include "sampler/knowledge.h"
#include "sampler/regions.h"
#include "sampler/stored_fit.h"

#include <clonal/sampler.h>

struct clonal_sampler {
    clonal_model *model;
    struct study study;
    size_t *places; /* See method/content_order.h. */
    struct knowledge knowledge;
    struct regions regions;
    struct problem problem;

    const struct method *method;
    void *state;
    struct glance glance; /* Kept current, so that a debugger can show it without a call. */
    struct trace trace;
    bool finished;
    bool broken; /* The method failed halfway through a change. */

    /* Another engine's fit, which the getters show from its adoption until the next change. */
    struct stored_fit stored;
    bool unverified; /* It was resumed on data that only resemble its checkpoint's. */

    bool solved; /* Whether the solution is that of the present state. */
    struct solution solution;
    struct buffer tree_text;
};

/* Picks the method, and makes its state. */
clonal_status sampler_start_method(clonal_sampler *sampler);

/* In place of sampler_start_method: takes up a checkpoint. */
clonal_status sampler_load(clonal_sampler *sampler, const char *path);

#endif
