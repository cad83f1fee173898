#include "hintra/theta.h"

#include "data/reading.h"
#include "numeric/counts.h"
#include "numeric/vector.h"

#include <float.h>
#include <string.h>

enum {
    MAX_POINTS = 201,   /* For the finest `delta`. */
    STEPS_PER_NODE = 2, /* So that every node can have a share of its own. */
    MAX_ZOOMS = 3       /* Each narrows the grid up to tenfold. */
};

/* One reading cannot outweigh this many nats: it may be an artefact, or have lost its mutation. */
static const double OUTLIER_FLOOR = -20;

/* The share of trunks whose cell fraction is uniform, whatever the rest of the cohort's are. */
static const double ANY_TRUNK = 0.05;

/* A cell fraction this far below every node's peak, in nats, adds nothing to any sum. */
static const double NEGLIGIBLE = -12;

static bool is_assumed_diploid(const struct reading *reading)
{
    return reading_given_total(reading) == UNKNOWN && reading->major_cn == UNKNOWN &&
           reading->normal_cn == 2;
}

/* Drivers often lose their other haplotype. Without this, allele fractions far above a half could
 * be explained only by noise so large that it would blur every other reading. */
static void allow_for_loss(const struct read_model *model, struct reading reading, double purity,
                           size_t points, const double *fractions, double *values)
{
    double lost[MAX_POINTS];
    reading.major_cn = 2;
    reading.minor_cn = 0;
    reading_log_likelihood(model->isa, &reading, purity, model->knobs[KNOB_PRECISION], points,
                           fractions, lost);
    const double peak =
        greater(vector_max(model->isa, points, values), vector_max(model->isa, points, lost));
    vector_exp(model->isa, points, values, peak - log(1 - model->knobs[KNOB_LOSS]), values);
    vector_exp(model->isa, points, lost, peak - log(model->knobs[KNOB_LOSS]), lost);
    vector_add_scaled(model->isa, points, 1, lost, values);
    vector_log(model->isa, points, values, values);
    for (size_t j = 0; j < points; j++)
        values[j] += peak;
}

static void add_mutation(const struct read_model *model, const struct profile *profile, size_t site,
                         size_t sample, size_t points, double top, double *curve)
{
    const struct reading *reading = tumour_reading(profile->tumour, site, sample);
    double fractions[MAX_POINTS] = {0}, values[MAX_POINTS], constant = 0;
    for (size_t j = 0; j < points; j++)
        fractions[j] = top * (double)j / (double)(points - 1);
    if (model->paper) {
        for (size_t j = 0; j < points; j++)
            fractions[j] = greater(fractions[j] / 2, DBL_MIN);
        counts_log_density(model->isa, reading->ref, reading->alt, INFINITY, points, fractions,
                           values);
        constant = counts_log_choose(reading->ref, reading->alt);
    } else {
        reading_log_likelihood(model->isa, reading, profile->purities[sample],
                               model->knobs[KNOB_PRECISION], points, fractions, values);
        if (is_assumed_diploid(reading))
            allow_for_loss(model, *reading, profile->purities[sample], points, fractions, values);
    }
    for (size_t j = 0; j < points; j++)
        curve[j] += values[j] + constant;
}

/* Fills the nodes' curves with logarithms that peak at zero, on a grid from 0 to `top`. Returns the
 * sum of the peaks. */
static double fill_nodes(const struct theta_grid *grid, const struct read_model *model,
                         const struct profile *profile, size_t sample, double top)
{
    double peaks = 0;
    for (size_t node = 0; node < grid->nodes; node++) {
        double *curve = theta_curve(grid, sample, CURVE_NODES + node);
        memset(curve, 0, grid->points * sizeof *curve);
        for (size_t i = 0; i < profile->gene_count; i++)
            if ((size_t)profile->mutations[i].node == node)
                add_mutation(model, profile, profile->mutations[i].site, profile->samples[sample],
                             grid->points, top, curve);
        const double peak = vector_max(model->isa, grid->points, curve);
        for (size_t j = 0; j < grid->points; j++)
            curve[j] -= peak;
        peaks += peak;
    }
    return peaks;
}

/* The share of the grid that some node's reads leave possible. */
static double share_in_use(const struct theta_grid *grid, size_t sample)
{
    size_t last = 0;
    for (size_t node = 0; node < grid->nodes; node++) {
        const double *curve = theta_curve(grid, sample, CURVE_NODES + node);
        for (size_t j = last; j < grid->points; j++)
            last = curve[j] > NEGLIGIBLE ? j : last;
    }
    return (double)(last + 1) / (double)(grid->points - 1);
}

