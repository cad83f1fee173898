#include "hetfhmm/chains/weights.h"

#include "numeric/matrix.h"
#include "numeric/simplex.h"
#include "numeric/vector.h"

#include <string.h>

/* A segment's loss is this * log(1 + misfit / this), so that a wrong genotype pulls little. */
static const double ROBUSTNESS = 15;

/* As from a prior SD of 0.3 on each parameter: it keeps steps short where the data say nothing. */
static const double LEAST_INFORMATION = 10;

/* Holds a step to a given purity, within a thousandth. */
static const double PURITY_INFORMATION = 1e6;

/* The noise is tried at these multiples of its last value, and never goes below the floor. */
static const double NOISE_FACTORS[] = {0.35, 0.5, 0.7, 0.85, 1, 1.2, 1.5, 2, 3};
static const double LEAST_NOISE = 3e-4;

enum { SCORING_STEPS = 2 };

void slope_clear(struct slope *slope, size_t size)
{
    slope->size = size;
    memset(slope->gradient, 0, size * sizeof(double));
    memset(slope->information, 0, size * size * sizeof(double));
}

void slope_add(struct slope *slope, const double *direction, double pull, double information)
{
    for (size_t j = 0; j < slope->size; j++) {
        slope->gradient[j] += pull * direction[j];
        for (size_t k = 0; k < slope->size; k++)
            slope->information[j * slope->size + k] += information * direction[j] * direction[k];
    }
}

/* The direction in which one prevalence grows with the weights. */
static void prevalence_direction(const struct blend *blend, size_t sample, size_t clone,
                                 double direction[SLOPE_MAX_SIZE])
{
    const double scale = blend_scale(blend, sample);
    for (size_t k = 0; k <= blend->clones; k++)
        direction[k] = ((k == clone) - blend->shares[sample].weight[clone] / scale) / scale;
    direction[blend->clones + 1] = 0;
}

/* Dirichlet(2) on the prevalences, which keeps a clone that the data cannot size off zero. */
double weights_prior(const struct chain_profile *profile, const struct blend *blend, size_t sample,
                     struct slope *slope)
{
    const double scale = blend_scale(blend, sample);
    const bool has_purity = !isnan(profile_purity(profile, sample));
    double loss = 0, direction[SLOPE_MAX_SIZE];
    for (size_t k = 0; k <= blend->clones; k++) {
        const double phi = blend->shares[sample].weight[k] / scale;
        const double given = k == 0 && has_purity ? PURITY_INFORMATION : 0;
        loss -= log(phi);
        prevalence_direction(blend, sample, k, direction);
        if (slope)
            slope_add(slope, direction, -1 / phi, 1 / (phi * phi) + given);
    }
    return loss;
}

/* Replaces x with the inverse of the information times x; with zeros if rounding spoils it. */
static void divide(const struct slope *slope, double *x)
{
    const size_t n = slope->size;
    double factor[SLOPE_MAX_SIZE * SLOPE_MAX_SIZE];
    memcpy(factor, slope->information, n * n * sizeof *factor);
    for (size_t k = 0; k < n; k++)
        factor[k * n + k] = factor[k * n + k] * (1 + 1e-9) + LEAST_INFORMATION;
    if (matrix_cholesky(n, factor))
        matrix_cholesky_solve(n, factor, x);
    else
        memset(x, 0, n * sizeof *x);
}

void weights_step(const struct chain_profile *profile, struct blend *blend, size_t sample,
                  const struct slope *slope, double share)
{
    const double most_change = 3;
    struct chain_shares *shares = &blend->shares[sample];
    double step[SLOPE_MAX_SIZE];
    memcpy(step, slope->gradient, slope->size * sizeof *step);
    divide(slope, step);
    for (size_t k = 0; k < slope->size; k++) {
        double *value = k <= blend->clones ? &shares->weight[k] : &shares->noise;
        *value = clamp(*value - share * step[k], *value / most_change, *value * most_change + 0.01);
    }
    shares->noise = clamp(shares->noise, LEAST_NOISE, MOST_WEIGHT);
    blend_constrain(profile, blend, sample);
}

/* One segment's mixed copies in one sample, and how far they lie from its point. */
struct miss {
    double a, b, undrawn;
    double axis, log_ratio;
};

static struct miss mix(const struct blend *blend, size_t sample, const struct chain_column *column)
{
    struct miss miss = {0};
    for (size_t k = 0; k <= blend->clones; k++) {
        const double weight = blend->shares[sample].weight[k];
        miss.a += weight * column->a[k];
        miss.b += weight * column->b[k];
        miss.undrawn += column->undrawn[k] * weight * weight;
    }
    miss.axis = curve_axis(genotype_allele_fraction(miss.a, miss.a + miss.b));
    miss.log_ratio = genotype_log_ratio(miss.a + miss.b, 0);
    return miss;
}

/* -1 if a segment without phase fits better as its mirror image, else 1. */
static double orientation(const struct chain_profile *profile, const struct blend *blend,
                          size_t segment, const struct chain_column *column)
{
    double agreement = 0;
    for (size_t s = 0; profile->links[segment].mirrored && s < profile->samples; s++) {
        const struct profile_point *point = profile_point(profile, segment, s);
        agreement += point->axis_information * point->axis * mix(blend, s, column).axis;
    }
    return agreement < 0 ? -1 : 1;
}

static struct miss miss_at(const struct chain_profile *profile, const struct blend *blend,
                           size_t segment, size_t sample, struct chain_column *column)
{
    const struct profile_point *point = profile_point(profile, segment, sample);
    blend_column(profile, blend, segment, column);
    struct miss miss = mix(blend, sample, column);
    miss.axis -= orientation(profile, blend, segment, column) * point->axis;
    miss.log_ratio -= point->log_ratio;
    return miss;
}

