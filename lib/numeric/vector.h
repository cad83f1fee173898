/* Whole-array kernels that every method shares. An output may be the same array as an input. */
#ifndef CLONAL_NUMERIC_VECTOR_H
#define CLONAL_NUMERIC_VECTOR_H

#include "numeric/simd.h"

#include <stddef.h>

double vector_sum(enum isa isa, size_t n, const double *x);
double vector_dot(enum isa isa, size_t n, const double *x, const double *y);

/* -INFINITY for an empty array. */
double vector_max(enum isa isa, size_t n, const double *x);

/* The first largest item. */
size_t vector_argmax(size_t n, const double *x);

/* x *= by */
void vector_scale(enum isa isa, size_t n, double by, double *x);

/* y += by * x */
void vector_add_scaled(enum isa isa, size_t n, double by, const double *x, double *y);

/* out = exp(x - shift), never below exp(EXP_FLOOR). Returns the sum. */
double vector_exp(enum isa isa, size_t n, const double *x, double shift, double *out);

void vector_log(enum isa isa, size_t n, const double *x, double *out);

/* Turns log weights into probabilities in place, and returns the log of their sum. */
double vector_softmax(enum isa isa, size_t n, double *x);

#endif