/* Narrows the grid to the fractions in use, so that impure samples keep their resolution. Returns
 * its top. */
static double fill_zoomed(struct theta_grid *grid, const struct read_model *model,
                          const struct profile *profile, size_t sample)
{
    const double worthwhile = 0.75;
    double top = 1, peaks = fill_nodes(grid, model, profile, sample, top);
    for (int zooms = 0; zooms < MAX_ZOOMS && share_in_use(grid, sample) < worthwhile; zooms++) {
        top *= share_in_use(grid, sample);
        peaks = fill_nodes(grid, model, profile, sample, top);
    }
    grid->log_scale += peaks;
    return top;
}

/* The paper's equation 3: every vector theta that obeys the sum rule is equally likely, and each
 * tree has C(D + n, n) of them. */
static void fill_as_paper(struct theta_grid *grid, const struct read_model *model,
                          const struct profile *profile, size_t sample, bool logs)
{
    double *own = theta_curve(grid, sample, CURVE_OWN);
    double *root = theta_curve(grid, sample, CURVE_ROOT);
    for (size_t j = 0; j < grid->points; j++)
        own[j] = root[j] = logs ? 0 : 1;
    grid->log_scale += fill_nodes(grid, model, profile, sample, 1) -
                       counts_log_choose((double)grid->points - 1, (double)grid->nodes);
}

/* By default the trunk's fraction has a prior of its own, as purity is seldom known, and the nodes
 * share that fraction out uniformly. A share of zero counts half, by the trapezium rule. */
static SIMD_BODY void weigh_freely_body(const struct theta_grid *grid, const double *knobs,
                                        size_t sample, double top)
{
    const size_t points = grid->points;
    double *own = theta_curve(grid, sample, CURVE_OWN);
    double *root = theta_curve(grid, sample, CURVE_ROOT), scratch[MAX_POINTS + CURVE_BLOCK];
    for (size_t j = 0; j < points; j++)
        own[j] = root[j] = j == 0 ? 0.5 : 1;
    /* The total weight of the ways to share out each fraction, which is the same for every tree. */
    for (size_t node = 1; node < grid->nodes; node++) {
        curve_convolve(points, root, own, scratch);
        memcpy(root, scratch, points * sizeof *root);
    }
    /* Each point takes the prior's mass up to halfway to its neighbours. */
    scratch[0] = 0;
#pragma omp simd
    for (int j = 0; j < (int)points; j++) {
        const double edge = top * lesser((j + 0.5) / (double)(points - 1), 1);
        scratch[j + 1] = ANY_TRUNK * edge +
                         (1 - ANY_TRUNK) * exp(greater(knobs[KNOB_TRUNK] * log(edge), EXP_FLOOR));
    }
    for (size_t j = 0; j < points; j++)
        root[j] = (scratch[j + 1] - scratch[j]) / root[j];
}
static SIMD_KERNEL(weigh_freely,
                   (const struct theta_grid *grid, const double *knobs, size_t sample, double top),
                   (grid, knobs, sample, top))

static SIMD_BODY void exponentiate_body(const struct theta_grid *grid, size_t sample)
{
    for (size_t node = 0; node < grid->nodes; node++) {
        double *curve = theta_curve(grid, sample, CURVE_NODES + node);
#pragma omp simd
        for (size_t j = 0; j < grid->points; j++)
            curve[j] = exp(greater(curve[j], grid->log_floor));
    }
}
static SIMD_KERNEL(exponentiate, (const struct theta_grid *grid, size_t sample), (grid, sample))

clonal_status theta_grid_init(struct theta_grid *grid, const struct read_model *model,
                              const struct profile *profile, size_t nodes, bool logs,
                              struct pool *pool)
{
    const double least_steps = model->paper ? 0 : (double)(STEPS_PER_NODE * nodes);
    *grid =
        (struct theta_grid){.points = (size_t)greater(round(1 / model->delta), least_steps) + 1,
                            .nodes = nodes,
                            .samples = profile->tumour->sample_count,
                            .log_floor = model->paper ? EXP_FLOOR / (double)nodes : OUTLIER_FLOOR};
    grid->curves = curves_take(pool, grid->samples * (CURVE_NODES + nodes), grid->points);
    if (!grid->curves)
        return CLONAL_ERROR_MEMORY;
    for (size_t sample = 0; sample < grid->samples; sample++) {
        if (model->paper)
            fill_as_paper(grid, model, profile, sample, logs);
        else
            weigh_freely(model->isa, grid, model->knobs, sample,
                         fill_zoomed(grid, model, profile, sample));
        if (!logs)
            exponentiate(model->isa, grid, sample);
    }
    return CLONAL_OK;
}
