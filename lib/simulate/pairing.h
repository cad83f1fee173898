/* The assignment problem. */
#ifndef CLONAL_SIMULATE_PAIRING_H
#define CLONAL_SIMULATE_PAIRING_H

#include <stddef.h>

enum { PAIRING_MAX_SIZE = 255 };

/* The least total cost of giving each row of an n by n matrix its own column. Costs are finite. */
double pairing_least_cost(size_t n, const double *cost);

#endif
