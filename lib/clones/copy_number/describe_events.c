/* The events on each edge, and their times. An event's time is the share of its edge's mutations
 * that came before it: those are the ones that a gain or a doubling copied. */
#include "clones/copy_number/describe.h"

#include <stdlib.h>

static const double Z_95 = 1.96;

/* A stretch of one contig that has one shortlist: a segment, or a tract of stated copy number. */
struct stretch {
    int32_t contig;
    int64_t start, end;
    size_t tract;
};

struct copied {
    float sites, of;
};

struct finder {
    const struct description *description;
    const struct expectation *expectation;
    const struct copied *copied; /* [tract * (clusters + 1) + cluster] */
    int32_t clone;
    size_t capacity, count;
    struct event_call *events;
    bool failed;
};

/* Wilson's interval for the share of copied mutations, where a share `visible` of the early ones
 * are on a haplotype that was gained. */
static void set_time(struct event_call *event, double copied, double sites, double visible)
{
    const double z2 = Z_95 * Z_95, share = copied / greater(sites, 1e-9);
    const double centre = (copied + z2 / 2) / (sites + z2);
    const double reach =
        Z_95 * sqrt(greater(sites * share * (1 - share), 0) + z2 / 4) / (sites + z2);
    event->time = sites >= 1 ? lesser(share / visible, 1) : NAN;
    event->low = sites >= 1 ? clamp((centre - reach) / visible, 0, 1) : NAN;
    event->high = sites >= 1 ? lesser((centre + reach) / visible, 1) : NAN;
}

/* Counts each clone's mutations in a tract's likeliest state, and those of them on several copies.
 */
static void count_copied(void *context, const struct point *point,
                         const struct tract_posterior *posterior)
{
    const size_t tract = (size_t)(posterior->tract - point->evidence->tract);
    struct copied *copied = (struct copied *)context + tract * (point->fit->clusters + 1);
    const struct state *state = &shortlist_likeliest(posterior->shortlist)->state;
    for (size_t j = 0; j < posterior->shortlist->count; j++) {
        const struct mixture *mixture = posterior->mixture[j];
        if (!state_equal(&posterior->shortlist->listed[j].state, state))
            continue;
        for (size_t g = 0; g < mixture->count; g++) {
            float count = 0;
            for (size_t i = 0; i < posterior->sites.count; i++)
                count += posterior->state[j][i] * posterior->rows[j][i * mixture->stride + g];
            copied[mixture->genotypes[g].cluster].of += count;
            copied[mixture->genotypes[g].cluster].sites +=
                mixture->genotypes[g].copies > 1 ? count : 0;
        }
    }
}

static void time_gain(const struct finder *finder, size_t tract, double visible,
                      struct event_call *event)
{
    const struct expectation *expectation = finder->expectation;
    const struct evidence *evidence = expectation->point.evidence;
    double copied = 0, sites = 0;
    for (size_t t = 0; t < evidence->fitted_tracts; t++) {
        const struct tract *other = &evidence->tract[t];
        if (t != tract && !(other->kind == TRACT_MEASURED && other->unit == tract))
            continue;
        const struct copied *own =
            finder->copied + t * (expectation->point.fit->clusters + 1) + finder->clone;
        copied += own->sites;
        sites += own->of;
    }
    set_time(event, copied, sites, visible);
}

static struct event_call *add_event(struct finder *finder, enum event_kind kind,
                                    struct stretch where)
{
    finder->failed |= memory_reserve(&finder->events, &finder->capacity, finder->count + 1,
                                     sizeof *finder->events) != CLONAL_OK;
    if (finder->failed)
        return NULL;
    finder->events[finder->count] = (struct event_call){
        finder->clone, kind, where.contig, where.start, where.end, NAN, NAN, NAN};
    return &finder->events[finder->count++];
}

/* A clone's copies, and its change from what it inherits and doubles. */
struct change {
    int32_t copies[2], by[2];
};

static struct change change_at(const struct finder *finder, size_t tract)
{
    const struct point *point = &finder->expectation->point;
    const struct shortlist *list = &finder->expectation->shortlist[tract];
    const int32_t normal = point->evidence->tract[tract].normal_copies;
    struct change change;
    describe_copies(point, list, normal, finder->clone, change.copies);
    describe_copies(point, list, normal, point->fit->parent[finder->clone], change.by);
    for (int h = 0; h < 2; h++)
        change.by[h] =
            change.copies[h] - change.by[h] * (1 << point->fit->cluster[finder->clone].doublings);
    return change;
}

