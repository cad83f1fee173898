/* The cohort's steps and halves. */
#include "base/parallel.h"
#include "hintra/cohort.h"

enum { USUAL_TRIALS = 12, USUAL_ROUNDS = 40 }; /* For the progress alone. */

static const struct {
    const char *name;
    double progress; /* At its start. */
} STAGES[] = {[COHORT_FITTING_READS] = {"fitting the read model", 0},
              [COHORT_TUNING] = {"choosing the penalties", 0.2},
              [COHORT_TABULATING] = {"tree likelihoods", 0.4},
              [COHORT_LEARNING] = {"learning the prior", 0.5},
              [COHORT_WHOLE_TREES] = {"learning from large trees", 0.6},
              [COHORT_SUBGROUPS] = {"looking for subgroups", 0.7},
              [COHORT_DECODING] = {"choosing trees", 0.8},
              [COHORT_DONE] = {"done", 1}};

static bool is_through(const struct group *group, enum cohort_stage stage)
{
    switch (stage) {
    case COHORT_FITTING_READS:
        return !group->read_fit.running;
    case COHORT_WHOLE_TREES:
        return !whole_trees_running(&group->whole);
    case COHORT_SUBGROUPS:
        return !group->subgroups.searching;
    case COHORT_TUNING:
        return !group->tuner.searching;
    case COHORT_TABULATING:
        return !isnan(group->log_likelihood);
    case COHORT_LEARNING:
        return group->stop != STOP_NOT_YET;
    default:
        return group->decoder.done == group->decoder.task_count;
    }
}

void cohort_settle(clonal_cohort *cohort)
{
    cohort->iteration = 0;
    cohort->log_likelihood = cohort->objective = 0;
    for (size_t g = 0; g < cohort->group_count; g++) {
        cohort->iteration += cohort->groups[g].iteration;
        cohort->log_likelihood += cohort->groups[g].log_likelihood;
        cohort->objective += cohort->groups[g].objective;
    }
    while (cohort->stage != COHORT_DONE &&
           is_through(&cohort->groups[cohort->turn], cohort->stage)) {
        cohort->turn = cohort->turn + 1 < cohort->group_count ? cohort->turn + 1 : 0;
        cohort->stage += cohort->turn == 0;
    }
}

static clonal_status work(const clonal_cohort *cohort, struct group *group)
{
    switch (cohort->stage) {
    case COHORT_FITTING_READS:
        return group_fit_reads(group);
    case COHORT_WHOLE_TREES:
        return group_learn_whole_trees(group);
    case COHORT_SUBGROUPS:
        return group_find_subgroups(group);
    case COHORT_TUNING:
        return group_tune(group);
    case COHORT_TABULATING:
        return group_tabulate(group);
    case COHORT_LEARNING:
        return group_learn(group, (size_t)cohort->settings->iterations);
    default:
        return decoder_run(&group->decoder, decoder_next_stop(&group->decoder));
    }
}

/* Follows every change. The trace gets a point whenever there is a new objective. */
static clonal_status after_change(clonal_cohort *cohort, const char *stage, clonal_status status)
{
    const double before = cohort->objective;
    cohort_settle(cohort);
    if (status == CLONAL_OK && !isnan(cohort->objective) && cohort->objective != before)
        status = trace_add(&cohort->trace, stage, cohort->objective);
    cohort->broken = status != CLONAL_OK;
    return status;
}

clonal_status clonal_cohort_step(clonal_cohort *cohort)
{
    if (is_null(cohort))
        return CLONAL_ERROR_ARGUMENT;
    clonal_status status = error_if_broken(cohort->broken);
    if (status != CLONAL_OK || cohort->stage == COHORT_DONE)
        return status;
    struct team team;
    team_begin(&team);
    status = work(cohort, &cohort->groups[cohort->turn]);
    team_end(&team);
    status = after_change(cohort, STAGES[cohort->stage].name, status);
    return status == CLONAL_OK && cohort->stage != COHORT_DONE ? CLONAL_CONTINUE : status;
}

static clonal_status take_half(clonal_cohort *cohort, clonal_status (*half)(struct group *),
                               const char *name)
{
    clonal_status status = error_if_broken(cohort->broken);
    if (status != CLONAL_OK)
        return status;
    struct team team;
    team_begin(&team);
    for (size_t g = 0; g < cohort->group_count && status == CLONAL_OK; g++)
        status = half(&cohort->groups[g]);
    team_end(&team);
    return after_change(cohort, name, status);
}

clonal_status clonal_cohort_e_step(clonal_cohort *cohort)
{
    return is_null(cohort) ? CLONAL_ERROR_ARGUMENT : take_half(cohort, group_e_step, "E-step");
}

clonal_status clonal_cohort_m_step(clonal_cohort *cohort)
{
    if (is_null(cohort))
        return CLONAL_ERROR_ARGUMENT;
    for (size_t g = 0; g < cohort->group_count && !cohort->broken; g++) {
        if (cohort->groups[g].applied)
            return error_raise(CLONAL_ERROR_STATE, "a saved prior is applied, and cannot learn");
        if (!cohort->groups[g].has_expected)
            return error_raise(CLONAL_ERROR_STATE, "an M-step needs a new E-step before it");
    }
    return take_half(cohort, group_m_step, "M-step");
}

/* From 0 to below 1. A search of unknown length nears 1 without reaching it. */
static double share_done(const struct group *group, enum cohort_stage stage)
{
    const double trials = (double)(group->tuner.trial_count + group->tuner.has_baseline) +
                          (double)group->tuner.fold / FOLDS;
    switch (stage) {
    case COHORT_FITTING_READS:
        return 1 - 1 / (double)(group->read_fit.ascents + 1);
    case COHORT_WHOLE_TREES:
        return (double)group->whole.step / (WHOLE_TREE_STEPS + 1);
    case COHORT_SUBGROUPS:
        return 1 - exp(-2 * (double)group->subgroups.steps / USUAL_ROUNDS);
    case COHORT_TUNING:
        return 1 - exp(-2 * trials / USUAL_TRIALS);
    case COHORT_TABULATING:
        return (double)group->design.tabulated / (double)(group->design.batch_count + 1);
    case COHORT_LEARNING:
        return 1 - 1 / (double)(group->iteration + 1);
    default:
        return (double)group->decoder.done / (double)(group->decoder.task_count + 1);
    }
}

double clonal_cohort_progress(const clonal_cohort *cohort)
{
    if (is_null(cohort))
        return NAN;
    const double start = STAGES[cohort->stage].progress;
    if (cohort->stage == COHORT_DONE)
        return start;
    const double groups =
        (double)cohort->turn + share_done(&cohort->groups[cohort->turn], cohort->stage);
    return start +
           (STAGES[cohort->stage + 1].progress - start) * groups / (double)cohort->group_count;
}

const char *clonal_cohort_stage(const clonal_cohort *cohort)
{
    if (is_null(cohort))
        return NULL;
    return cohort->broken ? "failed" : STAGES[cohort->stage].name;
}
