/* The E-step of the measured term. Each unit is compared with every state of the catalogue at once,
 * and the best few, with one complex state, are its shortlist. */
#include "base/parallel.h"
#include "clones/copy_number/term.h"

#include <string.h>

/* Founders with more copies than these are left to the complex states. */
enum { LISTED_MAJOR = 12, LISTED_MINOR = 6 };

/* The last place on a shortlist is the complex state's. Fewer mutations say little of a time. */
enum { ROOM = SHORTLIST_SIZE - 1, TIMING_SITES = 8 };

enum { UNITS_PER_TASK = 4 };

/* A state this many nats below a unit's best is not listed. */
static const float LISTED_RANGE = 12;

void measured_prepare(struct measured *measured, const struct fit *fit,
                      const struct topology *topology)
{
    measured->fit = fit;
    measured->topology = topology;
    for (size_t s = 0; s < measured->samples; s++)
        fit_coordinates(fit, topology, s, fit_phi(fit, s), measured_x(measured, s));
    for (size_t k = FOUNDER; k <= fit->clones; k++)
        edge_prior_init(&measured->priors[k], fit, k);
    measured->log_quiet = prior_log_quiet(&measured->scratch->memo, measured->priors, fit->clones);
}

/* A state's share of the penalty for lacking a unit altogether. */
static float deletion_share(const struct state *state, const struct topology *topology)
{
    if (state->copies[0] == 0)
        return 1;
    for (const struct event *e = state->event; e < state->event + state->event_count; e++)
        if (state_copies(state, topology, e->clone, 0) +
                state_copies(state, topology, e->clone, 1) ==
            0)
            return (float)LATER_DELETION_SHARE;
    return 0;
}

/* In place, from the two haplotypes' mixed copies. */
static SIMD_BODY void expect_body(const struct view *view, size_t n, float *ratio, float *imbalance)
{
    const struct view v = *view;
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const float a = ratio[i], b = imbalance[i];
        ratio[i] = (float)v.offset + (float)M_LOG2E * logf(a + b);
        imbalance[i] = (float)view_imbalance(&v, a, b);
    }
}
static SIMD_KERNEL(expect, (const struct view *view, size_t n, float *ratio, float *imbalance),
                   (view, n, ratio, imbalance))

struct catalogue_task {
    const struct measured *measured;
    size_t unit;
};

/* What each state would show in one sample; or, past the last sample, its share of the penalty. */
static clonal_status describe_states(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct catalogue_task *task = context;
    const struct measured *measured = task->measured;
    const struct catalogue *catalogue = &measured->catalogue;
    if (sample == measured->samples) {
        for (size_t i = 0; i < catalogue->count; i++)
            measured->empty[i] = deletion_share(&catalogue->state[i], measured->topology);
        return CLONAL_OK;
    }
    const struct view view =
        view_of(measured, measured->fit, measured_x(measured, sample), task->unit, sample);
    float *ratio = measured->expected + 2 * sample * CATALOGUE_SIZE,
          *imbalance = ratio + CATALOGUE_SIZE;
    for (size_t i = 0; i < catalogue->count; i++) {
        double mixed[2];
        /* No state here is complex, so the real copies are not read. */
        view_mix(&view, &catalogue->state[i], measured->scratch->copies, mixed);
        ratio[i] = (float)mixed[0];
        imbalance[i] = (float)mixed[1];
    }
    expect(measured->isa, &view, catalogue->count, ratio, imbalance);
    return CLONAL_OK;
}

/* Makes the catalogue for units like this one. */
static void tabulate(struct measured *measured, size_t unit)
{
    struct catalogue *catalogue = &measured->catalogue;
    struct edge_memo *memo = &measured->scratch->memo;
    const int32_t normal_copies = measured->segments->unit[unit].normal_copies;
    catalogue->count = 0;
    for (int32_t a = 0; a <= LISTED_MAJOR; a++)
        for (int32_t b = 0; b <= a && b <= LISTED_MINOR; b++)
            catalogue_offer(catalogue, &(struct state){.copies = {(int16_t)a, (int16_t)b}},
                            measured_founder_chance(measured, memo, normal_copies, a, b));
    catalogue_finish(catalogue, memo, measured->priors, measured->fit->clones, measured->topology);
    parallel_for(measured->threads, measured->samples + 1, describe_states,
                 &(struct catalogue_task){measured, unit});
}

