/* Sums and random draws depend on the order of the samples. The methods therefore see them in an
 * order set by their contents, so that renaming samples changes no result. */
#ifndef CLONAL_FHMM_SAMPLE_ORDER_H
#define CLONAL_FHMM_SAMPLE_ORDER_H

#include "data/study.h"

/* Reorders the tumour's samples in place. places[i] is where the i-th sample by name went. */
clonal_status order_samples_by_content(struct tumour *tumour, size_t *places);

#endif
