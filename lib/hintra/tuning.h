/* Choosing the penalties' SDs by cross-validation.
 *
 * A trial fits the prior to all folds but one, for each fold in turn, and scores the tumours left
 * out. The search doubles or halves one SD of the best trial at a time. Before it comes a baseline
 * that learns the trees' shapes and nothing of their genes.
 */
#ifndef CLONAL_HINTRA_TUNING_H
#define CLONAL_HINTRA_TUNING_H

#include "base/archive.h"
#include "hintra/learn.h"

enum { MAX_TRIALS = 50 }; /* A search seldom takes twenty. */

struct trial {
    int32_t steps[TUNED]; /* Doublings from each SD's starting value. */
    double held_out, uniform;
};

struct tuner {
    double given[HYPERPARAMETERS];       /* Zero for one that is to be learned. */
    struct trial trials[MAX_TRIALS + 1]; /* The finished ones, then the one under way. */
    struct trial baseline;
    double stand_alone; /* The log-likelihood with uniform trees and the starting read model. */
    size_t max_trials, trial_count, fold, ascents;
    bool searching, has_stand_alone, has_baseline;
    struct design design;
    struct prior prior;
    struct lbfgs search;
    double *weights; /* At [fold][term]. */
};

/* The tumours of two or more nodes, thinned to as many as cross-validation needs. Their count is
 * zero if they are too few. */
struct selection tuning_selection(const struct profile *profiles, size_t count);

/* Begins the search, in a tuner that is zeroed but for `given`, `max_trials` and the design's model
 * and threads. There is none if the tumours are too few. */
clonal_status tuner_start(struct tuner *tuner, const struct profile *profiles, size_t count,
                          struct plan *plans);

/* One short piece of the search. `weights` are those that the read model has. */
clonal_status tuner_step(struct tuner *tuner, const double *weights);

/* The best finished trial, or the starting one. */
const struct trial *tuner_best(const struct tuner *tuner);
void tuner_values(const struct tuner *tuner, const struct trial *trial, double *hyperparameters);
void tuner_transfer(struct tuner *tuner, struct archive *archive);

/* Ends the search and frees its memory. The trials remain. */
void tuner_release(struct tuner *tuner);

#endif
