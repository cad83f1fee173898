#include "numeric/matrix.h"

#include <cblas.h>
#include <math.h>

/* OpenBLAS starts threads for a product of more multiplications than this, and its results then
 * vary with their number. */
enum { SINGLE_THREAD_WORK = 262144, TILE_EDGE = 64 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* As long an edge as the other two leave room for. */
static size_t stretch(size_t length, size_t other, size_t another)
{
    return least(length, SINGLE_THREAD_WORK / (other * (another ? another : 1)));
}

static void fill_strides(struct product *shape)
{
    const size_t inner = shape->inner ? shape->inner : 1;
    if (!shape->stride_a)
        shape->stride_a = shape->transpose_a ? shape->rows : inner;
    if (!shape->stride_b)
        shape->stride_b = shape->transpose_b ? inner : shape->columns;
    if (!shape->stride_c)
        shape->stride_c = shape->columns;
}

static enum CBLAS_TRANSPOSE layout(bool transposed)
{
    return transposed ? CblasTrans : CblasNoTrans;
}

void matrix_multiply_floats(struct product shape, const float *a, const float *b, float *c)
{
    if (!shape.rows || !shape.columns)
        return;
    fill_strides(&shape);
    size_t rows = least(shape.rows, TILE_EDGE), columns = least(shape.columns, TILE_EDGE);
    const size_t inner = stretch(shape.inner, rows, columns);
    columns = stretch(shape.columns, rows, inner);
    rows = stretch(shape.rows, columns, inner);
    for (size_t i = 0; i < shape.rows; i += rows)
        for (size_t j = 0; j < shape.columns; j += columns)
            for (size_t k = 0; k == 0 || k < shape.inner; k += inner ? inner : 1) {
                const size_t at_a =
                    shape.transpose_a ? k * shape.stride_a + i : i * shape.stride_a + k;
                const size_t at_b =
                    shape.transpose_b ? j * shape.stride_b + k : k * shape.stride_b + j;
                cblas_sgemm(CblasRowMajor, layout(shape.transpose_a), layout(shape.transpose_b),
                            (int)least(rows, shape.rows - i),
                            (int)least(columns, shape.columns - j),
                            (int)least(inner, shape.inner - k), 1, a + at_a, (int)shape.stride_a,
                            b + at_b, (int)shape.stride_b, shape.accumulate || k > 0,
                            c + i * shape.stride_c + j, (int)shape.stride_c);
            }
}

/* Built on ddot, which stays on one thread up to 10,000 items; dpotrf does only up to 63 rows. */
bool matrix_cholesky(size_t n, double *a)
{
    for (size_t i = 0; i < n; i++) {
        double *row = a + i * n;
        for (size_t j = 0; j < i; j++)
            row[j] = (row[j] - cblas_ddot((int)j, row, 1, a + j * n, 1)) / a[j * n + j];
        const double square = row[i] - cblas_ddot((int)i, row, 1, row, 1);
        if (!(square > 0))
            return false;
        row[i] = sqrt(square);
    }
    return true;
}

void matrix_cholesky_solve(size_t n, const double *factor, double *b)
{
    for (size_t i = 0; i < n; i++)
        b[i] = (b[i] - cblas_ddot((int)i, factor + i * n, 1, b, 1)) / factor[i * n + i];
    for (size_t i = n; i-- > 0;) {
        b[i] /= factor[i * n + i];
        cblas_daxpy((int)i, -b[i], factor + i * n, 1, b, 1);
    }
}
