/* Choosing the penalties and the overdispersion by held-out likelihood.
 *
 * Each knob has a ladder of values. A trial fits the prior to all folds but one, for each fold in
 * turn, and scores the tumours left out. The search moves one rung at a time from the best trial.
 */
#ifndef CLONAL_HINTRA_TUNING_H
#define CLONAL_HINTRA_TUNING_H

#include "base/archive.h"
#include "hintra/learn.h"

enum { MAX_TRIALS = 50 }; /* More than the ladders have rungs. */

struct trial {
    int32_t rungs[KNOBS]; /* From each knob's starting value. */
    double held_out, uniform;
};

struct tuner {
    double given[KNOBS];                 /* Zero for a knob that is to be learned. */
    struct trial trials[MAX_TRIALS + 1]; /* The finished ones, then the one under way. */
    size_t max_trials, trial_count, fold, climbs;
    bool searching;
    struct design design;
    struct prior prior;
    struct lbfgs search;
    double *weights; /* At [fold][term]. */
};

/* Begins the search, in a tuner that is zeroed but for `given`, `max_trials` and the design's model
 * and threads. There is none if every knob is given or the tumours are too few. */
clonal_status tuner_start(struct tuner *tuner, const struct profile *profiles, size_t count,
                          struct plan *plans);

/* One short piece of the search. */
clonal_status tuner_step(struct tuner *tuner);

/* The best finished trial, or the starting one. */
const struct trial *tuner_best(const struct tuner *tuner);
void tuner_knobs(const struct tuner *tuner, const struct trial *trial, double *knobs);
void tuner_transfer(struct tuner *tuner, struct archive *archive);

/* Ends the search and frees its memory. The trials remain. */
void tuner_release(struct tuner *tuner);

#endif
