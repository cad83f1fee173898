/* Carries out a plan on a tumour's read counts. */
#include "hintra/plan.h"
#include "numeric/vector.h"

#include <string.h>

static SIMD_BODY void run_body(const struct plan *plan, size_t points, double *curves, double *out)
{
    const size_t stride = curve_stride(points);
    for (size_t i = 0; i < plan->operation_count; i++) {
        const struct operation *operation = &plan->operations[i];
        const double *a = curves + operation->a * stride, *b = curves + operation->b * stride;
        if (operation->kind == OPERATION_DOT)
            out[operation->out] = curve_dot(points, a, b);
        else if (operation->kind == OPERATION_MULTIPLY)
            curve_multiply(points, a, b, curves + operation->out * stride);
        else if (operation->kind == OPERATION_CONVOLVE)
            curve_convolve(points, a, b, curves + operation->out * stride);
        else
            curve_correlate(points, a, b, curves + operation->out * stride);
    }
}
static SIMD_KERNEL(run, (const struct plan *plan, size_t points, double *curves, double *out),
                   (plan, points, curves, out))

/* log of the sum over s < terms of exp(a(s) + b(direction * s)) */
static SIMD_BODY double log_slide(size_t terms, ptrdiff_t direction, const double *a,
                                  const double *b)
{
    double peak = -INFINITY, sum = 0;
    for (ptrdiff_t s = 0; s < (ptrdiff_t)terms; s++)
        peak = greater(peak, a[s] + b[direction * s]);
    for (ptrdiff_t s = 0; s < (ptrdiff_t)terms; s++) {
        /* Counts deep enough to need logarithms leave few terms that rounding would not lose. */
        const double gap = a[s] + b[direction * s] - peak;
        if (gap > -40)
            sum += exp(gap);
    }
    return peak + log(sum);
}

/* As `run`, on logarithms. */
static void run_in_logs(const struct plan *plan, size_t points, double *curves, double *out)
{
    const size_t stride = curve_stride(points);
    for (size_t i = 0; i < plan->operation_count; i++) {
        const struct operation *operation = &plan->operations[i];
        const double *a = curves + operation->a * stride, *b = curves + operation->b * stride;
        if (operation->kind == OPERATION_DOT) {
            out[operation->out] = log_slide(points, 1, a, b);
            continue;
        }
        for (size_t j = 0; j < points; j++)
            curves[operation->out * stride + j] =
                operation->kind == OPERATION_MULTIPLY   ? a[j] + b[j]
                : operation->kind == OPERATION_CONVOLVE ? log_slide(j + 1, -1, a, b + j)
                                                        : log_slide(points - j, 1, a, b + j);
    }
}

/* Each tree's log-likelihood, less the grid's scale. */
static clonal_status sum_samples(const struct plan *plan, enum isa isa,
                                 const struct theta_grid *grid, bool logs, double *totals,
                                 struct pool *pool)
{
    const size_t trees = plan->trees.count;
    const size_t given = (CURVE_NODES + grid->nodes) * curve_stride(grid->points);
    double *curves = curves_take(pool, plan->curve_count, grid->points);
    double *values = POOL_ARRAY(pool, double, trees);
    if (pool->failed)
        return CLONAL_ERROR_MEMORY;
    memset(totals, 0, trees * sizeof *totals);
    for (size_t sample = 0; sample < grid->samples; sample++) {
        memcpy(curves, theta_curve(grid, sample, 0), given * sizeof *curves);
        if (logs) {
            run_in_logs(plan, grid->points, curves, values);
        } else {
            run(isa, plan, grid->points, curves, values);
            vector_log(isa, trees, values, values);
        }
        vector_add_scaled(isa, trees, 1, values, totals);
    }
    return CLONAL_OK;
}

clonal_status plan_likelihoods(const struct plan *plan, const struct read_model *model,
                               const struct profile *profile, double *likelihoods,
                               double *log_scale)
{
    const size_t trees = plan->trees.count;
    clonal_status status = CLONAL_OK;
    for (int logs = 0, exact = false; status == CLONAL_OK && !exact; logs++) {
        struct pool pool = {0};
        struct theta_grid grid;
        status = theta_grid_init(&grid, model, profile, plan->trees.nodes, logs, &pool);
        if (status == CLONAL_OK)
            status = sum_samples(plan, model->isa, &grid, logs, likelihoods, &pool);
        pool_release(&pool);
        if (status != CLONAL_OK)
            break;
        const double peak = vector_max(model->isa, trees, likelihoods);
        vector_exp(model->isa, trees, likelihoods, peak, likelihoods);
        *log_scale = grid.log_scale + peak;
        /* The paper's model has no floor, so ours must be far below the best tree to be harmless.
         * Only deep samples that contradict every tree come near it. */
        exact = logs || !model->paper || grid.samples == 1 || peak > grid.log_floor / 2;
    }
    return status;
}

double plan_log_mean(const struct plan *plan, enum isa isa, const struct profile *profile,
                     const double *likelihoods)
{
    /* The trees are in order of trunk. */
    const size_t allowed = plan->trees.count / (profile->bare_trunk ? plan->trees.nodes : 1);
    return log(vector_sum(isa, allowed, likelihoods) / (double)allowed);
}
