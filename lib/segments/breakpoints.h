/* Breakpoints in the log ratios and BAFs of every sample at once, by binary segmentation. Errs
 * towards too many: a fit can give two segments one state, but never one segment two. */
#ifndef CLONAL_SEGMENTS_BREAKPOINTS_H
#define CLONAL_SEGMENTS_BREAKPOINTS_H

#include "segments/segmentation.h"

/* Adds to, moves and prunes the breakpoints among `count` sites from `first`. `breakpoint_width`
 * has an item for each of them: the segment's breakpoint width wherever one starts, and else zero.
 * Needs the sites' log ratios. */
clonal_status breakpoints_find(const struct segmentation *segmentation, size_t first, size_t count,
                               float *breakpoint_width);

#endif
