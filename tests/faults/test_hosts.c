/* What hosts do around the library changes no result: their own threads, forks and locales. */
#include "base/text.h"
#include "faults/trial.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HOST_THREADS = 8 };

struct fit {
    bool is_cohort;
    clonal_model *model;
    clonal_dataset *dataset;
    uint64_t digest;
};

static void *refit(void *argument)
{
    struct fit *fit = argument;
    fit->digest = fit_digest(fit->is_cohort, fit->model, fit->dataset);
    return NULL;
}

static struct fit fitted(const struct trial *trial)
{
    struct fit fit = {trial->is_cohort, trial_model(trial, "threads=2"),
                      dataset_from_text(trial_input(trial)), 0};
    refit(&fit);
    ck_assert_msg(fit.digest, "%s: %s", trial->settings, clonal_error_message());
    return fit;
}

static void release(struct fit fit)
{
    clonal_dataset_finalize(fit.dataset);
    clonal_model_finalize(fit.model);
}

START_TEST(host_threads_share_a_dataset_and_a_model)
{
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        const struct fit alone = fitted(trial);
        struct fit fits[HOST_THREADS];
        pthread_t threads[HOST_THREADS];
        for (int i = 0; i < HOST_THREADS; i++) {
            fits[i] = alone;
            ck_assert_int_eq(pthread_create(&threads[i], NULL, refit, &fits[i]), 0);
        }
        for (int i = 0; i < HOST_THREADS; i++) {
            pthread_join(threads[i], NULL);
            ck_assert_uint_eq(fits[i].digest, alone.digest);
        }
        release(alone);
    }
}
END_TEST

/* The other trials are too small for a step to use more than one thread. */
START_TEST(a_large_tumour_is_the_same_on_any_number_of_threads)
{
    static const struct trial LARGE = {
        false, "snp-count=0 mutation-count=700 sample-count=4 clone-count=3"};
    struct fit fit = fitted(&LARGE);
    const uint64_t shared = fit.digest;
    model_set_all(fit.model, "threads=1");
    refit(&fit);
    ck_assert_uint_eq(fit.digest, shared);
    release(fit);
}
END_TEST

START_TEST(a_child_forked_after_a_fit_can_fit_again)
{
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        const struct fit before = fitted(trial);
        const pid_t child = fork();
        if (child == 0)
            _exit(fit_digest(before.is_cohort, before.model, before.dataset) != before.digest);
        int status = -1;
        waitpid(child, &status, 0);
        ck_assert_int_eq(status, 0);
        release(before);
    }
}
END_TEST

/* Everything that a run reads and writes as text. */
static const char *summary_of(const struct trial *trial)
{
    clonal_model *model = trial_model(trial, "delta=0.1");
    clonal_dataset *dataset = dataset_from_text(trial_input(trial));
    struct run run;
    ASSERT_OK(run_start(&run, trial->is_cohort, model, dataset, NULL));
    ASSERT_OK(run_to_end(run));
    ASSERT_OK(run_write(run, scratch_path("out")));
    run_finalize(run);
    release((struct fit){.model = model, .dataset = dataset});
    return file_contents(scratch_path("out/summary.tsv"));
}

START_TEST(a_decimal_comma_in_the_hosts_locale_changes_nothing)
{
    char command[1024];
    text_format(command, sizeof command, "localedef -i de_DE -f ISO-8859-1 '%s'",
                scratch_path("de_DE"));
    ck_assert_int_eq(system(command), 0);
    setenv("LOCPATH", scratch_path(""), 1);
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        const char *plain = summary_of(trial);
        ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE"));
        const char *german = summary_of(trial);
        ck_assert_str_eq(localeconv()->decimal_point, ",");
        setlocale(LC_ALL, "C");
        ck_assert(strcmp(german, plain) == 0);
    }
}
END_TEST

SUITE("faults/hosts", host_threads_share_a_dataset_and_a_model,
      a_large_tumour_is_the_same_on_any_number_of_threads, a_child_forked_after_a_fit_can_fit_again,
      a_decimal_comma_in_the_hosts_locale_changes_nothing)
