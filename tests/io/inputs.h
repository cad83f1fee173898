/* Small inputs, and what a dataset makes of them. */
#ifndef CLONAL_TESTS_IO_INPUTS_H
#define CLONAL_TESTS_IO_INPUTS_H

#include "data/study.h"
#include "support/support.h"

#define FIXTURE(name) "tests/io/fixtures/" name
#define PATHS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A scratch file with a tab for each space. */
const char *tabbed_file(const char *name, const char *contents);
const char *gzipped_file(const char *name, const char *contents);

/* A scratch copy of a file's first bytes. */
const char *truncated_file(const char *name, const char *path, size_t bytes_lost);

clonal_dataset *dataset_of(const char *settings, const char *const *paths);

/* Reads the files and fills the study, returning the first error. */
clonal_status study_of(struct study *study, enum study_purpose purpose, const char *settings,
                       const char *const *paths);
clonal_status try_study(enum study_purpose purpose, const char *settings, const char *const *paths);

/* A note's value, or "" if the study has none. */
const char *note_of(const struct study *study, const char *key);

/* Checks some columns of a dataset's table, as "a b; c d", with - for a missing value. */
void expect_columns(const clonal_dataset *dataset, const char *name, const char *columns,
                    const char *wanted, const char *file, int line);
void expect_read(const char *settings, const char *const *paths, const char *table,
                 const char *columns, const char *wanted, const char *file, int line);

#define ASSERT_SITES(settings, paths, columns, wanted)                                             \
    expect_read(settings, paths, "sites", columns, wanted, __FILE__, __LINE__)
#define ASSERT_ROWS(settings, paths, wanted)                                                       \
    expect_read(settings, paths, "rows", "outcome rows", wanted, __FILE__, __LINE__)
#define ASSERT_REFUSED(settings, paths, words)                                                     \
    ASSERT_FAILS(try_study(STUDY_ONE_TUMOUR, settings, paths), CLONAL_ERROR_INPUT, words)

#endif
