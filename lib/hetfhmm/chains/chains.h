/* The paper's independent chains, fitted on segments by whole-chain inference from many starts. */
#ifndef CLONAL_HETFHMM_CHAINS_CHAINS_H
#define CLONAL_HETFHMM_CHAINS_CHAINS_H

#include "method/method.h"

/* For a tumour that has germline or phased sites, and no somatic ones. */
extern const struct method chains_method;

/* Whether the genome looks like the work of independent chains. It reads only so many sites, and
 * so is quick on any input. */
clonal_status chains_suit(const struct problem *problem, bool *suit);

#endif
