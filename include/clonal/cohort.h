/* The cohort: Hintra on many tumours. The host owns the loop.
 *
 * The getters and the tables can be used between any two calls.
 */
#ifndef CLONAL_COHORT_H
#define CLONAL_COHORT_H

#include <clonal/dataset.h>
#include <clonal/model.h>
#include <clonal/status.h>
#include <clonal/table.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clonal_cohort clonal_cohort;

/* Makes a cohort, copying what it needs from the model and the dataset. The caller finalizes it.
 * With the setting `prior`, it applies that saved prior and learns nothing, and the dataset may be
 * empty. CLONAL_ERROR_INPUT if the dataset contradicts itself or names no tumours or genes;
 * CLONAL_ERROR_LIMIT if a tumour has too many genes for the paper's method; CLONAL_ERROR_FILE if
 * the prior cannot be read. Threads may share the model and the dataset. */
CLONAL_API clonal_status clonal_cohort_init(clonal_cohort **cohort, const clonal_model *model,
                                            const clonal_dataset *dataset);

/* As clonal_cohort_init, taking up where clonal_cohort_save left off. A damaged checkpoint, or one
 * made from other data or settings, is CLONAL_ERROR_INPUT. */
CLONAL_API clonal_status clonal_cohort_resume(clonal_cohort **cohort, const clonal_model *model,
                                              const clonal_dataset *dataset, const char *path);

/* Releases a cohort; accepts NULL. Never fails. No other thread may be using it. */
CLONAL_API void clonal_cohort_finalize(clonal_cohort *cohort);

/* Does the next short piece of the whole schedule: CLONAL_CONTINUE while more remains, then
 * CLONAL_OK. After CLONAL_ERROR_MEMORY from a step or a half, the cohort
 * answers CLONAL_ERROR_STATE and should be finalized. Needs sole use of the cohort. */
CLONAL_API clonal_status clonal_cohort_step(clonal_cohort *cohort);

/* One half: each tumour's posterior over trees, given the prior. Fails as clonal_cohort_step does.
 * Needs sole use of the cohort. */
CLONAL_API clonal_status clonal_cohort_e_step(clonal_cohort *cohort);

/* The other half: updates the prior and the read model from the latest E-step, and is
 * CLONAL_ERROR_STATE without a new one, or with a saved prior. Otherwise fails as
 * clonal_cohort_step does. Needs sole use of the cohort. */
CLONAL_API clonal_status clonal_cohort_m_step(clonal_cohort *cohort);

/* How much of the schedule is done, from 0 to 1; NaN for NULL. Threads may share the cohort. */
CLONAL_API double clonal_cohort_progress(const clonal_cohort *cohort);

/* A few words on what the next step does, or NULL for NULL. The text is static. Threads may share
 * the cohort. */
CLONAL_API const char *clonal_cohort_stage(const clonal_cohort *cohort);

/* The marginal log-likelihood at the latest E-step; NaN for NULL, and until the penalties are
 * chosen and the first is taken. Threads may share the cohort. */
CLONAL_API double clonal_cohort_log_likelihood(const clonal_cohort *cohort);

/* As clonal_cohort_log_likelihood, less the prior's penalty: what EM climbs. */
CLONAL_API double clonal_cohort_objective(const clonal_cohort *cohort);

/* The name of each result table, and NULL past the last. The text is static. Threads may share the
 * cohort. */
CLONAL_API const char *clonal_cohort_table_name(const clonal_cohort *cohort, size_t index);

/* Makes a result table that the caller finalizes. An unknown name is CLONAL_ERROR_ARGUMENT. Asking
 * changes no later result. Needs sole use of the cohort. */
CLONAL_API clonal_status clonal_cohort_table(clonal_cohort *cohort, const char *name,
                                             clonal_table **table);

/* Ranks the next mutations of a clone that has exactly these `count` genes, in each group, as a
 * table that the caller finalizes. A NULL gene is CLONAL_ERROR_ARGUMENT. Needs sole use of the
 * cohort. */
CLONAL_API clonal_status clonal_cohort_predict(clonal_cohort *cohort, const char *const *genes,
                                               size_t count, clonal_table **table);

/* Writes every table and the learned prior into a folder, making it if need be, in place of any
 * earlier run's. Those survive CLONAL_ERROR_FILE whole. Needs sole use of the cohort. */
CLONAL_API clonal_status clonal_cohort_write(clonal_cohort *cohort, const char *folder);

/* Writes a checkpoint for clonal_cohort_resume. It appears whole or not at all, and an earlier one
 * survives CLONAL_ERROR_FILE. Needs sole use of the cohort. */
CLONAL_API clonal_status clonal_cohort_save(clonal_cohort *cohort, const char *path);

/* As clonal_cohort_save, writing the learned prior alone, for the setting `prior`. */
CLONAL_API clonal_status clonal_cohort_save_prior(clonal_cohort *cohort, const char *path);

/* Describes the cohort for a person, or NULL for NULL. The library owns the text until the calling
 * thread's next `_dump`. Threads may share the cohort. */
CLONAL_API const char *clonal_cohort_dump(const clonal_cohort *cohort);

#ifdef __cplusplus
}
#endif

#endif
