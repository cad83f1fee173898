/* The model: assumptions and settings, by name. */
#ifndef CLONAL_MODEL_H
#define CLONAL_MODEL_H

#include <clonal/status.h>
#include <clonal/table.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clonal_model clonal_model;

/* Makes a model with every setting at its default. The caller finalizes it. Fails only for want of
 * memory. Any thread. */
CLONAL_API clonal_status clonal_model_init(clonal_model **model);

/* Releases a model; accepts NULL. Never fails. No other thread may be using it. */
CLONAL_API void clonal_model_finalize(clonal_model *model);

/* Sets a setting from text, which is copied. In a name, `_` and `-` are alike. An unknown name or
 * a bad value gives CLONAL_ERROR_SETTING and changes nothing. Needs sole use of the model. */
CLONAL_API clonal_status clonal_model_set(clonal_model *model, const char *name, const char *value);

/* As clonal_model_set, from a number; fails in the same ways. Needs sole use of the model. */
CLONAL_API clonal_status clonal_model_set_number(clonal_model *model, const char *name,
                                                 double value);

/* Gives "clusters", "tree", "exclude" or "drivers" a copy of a table, in place of a file's path.
 * Any other name is CLONAL_ERROR_SETTING. The rows are checked when a fit starts. Needs sole use of
 * the model. Since 1.1. */
CLONAL_API clonal_status clonal_model_set_table(clonal_model *model, const char *name,
                                                const clonal_table *table);

/* A setting's value as text, or NULL for an unknown name. The model owns the text until that
 * setting changes. Threads may share the model. */
CLONAL_API const char *clonal_model_get(const clonal_model *model, const char *name);

/* Describes the model for a person, or NULL for a NULL model. The library owns the text until the
 * calling thread's next `_dump`. Threads may share the model. */
CLONAL_API const char *clonal_model_dump(const clonal_model *model);

/* How many settings there are. Never fails. Any thread. */
CLONAL_API size_t clonal_setting_count(void);

/* One field of a setting's description: "name", "type" (integer, real, choice or text), "default",
 * "range", "scope" (common, input, tumour, cohort or simulate) or "help". NULL for a bad index or
 * field. The text is static. Any thread. */
CLONAL_API const char *clonal_setting_describe(size_t index, const char *field);

#ifdef __cplusplus
}
#endif

#endif