static double misfit_of(const struct miss *miss, const struct bell *bell)
{
    return 0.5 * (bell->axis_information * miss->axis * miss->axis +
                  bell->log_ratio_information * miss->log_ratio * miss->log_ratio);
}

static double robust_loss(double misfit)
{
    return ROBUSTNESS * log1p(misfit / ROBUSTNESS);
}

static void add_segment(struct slope *slope, const struct chain_column *column,
                        const struct miss *miss, const struct bell *bell)
{
    const double trust = 1 / (1 + misfit_of(miss, bell) / ROBUSTNESS);
    const double of_axis = trust * bell->axis_information,
                 of_log_ratio = trust * bell->log_ratio_information;
    double along_axis[SLOPE_MAX_SIZE], along_log_ratio[SLOPE_MAX_SIZE];
    const struct tangent tangent = blend_tangent(miss->a, miss->b);
    for (size_t k = 0; k < slope->size; k++) {
        along_axis[k] = tangent.axis_by_a * column->a[k] + tangent.axis_by_b * column->b[k];
        along_log_ratio[k] = tangent.log_ratio * (column->a[k] + column->b[k]);
    }
    slope_add(slope, along_axis, of_axis * miss->axis, of_axis);
    slope_add(slope, along_log_ratio, of_log_ratio * miss->log_ratio, of_log_ratio);
}

double weights_loss(const struct chain_profile *profile, const struct blend *blend, size_t sample,
                    struct slope *slope)
{
    double loss = 0;
    if (slope)
        slope_clear(slope, blend->clones + 1);
    for (size_t segment = 0; segment < profile->count; segment++) {
        struct chain_column column;
        const struct miss miss = miss_at(profile, blend, segment, sample, &column);
        const struct bell bell = blend_bell(profile, profile_point(profile, segment, sample),
                                            blend->shares[sample].noise, miss.undrawn);
        loss += robust_loss(misfit_of(&miss, &bell));
        if (slope)
            add_segment(slope, &column, &miss, &bell);
    }
    return loss;
}

static void update_noise(const struct chain_profile *profile, struct blend *blend, size_t sample)
{
    double *noise = &blend->shares[sample].noise;
    double log_likelihood[COUNT_OF(NOISE_FACTORS)] = {0};
    for (size_t segment = 0; segment < profile->count; segment++) {
        struct chain_column column;
        const struct miss miss = miss_at(profile, blend, segment, sample, &column);
        for (size_t i = 0; i < COUNT_OF(NOISE_FACTORS); i++) {
            const struct bell bell = blend_bell(profile, profile_point(profile, segment, sample),
                                                *noise * NOISE_FACTORS[i], miss.undrawn);
            log_likelihood[i] -= bell.cost + robust_loss(misfit_of(&miss, &bell));
        }
    }
    *noise *= NOISE_FACTORS[vector_argmax(COUNT_OF(NOISE_FACTORS), log_likelihood)];
    *noise = clamp(*noise, LEAST_NOISE, MOST_WEIGHT);
}

void weights_update(const struct chain_profile *profile, struct blend *blend)
{
    struct slope slope;
    for (size_t s = 0; s < profile->samples; s++) {
        for (int step = 0; step < SCORING_STEPS; step++) {
            weights_loss(profile, blend, s, &slope);
            weights_prior(profile, blend, s, &slope);
            weights_step(profile, blend, s, &slope, 1);
        }
        update_noise(profile, blend, s);
    }
}

/* A sample's loss as a function of its prevalences. */
struct descent {
    const struct chain_profile *profile;
    struct blend *blend;
    size_t sample;
    double scale;
};

static double prevalence_loss(void *context, const double *phi, double *gradient)
{
    const struct descent *descent = context;
    const size_t n = descent->blend->clones + 1;
    struct slope slope;
    for (size_t k = 0; k < n; k++)
        descent->blend->shares[descent->sample].weight[k] = descent->scale * phi[k];
    const double loss =
        weights_loss(descent->profile, descent->blend, descent->sample, gradient ? &slope : NULL);
    for (size_t k = 0; gradient && k < n; k++)
        gradient[k] = descent->scale * slope.gradient[k];
    return loss;
}

void weights_eg_update(const struct chain_profile *profile, struct blend *blend)
{
    for (size_t s = 0; s < profile->samples; s++) {
        struct descent descent = {profile, blend, s, blend_scale(blend, s)};
        double phi[BLEND_MAX_CLONES + 1], rate = 0;
        blend_prevalences(blend, s, phi);
        simplex_eg_update(blend->clones + 1, phi, &rate, prevalence_loss, &descent);
        prevalence_loss(&descent, phi, NULL);
        blend_constrain(profile, blend, s);
    }
}

void weights_errors(const struct blend *blend, size_t sample, const struct slope *slope,
                    double *errors)
{
    double direction[SLOPE_MAX_SIZE], divided[SLOPE_MAX_SIZE];
    for (size_t k = 0; k <= blend->clones; k++) {
        prevalence_direction(blend, sample, k, direction);
        memcpy(divided, direction, slope->size * sizeof *divided);
        divide(slope, divided);
        const double variance = vector_dot(ISA_BASELINE, slope->size, direction, divided);
        /* Nothing between 0 and 1 spreads further than a half. */
        errors[k] = lesser(hypot(sqrt(greater(variance, 0)), blend->shares[sample].doubt), 0.5);
    }
}
