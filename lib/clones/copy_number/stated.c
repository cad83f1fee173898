#include "clones/copy_number/stated.h"

#include "clones/constants.h"

#include <stdlib.h>
#include <string.h>

/* How many states the call alone may list, and by how many nats they may trail the best. */
enum { MOST_LISTED = 4, MOST_FOUNDERS = 12, BEAM = 3 };
static const double LEAST_MARGIN = 3, MARGIN_A_SITE = 0.1, MOST_MARGIN = 14;

/* A call's distance in copies from a state, in each allele; or in the total, if that is all. */
static void call_errors(struct stated stated, double a, double b, double error[2])
{
    const bool both = stated.minor != UNKNOWN;
    error[0] = both ? greater(a, b) - (stated.total - stated.minor) : a + b - stated.total;
    error[1] = both ? lesser(a, b) - stated.minor : 0;
}

/* Whether the call is that of the cells below some event, or of the rest, and those are about as
 * common as any. */
static bool is_commonest(const struct point *point, const struct state *state, struct stated stated,
                         const double *x)
{
    double share[STATE_MAX_EVENTS + 1] = {x[0]}, most = 0;
    for (size_t j = 0; j < state->event_count; j++) {
        size_t above = j;
        while (above > 0 && !topology_is_within(&point->topology, state->event[j].clone,
                                                state->event[above - 1].clone))
            above--;
        share[above] -= share[j + 1] = x[state->event[j].clone];
    }
    for (size_t j = 0; j <= state->event_count; j++)
        most = greater(most, share[j]);
    for (size_t j = 0; j <= state->event_count; j++) {
        const int32_t clone = j ? state->event[j - 1].clone : 0;
        double error[2];
        call_errors(stated, state_copies(state, &point->topology, clone, 0),
                    state_copies(state, &point->topology, clone, 1), error);
        if (share[j] > most - STATED_SD * x[0] && error[0] == 0 && error[1] == 0)
            return true;
    }
    return false;
}

/* The call is right in every sample, or else the segment is miscalled: mostly by one copy, and
 * mostly alike in every sample. `misfit` is the loss under the former. It stops once
 * the result is below `bound`. */
static double call_log_likelihood(const struct point *point, const struct tract *tract,
                                  const struct state *state, double bound, double *misfit)
{
    const bool assumed = tract->kind == TRACT_ASSUMED;
    const double slack = point->evidence->stated_means ? 0 : 0.5;
    const double single = assumed ? log(ALTERED_SHARE * (1 - LOH_SHARE) / 4)
                                  : log(MISCALLED_SHARE * (1 - LOH_SHARE) / 4);
    double squares = 0, farthest = 0, changes = 0, first[2] = {0, 0};
    for (size_t s = 0; s < (assumed ? 1 : point->fit->samples); s++) {
        const double *x = point_x(point, s), cells = 1 - x[fit_normal(point->fit)];
        const double scale = assumed || cells < 1e-6 ? 0 : 1 / cells;
        double mean[2], error[2];
        for (int h = 0; h < 2; h++)
            mean[h] =
                scale > 0 ? scale * state_tumour_copies(state, NULL, s, x, h) : state->copies[h];
        call_errors(tract->stated[s], mean[0], mean[1], error);
        if (state->event_count > 1 && slack > 0 &&
            greater(fabs(error[0]), fabs(error[1])) > slack &&
            is_commonest(point, state, tract->stated[s], x))
            error[0] = error[1] = 0;
        for (int h = 0; h < 2; h++) {
            const double excess = greater(fabs(error[h]) - slack, 0);
            squares += excess * excess;
            first[h] = s ? first[h] : error[h];
            changes += greater(fabs(error[h] - first[h]) - slack, 0);
        }
        farthest = greater(farthest, fabs(error[0]) + fabs(error[1]));
        if (squares > -bound * 2 * STATED_SD * STATED_SD && single - changes < bound)
            break;
    }

    *misfit = squares / (2 * STATED_SD * STATED_SD);
    return greater(-*misfit, single - 1.5 * greater(farthest - 1, 0) - changes);
}

/* On one edge. */
static double event_rate(const struct fit *fit)
{
    return SUBCLONAL_SHARE / (double)(fit->clones + 5);
}

static double events_log_prior(const struct fit *fit, const struct state *state)
{
    const double rate = event_rate(fit);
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
                         const struct state *state, double bound)
{
    if (state->complex)
        return log(COMPLEX_SHARE);
    double misfit;
    const double events = events_log_prior(point->fit, state);
    return events < bound
               ? events
               : events + call_log_likelihood(point, tract, state, bound - events, &misfit);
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
    return (struct state){{(int16_t)lrintf(most[0]), (int16_t)lrintf(most[1])},
                          .complex = COMPLEX_EXACT};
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
    if (founders->count == 0 || !tract->uniform)
        add_founder(founders, 1, tract->normal_copies > 1);
}

