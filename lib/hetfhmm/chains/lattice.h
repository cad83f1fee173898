/* Vector kernels over the joint states of up to three chains.
 *
 * A state's index is g0 + ROW * (g1 + 21 * g2). Rows are padded from 21 to ROW entries, and the
 * padding holds no probability.
 */
#ifndef CLONAL_HETFHMM_CHAINS_LATTICE_H
#define CLONAL_HETFHMM_CHAINS_LATTICE_H

#include "base/rng.h"
#include "hetfhmm/chains/fit.h"

enum {
    LATTICE_MAX_CHAINS = 3,
    LATTICE_ROW = 24,
    LATTICE_MAX_ROWS = GENOTYPE_COUNT * GENOTYPE_COUNT,
    LATTICE_MAX_SIZE = LATTICE_ROW * LATTICE_MAX_ROWS,
};

/* No state's emission falls further than this below the likeliest one's: floats then never
 * underflow, and a freak segment costs little. */
#define LATTICE_MOST_MISFIT 30.0F

/* Equation 2 as an operator on one chain: p'(g) = stay * p(g) + move * sum(p). */
struct transition {
    double stay, move;
};

static inline size_t lattice_size(size_t chains)
{
    return LATTICE_ROW * (chains == 1 ? 1 : chains == 2 ? GENOTYPE_COUNT : LATTICE_MAX_ROWS);
}

/* One chain's genotype in a state; from GENOTYPE_COUNT up in the padding. */
static inline int lattice_genotype(size_t state, size_t chain)
{
    const size_t row = state / LATTICE_ROW;
    return (int)(chain == 0   ? state % LATTICE_ROW
                 : chain == 1 ? row % GENOTYPE_COUNT
                              : row / GENOTYPE_COUNT);
}

/* Each state's copies of A and B, over chains with these weights. */
void lattice_mix(size_t chains, const double *weight, float *a, float *b);

/* Equations 5 and 6: each state's axis and log ratio, once other clones add their copies. */
void lattice_locate(enum isa isa, size_t size, const float *a, const float *b, float other_a,
                    float other_b, float *axis, float *log_ratio);

/* Adds each state's misfit to a point. A sign of -1 mirrors the point. */
void lattice_add_misfit(enum isa isa, size_t size, const struct observation *point,
                        const struct gaussian *gaussian, float sign, const float *axis,
                        const float *log_ratio, float *misfit);

/* Keeps the lesser of each state's two misfits. */
void lattice_keep_lesser(enum isa isa, size_t size, const float *other, float *misfit);

/* Multiplies by each state's emission, and scales the result to sum to 1. Returns the logarithm of
 * the sum that it had. */
double lattice_observe(enum isa isa, size_t size, const float *misfit, float *belief);

/* The belief in which every state is equally likely. */
void lattice_restart(enum isa isa, size_t size, float *belief);

/* Takes a belief across one transition of every chain. `to` may be `from`. */
void lattice_advance(enum isa isa, size_t chains, struct transition transition, const float *from,
                     float *to);

/* Draws a state from a belief, given the state after the transition. With no random numbers, takes
 * the likeliest genotypes. */
size_t lattice_draw(enum isa isa, size_t chains, const float *belief, struct transition transition,
                    size_t next, struct rng *rng);

/* The probability that one chain has this genotype. */
float lattice_marginal(size_t chains, const float *belief, size_t chain, int genotype);

#endif
