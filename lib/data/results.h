/* What every job reports in the same way: the summary, the trace and the result folder. */
#ifndef CLONAL_DATA_RESULTS_H
#define CLONAL_DATA_RESULTS_H

#include "base/archive.h"
#include "data/study.h"
#include "data/table.h"

#include <clonal/model.h>

/* Starts the `key value` table with the version and the settings of a scope ("tumour", "cohort" or
 * "simulate"). End it with table_finish. Warnings use the key "warning". */
clonal_table *summary_begin(const clonal_model *model, const char *scope);
void summary_add(clonal_table *summary, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);

/* A number, or NA, under "key", or under "key.of" if it is one sample's or group's. */
void summary_add_real(clonal_table *summary, const char *key, const char *of, double value);
void summary_add_notes(clonal_table *summary, const struct note *notes, size_t count);

/* Starts the table `code sample_id message`. */
clonal_table *warnings_begin(void);

/* Adds the notes that are warnings, which in the summary have the key "warning". `samples` names
 * those that they are about, and may be NULL if there are none. */
void warnings_add(clonal_table *warnings, const struct note *notes, size_t count,
                  const char *const *samples);

/* The objective after each step; start from {0}. */
struct trace {
    struct names stages;
    struct trace_point *points;
    size_t count, capacity;
};

clonal_status trace_add(struct trace *trace, const char *stage, double objective);

/* The columns are `step stage objective`. */
clonal_status trace_table(const struct trace *trace, clonal_table **table);
/* NaN if there has been no step. */
double trace_last_objective(const struct trace *trace);
void trace_transfer(struct trace *trace, struct archive *archive);
void trace_release(struct trace *trace);

/* A run's files, staged out of sight and then published together in place of the earlier run's.
 * Failure sticks: add everything, and take the status from results_publish, which always cleans
 * up. */
struct results {
    clonal_status status;
    size_t threads;
    struct folder *folder;
};

/* `job` is the scope, as for summary_begin: a run replaces only the same job's files. */
struct results results_begin(const char *folder, const char *job, size_t threads);

/* Makes one of a job's tables, and gives its name. Several may be made at once, on threads. */
typedef clonal_status table_maker(void *source, size_t index, const char **name,
                                  clonal_table **table);

/* Adds the tables from `first` up to `end`, each as NAME.tsv. */
void results_add_tables(struct results *results, table_maker *make, void *source, size_t first,
                        size_t end);

/* Names a table that some runs of the job write, so that none of another run stays in the folder.
 */
void results_reserve_table(struct results *results, const char *name);

/* Adds any other file, unless `made`, the status of making it, is an error. The bytes stay the
 * caller's. */
void results_add_file(struct results *results, const char *file, clonal_status made,
                      const void *bytes, size_t size);
clonal_status results_publish(struct results *results);

#endif
