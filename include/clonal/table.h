/* Tables of named, typed columns: every result, and the way in for a host's own arrays. */
#ifndef CLONAL_TABLE_H
#define CLONAL_TABLE_H

#include <clonal/status.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clonal_table clonal_table;

typedef enum clonal_type {
    CLONAL_TYPE_NONE = 0,    /* No such column. */
    CLONAL_TYPE_INTEGER = 1, /* int64_t; a missing value is INT64_MIN. */
    CLONAL_TYPE_REAL = 2,    /* double; a missing value is NaN. */
    CLONAL_TYPE_TEXT = 3     /* UTF-8; a missing value is NULL, or the code -1. */
} clonal_type;

/* Makes a table of `rows` rows and no columns yet. The caller finalizes it. Fails only for want of
 * memory. Any thread. */
CLONAL_API clonal_status clonal_table_init(clonal_table **table, size_t rows);

/* Releases a table; accepts NULL. Never fails. No other thread may be using it. */
CLONAL_API void clonal_table_finalize(clonal_table *table);

/* Adds a column, copying one value for each row. A name already in use is CLONAL_ERROR_ARGUMENT.
 * On failure the table is unchanged. Needs sole use of the table. */
CLONAL_API clonal_status clonal_table_add_integers(clonal_table *table, const char *column,
                                                   const int64_t *values);

/* As clonal_table_add_integers, for real numbers. */
CLONAL_API clonal_status clonal_table_add_reals(clonal_table *table, const char *column,
                                                const double *values);

/* As clonal_table_add_integers, for strings. */
CLONAL_API clonal_status clonal_table_add_texts(clonal_table *table, const char *column,
                                                const char *const *values);

/* As clonal_table_add_texts, in bulk. `levels` is `size` bytes of strings, each ended by a NUL,
 * and each row's code is the index of its string. A code out of range is CLONAL_ERROR_ARGUMENT. */
CLONAL_API clonal_status clonal_table_add_codes(clonal_table *table, const char *column,
                                                const int32_t *codes, const char *levels,
                                                size_t size);

/* The number of rows, or 0 for a NULL table. Threads may share the table. */
CLONAL_API size_t clonal_table_row_count(const clonal_table *table);

/* The number of columns, or 0 for a NULL table. Threads may share the table. */
CLONAL_API size_t clonal_table_column_count(const clonal_table *table);

/* A column's name, or NULL for a bad index. The table owns it. Threads may share the table. */
CLONAL_API const char *clonal_table_column_name(const clonal_table *table, size_t index);

/* A column's type, or CLONAL_TYPE_NONE for an unknown name. Threads may share the table. */
CLONAL_API clonal_type clonal_table_column_type(const clonal_table *table, const char *column);

/* A column's values, one for each row, or NULL for an unknown name or another type. The table owns
 * them until it is finalized. Threads may share the table. */
CLONAL_API const int64_t *clonal_table_integers(const clonal_table *table, const char *column);

/* As clonal_table_integers, for a real column. */
CLONAL_API const double *clonal_table_reals(const clonal_table *table, const char *column);

/* As clonal_table_integers, for a text column: each row's index into clonal_table_levels. */
CLONAL_API const int32_t *clonal_table_codes(const clonal_table *table, const char *column);

/* As clonal_table_integers: a text column's distinct strings, each ended by a NUL, in `*size`
 * bytes. */
CLONAL_API const char *clonal_table_levels(const clonal_table *table, const char *column,
                                           size_t *size);

/* One cell of a text column. NULL if it is missing, and for a bad column or row. The table owns
 * the text until it is finalized. Threads may share the table. */
CLONAL_API const char *clonal_table_text(const clonal_table *table, const char *column, size_t row);

/* Writes the table as tab-separated text. The file appears whole or not at all, and an earlier
 * file survives CLONAL_ERROR_FILE. Threads may share the table. */
CLONAL_API clonal_status clonal_table_write(const clonal_table *table, const char *path);

/* The table's first rows for a person, or NULL for a NULL table. The library owns the text until
 * the calling thread's next `_dump`. Threads may share the table. */
CLONAL_API const char *clonal_table_dump(const clonal_table *table);

/* Makes a result folder and its parents, and checks that it can be written, so that a host learns
 * of CLONAL_ERROR_FILE before a long fit. Files already there are left alone. Any thread. */
CLONAL_API clonal_status clonal_folder_prepare(const char *path);

#ifdef __cplusplus
}
#endif

#endif
