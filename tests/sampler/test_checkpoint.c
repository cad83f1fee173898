/* Checkpoints as a later release meets them: with another engine, or other readers. */
#include "faults/trial.h"
#include "sampler/sampler.h"

#include <math.h>

static clonal_status resume(struct run *run, const struct trial *trial, const char *more,
                            const char *input, const char *path)
{
    clonal_model *model = trial_model(trial, more);
    clonal_dataset *dataset = dataset_from_text(input);
    const clonal_status status = run_start(run, false, model, dataset, path);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status;
}

/* Saves as if from an engine of another version. */
static const char *save_as_another_engines(clonal_sampler *sampler)
{
    const struct method *own = sampler->method;
    struct method other = *own;
    other.version++;
    sampler->method = &other;
    ASSERT_OK(clonal_sampler_save(sampler, scratch_path("other")));
    sampler->method = own;
    return scratch_path("other");
}

static void assert_same_clones(clonal_sampler *first, clonal_sampler *second)
{
    clonal_table *a, *b;
    ASSERT_OK(clonal_sampler_table(first, "clones", &a));
    ASSERT_OK(clonal_sampler_table(second, "clones", &b));
    ck_assert_uint_eq(clonal_table_row_count(a), clonal_table_row_count(b));
    for (size_t row = 0; row < clonal_table_row_count(a); row++) {
        ck_assert_int_eq(clonal_table_integers(a, "parent")[row],
                         clonal_table_integers(b, "parent")[row]);
        ck_assert_double_eq_tol(clonal_table_reals(a, "prevalence")[row],
                                clonal_table_reals(b, "prevalence")[row], 1e-5);
    }
    clonal_table_finalize(a);
    clonal_table_finalize(b);
}

START_TEST(another_engines_finished_fit_is_reported_as_it_was)
{
    for (const struct trial *trial = TRIALS; !trial->is_cohort; trial++) {
        const char *input = trial_input(trial);
        struct run run = run_finished(trial, input), again;
        ASSERT_OK(resume(&again, trial, "", input, save_as_another_engines(run.sampler)));
        ck_assert_uint_gt(again.sampler->stored.fit.clones, 0);
        ck_assert_int_eq(run_step(again), CLONAL_OK);
        ck_assert_double_eq(run_log_likelihood(again), run_log_likelihood(run));
        ck_assert_uint_eq(again.sampler->trace.count, run.sampler->trace.count);
        assert_same_clones(run.sampler, again.sampler);
        run_finalize(run);
        run_finalize(again);
    }
}
END_TEST

/* Changes the name of the release in a checkpoint, which follows the section's length and its own.
 */
static void age(void *bytes, struct archive *archive)
{
    struct buffer *contents = bytes;
    if (archive->loading) {
        buffer_add(contents, archive->data.bytes + archive->cursor,
                   archive->data.size - archive->cursor);
        archive->cursor = archive->data.size;
        contents->bytes[2 * sizeof(uint64_t)] = '0';
    } else {
        archive_bytes(archive, contents->bytes, contents->size);
    }
}

START_TEST(only_another_releases_checkpoint_opens_on_data_that_differ_a_little)
{
    const struct trial *trial = TRIALS;
    const char *input = trial_input(trial), *path = scratch_path("checkpoint");
    struct run run = run_finished(trial, input), again;
    ASSERT_OK(run_save(run, path));
    struct buffer shorter = {0}, contents = {0};
    buffer_add(&shorter, input, strlen(input) - 1);
    *strrchr(shorter.bytes, '\n') = '\0';
    ASSERT_FAILS(resume(&again, trial, "", shorter.bytes, path), CLONAL_ERROR_INPUT, "other data");
    ASSERT_FAILS(resume(&again, trial, "ploidy=2", input, path), CLONAL_ERROR_INPUT,
                 "ploidy differs");

    ASSERT_OK(archive_load(path, ARCHIVE_SAMPLER, age, &contents));
    ASSERT_OK(archive_save(path, ARCHIVE_SAMPLER, age, &contents));
    ASSERT_FAILS(resume(&again, trial, "",
                        trial_input(&(struct trial){
                            false, "sample-count=2 snp-count=0 mutation-count=40 seed=9"}),
                        path),
                 CLONAL_ERROR_INPUT, "other data");
    ASSERT_OK(resume(&again, trial, "seed=1 threads=2", shorter.bytes, path));
    ck_assert(again.sampler->unverified);
    ck_assert_double_eq(clonal_sampler_prevalence(again.sampler, 1, 1),
                        clonal_sampler_prevalence(run.sampler, 1, 1));
    buffer_release(&shorter);
    buffer_release(&contents);
    run_finalize(run);
    run_finalize(again);
}
END_TEST

SUITE("sampler/checkpoint", another_engines_finished_fit_is_reported_as_it_was,
      only_another_releases_checkpoint_opens_on_data_that_differ_a_little)
