#include "data/table.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static size_t cell_size(clonal_type type)
{
    return type == CLONAL_TYPE_TEXT ? sizeof(int32_t) : sizeof(int64_t);
}

static void release_column(struct column *column)
{
    free(column->name);
    free(column->cells);
    names_release(&column->levels);
}

static const struct column *find_column(const clonal_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    return NULL;
}

/* Adds a column of zeros. */
static clonal_status add_column(clonal_table *table, const char *name, clonal_type type,
                                struct column **added)
{
    if (find_column(table, name))
        return error_raise(CLONAL_ERROR_ARGUMENT, "the table already has a column '%s'", name);
    struct column column = {.name = memory_copy_text(name), .type = type};
    column.cells = memory_zeroed(table->row_capacity, cell_size(type));
    if (!column.name || !column.cells ||
        memory_reserve(&table->columns, &table->column_capacity, table->column_count + 1,
                       sizeof column) != CLONAL_OK) {
        release_column(&column);
        return CLONAL_ERROR_MEMORY;
    }
    *added = &table->columns[table->column_count++];
    **added = column;
    return CLONAL_OK;
}

static clonal_status keep_last_column_if(clonal_table *table, clonal_status status)
{
    if (status != CLONAL_OK)
        release_column(&table->columns[--table->column_count]);
    return status;
}

/* Results repeat a name down many rows, so the row above is tried before the hash table. */
static clonal_status set_text(struct column *column, size_t row, const char *text)
{
    const int32_t above = row ? column->codes[row - 1] : -1;
    if (!text)
        column->codes[row] = -1;
    else if (above >= 0 && column->levels.starts &&
             strcmp(names_text(&column->levels, above), text) == 0)
        column->codes[row] = above;
    else if ((column->codes[row] = names_intern(&column->levels, text, strlen(text))) < 0)
        return CLONAL_ERROR_MEMORY;
    return CLONAL_OK;
}

clonal_status clonal_table_init(clonal_table **table, size_t rows)
{
    if (is_null(table))
        return CLONAL_ERROR_ARGUMENT;
    if (!(*table = memory_zeroed(1, sizeof **table)))
        return CLONAL_ERROR_MEMORY;
    (*table)->row_count = (*table)->row_capacity = rows;
    return CLONAL_OK;
}

void clonal_table_finalize(clonal_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < table->column_count; i++)
        release_column(&table->columns[i]);
    free(table->columns);
    free(table);
}

static clonal_status add_numbers(clonal_table *table, const char *name, clonal_type type,
                                 const void *values)
{
    struct column *added;
    const clonal_status status = add_column(table, name, type, &added);
    if (status == CLONAL_OK)
        memcpy(added->cells, values, table->row_count * cell_size(type));
    return status;
}

clonal_status clonal_table_add_integers(clonal_table *table, const char *column,
                                        const int64_t *values)
{
    if (is_null(table) || is_null(column) || is_null(values))
        return CLONAL_ERROR_ARGUMENT;
    return add_numbers(table, column, CLONAL_TYPE_INTEGER, values);
}

clonal_status clonal_table_add_reals(clonal_table *table, const char *column, const double *values)
{
    if (is_null(table) || is_null(column) || is_null(values))
        return CLONAL_ERROR_ARGUMENT;
    return add_numbers(table, column, CLONAL_TYPE_REAL, values);
}

clonal_status clonal_table_add_texts(clonal_table *table, const char *column,
                                     const char *const *values)
{
    if (is_null(table) || is_null(column) || is_null(values))
        return CLONAL_ERROR_ARGUMENT;
    struct column *added;
    clonal_status status = add_column(table, column, CLONAL_TYPE_TEXT, &added);
    if (status != CLONAL_OK)
        return status;
    for (size_t row = 0; status == CLONAL_OK && row < table->row_count; row++)
        status = set_text(added, row, values[row]);
    return keep_last_column_if(table, status);
}

/* The host's levels may repeat, so its codes are translated to ours. */
static clonal_status translate_codes(struct column *column, size_t rows, const int32_t *codes,
                                     const char *levels, size_t size)
{
    int32_t *ours = NULL;
    size_t count = 0, capacity = 0;
    clonal_status status = CLONAL_OK;
    for (size_t at = 0, length; status == CLONAL_OK && at < size; at += length + 1) {
        length = strlen(levels + at);
        status = memory_reserve(&ours, &capacity, count + 1, sizeof *ours);
        if (status == CLONAL_OK &&
            (ours[count++] = names_intern(&column->levels, levels + at, length)) < 0)
            status = CLONAL_ERROR_MEMORY;
    }
    for (size_t row = 0; status == CLONAL_OK && row < rows; row++)
        if (codes[row] == -1)
            column->codes[row] = -1;
        else if (codes[row] >= 0 && (size_t)codes[row] < count)
            column->codes[row] = ours[codes[row]];
        else
            status = error_raise(CLONAL_ERROR_ARGUMENT,
                                 "column '%s', row %zu: code %d is not one of the %zu levels",
                                 column->name, row + 1, codes[row], count);
    free(ours);
    return status;
}

