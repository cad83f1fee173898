/* Files that released versions stored, which every later one must open whole. Never remake them: a
 * new format version adds a folder.
 *
 * A folder's index.tsv has a row for each checkpoint: its name, job and data; whether it had
 * finished; its trace's length and last objective; the parents and prevalences that the release
 * showed; and its settings.
 */
#include "base/text.h"
#include "faults/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOLDER "tests/stored/version-1/"

struct entry {
    char name[64], job[16], data[64], finished[2], steps[16], objective[32], parents[64];
    char prevalences[512], settings[256];
};

static bool next_entry(const char **rows, struct entry *e)
{
    int used = 0;
    const int fields = sscanf(*rows, "%63s %15s %63s %1s %15s %31s %63s %511s %255[^\n]%n", e->name,
                              e->job, e->data, e->finished, e->steps, e->objective, e->parents,
                              e->prevalences, e->settings, &used);
    *rows += used;
    return fields == 9;
}

static clonal_status resume(struct run *run, bool is_cohort, const char *checkpoint,
                            const char *data, const char *settings)
{
    clonal_model *model = model_with(settings);
    clonal_dataset *dataset;
    ASSERT_OK(clonal_dataset_init(&dataset, model));
    ASSERT_OK(clonal_dataset_read(dataset, data));
    const clonal_status status = run_start(run, is_cohort, model, dataset, checkpoint);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status;
}

static void check_trace(struct run run, const struct entry *entry)
{
    clonal_table *trace;
    ASSERT_OK(run_table(run, "trace", &trace));
    const size_t steps = clonal_table_row_count(trace);
    ck_assert_uint_eq(steps, strtoul(entry->steps, NULL, 10));
    if (steps > 0)
        ck_assert_double_eq_tol(clonal_table_reals(trace, "objective")[steps - 1],
                                strtod(entry->objective, NULL), 1e-3);
    clonal_table_finalize(trace);
}

static void check_fit(clonal_sampler *sampler, const struct entry *entry)
{
    const size_t nodes = clonal_sampler_clone_count(sampler) + 1;
    const char *next = entry->prevalences;
    for (size_t i = 0; i < clonal_sampler_sample_count(sampler) * nodes; i++) {
        char *end;
        const double stored = strtod(next, &end);
        ck_assert_msg(end > next && fabs(clonal_sampler_prevalence(sampler, i / nodes, i % nodes) -
                                         stored) < 1e-6,
                      "%s: prevalence %zu", entry->name, i);
        next = end + (*end == ',');
    }
    ck_assert_str_eq(next, "");
    ck_assert_int_eq(!strcmp(clonal_sampler_stage(sampler), "done"), *entry->finished == '1');
}

static void check_entry(const struct entry *entry, const char *checkpoint, const char *copy)
{
    char data[256];
    text_format(data, sizeof data, FOLDER "%s", entry->data);
    struct run run;
    const clonal_status status =
        resume(&run, !strcmp(entry->job, "cohort"), checkpoint, data, entry->settings);
    ck_assert_msg(status == CLONAL_OK, "%s: %s", entry->name, clonal_error_message());
    check_trace(run, entry);
    if (run.sampler)
        check_fit(run.sampler, entry);
    if (copy) {
        ASSERT_OK(run_save(run, copy));
    } else {
        ASSERT_OK(run_to_end(run));
        if (*entry->finished == '1')
            check_trace(run, entry);
        ck_assert_uint_ne(run_digest(run), 0);
        ASSERT_OK(run_halves(run));
    }
    run_finalize(run);
}

START_TEST(checkpoints_open_to_what_they_held_save_anew_and_finish)
{
    const char *rows = strchr(file_contents(FOLDER "index.tsv"), '\n');
    int count = 0;
    for (struct entry entry; next_entry(&rows, &entry); count++) {
        char path[256];
        text_format(path, sizeof path, FOLDER "%s.checkpoint", entry.name);
        check_entry(&entry, path, scratch_path("copy"));
        check_entry(&entry, scratch_path("copy"), NULL);
    }
    ck_assert_int_ge(count, 37);
}
END_TEST

#define ASSERT_REFUSED(checkpoint, data, settings)                                                 \
    ASSERT_FAILS(                                                                                  \
        resume(&(struct run){0}, false, FOLDER checkpoint ".checkpoint", FOLDER data, settings),   \
        CLONAL_ERROR_INPUT, "other data or settings")

START_TEST(other_data_and_settings_are_refused)
{
    ASSERT_REFUSED("related-finished", "joint.tsv.gz", "");
    ASSERT_REFUSED("related-finished", "related.tsv.gz", "seed=2");
    ASSERT_REFUSED("purity-finished", "somatic.tsv.gz", "purity=0.7 seed=7");
    ASSERT_REFUSED("calls-finished", "somatic.tsv.gz", "");
    ASSERT_REFUSED("calls-finished", "pileup.csv.gz", "");
    ASSERT_REFUSED("doubled-finished", "pileup.csv.gz", "");
    ASSERT_REFUSED("hetfhmm-finished", "pileup.csv.gz", "method=paper max-clones=3 sweeps=10");
}
END_TEST

START_TEST(the_prior_gives_the_predictions_that_it_gave)
{
    clonal_model *model = model_with("prior=" FOLDER "prior.clonal");
    clonal_dataset *dataset;
    clonal_cohort *cohort;
    clonal_table *next;
    ASSERT_OK(clonal_dataset_init(&dataset, model));
    ASSERT_OK(clonal_cohort_init(&cohort, model, dataset));
    ASSERT_OK(clonal_cohort_predict(cohort, (const char *[]){"G1"}, 1, &next));
    ck_assert_str_eq(clonal_table_text(next, "gene", 0), "G2");
    ck_assert_double_eq_tol(clonal_table_reals(next, "evidence")[0], 1.074127, 1e-5);
    ck_assert_double_eq_tol(clonal_table_reals(next, "support")[0], 2.069096, 1e-5);
    clonal_table_finalize(next);
    clonal_cohort_finalize(cohort);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
}
END_TEST

SUITE("stored", checkpoints_open_to_what_they_held_save_anew_and_finish,
      other_data_and_settings_are_refused, the_prior_gives_the_predictions_that_it_gave)
