/* The tables of a group's ancestry sets and the genes that follow them, the commonest first. */
#include "hintra/report.h"

#include <float.h>
#include <stdlib.h>

/* The paper's rule for a 95% interval no wider than 0.2: (1.96 / 0.2)^2. */
static const double ENOUGH_SUPPORT = 96;

static void put_factor(clonal_table *rows, const struct group *group, size_t number)
{
    const struct factor_tally *tally = group->tally;
    const struct gain gain = tally_gain(tally, number);
    const struct gene_set ancestors = gene_set_at(&tally->sets, gain.set);
    const double evidence = tally->evidence[number].expected;
    const double support = tally->support[gain.set].expected;
    struct prediction prediction = {.probability = evidence / greater(support, DBL_MIN)};
    if (group->learned.prior.paper)
        prediction.interval = proportion_interval(prediction.probability, support);
    else
        prediction = forecast_predict(&group->forecast, &ancestors, gain.gene);
    table_put_genes(rows, group, &ancestors);
    table_put_gene(rows, group, gain.gene);
    table_put_real(rows, evidence);
    table_put_real(rows, support);
    table_put_real(rows, prediction.probability);
    table_put_real(rows, prediction.interval.low);
    table_put_real(rows, prediction.interval.high);
    table_put_integer(rows, support >= ENOUGH_SUPPORT);
    table_put_integer(rows, tally->evidence[number].reported);
    table_put_text(rows, group->name);
}

static clonal_status write_factors(clonal_table *rows, struct group *group)
{
    const struct factor_tally *tally = group->tally;
    const clonal_status status = group->learned.prior.paper ? CLONAL_OK : group_forecast(group);
    if (status != CLONAL_OK)
        return status;
    struct scored *order = memory_zeroed(tally->gains.count, sizeof *order);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < tally->gains.count; i++) {
        const int32_t set = tally_gain(tally, i).set;
        order[i] =
            (struct scored){{tally->support[set].expected, -set, tally->evidence[i].expected}, i};
    }
    scored_sort(order, tally->gains.count);
    for (size_t i = 0; i < tally->gains.count; i++)
        put_factor(rows, group, order[i].index);
    free(order);
    return CLONAL_OK;
}

clonal_status cohort_factors(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate_groups(cohort,
                           "ancestors:t gene:t evidence:r support:r probability:r low:r high:r "
                           "enough_support:i reported:i group:t",
                           write_factors, table);
}

static clonal_status write_ancestries(clonal_table *rows, struct group *group)
{
    const struct factor_tally *tally = group->tally;
    struct scored *order = memory_zeroed(tally->sets.count, sizeof *order);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < tally->sets.count; i++)
        order[i] = (struct scored){{tally->support[i].expected}, i};
    scored_sort(order, tally->sets.count);
    for (size_t i = 0; i < tally->sets.count; i++) {
        const struct gene_set genes = gene_set_at(&tally->sets, (int32_t)order[i].index);
        table_put_genes(rows, group, &genes);
        table_put_real(rows, tally->support[order[i].index].expected);
        table_put_integer(rows, tally->support[order[i].index].reported);
        table_put_text(rows, group->name);
    }
    free(order);
    return CLONAL_OK;
}

clonal_status cohort_ancestries(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate_groups(cohort, "ancestors:t support:r reported:i group:t", write_ancestries,
                           table);
}
