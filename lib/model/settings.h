/* The settings as the library reads them: one field for each row of the table in settings.def. */
#ifndef CLONAL_MODEL_SETTINGS_H
#define CLONAL_MODEL_SETTINGS_H

#include "numeric/simd.h"

#include <clonal/model.h>
#include <stdbool.h>
#include <stdint.h>

/* A choice's field holds its position among the choices. */
enum { METHOD_BEST, METHOD_PAPER };
enum { SEX_AUTO, SEX_FEMALE, SEX_MALE };
enum { CHAINS_AUTO, CHAINS_RELATED, CHAINS_INDEPENDENT };

struct settings {
#define INTEGER(scope, field, name, initial, low, high, help) int64_t field;
#define REAL(scope, field, name, initial, low, high, help) double field;
#define CHOICE(scope, field, name, choices, initial, help) int field;
#define TEXT(scope, field, name, help) const char *field;
#include "model/settings.def"
    enum isa isa; /* `vector`, held to what the processor has. */
};

const struct settings *model_settings(const clonal_model *model);

/* A handle keeps a copy of the model, so that the host can finalize its own. NULL gives the
 * defaults. */
clonal_status model_copy(const clonal_model *model, clonal_model **copy);

/* Copies one setting, if the host gave it. */
clonal_status model_copy_setting(clonal_model *to, const clonal_model *from, size_t index);

/* The table that the host gave a setting, or NULL. The setting's text is then not empty. */
const clonal_table *model_table(const clonal_model *model, const char *name);

/* A setting's value as the host wrote it, or NULL if it never did. */
const char *model_given(const clonal_model *model, size_t index);

/* Whether a setting has this value, however it is written. */
bool model_has_value(const clonal_model *model, size_t index, const char *value);
bool model_is_default(const clonal_model *model, size_t index);

/* Whether a checkpoint of this scope is tied to the setting. What the other input settings do, and
 * what the files that settings name hold, shows in the data. */
bool setting_shapes_results(size_t index, const char *scope);

/* Whether a setting is of this scope, or of one that every job has (common and input). */
int setting_applies(size_t index, const char *scope);

#endif
