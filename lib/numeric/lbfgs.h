/* Minimisation of a smooth function of many variables by limited-memory BFGS (Nocedal 1980). */
#ifndef CLONAL_NUMERIC_LBFGS_H
#define CLONAL_NUMERIC_LBFGS_H

#include "numeric/simd.h"

#include <clonal/status.h>
#include <stdbool.h>
#include <stddef.h>

typedef clonal_status lbfgs_loss(void *context, const double *x, double *loss, double *gradient);

struct lbfgs {
    enum isa isa;
    size_t size;
    lbfgs_loss *loss;
    void *context;
    const double *curvature; /* A positive guess at the Hessian's diagonal. */
    size_t evaluations;      /* The budget. A line search under way may overrun it. */
    double tolerance;        /* Stop once the loss is expected to fall by less than this. */
};

/* Moves x downhill, and never raises the loss. The last evaluation is at the x returned. */
clonal_status lbfgs_minimise(const struct lbfgs *problem, double *x, bool *converged);

#endif
