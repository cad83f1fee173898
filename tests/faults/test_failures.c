/* Fails each allocation in turn, and the creation of threads; the linker sends the library's calls
 * here.
 *
 * At each request the process forks. The child is refused, and must come back with the right status
 * and nothing left allocated; the parent is granted it and goes on. So one run tries them all.
 */
#include "faults/trial.h"

#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* AddressSanitizer makes each fork far dearer, so it tries a sample of the allocations. */
#ifdef __SANITIZE_ADDRESS__
enum { ALLOCATION_STRIDE = 23 };
#else
enum { ALLOCATION_STRIDE = 1 };
#endif

static bool scarce;
static bool is_refused_child;
static long requests, mishandled;
static long thread_requests, thread_stride; /* Every so many are refused; 0 refuses none. */

/* Blocks are listed, not just counted, because the library also frees some that htslib made. */
static void *blocks[1 << 16];
static long live_blocks;
static pthread_mutex_t blocks_lock = PTHREAD_MUTEX_INITIALIZER;

/* Where a child's tidying would upset its parent's files, requests are counted down instead. */
static bool counts_down;
static long granted_first;

static bool refuses(void)
{
    if (!scarce || is_refused_child)
        return false;
    requests++;
    if (counts_down)
        return granted_first-- == 0;
    if (requests % ALLOCATION_STRIDE != 0)
        return false;
    const pid_t child = fork();
    if (child == 0)
        return is_refused_child = true;
    int status = -1;
    waitpid(child, &status, 0);
    mishandled += status != 0;
    return false;
}

static void *remember(void *block)
{
    pthread_mutex_lock(&blocks_lock);
    blocks[live_blocks++] = block;
    pthread_mutex_unlock(&blocks_lock);
    return block;
}

static void *forget(void *block)
{
    pthread_mutex_lock(&blocks_lock);
    for (long i = live_blocks - 1; block && i >= 0; i--)
        if (blocks[i] == block) {
            blocks[i] = blocks[--live_blocks];
            break;
        }
    pthread_mutex_unlock(&blocks_lock);
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names. */
#define WRAPPER(type, name, parameters)                                                            \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters

WRAPPER(void *, malloc, (size_t size))
{
    return refuses() ? NULL : remember(__real_malloc(size));
}

WRAPPER(void *, calloc, (size_t count, size_t size))
{
    return refuses() ? NULL : remember(__real_calloc(count, size));
}

WRAPPER(void *, realloc, (void *old, size_t size))
{
    return refuses() ? NULL : remember(__real_realloc(forget(old), size));
}

WRAPPER(void, free, (void *block))
{
    __real_free(forget(block));
}

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t *how, void *(*start)(void *), void *argument))
{
    return thread_stride && ++thread_requests % thread_stride == 0
               ? EAGAIN
               : __real_pthread_create(thread, how, start, argument);
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

struct setup {
    const char *label;
    bool is_cohort;
    const clonal_model *model;
    const char *input, *checkpoint;
};

typedef clonal_status action(const struct setup *setup);

static void fail_each(action *act, const struct setup *setup)
{
    const long before = live_blocks;
    scarce = true;
    const clonal_status status = act(setup);
    scarce = false;
    if (is_refused_child) {
        const bool right = live_blocks == before && status == CLONAL_ERROR_MEMORY;
        if (!right)
            fprintf(stderr, "%s: request %ld: status %d, %ld blocks leaked: %s\n", setup->label,
                    requests, status, live_blocks - before, clonal_error_message());
        _exit(!right);
    }
    ASSERT_OK(status);
    ck_assert_msg(mishandled == 0 && live_blocks == before, "%s", setup->label);
}

static clonal_status simulate(const struct setup *setup)
{
    clonal_simulation *simulation;
    clonal_table *sites = NULL;
    clonal_status status = clonal_simulation_init(&simulation, setup->model);
    if (status == CLONAL_OK)
        status = clonal_simulation_table(simulation, "sites", &sites);
    clonal_table_finalize(sites);
    clonal_simulation_finalize(simulation);
    return status;
}

static clonal_status read_input(const struct setup *setup, clonal_dataset **dataset)
{
    const clonal_status status = clonal_dataset_init(dataset, setup->model);
    return status == CLONAL_OK ? clonal_dataset_read(*dataset, setup->input) : status;
}

static clonal_status read_and_join(const struct setup *setup)
{
    clonal_dataset *dataset;
    clonal_table *sites = NULL;
    clonal_status status = read_input(setup, &dataset);
    if (status == CLONAL_OK)
        status = clonal_dataset_table(dataset, "sites", &sites);
    clonal_table_finalize(sites);
    clonal_dataset_finalize(dataset);
    return status;
}

static clonal_status whole_job(const struct setup *setup)
{
    clonal_dataset *dataset;
    struct run run = {0}, resumed = {0};
    clonal_status status = read_input(setup, &dataset);
    if (status == CLONAL_OK)
        status = run_start(&run, setup->is_cohort, setup->model, dataset, NULL);
    if (status == CLONAL_OK)
        status = run_to_end(run);
    if (status == CLONAL_OK)
        status = run_save(run, setup->checkpoint);
    if (status == CLONAL_OK)
        status = run_start(&resumed, setup->is_cohort, setup->model, dataset, setup->checkpoint);
    if (status == CLONAL_OK)
        status = run_halves(resumed);
    if (status == CLONAL_OK)
        status = run_hash(resumed, &(uint64_t){0});
    run_finalize(resumed);
    run_finalize(run);
    clonal_dataset_finalize(dataset);
    return status;
}

START_TEST(each_allocation_of_each_job_may_fail)
{
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        clonal_model *model = trial_model(trial, "");
        const struct setup setup = {.label = trial->settings,
                                    .is_cohort = trial->is_cohort,
                                    .model = model,
                                    .input = scratch_file("input.tsv", trial_input(trial)),
                                    .checkpoint = scratch_path("checkpoint")};
        fail_each(simulate, &setup);
        fail_each(whole_job, &setup);
        clonal_model_finalize(model);
    }
    ck_assert_int_gt(requests, 500);
}
END_TEST

