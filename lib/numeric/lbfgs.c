#include "numeric/lbfgs.h"

#include "numeric/vector.h"

#include <float.h>
#include <string.h>

enum { MAX_HALVINGS = 30 }; /* A step a billion times too long means that rounding has won. */

static const double ARMIJO = 1e-4; /* The share of the promised fall that a step must deliver. */

/* One call of lbfgs_run. */
struct run {
    lbfgs_loss *measure;
    void *context;
    size_t evaluations;
    double loss;
};

clonal_status lbfgs_init(struct lbfgs *search, enum isa isa, size_t size)
{
    *search = (struct lbfgs){.isa = isa, .size = size, .scale = 1};
    double **const arrays[] = {&search->curvature, &search->gradient, &search->direction,
                               &search->next, &search->next_gradient};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = POOL_ARRAY(&search->pool, double, size);
    for (size_t k = 0; k < LBFGS_HISTORY; k++) {
        search->moves[k] = POOL_ARRAY(&search->pool, double, size);
        search->changes[k] = POOL_ARRAY(&search->pool, double, size);
    }
    return pool_status(&search->pool);
}

void lbfgs_release(struct lbfgs *search)
{
    pool_release(&search->pool);
    *search = (struct lbfgs){0};
}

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
static void combine(const struct lbfgs *search, const double *x, double by, const double *y,
                    double *out)
{
    memcpy(out, x, search->size * sizeof *out);
    vector_add_scaled(search->isa, search->size, by, y, out);
}

/* The two-loop recursion: the gradient times the inverse Hessian, which points uphill. */
static void choose_direction(struct lbfgs *search)
{
    const enum isa isa = search->isa;
    const size_t n = search->size;
    const size_t oldest = search->stored > LBFGS_HISTORY ? search->stored - LBFGS_HISTORY : 0;
    double *direction = search->direction, alpha[LBFGS_HISTORY] = {0};
    memcpy(direction, search->gradient, n * sizeof *direction);
    for (size_t k = search->stored; k-- > oldest;) {
        const size_t at = k % LBFGS_HISTORY;
        alpha[at] = search->inverse_dots[at] * vector_dot(isa, n, search->moves[at], direction);
        vector_add_scaled(isa, n, -alpha[at], search->changes[at], direction);
    }
    divide(isa, n, search->scale, direction, search->curvature, direction);
    for (size_t k = oldest; k < search->stored; k++) {
        const size_t at = k % LBFGS_HISTORY;
        const double beta =
            search->inverse_dots[at] * vector_dot(isa, n, search->changes[at], direction);
        vector_add_scaled(isa, n, alpha[at] - beta, search->moves[at], direction);
    }
}

/* Adds the step just taken to the history, or clears the history if the loss was not convex. */
static void remember(struct lbfgs *search, const double *x)
{
    const size_t at = search->stored % LBFGS_HISTORY;
    double *move = search->moves[at], *change = search->changes[at];
    combine(search, search->next, -1, x, move);
    combine(search, search->next_gradient, -1, search->gradient, change);
    divide(search->isa, search->size, 1, change, search->curvature, search->direction);
    const double dot = vector_dot(search->isa, search->size, move, change);
    const double norm = vector_dot(search->isa, search->size, change, search->direction);
    const bool convex = dot > 1e-12 * norm && norm > 0;
    search->stored = convex ? search->stored + 1 : 0;
    search->inverse_dots[at] = convex ? 1 / dot : 0;
    search->scale = convex ? dot / norm : 1;
}

/* Halves the step until the loss falls enough. */
static clonal_status take_step(struct lbfgs *search, struct run *run, double slope, double *x)
{
    double length = 1, loss;
    for (int halvings = 0; halvings < MAX_HALVINGS; halvings++, length /= 2) {
        combine(search, x, -length, search->direction, search->next);
        run->evaluations++;
        const clonal_status status =
            run->measure(run->context, search->next, &loss, search->next_gradient);
        if (status != CLONAL_OK)
            return status;
        if (loss <= run->loss - ARMIJO * length * slope) {
            remember(search, x);
            run->loss = loss;
            memcpy(x, search->next, search->size * sizeof *x);
            memcpy(search->gradient, search->next_gradient, search->size * sizeof *x);
            return CLONAL_OK;
        }
    }
    search->converged = true;
    return run->measure(run->context, x, &loss, search->gradient);
}

clonal_status lbfgs_run(struct lbfgs *search, lbfgs_loss *loss, void *context, size_t evaluations,
                        double tolerance, double *x)
{
    struct run run = {.measure = loss, .context = context, .evaluations = 1};
    clonal_status status = loss(context, x, &run.loss, search->gradient);
    while (status == CLONAL_OK && !search->converged && run.evaluations < evaluations) {
        choose_direction(search);
        const double slope =
            vector_dot(search->isa, search->size, search->gradient, search->direction);
        search->converged = !(slope > 2 * tolerance);
        if (!search->converged)
            status = take_step(search, &run, slope, x);
    }
    return status;
}

void lbfgs_transfer(struct lbfgs *search, struct archive *archive)
{
    archive_reals(archive, search->curvature, search->size, DBL_MIN, DBL_MAX);
    archive_reals(archive, &search->scale, 1, 0, DBL_MAX);
    archive_size(archive, &search->stored, 0, INT32_MAX);
    for (size_t k = 0; k < search->stored && k < LBFGS_HISTORY; k++) {
        archive_reals(archive, &search->inverse_dots[k], 1, 0, DBL_MAX);
        archive_reals(archive, search->moves[k], search->size, -DBL_MAX, DBL_MAX);
        archive_reals(archive, search->changes[k], search->size, -DBL_MAX, DBL_MAX);
    }
}
