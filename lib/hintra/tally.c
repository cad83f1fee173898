#include "hintra/tally.h"

#include <stdlib.h>
#include <string.h>

static bool make_room(struct count **counts, size_t *capacity, size_t count)
{
    if (memory_reserve(counts, capacity, count + 1, sizeof **counts) != CLONAL_OK)
        return false;
    (*counts)[count] = (struct count){0};
    return true;
}

int32_t tally_intern_set(struct factor_tally *tally, const struct gene_set *genes)
{
    if (!make_room(&tally->support, &tally->support_capacity, tally->sets.count))
        return -1;
    return gene_set_intern(&tally->sets, genes);
}

int32_t tally_intern_gain(struct factor_tally *tally, struct gain gain)
{
    if (!make_room(&tally->evidence, &tally->evidence_capacity, tally->gains.count))
        return -1;
    return names_intern(&tally->gains, &gain, sizeof gain);
}

struct gain tally_gain(const struct factor_tally *tally, size_t number)
{
    struct gain gain;
    memcpy(&gain, names_text(&tally->gains, (int32_t)number), sizeof gain);
    return gain;
}

/* One tumour's factors use the same few sets again and again. */
struct tumour_tally {
    struct factor_tally *tally;
    const struct profile *profile;
    int32_t sets_after[1 << MAX_EXACT_NODES]; /* A set's number plus one, or zero. */
};

static int32_t set_of(struct tumour_tally *local, node_set nodes)
{
    const bool remembered = nodes < COUNT_OF(local->sets_after);
    if (remembered && local->sets_after[nodes])
        return local->sets_after[nodes] - 1;
    const struct gene_set genes = profile_genes(local->profile, nodes);
    const int32_t set = tally_intern_set(local->tally, &genes);
    if (remembered)
        local->sets_after[nodes] = set + 1;
    return set;
}

static void add_count(struct count *total, struct count count)
{
    total->expected += count.expected;
    total->reported += count.reported;
}

static bool add_factor(struct tumour_tally *local, struct factor factor, struct count count)
{
    const int32_t above = set_of(local, factor.ancestors);
    const int32_t clone = set_of(local, factor.ancestors | node_bit(factor.node));
    if (above < 0 || clone < 0)
        return false;
    add_count(&local->tally->support[clone], count);
    for (size_t i = 0; i < local->profile->gene_count; i++) {
        const struct mutation *mutation = &local->profile->mutations[i];
        if (mutation->node != factor.node)
            continue;
        const int32_t gain = tally_intern_gain(local->tally, (struct gain){above, mutation->gene});
        if (gain < 0)
            return false;
        add_count(&local->tally->evidence[gain], count);
    }
    return true;
}

static bool add_tumour(struct factor_tally *tally, const struct profile *profile,
                       const struct tree_posterior *posterior)
{
    struct tumour_tally local = {.tally = tally, .profile = profile};
    const int32_t germline = set_of(&local, 0);
    bool good = germline >= 0;
    if (good)
        add_count(&tally->support[germline], (struct count){1, 1});
    for (size_t i = 0; good && i < posterior->factor_count; i++)
        good = add_factor(&local, posterior->factors[i].factor,
                          (struct count){posterior->factors[i].probability, 0});
    for (size_t node = 0; good && node < profile->node_count; node++)
        good = add_factor(&local,
                          (struct factor){tree_ancestors(posterior->parents, node), (int32_t)node},
                          (struct count){0, 1});
    return good;
}

clonal_status tally_tumours(struct factor_tally *tally, const struct profile *profiles,
                            const struct tree_posterior *posteriors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!add_tumour(tally, &profiles[i], &posteriors[i])) {
            tally_release(tally);
            return CLONAL_ERROR_MEMORY;
        }
    /* Posteriors drop their least likely factors, which can leave a set short of its own gains. */
    for (size_t i = 0; i < tally->gains.count; i++) {
        double *support = &tally->support[tally_gain(tally, i).set].expected;
        *support = greater(*support, tally->evidence[i].expected);
    }
    return CLONAL_OK;
}

void tally_release(struct factor_tally *tally)
{
    names_release(&tally->sets);
    names_release(&tally->gains);
    free(tally->support);
    free(tally->evidence);
    *tally = (struct factor_tally){0};
}
