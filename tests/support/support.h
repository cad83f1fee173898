/* What every test program shares. A test file ends with SUITE("name", test_a, test_b, ...).
 * Programs run from the top of the checkout. */
#ifndef CLONAL_TESTS_SUPPORT_H
#define CLONAL_TESTS_SUPPORT_H

#include <check.h>
#include <clonal/clonal.h>
#include <stddef.h>

int run_suite(const char *name, const TTest *const *tests, size_t count);

#define SUITE(name, ...)                                                                           \
    int main(void)                                                                                 \
    {                                                                                              \
        const TTest *const tests[] = {__VA_ARGS__, NULL};                                          \
        return run_suite(name, tests, sizeof tests / sizeof(void *) - 1);                          \
    }

void expect_status(clonal_status got, clonal_status wanted, const char *words, const char *file,
                   int line);
#define ASSERT_OK(call) expect_status((call), CLONAL_OK, "", __FILE__, __LINE__)

/* The call fails with this status, and its message contains these words. */
#define ASSERT_FAILS(call, status, words) expect_status((call), status, words, __FILE__, __LINE__)

/* A path in a folder that is emptied after each test. These texts last until the test ends. */
const char *scratch_path(const char *name);
const char *scratch_file(const char *name, const char *contents);
const char *file_contents(const char *path);
const char *table_contents(const clonal_table *table);

/* A model with settings such as "method=paper clones=2". */
clonal_model *model_with(const char *settings);
void model_set_all(clonal_model *model, const char *settings);

#endif
