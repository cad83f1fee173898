/* Pools the segments of each chromosome into units, by agglomerative clustering. */
#ifndef CLONAL_SEGMENTS_UNITS_H
#define CLONAL_SEGMENTS_UNITS_H

#include "segments/segmentation.h"
#include "segments/segments.h"

/* Fills the spans, units, measurements and noise from finished segments. */
clonal_status units_make(struct segments *segments, const struct segmentation *segmentation);

#endif
