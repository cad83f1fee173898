#include "hintra/theta.h"

#include "numeric/counts.h"
#include "numeric/vector.h"

#include <float.h>
#include <string.h>

enum { STEPS_PER_NODE = 2 }; /* So that every node can have a share of its own. */

struct components {
    bool stated;                /* The sample has a purity. */
    double *root_masses;        /* At [law][point]. */
    struct emission *emissions; /* For each of the profile's mutations that is on the grid. */
};

/* A node's binomial log-likelihood, scaled to a peak of zero. Returns the peak. */
static double fill_binomial(const struct theta_grid *grid, enum isa isa, size_t sample, size_t node)
{
    const struct profile *profile = grid->profile;
    double *curve = theta_curve(grid, sample, CURVE_NODES + node);
    double vafs[MAX_POINTS], values[MAX_POINTS];
    for (size_t j = 0; j < grid->points; j++)
        vafs[j] = greater((double)j / (double)(grid->points - 1) / 2, DBL_MIN);
    for (size_t i = 0; i < profile->gene_count; i++) {
        if ((size_t)profile->mutations[i].node != node)
            continue;
        const struct reading *reading =
            tumour_reading(profile->tumour, profile->mutations[i].site, profile->samples[sample]);
        const double constant = counts_log_choose(reading->ref, reading->alt);
        counts_log_density(isa, reading->ref, reading->alt, INFINITY, grid->points, vafs, values);
        for (size_t j = 0; j < grid->points; j++)
            curve[j] += values[j] + constant;
    }
    const double peak = vector_max(isa, grid->points, curve);
    for (size_t j = 0; j < grid->points; j++)
        curve[j] = curve[j] - peak;
    return peak;
}

/* The paper's equation 3: every vector theta that obeys the sum rule is equally likely, and each
 * tree has C(D + n, n) of them. */
static void fill_as_paper(struct theta_grid *grid, enum isa isa, size_t sample, bool logs)
{
    double *own = theta_curve(grid, sample, CURVE_OWN);
    double *root = theta_curve(grid, sample, CURVE_ROOT);
    for (size_t j = 0; j < grid->points; j++)
        own[j] = root[j] = logs ? 0 : 1;
    grid->log_scale -= counts_log_choose((double)grid->points - 1, (double)grid->nodes);
    for (size_t node = 0; node < grid->nodes; node++) {
        double *curve = theta_curve(grid, sample, CURVE_NODES + node);
        grid->log_scale += fill_binomial(grid, isa, sample, node);
        for (size_t j = 0; !logs && j < grid->points; j++)
            curve[j] = greater(curve[j], grid->log_floor);
        if (!logs)
            vector_exp(isa, grid->points, curve, 0, curve);
    }
}

/* The nodes share the roots' fraction out uniformly. A share of zero counts half, by the trapezium
 * rule. */
static void fill_shares(const struct theta_grid *grid)
{
    double *own = theta_curve(grid, 0, CURVE_OWN);
    for (size_t j = 0; j < grid->points; j++)
        own[j] = grid->ways[j] = j == 0 ? 0.5 : 1;
    for (size_t m = 2; m <= grid->nodes; m++) {
        double *ratio = theta_curve(grid, 0, tie_curve(grid->nodes, m)), sum = 0;
        for (size_t j = 0; j < grid->points; j++) {
            const double fewer = grid->ways[j];
            grid->ways[j] = sum + own[0] * fewer;
            ratio[j] = grid->ways[j] / fewer;
            sum += fewer;
        }
    }
    for (size_t sample = 1; sample < grid->samples; sample++)
        memcpy(theta_curve(grid, sample, 0), own,
               grid->curve_count * curve_stride(grid->points) * sizeof *own);
}

static bool is_on_grid(const struct theta_grid *grid, size_t mutation)
{
    return (size_t)grid->profile->mutations[mutation].node < grid->nodes;
}

static clonal_status tabulate_sample(const struct theta_grid *grid, const struct read_model *model,
                                     size_t sample, struct pool *pool)
{
    const struct profile *profile = grid->profile;
    const size_t column = profile->samples[sample];
    const struct axis axis = {grid->points, emission_top(profile, grid->nodes, column)};
    struct components *components = &grid->components[sample];
    components->stated = !isnan(profile->tumour->purity[column]);
    components->root_masses = POOL_ARRAY(pool, double, ROOT_LAWS * grid->points);
    components->emissions = POOL_ARRAY(pool, struct emission, profile->gene_count);
    clonal_status status = pool_status(pool);
    if (status == CLONAL_OK)
        root_laws_tabulate(profile->tumour->purity[column], axis, components->root_masses);
    for (size_t i = 0; i < profile->gene_count && status == CLONAL_OK; i++)
        if (is_on_grid(grid, i))
            status = emission_init(&components->emissions[i], model, profile,
                                   profile->mutations[i].site, column, axis, pool);
    return status;
}

/* Returns the log of what scaling the node's curve took out. */
static double mix_node(const struct theta_grid *grid, const struct read_model *model, size_t sample,
                       size_t node)
{
    double *curve = theta_curve(grid, sample, CURVE_NODES + node), mixed[MAX_POINTS], log_scale = 0;
    for (size_t j = 0; j < grid->points; j++)
        curve[j] = 1;
    for (size_t i = 0; i < grid->profile->gene_count; i++) {
        const struct mutation *mutation = &grid->profile->mutations[i];
        if ((size_t)mutation->node != node)
            continue;
        const struct emission *emission = &grid->components[sample].emissions[i];
        emission_mix(emission, model, (size_t)mutation->gene, grid->points, mixed);
        for (size_t j = 0; j < grid->points; j++)
            curve[j] *= mixed[j];
        log_scale += emission->log_scale;
    }
    const double peak = vector_max(model->isa, grid->points, curve);
    vector_scale(model->isa, grid->points, 1 / peak, curve);
    return log_scale + log(peak);
}

