/* The original Hintra program's input: a line for each sample in each of three files. */
#include "base/memory.h"
#include "io/reader.h"

#include <stdlib.h>

/* Numbers in rows of equal length. */
struct matrix {
    int32_t *cells;
    size_t count, capacity;
};

static void read_row(struct matrix *matrix, struct cursor *cursor, struct span line, size_t columns,
                     int64_t least, int64_t most)
{
    size_t column = 0;
    for (size_t start = 0, end = 0; end <= line.length && cursor->status == CLONAL_OK; end++) {
        if (end < line.length && line.text[end] != ' ' && line.text[end] != '\t')
            continue;
        const struct span cell = {line.text + start, end - start};
        start = end + 1;
        int64_t value;
        if (cell.length == 0 || ++column > columns)
            continue;
        if (!text_to_integer(cell.text, cell.length, &value) || value < least || value > most)
            cursor_fail(cursor, CLONAL_ERROR_INPUT,
                        "column %zu: '%.*s' is not a whole number from %lld to %lld", column,
                        (int)lesser((double)cell.length, TEXT_NUMBER_SIZE), cell.text,
                        (long long)least, (long long)most);
        else if (cursor_check(cursor, memory_reserve(&matrix->cells, &matrix->capacity,
                                                     matrix->count + 1, sizeof *matrix->cells)))
            matrix->cells[matrix->count++] = (int32_t)value;
    }
    if (column != 0 && column != columns)
        cursor_fail(cursor, CLONAL_ERROR_INPUT, "it has %zu numbers, where %zu are expected",
                    column, columns);
}

static clonal_status read_matrix(struct matrix *matrix, const char *prefix, const char *suffix,
                                 size_t rows, size_t columns, int64_t least, int64_t most)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s.%s", prefix, suffix);
    struct cursor cursor = {path.bytes, "line", 0, buffer_status(&path)};
    struct stream stream = {0};
    struct span line;
    if (cursor.status == CLONAL_OK && stream_open(&stream, &cursor, path.bytes))
        while (matrix->count <= rows * columns && cursor.status == CLONAL_OK &&
               stream_line(&stream, &line))
            read_row(matrix, &cursor, line, columns, least, most);
    if (matrix->count != rows * columns)
        cursor_fail(&cursor, CLONAL_ERROR_INPUT, "the file has %s lines than the %zu samples",
                    matrix->count < rows * columns ? "fewer" : "more", rows);
    stream_close(&stream);
    buffer_release(&path);
    return matrix->cells || cursor.status != CLONAL_OK ? cursor.status : CLONAL_ERROR_INPUT;
}

static void put_name(clonal_table *table, size_t number)
{
    char name[TEXT_NUMBER_SIZE + 1];
    *text_from_integer(name, (int64_t)number) = '\0';
    table_put_text(table, name);
}

/* A tumour's rows are for the genes with a variant read in any of its samples. The first gene is
 * always there, so that a tumour with no mutation is too. */
static clonal_status join_matrices(const int32_t *tumours, const int32_t *ref, const int32_t *alt,
                                   size_t samples, size_t genes, clonal_table **table)
{
    bool *mutated = memory_zeroed(samples * genes, sizeof *mutated);
    if (!mutated)
        return CLONAL_ERROR_MEMORY;
    for (size_t cell = 0; cell < samples * genes; cell++)
        mutated[(size_t)(tumours[cell / genes] - 1) * genes + cell % genes] |= alt[cell] > 0;
    clonal_table *rows =
        table_begin("tumour_id:t sample_id:t gene:t ref_counts:i alt_counts:i", samples);
    for (size_t sample = 0; sample < samples; sample++)
        for (size_t gene = 0; gene < genes; gene++) {
            if (gene > 0 && !mutated[(size_t)(tumours[sample] - 1) * genes + gene])
                continue;
            put_name(rows, (size_t)tumours[sample]);
            put_name(rows, sample + 1);
            put_name(rows, gene + 1);
            table_put_integer(rows, ref[sample * genes + gene]);
            table_put_integer(rows, alt[sample * genes + gene]);
        }
    free(mutated);
    return table_finish(rows, table);
}

clonal_status clonal_dataset_read_matrices(clonal_dataset *dataset, const char *prefix,
                                           size_t samples, size_t genes)
{
    if (is_null(dataset) || is_null(prefix))
        return CLONAL_ERROR_ARGUMENT;
    if (samples == 0 || genes == 0)
        return error_raise(CLONAL_ERROR_ARGUMENT, "the matrices need a sample and a gene");
    const int64_t limit = model_settings(dataset->model)->max_rows;
    if (samples > (size_t)limit / genes || samples > INT32_MAX)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "%zu samples of %zu genes pass the limit of %lld cells, which the "
                           "setting 'max-rows' can raise",
                           samples, genes, (long long)limit);
    struct matrix tumours = {0}, ref = {0}, alt = {0};
    clonal_table *table = NULL;
    clonal_status status = read_matrix(&ref, prefix, "Rcounts", samples, genes, 0, MAX_READS);
    if (status == CLONAL_OK)
        status = read_matrix(&alt, prefix, "Vcounts", samples, genes, 0, MAX_READS);
    if (status == CLONAL_OK)
        status = read_matrix(&tumours, prefix, "Tids", samples, 1, 1, (int64_t)samples);
    if (status == CLONAL_OK)
        status = join_matrices(tumours.cells, ref.cells, alt.cells, samples, genes, &table);
    if (status == CLONAL_OK)
        status = clonal_dataset_add_table(dataset, table);
    clonal_table_finalize(table);
    free(tumours.cells);
    free(ref.cells);
    free(alt.cells);
    return status;
}
