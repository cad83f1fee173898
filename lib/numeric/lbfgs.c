#include "numeric/lbfgs.h"

#include "base/memory.h"
#include "numeric/vector.h"

#include <string.h>

enum {
    HISTORY = 6,      /* More costs memory and gains little. */
    MAX_HALVINGS = 30 /* A step a billion times too long means that rounding has taken over. */
};

static const double ARMIJO = 1e-4; /* The share of the promised fall that a step must deliver. */

struct search {
    const struct lbfgs *problem;
    size_t evaluations, stored; /* Pair k of the history is at k % HISTORY. */
    double loss, scale;
    double *gradient, *direction, *next, *next_gradient;
    double *moves[HISTORY], *changes[HISTORY], inverse_dots[HISTORY];
};

static SIMD_BODY void divide_body(size_t n, double by, const double *x, const double *divisors,
                                  double *out)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        out[i] = by * x[i] / divisors[i];
}
static SIMD_KERNEL(divide,
                   (size_t n, double by, const double *x, const double *divisors, double *out),
                   (n, by, x, divisors, out))

/* out = x + by * y */
static void combine(const struct lbfgs *problem, const double *x, double by, const double *y,
                    double *out)
{
    memcpy(out, x, problem->size * sizeof *out);
    vector_add_scaled(problem->isa, problem->size, by, y, out);
}

/* The two-loop recursion: the gradient times the inverse Hessian, which points uphill. */
static void choose_direction(struct search *search)
{
    const enum isa isa = search->problem->isa;
    const size_t n = search->problem->size;
    const size_t oldest = search->stored > HISTORY ? search->stored - HISTORY : 0;
    double *direction = search->direction, alpha[HISTORY] = {0};
    memcpy(direction, search->gradient, n * sizeof *direction);
    for (size_t k = search->stored; k-- > oldest;) {
        const size_t at = k % HISTORY;
        alpha[at] = search->inverse_dots[at] * vector_dot(isa, n, search->moves[at], direction);
        vector_add_scaled(isa, n, -alpha[at], search->changes[at], direction);
    }
    divide(isa, n, search->scale, direction, search->problem->curvature, direction);
    for (size_t k = oldest; k < search->stored; k++) {
        const size_t at = k % HISTORY;
        const double beta =
            search->inverse_dots[at] * vector_dot(isa, n, search->changes[at], direction);
        vector_add_scaled(isa, n, alpha[at] - beta, search->moves[at], direction);
    }
}

/* Adds the step just taken to the history, or clears the history if the loss was not convex. */
static void remember(struct search *search, const double *x)
{
    const struct lbfgs *problem = search->problem;
    const size_t at = search->stored % HISTORY;
    double *move = search->moves[at], *change = search->changes[at];
    combine(problem, search->next, -1, x, move);
    combine(problem, search->next_gradient, -1, search->gradient, change);
    divide(problem->isa, problem->size, 1, change, problem->curvature, search->direction);
    const double dot = vector_dot(problem->isa, problem->size, move, change);
    const double norm = vector_dot(problem->isa, problem->size, change, search->direction);
    const bool convex = dot > 1e-12 * norm && norm > 0;
    search->stored = convex ? search->stored + 1 : 0;
    search->inverse_dots[at] = convex ? 1 / dot : 0;
    search->scale = convex ? dot / norm : 1;
}

/* Halves the step until the loss falls enough. */
static clonal_status take_step(struct search *search, double slope, double *x, bool *stuck)
{
    const struct lbfgs *problem = search->problem;
    double length = 1, loss;
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++, length /= 2) {
        combine(problem, x, -length, search->direction, search->next);
        search->evaluations++;
        const clonal_status status =
            problem->loss(problem->context, search->next, &loss, search->next_gradient);
        if (status != CLONAL_OK)
            return status;
        if (loss <= search->loss - ARMIJO * length * slope) {
            remember(search, x);
            search->loss = loss;
            memcpy(x, search->next, problem->size * sizeof *x);
            memcpy(search->gradient, search->next_gradient, problem->size * sizeof *x);
            return CLONAL_OK;
        }
    }
    *stuck = true;
    return problem->loss(problem->context, x, &loss, search->next_gradient);
}

clonal_status lbfgs_minimise(const struct lbfgs *problem, double *x, bool *converged)
{
    struct pool pool = {0};
    struct search search = {.problem = problem, .evaluations = 1, .scale = 1};
    search.gradient = POOL_ARRAY(&pool, double, problem->size);
    search.direction = POOL_ARRAY(&pool, double, problem->size);
    search.next = POOL_ARRAY(&pool, double, problem->size);
    search.next_gradient = POOL_ARRAY(&pool, double, problem->size);
    for (size_t k = 0; k < HISTORY; k++) {
        search.moves[k] = POOL_ARRAY(&pool, double, problem->size);
        search.changes[k] = POOL_ARRAY(&pool, double, problem->size);
    }
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        status = problem->loss(problem->context, x, &search.loss, search.gradient);
    *converged = false;
    while (status == CLONAL_OK && !*converged && search.evaluations < problem->evaluations) {
        choose_direction(&search);
        const double slope =
            vector_dot(problem->isa, problem->size, search.gradient, search.direction);
        *converged = !(slope > 2 * problem->tolerance);
        if (!*converged)
            status = take_step(&search, slope, x, converged);
    }
    pool_release(&pool);
    return status;
}
