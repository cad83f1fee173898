/* Row-major matrix work on OpenBLAS, in tiles too small for it to start threads of its own. */
#ifndef CLONAL_NUMERIC_MATRIX_H
#define CLONAL_NUMERIC_MATRIX_H

#include <stdbool.h>
#include <stddef.h>

/* C (rows x columns) = A (rows x inner) B (inner x columns), or C += A B if `accumulate`. A
 * transposed operand is stored the other way round. A stride is the distance between stored rows,
 * and zero means that they are packed. */
struct product {
    size_t rows, columns, inner;
    bool transpose_a, transpose_b, accumulate;
    size_t stride_a, stride_b, stride_c;
};

void matrix_multiply_floats(struct product shape, const float *a, const float *b, float *c);

/* Replaces the lower triangle of a symmetric matrix with L, where A = L L'. False unless A is
 * positive definite. */
bool matrix_cholesky(size_t n, double *a);

/* Fills the whole inverse of L L'. */
void matrix_cholesky_invert(size_t n, const double *factor, double *inverse);

/* Replaces b with the x for which L L' x = b. */
void matrix_cholesky_solve(size_t n, const double *factor, double *b);

#endif
