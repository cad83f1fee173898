/* Each somatic site's clone, multiplicity and genotypes. */
#ifndef CLONAL_FHMM_SOMATIC_CALLS_H
#define CLONAL_FHMM_SOMATIC_CALLS_H

#include "fhmm/somatic/phylogeny.h"

/* Fills a solution's mutations and genotypes, and notes how they stand. The data's panel is whole.
 */
clonal_status calls_make(const struct data *data, const struct mixture *mixture,
                         const struct phylogeny *phylogeny, struct solution *solution);

#endif
