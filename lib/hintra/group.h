/* A group of tumours that share a prior, and the schedule that learns it. */
#ifndef CLONAL_HINTRA_GROUP_H
#define CLONAL_HINTRA_GROUP_H

#include "hintra/decoder.h"
#include "hintra/forecast.h"
#include "hintra/tuning.h"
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
struct lesson {
    struct names genes;
    struct prior prior;
    double knobs[KNOBS];
    struct factor_tally tally; /* Of the tumours that it was learned from, once they are decoded. */
};

struct group {
    const char *name; /* NULL unless tumours are grouped. */
    struct profile *profiles;
    size_t count;
    struct lesson lesson;
    const char **labels; /* Each gene's name as the tables have it. */
    bool applied;        /* The lesson came from a file, and stays as it is. */
    struct tuner tuner;
    struct design design;
    struct lbfgs search;
    double *expected; /* Each term's count at the latest E-step. */
    bool has_expected;
    size_t iteration;
    enum stop stop;
    double log_likelihood, objective, uniform; /* NaN before the first E-step. */
    struct decoder decoder;
    struct factor_tally *tally; /* Of these tumours: the lesson's, unless that is applied. */
    struct factor_tally applied_tally;
    struct forecast forecast;
};

/* Completes a group that is zeroed but for its name, its profiles' tumours and any applied lesson.
 * Release it even on failure. */
clonal_status group_init(struct group *group, const struct study *study,
                         const struct settings *settings, struct plan *plans, struct pool *pool);
void group_release(struct group *group);

/* One short piece of tuning. The best knobs so far take effect at once. */
clonal_status group_tune(struct group *group);

clonal_status group_e_step(struct group *group);
clonal_status group_m_step(struct group *group);

/* One update of the prior, which may be the last. */
clonal_status group_learn(struct group *group, size_t max_iterations);

/* Each decodes the tumours that remain, and builds its result unless that is up to date. */
clonal_status group_tally(struct group *group);
clonal_status group_forecast(struct group *group);

/* Likelihoods, expected counts and posteriors are not stored. Loading makes them again, as far as
 * they had come. */
void group_transfer(struct group *group, struct archive *archive);

#define GERMLINE_LABEL "germline"

/* Adds a gene's name, escaped so that it can be taken neither for two genes nor for the germline.
 */
void buffer_add_gene(struct buffer *buffer, const char *name);

#endif
