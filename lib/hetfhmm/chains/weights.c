#include "hetfhmm/chains/weights.h"

#include "numeric/matrix.h"
#include "numeric/simplex.h"
#include "numeric/vector.h"

#include <string.h>

/* Holds a step to a given purity, within a thousandth. */
static const double PURITY_INFORMATION = 1e6;

/* The noise is tried at these multiples of its last value. */
static const double NOISE_FACTORS[] = {0.35, 0.5, 0.7, 0.85, 1, 1.2, 1.5, 2, 3};

enum { SCORING_STEPS = 2 };

void derivatives_clear(struct derivatives *derivatives, size_t size)
{
    derivatives->size = size;
    memset(derivatives->gradient, 0, size * sizeof(double));
    memset(derivatives->information, 0, size * size * sizeof(double));
}

void derivatives_add(struct derivatives *derivatives, const double *direction, double gradient,
                     double information)
{
    for (size_t j = 0; j < derivatives->size; j++) {
        derivatives->gradient[j] += gradient * direction[j];
        for (size_t k = 0; k < derivatives->size; k++)
            derivatives->information[j * derivatives->size + k] +=
                information * direction[j] * direction[k];
    }
}

/* The direction in which one prevalence grows with the weights. */
static void prevalence_direction(const struct chain_fit *fit, size_t sample, size_t clone,
                                 double direction[MOST_PARAMETERS])
{
    const double scale = chain_fit_scale(fit, sample);
    for (size_t k = 0; k <= fit->clones; k++)
        direction[k] = ((k == clone) - fit->shares[sample].weight[clone] / scale) / scale;
    direction[fit->clones + 1] = 0;
}

/* Dirichlet(2) on the prevalences, which keeps a clone that the data cannot size off zero. */
double weights_prior(const struct chain_data *data, const struct chain_fit *fit, size_t sample,
                     struct derivatives *derivatives)
{
    const double scale = chain_fit_scale(fit, sample);
    const bool has_purity = !isnan(chain_data_purity(data, sample));
    double loss = 0, direction[MOST_PARAMETERS];
    for (size_t k = 0; k <= fit->clones; k++) {
        const double phi = fit->shares[sample].weight[k] / scale;
        const double given = k == 0 && has_purity ? PURITY_INFORMATION : 0;
        loss -= log(phi);
        prevalence_direction(fit, sample, k, direction);
        if (derivatives)
            derivatives_add(derivatives, direction, -1 / phi, 1 / (phi * phi) + given);
    }
    return loss;
}

/* Replaces x with the inverse of the information times x; with zeros if rounding spoils it. */
static void divide(const struct derivatives *derivatives, double *x)
{
    const size_t n = derivatives->size;
    double factor[MOST_PARAMETERS * MOST_PARAMETERS];
    memcpy(factor, derivatives->information, n * n * sizeof *factor);
    for (size_t k = 0; k < n; k++)
        factor[k * n + k] = factor[k * n + k] * (1 + 1e-9) + LEAST_INFORMATION;
    if (matrix_cholesky(n, factor))
        matrix_cholesky_solve(n, factor, x);
    else
        memset(x, 0, n * sizeof *x);
}

void weights_step(const struct chain_data *data, struct chain_fit *fit, size_t sample,
                  const struct derivatives *derivatives, double share)
{
    const double most_change = 3;
    struct chain_shares *shares = &fit->shares[sample];
    double step[MOST_PARAMETERS];
    memcpy(step, derivatives->gradient, derivatives->size * sizeof *step);
    divide(derivatives, step);
    for (size_t k = 0; k < derivatives->size; k++) {
        double *value = k <= fit->clones ? &shares->weight[k] : &shares->noise;
        *value = clamp(*value - share * step[k], *value / most_change, *value * most_change + 0.01);
    }
    shares->noise = clamp(shares->noise, LEAST_NOISE, MOST_WEIGHT);
    chain_fit_constrain(data, fit, sample);
}

/* One segment's mixed copies in one sample, and how far they lie from its point. */
struct residual {
    double a, b, undrawn;
    double axis, log_ratio;
};

static struct residual mix(const struct chain_fit *fit, size_t sample,
                           const struct chain_column *column)
{
    struct residual residual = {0};
    for (size_t k = 0; k <= fit->clones; k++) {
        const double weight = fit->shares[sample].weight[k];
        residual.a += weight * column->a[k];
        residual.b += weight * column->b[k];
        residual.undrawn += column->undrawn[k] * weight * weight;
    }
    residual.axis = allele_axis(genotype_allele_fraction(residual.a, residual.a + residual.b));
    residual.log_ratio = genotype_log_ratio(residual.a + residual.b, 0);
    return residual;
}

/* -1 if a segment without phase fits better as its mirror image, else 1. */
static double orientation(const struct chain_data *data, const struct chain_fit *fit,
                          size_t segment, const struct chain_column *column)
{
    double agreement = 0;
    for (size_t s = 0; data->links[segment].mirrored && s < data->samples; s++) {
        const struct observation *point = observation_at(data, segment, s);
        agreement += point->axis_information * point->axis * mix(fit, s, column).axis;
    }
    return agreement < 0 ? -1 : 1;
}

static struct residual residual_at(const struct chain_data *data, const struct chain_fit *fit,
                                   size_t segment, size_t sample, struct chain_column *column)
{
    const struct observation *point = observation_at(data, segment, sample);
    chain_fit_column(data, fit, segment, column);
    struct residual residual = mix(fit, sample, column);
    residual.axis -= orientation(data, fit, segment, column) * point->axis;
    residual.log_ratio -= point->log_ratio;
    return residual;
}

