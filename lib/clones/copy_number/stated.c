#include "clones/copy_number/stated.h"

#include "clones/constants.h"

#include <stdlib.h>

/* How many states the call alone may list, and by how many nats they may trail the best. */
enum { MOST_LISTED = 4, MOST_FOUNDERS = 12, MOST_EXTENDED = 2 };
static const double MARGIN = 4;

/* A call's distance in copies from a state, in each allele; or in the total, if that is all. */
static void call_errors(struct stated stated, double a, double b, double error[2])
{
    const bool both = stated.minor != UNKNOWN;
    error[0] = both ? greater(a, b) - (stated.total - stated.minor) : a + b - stated.total;
    error[1] = both ? lesser(a, b) - stated.minor : 0;
}

/* The call is right in every sample, or else the segment is miscalled: mostly by one copy, and
 * mostly alike in every sample. */
static double call_log_likelihood(const struct point *point, const struct tract *tract,
                                  const struct state *state)
{
    const bool assumed = tract->kind == TRACT_ASSUMED;
    const double slack = point->evidence->stated_means ? 0 : 0.5;
    double squares = 0, farthest = 0, changes = 0, first[2] = {0, 0};
    for (size_t s = 0; s < (assumed ? 1 : point->fit->samples); s++) {
        const double *x = point_x(point, s), cells = 1 - x[fit_normal(point->fit)];
        double mean[2], error[2];
        for (int h = 0; h < 2; h++)
            mean[h] = assumed || cells < 1e-6 ? state->copies[h]
                                              : state_tumour_copies(state, NULL, s, x, h) / cells;
        call_errors(tract->stated[s], mean[0], mean[1], error);
        for (int h = 0; h < 2; h++) {
            const double excess = greater(fabs(error[h]) - slack, 0);
            squares += excess * excess;
            first[h] = s ? first[h] : error[h];
            changes += greater(fabs(error[h] - first[h]) - slack, 0);
        }
        farthest = greater(farthest, fabs(error[0]) + fabs(error[1]));
    }
    const double single = (assumed ? ALTERED_SHARE : MISCALLED_SHARE) * (1 - LOH_SHARE) / 4;
    const double wrong = log(single) - 1.5 * greater(farthest - 1, 0) - changes;
    return greater(-squares / (2 * STATED_SD * STATED_SD), wrong);
}

static double events_log_prior(const struct fit *fit, const struct state *state)
{
    const double rate = SUBCLONAL_SHARE / (double)(fit->clones + 5);
    double prior = 1;
    for (const struct event *event = state->event; event < state->event + state->event_count;
         event++) {
        const bool neutral = event->change[0] == -event->change[1];
        const int steps =
            neutral ? abs(event->change[0]) : abs(event->change[0]) + abs(event->change[1]);
        prior *=
            rate * (neutral ? LOH_SHARE / 2 : (1 - LOH_SHARE) / 4) * (steps > 1 ? LOH_SHARE : 1);
    }
    return log(prior);
}

double stated_log_weight(const struct point *point, const struct tract *tract,
                         const struct state *state)
{
    /* Of the many patterns that a complex place may show, a tenth are like any one event's. */
    if (state->complex)
        return log(COMPLEX_SHARE * 0.1);
    return events_log_prior(point->fit, state) + call_log_likelihood(point, tract, state);
}

/* Without the alleles, a total of two or more is taken to have one copy of the minor one. */
static void split_call(struct stated stated, float copies[2])
{
    copies[1] = stated.minor != UNKNOWN ? stated.minor : fminf(floorf(stated.total / 2), 1);
    copies[0] = stated.total - copies[1];
}

static void fill_real_copies(const struct point *point, const struct tract *tract, float *real)
{
    for (size_t s = 0; s < point->fit->samples; s++) {
        const double *x = point_x(point, s), cells = 1 - x[fit_normal(point->fit)];
        split_call(tract->stated[s], real + 2 * s);
        for (int h = 0; h < 2 && x[0] > cells + 1e-9; h++)
            real[2 * s + h] *= (float)(cells / x[0]);
    }
}

static struct state complex_state(const float *real, size_t samples)
{
    float most[2] = {1, 0};
    for (size_t i = 0; i < 2 * samples; i++)
        most[i % 2] = fmaxf(most[i % 2], real[i]);
    return (struct state){{(int16_t)lrintf(most[0]), (int16_t)lrintf(most[1])}, .complex = 1};
}

struct founders {
    size_t count;
    struct state state[MOST_FOUNDERS];
};

