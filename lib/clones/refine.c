#include "clones/refine.h"

#include "clones/maximise.h"
#include "clones/prune.h"
#include "clones/score.h"

#include <string.h>

enum { MOST_STEPS = 31, WEIGHT_STEPS = 4, MOST_GRAFTS = 6 };

/* The limit on the length of an extrapolation starts here, in EM steps. */
static const double FIRST_LEAP = 4;

/* In nats: a step that gains less ends EM, and a tree must gain more to be tried. */
static const double SETTLED = 0.2, BETTER_TREE = 0.3;

/* The listed states make a score less exact by about as much for every so many readings. */
static const double READINGS_A_NOISE = 5000;

clonal_status worker_init(struct worker *worker, const struct evidence *evidence)
{
    for (size_t i = 0; i < COUNT_OF(worker->path); i++)
        fit_init(&worker->path[i], evidence->samples, &worker->expectation.pool);
    centres_init(&worker->centres, evidence, &worker->expectation.pool);
    return expectation_init(&worker->expectation, evidence);
}

size_t least_clusters(const struct evidence *evidence)
{
    const int64_t clones = evidence->problem->settings->clones;
    return clones ? (size_t)clones : 1;
}

size_t most_clusters(const struct evidence *evidence)
{
    const struct settings *settings = evidence->problem->settings;
    return (size_t)(settings->clones ? settings->clones : settings->max_clones);
}

static void assess_listed(struct worker *worker, struct fit *fit, struct expect_options options,
                          double *variance)
{
    struct centres *centres = &worker->centres;

    options.losses = true;
    expect(&worker->expectation, fit, options);
    centres_measure(centres, &worker->expectation);
    score_fit(&worker->expectation, fit, variance);
    fit->score -= centres->overlap_penalty;
    if (fit->clones > 2 && isfinite(fit->score)) {
        centres_begin_walk(centres, fit);
        fit->score += walk_log_breadth(&centres->walk);
    }
}

void assess(struct worker *worker, struct fit *fit, double *variance)
{
    assess_listed(worker, fit, (struct expect_options){.relist = true}, variance);
}

double score_noise(const struct evidence *evidence)
{
    return SETTLED * (1 + (double)(evidence->fitted_sites * evidence->samples) / READINGS_A_NOISE);
}

/* A class that EM has emptied would never fill again. */
static void reopen_classes(struct fit *fit)
{
    fit->cluster[0].weight = greater(fit->cluster[0].weight, 1);
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        fit->stray_weight[kind] = greater(fit->stray_weight[kind], kind == STRAY_OUTLIER ? 1 : 0.7);
    for (size_t s = 0; s < fit->samples; s++)
        fit->sample[s].tail_weight = greater(fit->sample[s].tail_weight, 1);
}

/* The weights of the mixture, one at a time; NULL past the last. */
static double *weight_at(struct fit *fit, size_t i)
{
    if (i <= fit->clusters)
        return &fit->cluster[i].weight;
    i -= fit->clusters + 1;
    return i < fit->samples                 ? &fit->sample[i].tail_weight
           : i < fit->samples + STRAY_KINDS ? &fit->stray_weight[i - fit->samples]
                                            : NULL;
}

static double leap(double first, double second, double third, double length)
{
    const double value =
        first + 2 * length * (second - first) + length * length * (third - 2 * second + first);
    return greater(value, third / 10);
}

/* SQUAREM (Varadhan and Roland 2008): where clusters overlap EM creeps, and three of its fits show
 * where to. The second is replaced by the third, to go back to. Returns whether it leapt. */
static bool extrapolate(struct fit *first, struct fit *second, struct fit *fit, double longest)
{
    double moved = 0, bent = 1e-9, *weight;
    for (size_t i = 0; (weight = weight_at(fit, i)); i++) {
        const double a = *weight_at(first, i), b = *weight_at(second, i);
        moved += (b - a) * (b - a) / (b + 10);
        bent += (*weight - 2 * b + a) * (*weight - 2 * b + a) / (b + 10);
    }
    const double length = lesser(sqrt(moved / bent), longest);
    if (length < 2 || moved < 1e-3)
        return false;
    for (size_t i = 0; (weight = weight_at(fit, i)); i++)
        *weight_at(first, i) = leap(*weight_at(first, i), *weight_at(second, i), *weight, length);
    for (size_t s = 0; s < fit->samples; s++)
        for (size_t k = 0; k <= fit->clusters; k++)
            fit_phi(first, s)[k] =
                leap(fit_phi(first, s)[k], fit_phi(second, s)[k], fit_phi(fit, s)[k], length);
    fit_copy(second, fit);
    for (size_t i = 0; (weight = weight_at(fit, i)); i++)
        *weight = *weight_at(first, i);
    for (size_t s = 0; s < fit->samples; s++) {
        memcpy(fit_phi(fit, s), fit_phi(first, s), (fit->clusters + 1) * sizeof(double));
        fit_set_purity(fit, s, clamp(fit_purity(fit, s), 0, 1));
    }
    return true;
}

