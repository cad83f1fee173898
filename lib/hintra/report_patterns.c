/* The tables of what a group's tumours have in common, the commonest first. */
#include "hintra/report.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

/* The paper's rule for a 95% interval no wider than 0.2: (1.96 / 0.2)^2. */
static const double ENOUGH_SUPPORT = 96;

typedef clonal_status group_writer(clonal_table *rows, struct group *group);

static clonal_status tabulate(clonal_cohort *cohort, const char *layout, group_writer *write,
                              clonal_table **table)
{
    clonal_table *rows = table_begin(layout, 0);
    clonal_status status = CLONAL_OK;
    for (size_t g = 0; g < cohort->group_count && status == CLONAL_OK; g++)
        status = write(rows, &cohort->groups[g]);
    return table_finish_if(status, rows, table);
}

static void put_factor(clonal_table *rows, const struct group *group, size_t number)
{
    const struct factor_tally *tally = group->tally;
    const struct gain gain = tally_gain(tally, number);
    const struct gene_set ancestors = gene_set_at(&tally->sets, gain.set);
    const double evidence = tally->evidence[number].expected;
    const double support = tally->support[gain.set].expected;
    struct prediction prediction = {.probability = evidence / greater(support, DBL_MIN)};
    if (group->lesson.prior.paper)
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
    const clonal_status status = group->lesson.prior.paper ? CLONAL_OK : group_forecast(group);
    if (status != CLONAL_OK)
        return status;
    struct ranking *order = memory_zeroed(tally->gains.count, sizeof *order);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < tally->gains.count; i++) {
        const int32_t set = tally_gain(tally, i).set;
        order[i] =
            (struct ranking){{tally->support[set].expected, -set, tally->evidence[i].expected}, i};
    }
    rankings_sort(order, tally->gains.count);
    for (size_t i = 0; i < tally->gains.count; i++)
        put_factor(rows, group, order[i].index);
    free(order);
    return CLONAL_OK;
}

clonal_status cohort_factors(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate(cohort,
                    "ancestors:t gene:t evidence:r support:r probability:r low:r high:r "
                    "enough_support:i reported:i group:t",
                    write_factors, table);
}

static clonal_status write_ancestries(clonal_table *rows, struct group *group)
{
    const struct factor_tally *tally = group->tally;
    struct ranking *order = memory_zeroed(tally->sets.count, sizeof *order);
    if (!order)
        return CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < tally->sets.count; i++)
        order[i] = (struct ranking){{tally->support[i].expected}, i};
    rankings_sort(order, tally->sets.count);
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
    return tabulate(cohort, "ancestors:t support:r reported:i group:t", write_ancestries, table);
}

/* Two genes, over the tumours that have both. */
struct pair {
    int32_t genes[2];
    int64_t tumours, same_node;
    double before[2]; /* The expected tumours in which each is the other's ancestor. */
    double decisive;  /* The tumours that would say as much, were each sure of its order. */
};

struct pairs {
    struct names keys;
    struct pair *pair;
    size_t capacity;
};

static bool add_pair(struct pairs *pairs, const struct profile *profile,
                     const struct posterior *posterior, const struct mutation *a,
                     const struct mutation *b)
{
    const size_t count = pairs->keys.count, n = profile->node_count;
    if (memory_reserve(&pairs->pair, &pairs->capacity, count + 1, sizeof *pairs->pair) != CLONAL_OK)
        return false;
    pairs->pair[count] = (struct pair){.genes = {a->gene, b->gene}};
    const int32_t number =
        names_intern(&pairs->keys, pairs->pair[count].genes, sizeof pairs->pair->genes);
    if (number < 0)
        return false;
    struct pair *pair = &pairs->pair[number];
    const double forward = posterior->before[b->node * n + a->node];
    const double backward = posterior->before[a->node * n + b->node];
    pair->tumours++;
    pair->same_node += a->node == b->node;
    pair->before[0] += forward;
    pair->before[1] += backward;
    pair->decisive += pow(forward - backward, 2) / greater(forward + backward, DBL_MIN);
    return true;
}

static bool count_pairs(const struct group *group, struct pairs *pairs)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct profile *profile = &group->profiles[i];
        const struct mutation *end = profile->mutations + profile->gene_count;
        for (const struct mutation *a = profile->mutations; a < end; a++)
            for (const struct mutation *b = a + 1; b < end; b++)
                if (!add_pair(pairs, profile, &group->decoder.posteriors[i], a, b))
                    return false;
    }
    return true;
}

static void put_order(clonal_table *rows, const struct group *group, const struct pair *pair,
                      size_t first)
{
    const double ordered = pair->before[0] + pair->before[1];
    const double share = ordered > 0 ? pair->before[first] / ordered : 0.5;
    const struct interval interval = proportion_interval(share, pair->decisive);
    table_put_gene(rows, group, pair->genes[first]);
    table_put_gene(rows, group, pair->genes[!first]);
    table_put_integer(rows, pair->tumours);
    table_put_real(rows, pair->before[first]);
    table_put_real(rows, pair->before[!first]);
    table_put_real(rows, greater((double)(pair->tumours - pair->same_node) - ordered, 0));
    table_put_integer(rows, pair->same_node);
    table_put_real(rows, share);
    table_put_real(rows, interval.low);
    table_put_real(rows, interval.high);
    table_put_text(rows, group->name);
}

static clonal_status write_orders(clonal_table *rows, struct group *group)
{
    struct pairs pairs = {0};
    struct ranking *order =
        count_pairs(group, &pairs) ? memory_zeroed(2 * pairs.keys.count, sizeof *order) : NULL;
    const size_t count = order ? 2 * pairs.keys.count : 0;
    const clonal_status status = order ? CLONAL_OK : CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        order[i] = (struct ranking){{pairs.pair[i / 2].before[i % 2]}, i};
    rankings_sort(order, count);
    for (size_t i = 0; i < count; i++)
        put_order(rows, group, &pairs.pair[order[i].index / 2], order[i].index % 2);
    free(order);
    free(pairs.pair);
    names_release(&pairs.keys);
    return status;
}

clonal_status cohort_orders(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate(cohort,
                    "first:t second:t tumours:i before:r after:r apart:r same_node:i "
                    "probability:r low:r high:r group:t",
                    write_orders, table);
}

static clonal_status write_tuning(clonal_table *rows, struct group *group)
{
    const struct tuner *tuner = &group->tuner;
    for (size_t i = 0; i < tuner->trial_count; i++) {
        double knobs[KNOBS];
        tuner_knobs(tuner, &tuner->trials[i], knobs);
        for (size_t knob = 0; knob < KNOBS; knob++)
            table_put_real(rows, knobs[knob]);
        table_put_real(rows, tuner->trials[i].held_out);
        table_put_real(rows, tuner->trials[i].uniform);
        table_put_integer(rows, &tuner->trials[i] == tuner_best(tuner));
        table_put_text(rows, group->name);
    }
    return CLONAL_OK;
}

clonal_status cohort_tuning(clonal_cohort *cohort, clonal_table **table)
{
    char layout[256] = "";
    for (size_t knob = 0; knob < KNOBS; knob++)
        text_format(strchr(layout, '\0'), sizeof layout - strlen(layout), "%s:r ",
                    LADDERS[knob].name);
    text_format(strchr(layout, '\0'), sizeof layout - strlen(layout),
                "held_out_log_likelihood:r uniform_log_likelihood:r chosen:i group:t");
    return tabulate(cohort, layout, write_tuning, table);
}
