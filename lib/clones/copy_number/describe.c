#include "clones/copy_number/describe.h"

double genome_ploidy(const struct expectation *expectation, size_t sample)
{
    const struct point *point = &expectation->point;
    const struct segments *segments = &point->evidence->segments;
    double sum = 0, length = 0;
    for (size_t u = 0; u < segments->unit_count; u++) {
        const struct shortlist *list = &expectation->shortlist[u];
        length += segments->unit[u].length;
        for (size_t j = 0; j < 2 * list->count; j++)
            sum += segments->unit[u].length * list->listed[j / 2].posterior *
                   state_tumour_copies(&list->listed[j / 2].state, list->real_copies, sample,
                                       point_x(point, sample), j % 2);
    }
    return sum / length / fit_purity(point->fit, sample);
}

void genome_describe(struct description *description)
{
    for (size_t s = 0; s < description->fit->samples; s++)
        description->solution->log_ratio_offset[s] = description->fit->sample[s].offset - 1;
}
