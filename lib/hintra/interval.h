/* The uncertainty of a proportion. */
#ifndef CLONAL_HINTRA_INTERVAL_H
#define CLONAL_HINTRA_INTERVAL_H

#include "numeric/simd.h"

#include <stddef.h>

#define Z_95 1.959964

struct interval {
    double low, high;
};

/* Wilson's 95% interval for a proportion seen in this many trials. */
static inline struct interval proportion_interval(double proportion, double trials)
{
    const double z = Z_95, p = clamp(proportion, 0, 1);
    const double centre = (trials * p + z * z / 2) / (trials + z * z);
    const double reach = z * sqrt(trials * p * (1 - p) + z * z / 4) / (trials + z * z);
    return (struct interval){clamp(centre - reach, 0, p), clamp(centre + reach, p, 1)};
}

static inline struct interval interval_around(struct interval interval, double estimate)
{
    return (struct interval){lesser(interval.low, estimate), greater(interval.high, estimate)};
}

/* One tumour's posterior probabilities of an outcome and of its opposite. The rest says nothing. */
struct vote {
    double yes, no;
};

/* (sum of yes + 1/2) / (sum of both + 1): the share that the votes' posteriors assume. */
double votes_share(const struct vote *votes, size_t count);

/* The central 95% in q of the product of yes q / p + no (1 - q) / (1 - p) + 1 - yes - no, where p
 * is that share. A tumour narrows it only as far as its own data decide. */
struct interval votes_interval(enum isa isa, const struct vote *votes, size_t count);

#endif