/* The log density of a unit's measurements at one width, if every residual were 0; with the log of
 * the width's prior. Also gives the information about the wave. */
static double log_peak(const struct measured *measured, size_t unit, int width, double *information)
{
    double log_density =
        log((width == LOOSE ? LOOSE_SHARE : 1 - LOOSE_SHARE) * (1 - measured->fit->complex_share));
    *information = 0;
    for (size_t s = 0; s < measured->samples; s++) {
        const struct view view = view_of(measured, measured->fit, measured_x(measured, s), unit, s);
        const struct signal variance = view.variance[width];
        log_density -=
            0.5 * log((isfinite(variance.ratio) ? 2 * M_PI * variance.ratio : 1) *
                      (isfinite(variance.imbalance) ? 2 * M_PI * variance.imbalance : 1));
        *information += view.wave[width] * view.wave[width] / variance.ratio;
    }
    return log_density - 0.5 * log(1 + *information);
}

/* Those of both widths. */
struct peaks {
    double log_density[WIDTHS], information[WIDTHS];
};

static struct peaks peaks_of(const struct measured *measured, size_t unit)
{
    struct peaks peaks;
    for (int w = 0; w < WIDTHS; w++)
        peaks.log_density[w] = log_peak(measured, unit, w, &peaks.information[w]);
    return peaks;
}

/* Adds one sample to every state's chi-squared and to its score for the wave, at both widths. */
static SIMD_BODY void add_sample(const struct measured *measured, const struct view *view,
                                 float *scores)
{
    const float *ratio = measured->expected + 2 * view->sample * CATALOGUE_SIZE;
    const float l = (float)view->seen.ratio, y = (float)view->seen.imbalance;
    const size_t n = measured->catalogue.count;
    for (size_t w = 0; w < WIDTHS; w++) {
        float *squares = scores + 2 * w * CATALOGUE_SIZE, *score = squares + CATALOGUE_SIZE;
        const float by_l = (float)(1 / view->variance[w].ratio),
                    by_y = (float)(1 / view->variance[w].imbalance);
        const float by_wave = by_l * (float)view->wave[w];
#pragma omp simd
        for (size_t i = 0; i < n; i++) {
            const float dl = l - ratio[i], dy = y - ratio[CATALOGUE_SIZE + i];
            squares[i] += by_l * dl * dl + by_y * dy * dy;
            score[i] += by_wave * dl;
        }
    }
}

/* Scores each state of the catalogue at the better of its widths. Returns the highest score. */
static SIMD_BODY double score_states_body(const struct measured *measured, size_t unit,
                                          const struct peaks *peaks, float *scores)
{
    const size_t n = measured->catalogue.count, row = CATALOGUE_SIZE;
    float top = -INFINITY;
    for (size_t i = 0; i < 2 * (size_t)WIDTHS; i++)
        memset(scores + i * row, 0, n * sizeof *scores);
    for (size_t s = 0; s < measured->samples; s++) {
        const struct view view = view_of(measured, measured->fit, measured_x(measured, s), unit, s);
        add_sample(measured, &view, scores);
    }
    const float penalty = (float)measured->penalty[unit];
    const float cost = 2 * (float)(peaks->log_density[TIGHT] - peaks->log_density[LOOSE]);
    const float shrink[] = {(float)(1 / (1 + peaks->information[TIGHT])),
                            (float)(1 / (1 + peaks->information[LOOSE]))};
    const float *log_prior = measured->catalogue.log_prior, *empty = measured->empty;
#pragma omp simd reduction(max : top)
    for (size_t i = 0; i < n; i++) {
        const float tight = scores[i] - shrink[TIGHT] * scores[row + i] * scores[row + i];
        const float loose =
            scores[2 * row + i] - shrink[LOOSE] * scores[3 * row + i] * scores[3 * row + i] + cost;
        scores[i] = log_prior[i] - penalty * empty[i] - 0.5F * (tight < loose ? tight : loose);
        top = top > scores[i] ? top : scores[i];
    }
    return top;
}
static SIMD_REDUCTION(score_states,
                      (const struct measured *measured, size_t unit, const struct peaks *peaks,
                       float *scores),
                      (measured, unit, peaks, scores))

