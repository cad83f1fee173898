#include "hintra/likelihood.h"

#include "numeric/vector.h"

#include <string.h>

static SIMD_BODY void run_body(const struct plan *plan, size_t points, double *curves, double *out)
{
    const size_t stride = curve_stride(points);
    for (size_t i = 0; i < plan->operation_count; i++) {
        const struct operation *operation = &plan->operations[i];
        const double *a = curves + operation->a * stride, *b = curves + operation->b * stride;
        if (operation->kind == OPERATION_DOT)
            for (size_t k = 0; k < operation->count; k++)
                out[operation->out + k] = curve_dot(points, a + k * stride, b);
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

/* Adds to the derivatives by an operation's two curves, given that by its result. */
static SIMD_BODY void differentiate(enum operation_kind kind, size_t points, const double *a,
                                    const double *b, double *by_out, double *by_a, double *by_b)
{
    if (kind == OPERATION_MULTIPLY) {
        curve_add_product(points, by_out, b, by_a);
        curve_add_product(points, by_out, a, by_b);
        return;
    }
    _Alignas(32) double part[MAX_POINTS + CURVE_BLOCK];
    memset(by_out + points, 0, CURVE_BLOCK * sizeof *by_out);
    if (kind == OPERATION_CONVOLVE)
        curve_correlate(points, b, by_out, part);
    else
        curve_correlate(points, by_out, b, part);
    curve_add_scaled(points, 1, part, by_a);
    if (kind == OPERATION_CONVOLVE)
        curve_correlate(points, a, by_out, part);
    else
        curve_convolve(points, a, by_out, part);
    curve_add_scaled(points, 1, part, by_b);
}

/* Reverse-mode differentiation of the sum of seed * value, by every point of every curve. */
static SIMD_BODY void run_back_body(const struct plan *plan, size_t points, const double *curves,
                                    const double *seeds, double *by)
{
    const size_t stride = curve_stride(points);
    memset(by, 0, plan->curve_count * stride * sizeof *by);
    for (size_t i = plan->operation_count; i-- > 0;) {
        const struct operation *operation = &plan->operations[i];
        const size_t a = operation->a * stride, b = operation->b * stride;
        if (operation->kind != OPERATION_DOT)
            differentiate(operation->kind, points, curves + a, curves + b,
                          by + operation->out * stride, by + a, by + b);
        for (size_t k = 0; operation->kind == OPERATION_DOT && k < operation->count; k++) {
            if (seeds[operation->out + k] == 0)
                continue;
            curve_add_scaled(points, seeds[operation->out + k], curves + b, by + a + k * stride);
            curve_add_scaled(points, seeds[operation->out + k], curves + a + k * stride, by + b);
        }
    }
}
static SIMD_KERNEL(run_back,
                   (const struct plan *plan, size_t points, const double *curves,
                    const double *seeds, double *by),
                   (plan, points, curves, seeds, by))

/* log of the sum over s < terms of exp(a(s) + b(direction * s)) */
static double log_slide(size_t terms, ptrdiff_t direction, const double *a, const double *b)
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
        for (size_t k = 0; operation->kind == OPERATION_DOT && k < operation->count; k++)
            out[operation->out + k] = log_slide(points, 1, a + k * stride, b);
        for (size_t j = 0; operation->kind != OPERATION_DOT && j < points; j++)
            curves[operation->out * stride + j] =
                operation->kind == OPERATION_MULTIPLY   ? a[j] + b[j]
                : operation->kind == OPERATION_CONVOLVE ? log_slide(j + 1, -1, a, b + j)
                                                        : log_slide(points - j, 1, a, b + j);
    }
}

/* One sample's curves and values at a time. */
struct workspace {
    const struct plan *plan;
    const struct read_model *model;
    const struct theta_grid *grid;
    double *curves, *values;
};

static clonal_status workspace_init(struct workspace *work, struct likelihoods *likelihoods,
                                    struct pool *pool)
{
    const struct plan *plan = work->plan;
    work->curves = curves_take(pool, plan->curve_count, work->grid->points);
    work->values = POOL_ARRAY(pool, double, plan->value_count);
    likelihoods->values = POOL_ARRAY(pool, double, plan->value_count);
    likelihoods->trees =
        plan->tyings ? POOL_ARRAY(pool, double, plan->trees.count) : likelihoods->values;
    return pool_status(pool);
}

static void run_sample(const struct workspace *work, size_t sample, bool logs)
{
    const struct theta_grid *grid = work->grid;
    memcpy(work->curves, theta_curve(grid, sample, 0),
           grid->curve_count * curve_stride(grid->points) * sizeof *work->curves);
    if (logs)
        run_in_logs(work->plan, grid->points, work->curves, work->values);
    else
        run(work->model->isa, work->plan, grid->points, work->curves, work->values);
}

/* Scales the largest value to 1, and returns its logarithm. */
static double multiply_samples(const struct workspace *work, bool logs, double *values)
{
    const enum isa isa = work->model->isa;
    const size_t count = work->plan->value_count;
    if (work->grid->samples == 1) {
        run_sample(work, 0, false);
        const double peak = vector_max(isa, count, work->values);
        vector_add_scaled(isa, count, 1 / peak, work->values, values);
        return log(peak);
    }
    for (size_t sample = 0; sample < work->grid->samples; sample++) {
        run_sample(work, sample, logs);
        if (!logs)
            vector_log(isa, count, work->values, work->values);
        vector_add_scaled(isa, count, 1, work->values, values);
    }
    const double peak = vector_max(isa, count, values);
    vector_exp(isa, count, values, peak, values);
    return peak;
}

