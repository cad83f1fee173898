#include "clones/copy_number/state.h"

#include <math.h>
#include <string.h>

int32_t state_copies(const struct state *state, const struct topology *topology, int32_t clone,
                     int haplotype)
{
    int32_t copies = state->copies[haplotype] * (1 << topology->doubled[clone]);
    for (const struct event *event = state->event; event < state->event + state->event_count;
         event++)
        if (topology_is_within(topology, clone, event->clone))
            copies += event->change[haplotype] *
                      (1 << (topology->doubled[clone] - topology->doubled[event->clone]));
    return copies;
}

static bool is_possible(const struct state *state, const struct topology *topology)
{
    for (size_t j = 0; j < state->event_count; j++) {
        const struct event *event = &state->event[j];
        if (!event->change[0] && !event->change[1])
            return false;
        for (int haplotype = 0; haplotype < 2; haplotype++) {
            const int32_t after = state_copies(state, topology, event->clone, haplotype);
            if (event->change[haplotype] && (after < 0 || after <= event->change[haplotype]))
                return false;
        }
    }
    return true;
}

bool state_add_event(struct state *state, const struct topology *topology, struct event event)
{
    size_t at = 0;
    while (at < state->event_count &&
           topology->enter[state->event[at].clone] < topology->enter[event.clone])
        at++;
    if (at < state->event_count && state->event[at].clone == event.clone) {
        event.change[0] = (int8_t)(event.change[0] + state->event[at].change[0]);
        event.change[1] = (int8_t)(event.change[1] + state->event[at].change[1]);
    } else if (state->event_count == STATE_MAX_EVENTS) {
        return false;
    } else {
        for (size_t j = state->event_count++; j > at; j--)
            state->event[j] = state->event[j - 1];
    }
    state->event[at] = event;
    return is_possible(state, topology);
}

bool state_equal(const struct state *a, const struct state *b)
{
    return a->copies[0] == b->copies[0] && a->copies[1] == b->copies[1] &&
           a->complex == b->complex && a->event_count == b->event_count &&
           memcmp(a->event, b->event, a->event_count * sizeof *a->event) == 0;
}

void shortlist_offer(struct shortlist *shortlist, size_t most, const struct listed *listed)
{
    struct listed *list = shortlist->listed;
    if (shortlist->count == most && listed->log_prior <= list[most - 1].log_prior)
        return;
    for (size_t j = 0; j < shortlist->count; j++)
        if (state_equal(&list[j].state, &listed->state))
            return;
    size_t at = shortlist->count < most ? shortlist->count++ : most - 1;
    for (; at > 0 && list[at - 1].log_prior < listed->log_prior; at--)
        list[at] = list[at - 1];
    list[at] = *listed;
}

double shortlist_normalise(struct shortlist *shortlist, double margin)
{
    struct listed *list = shortlist->listed;
    while (shortlist->count > 1 && list[shortlist->count - 1].log_prior < list->log_prior - margin)
        shortlist->count--;
    double peak = list->log_prior, sum = 0;
    for (size_t j = 1; j < shortlist->count; j++)
        peak = fmax(peak, list[j].log_prior);
    for (size_t j = 0; j < shortlist->count; j++)
        sum += exp(list[j].log_prior - peak);
    const double log_sum = peak + log(sum);
    for (size_t j = 0; j < shortlist->count; j++)
        list[j].log_prior -= log_sum;
    return log_sum;
}

const struct listed *shortlist_likeliest(const struct shortlist *list)
{
    const struct listed *best = list->listed, *end = list->listed + list->count;
    double most = 0;
    for (const struct listed *listed = best; listed < end; listed++) {
        double posterior = 0;
        for (const struct listed *same = listed; same < end; same++)
            posterior += state_equal(&same->state, &listed->state) ? same->posterior : 0;
        best = posterior > most ? listed : best;
        most = posterior > most ? posterior : most;
    }
    return best;
}
