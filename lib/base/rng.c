#include "base/rng.h"

#include <math.h>

static uint64_t split_mix(uint64_t *counter)
{
    uint64_t z = (*counter += 0x9e3779b97f4a7c15U);
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

struct rng rng_seeded(uint64_t seed, uint64_t stream)
{
    uint64_t counter = split_mix(&seed) + stream;
    counter = split_mix(&counter);
    struct rng rng;
    for (int i = 0; i < 4; i++)
        rng.state[i] = split_mix(&counter);
    return rng;
}

/* Box and Muller. */
double rng_normal(struct rng *rng)
{
    const double radius = sqrt(-2 * log(1 - rng_uniform(rng)));
    return radius * cos(2 * M_PI * rng_uniform(rng));
}

/* Marsaglia and Tsang. */
double rng_gamma(struct rng *rng, double shape)
{
    if (shape < 1) {
        const double boosted = rng_gamma(rng, shape + 1);
        return boosted * pow(1 - rng_uniform(rng), 1 / shape);
    }
    const double d = shape - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        const double x = rng_normal(rng), root = 1 + c * x, v = root * root * root;
        if (v > 0 && log(1 - rng_uniform(rng)) < x * x / 2 + d * (1 - v + log(v)))
            return d * v;
    }
}

double rng_beta(struct rng *rng, double a, double b)
{
    const double x = rng_gamma(rng, a), y = rng_gamma(rng, b);
    return x + y > 0 ? x / (x + y) : rng_uniform(rng) * (a + b) < a;
}

/* Below this size, counting draws one by one is cheaper than halving the problem. */
enum { COUNTED_UP_TO = 96 };

/* The median of n uniforms is a beta variate, and tells on which side of p half of them lie. */
int64_t rng_binomial(struct rng *rng, int64_t trials, double probability)
{
    int64_t successes = 0;
    while (trials > COUNTED_UP_TO) {
        const int64_t rank = (trials + 1) / 2;
        const double median = rng_beta(rng, (double)rank, (double)(trials + 1 - rank));
        if (median < probability) {
            successes += rank;
            trials -= rank;
            probability = (probability - median) / (1 - median);
        } else {
            trials = rank - 1;
            probability /= median;
        }
    }
    for (; trials > 0; trials--)
        successes += rng_uniform(rng) < probability;
    return successes;
}

/* The time of the n-th arrival is a gamma variate (Ahrens and Dieter). */
int64_t rng_poisson(struct rng *rng, double mean)
{
    int64_t count = 0;
    while (mean > COUNTED_UP_TO) {
        const int64_t arrivals = (int64_t)(mean * 7 / 8);
        const double time = rng_gamma(rng, (double)arrivals);
        if (time >= mean)
            return count + rng_binomial(rng, arrivals - 1, mean / time);
        count += arrivals;
        mean -= time;
    }
    const double end = exp(-mean);
    double product = rng_uniform(rng);
    for (; product > end; count++)
        product *= rng_uniform(rng);
    return count;
}

void rng_dirichlet(struct rng *rng, double concentration, size_t count, double *shares)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += shares[i] = fmax(rng_gamma(rng, concentration), 1e-300);
    for (size_t i = 0; i < count; i++)
        shares[i] /= total;
}

size_t rng_choose(struct rng *rng, const double *weights, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    const double mark = rng_uniform(rng) * total;
    double passed = 0;
    for (size_t i = 0; i + 1 < count; i++)
        if ((passed += weights[i]) > mark)
            return i;
    return count - 1;
}
