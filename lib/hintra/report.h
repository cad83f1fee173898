/* The cohort's result tables. Each maker needs the groups to be decoded and tallied, unless its
 * comment says otherwise. */
#ifndef CLONAL_HINTRA_REPORT_H
#define CLONAL_HINTRA_REPORT_H

#include "hintra/cohort.h"

/* Puts a cell: the genes' names, sorted and joined by ";", or "germline" for none. */
void table_put_genes(clonal_table *table, const struct group *group, const struct gene_set *genes);
void table_put_gene(clonal_table *table, const struct group *group, int32_t gene);

/* As table_finish, unless `status` is an error already. */
clonal_status table_finish_if(clonal_status status, clonal_table *rows, clonal_table **table);

/* An item to sort by falling scores, the first foremost, and then by rising index. */
struct scored {
    double scores[3];
    size_t index;
};

void scored_sort(struct scored *items, size_t count);

typedef clonal_status group_writer(clonal_table *rows, struct group *group);

/* Makes a table of each group's rows in turn. */
clonal_status tabulate_groups(clonal_cohort *cohort, const char *layout, group_writer *write,
                              clonal_table **table);

/* One tumour at a time. */
clonal_status cohort_trees(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_edges(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_alternatives(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_tumours(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_subgroups(clonal_cohort *cohort, clonal_table **table);

/* Across a group. */
clonal_status cohort_factors(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_ancestries(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_orders(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_ranking(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_interactions(clonal_cohort *cohort, clonal_table **table);

/* For the setting `predict`. */
clonal_status cohort_predictions(clonal_cohort *cohort, clonal_table **table);

/* These need no decoding. */
clonal_status cohort_tuning(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_warnings(clonal_cohort *cohort, clonal_table **table);
clonal_status cohort_summary(clonal_cohort *cohort, clonal_table **table);

#endif
