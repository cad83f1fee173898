/* Seeded random numbers: xoshiro256++ (Blackman and Vigna), seeded through SplitMix64. */
#ifndef CLONAL_BASE_RNG_H
#define CLONAL_BASE_RNG_H

#include <stddef.h>
#include <stdint.h>

struct rng {
    uint64_t state[4];
};

/* Streams of one seed are independent. Give each piece of work its own stream, never each thread,
 * so that results ignore the thread count. */
struct rng rng_seeded(uint64_t seed, uint64_t stream);

static inline uint64_t rng_rotate(uint64_t bits, int by)
{
    return (bits << by) | (bits >> (64 - by));
}

static inline uint64_t rng_bits(struct rng *rng)
{
    uint64_t *s = rng->state;
    const uint64_t result = rng_rotate(s[0] + s[3], 23) + s[0];
    const uint64_t shifted = s[1] << 17;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = rng_rotate(s[3], 45);
    return result;
}

/* In [0, 1). */
static inline double rng_uniform(struct rng *rng)
{
    return (double)(int64_t)(rng_bits(rng) >> 11) * 0x1p-53;
}

/* In [0, bound). */
static inline size_t rng_below(struct rng *rng, size_t bound)
{
    return (size_t)(rng_uniform(rng) * (double)bound);
}

double rng_normal(struct rng *rng);
double rng_gamma(struct rng *rng, double shape);
double rng_beta(struct rng *rng, double a, double b);
int64_t rng_binomial(struct rng *rng, int64_t trials, double probability);
int64_t rng_poisson(struct rng *rng, double mean);

/* A symmetric Dirichlet draw. */
void rng_dirichlet(struct rng *rng, double concentration, size_t count, double *shares);

/* An index drawn in proportion to weights that need not sum to 1. */
size_t rng_choose(struct rng *rng, const double *weights, size_t count);

#endif
