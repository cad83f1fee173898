/* Files that released versions stored, which every later one must open whole. Never remake them: a
 * new format version adds a folder.
 *
 * A folder's index.tsv has a row for each checkpoint: its name, its job, the log-likelihood when it
 * was saved, and its settings. NAME.tsv.gz holds its data.
 */
#include "base/text.h"
#include "faults/trial.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FOLDER "tests/stored/version-1/"

static void resume(const char *name, bool is_cohort, double log_likelihood, const char *settings)
{
    char path[256];
    clonal_model *model = model_with(settings);
    clonal_dataset *dataset;
    ASSERT_OK(clonal_dataset_init(&dataset, model));
    text_format(path, sizeof path, FOLDER "%s.tsv.gz", name);
    ASSERT_OK(clonal_dataset_read(dataset, path));
    struct run run;
    text_format(path, sizeof path, FOLDER "%s.checkpoint", name);
    ASSERT_OK(run_start(&run, is_cohort, model, dataset, path));
    ck_assert_double_eq_tol(run_log_likelihood(run), log_likelihood, 1e-5 * fabs(log_likelihood));
    ASSERT_OK(run_to_end(run));
    ck_assert_uint_ne(run_digest(run), 0);
    run_finalize(run);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
}

START_TEST(checkpoints_resume_where_they_were_and_finish)
{
    const char *rows = strchr(file_contents(FOLDER "index.tsv"), '\n');
    char name[64], job[16], number[32], settings[256];
    int count = 0;
    for (int used;
         sscanf(rows, "%63s %15s %31s %255[^\n]%n", name, job, number, settings, &used) == 4;
         rows += used, count++)
        resume(name, strcmp(job, "cohort") == 0, strtod(number, NULL), settings);
    ck_assert_int_ge(count, 7);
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

SUITE("stored", checkpoints_resume_where_they_were_and_finish,
      the_prior_gives_the_predictions_that_it_gave)
