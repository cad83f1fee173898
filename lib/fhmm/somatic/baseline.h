/* Copy number as the germline sites measure it, before any clones explain it.
 *
 * The commonest level of the balanced blocks is the baseline, and is taken to mean two copies. If
 * it means more, every centre of a sample is out by the same factor, so the clusters still hold.
 */
#ifndef CLONAL_FHMM_SOMATIC_BASELINE_H
#define CLONAL_FHMM_SOMATIC_BASELINE_H

#include "fhmm/somatic/regions.h"
#include "segments/blocks.h"

/* Fills each sample's baseline level. */
void baseline_find(const struct blocks *blocks, double *baseline);

/* Remakes `regions` as `base` is, but for those whose part is a block: these take its measure. */
clonal_status baseline_cast(struct regions *regions, const struct regions *base,
                            const struct blocks *blocks, const double *baseline);

#endif
