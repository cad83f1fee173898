/* The setting `regions`: a BED file of named genes or arms. */
#ifndef CLONAL_SAMPLER_REGIONS_H
#define CLONAL_SAMPLER_REGIONS_H

#include "method/genome.h"

/* In the order of the file. Lines of one name and contig, such as a gene's exons, are one region.
 */
struct regions {
    size_t count;
    struct region *region;
};

/* Leaves zeroed regions empty if the path is. */
clonal_status regions_read(struct regions *regions, const char *path, const struct study *study,
                           struct pool *pool);

#endif
