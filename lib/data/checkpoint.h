/* What the checkpoints of tumours and cohorts share: the check that they belong to the present
 * input, and the name of the engine that wrote them. docs/stability.md has the layout. */
#ifndef CLONAL_DATA_CHECKPOINT_H
#define CLONAL_DATA_CHECKPOINT_H

#include "base/archive.h"
#include "data/study.h"

#include <clonal/model.h>

/* What a run was given. */
struct run_input {
    const char *scope; /* "tumour" or "cohort". */
    const clonal_model *model;
    const struct study *study;
    struct bytes other; /* Whatever else shapes the results, such as a saved prior. */
};

/* Releases may read one file to slightly different values, so a checkpoint from another release
 * need only have SIMILAR data. An engine's own state is good for the SAME data alone. */
enum input_match { INPUT_OTHER, INPUT_SIMILAR, INPUT_SAME };

/* Begins the permanent section. Loading refuses INPUT_OTHER. */
enum input_match checkpoint_transfer_input(const struct run_input *input, struct archive *archive);

/* Begins the engine's section, and says whether it is this engine's. Version 0 stands for none. */
bool checkpoint_transfer_engine(const char *name, uint32_t version, struct archive *archive);

/* Fails the archive, as made from other data or settings. Returns INPUT_OTHER. */
enum input_match checkpoint_refuse(struct archive *archive);

#endif
