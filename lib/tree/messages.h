/* Moment-matched messages up a tree, for one node in all samples at once. A node's subtree share is
 * its children's plus its own, which is zero or else uniform, and it has a Gaussian estimate. */
#ifndef CLONAL_TREE_MESSAGES_H
#define CLONAL_TREE_MESSAGES_H

#include "numeric/simd.h"

/* An estimate is a row of means and then a row of variances, each `width` floats. A message is two
 * such: the subtree's share, and a floor under it. A noisy node's share is skewed, and its Gaussian
 * alone would let it fall below what its precise descendants need. */
enum { MESSAGE_ROWS = 4 };
static inline size_t message_width(size_t samples)
{
    return (samples + 7) / 8 * 8;
}

/* The prior of an own share. */
struct own_prior {
    size_t width;
    float absent;      /* The chance that it is zero. */
    const float *slab; /* [sample]: its density if it is not; 0 past the last sample. */
};

/* From a node's estimate and the sum of its children's messages, makes its own message: `factor`
 * times its subtree share. Returns the log-likelihood of the estimate. */
double message_pass(enum isa isa, const struct own_prior *prior, const float *estimate,
                    const float *children, float factor, float *message);

/* Half the squared SDs by which a message exceeds an estimate. */
double message_excess(enum isa isa, size_t width, const float *message, const float *estimate);

/* Sets `to` to `from` plus `sign` times a message. */
static inline void message_add(size_t width, float *to, const float *from, float sign,
                               const float *message)
{
#pragma omp simd
    for (size_t i = 0; i < MESSAGE_ROWS * width; i++)
        to[i] = from[i] + sign * message[i];
}

#endif
