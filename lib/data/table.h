/* The inside of a table, and building one a cell at a time. */
#ifndef CLONAL_DATA_TABLE_H
#define CLONAL_DATA_TABLE_H

#include "base/file.h"
#include "base/names.h"

#include <clonal/table.h>
#include <stdbool.h>

#define TABLE_MISSING INT64_MIN

struct column {
    char *name;
    clonal_type type;
    union {
        void *cells;
        int64_t *integers;
        double *reals;
        int32_t *codes;
    };
    struct names levels; /* Of a text column. */
};

struct clonal_table {
    struct column *columns;
    size_t column_count, column_capacity;
    size_t row_count, row_capacity;
    size_t cursor; /* The column that the next table_put fills. */
    bool failed;
};

/* Starts a table from a layout such as "sample_id:t clone:i prevalence:r", with room for `rows`
 * rows; it grows past that. Put cells row by row, then call table_finish. Failure sticks, and
 * every function here accepts the NULL that a failed table_begin returns. */
clonal_table *table_begin(const char *layout, size_t rows);
void table_put_integer(clonal_table *table, int64_t value);
void table_put_real(clonal_table *table, double value);
void table_put_text(clonal_table *table, const char *text);

/* Hands the table over, or releases it and returns CLONAL_ERROR_MEMORY. */
clonal_status table_finish(clonal_table *table, clonal_table **out);

/* The source for table_fill, which writes tab-separated text. */
struct table_source {
    const clonal_table *table;
    size_t threads;
};

file_filler table_fill;

#endif
