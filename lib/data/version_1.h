/* Whether a checkpoint of format version 1 belongs to the present input.
 *
 * Such a file holds one hash, of the settings and of the data as release 1.0.0 read them. Plain
 * tables are still read to the same values, so their hash must match. Callers' files may not be,
 * and then the job must judge from the stored fit whether the data are similar.
 */
#ifndef CLONAL_DATA_VERSION_1_H
#define CLONAL_DATA_VERSION_1_H

#include "data/checkpoint.h"

/* For an archive that is loading; refuses INPUT_OTHER. `order` lists a lone tumour's samples as the
 * file has them; NULL leaves them as they are. */
enum input_match version_1_check_input(const struct run_input *input, const size_t *order,
                                       struct archive *archive);

#endif
