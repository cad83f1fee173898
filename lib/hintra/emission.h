/* The components of the default read model's mixtures, as curves over the share x of all cells that
 * carry a variant. They depend on the data alone, so they can be mixed again as weights change. */
#ifndef CLONAL_HINTRA_EMISSION_H
#define CLONAL_HINTRA_EMISSION_H

#include "data/reading.h"
#include "hintra/profile.h"
#include "hintra/read_model.h"

enum { MAX_POINTS = 201 }; /* For the finest `delta`. */
enum { MAX_VAF_CURVES = LOCUS_MAX_MULTIPLICITIES + 4 };

/* `points` values of x, from 0 to `top`. */
struct axis {
    size_t points;
    double top;
};

/* One reading's likelihood under each precision and each distinct curve of VAF against x. */
struct emission {
    size_t curve_count;
    bool stated;                               /* It has a copy number. */
    float shares[MAX_VAF_CURVES][COPY_STATES]; /* P(curve | state) */
    double *values;                            /* At [precision][curve][point]; the largest is 1. */
    double log_scale, floor;
};

/* The lowest top that loses nothing of these nodes, so that impure samples keep their resolution.
 */
double emission_top(const struct profile *profile, size_t nodes, size_t sample);

clonal_status emission_init(struct emission *emission, const struct read_model *model,
                            const struct profile *profile, size_t site, size_t sample,
                            struct axis axis, struct pool *pool);

/* Writes the likelihood at each point, less the scale. */
void emission_mix(const struct emission *emission, const struct read_model *model, size_t gene,
                  size_t points, double *mixed);

/* Adds to the expected counts of the precisions and the copy states, given the posterior of x. */
void emission_count(const struct emission *emission, const struct read_model *model, size_t gene,
                    size_t points, const double *posterior, double *precisions, double *states);

/* Each law's mass at each point of the trunk's cell fraction, at [law][point]. The purity may be
 * NaN. */
void root_laws_tabulate(double purity, struct axis axis, double *masses);

#endif