static double log_time_prior(const struct state *state)
{
    return state->gain_time ? -log(GAIN_TIMES) : 0;
}

/* On an edge with a doubling, only a gain that may precede it counts. */
static bool has_gain(const struct fit *fit, const struct state *state)
{
    bool gain = state->copies[0] >= (fit->cluster[FOUNDER].doublings ? 4 : 2);
    for (const struct event *e = state->event; e < state->event + state->event_count; e++)
        gain |= e->change[0] > fit->cluster[e->clone].doublings ||
                e->change[1] > fit->cluster[e->clone].doublings;
    return gain;
}

/* Where mutations can time a gain, the state is listed at each time, if there is room. */
static void add_listed(const struct measured *measured, size_t unit, size_t index,
                       struct shortlist *list)
{
    struct state state = measured->catalogue.state[index];
    const bool timed = !measured->counted_only && measured->evidence->fitted_sites > 0 &&
                       measured->evidence->tract[unit].count >= TIMING_SITES &&
                       has_gain(measured->fit, &state) && list->count + GAIN_TIMES <= ROOM;
    for (int time = timed; time <= timed * GAIN_TIMES && list->count < ROOM; time++) {
        state.gain_time = (uint8_t)time;
        list->listed[list->count++] = (struct listed){
            .state = state,
            .log_prior = measured->catalogue.log_prior[index] + log_time_prior(&state) -
                         measured->penalty[unit] * measured->empty[index]};
    }
}

/* Lists the best states in order, and leaves the last place for the complex one. */
static void choose_states(const struct measured *measured, float *scores, size_t unit,
                          const struct peaks *peaks, struct shortlist *list)
{
    float least = (float)score_states(measured->isa, measured, unit, peaks, scores) - LISTED_RANGE;
    size_t chosen[ROOM + 1], count = 0;
    for (size_t i = 0; i < measured->catalogue.count; i++) {
        if (scores[i] < least)
            continue;
        size_t at = count;
        for (; at > 0 && scores[chosen[at - 1]] < scores[i]; at--)
            chosen[at] = chosen[at - 1];
        chosen[at] = i;
        count += count < ROOM;
        least = count == ROOM ? scores[chosen[ROOM - 1]] : least;
    }
    list->count = 0;
    for (size_t j = 0; j < count; j++)
        add_listed(measured, unit, chosen[j], list);
    list->listed[list->count++] = (struct listed){0};
}

/* Adds the log densities of the measurements to the log priors of all states but the last. */
static void add_densities(const struct measured *measured, size_t unit, const struct peaks *peaks,
                          struct shortlist *list)
{
    struct errors(*errors)[WIDTHS] = memset(measured->errors[unit], 0, sizeof *measured->errors);
    double squares[SHORTLIST_SIZE][WIDTHS] = {0};
    for (size_t s = 0; s < measured->samples; s++) {
        const struct view view = view_of(measured, measured->fit, measured_x(measured, s), unit, s);
        for (size_t j = 0; j + 1 < list->count; j++) {
            double mixed[2];
            view_mix(&view, &list->listed[j].state, NULL, mixed);
            const struct signal gap = view_gap(&view, view_expected(&view, mixed));
            for (int w = 0; w < WIDTHS; w++) {
                const double scaled = gap.ratio / view.variance[w].ratio;
                squares[j][w] +=
                    scaled * gap.ratio + gap.imbalance * gap.imbalance / view.variance[w].imbalance;
                errors[j][w].score += scaled * view.wave[w];
            }
        }
    }
    for (size_t j = 0; j + 1 < list->count; j++) {
        double log_density[WIDTHS];
        for (int w = 0; w < WIDTHS; w++) {
            const double score = errors[j][w].score;
            errors[j][w].information = peaks->information[w];
            log_density[w] = peaks->log_density[w] -
                             0.5 * (squares[j][w] - score * score / (1 + peaks->information[w]));
        }
        const double odds =
            exp(clamp(log_density[TIGHT] - log_density[LOOSE], EXP_FLOOR, -EXP_FLOOR));
        errors[j][LOOSE].share = 1 / (1 + odds);
        errors[j][TIGHT].share = odds / (1 + odds);
        list->listed[j].log_prior += log_density[LOOSE] + log(1 + odds);
    }
    errors[list->count - 1][TIGHT].share = 1;
}

