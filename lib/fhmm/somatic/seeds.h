/* New clusters for a mixture, at sites that it explains badly. */
#ifndef CLONAL_FHMM_SOMATIC_SEEDS_H
#define CLONAL_FHMM_SOMATIC_SEEDS_H

#include "fhmm/somatic/clustering.h"

/* Makes the first cluster of an empty mixture. */
void seeds_start(struct mixture *mixture, const struct data *data);

/* Adds `count` clusters, for which there must be room. The first `on_outliers` of them go on
 * outliers, among which a small clone may hide. */
clonal_status seeds_plant(struct mixture *mixture, const struct data *data, size_t count,
                          size_t on_outliers, struct rng *rng);

#endif
