/* The steps that take a fit from one cluster to its clusters and their tree.
 *
 * With many sites, the search runs on an even sample of them. It then runs again with the other
 * sites that no large cluster explains, so that a small clone is not lost, and EM finishes on them
 * all.
 */
#ifndef CLONAL_FHMM_SOMATIC_SCHEDULE_H
#define CLONAL_FHMM_SOMATIC_SCHEDULE_H

#include "fhmm/somatic/fit.h"
#include "fhmm/somatic/search.h"

enum schedule_stage {
    STAGE_SEARCH,
    STAGE_WIDEN,
    STAGE_REVISIT,
    STAGE_TIDY,
    STAGE_FINISH,
    STAGE_TREE,
    STAGE_DONE
};

enum { MOST_STRAGGLERS = 400 };

struct schedule {
    size_t stage, updates;
    struct cluster_search search;
    struct panel part;
    size_t straggler_count;
    int32_t stragglers[MOST_STRAGGLERS]; /* Rows that join the sample. */
};

/* For a zeroed schedule, which is to be released even on failure. */
clonal_status schedule_build(struct schedule *schedule, struct somatic_fit *fit);
void schedule_release(struct schedule *schedule);

/* Goes to the first stage, and starts the fit afresh. */
clonal_status schedule_begin(struct schedule *schedule, struct somatic_fit *fit);

/* Points the fit at the sample, or at all the sites. It is then to be evaluated. */
clonal_status schedule_sample(struct schedule *schedule, struct somatic_fit *fit, bool sampling);

/* CLONAL_CONTINUE or an error; for any stage before STAGE_DONE. */
clonal_status schedule_step(struct schedule *schedule, struct somatic_fit *fit);

const char *schedule_stage_name(const struct schedule *schedule);
double schedule_progress(const struct schedule *schedule);

/* Loading follows that of the fit and its regions, and evaluates the fit. */
void schedule_transfer(struct schedule *schedule, struct somatic_fit *fit, struct archive *archive);

#endif
