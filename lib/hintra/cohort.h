/* The inside of the cohort handle. */
#ifndef CLONAL_HINTRA_COHORT_H
#define CLONAL_HINTRA_COHORT_H

#include "data/results.h"
#include "hintra/group.h"

#include <clonal/cohort.h>

/* The schedule takes every group through one stage before the next. */
enum cohort_stage {
    COHORT_FITTING_READS,
    COHORT_TUNING,
    COHORT_TABULATING,
    COHORT_LEARNING,
    COHORT_WHOLE_TREES,
    COHORT_SUBGROUPS,
    COHORT_DECODING,
    COHORT_DONE
};

enum { MAX_GROUPS = 10000 }; /* Far more than a cohort has subtypes. */

/* Where one of the study's tumours went. */
struct place {
    struct group *group;
    size_t index;
};

struct clonal_cohort {
    enum cohort_stage stage;
    size_t turn; /* The group that the next step works on. */
    size_t iteration;
    double log_likelihood, objective; /* These three add up the groups'. */
    bool broken;
    clonal_model *model;
    const struct settings *settings;
    struct study study;
    struct pool pool;
    struct group *groups;
    size_t group_count;
    struct place *places;
    struct plan plans[MAX_EXACT_NODES + 1];
    struct trace trace;
    struct buffer given_prior; /* The file that the setting `prior` names, as it was. */
};

/* Brings the handle's totals up to date, and moves the schedule on past whatever is done. */
void cohort_settle(clonal_cohort *cohort);

/* Decodes and tallies every group, unless that is up to date. */
clonal_status cohort_tally(clonal_cohort *cohort);

/* Makes the groups, with what they learned, from the setting `prior`. */
clonal_status cohort_load_prior(clonal_cohort *cohort);
clonal_status cohort_encode_prior(clonal_cohort *cohort, struct buffer *bytes);
clonal_status cohort_load_checkpoint(clonal_cohort *cohort, const char *path);

#endif
