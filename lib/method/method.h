/* What the sampler asks of each way of fitting a tumour. A method may drive others. */
#ifndef CLONAL_METHOD_METHOD_H
#define CLONAL_METHOD_METHOD_H

#include "base/archive.h"
#include "data/study.h"
#include "method/solution.h"
#include "model/settings.h"

/* All three outlive the method's state. The samples are ordered by content, not by name. */
struct problem {
    const struct settings *settings;
    const struct study *study;
    const struct tumour *tumour;
};

/* The best fit so far, at a glance. Its clones are numbered as in the solution. */
struct glance {
    const char *stage; /* Static. */
    double progress;   /* From 0 to 1. */
    double log_likelihood;
    size_t clones;
    const double *phi; /* [sample * (clones + 1) + clone], valid until the state changes. */
};

/* A method has a fit from init on, however rough, so every operation works at every point. */
struct method {
    /* Leaves in *state whatever finalize must release, even on failure. */
    clonal_status (*init)(void **state, const struct problem *problem);
    void (*finalize)(void *state);

    /* CLONAL_CONTINUE, or CLONAL_OK from the last step; it is not called after that. */
    clonal_status (*step)(void *state);
    clonal_status (*gibbs_sweep)(void *state);
    clonal_status (*eg_update)(void *state);

    /* `phi` has been checked: clones + 1 shares that sum to 1, perhaps with zeros. */
    clonal_status (*set_prevalences)(void *state, size_t sample, const double *phi);
    struct glance (*glance)(const void *state);

    /* Fills a zeroed solution from the best fit so far. Changes no later result. */
    clonal_status (*solve)(void *state, struct solution *solution);

    /* Saves the state, or loads it over one fresh from init. Store the parameters and the place in
     * the schedule, and recompute whatever follows from them and the data. */
    archive_transfer *transfer;
};

/* HetFHMM as published, on sites of every kind. */
extern const struct method paper_method;

/* Copy number from germline and phased sites, for a tumour that has some. */
extern const struct method copy_number_method;

/* Somatic sites, for a tumour that has some; jointly with any germline sites. */
extern const struct method somatic_method;

#endif
