/* Minimisation of a smooth function of many variables by limited-memory BFGS (Nocedal 1980). */
#ifndef CLONAL_NUMERIC_LBFGS_H
#define CLONAL_NUMERIC_LBFGS_H

#include "base/archive.h"
#include "base/memory.h"
#include "numeric/simd.h"

enum { LBFGS_HISTORY = 6 }; /* More costs memory and gains little. */

typedef clonal_status lbfgs_loss(void *context, const double *x, double *loss, double *gradient);

/* A search that can be taken a few evaluations at a time. */
struct lbfgs {
    struct pool pool;
    enum isa isa;
    size_t size;
    double *curvature; /* The caller's positive guess at the Hessian's diagonal. */
    bool converged;
    size_t stored; /* Pair k of the history is at k % LBFGS_HISTORY. */
    double scale, inverse_dots[LBFGS_HISTORY];
    double *moves[LBFGS_HISTORY], *changes[LBFGS_HISTORY];
    double *gradient, *direction, *next, *next_gradient;
};

/* Fill the curvature next. Release the search even on failure. */
clonal_status lbfgs_init(struct lbfgs *search, enum isa isa, size_t size);

/* Moves x downhill, never raising the loss, until the loss is expected to fall by less than the
 * tolerance or the evaluations are spent. The last evaluation is at the x returned. */
clonal_status lbfgs_run(struct lbfgs *search, lbfgs_loss *loss, void *context, size_t evaluations,
                        double tolerance, double *x);
void lbfgs_transfer(struct lbfgs *search, struct archive *archive);

/* Leaves the search zeroed. */
void lbfgs_release(struct lbfgs *search);

#endif
