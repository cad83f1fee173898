/* A best fit as a checkpoint holds it, apart from any engine. */
#ifndef CLONAL_SAMPLER_STORED_FIT_H
#define CLONAL_SAMPLER_STORED_FIT_H

#include "method/method.h"

struct stored_fit {
    struct pool pool;    /* Owns the fit's arrays. */
    struct best_fit fit; /* It has no clones until it is loaded. */
    double log_likelihood;
};

/* The fit as named columns. The file has the samples in order of name; see content_order.h for
 * `places`. Loading fills a zeroed fit, which is yet to be checked. */
void stored_fit_save(const struct glance *glance, size_t samples, const size_t *places,
                     struct archive *archive);
void stored_fit_load(struct stored_fit *stored, size_t samples, const size_t *places,
                     struct archive *archive);

/* Whether the fit is all that a method's `adopt` is promised. */
bool stored_fit_is_sound(const struct best_fit *fit, const struct problem *problem);

#endif
