/* A group of tumours that share a prior, and the schedule that learns it. */
#ifndef CLONAL_HINTRA_GROUP_H
#define CLONAL_HINTRA_GROUP_H

#include "hintra/decoder.h"
#include "hintra/forecast.h"
#include "hintra/read_fit.h"
#include "hintra/subgroups.h"
#include "hintra/tuning.h"
#include "hintra/whole_trees.h"
#include "model/settings.h"

/* Why learning ended. These numbers are stored. */
enum stop {
    STOP_NOT_YET = 0,
    STOP_CONVERGED = 1,
    STOP_REJECTED = 2, /* The paper's update lowered the likelihood. */
    STOP_LIMIT = 3,
    STOP_APPLIED = 4 /* The prior was given. */
};

/* All that a saved prior holds of one group. */
struct learned {
    struct names genes;
    struct prior prior;
    double hyperparameters[HYPERPARAMETERS];
    struct factor_tally tally; /* Of the tumours that it was learned from, once they are decoded. */
};

struct group {
    const char *name; /* NULL unless tumours are grouped. */
    struct profile *profiles;
    size_t count;
    struct learned learned;
    const char **labels;  /* Each gene's name as the tables have it. */
    bool applied;         /* What is learned came from a file, and stays as it is. */
    size_t applied_terms; /* How many terms that file had. */
    bool adopted;         /* The fit is one that another engine finished. */
    struct read_model model;
    struct read_fit read_fit;
    struct tuner tuner;
    struct design design;
    struct lbfgs search;
    struct whole_trees whole;
    struct subgroups subgroups;
    struct plan *plans;
    double *expected, *read_counts; /* Of each term and each slot, at the latest E-step. */
    bool has_expected;
    size_t iteration;
    enum stop stop;
    double log_likelihood, objective, uniform; /* NaN before the first E-step. */
    struct decoder decoder;
    struct factor_tally *tally; /* Of these tumours: the learned one, unless that is applied. */
    struct factor_tally applied_tally;
    struct forecast forecast;
};

/* Completes a group that is zeroed but for its name, its profiles' tumours and any applied prior.
 * Release it even on failure. */
clonal_status group_init(struct group *group, const struct study *study,
                         const struct settings *settings, struct plan *plans, struct pool *pool);
void group_release(struct group *group);

/* Each is one short piece of a stage. The best SDs so far take effect at once. */
clonal_status group_fit_reads(struct group *group);
clonal_status group_tune(struct group *group);
clonal_status group_tabulate(struct group *group);
clonal_status group_learn_whole_trees(struct group *group);
clonal_status group_find_subgroups(struct group *group);

clonal_status group_e_step(struct group *group);
clonal_status group_m_step(struct group *group);

/* One update of the prior, which may be the last. */
clonal_status group_learn(struct group *group, size_t max_iterations);

/* Each decodes the tumours that remain, and builds its result unless that is up to date. */
clonal_status group_tally(struct group *group);
clonal_status group_forecast(struct group *group);

/* Takes up weights that have been loaded from a checkpoint. A fit that has stopped keeps them, with
 * these hyperparameters, and any other starts again from them. */
clonal_status group_adopt(struct group *group, const double *hyperparameters, enum stop stop);

/* For when the read model's weights have changed. */
void group_forget_likelihoods(struct group *group);

/* As tuned or given, or else as the read model has learned it. */
static inline double group_hyperparameter(const struct group *group, size_t which)
{
    const double value = group->learned.hyperparameters[which];
    return value > 0 ? value : read_model_summary(&group->model, (enum hyperparameter)which);
}

static inline bool group_has_learned(const struct group *group)
{
    return group->stop != STOP_NOT_YET && !whole_trees_running(&group->whole);
}

/* The engine's state, once the weights are loaded. Likelihoods, expected counts and posteriors are
 * not stored. Loading makes them again, as far as they had come. */
void group_transfer(struct group *group, struct archive *archive);

/* The log-likelihood, the objective and the uniform log-likelihood, if they are known. */
void group_transfer_totals(struct group *group, struct archive *archive);

#define GERMLINE_LABEL "germline"

/* Adds a gene's name, escaped so that it can be taken neither for two genes nor for the germline.
 */
void buffer_add_gene(struct buffer *buffer, const char *name);

#endif