static void mix_sample(struct theta_grid *grid, const struct read_model *model, size_t sample)
{
    const struct components *components = &grid->components[sample];
    const double *laws = &model->probabilities[root_slot(components->stated)];
    double *root = theta_curve(grid, sample, CURVE_ROOT);
    memset(root, 0, grid->points * sizeof *root);
    for (size_t law = 0; law < ROOT_LAWS; law++)
        vector_add_scaled(model->isa, grid->points, laws[law],
                          &components->root_masses[law * grid->points], root);
    for (size_t j = 0; j < grid->points; j++)
        root[j] /= grid->ways[j];
    for (size_t node = 0; node < grid->nodes; node++)
        grid->log_scale += mix_node(grid, model, sample, node);
}

void theta_grid_mix(struct theta_grid *grid, const struct read_model *model)
{
    grid->log_scale = 0;
    for (size_t sample = 0; sample < grid->samples; sample++)
        mix_sample(grid, model, sample);
}

void theta_grid_count(const struct theta_grid *grid, const struct read_model *model, size_t sample,
                      const double *derivatives, double *counts)
{
    const struct components *components = &grid->components[sample];
    const size_t stride = curve_stride(grid->points), roots = root_slot(components->stated);
    double values[MAX_POINTS];
    for (size_t j = 0; j < grid->points; j++)
        values[j] = derivatives[CURVE_ROOT * stride + j] / grid->ways[j];
    for (size_t law = 0; law < ROOT_LAWS; law++)
        counts[roots + law] += model->probabilities[roots + law] *
                               vector_dot(model->isa, grid->points, values,
                                          &components->root_masses[law * grid->points]);
    for (size_t i = 0; i < grid->profile->gene_count; i++) {
        if (!is_on_grid(grid, i))
            continue;
        const struct mutation *mutation = &grid->profile->mutations[i];
        const struct emission *emission = &components->emissions[i];
        const size_t curve = CURVE_NODES + (size_t)mutation->node;
        for (size_t j = 0; j < grid->points; j++)
            values[j] = derivatives[curve * stride + j] * theta_curve(grid, sample, curve)[j];
        emission_count(emission, model, (size_t)mutation->gene, grid->points, values,
                       &counts[SLOT_PRECISIONS], &counts[copy_slot(i, emission->stated)]);
    }
}

static clonal_status fill_mixtures(struct theta_grid *grid, const struct read_model *model,
                                   bool keep, struct pool *pool)
{
    grid->ways = POOL_ARRAY(pool, double, grid->points);
    grid->components = POOL_ARRAY(pool, struct components, grid->samples);
    clonal_status status = pool_status(pool);
    if (status == CLONAL_OK)
        fill_shares(grid);
    for (size_t sample = 0; sample < grid->samples && status == CLONAL_OK; sample++) {
        struct pool scratch = {0};
        status = tabulate_sample(grid, model, sample, keep ? pool : &scratch);
        if (status == CLONAL_OK)
            mix_sample(grid, model, sample);
        pool_release(&scratch);
    }
    grid->components = keep ? grid->components : NULL;
    return status;
}

/* Rounding to the grid adds up over samples, so several deep ones get up to twice the steps: enough
 * that one is no wider than the error of a cell fraction, which is about 1 / sqrt(depth). */
static size_t count_points(const struct read_model *model, const struct profile *profile,
                           size_t nodes)
{
    const struct tumour *tumour = profile->tumour;
    const double steps = round(1 / model->delta);
    if (model->paper)
        return (size_t)steps + 1;
    double depth = 0;
    for (size_t i = 0; tumour->sample_count > 1 && i < profile->gene_count; i++)
        for (size_t sample = 0; sample < tumour->sample_count; sample++) {
            const struct reading *reading =
                tumour_reading(tumour, profile->mutations[i].site, sample);
            depth += (double)reading->ref + reading->alt;
        }
    depth /= (double)(profile->gene_count * tumour->sample_count);
    const double finer = lesser(floor(sqrt(depth)), lesser(2 * steps - 1, MAX_POINTS - 1));
    return (size_t)greater(greater(steps, finer), (double)(STEPS_PER_NODE * nodes)) + 1;
}

clonal_status theta_grid_init(struct theta_grid *grid, const struct read_model *model,
                              const struct profile *profile, size_t nodes, enum theta_form form,
                              struct pool *pool)
{
    *grid = (struct theta_grid){.profile = profile,
                                .points = count_points(model, profile, nodes),
                                .nodes = nodes,
                                .samples = profile->tumour->sample_count,
                                .curve_count = theta_curve_count(nodes, model->paper),
                                .log_floor = EXP_FLOOR / (double)nodes};
    grid->curves = curves_take(pool, grid->samples * grid->curve_count, grid->points);
    if (!grid->curves)
        return CLONAL_ERROR_MEMORY;
    if (!model->paper)
        return fill_mixtures(grid, model, form == THETA_COMPONENTS, pool);
    for (size_t sample = 0; sample < grid->samples; sample++)
        fill_as_paper(grid, model->isa, sample, form == THETA_LOGARITHMS);
    return CLONAL_OK;
}
