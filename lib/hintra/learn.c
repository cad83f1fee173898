#include "hintra/learn.h"

#include "numeric/lbfgs.h"
#include "numeric/vector.h"

#include <stdlib.h>

enum {
    WORK_PER_CLIMB = 20000000, /* In trees: a few hundredths of a second. */
    ORDINARY_TUMOURS = 1000,   /* Larger cohorts take longer climbs, which restart less often. */
    MIN_EVALUATIONS = 6,
    MAX_EVALUATIONS = 100,
    M_STEP_EVALUATIONS = 1000 /* Never reached in practice: the M-step is convex. */
};

static const double PSEUDO_COUNT = 1e-10; /* The paper's epsilon. */
static const double DEPTH_SD = 5;         /* Every tumour informs depth, so this hardly matters. */

/* In nats. Comparing folds needs less than the final fit does. */
static const double FOLD_TOLERANCE = 3e-3, TOLERANCE = 1e-4;

/* Roughly the information in one expected use of a term. It only scales the first steps. */
static const double INFORMATION_PER_USE = 0.1;

struct climb {
    const struct learner *learner;
    const double *expected; /* Frozen for an M-step, else NULL. */
    double *stiffness;      /* 1 / SD^2 for each term. */
    struct totals totals;
};

static double stiffness_of(const struct learner *learner, size_t term)
{
    const enum term_kind kind = prior_term_kind(learner->prior, term);
    const double *knobs = learner->design->model.knobs;
    const double sd = kind == TERM_DEPTH || kind == TERM_CORE_DEPTH ? DEPTH_SD
                      : kind == TERM_SET                            ? knobs[KNOB_SET]
                      : kind == TERM_PAIR                           ? knobs[KNOB_PAIR]
                                                                    : knobs[KNOB_GENE];
    return 1 / (sd * sd);
}

double learn_penalty(const struct learner *learner, const double *weights)
{
    double penalty = 0;
    for (size_t term = 0; term < learner->prior->terms.count; term++)
        penalty += stiffness_of(learner, term) * weights[term] * weights[term] / 2;
    return penalty;
}

/* Turns the gradient of the gain into that of the penalised loss, and returns the penalty. */
static SIMD_BODY double penalise_body(size_t n, const double *stiffness, const double *weights,
                                      double *gradient)
{
    double penalty = 0;
#pragma omp simd reduction(+ : penalty)
    for (size_t i = 0; i < n; i++) {
        gradient[i] = stiffness[i] * weights[i] - gradient[i];
        penalty += stiffness[i] * weights[i] * weights[i];
    }
    return penalty / 2;
}
static SIMD_REDUCTION(penalise,
                      (size_t n, const double *stiffness, const double *weights, double *gradient),
                      (n, stiffness, weights, gradient))

/* The log-likelihood and the M-step's objective have the same gradient: expected counts under the
 * posterior, less those under the prior. They differ in whether the former are frozen. */
static clonal_status measure(void *context, const double *weights, double *loss, double *gradient)
{
    struct climb *climb = context;
    const struct learner *learner = climb->learner;
    const enum isa isa = learner->design->model.isa;
    const size_t terms = learner->prior->terms.count;
    const struct pass pass = {!climb->expected, true, learner->held_out};
    const clonal_status status =
        design_pass(learner->design, pass, weights, &climb->totals, gradient);
    double gain = climb->totals.log_likelihood;
    if (climb->expected) {
        gain = vector_dot(isa, terms, climb->expected, weights) - climb->totals.log_normaliser;
        vector_add_scaled(isa, terms, 1, climb->expected, gradient);
    }
    *loss = penalise(isa, terms, climb->stiffness, weights, gradient) - gain;
    return status;
}

static clonal_status minimise(struct climb *climb, size_t evaluations, double *weights,
                              bool *converged)
{
    const struct learner *learner = climb->learner;
    const size_t terms = learner->prior->terms.count;
    double *curvature = memory_zeroed(2 * terms, sizeof *curvature);
    if (!curvature)
        return CLONAL_ERROR_MEMORY;
    climb->stiffness = curvature + terms;
    const struct pass uses = {.posterior = true, .held_out = learner->held_out};
    clonal_status status = design_pass(learner->design, uses, weights, &climb->totals, curvature);
    for (size_t term = 0; term < terms; term++) {
        climb->stiffness[term] = stiffness_of(learner, term);
        curvature[term] = INFORMATION_PER_USE * curvature[term] + climb->stiffness[term];
    }
    const struct lbfgs problem = {
        .isa = learner->design->model.isa,
        .size = terms,
        .loss = measure,
        .context = climb,
        .curvature = curvature,
        .evaluations = evaluations,
        .tolerance = (learner->held_out == NO_FOLD ? TOLERANCE : FOLD_TOLERANCE) *
                     greater(1, (double)learner->design->tumour_count / ORDINARY_TUMOURS)};
    if (status == CLONAL_OK)
        status = lbfgs_minimise(&problem, weights, converged);
    free(curvature);
    return status;
}

clonal_status learn_climb(const struct learner *learner, double *weights, struct totals *totals,
                          bool *converged)
{
    const struct design *design = learner->design;
    const double length = clamp((double)design->tumour_count / ORDINARY_TUMOURS, 1, 30);
    const double evaluations = clamp(length * WORK_PER_CLIMB / (double)(design->work + 1),
                                     MIN_EVALUATIONS, MAX_EVALUATIONS);
    struct climb climb = {.learner = learner};
    const clonal_status status = minimise(&climb, (size_t)evaluations, weights, converged);
    *totals = climb.totals;
    return status;
}

clonal_status learn_maximise(const struct learner *learner, const double *expected, double *weights)
{
    struct climb climb = {.learner = learner, .expected = expected};
    bool converged;
    return minimise(&climb, M_STEP_EVALUATIONS, weights, &converged);
}

void learn_paper_update(struct prior *prior, enum isa isa, const double *expected)
{
    for (size_t term = 0; term < prior->terms.count; term++)
        prior->weights[term] = PSEUDO_COUNT + expected[term];
    vector_log(isa, prior->terms.count, prior->weights, prior->weights);
    prior->unseen = log(PSEUDO_COUNT);
}
