/* The measured term's own parameters: a step of EM on its rates and noise, and their priors. */
#include "base/parallel.h"
#include "clones/copy_number/term.h"

/* Bounds on a rate, and on the floor as a share of h. */
static const double MOST_WAVE_SCALE = 30, MOST_REPEAT = 0.6;
static const double LEAST_RATE = 1e-3, MOST_RATE = 2, LEAST_FLOOR = -0.75, MOST_FLOOR = 0.02;

/* The slope and the information of the likelihood by one parameter. */
struct score {
    double slope, information;
};

/* By the log of an SD, in a residual of this precision. */
static void add_spread(struct score *score, double weight, double gap, double sd, double precision)
{
    const double share = sd * sd * precision;
    score->slope += weight * share * (gap * gap * precision - 1);
    score->information += weight * 2 * share * share;
}

/* A step of Fisher scoring on the logarithm, which is damped upwards. */
static double log_normal_step(double value, struct score score, struct log_normal prior)
{
    const double precision = 1 / (prior.sd * prior.sd);
    const double step =
        (score.slope - precision * log(value / prior.median)) / (score.information + precision);
    return value * (step > 0 ? 1 + lesser(step, 1) : exp(greater(step, -1)));
}

struct noise_scores {
    struct score ratio, imbalance, floor;
};

static void score_noise(const struct sample_fit *noise, struct residual r,
                        struct noise_scores *scores)
{
    const double weight = r.weight, factor = r.width == LOOSE ? LOOSE_FACTOR : 1;
    add_spread(&scores->ratio, weight, r.gap.ratio, factor * noise->log_ratio_sd,
               r.precision.ratio);
    add_spread(&scores->imbalance, weight, r.gap.imbalance, factor * noise->imbalance_sd,
               r.precision.imbalance);
    const double total = r.mixed[0] + r.mixed[1];
    const double slope = 2 * r.mixed[0] * r.mixed[1] / (total * total * r.expected.imbalance);
    scores->floor.slope += weight * r.precision.imbalance * slope * r.gap.imbalance;
    scores->floor.information += weight * r.precision.imbalance * slope * slope;
}

static void update_noise(const struct measured *measured, struct fit *fit,
                         const struct shortlist *lists, size_t sample)
{
    struct sample_fit *noise = &fit->sample[sample];
    const double precision = 1 / (FLOOR_SD * FLOOR_SD);
    struct noise_scores scores = {.floor = {-precision * noise->imbalance_floor, precision}};
    for (size_t u = 0; u < measured->segments->unit_count; u++) {
        if (measured->weight[u] == 0)
            continue;
        const struct view view = view_of(measured, fit, measured_x(measured, sample), u, sample);
        struct residual residuals[SHORTLIST_SIZE * WIDTHS];
        const size_t count = list_residuals(measured, &view, u, &lists[u], residuals);
        for (size_t i = 0; i < count; i++)
            if (!residuals[i].state->complex)
                score_noise(noise, residuals[i], &scores);
    }
    noise->log_ratio_sd =
        lesser(log_normal_step(noise->log_ratio_sd, scores.ratio, LOG_RATIO_SD), 1);
    noise->imbalance_sd =
        lesser(log_normal_step(noise->imbalance_sd, scores.imbalance, IMBALANCE_SD), 1);
    noise->imbalance_floor =
        clamp(noise->imbalance_floor + scores.floor.slope / scores.floor.information,
              LEAST_FLOOR * measured->segments->noise[sample].imbalance_shift, MOST_FLOOR);
}

/* Samples are fitted one at a time, and so would be slow to move their offsets together. Here they
 * all move by the mean of the waves. */
static void update_wave(const struct measured *measured, struct fit *fit,
                        const struct shortlist *lists)
{
    struct score scale = {0}, shift = {0, 1};
    for (size_t u = 0; u < measured->segments->unit_count; u++)
        for (size_t i = 0; measured->weight[u] > 0 && i < (lists[u].count - 1) * WIDTHS; i++) {
            const struct errors errors = measured->errors[u][i / WIDTHS][i % WIDTHS];
            const double weight =
                measured->weight[u] * lists[u].listed[i / WIDTHS].posterior * errors.share;
            const double variance = 1 / (1 + errors.information), mean = errors.score * variance;
            const double size = measured->wave_share[u] * (i % WIDTHS == LOOSE ? LOOSE_FACTOR : 1);
            scale.slope += weight * (mean * mean + variance - 1);
            scale.information += weight * 2 * (1 - variance) * (1 - variance);
            shift.slope += weight * mean / size;
            shift.information += weight / (size * size);
        }
    for (size_t s = 0; fit->samples > 1 && s < fit->samples; s++)
        fit->sample[s].offset +=
            fit->wave_scale * measured->wave[s] * shift.slope / shift.information;
    fit->wave_scale = lesser(log_normal_step(fit->wave_scale, scale, WAVE_SCALE), MOST_WAVE_SCALE);
}

