#include "tree/messages.h"

#include <stdbool.h>

struct floor {
    float mean, variance;
};

/* Draws a floor down to an estimate that is below it. Returns half their squared distance in SDs.
 */
static SIMD_BODY float lower_floor(struct floor *floor, float mean, float variance)
{
    const float ours = floor->variance > 0 ? floor->variance : 0, precision = 1 / (ours + variance);
    const float over = floor->mean > mean ? floor->mean - mean : 0;
    floor->mean -= over * ours * precision;
    floor->variance = over > 0 ? ours * variance * precision : ours;
    return 0.5F * over * over * precision;
}

/* Keeps whichever bounds a share the higher, at three SDs. */
static SIMD_BODY void raise_floor(struct floor *floor, float mean, float variance)
{
    const bool higher = mean - 3 * sqrtf(variance) > floor->mean - 3 * sqrtf(floor->variance);
    floor->mean = higher ? mean : floor->mean;
    floor->variance = higher ? variance : floor->variance;
}

/* The own share is Gaussian about the difference, cut off at zero, or else zero. Mills's ratio, the
 * normal tail over the density, is within 6%. */
static SIMD_BODY double message_pass_body(const struct own_prior *prior, const float *estimate,
                                          const float *children, float factor, float *message)
{
    const size_t width = prior->width;
    const float density = 0.39894228F, absent = prior->absent, *slab = prior->slab;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t s = 0; s < width; s++) {
        const float below = children[width + s] > 0 ? children[width + s] : 0;
        const float ours = estimate[width + s], variance = ours + below, sd = sqrtf(variance);
        const float precision = 1 / sd, z = (estimate[s] - children[s]) * precision,
                    half = 0.5F * z * z;
        const float root = sqrtf(z * z + 2.546479F), far = fabsf(z) + root, mills = 2 / far;
        const float decay = density * expf(-half > -40 ? -half : -40);
        const float wide = (1 - absent) * slab[s], spike = absent * precision;
        /* Below zero, both parts are multiples of the density there. */
        const float height = z > 0 ? decay : 1, mass = z > 0 ? 1 - decay * mills : mills;
        const float all = spike * height + wide * mass, share = wide / all;
        const float first = z > 0 ? z * mass + decay : 2.546479F / (far * far);
        const float second = z > 0 ? mass + z * first : (2 - 0.43F * first) * first * first / mills;
        const float mean = share * first, spread = share * second - mean * mean;
        const float gain = ours * precision, live = slab[s] > 0;
        const float new_mean = estimate[s] + gain * (mean - z);
        const float new_variance = gain * (below * precision + gain * (spread > 0 ? spread : 0));
        struct floor floor = {children[2 * width + s], children[3 * width + s]};
        const float excess = lower_floor(&floor, estimate[s], ours), shortfall = z > 0 ? 0 : half;
        raise_floor(&floor, new_mean, new_variance);
        message[s] = live * factor * new_mean;
        message[width + s] = live * factor * factor * new_variance;
        message[2 * width + s] = live * factor * floor.mean;
        message[3 * width + s] = live * factor * factor * floor.variance;
        sum += live *
               (logf(all) - (z > 0 ? 0 : 0.9189385F) - (excess > shortfall ? excess : shortfall));
    }
    return sum;
}
SIMD_REDUCTION(message_pass,
               (const struct own_prior *prior, const float *estimate, const float *children,
                float factor, float *message),
               (prior, estimate, children, factor, message))

static SIMD_BODY double message_excess_body(size_t width, const float *message,
                                            const float *estimate)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t s = 0; s < width; s++) {
        const float over = message[s] - estimate[s];
        sum += (over > 0 ? over * over : 0) / (message[width + s] + estimate[width + s]);
    }
    return sum / 2;
}
SIMD_REDUCTION(message_excess, (size_t width, const float *message, const float *estimate),
               (width, message, estimate))
