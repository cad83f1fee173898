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

/* The file's samples were in order of a hash of their counts, so where those are now read
 * otherwise, the mutations must say which is which. `weights` has each clone's share of them. */
clonal_status version_1_match_samples(const struct tumour *tumour, const double *weights,
                                      struct stored_fit *stored);

#endif