static void offer(struct shortlist *shortlist, const struct state *state, double log_weight)
{
    const struct listed listed = {
        .state = *state, .log_weight = log_weight, .log_prior = log_weight};
    shortlist_offer(shortlist, MOST_LISTED, &listed);
}

/* One sample's call, a state's mean copies there, and what an event adds for each unit of cells. */
struct miss {
    struct stated stated;
    int both;
    float slack, mean[2], change[2];
};

/* One sample's part in the squared excess of the call over the mean copies, with one more event of
 * this kind on each edge in turn. */
static SIMD_BODY void add_misses_body(const struct miss *miss, size_t nodes, const double *x,
                                      float *squares)
{
    const struct miss m = *miss;
#pragma omp simd
    for (size_t k = 0; k < nodes; k++) {
        const float a = m.mean[0] + m.change[0] * (float)x[k],
                    b = m.mean[1] + m.change[1] * (float)x[k];
        const float minor = fabsf((a < b ? a : b) - m.stated.minor) - m.slack;
        const float major =
            fabsf((m.both ? (a < b ? b : a) + m.stated.minor : a + b) - m.stated.total) - m.slack;
        squares[k] += (major > 0 ? major * major : 0) + ((minor > 0) & m.both ? minor * minor : 0);
    }
}
static SIMD_KERNEL(add_misses,
                   (const struct miss *miss, size_t nodes, const double *x, float *squares),
                   (miss, nodes, x, squares))

/* Lists the few events that bring a state's mean copies nearest to the call. */
static void screen_events(const struct point *point, const struct tract *tract,
                          const struct state *base, struct shortlist *nearest)
{
    const size_t nodes = (point->fit->clones + 8) / 8 * 8;
    const size_t step = 1 + (base->event_count == 0 && base->copies[0] == base->copies[1]);
    float squares[EVENT_KINDS][TREE_MAX_NODES];
    for (size_t kind = 0; kind < EVENT_KINDS; kind += step)
        memset(squares[kind], 0, nodes * sizeof(float));
    for (size_t s = 0; s < point->fit->samples; s++) {
        const double *x = point_x(point, s),
                     scale = 1 / greater(1 - x[fit_normal(point->fit)], 1e-6);
        struct miss miss = {.stated = tract->stated[s],
                            .both = tract->stated[s].minor != UNKNOWN,
                            .slack = point->evidence->stated_means ? 0 : 0.5F};
        for (size_t kind = 0; kind < EVENT_KINDS; kind += step) {
            for (int h = 0; h < 2; h++) {
                miss.mean[h] = (float)(scale * state_tumour_copies(base, NULL, s, x, h));
                miss.change[h] = (float)(scale * event_of_kind(0, kind).change[h]);
            }
            add_misses(point->evidence->isa, &miss, nodes, x, squares[kind]);
        }
    }
    for (size_t kind = 0; kind < EVENT_KINDS; kind += step)
        for (size_t k = FOUNDER + 1; k <= point->fit->clones; k++) {
            if (nearest->count == MOST_LISTED &&
                -squares[kind][k] <= nearest->listed[MOST_LISTED - 1].log_prior)
                continue;
            struct listed next = {*base, .log_prior = -squares[kind][k]};
            if (state_add_event(&next.state, &point->topology, event_of_kind(k, kind)))
                shortlist_offer(nearest, MOST_LISTED, &next);
        }
}

/* Offers the states with one more event that come nearer to the call than their base. Those that
 * still miss it go into `beam`, ranked by their misfit. */
static void extend(const struct point *point, const struct tract *tract, const struct listed *base,
                   struct shortlist *shortlist, struct shortlist *beam)
{
    const bool symmetric =
        base->state.event_count == 0 && base->state.copies[0] == base->state.copies[1];
    struct shortlist nearest;
    nearest.count = 0;
    screen_events(point, tract, &base->state, &nearest);
    for (struct listed *next = nearest.listed; next < nearest.listed + nearest.count; next++) {
        double misfit;
        const double call = call_log_likelihood(point, tract, &next->state, -INFINITY, &misfit);
        if ((next->log_prior = -misfit) < base->log_prior + 1)
            continue;
        if (misfit < -call + 1e-9)
            offer(shortlist, &next->state,
                  call + events_log_prior(point->fit, &next->state) + symmetric * M_LN2);
        if (misfit > 1)
            shortlist_offer(beam, BEAM, next);
    }
}

