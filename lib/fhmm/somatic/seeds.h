/* New clusters for a mixture, at sites that it explains badly. */
#ifndef CLONAL_FHMM_SOMATIC_SEEDS_H
#define CLONAL_FHMM_SOMATIC_SEEDS_H

#include "fhmm/somatic/clustering.h"

/* Makes the first cluster of an empty mixture. */
void seeds_start(struct mixture *mixture, const struct data *data);

/* Adds this many clusters, for which there must be room. */
clonal_status seeds_plant(struct mixture *mixture, const struct data *data, size_t count,
                          struct rng *rng);

#endif
