/* The uncertainty of a probability vector, from the curvature of its loss (Laplace's method). */
#ifndef CLONAL_NUMERIC_CURVATURE_H
#define CLONAL_NUMERIC_CURVATURE_H

#include "numeric/simplex.h"

#include <clonal/status.h>

/* Fills the n x n covariance of phi, for a loss that is a negative log-likelihood near its minimum.
 * Where the loss is flat or curves down, the result is about that of a uniform prior. */
clonal_status curvature_covariance(size_t n, const double *phi, simplex_loss *loss, void *context,
                                   double *covariance);

#endif
