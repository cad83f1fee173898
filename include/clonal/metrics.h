/* The papers' scores. Each compares a result table with a truth that has the same columns. Rows
 * may come in any order, and names may be text or integers. */
#ifndef CLONAL_METRICS_H
#define CLONAL_METRICS_H

#include <clonal/status.h>
#include <clonal/table.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rosenberg and Hirschberg's V-measure over the truth's mutations, from `mutation_id` and
 * `cluster_id`: 1 for the same clusters. CLONAL_ERROR_INPUT if a column, a value or a true mutation
 * is missing, or a mutation has two clusters. Threads may share the tables. */
CLONAL_API clonal_status clonal_metric_v_measure(const clonal_table *truth,
                                                 const clonal_table *found, double *score);

/* The root mean square distance of prevalences under the best pairing of tumour clones, from
 * `sample_id`, `clone` and `prevalence`. Clone 0 pairs with clone 0, and a clone left over pairs
 * with zero. CLONAL_ERROR_INPUT if a column, a value or a sample is missing; CLONAL_ERROR_LIMIT
 * for a clone past 255. Threads may share the tables. */
CLONAL_API clonal_status clonal_metric_rmsd(const clonal_table *truth, const clonal_table *found,
                                            double *score);

/* The share of a tumour's found edges that are true, averaged over the truth's tumours, from
 * `tumour_id`, `gene` and `parent`. A tumour with no edge found scores 0. CLONAL_ERROR_INPUT if a
 * column or a value is missing. Threads may share the tables. */
CLONAL_API clonal_status clonal_metric_true_positive_ratio(const clonal_table *truth,
                                                           const clonal_table *found,
                                                           double *score);

#ifdef __cplusplus
}
#endif

#endif
