/* A tumour's segments, measured to the end. */
#ifndef CLONAL_TESTS_SEGMENTS_MEASURED_H
#define CLONAL_TESTS_SEGMENTS_MEASURED_H

#include "segments/segments.h"

/* Returns the status of the last step. */
clonal_status measure_all(struct segments *segments, const struct problem *problem);

/* The unit at a place, in one sample. */
const struct measurement *measured_at(const struct segments *segments, int32_t contig, int64_t pos,
                                      size_t sample);

/* d = |BAF - 1/2| there, in the first sample. */
double imbalance_at(const struct segments *segments, int32_t contig, int64_t pos);

#endif
