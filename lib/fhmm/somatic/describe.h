/* A fit to somatic sites, as a solution. */
#ifndef CLONAL_FHMM_SOMATIC_DESCRIBE_H
#define CLONAL_FHMM_SOMATIC_DESCRIBE_H

#include "fhmm/somatic/fit.h"

/* Both fill a solution that has been begun with the fit's clones. */

/* The tree and its prevalences, their errors, and the rival trees. */
clonal_status describe_clones(struct somatic_fit *fit, struct solution *solution);

/* The clusters' cell fractions, and every site's calls. */
clonal_status describe_mutations(struct somatic_fit *fit, struct solution *solution);

#endif
