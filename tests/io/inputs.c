#include "io/inputs.h"

#include "base/file.h"

#include <htslib/hts_log.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

const char *tabbed_file(const char *name, const char *contents)
{
    char *copy = strdup(contents);
    for (char *space = strchr(copy, ' '); space; space = strchr(space, ' '))
        *space = '\t';
    const char *path = scratch_file(name, copy);
    free(copy);
    return path;
}

const char *gzipped_file(const char *name, const char *contents)
{
    gzFile file = gzopen(scratch_path(name), "wb");
    ck_assert_int_ge(gzputs(file, contents), 0);
    ck_assert_int_eq(gzclose(file), Z_OK);
    return scratch_path(name);
}

const char *truncated_file(const char *name, const char *path, size_t bytes_lost)
{
    struct buffer whole = {0};
    ASSERT_OK(file_read(path, SIZE_MAX, &whole));
    ASSERT_OK(file_fill(scratch_path(name), fill_with_bytes,
                        &(struct bytes){whole.bytes, whole.size - bytes_lost}));
    buffer_release(&whole);
    return scratch_path(name);
}

static clonal_status read_all(clonal_dataset **dataset, const char *settings,
                              const char *const *paths)
{
    hts_set_log_level(HTS_LOG_OFF); /* The small VCFs here declare few of their fields. */
    clonal_model *model = model_with(settings);
    clonal_status status = clonal_dataset_init(dataset, model);
    clonal_model_finalize(model);
    for (; status == CLONAL_OK && *paths; paths++)
        status = clonal_dataset_read(*dataset, *paths);
    return status;
}

clonal_dataset *dataset_of(const char *settings, const char *const *paths)
{
    clonal_dataset *dataset;
    ASSERT_OK(read_all(&dataset, settings, paths));
    return dataset;
}

clonal_status study_of(struct study *study, enum study_purpose purpose, const char *settings,
                       const char *const *paths)
{
    clonal_dataset *dataset;
    *study = (struct study){0};
    clonal_status status = read_all(&dataset, settings, paths);
    if (status == CLONAL_OK)
        status = study_build(study, dataset, purpose);
    clonal_dataset_finalize(dataset);
    return status;
}

clonal_status try_study(enum study_purpose purpose, const char *settings, const char *const *paths)
{
    struct study study;
    const clonal_status status = study_of(&study, purpose, settings, paths);
    study_release(&study);
    return status;
}

const char *note_of(const struct study *study, const char *key)
{
    for (size_t i = 0; i < study->note_count; i++)
        if (strcmp(study->notes[i].key, key) == 0)
            return study->notes[i].value;
    return "";
}

static void add_cell(struct buffer *out, const clonal_table *table, const char *column, size_t row)
{
    const clonal_type type = clonal_table_column_type(table, column);
    ck_assert_int_ne(type, CLONAL_TYPE_NONE);
    if (type == CLONAL_TYPE_TEXT && clonal_table_text(table, column, row))
        buffer_add_text(out, clonal_table_text(table, column, row));
    else if (type == CLONAL_TYPE_INTEGER && clonal_table_integers(table, column)[row] != INT64_MIN)
        buffer_printf(out, "%lld", (long long)clonal_table_integers(table, column)[row]);
    else if (type == CLONAL_TYPE_REAL && !isnan(clonal_table_reals(table, column)[row]))
        buffer_printf(out, "%.3g", clonal_table_reals(table, column)[row]);
    else
        buffer_add_text(out, "-");
}

void expect_columns(const clonal_dataset *dataset, const char *name, const char *columns,
                    const char *wanted, const char *file, int line)
{
    clonal_table *table;
    expect_status(clonal_dataset_table(dataset, name, &table), CLONAL_OK, "", file, line);
    struct buffer got = {0};
    buffer_add_text(&got, "");
    for (size_t row = 0; row < clonal_table_row_count(table); row++) {
        char column[32];
        int used;
        for (const char *at = columns; sscanf(at, "%31s%n", column, &used) == 1; at += used) {
            buffer_add_text(&got, at > columns ? " " : row > 0 ? "; " : "");
            add_cell(&got, table, column, row);
        }
    }
    ck_assert_msg(strcmp(got.bytes, wanted) == 0, "%s:%d: wanted \"%s\", got \"%.1000s\"", file,
                  line, wanted, got.bytes);
    buffer_release(&got);
    clonal_table_finalize(table);
}

void expect_read(const char *settings, const char *const *paths, const char *table,
                 const char *columns, const char *wanted, const char *file, int line)
{
    clonal_dataset *dataset;
    expect_status(read_all(&dataset, settings, paths), CLONAL_OK, "", file, line);
    expect_columns(dataset, table, columns, wanted, file, line);
    clonal_dataset_finalize(dataset);
}
