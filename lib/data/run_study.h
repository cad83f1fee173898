/* The study for a run whose model need not be the one that its dataset was read with. */
#ifndef CLONAL_DATA_RUN_STUDY_H
#define CLONAL_DATA_RUN_STUDY_H

#include "data/study.h"

/* As study_build. *copy, which the caller finalizes even on failure, gets the settings in force:
 * the model's, and the dataset's input settings where the model gives none. An input setting that
 * comes too late to take effect is CLONAL_ERROR_SETTING. */
clonal_status study_build_for_run(struct study *study, clonal_model **copy,
                                  const clonal_model *model, const clonal_dataset *dataset,
                                  enum study_purpose purpose);

#endif
