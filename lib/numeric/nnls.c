#include "numeric/nnls.h"

#include "numeric/matrix.h"
#include "numeric/simd.h"

#include <string.h>

/* Whole blocks are exchanged until that stalls this often; then single variables, which must end.
 */
enum { STALLS = 3, MOST_EXCHANGES = 40 };

bool nnls_factor(size_t n, const double *hessian, size_t count, const size_t *index, double *factor)
{
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j <= i; j++)
            factor[i * count + j] = hessian[index[i] * n + index[j]];
    return matrix_cholesky(count, factor);
}

static double slope_at(size_t n, const double *hessian, const double *slope, const double *x,
                       size_t i)
{
    double sum = slope[i];
#pragma omp simd reduction(+ : sum)
    for (size_t j = 0; j < n; j++)
        sum += hessian[i * n + j] * x[j];
    return sum;
}

/* The minimum with the bound variables at their bounds. */
static bool solve_free(size_t n, const double *hessian, const double *slope, const double *low,
                       const bool *bound, double *scratch, double *x)
{
    size_t index[NNLS_MAX_SIZE], count = 0;
    double right[NNLS_MAX_SIZE];
    for (size_t i = 0; i < n; i++) {
        x[i] = bound[i] ? low[i] : 0;
        index[count] = i;
        count += !bound[i];
    }
    for (size_t i = 0; i < count; i++)
        right[i] = -slope_at(n, hessian, slope, x, index[i]);
    if (!nnls_factor(n, hessian, count, index, scratch))
        return false;
    matrix_cholesky_solve(count, scratch, right);
    for (size_t i = 0; i < count; i++)
        x[index[i]] = right[i];
    return true;
}

void nnls_solve(size_t n, const double *hessian, const double *slope, const double *low,
                double *scratch, double *x)
{
    bool bound[NNLS_MAX_SIZE];
    for (size_t i = 0; i < n; i++)
        bound[i] = low[i] == 0 && slope[i] >= 0;
    size_t fewest = n + 1, stalls = 0;
    for (int exchange = 0; exchange < MOST_EXCHANGES && fewest > 0; exchange++) {
        if (!solve_free(n, hessian, slope, low, bound, scratch, x)) {
            memset(x, 0, n * sizeof *x);
            return;
        }
        size_t wrong[NNLS_MAX_SIZE], count = 0;
        for (size_t i = 0; i < n; i++)
            if (bound[i] ? slope_at(n, hessian, slope, x, i) < -1e-6 : x[i] < low[i] - 1e-12)
                wrong[count++] = i;
        stalls = count < fewest ? 0 : stalls + 1;
        fewest = count < fewest ? count : fewest;
        for (size_t j = stalls > STALLS ? count - 1 : 0; j < count; j++)
            bound[wrong[j]] ^= true;
    }
    for (size_t i = 0; i < n; i++)
        x[i] = greater(x[i], low[i]);
}
