/* The measured term as a function of one sample's prevalences and offset, given an E-step: its
 * loss, gradient and Fisher information. */
#include "clones/copy_number/term.h"
#include "clones/objective.h"

/* Takes this sample's part, as the E-step saw it, out of the posterior of the wave. */
static void allow_for_wave(const struct measured *measured, const struct view *view,
                           struct errors errors, struct residual *r)
{
    const double wave = view->wave[r->width], variance = view->variance[r->width].ratio;
    double gap = r->gap.ratio, spread = 1;
    if (measured->samples > 1 && !r->state->complex) {
        const double *x = measured_x(measured, view->sample);
        if (view->x != x) {
            const size_t normal = fit_normal(measured->fit), offset = fit_offset(measured->fit);
            const double total = x[normal] * view->normal_copies + STRAY_COPIES +
                                 state_tumour_copies(r->state, NULL, view->sample, x, 0) +
                                 state_tumour_copies(r->state, NULL, view->sample, x, 1);
            gap += view->x[offset] - x[offset] + log2((r->mixed[0] + r->mixed[1]) / total);
        }
        spread = 1 / greater(1 + errors.information - wave * wave / variance, 1);
        r->gap.ratio -= wave * spread * (errors.score - wave * gap / variance);
    }
    r->precision = (struct signal){1 / (variance + wave * wave * spread),
                                   1 / view->variance[r->width].imbalance};
    r->steep = r->precision;
    if (measured->samples > 1 && !r->state->complex)
        r->steep.ratio = 1 / variance;
}

size_t list_residuals(const struct measured *measured, const struct view *view, size_t unit,
                      const struct shortlist *list, struct residual *residuals)
{
    struct residual *r = residuals;
    for (size_t j = 0; j < list->count; j++)
        for (int width = 0; width < WIDTHS; width++) {
            const struct errors errors = measured->errors[unit][j][width];
            const double posterior = list->listed[j].posterior * errors.share;
            if (posterior < LEAST_POSTERIOR || list->listed[j].state.complex == BOTH_FREE)
                continue;
            *r = (struct residual){.state = &list->listed[j].state,
                                   .real_copies = list->real_copies,
                                   .weight = measured->weight[unit] * posterior,
                                   .width = width};
            view_mix(view, r->state, r->real_copies, r->mixed);
            r->expected = view_expected(view, r->mixed);
            r->gap = view_gap(view, r->expected);
            allow_for_wave(measured, view, errors, r++);
        }
    return (size_t)(r - residuals);
}

static double inner(struct signal a, struct signal precision, struct signal b)
{
    return a.ratio * precision.ratio * b.ratio + a.imbalance * precision.imbalance * b.imbalance;
}

static struct signal combine(const struct signal by[2], double first, double second)
{
    return (struct signal){first * by[0].ratio + second * by[1].ratio,
                           first * by[0].imbalance + second * by[1].imbalance};
}

static double stray_in_sds(const struct view *view, struct residual r)
{
    const size_t h = r.state->complex == SECOND_FREE;
    return r.state->complex
               ? (r.real_copies[2 * view->sample + h] - (float)r.state->copies[h]) / FREE_SDS[1]
               : 0;
}

/* A free haplotype is profiled out: it takes up its part of any change. */
static void add_state(const struct fit *fit, const struct view *view, struct residual r,
                      struct objective *objective)
{
    const struct state *state = r.state;
    const struct signal by[] = {view_slope(view, r.mixed, r.expected, 0),
                                view_slope(view, r.mixed, r.expected, 1)};
    size_t index[3 + STATE_MAX_EVENTS] = {0, fit_normal(fit), fit_offset(fit)}, count = 3;
    struct signal slope[3 + STATE_MAX_EVENTS] = {
        combine(by, state_founder_copies(state, r.real_copies, view->sample, 0),
                state_founder_copies(state, r.real_copies, view->sample, 1)),
        combine(by, 1, view->normal_copies - 1),
        {1, 0}};
    for (const struct event *e = state->event; e < state->event + state->event_count; e++) {
        index[count] = (size_t)e->clone;
        slope[count++] = combine(by, e->change[0], e->change[1]);
    }
    const double sd = FREE_SDS[1] * view->x[0];
    const struct signal free =
        combine(by, sd * (state->complex == FIRST_FREE), sd * (state->complex == SECOND_FREE));
    const double free_information = 1 + inner(free, r.precision, free);
    const double free_score = inner(free, r.precision, r.gap) - stray_in_sds(view, r);
    objective->loss +=
        r.weight * (inner(r.gap, r.precision, r.gap) - free_score * free_score / free_information) /
        2;
    for (size_t i = 0; i < count; i++) {
        const double shared = inner(slope[i], r.precision, free) / free_information;
        if (objective->slope)
            objective->slope[index[i]] -=
                r.weight * (inner(slope[i], r.precision, r.gap) - shared * free_score);
        for (size_t j = 0; j < count && (objective->information || objective->diagonal); j++) {
            const double information = r.weight * (inner(slope[i], r.steep, slope[j]) -
                                                   shared * inner(free, r.precision, slope[j]));
            if (objective->information)
                objective->information[index[i] * objective_size(fit) + index[j]] += information;
            if (objective->diagonal && i == j)
                objective->diagonal[index[i]] += information;
        }
    }
}

void measured_add_objective(const struct measured *measured, const struct shortlist *lists,
                            size_t sample, const double *x, struct objective *objective)
{
    const struct fit *fit = measured->fit;
    for (size_t u = 0; u < measured->segments->unit_count; u++) {
        if (measured->weight[u] == 0)
            continue;
        const struct view view = view_of(measured, fit, x, u, sample);
        struct residual residuals[SHORTLIST_SIZE * WIDTHS];
        const size_t count = list_residuals(measured, &view, u, &lists[u], residuals);
        for (size_t i = 0; i < count; i++)
            add_state(fit, &view, residuals[i], objective);
    }
}
