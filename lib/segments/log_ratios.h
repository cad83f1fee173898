/* Each site's log ratio: the best measure of log2 of its total copies, up to an offset. */
#ifndef CLONAL_SEGMENTS_LOG_RATIOS_H
#define CLONAL_SEGMENTS_LOG_RATIOS_H

#include "segments/segmentation.h"

/* Fills one sample's `site_log_ratio`, and its noise's spread, wave and depth weight. Called
 * `again` once the contigs have been segmented, it improves the spread and the wave. */
clonal_status log_ratios_measure(struct segmentation *segmentation, size_t sample, bool again);

/* Fills the log ratio and its information in one segment's summary. Returns the log-likelihood of
 * the sites' log ratios about their mean. */
double log_ratios_pool(struct segmentation *segmentation, size_t segment, size_t sample);

#endif