static double misfit_of(const struct residual *residual, const struct gaussian *gaussian)
{
    return 0.5 * (gaussian->axis_information * residual->axis * residual->axis +
                  gaussian->log_ratio_information * residual->log_ratio * residual->log_ratio);
}

static double robust_loss(double misfit)
{
    return ROBUSTNESS * log1p(misfit / ROBUSTNESS);
}

static void add_segment(struct derivatives *derivatives, const struct chain_column *column,
                        const struct residual *residual, const struct gaussian *gaussian)
{
    const double trust = 1 / (1 + misfit_of(residual, gaussian) / ROBUSTNESS);
    const double of_axis = trust * gaussian->axis_information,
                 of_log_ratio = trust * gaussian->log_ratio_information;
    double along_axis[MOST_PARAMETERS], along_log_ratio[MOST_PARAMETERS];
    const struct tangent tangent = tangent_at(residual->a, residual->b);
    for (size_t k = 0; k < derivatives->size; k++) {
        along_axis[k] = tangent.axis_by_a * column->a[k] + tangent.axis_by_b * column->b[k];
        along_log_ratio[k] = tangent.log_ratio * (column->a[k] + column->b[k]);
    }
    derivatives_add(derivatives, along_axis, of_axis * residual->axis, of_axis);
    derivatives_add(derivatives, along_log_ratio, of_log_ratio * residual->log_ratio, of_log_ratio);
}

double weights_loss(const struct chain_data *data, const struct chain_fit *fit, size_t sample,
                    struct derivatives *derivatives)
{
    double loss = 0;
    if (derivatives)
        derivatives_clear(derivatives, fit->clones + 1);
    for (size_t segment = 0; segment < data->count; segment++) {
        struct chain_column column;
        const struct residual residual = residual_at(data, fit, segment, sample, &column);
        const struct gaussian gaussian =
            observation_gaussian(data, observation_at(data, segment, sample),
                                 fit->shares[sample].noise, residual.undrawn);
        loss += robust_loss(misfit_of(&residual, &gaussian));
        if (derivatives)
            add_segment(derivatives, &column, &residual, &gaussian);
    }
    return loss;
}

static void update_noise(const struct chain_data *data, struct chain_fit *fit, size_t sample)
{
    double *noise = &fit->shares[sample].noise;
    double log_likelihood[COUNT_OF(NOISE_FACTORS)] = {0};
    for (size_t segment = 0; segment < data->count; segment++) {
        struct chain_column column;
        const struct residual residual = residual_at(data, fit, segment, sample, &column);
        for (size_t i = 0; i < COUNT_OF(NOISE_FACTORS); i++) {
            const struct gaussian gaussian =
                observation_gaussian(data, observation_at(data, segment, sample),
                                     *noise * NOISE_FACTORS[i], residual.undrawn);
            log_likelihood[i] -= gaussian.cost + robust_loss(misfit_of(&residual, &gaussian));
        }
    }
    *noise *= NOISE_FACTORS[vector_argmax(COUNT_OF(NOISE_FACTORS), log_likelihood)];
    *noise = clamp(*noise, LEAST_NOISE, MOST_WEIGHT);
}

void weights_update(const struct chain_data *data, struct chain_fit *fit)
{
    struct derivatives derivatives;
    for (size_t s = 0; s < data->samples; s++) {
        for (int step = 0; step < SCORING_STEPS; step++) {
            weights_loss(data, fit, s, &derivatives);
            weights_prior(data, fit, s, &derivatives);
            weights_step(data, fit, s, &derivatives, 1);
        }
        update_noise(data, fit, s);
    }
}

/* A sample's loss as a function of its prevalences. */
struct descent {
    const struct chain_data *data;
    struct chain_fit *fit;
    size_t sample;
    double scale;
};

static double prevalence_loss(void *context, const double *phi, double *gradient)
{
    const struct descent *descent = context;
    const size_t n = descent->fit->clones + 1;
    struct derivatives derivatives;
    for (size_t k = 0; k < n; k++)
        descent->fit->shares[descent->sample].weight[k] = descent->scale * phi[k];
    const double loss =
        weights_loss(descent->data, descent->fit, descent->sample, gradient ? &derivatives : NULL);
    for (size_t k = 0; gradient && k < n; k++)
        gradient[k] = descent->scale * derivatives.gradient[k];
    return loss;
}

void weights_eg_update(const struct chain_data *data, struct chain_fit *fit)
{
    for (size_t s = 0; s < data->samples; s++) {
        struct descent descent = {data, fit, s, chain_fit_scale(fit, s)};
        double phi[CHAINS_MAX_CLONES + 1], rate = 0;
        chain_fit_prevalences(fit, s, phi);
        simplex_eg_update(fit->clones + 1, phi, &rate, prevalence_loss, &descent);
        prevalence_loss(&descent, phi, NULL);
        chain_fit_constrain(data, fit, s);
    }
}

void weights_errors(const struct chain_fit *fit, size_t sample,
                    const struct derivatives *derivatives, double *errors)
{
    double direction[MOST_PARAMETERS], divided[MOST_PARAMETERS];
    for (size_t k = 0; k <= fit->clones; k++) {
        prevalence_direction(fit, sample, k, direction);
        memcpy(divided, direction, derivatives->size * sizeof *divided);
        divide(derivatives, divided);
        const double variance = vector_dot(ISA_BASELINE, derivatives->size, direction, divided);
        /* Nothing between 0 and 1 spreads further than a half. */
        errors[k] =
            lesser(hypot(sqrt(greater(variance, 0)), fit->shares[sample].disagreement), 0.5);
    }
}
