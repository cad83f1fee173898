/* The inside of the sampler handle. */
#ifndef CLONAL_SAMPLER_SAMPLER_H
#define CLONAL_SAMPLER_SAMPLER_H

#include "data/results.h"
#include "method/method.h"

#include <clonal/sampler.h>

struct clonal_sampler {
    clonal_model *model;
    struct study study;
    size_t *places; /* See sampler/content_order.h. */
    struct problem problem;

    const struct method *method;
    void *state;
    struct glance glance; /* Kept current, so that a debugger can show it without a call. */
    struct trace trace;
    bool finished;
    bool broken; /* The method failed halfway through a change. */

    bool solved; /* Whether the solution is that of the present state. */
    struct solution solution;
    struct buffer tree_text;
};

/* CLONAL_ERROR_STATE if the sampler is broken. */
clonal_status sampler_check(const clonal_sampler *sampler);

#endif
