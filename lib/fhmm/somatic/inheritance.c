#include "fhmm/somatic/inheritance.h"

#include "tree/tree.h"

#include <string.h>

/* A clone's histories in one region are cut off at this many, and at this probability. */
enum { MOST_HISTORIES = 12 };
static const double RAREST_HISTORY = 0.02;

/* One way for a variant to have gone down the tree. */
struct history {
    double probability;
    uint8_t variant[LINEAGE_MAX_NODES];
};

struct descent_of_variant {
    const struct lineage *lineage;
    const struct karyotype *state;
    int32_t order[LINEAGE_MAX_NODES]; /* Parents first. */
    int32_t origin;
    int haplotype;
    size_t count;
    struct history history[MOST_HISTORIES];
};

static void record(struct descent_of_variant *descent, const struct history *history)
{
    for (struct history *known = descent->history; known < descent->history + descent->count;
         known++)
        if (memcmp(known->variant, history->variant, sizeof known->variant) == 0) {
            known->probability += history->probability;
            return;
        }
    if (descent->count < MOST_HISTORIES)
        descent->history[descent->count++] = *history;
}

/* Passes the variant on to the clones from this place in the order. A gain or a loss on its
 * haplotype strikes the variant's copies in proportion to their number. */
static void pass_on(struct descent_of_variant *descent, size_t place, struct history history)
{
    for (; place <= descent->lineage->clones; place++) {
        const int32_t clone = descent->order[place], parent = descent->lineage->parent[clone];
        const int had = history.variant[parent];
        if (had == 0)
            continue;
        const int before = descent->state->copies[parent][descent->haplotype];
        const int after = descent->state->copies[clone][descent->haplotype];
        const int struck = (int)clamp(had + after - before, 0, after);
        const int spared = had < after ? had : after;
        const double chance = had < before ? (double)had / before : 1;
        const double minor = lesser(chance, 1 - chance);
        if (struck != spared && history.probability * minor > RAREST_HISTORY) {
            struct history other = history;
            other.variant[clone] = (uint8_t)(chance < 0.5 ? struck : spared);
            other.probability *= minor;
            history.probability *= 1 - minor;
            pass_on(descent, place + 1, other);
        }
        history.variant[clone] = (uint8_t)(chance < 0.5 ? spared : struck);
    }
    record(descent, &history);
}

/* A variant can have more than one copy only by its own clone's gains. */
static void trace_haplotype(struct descent_of_variant *descent, int haplotype, double share)
{
    const int32_t origin = descent->origin;
    const int copies = descent->state->copies[origin][haplotype];
    const int gained = copies - descent->state->copies[descent->lineage->parent[origin]][haplotype];
    const int32_t most = (int32_t)clamp(1 + gained, 1, greater(copies, 1));
    struct multiplicity allowed[LOCUS_MAX_MULTIPLICITIES];
    const size_t count = locus_multiplicities((struct locus){2, most, most, 0}, allowed);
    descent->haplotype = haplotype;
    for (size_t m = 0; m < count; m++) {
        struct history history = {m == 0 ? share : allowed[m].prior, {0}};
        history.variant[origin] = (uint8_t)allowed[m].copies;
        pass_on(descent, 1, history);
    }
}

/* The first history has one copy. A clone that has lost the site keeps that alone. */
static void trace(struct descent_of_variant *descent, int32_t origin)
{
    const uint8_t *copies = descent->state->copies[origin];
    descent->origin = origin;
    descent->count = 0;
    for (int haplotype = 0; haplotype < 2; haplotype++)
        if (copies[haplotype] > 0)
            trace_haplotype(descent, haplotype,
                            (double)copies[haplotype] / (copies[0] + copies[1]));
    if (descent->count == 0)
        trace_haplotype(descent, 0, 1);
}

static enum dose_kind kind_of(const struct history *history, int32_t origin)
{
    return history->variant[origin] > 1 ? DOSE_MULTIPLE : DOSE_SINGLE;
}

