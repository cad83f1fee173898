/* The uncertainty of a proportion. */
#ifndef CLONAL_HINTRA_INTERVAL_H
#define CLONAL_HINTRA_INTERVAL_H

#include "numeric/simd.h"

struct interval {
    double low, high;
};

/* Wilson's 95% interval for a proportion seen in this many trials. */
static inline struct interval proportion_interval(double proportion, double trials)
{
    const double z = 1.959964, p = clamp(proportion, 0, 1);
    const double centre = (trials * p + z * z / 2) / (trials + z * z);
    const double reach = z * sqrt(trials * p * (1 - p) + z * z / 4) / (trials + z * z);
    return (struct interval){clamp(centre - reach, 0, p), clamp(centre + reach, p, 1)};
}

#endif
