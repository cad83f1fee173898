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

double ploidy_excess(const struct measured *measured, const struct shortlist *lists)
{
    const double wanted = measured->evidence->problem->settings->ploidy;
    double sum = 0, cells = 0;
    for (size_t s = 0; wanted > 0 && s < measured->samples; s++) {
        const double purity = 1 - measured_x(measured, s)[fit_normal(measured->fit)];
        sum += purity > 0 ? purity * measured_ploidy(measured, lists, s) : 0;
        cells += purity;
    }
    return sum > 0 ? greater(fabs(log(sum / cells / wanted)) - PLOIDY_SD, 0) : 0;
}

/* A caller's ploidy is a reading, which the scan of one sample does without. */
double ploidy_log_likelihood(const struct measured *measured, const struct shortlist *lists)
{
    const struct evidence *evidence = measured->evidence;
    const double *stated =
        measured->samples == evidence->samples ? evidence->problem->tumour->ploidy : NULL;
    double total = -PLOIDY_PENALTY * ploidy_excess(measured, lists);
    for (size_t s = 0; stated && s < measured->samples; s++) {
        const double ratio = stated[s] > 0 ? measured_ploidy(measured, lists, s) / stated[s] : NAN;
        if (ratio > 0 && isfinite(ratio))
            total -= 1.5 * log1p(pow(log(ratio) / PLOIDY_SD, 2) / 2);
    }
    return total;
}
