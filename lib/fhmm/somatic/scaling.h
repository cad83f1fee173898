/* The ways to read clusters that were found against the baseline as clones of a genome. */
#ifndef CLONAL_FHMM_SOMATIC_SCALING_H
#define CLONAL_FHMM_SOMATIC_SCALING_H

#include "fhmm/genome/lineage.h"
#include "fhmm/somatic/mixture.h"

/* The first takes its purity and offsets from the copy-number fit, which may be wrong where there
 * are many clones. In the others the baseline is two or four copies, and the founder is the highest
 * cluster or, should that be variants on two copies, the next. */
enum { SCALINGS = 5 };

struct unscaled {
    struct mixture clusters; /* The highest first. */
    double *baseline;
    const double *purity;              /* As given. */
    const struct lineage *copy_number; /* The best fit to the germline sites alone. */
};

/* Sets the mixture with its purity, and the lineage's ancestor and calibrations. False if this
 * scaling is impossible; the first never is. */
bool scaling_apply(const struct unscaled *unscaled, size_t scaling, struct mixture *mixture,
                   struct lineage *lineage);

#endif
