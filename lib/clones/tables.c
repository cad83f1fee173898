#include "clones/tables.h"

#include <stdlib.h>

enum { MOST_KEPT_FLOATS = 1 << 19 };

struct table {
    struct state_key key;
    struct mixture mixture;
    size_t first_genotype; /* Its genotypes as listed, and then as timed. */
    size_t first_float, fit;
};

bool state_key_equal(const struct state_key *a, const struct state_key *b)
{
    return state_equal(&a->state, &b->state) && a->state.gain_time == b->state.gain_time &&
           a->normal_copies == b->normal_copies && a->below == b->below &&
           a->real_copies == b->real_copies;
}

static size_t key_slot(const struct state_key *key)
{
    const struct state *state = &key->state;
    uint64_t hash = (uint64_t)(state->copies[0] * 31 + state->copies[1]) * 31 + state->gain_time;
    hash = ((hash * 31 + (uint64_t)key->normal_copies) * 3 + state->complex) * 1000003 +
           (uintptr_t)key->real_copies;
    for (const struct event *e = state->event; e < state->event + state->event_count; e++)
        hash = hash * 1000003 + (uint64_t)((e->clone * 31 + e->change[0]) * 31 + e->change[1]);
    return (size_t)((hash * 2 + !key->below) * 0x9E3779B97F4A7C15U >> 40) % TABLE_SLOTS;
}

float *floats_room(struct floats *floats, size_t count, clonal_status *status)
{
    if (*status == CLONAL_OK && count >= floats->capacity)
        *status = memory_reserve(&floats->items, &floats->capacity, count + 1, sizeof(float));
    return *status == CLONAL_OK ? floats->items : NULL;
}

void tables_release(struct tables *tables)
{
    free(tables->items);
    free(tables->genotypes);
    free(tables->floats.items);
}

void tables_begin(struct tables *tables, bool same_tree)
{
    tables->fit++;
    if (!same_tree)
        tables->count = tables->genotype_count = tables->floats.count = 0;
}

void tables_tidy(struct tables *tables)
{
    if (tables->floats.count > MOST_KEPT_FLOATS)
        tables->count = tables->genotype_count = tables->floats.count = 0;
}

static void make_genotype_room(struct tables *tables, size_t more)
{
    if (tables->status == CLONAL_OK && tables->genotype_count + more > tables->genotype_capacity)
        tables->status = memory_reserve(&tables->genotypes, &tables->genotype_capacity,
                                        tables->genotype_count + more, sizeof *tables->genotypes);
}

static void list_genotypes(struct tables *tables, const struct point *point,
                           const struct state_key *key)
{
    for (int32_t k = 0; k <= (int32_t)point->fit->clusters && tables->status == CLONAL_OK; k++) {

        if (key->below && !(k && topology_is_within(&point->topology, key->below, k)))
            continue;
        make_genotype_room(tables, GENOTYPES_PER_CLUSTER);
        if (tables->status == CLONAL_OK)
            tables->genotype_count +=
                genotypes_list(point->fit, &point->topology, &key->state, key->normal_copies, k,
                               tables->genotypes + tables->genotype_count);
    }
}

static void tabulate(struct tables *tables, size_t index, const struct point *point)
{
    struct table *table = &tables->items[index];
    const struct state_key *key = &table->key;
    struct mixture *mixture = &table->mixture;
    struct genotype *listed = tables->genotypes + table->first_genotype;
    tables_mixture(tables, index);
    table->fit = tables->fit;
    mixture->noise = (struct site_noise){point->fit->clean, key->state.complex == COMPLEX_ROUGH
                                                                ? 1
                                                                : (float)point->fit->loose_share};
    for (size_t j = 0; j < mixture->count; j++)
        listed[mixture->count + j] = genotype_timed(listed[j], point->fit, &key->state);
    for (size_t s = 0; s < point->fit->samples; s++) {
        const double *x = point_x(point, s), normal = x[fit_normal(point->fit)];
        const double scale =
            1 / total_copies(point->fit, key->normal_copies, &key->state, key->real_copies, s, x);
        float *shares = mixture_shares(mixture, s);
        for (size_t j = 0; j < mixture->count; j++)
            shares[j] = (float)biased_share(
                point->fit, scale * genotype_mixed_copies(&mixture->genotypes[j], &key->state,
                                                          key->real_copies, s, x, normal));
    }
    float *priors = mixture_priors(mixture);
    for (size_t j = 0; j < mixture->count; j++)
        priors[j] = mixture->genotypes[j].prior *
                    (float)(point->weight[mixture->genotypes[j].cluster] / point->total_weight);
    mixture_tabulate(point->evidence->isa, mixture);
}

static void add_table(struct tables *tables, const struct point *point, const struct state_key *key)
{
    const size_t first = tables->genotype_count;
    list_genotypes(tables, point, key);
    const size_t count = tables->genotype_count - first;
    make_genotype_room(tables, count);
    if (tables->status == CLONAL_OK && tables->count == tables->capacity)
        tables->status = memory_reserve(&tables->items, &tables->capacity, tables->count + 1,
                                        sizeof *tables->items);
    if (tables->status != CLONAL_OK)
        return;
    struct table *table = &tables->items[tables->count++];
    *table = (struct table){*key,
                            {.isa = point->evidence->isa,
                             .reads = &point->evidence->reads,
                             .count = count,
                             .stride = mixture_stride(count)},
                            first,
                            tables->floats.count,
                            0};
    tables->genotype_count += count;
    tables->floats.count += mixture_table_size(&table->mixture);
    floats_room(&tables->floats, tables->floats.count, &tables->status);
}

size_t tables_find(struct tables *tables, const struct point *point, const struct state_key *key)
{
    uint32_t *slot = &tables->slot[key_slot(key)];
    if (*slot >= tables->count || !state_key_equal(&tables->items[*slot].key, key)) {
        *slot = (uint32_t)tables->count;
        add_table(tables, point, key);
    }
    if (tables->status == CLONAL_OK && tables->items[*slot].fit != tables->fit)
        tabulate(tables, *slot, point);
    return *slot;
}

const struct mixture *tables_mixture(struct tables *tables, size_t index)
{
    struct table *table = &tables->items[index];
    table->mixture.genotypes = tables->genotypes + table->first_genotype + table->mixture.count;
    table->mixture.table = tables->floats.items + table->first_float;
    return &table->mixture;
}
