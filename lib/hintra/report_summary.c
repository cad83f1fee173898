#include "hintra/report.h"

/* A sampled edge's probability is then uncertain in its first decimal. */
static const double LARGE_ERROR = 0.1;

static const char *const STOPS[] = {[STOP_NOT_YET] = "still learning",
                                    [STOP_CONVERGED] = "the objective stopped rising",
                                    [STOP_REJECTED] = "the next update lowered the likelihood",
                                    [STOP_LIMIT] = "the limit on iterations",
                                    [STOP_APPLIED] = "a saved prior was applied"};

static void add_group(clonal_table *summary, const struct group *group)
{
    const char *name = group->name;
    if (name) {
        summary_add_real(summary, "tumours", name, (double)group->count);
        summary_add_real(summary, "log_likelihood", name, group->log_likelihood);
    }
    summary_add_real(summary, "uniform_log_likelihood", name, group->uniform);
    summary_add_real(summary, "iterations", name, (double)group->iteration);
    char key[ERROR_MESSAGE_SIZE];
    text_format(key, sizeof key, "stop_reason%s%s", name ? "." : "", name ? name : "");
    summary_add(summary, key, "%s", STOPS[group->stop]);
    if (group->lesson.prior.paper)
        return;
    for (size_t knob = 0; knob < KNOBS; knob++)
        summary_add_real(summary, LADDERS[knob].name, name, group->lesson.knobs[knob]);
    summary_add_real(summary, "core_nodes", name, (double)group->design.core);
    const struct trial *best = tuner_best(&group->tuner);
    if (group->tuner.trial_count == 0)
        return;
    /* The first trial has the knobs that stand-alone inference uses. */
    summary_add_real(summary, "held_out_gain", name, best->held_out - group->tuner.trials->uniform);
    summary_add_real(summary, "held_out_gain_from_trees", name, best->held_out - best->uniform);
}

struct census {
    size_t unmutated, sampled, uncertain, conflicting, unconverged, unlearned;
};

static void count_group(struct census *census, const struct group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct posterior *posterior = &group->decoder.posteriors[i];
        census->unmutated += group->profiles[i].gene_count == 0;
        census->uncertain += posterior->error > LARGE_ERROR;
        census->conflicting += posterior->conflicts;
    }
    census->sampled += group->decoder.sampled;
    census->unconverged += group->stop == STOP_NOT_YET || group->stop == STOP_LIMIT;
    census->unlearned += group->stop == STOP_REJECTED && group->iteration == 0;
}

static void add_warnings(clonal_table *summary, const clonal_cohort *cohort,
                         const struct census *census)
{
    if (census->conflicting)
        summary_add(
            summary, "warning",
            "the samples of %zu tumours contradict their trees; see 'conflict' in tumours.tsv",
            census->conflicting);
    if (census->uncertain)
        summary_add(summary, "warning",
                    "the sampled edge probabilities of %zu tumours have errors above %g; see "
                    "'error' in tumours.tsv",
                    census->uncertain, LARGE_ERROR);
    if (census->unlearned)
        summary_add(summary, "warning",
                    "the paper's first update lowered the likelihood, so nothing was learned "
                    "across tumours%s; the default method does learn",
                    cohort->group_count > 1 ? " in some groups" : "");
}

clonal_status cohort_summary(clonal_cohort *cohort, clonal_table **table)
{
    clonal_table *summary = summary_begin(cohort->model, "cohort");
    struct census census = {0};
    for (size_t g = 0; g < cohort->group_count; g++)
        count_group(&census, &cohort->groups[g]);
    summary_add_notes(summary, cohort->study.notes, cohort->study.note_count);
    summary_add(summary, "tumours", "%zu", cohort->study.tumour_count);
    summary_add(summary, "genes", "%zu", cohort->study.gene_count);
    summary_add(summary, "groups", "%zu", cohort->group_count);
    summary_add(summary, "unmutated_tumours", "%zu", census.unmutated);
    summary_add(summary, "sampled_tumours", "%zu", census.sampled);
    summary_add_real(summary, "log_likelihood", NULL, cohort->log_likelihood);
    summary_add_real(summary, "objective", NULL, cohort->objective);
    summary_add(summary, "converged", "%s", census.unconverged ? "no" : "yes");
    for (size_t g = 0; g < cohort->group_count; g++)
        add_group(summary, &cohort->groups[g]);
    add_warnings(summary, cohort, &census);
    return table_finish(summary, table);
}
