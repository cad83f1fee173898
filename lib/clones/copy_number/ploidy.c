/* A fit's ploidy, and what the user and the callers say of it. */
#include "clones/copy_number/term.h"

double measured_ploidy(const struct measured *measured, const struct shortlist *lists,
                       size_t sample)
{
    const double *x = measured_x(measured, sample);
    double sum = 0, length = 0;
    for (size_t u = 0; u < measured->segments->unit_count; u++) {
        const double bases = measured->counted_only && measured->weight[u] == 0
                                 ? 0
                                 : measured->segments->unit[u].length;
        length += bases;
        for (size_t j = 0; bases > 0 && j < 2 * lists[u].count; j++)
            sum += bases * lists[u].listed[j / 2].posterior *
                   state_tumour_copies(&lists[u].listed[j / 2].state, lists[u].real_copies, sample,
                                       x, (int)(j % 2));
    }
    return sum / length / (1 - x[fit_normal(measured->fit)]);
}

/* The setting bounds the mean ploidy of the samples, weighted by purity. A caller's is a reading.
 */
double ploidy_log_likelihood(const struct measured *measured, const struct shortlist *lists)
{
    const struct problem *problem = measured->evidence->problem;
    const double *stated =
        measured->samples == measured->evidence->samples ? problem->tumour->ploidy : NULL;
    double total = 0, sum = 0, cells = 0;
    for (size_t s = 0; s < measured->samples; s++) {
        const double purity = 1 - measured_x(measured, s)[fit_normal(measured->fit)];
        const bool called = stated && stated[s] > 0;
        const double ploidy =
            called || problem->settings->ploidy > 0 ? measured_ploidy(measured, lists, s) : NAN;
        if (!(ploidy > 0 && purity > 0))
            continue;
        total -= called ? 1.5 * log1p(pow(log(ploidy / stated[s]) / PLOIDY_SD, 2) / 2) : 0;
        sum += purity * ploidy;
        cells += purity;
    }
    if (problem->settings->ploidy > 0 && cells > 0)
        total -= PLOIDY_PENALTY *
                 greater(fabs(log(sum / cells / problem->settings->ploidy)) - PLOIDY_SD, 0);
    return total;
}