clonal_status clonal_table_add_codes(clonal_table *table, const char *column, const int32_t *codes,
                                     const char *levels, size_t size)
{
    if (is_null(table) || is_null(column) || is_null(codes) || is_null(levels))
        return CLONAL_ERROR_ARGUMENT;
    if (size && levels[size - 1] != '\0')
        return error_raise(CLONAL_ERROR_ARGUMENT, "column '%s': the levels must end with a NUL",
                           column);
    struct column *added;
    const clonal_status status = add_column(table, column, CLONAL_TYPE_TEXT, &added);
    if (status != CLONAL_OK)
        return status;
    return keep_last_column_if(table,
                               translate_codes(added, table->row_count, codes, levels, size));
}

size_t clonal_table_row_count(const clonal_table *table)
{
    return is_null(table) ? 0 : table->row_count;
}

size_t clonal_table_column_count(const clonal_table *table)
{
    return is_null(table) ? 0 : table->column_count;
}

const char *clonal_table_column_name(const clonal_table *table, size_t index)
{
    if (is_null(table) || is_outside(index, table->column_count))
        return NULL;
    return table->columns[index].name;
}

/* The column, or NULL with an error. CLONAL_TYPE_NONE accepts any type. */
static const struct column *typed_column(const clonal_table *table, const char *column,
                                         clonal_type type)
{
    static const char *const TYPES[] = {"", "integer ", "real ", "text "};
    if (is_null(table) || is_null(column))
        return NULL;
    const struct column *found = find_column(table, column);
    if (found && (type == CLONAL_TYPE_NONE || found->type == type))
        return found;
    error_record(CLONAL_ERROR_ARGUMENT, "the table has no %scolumn '%s'", TYPES[type], column);
    return NULL;
}

static const void *typed_cells(const clonal_table *table, const char *column, clonal_type type)
{
    const struct column *found = typed_column(table, column, type);
    return found ? found->cells : NULL;
}

clonal_type clonal_table_column_type(const clonal_table *table, const char *column)
{
    const struct column *found = typed_column(table, column, CLONAL_TYPE_NONE);
    return found ? found->type : CLONAL_TYPE_NONE;
}

const int64_t *clonal_table_integers(const clonal_table *table, const char *column)
{
    return typed_cells(table, column, CLONAL_TYPE_INTEGER);
}

const double *clonal_table_reals(const clonal_table *table, const char *column)
{
    return typed_cells(table, column, CLONAL_TYPE_REAL);
}

const int32_t *clonal_table_codes(const clonal_table *table, const char *column)
{
    return typed_cells(table, column, CLONAL_TYPE_TEXT);
}

const char *clonal_table_levels(const clonal_table *table, const char *column, size_t *size)
{
    if (is_null(size))
        return NULL;
    const struct column *found = typed_column(table, column, CLONAL_TYPE_TEXT);
    *size = found ? found->levels.text.size : 0;
    return !found ? NULL : *size ? found->levels.text.bytes : "";
}

const char *clonal_table_text(const clonal_table *table, const char *column, size_t row)
{
    const struct column *found = typed_column(table, column, CLONAL_TYPE_TEXT);
    if (!found || is_outside(row, table->row_count) || found->codes[row] < 0)
        return NULL;
    return names_text(&found->levels, found->codes[row]);
}

clonal_table *table_begin(const char *layout, size_t rows)
{
    clonal_table *table;
    if (clonal_table_init(&table, rows ? rows : 1) != CLONAL_OK)
        return NULL;
    table->row_count = 0;
    for (const char *colon; !table->failed && (colon = strchr(layout, ':'));) {
        char name[64];
        text_format(name, sizeof name, "%.*s", (int)(colon - layout), layout);
        const clonal_type type = colon[1] == 'i'   ? CLONAL_TYPE_INTEGER
                                 : colon[1] == 'r' ? CLONAL_TYPE_REAL
                                                   : CLONAL_TYPE_TEXT;
        struct column *added;
        table->failed = add_column(table, name, type, &added) != CLONAL_OK;
        layout = colon + 2 + strspn(colon + 2, " ");
    }
    return table;
}

static void grow_rows(clonal_table *table)
{
    size_t capacity = 0;
    for (size_t i = 0; i < table->column_count && !table->failed; i++) {
        struct column *column = &table->columns[i];
        capacity = table->row_capacity;
        table->failed = memory_reserve(&column->cells, &capacity, table->row_count + 1,
                                       cell_size(column->type)) != CLONAL_OK;
    }
    table->row_capacity = capacity;
}

/* Moves to the next cell, which is in the last row of the column returned; NULL after a failure. */
static inline struct column *next_cell(clonal_table *table)
{
    if (table && !table->failed && table->cursor == 0 && table->row_count == table->row_capacity)
        grow_rows(table);
    if (!table || table->failed)
        return NULL;
    table->row_count += table->cursor == 0;
    struct column *column = &table->columns[table->cursor++];
    if (table->cursor == table->column_count)
        table->cursor = 0;
    return column;
}

void table_put_integer(clonal_table *table, int64_t value)
{
    struct column *column = next_cell(table);
    if (column)
        column->integers[table->row_count - 1] = value;
}

void table_put_real(clonal_table *table, double value)
{
    struct column *column = next_cell(table);
    if (column)
        column->reals[table->row_count - 1] = value;
}

void table_put_text(clonal_table *table, const char *text)
{
    struct column *column = next_cell(table);
    if (column)
        table->failed = set_text(column, table->row_count - 1, text) != CLONAL_OK;
}

clonal_status table_finish(clonal_table *table, clonal_table **out)
{
    *out = table && !table->failed ? table : NULL;
    if (*out)
        return CLONAL_OK;
    clonal_table_finalize(table);
    return CLONAL_ERROR_MEMORY;
}
