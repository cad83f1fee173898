/* What the sampler asks of each way of fitting a tumour. */
#ifndef CLONAL_METHOD_METHOD_H
#define CLONAL_METHOD_METHOD_H

#include "base/archive.h"
#include "data/study.h"
#include "method/solution.h"
#include "model/settings.h"

#include <string.h>

/* The parent of a label that descends from the normal cells. */
enum { LABEL_FOUNDER = -2 };

/* All of it outlives the method's state. The samples are ordered by content, not by name. */
struct problem {
    const struct settings *settings;
    const struct study *study;
    const struct tumour *tumour;

    /* What the user knows; each array is NULL if nothing was said. Every label has a site. */
    size_t label_count;
    const int32_t *label;        /* [somatic site]: its given cluster, or UNKNOWN if it is free. */
    const int32_t *label_parent; /* [label]: a label, LABEL_FOUNDER or UNKNOWN. Has no cycle. */
    const bool *driver;          /* [somatic site] */
};

enum { FIT_MAX_CLONES = 300, FIT_MAX_NOISE_COLUMNS = 16 };

/* As in a solution: add log2(mean copies over all cells) for the expected log ratio. */
#define NOISE_LOG_RATIO_OFFSET "log_ratio_offset"

struct noise_column {
    const char *name;
    const double *values; /* [sample] */
};

/* The parameters of a fit that outlast any one engine: what a checkpoint keeps for good. */
struct best_fit {
    size_t clones;
    const int32_t *parent;    /* [clones + 1], as in tree/tree.h; NULL if clones are unrelated. */
    const int32_t *doublings; /* [clones + 1]: WGDs on the edge above each; NULL if none. */
    const double *phi;        /* [sample * (clones + 1) + clone]; NaN where purity is unknown. */
    size_t noise_count;
    struct noise_column noise[FIT_MAX_NOISE_COLUMNS];
};

/* NULL if the fit has no such column. */
static inline const double *best_fit_noise(const struct best_fit *fit, const char *name)
{
    for (size_t i = 0; i < fit->noise_count; i++)
        if (strcmp(fit->noise[i].name, name) == 0)
            return fit->noise[i].values;
    return NULL;
}

/* The best fit so far, valid until the state changes. Clones are numbered as in the solution. */
struct glance {
    const char *stage; /* Static. */
    double progress;   /* From 0 to 1. */
    double log_likelihood;
    struct best_fit fit;
};

/* A method has a fit from init on, however rough, so every operation works at every point. */
struct method {
    /* They name the layout and meaning of what `transfer` stores. Raise the version whenever a
     * stored state would no longer resume to the same bytes. */
    const char *name;
    uint32_t version;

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

    /* Makes another engine's fit the best of a state fresh from init, keeping its clones' numbers
     * and prevalences. Steps go on from it, unless it is `finished`: then none is taken.
     *
     * The fit has been checked: 1 to FIT_MAX_CLONES clones, as many as `clones` and `max-clones`
     * allow; a valid tree, perhaps with several founders or parents after children; at most two
     * doublings an edge; and in each sample, shares that sum to 1 or are all NaN. Noise columns
     * may be absent, and may hold any value. */
    clonal_status (*adopt)(void *state, const struct best_fit *fit, bool finished);
};

/* HetFHMM as published, on sites of every kind. */
extern const struct method paper_method;

#endif
