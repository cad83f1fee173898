/* GC correction: log ratios are regressed on a quadratic in GC content, within short stretches, so
 * that changes in copy number do not count. */
#ifndef CLONAL_SEGMENTS_GC_H
#define CLONAL_SEGMENTS_GC_H

#include "data/study.h"

/* Takes the fitted trend out of n log ratios, of which the i-th is at gc[site[i]]. Where the GC
 * content is NaN it is taken to be the mean. Returns the SD of what was taken out. */
double gc_correct(size_t n, float *log_ratio, const uint32_t *site, const float *gc);

/* Fills the GC content of the sites from `first` up to `end`, from an indexed FASTA file. */
clonal_status gc_read_reference(const char *path, const struct study *study,
                                const struct sites *sites, size_t first, size_t end);

#endif
