/* The dataset: read counts of one tumour or of many, from files or from the host's arrays. */
#ifndef CLONAL_DATASET_H
#define CLONAL_DATASET_H

#include <clonal/model.h>
#include <clonal/status.h>
#include <clonal/table.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clonal_dataset clonal_dataset;

/* Makes an empty dataset. It copies the model's input settings; a NULL model means the defaults.
 * The caller finalizes it. Fails only for want of memory. Threads may share the model. */
CLONAL_API clonal_status clonal_dataset_init(clonal_dataset **dataset, const clonal_model *model);

/* Releases a dataset; accepts NULL. Never fails. No other thread may be using it. */
CLONAL_API void clonal_dataset_finalize(clonal_dataset *dataset);

/* Adds a file in any known format, which its header decides; "-" is standard input. Files join by
 * sample and position, in any order. On CLONAL_ERROR_FILE, CLONAL_ERROR_INPUT or
 * CLONAL_ERROR_LIMIT the dataset is as it was. Needs sole use of the dataset. */
CLONAL_API clonal_status clonal_dataset_read(clonal_dataset *dataset, const char *path);

/* As clonal_dataset_read, copying from a table with the columns of any tabular format. */
CLONAL_API clonal_status clonal_dataset_add_table(clonal_dataset *dataset,
                                                  const clonal_table *table);

/* As clonal_dataset_read, from the original Hintra program's PREFIX.Rcounts, PREFIX.Vcounts and
 * PREFIX.Tids. Tumours, samples and genes are named by their numbers, from 1. */
CLONAL_API clonal_status clonal_dataset_read_matrices(clonal_dataset *dataset, const char *prefix,
                                                      size_t samples, size_t genes);

/* Makes a table that the caller finalizes: "sites", the joined data with one row for each site and
 * sample, or "rows", the count of rows read, used and set aside. Files that contradict each other
 * give CLONAL_ERROR_INPUT. Threads may share the dataset. */
CLONAL_API clonal_status clonal_dataset_table(const clonal_dataset *dataset, const char *name,
                                              clonal_table **table);

/* Describes the dataset for a person, or NULL for a NULL dataset. The library owns the text until
 * the calling thread's next `_dump`. Threads may share the dataset. */
CLONAL_API const char *clonal_dataset_dump(const clonal_dataset *dataset);

#ifdef __cplusplus
}
#endif

#endif
