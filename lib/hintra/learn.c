#include "hintra/learn.h"

#include "numeric/vector.h"

#include <stdlib.h>

enum {
    WORK_PER_ASCENT = 20000000, /* In trees: a few hundredths of a second. */
    READS_COST = 30,            /* How much longer a pass takes if it counts reads. */
    ORDINARY_TUMOURS = 1000,    /* Past this, the tolerances grow with the cohort. */
    MIN_EVALUATIONS = 5,
    MAX_EVALUATIONS = 100,
    M_STEP_EVALUATIONS = 1000 /* Never reached in practice: the M-step is convex. */
};

static const double PSEUDO_COUNT = 1e-10; /* The paper's epsilon. */

/* In nats. Comparing folds, and fitting the read model, need less than the final fit does. */
static const double FOLD_TOLERANCE = 1e-2, READS_TOLERANCE = 2e-2, TOLERANCE = 5e-3;

/* Roughly the information in one expected use of a term. It only scales the first steps. */
static const double INFORMATION_PER_USE = 0.1;

struct ascent {
    const struct learner *learner;
    const double *expected; /* Frozen for an M-step, else NULL. */
    double *penalties;      /* 1 / SD^2 for each term, or zero for one that is held. */
    double *means;
    struct totals totals;
};

double learn_penalty(const struct learner *learner, const double *weights)
{
    double penalty = 0;
    for (size_t term = 0; term < learner->design->term_count; term++)
        penalty += prior_penalty_weight(learner->prior, learner->hyperparameters, term) *
                   pow(weights[term] - prior_term_mean(learner->prior, term), 2) / 2;
    return penalty;
}

/* Turns the gradient of the gain into that of the penalised loss, and returns the penalty. */
static SIMD_BODY double penalise_body(size_t n, const double *penalties, const double *means,
                                      const double *weights, double *gradient)
{
    double penalty = 0;
#pragma omp simd reduction(+ : penalty)
    for (size_t i = 0; i < n; i++) {
        const double offset = weights[i] - means[i];
        gradient[i] = penalties[i] * offset - gradient[i];
        penalty += penalties[i] * offset * offset;
    }
    return penalty / 2;
}
static SIMD_REDUCTION(penalise,
                      (size_t n, const double *penalties, const double *means,
                       const double *weights, double *gradient),
                      (n, penalties, means, weights, gradient))

/* The log-likelihood and the M-step's objective have the same gradient: expected counts under the
 * posterior, less those under the prior. They differ in whether the former are frozen. */
static clonal_status measure(void *context, const double *weights, double *loss, double *gradient)
{
    struct ascent *ascent = context;
    const struct learner *learner = ascent->learner;
    const enum isa isa = learner->design->model->isa;
    const size_t terms = learner->design->term_count;
    const struct pass pass = {.posterior = !ascent->expected,
                              .prior = true,
                              .held_out = learner->held_out,
                              .read_counts = ascent->expected ? NULL : learner->read_counts,
                              .tumour_weights = learner->tumour_weights};
    if (learner->read_counts)
        read_model_update(learner->design->model, weights);
    const clonal_status status =
        design_pass(learner->design, pass, weights, &ascent->totals, gradient);
    double gain = ascent->totals.log_likelihood;
    if (ascent->expected) {
        gain = vector_dot(isa, terms, ascent->expected, weights) - ascent->totals.log_normaliser;
        vector_add_scaled(isa, terms, 1, ascent->expected, gradient);
    }
    if (learner->read_counts) {
        const double score =
            read_model_score(learner->design->model, learner->read_counts, gradient);
        gain += ascent->expected ? score : 0;
    }
    *loss = penalise(isa, terms, ascent->penalties, ascent->means, weights, gradient) - gain;
    return status;
}

/* A mixture's rare options flatten as they fade, so their curvature follows their counts. */
static void scale_read_terms(const struct ascent *ascent, double *curvature)
{
    const struct learner *learner = ascent->learner;
    for (size_t term = 0; term < learner->design->term_count; term++)
        if (prior_term_kind(learner->prior, term) >= TERM_TIE)
            curvature[term] = ascent->penalties[term];
    read_model_add_curvature(learner->design->model, learner->read_counts, INFORMATION_PER_USE,
                             curvature);
}

