#include "simulate/history.h"

#include "numeric/genotype.h"
#include "tree/tree.h"

enum { MEGABASE = 1000000 };

/* The human autosomes, in whole megabases. */
static const uint8_t AUTOSOME_LENGTH[] = {248, 242, 198, 190, 181, 170, 159, 145, 138, 133, 135,
                                          133, 114, 107, 101, 90,  83,  80,  58,  64,  46,  50};

/* A third of events take a whole chromosome, and the rest at least this share of one. */
static const double WHOLE_CHROMOSOME_SHARE = 1.0 / 3, SHORTEST_EVENT = 0.1;

enum change { CHANGE_LOSS, CHANGE_GAIN, CHANGE_DOUBLING };

struct event {
    int64_t start, end; /* Places; the end is excluded. */
    enum change change;
    size_t haplotype;
    double which; /* In [0, 1): picks among that haplotype's copies. */
};

static const struct event DOUBLING = {.end = INT64_MAX, .change = CHANGE_DOUBLING};

/* One cell's copies of a site. Bit i of variants[h] is set if copy i of haplotype h is mutated. */
struct locus {
    unsigned copies[2], variants[2];
};

static int64_t autosome_start(size_t autosome)
{
    int64_t start = 0;
    for (size_t i = 0; i < autosome; i++)
        start += (int64_t)AUTOSOME_LENGTH[i] * MEGABASE;
    return start;
}

int64_t genome_length(void)
{
    return autosome_start(COUNT_OF(AUTOSOME_LENGTH));
}

void genome_locate(int64_t place, struct true_site *site)
{
    size_t autosome = 0;
    for (; place >= (int64_t)AUTOSOME_LENGTH[autosome] * MEGABASE; autosome++)
        place -= (int64_t)AUTOSOME_LENGTH[autosome] * MEGABASE;
    site->chromosome = (int32_t)autosome + 1;
    site->pos = place + 1;
}

static struct event draw_event(struct rng *rng)
{
    const size_t autosome = rng_below(rng, COUNT_OF(AUTOSOME_LENGTH));
    const double length = (double)AUTOSOME_LENGTH[autosome] * MEGABASE;
    double share = 1;
    if (rng_uniform(rng) >= WHOLE_CHROMOSOME_SHARE)
        share = SHORTEST_EVENT + (1 - SHORTEST_EVENT) * rng_uniform(rng);

    struct event event;
    event.start = autosome_start(autosome) + (int64_t)(length * (1 - share) * rng_uniform(rng));
    event.end = event.start + (int64_t)(length * share);
    event.change = rng_below(rng, 2) ? CHANGE_GAIN : CHANGE_LOSS;
    event.haplotype = rng_below(rng, 2);
    event.which = rng_uniform(rng);
    return event;
}

clonal_status history_draw(struct history *history, struct pool *pool,
                           const struct settings *settings, struct rng *rng)
{
    const size_t clones = (size_t)settings->clone_count, first = (size_t)settings->event_count;
    const size_t later = (size_t)(settings->later_events * (double)first);
    *history = (struct history){.doubling = SIZE_MAX, .doubling_time = settings->doubling_time};
    history->events = POOL_ARRAY(pool, struct event, 1 + first + clones * later);
    history->first = POOL_ARRAY(pool, size_t, clones + 2);
    if (pool_status(pool) < 0)
        return CLONAL_ERROR_MEMORY;

    for (size_t clone = 1, count = 0; clone <= clones; clone++) {
        const size_t events = clone == 1 ? first : later;
        const bool doubles = settings->doubling && clone == (size_t)settings->doubled_clone;
        if (doubles)
            history->doubling = count + (size_t)(settings->doubling_time * (double)events);
        history->first[clone + 1] = count + events + doubles;
        for (; count < history->first[clone + 1]; count++)
            history->events[count] = count == history->doubling ? DOUBLING : draw_event(rng);
    }
    return CLONAL_OK;
}

static void duplicate_copy(struct locus *locus, size_t haplotype, unsigned copy)
{
    locus->variants[haplotype] |= (locus->variants[haplotype] >> copy & 1U)
                                  << locus->copies[haplotype];
    locus->copies[haplotype]++;
}