static void sum_ties(const struct workspace *work, struct likelihoods *likelihoods)
{
    const struct plan *plan = work->plan;
    double tied[MAX_TIED_NODES] = {1}, apart[MAX_TIED_NODES] = {1};
    for (size_t k = 1; k < plan->trees.nodes; k++) {
        tied[k] = tied[k - 1] * work->model->probabilities[SLOT_TIED];
        apart[k] = apart[k - 1] * work->model->probabilities[SLOT_APART];
    }
    for (size_t i = 0; i < plan->value_count; i++) {
        const struct tying tying = plan->tyings[i];
        likelihoods->values[i] *= tied[tying.tied] * apart[tying.apart];
        likelihoods->trees[tying.tree] += likelihoods->values[i];
    }
}

static clonal_status evaluate(struct workspace *work, bool logs, struct likelihoods *likelihoods,
                              struct pool *pool)
{
    const clonal_status status = workspace_init(work, likelihoods, pool);
    if (status != CLONAL_OK)
        return status;
    likelihoods->log_scale =
        work->grid->log_scale + multiply_samples(work, logs, likelihoods->values);
    if (work->plan->tyings)
        sum_ties(work, likelihoods);
    return CLONAL_OK;
}

/* Each given tree counts for the tree that it implies among the plan's nodes. */
static clonal_status take_given_trees(struct likelihoods *likelihoods, const struct plan *plan,
                                      const struct profile *profile, struct pool *pool)
{
    const size_t n = plan->trees.nodes;
    *likelihoods = (struct likelihoods){.trees = POOL_ARRAY(pool, double, plan->trees.count)};
    for (size_t i = 0; likelihoods->trees && i < profile->given_count; i++) {
        const struct weighted_tree *given = &profile->given[i];
        int8_t parents[MAX_EXACT_NODES];
        for (size_t node = 0; node < n; node++)
            for (parents[node] = given->parents[node]; parents[node] >= (int)n;)
                parents[node] = given->parents[parents[node]];
        likelihoods->trees[names_find(&plan->numbers, parents, n)] += given->weight;
    }
    return pool_status(pool);
}

clonal_status likelihoods_init(struct likelihoods *likelihoods, const struct plan *plan,
                               const struct read_model *model, const struct profile *profile,
                               struct pool *pool)
{
    if (profile->given)
        return take_given_trees(likelihoods, plan, profile, pool);
    struct theta_grid grid;
    struct workspace work = {plan, model, &grid, NULL, NULL};
    const size_t n = plan->trees.nodes;
    clonal_status status = theta_grid_init(&grid, model, profile, n, THETA_PLAIN, pool);
    if (status == CLONAL_OK)
        status = evaluate(&work, false, likelihoods, pool);
    /* The paper's model has no floor, so ours must be far below the best tree to be harmless. Only
     * deep samples that contradict every tree come near it. */
    if (status != CLONAL_OK || !model->paper || grid.samples == 1 ||
        likelihoods->log_scale - grid.log_scale > grid.log_floor / 2)
        return status;
    status = theta_grid_init(&grid, model, profile, n, THETA_LOGARITHMS, pool);
    return status == CLONAL_OK ? evaluate(&work, true, likelihoods, pool) : status;
}

clonal_status likelihoods_count(struct likelihoods *likelihoods, const struct plan *plan,
                                const struct read_model *model, const struct theta_grid *grid,
                                const double *tree_priors, double *counts, struct pool *pool)
{
    struct workspace work = {plan, model, grid, NULL, NULL};
    double *by = curves_take(pool, plan->curve_count, grid->points);
    const clonal_status status = evaluate(&work, false, likelihoods, pool);
    if (status != CLONAL_OK)
        return status;
    const double total = vector_dot(model->isa, plan->trees.count, likelihoods->trees, tree_priors);
    double *posterior = likelihoods->values;
    for (size_t i = 0; i < plan->value_count; i++) {
        const struct tying tying = plan->tyings[i];
        posterior[i] *= tree_priors[tying.tree] / total;
        counts[SLOT_TIED] += posterior[i] * tying.tied;
        counts[SLOT_APART] += posterior[i] * tying.apart;
    }
    for (size_t sample = 0; sample < grid->samples; sample++) {
        if (grid->samples > 1)
            run_sample(&work, sample, false);
        /* Most values are negligible, and are passed over. */
        for (size_t i = 0; i < plan->value_count; i++)
            work.values[i] = posterior[i] > 1e-8 ? posterior[i] / work.values[i] : 0;
        run_back(model->isa, plan, grid->points, work.curves, work.values, by);
        theta_grid_count(grid, model, sample, by, counts);
    }
    return CLONAL_OK;
}

double likelihoods_log_mean(const struct likelihoods *likelihoods, const struct plan *plan,
                            enum isa isa)
{
    const size_t trees = plan->trees.count;
    return likelihoods->log_scale + log(vector_sum(isa, trees, likelihoods->trees) / (double)trees);
}
