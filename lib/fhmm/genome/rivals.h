/* The report on related clones: the chosen fit, its rivals, and errors that span them. */
#ifndef CLONAL_FHMM_GENOME_RIVALS_H
#define CLONAL_FHMM_GENOME_RIVALS_H

#include "fhmm/genome/search.h"

/* Fills a zeroed solution. `chosen` stands in for the search's best: it has at least one clone, and
 * the host may have changed it. If `flat`, its prevalences are withheld. */
clonal_status rivals_report(const struct search *search, const struct lineage *chosen, bool flat,
                            struct solution *solution);

#endif
