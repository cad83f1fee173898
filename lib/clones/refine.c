#include "clones/refine.h"

#include "clones/maximise.h"
#include "clones/prune.h"
#include "clones/score.h"

#include <string.h>

enum { MOST_STEPS = 30, WEIGHT_STEPS = 4, MOST_GRAFTS = 3 };

/* In nats: a step that gains less ends EM, and a tree must gain more to be tried. */
static const double SETTLED = 0.1, BETTER_TREE = 0.3;

clonal_status worker_init(struct worker *worker, const struct evidence *evidence)
{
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

void assess(struct worker *worker, struct fit *fit, double *variance)
{
    memset(worker->centres.loss, 0, sizeof worker->centres.loss);
    expect(&worker->expectation, fit,
           (struct expect_options){
               .relist = true, .visit = centres_add_losses, .context = &worker->centres});
    centres_measure(&worker->centres, &worker->expectation);
    score_fit(&worker->expectation, fit, variance);
}

/* A class that EM has emptied would never fill again. */
static void reopen_classes(struct fit *fit)
{
    fit->cluster[0].weight = greater(fit->cluster[0].weight, 1);
    fit->artefact_weight = greater(fit->artefact_weight, 1);
    fit->outlier_weight = greater(fit->outlier_weight, 1);
    for (size_t i = 0; i < fit->samples * TAIL_TOPS; i++) {
        double *weight = &fit->sample[i / TAIL_TOPS].tail_weight[i % TAIL_TOPS];
        *weight = greater(*weight, 0.5 + 0.5 / (double)fit->samples);
    }
}

void refine(struct worker *worker, struct fit *fit, size_t most_steps, double rival)
{
    struct expectation *expectation = &worker->expectation;
    double last = -INFINITY;
    reopen_classes(fit);
    for (size_t step = 0; step < most_steps; step++) {
        expect(expectation, fit, (struct expect_options){.relist = step % 8 == 0 || step == 2});
        maximise(expectation, fit);
        const double gain = expectation->log_likelihood - last;
        last = expectation->log_likelihood;
        if (step >= 3 && last + 10 * greater(gain, 0) < rival) {
            fit->score = -INFINITY;
            return;
        }
        if (step >= 2 && gain < SETTLED)
            break;
    }
    assess(worker, fit, NULL);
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
    return walk_search(&centres->walk) > before + BETTER_TREE;
}

void settle(struct worker *worker, struct fit *fit, double rival)
{
    struct centres *centres = &worker->centres;
    const size_t least = least_clusters(centres->evidence), most = most_clusters(centres->evidence);
    for (int round = 0; round < MOST_GRAFTS && worker->expectation.status == CLONAL_OK; round++) {
        const bool pruned = prune(centres, fit, least, most) > 0;
        if (round > 0 && !pruned && !has_better_tree(centres, fit))
            return;
        size_t left = 0;
        for (size_t k = 1; k <= fit->clusters; k++)
            left += fit->parent[k] != REMOVED;
        for (; left < least; left++)
            divide_largest(centres, fit);
        centres_graft(centres, fit);
        refine(worker, fit, MOST_STEPS, rival);
        if (fit->score == -INFINITY)
            return;
    }
}
