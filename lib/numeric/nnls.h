/* A quadratic's minimum above lower bounds, by block principal pivoting (Judice and Pires 1994). */
#ifndef CLONAL_NUMERIC_NNLS_H
#define CLONAL_NUMERIC_NNLS_H

#include <stdbool.h>
#include <stddef.h>

enum { NNLS_MAX_SIZE = 384 };

/* Finds the x >= low that minimises x' H x / 2 + slope' x, for H positive definite. No bound is
 * above zero, and one may be -INFINITY. `scratch` holds n * n numbers. Where H is too nearly
 * singular to solve, x is zero. */
void nnls_solve(size_t n, const double *hessian, const double *slope, const double *low,
                double *scratch, double *x);

/* Fills `factor` with the Cholesky factor of the rows and columns of H that `index` lists. */
bool nnls_factor(size_t n, const double *hessian, size_t count, const size_t *index,
                 double *factor);

#endif