static void weigh_unit(const struct measured *measured, struct unit_scratch *scratch, size_t unit,
                       const struct peaks *peaks, struct shortlist *list)
{
    struct listed *last = &list->listed[list->count - 1];
    add_densities(measured, unit, peaks, list);
    double top = last->log_prior =
        complex_weigh(measured, scratch, unit, &last->state, list->real_copies);
    double sum = 0;
    for (struct listed *listed = list->listed; listed <= last; listed++)
        top = greater(top, listed->log_prior);
    for (struct listed *listed = list->listed; listed <= last; listed++)
        sum += listed->posterior = exp(greater(listed->log_prior - top, EXP_FLOOR));
    const double log_evidence = top + log(sum);
    for (struct listed *listed = list->listed; listed <= last; listed++) {
        listed->log_prior -= log_evidence;
        listed->posterior /= sum;
    }
    list->log_evidence = measured->weight[unit] * log_evidence;
}

/* The priors of the states that a unit keeps. */
static void renew_priors(const struct measured *measured, struct edge_memo *memo, size_t unit,
                         struct shortlist *list)
{
    const int32_t normal_copies = measured->segments->unit[unit].normal_copies;
    for (struct listed *listed = list->listed; listed + 1 < list->listed + list->count; listed++) {
        const struct state *state = &listed->state;
        listed->log_prior =
            measured->log_quiet + log_time_prior(state) -
            measured->penalty[unit] * deletion_share(state, measured->topology) +
            log(measured_founder_chance(measured, memo, normal_copies, state->copies[0],
                                        state->copies[1]) *
                    events_chance(memo, state, measured->priors, measured->topology) +
                1e-300);
    }
}

/* The units with these normal copies search the catalogue. With 0, all keep their states. */
struct unit_pass {
    const struct measured *measured;
    struct shortlist *lists;
    int32_t normal_copies;
};

static bool is_in_pass(const struct unit_pass *pass, size_t unit)
{
    const struct measured *measured = pass->measured;
    return (measured->weight[unit] > 0 || !measured->counted_only) &&
           (!pass->normal_copies ||
            pass->normal_copies == measured->segments->unit[unit].normal_copies);
}

static clonal_status pass_units(void *context, size_t task, size_t worker)
{
    const struct unit_pass *pass = context;
    const struct measured *measured = pass->measured;
    struct unit_scratch *scratch = &measured->scratch[worker];
    for (size_t u = task * UNITS_PER_TASK;
         u < (task + 1) * UNITS_PER_TASK && u < measured->segments->unit_count; u++) {
        if (!is_in_pass(pass, u))
            continue;
        const struct peaks peaks = peaks_of(measured, u);
        if (pass->normal_copies)
            choose_states(measured, scratch->scores, u, &peaks, &pass->lists[u]);
        else
            renew_priors(measured, &scratch->memo, u, &pass->lists[u]);
        weigh_unit(measured, scratch, u, &peaks, &pass->lists[u]);
    }
    return CLONAL_OK;
}

/* Adds the units' log-likelihoods to a total. */
static double run_pass(struct measured *measured, struct shortlist *lists, int32_t normal_copies,
                       double total)
{
    struct unit_pass pass = {measured, lists, normal_copies};
    const size_t units = measured->segments->unit_count;
    size_t first = 0;
    while (first < units && !is_in_pass(&pass, first))
        first++;
    if (first == units)
        return total;
    if (normal_copies)
        tabulate(measured, first);
    parallel_for(measured->threads, (units + UNITS_PER_TASK - 1) / UNITS_PER_TASK, pass_units,
                 &pass);
    for (size_t u = first; u < units; u++)
        total += is_in_pass(&pass, u) ? lists[u].log_evidence : 0;
    return total;
}

double measured_list(struct measured *measured, const struct fit *fit,
                     const struct topology *topology, struct shortlist *lists)
{
    measured_prepare(measured, fit, topology);
    return run_pass(measured, lists, 1, run_pass(measured, lists, 2, 0));
}

double measured_reweigh(struct measured *measured, const struct fit *fit,
                        const struct topology *topology, struct shortlist *lists)
{
    measured_prepare(measured, fit, topology);
    return run_pass(measured, lists, 0, 0);
}
