#include "clones/halves.h"

#include "clones/maximise.h"
#include "clones/objective.h"
#include "numeric/simplex.h"

#include <string.h>

/* An update is this many multiplicative steps, or fewer once one gains under so many nats. */
enum { MOST_EG_STEPS = 6 };
static const double SETTLED = 0.02;

void halves_draw(struct worker *worker, const struct fit *fit, struct rng *rng,
                 tract_visitor *visit, void *context)
{
    expect(&worker->expectation, fit,
           (struct expect_options){.relist = true,
                                   .every_site = visit != NULL,
                                   .rng = rng,
                                   .visit = visit,
                                   .context = context});
}

void halves_draw_rest(struct worker *worker, struct fit *fit, bool may_regraft, struct rng *rng)
{
    struct centres *centres = &worker->centres;
    if (worker->expectation.status != CLONAL_OK)
        return;
    centres_measure(centres, &worker->expectation);
    maximise_weights(&worker->expectation, fit);
    centres_begin_walk(centres, fit);
    if (may_regraft)
        walk_draw(&centres->walk, rng);
    if (memcmp(fit->parent, centres->walk.parent, (fit->clones + 1) * sizeof *fit->parent) != 0) {
        memcpy(fit->parent, centres->walk.parent, (fit->clones + 1) * sizeof *fit->parent);
        centres_place(centres, fit);
    }
    for (size_t k = 1; k <= fit->clusters && centres->evidence->fitted_sites; k++)
        fit->cluster[k].weight = rng_gamma(rng, fit->cluster[k].weight + 0.1);
}

struct sample_loss {
    const struct expectation *expectation;
    size_t sample;
};

static double loss(void *context, const double *shares, double *gradient)
{
    const struct sample_loss *self = context;
    const struct point *point = &self->expectation->point;
    const struct fit *fit = point->fit;
    double phi[TREE_MAX_NODES], x[TREE_MAX_NODES], slope[TREE_MAX_NODES];
    memcpy(phi, fit_phi(fit, self->sample), (fit->clusters + 1) * sizeof *phi);
    memcpy(phi, shares, (fit->clones + 1) * sizeof *phi);
    fit_coordinates(fit, &point->topology, self->sample, phi, x);
    struct objective objective = {.wants_loss = true, .slope = gradient ? slope : NULL};
    objective_evaluate(self->expectation, self->sample, x, &objective);
    if (gradient) {
        fit_pull_back(fit, &point->topology, 1, slope);
        memcpy(gradient, slope, (fit->clones + 1) * sizeof *gradient);
    }
    return objective.loss;
}

/* What is no share of the cells, the offset and the centres off the tree, takes a Newton step. */
static void update_rest(const struct expectation *expectation, struct fit *fit, size_t sample)
{
    double x[TREE_MAX_NODES], slope[TREE_MAX_NODES], diagonal[TREE_MAX_NODES];
    double *phi = fit_phi(fit, sample);
    struct objective objective = {.slope = slope, .diagonal = diagonal};
    fit_coordinates(fit, &expectation->point.topology, sample, phi, x);
    objective_evaluate(expectation, sample, x, &objective);
    for (size_t k = fit->clones + 1; k <= fit->clusters; k++)
        phi[k] = clamp(phi[k] - slope[k] / (diagonal[k] + 1), 0, 2);
    fit->sample[sample].offset -= slope[fit_offset(fit)] / (diagonal[fit_offset(fit)] + 1);
}

double halves_update(struct worker *worker, struct fit *fit)
{
    struct expectation *expectation = &worker->expectation;
    double gain = 0;
    point_set(&expectation->point, fit);
    for (size_t s = 0; s < fit->samples && expectation->status == CLONAL_OK; s++) {
        struct sample_loss context = {expectation, s};
        const double first = loss(&context, fit_phi(fit, s), NULL);
        double rate = 0, last = first;
        for (int step = 0; step < MOST_EG_STEPS; step++) {
            const double before = last;
            last = simplex_eg_update(fit->clones + 1, fit_phi(fit, s), &rate, loss, &context);
            if (step > 1 && before - last < SETTLED)
                break;
        }
        hold_purity(expectation->point.evidence, fit, s);
        update_rest(expectation, fit, s);
        gain += first - last;
    }
    return gain;
}
