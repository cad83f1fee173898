/* The tables of single genes: how early and how often clonal each is, and its effect on others. */
#include "hintra/report.h"

#include <stdlib.h>

/* One gene, over the tumours that have it. */
struct gene_votes {
    size_t tumours, parallel, judged;
    struct vote *early;  /* For each tumour: the mean over the gene's partners there. */
    struct vote *clonal; /* For each of the `judged` tumours, which say something of that. */
};

static struct vote mean_order(const struct profile *profile, const struct tree_posterior *posterior,
                              const struct mutation *mutation)
{
    struct vote mean = {0};
    for (size_t i = 0; i < profile->gene_count; i++) {
        const struct vote vote =
            posterior_order(posterior, profile->node_count, mutation, &profile->mutations[i]);
        mean.yes += vote.yes / greater((double)profile->gene_count - 1, 1);
        mean.no += vote.no / greater((double)profile->gene_count - 1, 1);
    }
    return mean;
}

static void add_votes(struct gene_votes *genes, const struct profile *profile,
                      const struct tree_posterior *posterior)
{
    for (size_t i = 0; i < profile->gene_count; i++) {
        const struct mutation *mutation = &profile->mutations[i];
        struct gene_votes *gene = &genes[mutation->gene];
        gene->early[gene->tumours++] = mean_order(profile, posterior, mutation);
        gene->parallel += mutation->hits > 1;
        if (isnan(mutation->clonal) && profile->gene_count == 1)
            continue;
        const double trunk = profile->given ? 1 : posterior->trunk[mutation->node];
        const double clonal = lesser(trunk * (isnan(mutation->clonal) ? 1 : mutation->clonal), 1);
        gene->clonal[gene->judged++] = (struct vote){clonal, 1 - clonal};
    }
}

static struct gene_votes *gather_votes(const struct group *group, struct pool *pool)
{
    struct gene_votes *genes = POOL_ARRAY(pool, struct gene_votes, group->learned.genes.count);
    for (size_t i = 0; genes && i < group->count; i++)
        for (size_t j = 0; j < group->profiles[i].gene_count; j++)
            genes[group->profiles[i].mutations[j].gene].tumours++;
    for (size_t gene = 0; genes && gene < group->learned.genes.count; gene++)
        genes[gene] =
            (struct gene_votes){.early = POOL_ARRAY(pool, struct vote, genes[gene].tumours),
                                .clonal = POOL_ARRAY(pool, struct vote, genes[gene].tumours)};
    for (size_t i = 0; genes && !pool->failed && i < group->count; i++)
        add_votes(genes, &group->profiles[i], &group->decoder.posteriors[i]);
    return genes;
}

static void put_share(clonal_table *rows, enum isa isa, const struct vote *votes, size_t count)
{
    const double share = count ? votes_share(votes, count) : NAN;
    const struct interval interval = interval_around(votes_interval(isa, votes, count), share);
    table_put_real(rows, share);
    table_put_real(rows, count ? interval.low : NAN);
    table_put_real(rows, count ? interval.high : NAN);
}

static clonal_status write_ranking(clonal_table *rows, struct group *group)
{
    struct pool pool = {0};
    struct scored *order = POOL_ARRAY(&pool, struct scored, group->learned.genes.count);
    const struct gene_votes *genes = gather_votes(group, &pool);
    const clonal_status status = pool_status(&pool);
    size_t count = 0;
    for (size_t gene = 0; status == CLONAL_OK && gene < group->learned.genes.count; gene++)
        if (genes[gene].tumours > 0)
            order[count++] =
                (struct scored){{votes_share(genes[gene].early, genes[gene].tumours)}, gene};
    scored_sort(order, count);
    for (size_t i = 0; i < count; i++) {
        const struct gene_votes *gene = &genes[order[i].index];
        table_put_gene(rows, group, (int32_t)order[i].index);
        table_put_integer(rows, (int64_t)i + 1);
        table_put_integer(rows, (int64_t)gene->tumours);
        put_share(rows, group->model.isa, gene->early, gene->tumours);
        put_share(rows, group->model.isa, gene->clonal, gene->judged);
        table_put_real(rows,
                       group->model.paper
                           ? NAN
                           : 1 - group->model.probabilities[copy_slot(order[i].index, false)]);
        table_put_integer(rows, (int64_t)gene->parallel);
        table_put_text(rows, group->name);
    }
    pool_release(&pool);
    return status;
}

clonal_status cohort_ranking(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate_groups(cohort,
                           "gene:t rank:i tumours:i early:r low:r high:r clonal:r clonal_low:r "
                           "clonal_high:r loh_rate:r parallel_hits:i group:t",
                           write_ranking, table);
}

static void put_interaction(clonal_table *rows, const struct group *group, int32_t first,
                            int32_t second, const struct effect *effect)
{
    table_put_gene(rows, group, first);
    table_put_gene(rows, group, second);
    table_put_real(rows, effect->size);
    table_put_real(rows, effect->size - Z_95 * effect->error);
    table_put_real(rows, effect->size + Z_95 * effect->error);
    table_put_real(rows, effect->evidence);
    table_put_real(rows, effect->support);
    table_put_text(rows, group->name);
}

/* The surest effects come first. The paper's method has none. */
static clonal_status write_interactions(clonal_table *rows, struct group *group)
{
    const struct forecast *forecast = &group->forecast;
    const clonal_status status = group->model.paper ? CLONAL_OK : group_forecast(group);
    if (status != CLONAL_OK || group->model.paper)
        return status;
    const size_t width = forecast->width;
    int32_t genes[MAX_WIDTH] = {0};
    for (size_t gene = 0; gene < forecast->gene_count; gene++)
        genes[forecast->columns[gene]] = (int32_t)gene;
    struct effect *effects = forecast_effects(forecast, group->model.isa);
    struct scored *order = effects ? memory_zeroed(width * width, sizeof *order) : NULL;
    size_t count = 0;
    for (size_t i = 0; order && i < (width - 1) * width; i++)
        if (i / width != i % width && i % width + 1 < width)
            order[count++] = (struct scored){{fabs(effects[i].size) / effects[i].error}, i};
    scored_sort(order, count);
    for (size_t i = 0; i < count; i++)
        put_interaction(rows, group, genes[order[i].index / width], genes[order[i].index % width],
                        &effects[order[i].index]);
    const bool made = order != NULL;
    free(effects);
    free(order);
    return made ? CLONAL_OK : CLONAL_ERROR_MEMORY;
}

clonal_status cohort_interactions(clonal_cohort *cohort, clonal_table **table)
{
    return tabulate_groups(cohort,
                           "first:t second:t effect:r low:r high:r evidence:r support:r group:t",
                           write_interactions, table);
}
