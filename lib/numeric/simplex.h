/* Minimisation over probability vectors by exponentiated gradient (HetFHMM, equation 9). */
#ifndef CLONAL_NUMERIC_SIMPLEX_H
#define CLONAL_NUMERIC_SIMPLEX_H

#include <stddef.h>

enum { SIMPLEX_MAX_SIZE = 384 };

/* No share falls below this, since a multiplicative update could never leave zero. */
#define SIMPLEX_FLOOR 1e-9

/* next_k is proportional to phi_k exp(-rate gradient_k). `next` may be `phi`. */
void simplex_eg_step(size_t n, const double *phi, const double *gradient, double rate,
                     double *next);

/* The loss at phi. Also fills `gradient`, unless that is NULL. */
typedef double simplex_loss(void *context, const double *phi, double *gradient);

/* One EG update that never raises the loss, which it returns. `rate` carries the learning rate
 * from call to call; start it at zero. */
double simplex_eg_update(size_t n, double *phi, double *rate, simplex_loss *loss, void *context);

#endif
