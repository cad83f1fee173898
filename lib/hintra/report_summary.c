/* The tables about the run itself. */
#include "hintra/report.h"

#include <string.h>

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
    if (group->learned.prior.paper)
        return;
    for (size_t i = 0; i < HYPERPARAMETERS; i++)
        summary_add_real(summary, HYPER_GRIDS[i].name, name, group_hyperparameter(group, i));
    summary_add_real(summary, "same_clone_rate", name, group->model.probabilities[SLOT_TIED]);
    summary_add_real(summary, "subgroups", name, (double)subgroups_count(&group->subgroups));
    summary_add_real(summary, "held_out_gain_from_subgroups", name, group->subgroups.gain);
    summary_add_real(summary, "whole_tree_tumours", name, (double)group->whole.count);
    summary_add_real(summary, "core_nodes", name, (double)group->design.core);
    const struct trial *best = tuner_best(&group->tuner);
    if (group->tuner.trial_count == 0)
        return;
    summary_add_real(summary, "held_out_gain", name, best->held_out - group->tuner.stand_alone);
    summary_add_real(summary, "held_out_gain_from_trees", name,
                     best->held_out - group->tuner.baseline.held_out);
}

struct cohort_census {
    size_t unmutated, sampled, uncertain, conflicting, unconverged, unlearned;
    size_t trimmed, parallel_hits;
    const struct profile *first_trimmed;
};

static void count_group(struct cohort_census *census, const struct group *group)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct tree_posterior *posterior = &group->decoder.posteriors[i];
        const struct profile *profile = &group->profiles[i];
        for (size_t j = 0; j < profile->gene_count; j++)
            census->parallel_hits += profile->mutations[j].hits - 1;
        if (profile->genes_left_out > 0 && census->trimmed++ == 0)
            census->first_trimmed = profile;
        census->unmutated += profile->gene_count == 0;
        census->uncertain += posterior->error > LARGE_ERROR;
        census->conflicting += posterior->conflicts;
    }
    census->sampled += group->decoder.sampled;
    census->unconverged += !group_has_learned(group) || group->stop == STOP_LIMIT;
    census->unlearned += group->stop == STOP_REJECTED && group->iteration == 0;
}

static struct cohort_census take_census(const clonal_cohort *cohort)
{
    struct cohort_census census = {0};
    for (size_t g = 0; g < cohort->group_count; g++)
        count_group(&census, &cohort->groups[g]);
    return census;
}

struct cohort_warnings {
    size_t count;
    struct note notes[4];
    char texts[4][ERROR_MESSAGE_SIZE];
};

PRINTF_LIKE(3, 4)
static void warn(struct cohort_warnings *list, const char *key, const char *format, ...)
{
    char *text = list->texts[list->count];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof *list->texts, format, arguments);
    va_end(arguments);
    list->notes[list->count++] = (struct note){key, text, UNKNOWN};
}

static void list_warnings(const clonal_cohort *cohort, const struct cohort_census *census,
                          struct cohort_warnings *list)
{
    if (census->trimmed)
        warn(list, WARNING_PREFIX "genes_left_out",
             "%zu tumours, such as '%s', have over %d mutated genes, and keep the cohort's "
             "commonest; see 'genes_left_out' in tumours.tsv, and the setting 'drivers'",
             census->trimmed, census->first_trimmed->tumour->name, MAX_GENES);
    if (census->conflicting)
        warn(list, WARNING_PREFIX "conflict",
             "the samples of %zu tumours contradict their trees; see 'conflict' in tumours.tsv",
             census->conflicting);
    if (census->uncertain)
        warn(list, WARNING_PREFIX "sampling_error",
             "the sampled edge probabilities of %zu tumours have errors above %g; see "
             "'error' in tumours.tsv",
             census->uncertain, LARGE_ERROR);
    if (census->unlearned)
        warn(list, WARNING_PREFIX "nothing_learned",
             "the paper's first update lowered the likelihood, so nothing was learned "
             "across tumours%s; the default method does learn",
             cohort->group_count > 1 ? " in some groups" : "");
}

clonal_status cohort_warnings(clonal_cohort *cohort, clonal_table **table)
{
    clonal_table *warnings = warnings_begin();
    const struct cohort_census census = take_census(cohort);
    warnings_add(warnings, cohort->study.notes, cohort->study.note_count, NULL);
    struct cohort_warnings own = {0};
    list_warnings(cohort, &census, &own);
    warnings_add(warnings, own.notes, own.count, NULL);
    return table_finish(warnings, table);
}

clonal_status cohort_summary(clonal_cohort *cohort, clonal_table **table)
{
    clonal_table *summary = summary_begin(cohort->model, "cohort");
    const struct cohort_census census = take_census(cohort);
    summary_add_notes(summary, cohort->study.notes, cohort->study.note_count);
    summary_add(summary, "tumours", "%zu", cohort->study.tumour_count);
    summary_add(summary, "genes", "%zu", cohort->study.gene_count);
    summary_add(summary, "groups", "%zu", cohort->group_count);
    summary_add(summary, "unmutated_tumours", "%zu", census.unmutated);
    summary_add(summary, "sampled_tumours", "%zu", census.sampled);
    summary_add(summary, "tumours_with_genes_left_out", "%zu", census.trimmed);
    summary_add(summary, "parallel_hits", "%zu", census.parallel_hits);
    summary_add_real(summary, "log_likelihood", NULL, cohort->log_likelihood);
    summary_add_real(summary, "objective", NULL, cohort->objective);
    summary_add(summary, "converged", "%s", census.unconverged ? "no" : "yes");
    for (size_t g = 0; g < cohort->group_count; g++)
        add_group(summary, &cohort->groups[g]);
    struct cohort_warnings own = {0};
    list_warnings(cohort, &census, &own);
    summary_add_notes(summary, own.notes, own.count);
    return table_finish(summary, table);
}

static clonal_status write_tuning(clonal_table *rows, struct group *group)
{
    const struct tuner *tuner = &group->tuner;
    for (size_t i = 0; i < tuner->trial_count; i++) {
        double values[HYPERPARAMETERS];
        tuner_values(tuner, &tuner->trials[i], values);
        for (size_t j = 0; j < HYPERPARAMETERS; j++)
            table_put_real(rows, j < TUNED ? values[j] : group_hyperparameter(group, j));
        table_put_real(rows, tuner->trials[i].held_out);
        table_put_real(rows, tuner->trials[i].uniform);
        table_put_integer(rows, &tuner->trials[i] == tuner_best(tuner));
        table_put_text(rows, group->name);
    }
    return CLONAL_OK;
}

clonal_status cohort_tuning(clonal_cohort *cohort, clonal_table **table)
{
    char layout[256] = "";
    for (size_t i = 0; i < HYPERPARAMETERS; i++)
        text_format(strchr(layout, '\0'), sizeof layout - strlen(layout), "%s:r ",
                    HYPER_GRIDS[i].name);
    text_format(strchr(layout, '\0'), sizeof layout - strlen(layout),
                "held_out_log_likelihood:r uniform_log_likelihood:r chosen:i group:t");
    return tabulate_groups(cohort, layout, write_tuning, table);
}