/* Lists the states of an earlier list again, at their present weights. */
static void relist(const struct point *point, const struct tract *tract,
                   const struct shortlist *earlier, struct shortlist *shortlist)
{
    const double shift = shortlist->listed->log_prior - shortlist->listed->log_weight;
    for (const struct listed *old = earlier->listed; old < earlier->listed + earlier->count;
         old++) {
        const double log_weight = stated_log_weight(point, tract, &old->state, -INFINITY);
        shortlist_offer(shortlist, SHORTLIST_SIZE,
                        &(struct listed){old->state, log_weight, log_weight + shift, 0});
    }
    shortlist_normalise(shortlist, INFINITY);
}

/* A beam search for the states whose events bring the founder's copies to the call. */
static void explain_call(const struct point *point, const struct tract *tract, double margin,
                         struct shortlist *shortlist)
{
    struct founders founders = {0};
    struct shortlist beam = {0};
    list_founders(point, tract, shortlist->real_copies, &founders);
    for (const struct state *state = founders.state; state < founders.state + founders.count;
         state++) {
        /* Of the splits of a lone total, LOH is the rarer. */
        const bool loh = tract->stated->minor == UNKNOWN && !state->copies[1];
        double misfit;
        offer(shortlist, state,
              call_log_likelihood(point, tract, state, -INFINITY, &misfit) +
                  (loh ? log(LOH_SHARE) : 0));
        if (misfit > 1)
            shortlist_offer(&beam, BEAM + 1, &(struct listed){*state, .log_prior = -misfit});
    }
    const double each = log(event_rate(point->fit) / 2);
    for (int events = 1; events <= STATE_MAX_EVENTS && beam.count &&
                         events * each > shortlist->listed->log_prior - margin;
         events++) {
        const struct shortlist bases = beam;
        beam.count = 0;
        for (size_t j = 0; j < bases.count; j++)
            extend(point, tract, &bases.listed[j], shortlist, &beam);
    }
}

void stated_shortlist(const struct point *point, const struct tract *tract, struct listing listing,
                      struct shortlist *shortlist)
{
    const double margin = lesser(LEAST_MARGIN + MARGIN_A_SITE * (double)tract->count, MOST_MARGIN);
    const struct shortlist earlier = *shortlist;
    fill_real_copies(point, tract, shortlist->real_copies);
    shortlist->count = 0;
    if (!tract->uniform) {
        const struct state complex = complex_state(shortlist->real_copies, point->fit->samples);
        offer(shortlist, &complex, log(COMPLEX_SHARE));
    }
    if (listing.events || tract->uniform)
        explain_call(point, tract, margin, shortlist);
    shortlist_normalise(shortlist, margin);
    if (listing.keep)
        relist(point, tract, &earlier, shortlist);
}

/* An event is new to the call; or the call shows it, and it came after the founder; or it takes all
 * of a haplotype's copies. */
enum { FORM_NEW, FORM_LATER, FORM_WHOLE, HIDDEN_FORMS };

size_t stated_hidden_count(const struct fit *fit)
{
    return HIDDEN_FORMS * fit->clones * EVENT_KINDS;
}

/* Changes the founder's copies, if it can. */
static bool change_founder(struct state *state, struct event event, int sign)
{
    for (int h = 0; h < 2; h++) {
        const int copies = state->copies[h] + sign * event.change[h];
        if (copies < 0 || (sign > 0 && event.change[h] && state->copies[h] == 0))
            return false;
        state->copies[h] = (int16_t)copies;
    }
    return state->copies[0] + state->copies[1] > 0;
}

int32_t stated_hidden(const struct point *point, const struct state *base, size_t index,
                      struct state *state)
{
    const size_t kind = index % EVENT_KINDS, form = index / EVENT_KINDS % HIDDEN_FORMS;
    const bool later = form == FORM_LATER;
    struct event event = event_of_kind(index / EVENT_KINDS / HIDDEN_FORMS + 1, kind);
    const bool symmetric = base->event_count == 0 && base->copies[0] == base->copies[1];
    *state = *base;
    if (base->complex || (symmetric && kind % 2))
        return 0;
    if (form == FORM_WHOLE) {
        const int lost = event.change[1] < 0;
        const int32_t copies = state_copies(base, &point->topology, event.clone, lost);
        if (event.change[0] + event.change[1] >= 0 || copies < 2 || copies > 4 ||
            event.clone == FOUNDER)
            return 0;
        event.change[lost] = (int8_t)-copies;
    }
    if (event.clone == FOUNDER && later) {
        *state = (struct state){{base->copies[0], base->copies[1]}, .complex = COMPLEX_ROUGH};
        return kind == 0;
    }
    if (event.clone == FOUNDER)
        return base->event_count == 0 && change_founder(state, event, 1);
    /* What the call shows in most cells may have come after the founder. */
    return (!later || change_founder(state, event, -1)) &&
                   state_add_event(state, &point->topology, event)
               ? event.clone
               : 0;
}
