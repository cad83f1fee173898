/* Sparse matrices of ones, stored by row. An entry that is listed twice counts twice. */
#ifndef CLONAL_NUMERIC_SPARSE_H
#define CLONAL_NUMERIC_SPARSE_H

#include <clonal/status.h>
#include <stddef.h>
#include <stdint.h>

/* Start from {0}. Row r has columns[r ? ends[r - 1] : 0] up to columns[ends[r] - 1]. */
struct sparse {
    size_t rows, entries, row_capacity, entry_capacity;
    uint32_t *ends;
    int32_t *columns;
};

/* Adds an entry to the row being built. CLONAL_ERROR_LIMIT past INT32_MAX entries. */
clonal_status sparse_add(struct sparse *matrix, int32_t column);
clonal_status sparse_end_row(struct sparse *matrix);

/* Fills a zeroed matrix, which is to be released even on failure. */
clonal_status sparse_transpose(const struct sparse *matrix, size_t columns,
                               struct sparse *transposed);

/* out = matrix x */
clonal_status sparse_multiply(const struct sparse *matrix, size_t threads, const double *x,
                              double *out);
void sparse_release(struct sparse *matrix);

#endif
