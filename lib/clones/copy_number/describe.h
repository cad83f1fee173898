/* What is said of the genome, after an E-step at the fit. */
#ifndef CLONAL_CLONES_COPY_NUMBER_DESCRIBE_H
#define CLONAL_CLONES_COPY_NUMBER_DESCRIBE_H

#include "clones/describe.h"

/* The mean copies over the genome's length and one sample's tumour cells. */
double genome_ploidy(const struct expectation *expectation, size_t sample);

void genome_describe(struct description *description);

#endif
