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
    const size_t clones = (size_t)settings->clone_count, events = (size_t)settings->event_count;
    history->events = POOL_ARRAY(pool, struct event, 1 + clones * events);
    history->first = POOL_ARRAY(pool, size_t, clones + 2);
    if (pool_status(pool) < 0)
        return CLONAL_ERROR_MEMORY;

    size_t count = 0;
    if (settings->doubling)
        history->events[count++] = (struct event){.end = INT64_MAX, .change = CHANGE_DOUBLING};
    for (size_t clone = 1; clone <= clones; clone++) {
        for (size_t i = 0; i < (clone == 1 ? events : events / 2); i++)
            history->events[count++] = draw_event(rng);
        history->first[clone + 1] = count;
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

/* A cell keeps from one to five copies, and never regains a haplotype that it has lost. */
static void apply_event(struct locus *locus, const struct event *event)
{
    const unsigned total = locus->copies[0] + locus->copies[1];
    const unsigned present = locus->copies[event->haplotype];
    const unsigned copy = (unsigned)(event->which * present);
    if (event->change == CHANGE_DOUBLING) {
        /* It is always the first event, so there is one copy of each. */
        duplicate_copy(locus, 0, 0);
        duplicate_copy(locus, 1, 0);
    } else if (event->change == CHANGE_GAIN && present > 0 && total < GENOTYPE_MAX_COPIES) {
        duplicate_copy(locus, event->haplotype, copy);
    } else if (event->change == CHANGE_LOSS && present > 0 && total > 1) {
        remove_copy(locus, event->haplotype, copy);
    }
}

static void apply_events(struct locus *locus, const struct history *history, size_t from, size_t to,
                         int64_t place)
{
    for (const struct event *event = history->events + from; event < history->events + to; event++)
        if (place >= event->start && place < event->end)
            apply_event(locus, event);
}

static void mutate(struct locus *locus, struct rng *rng)
{
    const size_t copy = rng_below(rng, locus->copies[0] + locus->copies[1]);
    if (copy < locus->copies[0])
        locus->variants[0] = 1U << copy;
    else
        locus->variants[1] = 1U << (copy - locus->copies[0]);
}

void history_replay(const struct history *history, struct true_tumour *tumour, size_t site,
                    int64_t place, struct rng *rng)
{
    const size_t nodes = tumour->clones + 1;
    struct locus loci[TREE_MAX_NODES];
    for (size_t clone = 0; clone < nodes; clone++) {
        struct locus locus = clone ? loci[tumour->parent[clone]] : (struct locus){.copies = {1, 1}};
        size_t from = history->first[clone];
        const size_t to = history->first[clone + 1];
        if (clone == (size_t)tumour->sites[site].origin) {
            const size_t time = from + rng_below(rng, to - from + 1);
            apply_events(&locus, history, from, time, place);
            mutate(&locus, rng);
            from = time;
        }
        apply_events(&locus, history, from, to, place);
        loci[clone] = locus;
        tumour->genotypes[site * nodes + clone] =
            (struct true_genotype){{(uint8_t)locus.copies[0], (uint8_t)locus.copies[1]},
                                   (uint8_t)(__builtin_popcount(locus.variants[0]) +
                                             __builtin_popcount(locus.variants[1]))};
    }
}