static struct log_normal rate_prior(const struct fit *fit, size_t clone)
{
    return fit->cluster[clone].doublings ? RATE_AFTER_DOUBLING
           : clone == FOUNDER            ? FOUNDER_RATE
                                         : LATER_RATE;
}

/* About the number of units that a rate alters. */
static double rate_information(const struct measured *measured, double rate)
{
    return measured->units * 4 * rate / (1 + 2 * rate);
}

static double repeat_information(const struct measured *measured, const struct fit *fit)
{
    double events = 0;
    for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
        events +=
            fit->cluster[k].doublings ? 0 : rate_information(measured, fit->cluster[k].event_rate);
    return events * fit->repeat_chance;
}

/* Slopes by the logs of the prior's parameters. */
struct rate_slopes {
    const struct fit *fit;
    double early, repeat, rate[TREE_MAX_NODES];
};

static void add_chance(struct rate_slopes *slopes, size_t clone, double weight,
                       struct chance chance)
{
    if (chance.p > 0) {
        *(slopes->fit->cluster[clone].doublings ? &slopes->early : &slopes->repeat) +=
            weight * chance.early / chance.p;
        slopes->rate[clone] += weight * chance.late / chance.p;
    }
}

/* Returns the weight of the complex units. */
static double score_rates(const struct measured *measured, struct edge_memo *memo,
                          const struct shortlist *lists, struct rate_slopes *slopes)
{
    double complex = 0;
    for (size_t u = 0; u < measured->segments->unit_count; u++)
        for (size_t j = 0; measured->weight[u] > 0 && j < lists[u].count; j++) {
            const struct state *state = &lists[u].listed[j].state;
            const double weight = measured->weight[u] * lists[u].listed[j].posterior;
            complex += state->complex ? weight : 0;
            if (weight < LEAST_POSTERIOR)
                continue;
            add_chance(slopes, FOUNDER, weight,
                       founder_chance(memo, &measured->priors[FOUNDER],
                                      measured->segments->unit[u].normal_copies,
                                      (int32_t[]){state->copies[0], state->copies[1]}));
            for (const struct event *e = state->event; e < state->event + state->event_count; e++)
                add_chance(
                    slopes, (size_t)e->clone, weight,
                    event_chance(memo, &measured->priors[e->clone], measured->topology, state, e));
        }
    for (size_t k = FOUNDER + 1; k <= measured->fit->clones; k++)
        add_chance(slopes, k, measured->units - complex,
                   event_chance(memo, &measured->priors[k], NULL, NULL, NULL));
    return complex;
}

static double rate_step(const struct measured *measured, double rate, double slope,
                        struct log_normal prior)
{
    const struct score score = {slope, rate_information(measured, rate)};
    return clamp(log_normal_step(rate, score, prior), LEAST_RATE, MOST_RATE);
}

static bool has_doubling(const struct fit *fit)
{
    bool doubled = false;
    for (size_t k = FOUNDER; k <= fit->clones; k++)
        doubled |= fit->cluster[k].doublings > 0;
    return doubled;
}

struct measured_step {
    const struct measured *measured;
    struct fit *fit;
    const struct shortlist *lists;
    struct rate_slopes slopes;
    double complex;
};

/* Each sample's noise, and after those the rates' slopes. */
static clonal_status update_part(void *context, size_t part, size_t worker)
{
    struct measured_step *step = context;
    if (part < step->fit->samples)
        update_noise(step->measured, step->fit, step->lists, part);
    else
        step->complex = score_rates(step->measured, &step->measured->scratch[worker].memo,
                                    step->lists, &step->slopes);
    return CLONAL_OK;
}

void measured_update(struct measured *measured, struct fit *fit, const struct shortlist *lists)
{
    struct measured_step step = {measured, fit, lists, {.fit = fit}, 0};
    const struct rate_slopes *slopes = &step.slopes;
    parallel_for(measured->threads, fit->samples + 1, update_part, &step);
    update_wave(measured, fit, lists);
    fit->complex_share =
        (step.complex + COMPLEX_UNITS) / (measured->units + COMPLEX_UNITS + EXPLAINED_UNITS);
    for (size_t k = FOUNDER; k <= fit->clones; k++)
        fit->cluster[k].event_rate =
            rate_step(measured, fit->cluster[k].event_rate, slopes->rate[k], rate_prior(fit, k));
    const struct score repeat = {slopes->repeat, repeat_information(measured, fit)};
    fit->repeat_chance =
        lesser(log_normal_step(fit->repeat_chance, repeat, REPEAT_CHANCE), MOST_REPEAT);
    if (has_doubling(fit))
        fit->early_event_rate =
            rate_step(measured, fit->early_event_rate, slopes->early, RATE_BEFORE_DOUBLING);
}