static struct dose make_dose(const struct descent_of_variant *descent,
                             const struct history *history, struct pool *pool)
{
    const struct lineage *lineage = descent->lineage;
    const int32_t origin = descent->origin;
    struct dose dose = {.origin = origin - 1,
                        .kind = kind_of(history, origin),
                        .copies = POOL_ARRAY(pool, float, 2 * lineage->samples),
                        .variant = pool_copy(pool, history->variant + 1, lineage->clones, 1)};
    if (!dose.copies)
        return dose;
    double of_kind = 0;
    for (size_t h = 0; h < descent->count; h++)
        if (kind_of(&descent->history[h], origin) == dose.kind)
            of_kind += descent->history[h].probability;
    dose.share = history->probability / of_kind;
    for (size_t s = 0; s < lineage->samples; s++)
        dose.copies[s] = history->variant[origin];
    for (int32_t clone = 1; clone <= (int32_t)lineage->clones; clone++) {
        const int change = history->variant[clone] - history->variant[origin];
        if (change == 0 || !tree_is_within(lineage->parent, clone, origin))
            continue;
        dose.extra = dose.copies + lineage->samples;
        for (size_t s = 0; s < lineage->samples; s++)
            dose.extra[s] += (float)(change * lineage_phi(lineage, s)[clone]);
    }
    return dose;
}

static void cast_doses(struct region *region, struct descent_of_variant *descent, struct pool *pool)
{
    const size_t clones = descent->lineage->clones;
    struct dose doses[LINEAGE_MAX_CLONES * MOST_HISTORIES];
    uint8_t total[LINEAGE_MAX_CLONES];
    region->dose_count = 0;
    for (int32_t clone = 1; clone <= (int32_t)clones; clone++) {
        total[clone - 1] = descent->state->copies[clone][0] + descent->state->copies[clone][1];
        trace(descent, clone);
        for (size_t h = 0; h < descent->count; h++)
            doses[region->dose_count++] = make_dose(descent, &descent->history[h], pool);
    }
    region->doses = pool_copy(pool, doses, region->dose_count, sizeof *doses);
    region->clone_total = pool_copy(pool, total, clones, sizeof *total);
}

static void cast_strata(struct stratum *stratum, const struct lineage *lineage,
                        const struct karyotype *state)
{
    for (size_t s = 0; s < lineage->samples; s++) {
        double copies = 0;
        for (size_t clone = 0; clone <= lineage->clones; clone++)
            copies += lineage_phi(lineage, s)[clone] *
                      (state->copies[clone][0] + state->copies[clone][1]);
        stratum[s].normal = stratum[s].total = (float)copies;
    }
}

static bool has_subclonal_event(const struct lineage *lineage, const struct karyotype *state)
{
    const uint8_t *trunk = state->copies[lineage_trunk(lineage)];
    for (size_t clone = 1; clone <= lineage->clones; clone++)
        if (state->copies[clone][0] != trunk[0] || state->copies[clone][1] != trunk[1])
            return true;
    return false;
}

clonal_status inheritance_cast(struct regions *regions, const struct regions *base,
                               const struct related *related, const struct lineage *lineage)
{
    struct descent_of_variant descent = {.lineage = lineage};
    tree_preorder(lineage->clones + 1, lineage->parent, descent.order);
    regions_copy(regions, base);
    for (size_t r = 0; r < base->count && !regions->pool.failed; r++) {
        struct region *region = &regions->region[r];
        if (region->part == UNKNOWN)
            continue;
        const struct options *options = related_options(related, (size_t)region->part);
        descent.state = &options->state[options->best];
        region->kind = has_subclonal_event(lineage, descent.state) ? REGION_SHIFTING : REGION_PLAIN;
        cast_strata(region->stratum, lineage, descent.state);
        cast_doses(region, &descent, &regions->pool);
    }
    return pool_status(&regions->pool);
}
