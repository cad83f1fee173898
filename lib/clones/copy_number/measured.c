#include "clones/copy_number/measured.h"

#include <stdlib.h>

enum { MOST_LISTED = 5, MOST_COPIES = 60 };
static const double MARGIN = 7, WIDE = 0.25;

static double step_chance(int32_t from, int32_t to, double rate)
{
    const int steps = abs(to - from);
    if (from == 0 || steps == 0)
        return from == 0 ? to == 0 : 1 / (1 + 2 * rate);
    double chance = 1;
    for (int n = 1; n <= steps; n++)
        chance *= rate / n;
    return (chance + (to > from ? 0.05 * rate * exp2(-steps) : 0)) / (1 + 2 * rate);
}

static double edge_chance(const struct fit *fit, int32_t clone, int32_t from, int32_t to)
{
    const struct cluster *cluster = &fit->cluster[clone];
    if (!cluster->doublings)
        return step_chance(from, to, cluster->event_rate);
    double chance = 0;
    for (int32_t before = from > 1 ? from - 1 : 0; before <= from + 2; before++)
        chance += step_chance(from, before, fit->early_event_rate) *
                  step_chance(before << cluster->doublings, to, cluster->event_rate);
    return chance;
}

static double state_log_prior(const struct point *point, size_t unit, const struct state *state)
{
    const struct fit *fit = point->fit;
    const int32_t normal = point->evidence->segments.unit[unit].normal_copies;
    double chance = state->complex ? fit->complex_share : 1 - fit->complex_share;
    for (int32_t k = 1; k <= (int32_t)(state->complex ? 1 : fit->clones); k++)
        for (int h = 0; h < 2; h++) {
            const int32_t from = fit->parent[k]
                                     ? state_copies(state, &point->topology, fit->parent[k], h)
                                     : normal_haplotype(normal, h);
            chance *= edge_chance(fit, k, from, state_copies(state, &point->topology, k, h));
        }
    return log(chance + 1e-300) + (state->copies[0] != state->copies[1] ? M_LN2 : 0);
}

static struct measured_term gaussian(double residual, double variance)
{
    return (struct measured_term){
        .loss = 0.5 * (residual * residual / variance + log(2 * M_PI * variance)),
        .slope = residual / variance,
        .information = 1 / variance};
}

size_t measured_terms(const struct point *point, size_t unit, const struct state *state,
                      size_t sample, const double *x, struct measured_term *terms)
{
    const struct segments *segments = &point->evidence->segments;
    const struct measurement *seen = &segments->measurement[unit * segments->samples + sample];
    const struct sample_fit *noise = &point->fit->sample[sample];
    const int32_t normal = segments->unit[unit].normal_copies;
    const double wide = state->complex ? WIDE * x[0] : 0;
    struct state plain = *state;
    plain.complex = 0;
    double copies[2];
    for (int h = 0; h < 2; h++)
        copies[h] = normal_haplotype(normal, h) * x[fit_normal(point->fit)] +
                    state_tumour_copies(&plain, NULL, sample, x, h);
    const double total = greater(copies[0] + copies[1], 0.1),
                 d = (copies[0] - copies[1]) / (2 * total);
    size_t count = 0;
    if (isfinite(seen->log_ratio_variance)) {
        struct measured_term *term = &terms[count++];
        *term = gaussian(
            x[fit_offset(point->fit)] + log2(total / normal) - seen->log_ratio,
            seen->log_ratio_variance + noise->log_ratio_sd * noise->log_ratio_sd + 4 * wide * wide +
                segments_wave_variance(segments->noise[sample].wave, segments->unit[unit].length));
        term->by_haplotype[0] = term->by_haplotype[1] = M_LOG2E / total;
        term->by_offset = 1;
    }
    if (isfinite(seen->imbalance_variance)) {
        struct measured_term *term = &terms[count++];
        const double y = sqrt(d * d + segments->noise[sample].imbalance_shift);
        *term = gaussian(y - seen->imbalance, seen->imbalance_variance +
                                                  noise->imbalance_sd * noise->imbalance_sd +
                                                  wide * wide / 2);
        term->by_haplotype[0] = d / y * copies[1] / (total * total);
        term->by_haplotype[1] = -d / y * copies[0] / (total * total);
    }
    return count;
}

static double state_log_likelihood(const struct point *point, size_t unit,
                                   const struct state *state)
{
    double loss = 0;
    for (size_t s = 0; s < point->fit->samples; s++) {
        struct measured_term terms[MEASURED_TERMS];
        for (size_t j = measured_terms(point, unit, state, s, point_x(point, s), terms); j-- > 0;)
            loss += terms[j].loss;
    }
    return -loss;
}

static void offer(const struct point *point, size_t unit, const struct state *state,
                  struct shortlist *shortlist)
{
    struct listed listed = {.state = *state, .log_prior = state_log_likelihood(point, unit, state)};
    if (shortlist->count && listed.log_prior < shortlist->listed->log_prior - MARGIN)
        return;
    listed.log_prior += listed.log_weight = state_log_prior(point, unit, state);
    shortlist_offer(shortlist, MOST_LISTED, &listed);
}

