/* The scan of purity and ploidy, with one clone. The most telling sample is scanned on a grid, and
 * each other sample is then matched to the copies found there. */
#ifndef CLONAL_CLONES_COPY_NUMBER_SCAN_H
#define CLONAL_CLONES_COPY_NUMBER_SCAN_H

#include "clones/copy_number/measured.h"

/* Each ploidy tried gives so many peaks in purity. */
enum { SCAN_PLOIDIES = 8, SCAN_PEAKS = 2 };

struct scan *scan_take(struct pool *pool, const struct measured *measured);

/* Makes fits of the peaks at one of the ploidies, and returns how many there are. */
size_t scan_ploidy(struct scan *scan, size_t ploidy, struct fit fits[SCAN_PEAKS]);

#endif
