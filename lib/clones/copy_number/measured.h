/* The measured log ratios and allelic imbalances of the units as evidence. */
#ifndef CLONAL_CLONES_COPY_NUMBER_MEASURED_H
#define CLONAL_CLONES_COPY_NUMBER_MEASURED_H

#include "clones/point.h"

/* Lists each unit's best states in shortlists[unit], with their `log_weight` and the list's
 * `real_copies`, and then weighs them. */
void measured_shortlist(const struct point *point, struct shortlist *shortlists);

/* Renews the listed states' `log_prior`, and each list's `log_evidence`, for a fit that has moved.
 */
void measured_weigh(const struct point *point, struct shortlist *shortlists);

/* One measurement's part in the negative log-likelihood, as a function of its expected value u. */
struct measured_term {
    double loss, slope, information; /* By u. */
    double by_haplotype[2],
        by_offset; /* du by the mean copies over all cells, and by the offset. */
};

enum { MEASURED_TERMS = 2 };

/* Those of one unit in one state and sample, at that sample's coordinates. Returns their count. */
size_t measured_terms(const struct point *point, size_t unit, const struct state *state,
                      size_t sample, const double *x, struct measured_term *terms);

/* Updates the fit's noise and rates of events, from the listed states' `posterior`. */
void measured_learn(const struct point *point, const struct shortlist *shortlists, struct fit *fit);

/* The log prior of the doublings, and of the noise and rates with their Occam factors. */
double measured_log_prior(const struct point *point, const struct shortlist *shortlists);

#endif
