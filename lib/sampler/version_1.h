/* The migration of a tumour's checkpoint from format version 1, which release 1.0.0 wrote. */
#ifndef CLONAL_SAMPLER_VERSION_1_H
#define CLONAL_SAMPLER_VERSION_1_H

#include "data/checkpoint.h"
#include "sampler/sampler.h"

/* Fills the sampler's `finished`, `trace` and `stored` from an archive that is loading. If the file
 * holds a state that version 1 of the paper's method can still take, the archive is left on that;
 * otherwise it is left at its end. */
enum input_match version_1_migrate(clonal_sampler *sampler, const struct run_input *input,
                                   struct archive *archive);

#endif
