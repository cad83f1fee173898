/* The one list of positions along which a tumour is segmented: its SNPs, and the places where its
 * depth was read. Log ratios from two sources have two offsets, so each sample takes them from the
 * first that has any: its depth sites, its SNPs, its mutations. */
#ifndef CLONAL_SEGMENTS_LOCI_H
#define CLONAL_SEGMENTS_LOCI_H

#include "data/study.h"

/* Whether a sample has a log ratio at any of these sites that has a place. */
bool loci_have_ratios(const struct sites *sites, size_t samples, size_t sample);

/* A list in the pool, which may share the arrays of the tumour's germline sites; or NULL. */
struct sites *loci_gather(const struct tumour *tumour, struct pool *pool);

#endif
