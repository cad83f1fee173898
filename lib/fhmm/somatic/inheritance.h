/* Regions whose copy numbers come from the germline sites: what each clone inherits of a variant.
 */
#ifndef CLONAL_FHMM_SOMATIC_INHERITANCE_H
#define CLONAL_FHMM_SOMATIC_INHERITANCE_H

#include "fhmm/genome/related.h"
#include "fhmm/somatic/regions.h"

/* Remakes `regions` as `base` is, but for those whose part is a block. These take the block's
 * decoded state, and give each clone the doses that its own and its descendants' events allow. */
clonal_status inheritance_cast(struct regions *regions, const struct regions *base,
                               const struct related *related, const struct lineage *lineage);

#endif
