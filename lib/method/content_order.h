/* Sums and random draws depend on the order of samples and sites. The methods therefore take them
 * in an order set by their contents, so that renaming them changes no result. */
#ifndef CLONAL_METHOD_CONTENT_ORDER_H
#define CLONAL_METHOD_CONTENT_ORDER_H

#include "data/study.h"

/* Keeps, in place, the `count` samples that `order` lists. */
clonal_status select_samples(struct tumour *tumour, const size_t *order, size_t count);

/* Reorders the tumour's samples in place. places[i] is where the i-th sample by name went. */
clonal_status order_samples_by_content(struct tumour *tumour, size_t *places);

/* Samples are in order of the sum of this over their readings. */
uint64_t reading_content_key(const struct reading *reading);

/* A key to order sites by, from their counts in every sample. */
uint64_t site_content_key(const struct sites *sites, size_t site, size_t samples);

#endif
