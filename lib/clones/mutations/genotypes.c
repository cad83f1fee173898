#include "clones/mutations/genotypes.h"

#include "data/study.h"
#include "numeric/simd.h"

#include <stdlib.h>
#include <string.h>

struct lister {
    const struct fit *fit;
    const struct topology *topology;
    const struct state *state;
    int haplotype;
    size_t count;
    struct genotype *out;
};

int32_t genotype_copies_in(const struct genotype *genotype, const struct state *state,
                           const struct topology *topology, int32_t clone)
{
    if (!topology_is_within(topology, clone, genotype->cluster))
        return 0;
    const int32_t *doubled = topology->doubled;
    int32_t copies = genotype->copies * (1 << (doubled[clone] - doubled[genotype->cluster]));
    for (size_t j = 0; j < state->event_count; j++)
        if (topology_is_within(topology, clone, state->event[j].clone))
            copies +=
                genotype->change[j] * (1 << (doubled[clone] - doubled[state->event[j].clone]));
    return copies;
}

/* Genotypes that give the same reads are one. */
static void add(struct lister *lister, struct genotype genotype)
{
    if (genotype.prior <= 0)
        return;
    for (struct genotype *same = lister->out; same < lister->out + lister->count; same++)
        if (same->copies == genotype.copies && same->whole == genotype.whole &&
            memcmp(same->change, genotype.change, sizeof genotype.change) == 0) {
            same->prior += genotype.prior;
            same->early += (genotype.early - same->early) * genotype.prior / same->prior;
            return;
        }
    if (lister->count < GENOTYPES_PER_CLUSTER)
        lister->out[lister->count++] = genotype;
}

/* The chance of each change in a variant's copies, from -MOST_CHANGE up. */
enum { MOST_CHANGE = 4, CHANGES = 2 * MOST_CHANGE + 1 };

/* Polya's urn: a variant on m of its haplotype's c copies shares in a gain or a loss with chance
 * m / c. Takes `steps` of those, each of `size` copies. */
static void draw_from_urn(float *chance, int32_t variant, int32_t copies, int32_t steps,
                          int32_t size)
{
    const int32_t step = steps < 0 ? -size : size;
    for (int32_t i = 0; i < abs(steps); i++, copies += step) {
        float next[CHANGES] = {0};
        for (int32_t at = 0; at < CHANGES; at++) {
            const float hit = (float)clamp((variant + at - MOST_CHANGE) / greater(copies, 1), 0, 1);
            const bool fits = at + step >= 0 && at + step < CHANGES;
            next[at] += chance[at] * (1 - hit);
            next[fits ? at + step : at] += chance[at] * hit;
        }
        memcpy(chance, next, sizeof next);
    }
}

/* On an edge with a doubling, a change of two copies is one step before it, or else two after. */
static void weigh_changes(float *chance, int32_t variant, int32_t before, int32_t change,
                          bool doubled)
{
    const float early_share = doubled && abs(change) > 1 ? 0.6F : 0;
    float early[CHANGES] = {[MOST_CHANGE] = early_share};
    chance[MOST_CHANGE] = 1 - early_share;
    draw_from_urn(chance, variant, before, change, 1);
    draw_from_urn(early, variant, before, change / 2, 2);
    draw_from_urn(early, variant, before + change / 2 * 2, change % 2, 1);
    for (size_t at = 0; at < CHANGES; at++)
        chance[at] += early[at];
}

static void inherit(struct lister *lister, struct genotype genotype, size_t next)
{
    const struct state *state = lister->state;
    if (next == state->event_count) {
        add(lister, genotype);
        return;
    }
    const struct event *event = &state->event[next];
    const int32_t change = (int32_t)event->change[lister->haplotype];
    const int32_t variant = genotype_copies_in(&genotype, state, lister->topology, event->clone);
    if (!change || variant <= 0 || event->clone == genotype.cluster) {
        inherit(lister, genotype, next + 1);
        return;
    }
    const int32_t after = state_copies(state, lister->topology, event->clone, lister->haplotype);
    float chance[CHANGES] = {0};
    weigh_changes(chance, variant, after - change, change,
                  lister->fit->cluster[event->clone].doublings > 0);
    for (int32_t at = 0; at < CHANGES; at++) {
        struct genotype changed = genotype;
        changed.change[next] = (int8_t)(at - MOST_CHANGE);
        changed.prior *= chance[at];
        if (changed.prior > 0)
            inherit(lister, changed, next + 1);
    }
}

