#include "support/support.h"

#include "base/file.h"
#include "base/memory.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char scratch[512];
static struct pool texts;

static void make_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/clonal-test-XXXXXX", parent ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(scratch));
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
    (void)info, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    pool_release(&texts);
}

int run_suite(const char *name, const TTest *const *tests, size_t count)
{
    Suite *suite = suite_create(name);
    TCase *all = tcase_create(name);
    tcase_set_timeout(all, 600); /* Catches hangs only: no test is about speed. */
    tcase_add_checked_fixture(all, make_scratch, remove_scratch);
    for (size_t i = 0; i < count; i++)
        tcase_add_test(all, tests[i]);
    suite_add_tcase(suite, all);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

void expect_status(clonal_status got, clonal_status wanted, const char *words, const char *file,
                   int line)
{
    if (got != wanted || !strstr(clonal_error_message(), words))
        ck_abort_msg("%s:%d: wanted status %d with \"%s\", got %d with \"%s\"", file, line, wanted,
                     words, got, clonal_error_message());
}

static const char *keep(struct buffer *buffer)
{
    buffer_add_text(buffer, "");
    const char *text = pool_copy(&texts, buffer->bytes, buffer->size + 1, 1);
    buffer_release(buffer);
    return text;
}

const char *scratch_path(const char *name)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/%s", scratch, name);
    return keep(&path);
}

const char *scratch_file(const char *name, const char *contents)
{
    const char *path = scratch_path(name);
    ASSERT_OK(file_fill(path, fill_with_bytes, &(struct bytes){contents, strlen(contents)}));
    return path;
}

const char *file_contents(const char *path)
{
    struct buffer contents = {0};
    ASSERT_OK(file_read(path, SIZE_MAX, &contents));
    return keep(&contents);
}

const char *table_contents(const clonal_table *table)
{
    const char *path = scratch_path("table-contents.tsv");
    ASSERT_OK(clonal_table_write(table, path));
    return file_contents(path);
}

void model_set_all(clonal_model *model, const char *settings)
{
    char name[64], value[512];
    for (int used = 0; sscanf(settings, " %63[^=]=%511s%n", name, value, &used) == 2;
         settings += used)
        ASSERT_OK(clonal_model_set(model, name, value));
}

clonal_model *model_with(const char *settings)
{
    clonal_model *model = NULL;
    ASSERT_OK(clonal_model_init(&model));
    model_set_all(model, settings);
    return model;
}
