/* Migration of the cohort's files of format version 1, which release 1.0.0 wrote. */
#ifndef CLONAL_HINTRA_VERSION_1_H
#define CLONAL_HINTRA_VERSION_1_H

#include "data/checkpoint.h"
#include "hintra/cohort.h"

/* That release allowed neither a second root nor a tie, so this puts a penalty on each. */
clonal_status version_1_migrate_prior(struct prior *prior);

/* Gives a new cohort the file's trace and weights. */
void version_1_load_checkpoint(clonal_cohort *cohort, const struct run_input *input,
                               struct archive *archive);

#endif