void refine_begin(struct worker *worker, struct fit *fit, size_t most_steps, double rival)
{
    worker->refinement = (struct refinement){.running = true,
                                             .most_steps = most_steps,
                                             .rival = rival,
                                             .last = -INFINITY,
                                             .longest = FIRST_LEAP};
    if (!worker->keeps_closed)
        reopen_classes(fit);
}

/* From the third on, steps go in threes, and each three ends with a leap. Returns whether to go on.
 */
static bool judge_progress(struct refinement *self, double log_likelihood, double settled)
{
    const bool first = self->step == 3;
    const double gain = log_likelihood - (first ? self->last : self->mark);
    self->last = log_likelihood;
    if (self->step % 3 > 0 || self->step == 0)
        return true;
    self->mark = log_likelihood;
    self->most_steps = gain < (first ? settled / 2 : settled) ? self->step : self->most_steps;
    return log_likelihood + (first ? 10 : 4) * greater(gain, 0) >= self->rival;
}

void refine_step(struct worker *worker, struct fit *fit)
{
    struct refinement *self = &worker->refinement;
    struct expectation *expectation = &worker->expectation;
    const struct evidence *evidence = expectation->point.evidence;
    const size_t step = self->step;
    if (step >= self->most_steps) {
        assess_listed(worker, fit,
                      (struct expect_options){.relist = self->most_steps > 6 ||
                                                        evidence_is_measured(evidence),
                                              .which = LIST_AGAIN},
                      NULL);
        self->running = false;
        return;
    }
    expect(expectation, fit,
           (struct expect_options){.relist = step == 0 || step == 2,
                                   .which = step ? LIST_HIDDEN : LIST_STATED});
    if (self->leapt && expectation->counts.log_likelihood < self->last - score_noise(evidence)) {
        fit_copy(fit, &worker->path[1]);
        expect(expectation, fit, (struct expect_options){0});
        self->longest = greater(self->longest / 8, 2);
    }
    if (!judge_progress(self, expectation->counts.log_likelihood, score_noise(evidence))) {
        fit->score = -INFINITY;
        self->running = false;
        return;
    }
    const bool may_leap = step > 3 && step - step % 3 + 3 < self->most_steps;
    if (may_leap && step % 3 > 0)
        fit_copy(&worker->path[step % 3 - 1], fit);
    maximise(expectation, fit);
    if (worker->keeps_closed)
        fit_close_tails(fit);
    self->leapt = may_leap && step % 3 == 2 &&
                  extrapolate(worker->path, worker->path + 1, fit, self->longest *= 2);
    self->step++;
}

void refine_weights(struct worker *worker, struct fit *fit)
{
    struct expectation *expectation = &worker->expectation;
    for (size_t k = 1; k <= fit->clusters; k++)
        fit->cluster[k].weight =
            (double)expectation->point.evidence->fitted_sites / (double)fit->clusters;
    reopen_classes(fit);
    for (size_t step = 0; step < WEIGHT_STEPS; step++) {
        expect(expectation, fit, (struct expect_options){.relist = true});
        maximise_weights(expectation, fit);
    }
    assess(worker, fit, NULL);
}

/* Halves the largest cluster, with the parts a little apart. */
static void divide_largest(struct centres *centres, struct fit *fit)
{
    size_t largest = FOUNDER;
    for (size_t k = 1; k <= fit->clusters; k++)
        if (fit->parent[k] != REMOVED && fit->cluster[k].weight > fit->cluster[largest].weight)
            largest = k;
    const size_t samples = fit->samples,
                 k = fit_add_cluster(fit, fit->cluster[largest].weight /= 2);
    for (size_t s = 0; s < samples; s++) {
        centres->mean[k * samples + s] =
            centres->mean[largest * samples + s] * pow(0.8, 1.0 + (double)((k + s) % 3));
        centres->variance[k * samples + s] = centres->variance[largest * samples + s];
    }
    centres->events[k] = centres->loss[k] = 0;
}

static bool has_better_tree(struct centres *centres, const struct fit *fit)
{
    centres_begin_walk(centres, fit);
    const double before = walk_begin(&centres->walk);
    return walk_climb(&centres->walk) > before + BETTER_TREE;
}

bool settle(struct worker *worker, struct fit *fit, int round, double rival)
{
    struct centres *centres = &worker->centres;
    const size_t least = least_clusters(centres->evidence), most = most_clusters(centres->evidence);
    if (round == MOST_GRAFTS || (round > 0 && fit->score == -INFINITY))
        return false;
    const bool pruned = prune(centres, fit, least, most) > 0;
    if (round > 0 && !pruned && (round > 2 || !has_better_tree(centres, fit)))
        return false;
    size_t left = 0;
    for (size_t k = 1; k <= fit->clusters; k++)
        left += fit->parent[k] != REMOVED;
    for (; left < least; left++)
        divide_largest(centres, fit);
    centres_graft(centres, fit, true);
    refine_begin(worker, fit, MOST_STEPS, rival);
    return true;
}
