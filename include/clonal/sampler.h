/* The sampler: HetFHMM on one tumour. The host owns the loop.
 *
 * Clone 0 is the normal cells, and a clone count never includes them. The halves, the getters and
 * the tables act on the best fit so far, and can be used between any two calls.
 */
#ifndef CLONAL_SAMPLER_H
#define CLONAL_SAMPLER_H

#include <clonal/dataset.h>
#include <clonal/model.h>
#include <clonal/status.h>
#include <clonal/table.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clonal_sampler clonal_sampler;

/* Makes a sampler, copying what it needs from the model and the dataset. The caller finalizes it.
 * CLONAL_ERROR_INPUT if the dataset is empty, contradicts itself or holds several tumours;
 * CLONAL_ERROR_LIMIT if it is too large; CLONAL_ERROR_SETTING for a setting that could have no
 * effect, or that says how files are read and differs from the dataset's. Threads may share the
 * model and the dataset. */
CLONAL_API clonal_status clonal_sampler_init(clonal_sampler **sampler, const clonal_model *model,
                                             const clonal_dataset *dataset);

/* As clonal_sampler_init, taking up where clonal_sampler_save left off. Another engine's checkpoint
 * gives its trace and best fit. A damaged checkpoint, or one made from other data or settings, is
 * CLONAL_ERROR_INPUT. */
CLONAL_API clonal_status clonal_sampler_resume(clonal_sampler **sampler, const clonal_model *model,
                                               const clonal_dataset *dataset, const char *path);

/* Releases a sampler; accepts NULL. Never fails. No other thread may be using it. */
CLONAL_API void clonal_sampler_finalize(clonal_sampler *sampler);

/* Does the next short piece of the whole schedule: CLONAL_CONTINUE while more remains, then
 * CLONAL_OK. After CLONAL_ERROR_MEMORY from a step or a half, the sampler
 * answers CLONAL_ERROR_STATE and should be finalized. Needs sole use of the sampler. */
CLONAL_API clonal_status clonal_sampler_step(clonal_sampler *sampler);

/* One half: draws the copies, each mutation's clone and genotype, and the tree, given the
 * prevalences; the table "draw" shows them. Under the paper's model it draws genotypes alone. Fails
 * as clonal_sampler_step does. Needs sole use of the sampler. */
CLONAL_API clonal_status clonal_sampler_gibbs_sweep(clonal_sampler *sampler);

/* The other half: one exponentiated-gradient update of the prevalences, given the genotypes. Fails
 * as clonal_sampler_step does. Needs sole use of the sampler. */
CLONAL_API clonal_status clonal_sampler_eg_update(clonal_sampler *sampler);

/* How much of the schedule is done, from 0 to 1; NaN for NULL. Threads may share the sampler. */
CLONAL_API double clonal_sampler_progress(const clonal_sampler *sampler);

/* A few words on what the next step does, or NULL for NULL. The text is static. Threads may share
 * the sampler. */
CLONAL_API const char *clonal_sampler_stage(const clonal_sampler *sampler);

/* The fit's log-likelihood: 0 until the first is found, and NaN for NULL. Threads may share the
 * sampler. */
CLONAL_API double clonal_sampler_log_likelihood(const clonal_sampler *sampler);

/* The fit's number of tumour clones, or 0 for NULL. Threads may share the sampler. */
CLONAL_API size_t clonal_sampler_clone_count(const clonal_sampler *sampler);

/* The number of samples, or 0 for NULL. Threads may share the sampler. */
CLONAL_API size_t clonal_sampler_sample_count(const clonal_sampler *sampler);

/* A sample's name, or NULL for a bad index. Samples are in order of name. The sampler owns the
 * text. Threads may share the sampler. */
CLONAL_API const char *clonal_sampler_sample_name(const clonal_sampler *sampler, size_t sample);

/* One clone's own share of one sample's cells, or NaN for a bad index. Threads may share the
 * sampler. */
CLONAL_API double clonal_sampler_prevalence(const clonal_sampler *sampler, size_t sample,
                                            size_t clone);

/* Replaces one sample's prevalences with a copy of `count` values, the normal cells' first.
 * CLONAL_ERROR_ARGUMENT, changing nothing, unless `count` is the clone count plus one and the
 * values are at least 0 and sum to 1. Needs sole use of the sampler. */
CLONAL_API clonal_status clonal_sampler_set_prevalences(clonal_sampler *sampler, size_t sample,
                                                        const double *values, size_t count);

/* The name of each table that applies to this tumour, and NULL past the last. The text is static.
 * Threads may share the sampler. */
CLONAL_API const char *clonal_sampler_table_name(const clonal_sampler *sampler, size_t index);

/* Makes a result table that the caller finalizes. A name that does not apply is
 * CLONAL_ERROR_ARGUMENT. Asking changes no later result. Needs sole use of the sampler. */
CLONAL_API clonal_status clonal_sampler_table(clonal_sampler *sampler, const char *name,
                                              clonal_table **table);

/* The clone tree in "newick" or "dot"; any other format is CLONAL_ERROR_ARGUMENT. The sampler owns
 * the text until the next call that needs sole use of it, as this one does. */
CLONAL_API clonal_status clonal_sampler_tree(clonal_sampler *sampler, const char *format,
                                             const char **text);

/* Writes every table and the tree into a folder, making it if need be, in place of any earlier
 * run's. Those survive CLONAL_ERROR_FILE whole. Needs sole use of the sampler. */
CLONAL_API clonal_status clonal_sampler_write(clonal_sampler *sampler, const char *folder);

/* Writes a checkpoint for clonal_sampler_resume. It appears whole or not at all, and an earlier
 * one survives CLONAL_ERROR_FILE. Needs sole use of the sampler. */
CLONAL_API clonal_status clonal_sampler_save(clonal_sampler *sampler, const char *path);

/* Describes the sampler for a person, or NULL for NULL. The library owns the text until the
 * calling thread's next `_dump`. Threads may share the sampler. */
CLONAL_API const char *clonal_sampler_dump(const clonal_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
