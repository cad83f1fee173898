/* Bounded least squares, against trying every set of variables at their bounds. */
#include "base/rng.h"
#include "numeric/nnls.h"
#include "support/support.h"

#include <math.h>

enum { MOST = 7 };

struct quadratic_problem {
    size_t n;
    double hessian[MOST * MOST], slope[MOST], low[MOST];
};

/* A sum of outer products that share a large term, as the clones' prevalences do. */
static struct quadratic_problem draw_problem(size_t n, struct rng *rng)
{
    struct quadratic_problem p = {.n = n};
    for (size_t term = 0; term < n + 2; term++) {
        double row[MOST];
        const double shared = 2 * rng_normal(rng);
        for (size_t i = 0; i < n; i++)
            row[i] = shared + rng_normal(rng);
        for (size_t i = 0; i < n * n; i++)
            p.hessian[i] += row[i / n] * row[i % n];
    }
    for (size_t i = 0; i < n; i++) {
        p.slope[i] = 5 * rng_normal(rng);
        p.low[i] = (const double[]){0, 0, -rng_uniform(rng), -INFINITY}[rng_below(rng, 4)];
    }
    return p;
}

/* Minimises over the variables outside the set `bound`, by Gauss-Jordan elimination. */
static void solve_with_bound(const struct quadratic_problem *p, unsigned bound, double *x)
{
    const size_t n = p->n;
    double rows[MOST][MOST + 1];
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++)
            rows[i][j] = bound >> i & 1U ? i == j : p->hessian[i * n + j];
        rows[i][n] = bound >> i & 1U ? p->low[i] : -p->slope[i];
    }
    for (size_t pivot = 0; pivot < n; pivot++)
        for (size_t i = 0; i < n; i++) {
            const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
            for (size_t j = 0; j <= n; j++)
                rows[i][j] -= factor * rows[pivot][j];
        }
    for (size_t i = 0; i < n; i++)
        x[i] = rows[i][n] / rows[i][i];
}

/* INFINITY outside the bounds. */
static double value_at(const struct quadratic_problem *p, const double *x)
{
    double value = 0;
    for (size_t i = 0; i < p->n; i++) {
        if (!isfinite(x[i]) || x[i] < p->low[i] - 1e-9)
            return INFINITY;
        value += p->slope[i] * x[i];
        for (size_t j = 0; j < p->n; j++)
            value += x[i] * p->hessian[i * p->n + j] * x[j] / 2;
    }
    return value;
}

START_TEST(the_minimum_is_the_best_of_every_active_set)
{
    struct rng rng = rng_seeded(1, 0);
    for (size_t trial = 0; trial < 700; trial++) {
        const struct quadratic_problem p = draw_problem(1 + trial % MOST, &rng);
        double scratch[MOST * MOST], x[MOST], least = INFINITY;
        for (unsigned bound = 0; bound < 1U << p.n; bound++) {
            solve_with_bound(&p, bound, x);
            least = fmin(least, value_at(&p, x));
        }
        nnls_solve(p.n, p.hessian, p.slope, p.low, scratch, x);
        ck_assert_double_eq_tol(value_at(&p, x), least, 1e-7);
    }
}
END_TEST

START_TEST(a_singular_problem_takes_no_step)
{
    double scratch[4], x[] = {7, 7};
    nnls_solve(2, (const double[]){1, 1, 1, 1}, (const double[]){-1, -2}, (const double[]){-1, -1},
               scratch, x);
    ck_assert(x[0] == 0 && x[1] == 0);
}
END_TEST

SUITE("nnls", the_minimum_is_the_best_of_every_active_set, a_singular_problem_takes_no_step)