/* A variant that precedes every gain is on `most` copies, and one between two gains on fewer,
 * in steps of 2 if a doubling follows.
 */
static void add_early(struct lister *lister, struct genotype genotype, int32_t most, float between,
                      int32_t step)
{
    const int32_t copies[] = {most, most > 2 ? 2 : most,
                              most > 3 ? (most + 2) / (2 * step) * step : most};
    const float prior = genotype.prior;
    const float shares[] = {1 - between, 0.75F * between, 0.25F * between};
    for (size_t j = 0; j < COUNT_OF(copies); j++) {
        genotype.copies = (int16_t)copies[j];
        genotype.prior = prior * shares[j];
        inherit(lister, genotype, 0);
    }
}

/* An odd number of copies after a doubling comes from a later gain. That copied about half of the
 * late variants on one of them. */
static void add_late(struct lister *lister, struct genotype genotype, int32_t odd_copies)
{
    const float prior = genotype.prior,
                copied = odd_copies > 1 ? 0.5F / (float)(odd_copies - 1) : 0;
    genotype.prior = prior * (1 - copied);
    inherit(lister, genotype, 0);
    genotype.copies = 2;
    genotype.prior = prior * copied;
    if (copied > 0)
        inherit(lister, genotype, 0);
}

static void list_germline(struct lister *lister, int32_t normal_copies)
{
    const struct state *state = lister->state;
    const int haplotypes = normal_copies > 1 ? 2 : 1;
    for (int h = 0; h < haplotypes; h++) {
        struct genotype genotype = {.copies = state->copies[h],
                                    .whole = (int8_t)(state->complex ? h : UNKNOWN),
                                    .prior = 1.0F / (float)haplotypes,
                                    .early = UNKNOWN};
        for (size_t j = 0; j < state->event_count; j++)
            genotype.change[j] = state->event[j].change[h];
        add(lister, genotype);
    }
}

/* Where the history is unknown, an early variant is on two copies or on all of the major haplotype.
 * A founder's may be on either, and may lack a copy or two and still share the gains and losses. */
static void list_complex(struct lister *lister, struct genotype late, float early, bool founder)
{
    const int16_t *copies = lister->state->copies;
    const int haplotypes = founder && copies[1] > 0 ? 2 : 1;
    const float shared = founder ? 0.15F : 0;
    late.prior = (1 - early) * (1 - shared);
    late.early = 0;
    add(lister, late);
    const bool doubled = lister->fit->cluster[late.cluster].doublings > 0;
    const float twice = !founder ? (float)doubled : copies[0] > 2 ? 0.4F : 0;
    add(lister, (struct genotype){.cluster = late.cluster,
                                  .copies = 2,
                                  .whole = UNKNOWN,
                                  .prior = early * twice * (1 - shared),
                                  .early = 1});
    for (int h = 0; h < haplotypes; h++) {
        const int lacks[] = {0, copies[h] > 1, copies[h] > 2 ? copies[h] - 1 : copies[h] > 1};
        for (int j = 0; j < 3; j++)
            add(lister,
                (struct genotype){.cluster = late.cluster,
                                  .copies = (int16_t)(copies[h] - lacks[j]),
                                  .whole = (int8_t)h,
                                  .lacking = (int8_t)lacks[j],
                                  .prior = (j ? shared / 2 : early * (1 - twice) * (1 - shared)) /
                                           (float)haplotypes,
                                  .early = j ? early : 1});
    }
}

