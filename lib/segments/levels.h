/* Each site's level: the best measure of log2 of its total copies, up to an offset. */
#ifndef CLONAL_SEGMENTS_LEVELS_H
#define CLONAL_SEGMENTS_LEVELS_H

#include "segments/blocks.h"

/* Fills one sample's `site_level`, and its noise's spread, wave and depth weight. Called
 * `again` once the contigs have been cut, it improves the spread and the wave. */
clonal_status levels_measure(struct blocks *blocks, size_t sample, bool again);

/* Fills the level and its information in one block's evidence. Returns the log-likelihood of the
 * sites' levels about their mean. */
double levels_pool(struct blocks *blocks, size_t block, size_t sample);

#endif
