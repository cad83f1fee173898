/* Small cohorts in one call. Settings are as for model_with, and the caller finalizes. */
#ifndef CLONAL_TESTS_HINTRA_COHORTS_H
#define CLONAL_TESTS_HINTRA_COHORTS_H

#include "hintra/cohort.h"
#include "io/inputs.h"

#define COHORT_HEADER "tumour_id sample_id gene ref_counts alt_counts\n"

clonal_status try_cohort(clonal_cohort **cohort, const char *settings, const char *path);

/* From a table with spaces for tabs, or from the simulator. Neither takes a step. */
clonal_cohort *cohort_of(const char *settings, const char *text);
clonal_cohort *simulated_cohort(const char *settings);

/* Steps to the end. */
clonal_cohort *fitted(clonal_cohort *cohort);

/* A table as text, which lasts until the test ends. */
const char *cohort_text(clonal_cohort *cohort, const char *name);

/* The number in the one row of a table that matches conditions such as "gene=A parent=B", or NaN if
 * no row does. */
double cell_where(const clonal_table *table, const char *column, const char *conditions);
double cohort_cell(clonal_cohort *cohort, const char *name, const char *column,
                   const char *conditions);

/* The value of a key in the summary. */
double summary_number(clonal_cohort *cohort, const char *key);

#endif