/* On a later edge, an early variant is on one of the several copies that its clone inherits. */
static void add_inherited(struct lister *lister, struct genotype genotype, int32_t before,
                          int32_t after, bool doubled)
{
    const int32_t factor = doubled ? 2 : 1;
    const float prior = genotype.prior;
    float chance[CHANGES] = {0}, kept = 0;
    weigh_changes(chance, factor, factor * before, after - factor * before, doubled);
    for (int32_t at = MOST_CHANGE + 1 - factor; at < CHANGES; at++)
        kept += chance[at];
    for (int32_t at = MOST_CHANGE + 1 - factor; at < CHANGES; at++) {
        genotype.copies = (int16_t)(factor + at - MOST_CHANGE);
        genotype.prior = prior * chance[at] / kept;
        if (genotype.prior > 0)
            inherit(lister, genotype, 0);
    }
}

static void list_clone(struct lister *lister, struct genotype genotype, const int32_t before[2],
                       float early, bool doubled)
{
    int32_t copies[2];
    for (int h = 0; h < 2; h++)
        copies[h] = state_copies(lister->state, lister->topology, genotype.cluster, h);
    const bool gained = doubled || (copies[0] > before[0] && copies[0] > 1) ||
                        (copies[1] > before[1] && copies[1] > 1);
    const int kept = (copies[0] > 0) + (copies[1] > 0);
    const int part = lister->state->gain_time;
    const float time = part ? ((float)part - 0.5F) / GAIN_TIMES : 0.5F;
    early = part && !doubled ? time : early;
    for (int h = 0; h < 2; h++) {
        if (copies[h] <= 0)
            continue;
        const int32_t from = before[h] > 0 ? before[h] : 1;
        lister->haplotype = h;
        genotype.early = gained ? 0 : UNKNOWN;
        genotype.prior =
            (gained ? 1 - early : 1) * (float)copies[h] / (float)(copies[0] + copies[1]);
        add_late(lister, genotype, doubled && from == 1 && copies[h] % 2 ? copies[h] : 1);
        genotype.early = 1;
        genotype.prior = early / (float)kept;
        /* After a doubling, an odd count usually comes from a later gain, with few between. */
        const int32_t most = (copies[h] + from - 1) / from;
        const float between = !doubled ? 0.4F : most % 2 && !part ? 0.1F : 1 - time;
        if (gained && from > 1)
            add_inherited(lister, genotype, from, copies[h], doubled);
        else if (gained)
            add_early(lister, genotype, most, between, doubled && most % 2 == 0 ? 2 : 1);
    }
}

/* Whether an event lies on or below a clone's edge, or leaves it no copy. */
static bool is_touched(const struct state *state, const struct topology *topology, int32_t clone)
{
    for (size_t j = 0; j < state->event_count; j++)
        if (topology_is_within(topology, state->event[j].clone, clone))
            return true;
    return state->event_count &&
           state_copies(state, topology, clone, 0) + state_copies(state, topology, clone, 1) <= 0;
}

size_t genotypes_list(const struct fit *fit, const struct topology *topology,
                      const struct state *state, int32_t normal_copies, int32_t cluster,
                      struct genotype *out)
{
    struct lister lister = {.fit = fit, .topology = topology, .state = state, .out = out};
    const struct genotype single = {
        .cluster = (int16_t)cluster, .copies = 1, .whole = UNKNOWN, .prior = 1, .early = UNKNOWN};
    const int32_t parent = fit->parent[cluster];
    const bool inherits = parent > 0 && !fit->cluster[cluster].has_own_gains;
    const float early = 0.5F;
    const bool doubled = fit->cluster[cluster].doublings > 0;
    if (cluster == 0) {
        list_germline(&lister, normal_copies);
    } else if (state->complex) {
        /* Without a gain, any variant of the founder is on the whole of its haplotype. */
        list_complex(&lister, single, parent == 0 && state->copies[0] < 2 && !doubled ? 1 : early,
                     parent == 0);
        for (size_t j = 0; state->copies[0] < 2 && !doubled && j < lister.count; j++)
            out[j].early = UNKNOWN;
    } else if (inherits && !doubled && !is_touched(state, topology, cluster)) {
        add(&lister, single);
    } else {
        /* A cluster off the tree may be another founder. */
        int32_t before[2];
        for (int h = 0; h < 2; h++)
            before[h] = inherits ? state_copies(state, topology, parent, h)
                                 : normal_haplotype(normal_copies, h);
        list_clone(&lister, single, before, early, doubled);
    }
    return lister.count;
}
