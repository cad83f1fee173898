/* The table of each pair of genes' order, over the tumours that have both. */
#include "hintra/report.h"

#include <float.h>
#include <stdlib.h>

struct pair {
    int32_t genes[2];
    double before[2], same; /* Expected tumours: with each before the other, or in one clone. */
    double decisive;        /* The tumours that would say as much, were each sure of its order. */
    struct vote *votes;     /* That the first gene is before the second. */
    size_t tumours, capacity;
    struct interval interval; /* Of the first gene's share. */
};

struct pairs {
    struct names keys;
    struct pair *pair;
    size_t capacity;
};

static struct pair *find_pair(struct pairs *pairs, int32_t first, int32_t second)
{
    const size_t count = pairs->keys.count;
    if (memory_reserve(&pairs->pair, &pairs->capacity, count + 1, sizeof *pairs->pair) != CLONAL_OK)
        return NULL;
    pairs->pair[count] = (struct pair){.genes = {first, second}};
    const int32_t number =
        names_intern(&pairs->keys, pairs->pair[count].genes, sizeof pairs->pair->genes);
    return number < 0 ? NULL : &pairs->pair[number];
}

static bool add_pair(struct pairs *pairs, size_t n, const struct tree_posterior *posterior,
                     const struct mutation *a, const struct mutation *b)
{
    struct pair *pair = find_pair(pairs, a->gene, b->gene);
    if (!pair || memory_reserve(&pair->votes, &pair->capacity, pair->tumours + 1,
                                sizeof *pair->votes) != CLONAL_OK)
        return false;
    const struct vote vote = posterior_order(posterior, n, a, b);
    pair->votes[pair->tumours++] = vote;
    pair->same += a->node == b->node ? 1 : posterior->same[(size_t)a->node * n + (size_t)b->node];
    pair->before[0] += vote.yes;
    pair->before[1] += vote.no;
    pair->decisive += pow(vote.yes - vote.no, 2) / greater(vote.yes + vote.no, DBL_MIN);
    return true;
}

static bool count_pairs(const struct group *group, struct pairs *pairs)
{
    for (size_t i = 0; i < group->count; i++) {
        const struct profile *profile = &group->profiles[i];
        const struct mutation *end = profile->mutations + profile->gene_count;
        for (const struct mutation *a = profile->mutations; a < end; a++)
            for (const struct mutation *b = a + 1; b < end; b++)
                if (!add_pair(pairs, profile->node_count, &group->decoder.posteriors[i], a, b))
                    return false;
    }
    return true;
}

static double share_of(const struct pair *pair, size_t first)
{
    const double ordered = pair->before[0] + pair->before[1];
    return ordered > 0 ? pair->before[first] / ordered : 0.5;
}

static struct interval interval_of(const struct group *group, const struct pair *pair)
{
    const double share = share_of(pair, 0);
    if (group->model.paper)
        return proportion_interval(share, pair->decisive);
    return interval_around(votes_interval(group->model.isa, pair->votes, pair->tumours), share);
}

static void put_order(clonal_table *rows, const struct group *group, const struct pair *pair,
                      size_t first)
{
    const double placed = pair->before[0] + pair->before[1] + pair->same;
    table_put_gene(rows, group, pair->genes[first]);
    table_put_gene(rows, group, pair->genes[!first]);
    table_put_integer(rows, (int64_t)pair->tumours);
    table_put_real(rows, pair->before[first]);
    table_put_real(rows, pair->before[!first]);
    table_put_real(rows, greater((double)pair->tumours - placed, 0));
    table_put_real(rows, pair->same);
    table_put_real(rows, share_of(pair, first));
    table_put_real(rows, first ? 1 - pair->interval.high : pair->interval.low);
    table_put_real(rows, first ? 1 - pair->interval.low : pair->interval.high);
    table_put_text(rows, group->name);
}

static clonal_status write_orders(clonal_table *rows, struct group *group)
{
    struct pairs pairs = {0};
    struct scored *order =
        count_pairs(group, &pairs) ? memory_zeroed(2 * pairs.keys.count, sizeof *order) : NULL;
    const size_t count = order ? 2 * pairs.keys.count : 0;
    const clonal_status status = order ? CLONAL_OK : CLONAL_ERROR_MEMORY;
    for (size_t i = 0; i < count / 2; i++)
        pairs.pair[i].interval = interval_of(group, &pairs.pair[i]);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct scored){{pairs.pair[i / 2].before[i % 2]}, i};
    scored_sort(order, count);
    for (size_t i = 0; i < count; i++)
        put_order(rows, group, &pairs.pair[order[i].index / 2], order[i].index % 2);
    for (size_t i = 0; i < pairs.keys.count; i++)
        free(pairs.pair[i].votes);
    free(order);
    free(pairs.pair);
    names_release(&pairs.keys);
    return status;
}

clonal_status cohort_orders(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate_groups(cohort,
                           "first:t second:t tumours:i before:r after:r apart:r same_node:r "
                           "probability:r low:r high:r group:t",
                           write_orders, table);
}
