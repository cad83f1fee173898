/* Seeded properties that every method of both jobs must have. */
#include "base/memory.h"
#include "base/rng.h"
#include "base/text.h"
#include "faults/trial.h"

#include <math.h>
#include <stdlib.h>

static uint64_t digest_of(const struct trial *trial, const char *settings, const char *input)
{
    clonal_model *model = trial_model(trial, settings);
    clonal_dataset *dataset = dataset_from_text(input);
    const uint64_t digest = fit_digest(trial->is_cohort, model, dataset);
    ck_assert_msg(digest, "%s: %s", trial->settings, clonal_error_message());
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return digest;
}

static void shuffle_rows(const char *text, struct buffer *out)
{
    const char *rows[4096];
    size_t count = 0;
    for (const char *row = text; *row; row = strchr(row, '\n') + 1)
        rows[count++] = row;
    struct rng rng = rng_seeded(5, count);
    for (size_t done = 0; done < count; done++) {
        const size_t pick = done ? done + rng_below(&rng, count - done) : 0;
        buffer_add(out, rows[pick], strcspn(rows[pick], "\n") + 1);
        rows[pick] = rows[done];
    }
}

START_TEST(row_order_and_thread_count_change_nothing)
{
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        const char *input = trial_input(trial);
        struct buffer shuffled = {0};
        shuffle_rows(input, &shuffled);
        const uint64_t plain = digest_of(trial, "", input);
        ck_assert_msg(digest_of(trial, "", shuffled.bytes) == plain, "%s", trial->settings);
        ck_assert_msg(digest_of(trial, "threads=3", input) == plain, "%s", trial->settings);
        buffer_release(&shuffled);
    }
}
END_TEST

START_TEST(renaming_samples_into_another_order_changes_nothing)
{
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        if (!strstr(trial->settings, "sample-count=2"))
            continue;
        const char *input = trial_input(trial);
        char *renamed = memory_copy_text(input);
        for (char *at = renamed; (at = strstr(at, "S1\t"));)
            *at = 'Z';
        const struct run a = run_finished(trial, input), b = run_finished(trial, renamed);
        ck_assert_str_eq(clonal_sampler_sample_name(b.sampler, 1), "Z1");
        for (size_t clone = 0; clone <= clonal_sampler_clone_count(a.sampler); clone++)
            ck_assert_double_eq(clonal_sampler_prevalence(a.sampler, 0, clone),
                                clonal_sampler_prevalence(b.sampler, 1, clone));
        run_finalize(a);
        run_finalize(b);
        free(renamed);
    }
}
END_TEST

/* Mutations with no place, named in either of two opposite orders. */
static struct run fit_named(const char *settings, int direction)
{
    struct buffer text = {0};
    struct rng rng = rng_seeded(4, 0);
    buffer_add_text(&text, "mutation_id\tref_counts\talt_counts\n");
    for (int i = 0; i < 60; i++) {
        const int alt = (int)rng_binomial(&rng, 200, i % 3 ? 0.4 : 0.1);
        buffer_printf(&text, "m%d\t%d\t%d\n", 100 + direction * i, 200 - alt, alt);
    }
    const struct run run = run_finished(&(struct trial){false, settings}, text.bytes);
    buffer_release(&text);
    return run;
}

START_TEST(renaming_mutations_changes_nothing)
{
    const char *const methods[] = {"method=best", "method=paper max-clones=3 sweeps=10"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const struct run a = fit_named(methods[i], 1), b = fit_named(methods[i], -1);
        ck_assert_double_eq_tol(run_log_likelihood(a), run_log_likelihood(b), 1e-9);
        ck_assert_double_eq_tol(clonal_sampler_prevalence(a.sampler, 0, 1),
                                clonal_sampler_prevalence(b.sampler, 0, 1), 1e-9);
        run_finalize(a);
        run_finalize(b);
    }
}
END_TEST

/* Own shares that are on the simplex are exactly those of a tree that obeys the sum rule. */
static void assert_on_simplex(const clonal_sampler *sampler)
{
    for (size_t sample = 0; sample < clonal_sampler_sample_count(sampler); sample++) {
        double sum = 0;
        for (size_t clone = 0; clone <= clonal_sampler_clone_count(sampler); clone++) {
            ck_assert_double_ge(clonal_sampler_prevalence(sampler, sample, clone), 0);
            sum += clonal_sampler_prevalence(sampler, sample, clone);
        }
        ck_assert_double_eq_tol(sum, 1, 1e-6);
    }
}

/* Hand-driven halves come between the steps, as they may. */
START_TEST(prevalences_stay_on_the_simplex_whatever_the_host_does)
{
    for (const struct trial *trial = TRIALS; !trial->is_cohort; trial++) {
        clonal_model *model = trial_model(trial, "");
        clonal_dataset *dataset = dataset_from_text(trial_input(trial));
        struct run run;
        ASSERT_OK(run_start(&run, false, model, dataset, NULL));
        struct rng rng = rng_seeded(9, 0);
        for (clonal_status status = CLONAL_CONTINUE; status == CLONAL_CONTINUE;) {
            const size_t count = clonal_sampler_clone_count(run.sampler) + 1;
            double shares[128] = {0};
            if (rng_below(&rng, 4) == 0) {
                shares[rng_below(&rng, count)] = 1;
                ASSERT_OK(clonal_sampler_set_prevalences(run.sampler, 0, shares, count));
                ASSERT_OK(run_halves(run));
            }
            assert_on_simplex(run.sampler);
            ck_assert(isfinite(clonal_sampler_log_likelihood(run.sampler)));
            status = run_step(run);
            ck_assert_int_ge(status, 0);
        }
        ck_assert_uint_ne(run_digest(run), 0);
        run_finalize(run);
        clonal_dataset_finalize(dataset);
        clonal_model_finalize(model);
    }
}
END_TEST

START_TEST(resuming_and_looking_on_the_way_equal_running_on)
{
    const char *path = scratch_path("checkpoint");
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        clonal_model *model = trial_model(trial, "");
        clonal_dataset *dataset = dataset_from_text(trial_input(trial));
        struct run run;
        int steps = 0;
        ASSERT_OK(run_start(&run, trial->is_cohort, model, dataset, NULL));
        for (clonal_status status = CLONAL_CONTINUE; status == CLONAL_CONTINUE;) {
            status = run_step(run);
            if (++steps > 12 && steps % 11 && status == CLONAL_CONTINUE)
                continue;
            const uint64_t before = run_digest(run);
            ASSERT_OK(run_save(run, path));
            run_finalize(run);
            ASSERT_OK(run_start(&run, trial->is_cohort, model, dataset, path));
            ck_assert_msg(before && run_digest(run) == before, "%s", trial->settings);
        }
        ck_assert_msg(run_digest(run) == fit_digest(trial->is_cohort, model, dataset), "%s",
                      trial->settings);
        run_finalize(run);
        ASSERT_OK(clonal_model_set(model, "seed", "2"));
        ASSERT_FAILS(run_start(&run, trial->is_cohort, model, dataset, path), CLONAL_ERROR_INPUT,
                     "other data or settings");
        clonal_dataset_finalize(dataset);
        clonal_model_finalize(model);
    }
}
END_TEST

SUITE("faults/properties", row_order_and_thread_count_change_nothing,
      renaming_samples_into_another_order_changes_nothing, renaming_mutations_changes_nothing,
      prevalences_stay_on_the_simplex_whatever_the_host_does,
      resuming_and_looking_on_the_way_equal_running_on)