/* By Laplace's method. */
static double log_normal_evidence(double value, double information, struct log_normal prior)
{
    const double z = log(value / prior.median) / prior.sd;
    return -0.5 * (z * z + log1p(information * prior.sd * prior.sd));
}

/* A clone with one child and no cells of its own is only the first part of that child's edge. It
 * would be kept for the further rate and the further states that it brings. */
static double twins_log_prior(const struct fit *fit)
{
    int32_t children[TREE_MAX_NODES] = {0};
    for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
        children[fit->parent[k]]++;
    double total = 0;
    for (size_t k = FOUNDER; k <= fit->clones; k++) {
        double most = 0;
        for (size_t s = 0; children[k] == 1 && s < fit->samples; s++)
            most = greater(most, fit_phi(fit, s)[k] / greater(fit_purity(fit, s), TWIN_SHARE));
        total -= children[k] == 1 ? TWIN_PENALTY * exp(-lesser(pow(most / TWIN_SHARE, 4), 50)) : 0;
    }
    return total;
}

double measured_log_prior(const struct measured *measured, const struct fit *fit,
                          const struct shortlist *lists)
{
    double total =
        COMPLEX_UNITS * log(fit->complex_share) + EXPLAINED_UNITS * log1p(-fit->complex_share);
    for (size_t k = FOUNDER; k <= fit->clones; k++) {
        const double rate = fit->cluster[k].event_rate;
        total += log_normal_evidence(rate, rate_information(measured, rate), rate_prior(fit, k));
        for (int32_t i = 0; i < fit->cluster[k].doublings; i++)
            total += k == FOUNDER ? log(DOUBLING_ODDS[i > 0])
                                  : log(LATER_DOUBLING_ODDS) -
                                        UNCONFIRMED_PENALTY /
                                            (1 + fit->cluster[k].weight / CONFIRMING_SITES);
    }
    total +=
        log_normal_evidence(fit->repeat_chance, repeat_information(measured, fit), REPEAT_CHANCE);
    total += log_normal_evidence(fit->wave_scale, 0, WAVE_SCALE);
    if (has_doubling(fit))
        total += log_normal_evidence(fit->early_event_rate,
                                     rate_information(measured, fit->early_event_rate) / 2,
                                     RATE_BEFORE_DOUBLING);
    for (const struct sample_fit *noise = fit->sample; noise < fit->sample + fit->samples; noise++)
        total += log_normal_evidence(noise->log_ratio_sd, 0, LOG_RATIO_SD) +
                 log_normal_evidence(noise->imbalance_sd, 0, IMBALANCE_SD) -
                 0.5 * pow(noise->imbalance_floor / FLOOR_SD, 2);
    return total + twins_log_prior(fit) + ploidy_log_likelihood(measured, lists);
}

void measured_start_rate(struct fit *fit, size_t clone)
{
    fit->cluster[clone].event_rate = rate_prior(fit, clone).median;
}

void measured_start(const struct measured *measured, struct fit *fit)
{
    struct topology topology;
    topology_build(&topology, fit);
    fit->repeat_chance = REPEAT_CHANCE.median;
    fit->wave_scale = WAVE_SCALE.median;
    fit->early_event_rate = RATE_BEFORE_DOUBLING.median;
    fit->complex_share = COMPLEX_UNITS / (COMPLEX_UNITS + EXPLAINED_UNITS);
    for (size_t k = FOUNDER; k <= fit->clusters; k++)
        measured_start_rate(fit, k);
    for (size_t s = 0; s < fit->samples; s++) {
        double x[TREE_MAX_NODES + 1];
        fit_coordinates(fit, &topology, s, fit_phi(fit, s), x);
        const double depth = x[fit_normal(fit)] + x[0] * (1 << fit->cluster[FOUNDER].doublings);
        fit->sample[s].offset = measured->median[s] - log2(depth);
        fit->sample[s].log_ratio_sd = LOG_RATIO_SD.median;
        fit->sample[s].imbalance_sd = IMBALANCE_SD.median;
        fit->sample[s].imbalance_floor = 0;
    }
}