/* A haplotype that is lost while the other is gained is copy-neutral LOH. */
static void add_events(struct finder *finder, struct stretch where, struct change change)
{
    const int gained = (change.by[0] > 0) + (change.by[1] > 0);
    const int kept = (change.copies[0] > 0) + (change.copies[1] > 0);
    const bool lost = change.by[0] < 0 || change.by[1] < 0, loh = gained && lost && kept == 1;
    struct event_call *gain =
        gained ? add_event(finder, loh ? EVENT_LOH : EVENT_GAIN, where) : NULL;
    if (gain && !finder->description->fit->cluster[finder->clone].doublings)
        time_gain(finder, where.tract, (double)gained / kept, gain);
    if (lost && !loh)
        add_event(finder, EVENT_LOSS, where);
}

/* Neighbours with the same change are one event, which the longest of them times. */
static void find_events(struct finder *finder, const struct stretch *stretches, size_t count)
{
    const struct expectation *expectation = finder->expectation;
    for (int32_t i = 0; i < finder->description->fit->cluster[finder->clone].doublings; i++) {
        struct event_call *event =
            add_event(finder, EVENT_DOUBLING, (struct stretch){UNKNOWN, 0, 0, 0});
        if (event && finder->description->fit->cluster[finder->clone].doublings == 1)
            set_time(event, expectation->counts.cluster[finder->clone].early,
                     expectation->counts.cluster[finder->clone].timed, 1);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        const struct change change = change_at(finder, stretches[first].tract);
        const struct stretch *longest = &stretches[first];
        for (end++; end < count && stretches[end].contig == longest->contig; end++) {
            const struct change next = change_at(finder, stretches[end].tract);
            if (next.by[0] != change.by[0] || next.by[1] != change.by[1])
                break;
            if (stretches[end].end - stretches[end].start > longest->end - longest->start)
                longest = &stretches[end];
        }
        add_events(finder,
                   (struct stretch){longest->contig, stretches[first].start, stretches[end - 1].end,
                                    longest->tract},
                   change);
    }
}

static size_t list_stretches(const struct evidence *evidence, struct stretch *stretches)
{
    const struct segments *segments = &evidence->segments;
    const struct site *sites = evidence->problem->tumour->somatic.site;
    size_t count = 0;
    for (const struct segment_span *span = segments->span; count < segments->count; span++)
        stretches[count++] = (struct stretch){span->contig, span->start, span->end, span->unit};
    for (size_t t = 0; segments->count == 0 && t < evidence->fitted_tracts; t++) {
        const struct tract *tract = &evidence->tract[t];
        if (tract->kind != TRACT_STATED || !tract->placed || tract->count == 0)
            continue;
        const struct site *first = &sites[evidence->site[tract->first]];
        const struct site *last = &sites[evidence->site[tract->first + tract->count - 1]];
        stretches[count++] = (struct stretch){first->contig, first->pos, last->pos, t};
    }
    return count;
}

void events_describe(struct description *self)
{
    const struct evidence *evidence = self->evidence;
    struct stretch *stretches =
        POOL_ARRAY(&self->pool, struct stretch, evidence->segments.count + evidence->fitted_tracts);
    struct copied *copied =
        POOL_ARRAY(&self->pool, struct copied, evidence->fitted_tracts * (self->fit->clusters + 1));
    if (self->pool.failed)
        return;
    expect(&self->worker->expectation, self->fit,
           (struct expect_options){.visit = count_copied, .context = copied});
    const size_t count = list_stretches(evidence, stretches);
    struct finder finder = {
        .description = self, .expectation = &self->worker->expectation, .copied = copied};
    for (finder.clone = FOUNDER; finder.clone <= (int32_t)self->fit->clones; finder.clone++)
        find_events(&finder, stretches, count);
    struct genome_call *genome = &self->solution->genome;
    self->pool.failed |= finder.failed;
    genome->events = finder.count ? pool_copy(&self->solution->pool, finder.events, finder.count,
                                              sizeof *finder.events)
                                  : NULL;
    genome->event_count = genome->events ? finder.count : 0;
    free(finder.events);
}