static void add_founder(struct founders *founders, float major, float minor)
{
    const struct state state = {
        .copies = {(int16_t)fmaxf(major, minor), (int16_t)fminf(major, minor)}};
    for (size_t j = 0; j < founders->count; j++)
        if (state_equal(&founders->state[j], &state))
            return;
    if (founders->count < MOST_FOUNDERS && state.copies[0] > 0)
        founders->state[founders->count++] = state;
}

/* The whole numbers next to some sample's call. */
static void list_founders(const struct point *point, const struct tract *tract, const float *real,
                          struct founders *founders)
{
    for (size_t s = 0; s < (tract->uniform ? 1 : point->fit->samples); s++) {
        const float major = real[2 * s], minor = real[2 * s + 1], total = rintf(major + minor);
        add_founder(founders, rintf(major), rintf(minor));
        for (int corner = 0; corner < 4; corner++)
            add_founder(founders, corner & 1 ? ceilf(major) : floorf(major),
                        corner & 2 ? ceilf(minor) : floorf(minor));
        for (int split = 0; tract->stated[s].minor == UNKNOWN && split < 3; split++)
            add_founder(founders, total - fminf((float)split, total), fminf((float)split, total));
    }
    if (founders->count == 0)
        add_founder(founders, 1, 0);
}

static void offer(struct shortlist *shortlist, const struct state *state, double log_weight)
{
    const struct listed listed = {
        .state = *state, .log_weight = log_weight, .log_prior = log_weight};
    shortlist_offer(shortlist, MOST_LISTED, &listed);
}

/* Offers the states with one more event that explain the call better than their base. */
static void extend(const struct point *point, const struct tract *tract, struct state base,
                   struct shortlist *shortlist)
{
    const double before = call_log_likelihood(point, tract, &base);
    const bool symmetric = base.event_count == 0 && base.copies[0] == base.copies[1];
    for (size_t k = FOUNDER + 1; before < -1 && k <= point->fit->clones; k++)
        for (size_t kind = 0; kind < EVENT_KINDS; kind += 1 + symmetric) {
            struct state state = base;
            if (!state_add_event(&state, &point->topology, event_of_kind(k, kind)))
                continue;
            const double call = call_log_likelihood(point, tract, &state);
            if (call > before + 1)
                offer(shortlist, &state,
                      call + events_log_prior(point->fit, &state) + symmetric * M_LN2);
        }
}

void stated_shortlist(const struct point *point, const struct tract *tract,
                      struct shortlist *shortlist)
{
    struct founders founders = {0};
    fill_real_copies(point, tract, shortlist->real_copies);
    list_founders(point, tract, shortlist->real_copies, &founders);
    shortlist->count = 0;
    for (const struct state *state = founders.state; state < founders.state + founders.count;
         state++) {
        /* Of the splits of a lone total, LOH is the rarer. */
        const bool loh = tract->stated->minor == UNKNOWN && !state->copies[1];
        offer(shortlist, state,
              stated_log_weight(point, tract, state) + (loh ? log(LOH_SHARE) : 0));
        extend(point, tract, *state, shortlist);
    }
    const struct shortlist first = *shortlist;
    for (size_t j = 0; j < first.count && j < MOST_EXTENDED; j++)
        if (first.listed[j].state.event_count)
            extend(point, tract, first.listed[j].state, shortlist);
    const struct state complex = complex_state(shortlist->real_copies, point->fit->samples);
    if (!tract->uniform)
        offer(shortlist, &complex, stated_log_weight(point, tract, &complex));
    shortlist_normalise(shortlist, MARGIN);
}

size_t stated_hidden_count(const struct fit *fit)
{
    return fit->clones * EVENT_KINDS + 1;
}

bool stated_hidden(const struct point *point, const struct state *base, size_t index,
                   struct state *state)
{
    const struct event event = event_of_kind(index / EVENT_KINDS + 1, index % EVENT_KINDS);
    const bool symmetric = base->event_count == 0 && base->copies[0] == base->copies[1];
    *state = *base;
    if (base->complex || (symmetric && index % 2))
        return false;
    if ((size_t)event.clone > point->fit->clones) {
        state->event_count = 0;
        state->complex = 1;
        return true;
    }
    if (event.clone != FOUNDER)
        return state_add_event(state, &point->topology, event);
    for (int h = 0; h < 2; h++) {
        if (event.change[h] && (base->copies[h] == 0 || base->event_count))
            return false;
        state->copies[h] = (int16_t)(state->copies[h] + event.change[h]);
    }
    return state->copies[0] + state->copies[1] > 0;
}
