/* Robust tools for values along the genome that are constant but for noise and a few steps. */
#ifndef CLONAL_SEGMENTS_SERIES_H
#define CLONAL_SEGMENTS_SERIES_H

#include <stddef.h>

/* The SD of the mean of `window` neighbours, from the differences between one such mean and the
 * next, less those that look like steps. Zero if there are too few. */
double series_spread(size_t n, const float *values, size_t window);

/* Draws each value to within `reach` of the median of the five about it. */
void series_winsorise(size_t n, float *values, double reach);

#endif
