/* Copies from the log ratios at somatic sites, for want of anything better. */
#ifndef CLONAL_FHMM_SOMATIC_LOG_RATIOS_H
#define CLONAL_FHMM_SOMATIC_LOG_RATIOS_H

#include "data/study.h"

/* Sets *copies to the mean copies over all cells at [site * samples + sample], NaN where unknown,
 * or to NULL if no site has a log ratio. The caller frees it. A sample's median log ratio is taken
 * to mean two copies. */
clonal_status log_ratios_to_copies(const struct sites *sites, size_t samples, float **copies);

#endif
