#include "hintra/learn.h"

#include "numeric/vector.h"

#include <stdlib.h>

enum {
    WORK_PER_CLIMB = 20000000, /* In trees: a few hundredths of a second. */
    ORDINARY_TUMOURS = 1000,   /* Past this, the tolerances grow with the cohort. */
    MIN_EVALUATIONS = 5,
    MAX_EVALUATIONS = 100,
    M_STEP_EVALUATIONS = 1000 /* Never reached in practice: the M-step is convex. */
};

static const double PSEUDO_COUNT = 1e-10; /* The paper's epsilon. */
static const double DEPTH_SD = 5;         /* Every tumour informs depth, so this hardly matters. */

/* In nats. Comparing folds needs less than the final fit does. */
static const double FOLD_TOLERANCE = 5e-3, TOLERANCE = 1e-3;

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

static clonal_status start_search(const struct climb *climb, struct lbfgs *search,
                                  const double *weights)
{
    const struct learner *learner = climb->learner;
    const struct pass uses = {.posterior = true, .held_out = learner->held_out};
    struct totals totals;
    clonal_status status =
        lbfgs_init(search, learner->design->model.isa, learner->prior->terms.count);
    if (status == CLONAL_OK)
        status = design_pass(learner->design, uses, weights, &totals, search->curvature);
    for (size_t term = 0; term < search->size && status == CLONAL_OK; term++)
        search->curvature[term] =
            INFORMATION_PER_USE * search->curvature[term] + climb->stiffness[term];
    return status;
}

static clonal_status minimise(struct climb *climb, struct lbfgs *search, size_t evaluations,
                              double *weights)
{
    const struct learner *learner = climb->learner;
    const double tolerance = (learner->held_out == NO_FOLD ? TOLERANCE : FOLD_TOLERANCE) *
                             greater(1, (double)learner->design->tumour_count / ORDINARY_TUMOURS);
    climb->stiffness = memory_zeroed(learner->prior->terms.count, sizeof *climb->stiffness);
    if (!climb->stiffness)
        return CLONAL_ERROR_MEMORY;
    for (size_t term = 0; term < learner->prior->terms.count; term++)
        climb->stiffness[term] = stiffness_of(learner, term);
    clonal_status status = search->curvature ? CLONAL_OK : start_search(climb, search, weights);
    if (status == CLONAL_OK)
        status = lbfgs_run(search, measure, climb, evaluations, tolerance, weights);
    free(climb->stiffness);
    return status;
}

clonal_status learn_climb(const struct learner *learner, struct lbfgs *search, double *weights,
                          struct totals *totals, bool *converged)
{
    const double evaluations = clamp(WORK_PER_CLIMB / (double)(learner->design->work + 1),
                                     MIN_EVALUATIONS, MAX_EVALUATIONS);
    struct climb climb = {.learner = learner};
    const clonal_status status = minimise(&climb, search, (size_t)evaluations, weights);
    *totals = climb.totals;
    *converged = search->converged;
    if (*converged)
        lbfgs_release(search);
    return status;
}

void learn_transfer(const struct learner *learner, struct lbfgs *search, struct archive *archive)
{
    bool started = search->curvature != NULL;
    archive_flag(archive, &started);
    if (started && archive->loading)
        archive_check(archive,
                      lbfgs_init(search, learner->design->model.isa, learner->prior->terms.count));
    if (started && archive->status == CLONAL_OK)
        lbfgs_transfer(search, archive);
}

clonal_status learn_maximise(const struct learner *learner, const double *expected, double *weights)
{
    struct climb climb = {.learner = learner, .expected = expected};
    struct lbfgs search = {0};
    const clonal_status status = minimise(&climb, &search, M_STEP_EVALUATIONS, weights);
    lbfgs_release(&search);
    return status;
}

void learn_paper_update(struct prior *prior, enum isa isa, const double *expected)
{
    for (size_t term = 0; term < prior->terms.count; term++)
        prior->weights[term] = PSEUDO_COUNT + expected[term];
    vector_log(isa, prior->terms.count, prior->weights, prior->weights);
    prior->unseen = log(PSEUDO_COUNT);
}