static void remove_copy(struct locus *locus, size_t haplotype, unsigned copy)
{
    const unsigned variants = locus->variants[haplotype], below = (1U << copy) - 1;
    locus->variants[haplotype] = (variants & below) | (variants >> 1 & ~below);
    locus->copies[haplotype]--;
}

/* A cell keeps one copy, gains none past five, and never regains a haplotype that it has lost. */
static void apply_event(struct locus *locus, const struct event *event)
{
    const unsigned total = locus->copies[0] + locus->copies[1];
    const unsigned present = locus->copies[event->haplotype];
    const unsigned copy = (unsigned)(event->which * present);
    if (event->change == CHANGE_DOUBLING) {
        for (size_t haplotype = 0; haplotype < 2; haplotype++) {
            locus->variants[haplotype] |= locus->variants[haplotype] << locus->copies[haplotype];
            locus->copies[haplotype] *= 2;
        }
    } else if (event->change == CHANGE_GAIN && present > 0 && total < GENOTYPE_MAX_COPIES) {
        duplicate_copy(locus, event->haplotype, copy);
    } else if (event->change == CHANGE_LOSS && present > 0 && total > 1) {
        remove_copy(locus, event->haplotype, copy);
    }
}

/* Returns whether any of them was a gain. */
static bool apply_events(struct locus *locus, const struct history *history, size_t from, size_t to,
                         int64_t place)
{
    bool gained = false;
    for (const struct event *event = history->events + from; event < history->events + to;
         event++) {
        const unsigned before = locus->copies[event->haplotype];
        if (place >= event->start && place < event->end)
            apply_event(locus, event);
        gained |= locus->copies[event->haplotype] > before;
    }
    return gained;
}

static void mutate(struct locus *locus, struct rng *rng)
{
    const size_t copy = rng_below(rng, locus->copies[0] + locus->copies[1]);
    if (copy < locus->copies[0])
        locus->variants[0] = 1U << copy;
    else
        locus->variants[1] = 1U << (copy - locus->copies[0]);
}

/* Takes a locus through the events of the clone in which its variant arises. */
static enum true_timing arise(struct locus *locus, const struct history *history, size_t from,
                              size_t to, int64_t place, struct rng *rng)
{
    const bool doubles = history->doubling >= from && history->doubling < to;
    size_t earliest = from, latest = to;
    if (doubles && history->doubling_time > 0) {
        const bool early = rng_uniform(rng) < history->doubling_time;
        earliest = early ? from : history->doubling + 1;
        latest = early ? history->doubling : to;
    }
    const size_t time = earliest + rng_below(rng, latest - earliest + 1);
    const bool gained_before = apply_events(locus, history, from, time, place);
    mutate(locus, rng);
    const bool gained_after = apply_events(locus, history, time, to, place);
    if (doubles)
        return time <= history->doubling ? TIMING_EARLY : TIMING_LATE;
    return gained_after ? TIMING_EARLY : gained_before ? TIMING_LATE : TIMING_NONE;
}

void history_replay(const struct history *history, struct true_tumour *tumour, size_t site,
                    int64_t place, struct rng *rng)
{
    const size_t nodes = tumour->clones + 1;
    struct locus loci[TREE_MAX_NODES];
    for (size_t clone = 0; clone < nodes; clone++) {
        struct locus locus = clone ? loci[tumour->parent[clone]] : (struct locus){.copies = {1, 1}};
        const size_t from = history->first[clone], to = history->first[clone + 1];
        if ((int32_t)clone == tumour->sites[site].origin)
            tumour->sites[site].timing = arise(&locus, history, from, to, place, rng);
        else
            apply_events(&locus, history, from, to, place);
        loci[clone] = locus;
        tumour->genotypes[site * nodes + clone] =
            (struct true_genotype){{(uint8_t)locus.copies[0], (uint8_t)locus.copies[1]},
                                   (uint8_t)(__builtin_popcount(locus.variants[0]) +
                                             __builtin_popcount(locus.variants[1]))};
    }
}
