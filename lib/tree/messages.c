#include "tree/messages.h"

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
        message[s] = live * factor * (estimate[s] + gain * (mean - z));
        message[width + s] =
            live * factor * factor * gain * (below * precision + gain * (spread > 0 ? spread : 0));
        sum += live * (logf(all) - (z > 0 ? 0 : half + 0.9189385F));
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