START_TEST(a_job_that_is_refused_threads_gives_the_same_results)
{
    for (const struct trial *trial = TRIALS; trial->settings; trial++) {
        clonal_model *model = trial_model(trial, "threads=3");
        clonal_dataset *dataset = dataset_from_text(trial_input(trial));
        thread_stride = 0;
        const uint64_t granted = fit_digest(trial->is_cohort, model, dataset);
        ck_assert_uint_ne(granted, 0);
        for (thread_stride = 1; thread_stride <= 2; thread_stride++)
            ck_assert_uint_eq(fit_digest(trial->is_cohort, model, dataset), granted);
        clonal_dataset_finalize(dataset);
        clonal_model_finalize(model);
    }
    ck_assert_int_gt(thread_requests, 20);
}
END_TEST

START_TEST(each_allocation_of_each_reader_may_fail)
{
    glob_t fixtures;
    ck_assert_int_eq(glob("tests/io/fixtures/*.*", 0, NULL, &fixtures), 0);
    size_t readable = 0;
    for (size_t i = 0; i < fixtures.gl_pathc; i++) {
        const struct setup setup = {.label = fixtures.gl_pathv[i], .input = fixtures.gl_pathv[i]};
        if (read_and_join(&setup) == CLONAL_OK) {
            fail_each(read_and_join, &setup);
            readable++;
        }
    }
    ck_assert_uint_gt(readable, 10);
    globfree(&fixtures);
}
END_TEST

static clonal_status resume_job(const struct setup *setup)
{
    clonal_dataset *dataset;
    struct run run = {0};
    clonal_status status = read_input(setup, &dataset);
    if (status == CLONAL_OK)
        status = run_start(&run, false, setup->model, dataset, setup->checkpoint);
    if (status == CLONAL_OK)
        status = run_hash(run, &(uint64_t){0});
    run_finalize(run);
    clonal_dataset_finalize(dataset);
    return status;
}

START_TEST(each_allocation_of_a_migration_or_of_given_knowledge_may_fail)
{
    clonal_model *model = model_with("");
    fail_each(resume_job,
              &(struct setup){"version 1", false, model, "tests/stored/version-1/joint.tsv.gz",
                              "tests/stored/version-1/joint-finished.checkpoint"});
    clonal_table *drivers;
    ASSERT_OK(clonal_table_init(&drivers, 1));
    ASSERT_OK(clonal_table_add_texts(drivers, "mutation_id", (const char *[]){"a"}));
    ASSERT_OK(clonal_model_set_table(model, "drivers", drivers));
    ASSERT_OK(clonal_model_set(
        model, "clusters", scratch_file("clusters", "mutation_id,cluster_id\na,1\nb,2\nz,2\n")));
    ASSERT_OK(clonal_model_set(model, "tree", scratch_file("tree", "clone,parent\n2,1\n3,2\n")));
    ASSERT_OK(clonal_model_set(model, "exclude", scratch_file("exclude", "c\nT\n")));
    const char *input = scratch_file("input", "mutation_id,sample_id,ref_counts,alt_counts\na,S,60,"
                                              "40\nb,S,80,20\nc,S,70,30\na,T,50,50\n");
    fail_each(resume_job, &(struct setup){"knowledge", false, model, input, NULL});
    clonal_table_finalize(drivers);
    clonal_model_finalize(model);
}
END_TEST

START_TEST(a_write_that_runs_out_of_memory_can_be_tried_again)
{
    const struct trial *trial = TRIALS;
    const char *folder = scratch_path("out");
    const struct run run = run_finished(trial, trial_input(trial));
    ASSERT_OK(run_write(run, folder));
    const char *clones = file_contents(scratch_path("out/clones.tsv"));
    const long before = live_blocks;
    counts_down = true;
    clonal_status status = CLONAL_ERROR_MEMORY;
    for (long granted = 0; status == CLONAL_ERROR_MEMORY; granted++) {
        granted_first = granted;
        scarce = true;
        status = run_write(run, folder);
        scarce = false;
        ck_assert_int_eq(status, granted_first < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK);
    }
    ck_assert_int_eq(live_blocks, before);
    ck_assert_str_eq(file_contents(scratch_path("out/clones.tsv")), clones);
    run_finalize(run);
}
END_TEST

SUITE("faults/failures", each_allocation_of_each_job_may_fail,
      a_job_that_is_refused_threads_gives_the_same_results, each_allocation_of_each_reader_may_fail,
      each_allocation_of_a_migration_or_of_given_knowledge_may_fail,
      a_write_that_runs_out_of_memory_can_be_tried_again)
