#include "numeric/sparse.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <stdlib.h>

enum { ROWS_PER_TASK = 256 }; /* A few microseconds of work. */

clonal_status sparse_add(struct sparse *matrix, int32_t column)
{
    if (matrix->entries == INT32_MAX)
        return error_raise(CLONAL_ERROR_LIMIT, "a matrix passes the limit of %d entries",
                           INT32_MAX);
    const clonal_status status = memory_reserve(&matrix->columns, &matrix->entry_capacity,
                                                matrix->entries + 1, sizeof *matrix->columns);
    if (status == CLONAL_OK)
        matrix->columns[matrix->entries++] = column;
    return status;
}

clonal_status sparse_end_row(struct sparse *matrix)
{
    const clonal_status status = memory_reserve(&matrix->ends, &matrix->row_capacity,
                                                matrix->rows + 1, sizeof *matrix->ends);
    if (status == CLONAL_OK)
        matrix->ends[matrix->rows++] = (uint32_t)matrix->entries;
    return status;
}

clonal_status sparse_transpose(const struct sparse *matrix, size_t columns,
                               struct sparse *transposed)
{
    uint32_t *cursors = transposed->ends = memory_zeroed(columns + 1, sizeof *cursors);
    transposed->columns = memory_zeroed(matrix->entries, sizeof *transposed->columns);
    if (!cursors || !transposed->columns)
        return CLONAL_ERROR_MEMORY;
    transposed->rows = transposed->row_capacity = columns;
    transposed->entries = transposed->entry_capacity = matrix->entries;
    /* A counting sort: each cursor runs from its row's start to its end. */
    for (size_t entry = 0; entry < matrix->entries; entry++)
        cursors[matrix->columns[entry] + 1]++;
    for (size_t column = 0; column < columns; column++)
        cursors[column + 1] += cursors[column];
    for (size_t row = 0, entry = 0; row < matrix->rows; row++)
        for (; entry < matrix->ends[row]; entry++)
            transposed->columns[cursors[matrix->columns[entry]]++] = (int32_t)row;
    return CLONAL_OK;
}

struct multiplication {
    const struct sparse *matrix;
    const double *x;
    double *out;
};

static clonal_status multiply_rows(void *context, size_t task, size_t worker)
{
    (void)worker;
    const struct multiplication *job = context;
    const struct sparse *matrix = job->matrix;
    const size_t first = task * ROWS_PER_TASK;
    size_t entry = first ? matrix->ends[first - 1] : 0;
    for (size_t row = first; row < matrix->rows && row < first + ROWS_PER_TASK; row++) {
        double sum = 0;
        for (; entry < matrix->ends[row]; entry++)
            sum += job->x[matrix->columns[entry]];
        job->out[row] = sum;
    }
    return CLONAL_OK;
}

clonal_status sparse_multiply(const struct sparse *matrix, size_t threads, const double *x,
                              double *out)
{
    struct multiplication job = {matrix, x, out};
    return parallel_for(threads, (matrix->rows + ROWS_PER_TASK - 1) / ROWS_PER_TASK, multiply_rows,
                        &job);
}

void sparse_release(struct sparse *matrix)
{
    free(matrix->ends);
    free(matrix->columns);
    *matrix = (struct sparse){0};
}
