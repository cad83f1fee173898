/* The next mutations of given sets of genes. */
#include "hintra/report.h"

#include <stdlib.h>
#include <string.h>

static const char LAYOUT[] = "ancestors:t gene:t probability:r low:r high:r evidence:r support:r "
                             "unknown_genes:i group:t";

/* A set of genes by name. */
struct query {
    size_t count;
    const char *names[MAX_GENES];
};

/* Keeps the names sorted and distinct. */
static clonal_status add_name(struct query *query, const char *name)
{
    size_t at = 0;
    while (at < query->count && strcmp(query->names[at], name) < 0)
        at++;
    if (at < query->count && strcmp(query->names[at], name) == 0)
        return CLONAL_OK;
    if (query->count == MAX_GENES)
        return error_raise(CLONAL_ERROR_LIMIT, "a set to predict from passes the limit of %d genes",
                           MAX_GENES);
    memmove(&query->names[at + 1], &query->names[at], (query->count++ - at) * sizeof name);
    query->names[at] = name;
    return CLONAL_OK;
}

static bool is_known(const struct forecast *forecast, int32_t gene)
{
    return gene >= 0 && (size_t)gene < forecast->gene_count && forecast->totals[gene] > 0;
}

/* Returns how many of the genes the group never saw. Those get numbers that no gene has. */
static int32_t number_genes(const struct group *group, const struct query *query,
                            struct gene_set *genes)
{
    int32_t unknown = 0;
    for (size_t i = 0; i < query->count; i++) {
        const char *name = query->names[i];
        const int32_t gene = names_find(&group->learned.genes, name, strlen(name));
        gene_set_add(genes, is_known(&group->forecast, gene) ? gene : INT32_MAX - unknown++);
    }
    return unknown;
}

static clonal_status write_group(clonal_table *rows, const struct group *group,
                                 const struct query *query, const char *label)
{
    const struct forecast *forecast = &group->forecast;
    struct gene_set genes = {0};
    const int32_t unknown = number_genes(group, query, &genes);
    struct scored *order = memory_zeroed(forecast->gene_count, sizeof *order);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    size_t count = 0;
    for (size_t gene = 0, had = 0; gene < forecast->gene_count; gene++) {
        if (had < genes.count && (size_t)genes.gene[had] == gene)
            had++;
        else if (is_known(forecast, (int32_t)gene))
            order[count++] = (struct scored){
                {forecast_predict(forecast, &genes, (int32_t)gene).probability}, gene};
    }
    scored_sort(order, count);
    for (size_t i = 0; i < count; i++) {
        const struct prediction next = forecast_predict(forecast, &genes, (int32_t)order[i].index);
        const double reals[] = {next.probability, next.interval.low, next.interval.high,
                                next.evidence, next.support};
        table_put_text(rows, label);
        table_put_gene(rows, group, (int32_t)order[i].index);
        for (size_t j = 0; j < COUNT_OF(reals); j++)
            table_put_real(rows, reals[j]);
        table_put_integer(rows, unknown);
        table_put_text(rows, group->name);
    }
    free(order);
    return CLONAL_OK;
}

static clonal_status write_query(clonal_table *rows, clonal_cohort *cohort,
                                 const struct query *query)
{
    struct buffer label = {0};
    buffer_add_text(&label, query->count ? "" : GERMLINE_LABEL);
    for (size_t i = 0; i < query->count; i++) {
        buffer_add(&label, ";", i > 0);
        buffer_add_gene(&label, query->names[i]);
    }
    clonal_status status = buffer_status(&label);
    for (size_t g = 0; g < cohort->group_count && status == CLONAL_OK; g++)
        if ((status = group_forecast(&cohort->groups[g])) == CLONAL_OK)
            status = write_group(rows, &cohort->groups[g], query, label.bytes);
    buffer_release(&label);
    return status;
}

clonal_status clonal_cohort_predict(clonal_cohort *cohort, const char *const *genes, size_t count,
                                    clonal_table **table)
{
    if (is_null_output(table) || is_null(cohort) || (count > 0 && is_null(genes)))
        return CLONAL_ERROR_ARGUMENT;
    struct query query = {0};
    clonal_status status = error_if_broken(cohort->broken);
    for (size_t i = 0; i < count && status == CLONAL_OK; i++)
        status = is_null(genes[i]) ? CLONAL_ERROR_ARGUMENT : add_name(&query, genes[i]);
    if (status != CLONAL_OK)
        return status;
    clonal_table *rows = table_begin(LAYOUT, 0);
    return table_finish_if(write_query(rows, cohort, &query), rows, table);
}

/* Cuts the text up as it goes. */
static clonal_status write_set(clonal_table *rows, clonal_cohort *cohort, char *set)
{
    struct query query = {0};
    clonal_status status = CLONAL_OK;
    for (char *name; status == CLONAL_OK && (name = strsep(&set, ";"));) {
        name += strspn(name, " ");
        for (size_t end = strlen(name); end > 0 && name[end - 1] == ' '; end--)
            name[end - 1] = '\0';
        if (*name && strcmp(name, GERMLINE_LABEL) != 0)
            status = add_name(&query, name);
    }
    return status == CLONAL_OK ? write_query(rows, cohort, &query) : status;
}

clonal_status cohort_predictions(clonal_cohort *cohort, clonal_table **table)
{
    char *const text = memory_copy_text(cohort->settings->predict), *rest = text;
    clonal_table *rows = table_begin(LAYOUT, 0);
    clonal_status status = text ? CLONAL_OK : CLONAL_ERROR_MEMORY;
    for (char *set; status == CLONAL_OK && (set = strsep(&rest, ","));)
        status = write_set(rows, cohort, set);
    free(text);
    return table_finish_if(status, rows, table);
}
