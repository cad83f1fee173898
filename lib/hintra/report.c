/* The list of tables, and the result folder. */
#include "hintra/report.h"

#include <stdlib.h>
#include <string.h>

static clonal_status cohort_trace(clonal_cohort *cohort, clonal_table **table)
{
    return trace_table(&cohort->trace, table);
}

/* The last is there only if the setting `predict` is. */
static const struct cohort_report {
    const char *name;
    clonal_status (*make)(clonal_cohort *, clonal_table **);
    bool needs_tally;
} REPORTS[] = {{"trees", cohort_trees, true},
               {"factors", cohort_factors, true},
               {"edges", cohort_edges, true},
               {"alternatives", cohort_alternatives, true},
               {"tumours", cohort_tumours, true},
               {"ancestries", cohort_ancestries, true},
               {"orders", cohort_orders, true},
               {"tuning", cohort_tuning, false},
               {"trace", cohort_trace, false},
               {"summary", cohort_summary, false},
               {"warnings", cohort_warnings, false},
               {"subgroups", cohort_subgroups, false},
               {"ranking", cohort_ranking, true},
               {"interactions", cohort_interactions, true},
               {"predictions", cohort_predictions, true}};

static size_t report_count(const clonal_cohort *cohort)
{
    return COUNT_OF(REPORTS) - !*cohort->settings->predict;
}

void table_put_gene(clonal_table *table, const struct group *group, int32_t gene)
{
    table_put_text(table, group->labels[gene]);
}

void table_put_genes(clonal_table *table, const struct group *group, const struct gene_set *genes)
{
    if (genes->count < 2) {
        table_put_text(table, genes->count ? group->labels[genes->gene[0]] : GERMLINE_LABEL);
        return;
    }
    const char *sorted[MAX_GENES];
    for (size_t i = 0; i < genes->count; i++) {
        size_t at = i;
        for (; at > 0 && strcmp(sorted[at - 1], group->labels[genes->gene[i]]) > 0; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = group->labels[genes->gene[i]];
    }
    struct buffer text = {0};
    for (size_t i = 0; i < genes->count; i++) {
        buffer_add(&text, ";", i > 0);
        buffer_add_text(&text, sorted[i]);
    }
    if (table && text.failed)
        table->failed = true;
    table_put_text(table, text.bytes);
    buffer_release(&text);
}

clonal_status table_finish_if(clonal_status status, clonal_table *rows, clonal_table **table)
{
    if (status == CLONAL_OK)
        return table_finish(rows, table);
    clonal_table_finalize(rows);
    return status;
}

static int compare_scores(const void *left, const void *right)
{
    const struct scored *a = left, *b = right;
    for (size_t i = 0; i < COUNT_OF(a->scores); i++)
        if (a->scores[i] != b->scores[i])
            return a->scores[i] > b->scores[i] ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void scored_sort(struct scored *items, size_t count)
{
    if (count > 0)
        qsort(items, count, sizeof *items, compare_scores);
}

clonal_status tabulate_groups(clonal_cohort *cohort, const char *layout, group_writer *write,
                              clonal_table **table)
{
    clonal_table *rows = table_begin(layout, 0);
    clonal_status status = CLONAL_OK;
    for (size_t g = 0; g < cohort->group_count && status == CLONAL_OK; g++)
        status = write(rows, &cohort->groups[g]);
    return table_finish_if(status, rows, table);
}

clonal_status cohort_tally(clonal_cohort *cohort)
{
    clonal_status status = CLONAL_OK;
    for (size_t g = 0; g < cohort->group_count && status == CLONAL_OK; g++)
        status = group_tally(&cohort->groups[g]);
    return status;
}

const char *clonal_cohort_table_name(const clonal_cohort *cohort, size_t index)
{
    return is_null(cohort) || index >= report_count(cohort) ? NULL : REPORTS[index].name;
}

static clonal_status make_table(clonal_cohort *cohort, const struct cohort_report *report,
                                clonal_table **table)
{
    clonal_status status = error_if_broken(cohort->broken);
    if (status == CLONAL_OK && report->needs_tally)
        status = cohort_tally(cohort);
    return status == CLONAL_OK ? report->make(cohort, table) : status;
}

clonal_status clonal_cohort_table(clonal_cohort *cohort, const char *name, clonal_table **table)
{
    if (is_null_output(table) || is_null(cohort) || is_null(name))
        return CLONAL_ERROR_ARGUMENT;
    for (size_t i = 0; i < report_count(cohort); i++)
        if (strcmp(REPORTS[i].name, name) == 0)
            return make_table(cohort, &REPORTS[i], table);
    return error_raise(CLONAL_ERROR_ARGUMENT, "this cohort has no table named '%s'", name);
}

static clonal_status make_tallied(void *cohort, size_t index, const char **name,
                                  clonal_table **table)
{
    *name = REPORTS[index].name;
    return REPORTS[index].make(cohort, table);
}

clonal_status clonal_cohort_write(clonal_cohort *cohort, const char *folder)
{
    if (is_null(cohort) || is_null(folder))
        return CLONAL_ERROR_ARGUMENT;
    struct results results = results_begin(folder, "cohort", (size_t)cohort->settings->threads);
    if (results.status == CLONAL_OK)
        results.status = error_if_broken(cohort->broken);
    if (results.status == CLONAL_OK)
        results.status = cohort_tally(cohort);
    /* With the forecasts made too, the makers only read the groups, and can run side by side. */
    for (size_t g = 0; g < cohort->group_count && results.status == CLONAL_OK; g++)
        if (!cohort->groups[g].model.paper || *cohort->settings->predict)
            results.status = group_forecast(&cohort->groups[g]);
    for (size_t i = 0; i < COUNT_OF(REPORTS); i++)
        results_reserve_table(&results, REPORTS[i].name);
    results_add_tables(&results, make_tallied, cohort, 0, report_count(cohort));
    struct buffer prior = {0};
    if (results.status == CLONAL_OK)
        results.status = cohort_encode_prior(cohort, &prior);
    results_add_file(&results, "prior.clonal", CLONAL_OK, prior.bytes, prior.size);
    buffer_release(&prior);
    return results_publish(&results);
}
