#include "numeric/matrix.h"

#include "base/machine.h"
#include "numeric/simd.h"

#include <cblas.h>
#include <stdint.h>
#include <string.h>

/* OpenBLAS starts threads for a product of more multiplications than this, and its results then
 * vary with their number. */
enum { SINGLE_THREAD_WORK = 262144, TILE_EDGE = 64 };

/* So that a strip of a tile fits the stack and the first-level cache. */
enum { LONGEST_SUM = 256 };

/* A block of sums that fits the vector registers. */
enum { LANES = 8, BLOCK_ROWS = 4, BLOCK_COLUMNS = 2 * LANES };
typedef float lanes
    __attribute__((vector_size(LANES * sizeof(float)), aligned(sizeof(float)), may_alias));

/* As long an edge as the other two leave room for. */
static size_t stretch(size_t length, size_t other, size_t another)
{
    return fewer(length, SINGLE_THREAD_WORK / (other * (another ? another : 1)));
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

static size_t index_a(const struct product *shape, size_t row, size_t k)
{
    return shape->transpose_a ? k * shape->stride_a + row : row * shape->stride_a + k;
}

static size_t index_b(const struct product *shape, size_t k, size_t column)
{
    return shape->transpose_b ? column * shape->stride_b + k : k * shape->stride_b + column;
}

/* Rows past the last repeat it, and are not stored. */
static SIMD_BODY void multiply_block(const struct product *tile, const float *a, size_t first,
                                     const float *strip, size_t width, float *c)
{
    const size_t height = fewer(BLOCK_ROWS, tile->rows - first), step = index_a(tile, 0, 1);
    const float *row[BLOCK_ROWS];
    lanes sum[BLOCK_ROWS][BLOCK_COLUMNS / LANES] = {{{0}}};
    for (size_t i = 0; i < BLOCK_ROWS; i++)
        row[i] = a + index_a(tile, first + fewer(i, height - 1), 0);
    for (size_t k = 0; k < tile->inner; k++, strip += BLOCK_COLUMNS)
#pragma GCC unroll 4
        for (size_t i = 0; i < BLOCK_ROWS; i++) {
            sum[i][0] += row[i][k * step] * *(const lanes *)strip;
            sum[i][1] += row[i][k * step] * *(const lanes *)(strip + LANES);
        }
    float sums[BLOCK_ROWS][BLOCK_COLUMNS];
    memcpy(sums, sum, sizeof sums);
    for (size_t i = 0; i < height; i++) {
        float *out = c + (first + i) * tile->stride_c;
        for (size_t j = 0; j < width; j++)
            out[j] = tile->accumulate ? out[j] + sums[i][j] : sums[i][j];
    }
}

static SIMD_BODY void multiply_unbuffered_body(const struct product *tile, const float *a,
                                               const float *b, float *c)
{
    float strip[LONGEST_SUM * BLOCK_COLUMNS];
    for (size_t first = 0; first < tile->columns; first += BLOCK_COLUMNS) {
        const size_t width = fewer(BLOCK_COLUMNS, tile->columns - first);
        for (size_t k = 0; k < tile->inner; k++)
            for (size_t j = 0; j < BLOCK_COLUMNS; j++)
                strip[k * BLOCK_COLUMNS + j] = j < width ? b[index_b(tile, k, first + j)] : 0;
        for (size_t i = 0; i < tile->rows; i += BLOCK_ROWS)
            multiply_block(tile, a, i, strip, width, c + first);
    }
}
static SIMD_KERNEL(multiply_unbuffered,
                   (const struct product *tile, const float *a, const float *b, float *c),
                   (tile, a, b, c))

/* OpenBLAS maps a buffer of 128 MB for each thread that calls sgemm, and spins for ever if it
 * cannot. So it is not called under a cap on address space. */
static void multiply_tile(const struct product *tile, bool capped, const float *a, const float *b,
                          float *c)
{
    if (capped)
        multiply_unbuffered(isa_detect(), tile, a, b, c);
    else
        cblas_sgemm(CblasRowMajor, layout(tile->transpose_a), layout(tile->transpose_b),
                    (int)tile->rows, (int)tile->columns, (int)tile->inner, 1, a,
                    (int)tile->stride_a, b, (int)tile->stride_b, tile->accumulate, c,
                    (int)tile->stride_c);
}

void matrix_multiply_floats(struct product shape, const float *a, const float *b, float *c)
{
    if (!shape.rows || !shape.columns)
        return;
    fill_strides(&shape);
    const bool capped = machine_address_cap() < SIZE_MAX;
    size_t rows = fewer(shape.rows, TILE_EDGE), columns = fewer(shape.columns, TILE_EDGE);
    const size_t inner = stretch(fewer(shape.inner, LONGEST_SUM), rows, columns);
    columns = stretch(shape.columns, rows, inner);
    rows = stretch(shape.rows, columns, inner);
    struct product tile = shape;
    for (size_t i = 0; i < shape.rows; i += rows)
        for (size_t j = 0; j < shape.columns; j += columns)
            for (size_t k = 0; k == 0 || k < shape.inner; k += inner ? inner : 1) {
                tile.rows = fewer(rows, shape.rows - i);
                tile.columns = fewer(columns, shape.columns - j);
                tile.inner = fewer(inner, shape.inner - k);
                tile.accumulate = shape.accumulate || k > 0;
                multiply_tile(&tile, capped, a + index_a(&shape, i, k), b + index_b(&shape, k, j),
                              c + i * shape.stride_c + j);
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

/* Row i of the inverse follows from the rows below it, since L' times the inverse is triangular. */
void matrix_cholesky_invert(size_t n, const double *factor, double *inverse)
{
    for (size_t i = n; i-- > 0;) {
        double *row = inverse + i * n;
        const double scale = 1 / factor[i * n + i];
        for (size_t j = i; j < n; j++)
            row[j] = j == i ? scale * scale : 0;
        for (size_t k = i + 1; k < n; k++) {
            const double weight = scale * factor[k * n + i];
#pragma omp simd
            for (size_t j = i + 1; j < n; j++)
                row[j] -= weight * inverse[k * n + j];
        }
        for (size_t k = i + 1; k < n; k++)
            row[i] -= scale * factor[k * n + i] * (inverse[k * n + i] = row[k]);
    }
}
