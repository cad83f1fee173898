#include "hintra/cohorts.h"

#include "simulate/simulated.h"

#include <stdlib.h>
#include <string.h>

clonal_status try_cohort(clonal_cohort **cohort, const char *settings, const char *path)
{
    clonal_model *model = model_with(settings);
    clonal_dataset *dataset = dataset_of(settings, PATHS(path));
    const clonal_status status = clonal_cohort_init(cohort, model, dataset);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status;
}

clonal_cohort *cohort_of(const char *settings, const char *text)
{
    clonal_cohort *cohort;
    ASSERT_OK(try_cohort(&cohort, settings, tabbed_file("cohort.tsv", text)));
    return cohort;
}

clonal_cohort *simulated_cohort(const char *settings)
{
    clonal_table *sites = simulated_table(settings, "sites");
    clonal_cohort *cohort = cohort_of(settings, table_contents(sites));
    clonal_table_finalize(sites);
    return cohort;
}

clonal_cohort *fitted(clonal_cohort *cohort)
{
    clonal_status status;
    while ((status = clonal_cohort_step(cohort)) == CLONAL_CONTINUE)
        continue;
    ASSERT_OK(status);
    return cohort;
}

const char *cohort_text(clonal_cohort *cohort, const char *name)
{
    clonal_table *table;
    ASSERT_OK(clonal_cohort_table(cohort, name, &table));
    const char *text = table_contents(table);
    clonal_table_finalize(table);
    return text;
}

static bool row_matches(const clonal_table *table, size_t row, const char *conditions)
{
    char copy[256], *rest = copy;
    text_format(copy, sizeof copy, "%s", conditions);
    for (char *value; (value = strsep(&rest, " "));) {
        const char *column = strsep(&value, "="), *cell = clonal_table_text(table, column, row);
        if (value && clonal_table_column_type(table, column) == CLONAL_TYPE_INTEGER &&
            clonal_table_integers(table, column)[row] == strtol(value, NULL, 10))
            continue;
        if (!cell || !value || strcmp(cell, value) != 0)
            return false;
    }
    return true;
}

double cell_where(const clonal_table *table, const char *column, const char *conditions)
{
    double found = NAN;
    for (size_t row = 0; row < clonal_table_row_count(table); row++) {
        if (!row_matches(table, row, conditions))
            continue;
        ck_assert_msg(isnan(found), "several rows have %s", conditions);
        found = clonal_table_column_type(table, column) == CLONAL_TYPE_REAL
                    ? clonal_table_reals(table, column)[row]
                    : (double)clonal_table_integers(table, column)[row];
    }
    return found;
}

double cohort_cell(clonal_cohort *cohort, const char *name, const char *column,
                   const char *conditions)
{
    clonal_table *table;
    ASSERT_OK(clonal_cohort_table(cohort, name, &table));
    const double cell = cell_where(table, column, conditions);
    clonal_table_finalize(table);
    return cell;
}

double summary_number(clonal_cohort *cohort, const char *key)
{
    char line[64];
    text_format(line, sizeof line, "\n%s\t", key);
    const char *found = strstr(cohort_text(cohort, "summary"), line);
    ck_assert_msg(found != NULL, "the summary has no %s", key);
    return found ? strtod(found + strlen(line), NULL) : NAN;
}