static void extend(const struct point *point, size_t unit, struct state base,
                   struct shortlist *shortlist)
{
    for (size_t k = FOUNDER + 1; k <= point->fit->clones; k++)
        for (size_t kind = 0; kind < FIRST_LOH_KIND; kind++) {
            struct state state = base;
            if (state_add_event(&state, &point->topology, event_of_kind(k, kind)))
                offer(point, unit, &state, shortlist);
        }
}

static void fill_real_copies(const struct point *point, size_t unit, float *real)
{
    const struct segments *segments = &point->evidence->segments;
    const int32_t normal = segments->unit[unit].normal_copies;
    for (size_t s = 0; s < segments->samples; s++) {
        const struct measurement *seen = &segments->measurement[unit * segments->samples + s];
        const double *x = point_x(point, s);
        const double ratio =
            isfinite(seen->log_ratio_variance) ? seen->log_ratio - x[fit_offset(point->fit)] : 0;
        const double square =
            isfinite(seen->imbalance_variance)
                ? seen->imbalance * seen->imbalance - segments->noise[s].imbalance_shift
                : 0;
        const double d = normal > 1 ? sqrt(greater(square, 0)) : 0.5;
        for (int h = 0; h < 2; h++)
            real[2 * s + h] =
                (float)clamp((normal * exp2(ratio) * (h ? 0.5 - d : 0.5 + d) -
                              normal_haplotype(normal, h) * x[fit_normal(point->fit)]) /
                                 greater(x[0], 0.02),
                             0, MOST_COPIES);
    }
}

static void list_unit(const struct point *point, size_t unit, struct shortlist *shortlist)
{
    fill_real_copies(point, unit, shortlist->real_copies);
    size_t purest = 0;
    for (size_t s = 1; s < point->fit->samples; s++)
        purest = point_x(point, s)[0] > point_x(point, purest)[0] ? s : purest;
    const float *real = shortlist->real_copies + 2 * purest;
    shortlist->count = 0;
    for (int corner = 0; corner < 9; corner++) {
        struct state state = {.copies = {(int16_t)(lrintf(real[0]) + (corner % 3 + 1) % 3 - 1),
                                         (int16_t)(lrintf(real[1]) + (corner / 3 + 1) % 3 - 1)}};
        if (state.copies[1] < 0 || state.copies[0] < state.copies[1])
            continue;
        offer(point, unit, &state, shortlist);
        extend(point, unit, state, shortlist);
        state.complex = 1;
        offer(point, unit, &state, shortlist);
    }
    if (shortlist->count == 0)
        offer(point, unit, &(struct state){.copies = {1}}, shortlist);
    const struct shortlist first = *shortlist;
    for (size_t j = 0; j < first.count; j++)
        if (first.listed[j].state.event_count)
            extend(point, unit, first.listed[j].state, shortlist);
    shortlist->log_evidence = shortlist_normalise(shortlist, MARGIN);
}

void measured_shortlist(const struct point *point, struct shortlist *shortlists)
{
    for (size_t unit = 0; unit < point->evidence->segments.unit_count; unit++)
        list_unit(point, unit, &shortlists[unit]);
}

void measured_weigh(const struct point *point, struct shortlist *shortlists)
{
    for (size_t unit = 0; unit < point->evidence->segments.unit_count; unit++) {
        struct shortlist *shortlist = &shortlists[unit];
        for (struct listed *listed = shortlist->listed;
             listed < shortlist->listed + shortlist->count; listed++)
            listed->log_prior = state_log_prior(point, unit, &listed->state) +
                                state_log_likelihood(point, unit, &listed->state);
        shortlist->log_evidence = shortlist_normalise(shortlist, INFINITY);
    }
}

void measured_learn(const struct point *point, const struct shortlist *shortlists, struct fit *fit)
{
    const size_t units = point->evidence->segments.unit_count;
    const int32_t ancestor = 1 << fit->cluster[FOUNDER].doublings;
    double events[TREE_MAX_NODES] = {0}, complex = 0;
    for (const struct shortlist *list = shortlists; list < shortlists + units; list++)
        for (const struct listed *listed = list->listed; listed < list->listed + list->count;
             listed++) {
            const struct state *state = &listed->state;
            complex += listed->posterior * state->complex;
            events[FOUNDER] += listed->posterior *
                               ((state->copies[0] != ancestor) + (state->copies[1] != ancestor));
            for (size_t j = 0; j < state->event_count; j++)
                events[state->event[j].clone] += listed->posterior;
        }
    fit->complex_share = (complex + 0.5) / (double)(units + 10);
    for (size_t k = 1; k <= fit->clones; k++)
        fit->cluster[k].event_rate =
            (events[k] + 0.5) / greater(4.0 * (double)units - 2 * events[k], (double)units);
}

double measured_log_prior(const struct point *point, const struct shortlist *shortlists)
{
    (void)shortlists;
    double prior = 0;
    for (size_t k = 1; k <= point->fit->clones; k++)
        prior -= 1 + (k == FOUNDER ? 0.7 : 4) * point->fit->cluster[k].doublings;
    return prior;
}
