#include "data/run_study.h"

#include "data/dataset.h"

#include <string.h>

/* The input settings that act only once the files have been read. */
static const char JOINING[] = "purity,drivers,genes,gene-file,min-gene-frequency";

static clonal_status agree(clonal_model *model, const clonal_model *read_with, size_t index)
{
    const char *name = clonal_setting_describe(index, "name"), *given = model_given(model, index);
    if (!given)
        return model_copy_setting(model, read_with, index);
    if (list_has(JOINING, name) || model_has_value(read_with, index, given))
        return CLONAL_OK;
    return error_raise(CLONAL_ERROR_SETTING,
                       "setting '%s' says how files are read, and they were read with '%s', not "
                       "'%s': set it before making the dataset",
                       name, clonal_model_get(read_with, name), given);
}

clonal_status study_build_for_run(struct study *study, clonal_model **copy,
                                  const clonal_model *model, const clonal_dataset *dataset,
                                  enum study_purpose purpose)
{
    clonal_status status = model_copy(model, copy);
    for (size_t i = 0; status == CLONAL_OK && i < clonal_setting_count(); i++)
        if (strcmp(clonal_setting_describe(i, "scope"), "input") == 0)
            status = agree(*copy, dataset->model, i);
    clonal_dataset view = *dataset;
    view.model = *copy;
    return status == CLONAL_OK ? study_build(study, &view, purpose) : status;
}