static clonal_status start_search(const struct ascent *ascent, struct lbfgs *search,
                                  const double *weights)
{
    const struct learner *learner = ascent->learner;
    const struct pass uses = {.posterior = true,
                              .held_out = learner->held_out,
                              .read_counts = ascent->expected ? NULL : learner->read_counts,
                              .tumour_weights = learner->tumour_weights};
    struct totals totals;
    clonal_status status =
        lbfgs_init(search, learner->design->model->isa, learner->design->term_count);
    if (status == CLONAL_OK)
        status = design_pass(learner->design, uses, weights, &totals, search->curvature);
    for (size_t term = 0; term < search->size && status == CLONAL_OK; term++)
        search->curvature[term] = INFORMATION_PER_USE * search->curvature[term] +
                                  (ascent->penalties[term] > 0 ? ascent->penalties[term] : 1);
    if (status == CLONAL_OK && learner->read_counts)
        scale_read_terms(ascent, search->curvature);
    return status;
}

static clonal_status minimise(struct ascent *ascent, struct lbfgs *search, size_t evaluations,
                              double *weights)
{
    const struct learner *learner = ascent->learner;
    const double tolerance = (learner->design->keeps_grids   ? READS_TOLERANCE
                              : learner->held_out == NO_FOLD ? TOLERANCE
                                                             : FOLD_TOLERANCE) *
                             greater(1, (double)learner->design->tumour_count / ORDINARY_TUMOURS);
    const size_t terms = learner->design->term_count;
    if (!(ascent->penalties = memory_zeroed(2 * terms, sizeof *ascent->penalties)))
        return CLONAL_ERROR_MEMORY;
    ascent->means = ascent->penalties + terms;
    for (size_t term = 0; term < terms; term++) {
        ascent->means[term] = prior_term_mean(learner->prior, term);
        if (learner->read_counts || prior_term_kind(learner->prior, term) < TERM_TIE)
            ascent->penalties[term] =
                prior_penalty_weight(learner->prior, learner->hyperparameters, term);
    }
    clonal_status status = search->curvature ? CLONAL_OK : start_search(ascent, search, weights);
    if (status == CLONAL_OK)
        status = lbfgs_run(search, measure, ascent, evaluations, tolerance, weights);
    if (status == CLONAL_OK && learner->read_counts)
        scale_read_terms(ascent, search->curvature);
    free(ascent->penalties);
    return status;
}

clonal_status learn_ascend(const struct learner *learner, struct lbfgs *search, double *weights,
                           struct totals *totals, bool *converged)
{
    const double evaluations = clamp(WORK_PER_ASCENT / (learner->read_counts ? READS_COST : 1.0) /
                                         (double)(learner->design->work + 1),
                                     MIN_EVALUATIONS, MAX_EVALUATIONS);
    struct ascent ascent = {.learner = learner};
    const clonal_status status = minimise(&ascent, search, (size_t)evaluations, weights);
    *totals = ascent.totals;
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
                      lbfgs_init(search, learner->design->model->isa, learner->design->term_count));
    if (started && archive->status == CLONAL_OK)
        lbfgs_transfer(search, archive);
}

static clonal_status minimise_afresh(struct ascent ascent, size_t evaluations, double *weights)
{
    struct lbfgs search = {0};
    const clonal_status status = minimise(&ascent, &search, evaluations, weights);
    lbfgs_release(&search);
    return status;
}

clonal_status learn_briefly(const struct learner *learner, size_t evaluations, double *weights)
{
    return minimise_afresh((struct ascent){.learner = learner}, evaluations, weights);
}

clonal_status learn_maximise(const struct learner *learner, const double *expected, double *weights)
{
    return minimise_afresh((struct ascent){.learner = learner, .expected = expected},
                           M_STEP_EVALUATIONS, weights);
}

void learn_paper_update(struct prior *prior, enum isa isa, const double *expected)
{
    for (size_t term = 0; term < prior->terms.count; term++)
        prior->weights[term] = PSEUDO_COUNT + expected[term];
    vector_log(isa, prior->terms.count, prior->weights, prior->weights);
    prior->unseen = log(PSEUDO_COUNT);
}
