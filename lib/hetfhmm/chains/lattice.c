#include "hetfhmm/chains/lattice.h"

#include "numeric/vector.h"

enum { ROW = LATTICE_ROW, PLANE = ROW * GENOTYPE_COUNT };

/* Far below what any transition brings, and high enough that no product is denormal. */
static const float LEAST_BELIEF = 1e-25F;

union bits {
    float real;
    int32_t whole;
};

/* 1 for a row's states, and 0 for its padding. */
static SIMD_BODY float is_state(int g)
{
    return g < GENOTYPE_COUNT ? 1.0F : 0.0F;
}

void lattice_mix(size_t chains, const double *weight, float *a, float *b)
{
    for (int g = 0; g < ROW; g++) {
        const int genotype = g < GENOTYPE_COUNT ? g : 0;
        a[g] = (float)(weight[0] * genotype_a(genotype));
        b[g] = (float)(weight[0] * genotype_b(genotype));
    }
    for (size_t chain = 1, size = ROW; chain < chains; chain++, size *= GENOTYPE_COUNT) {
        for (int g = 1; g < GENOTYPE_COUNT; g++) {
            const float more_a = (float)(weight[chain] * genotype_a(g));
            const float more_b = (float)(weight[chain] * genotype_b(g));
#pragma omp simd
            for (size_t i = 0; i < size; i++) {
                a[g * size + i] = a[i] + more_a;
                b[g * size + i] = b[i] + more_b;
            }
        }
    }
}

/* allele_axis and genotype_log_ratio in single precision, which is four times as fast. */
static SIMD_BODY void lattice_locate_body(size_t size, const float *a, const float *b,
                                          float other_a, float other_b, float *axis,
                                          float *log_ratio)
{
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
        const float copies_a = a[i] + other_a, copies_b = b[i] + other_b;
        const float total = copies_a + copies_b;
        axis[i] = (copies_a - copies_b) / sqrtf(total * (total + 2 * sqrtf(copies_a * copies_b)));
        log_ratio[i] = logf(total) * (float)LOG2_OF_E;
    }
}
SIMD_KERNEL(lattice_locate,
            (size_t size, const float *a, const float *b, float other_a, float other_b, float *axis,
             float *log_ratio),
            (size, a, b, other_a, other_b, axis, log_ratio))

static SIMD_BODY void lattice_add_misfit_body(size_t size, const struct observation *point,
                                              const struct gaussian *gaussian, float sign,
                                              const float *axis, const float *log_ratio,
                                              float *misfit)
{
    const float seen_axis = sign * (float)point->axis, seen_log_ratio = (float)point->log_ratio;
    const float axis_weight = (float)(gaussian->axis_information / 2);
    const float log_ratio_weight = (float)(gaussian->log_ratio_information / 2);
#pragma omp simd
    for (size_t i = 0; i < size; i++) {
        const float across = axis[i] - seen_axis, along = log_ratio[i] - seen_log_ratio;
        misfit[i] += axis_weight * across * across + log_ratio_weight * along * along;
    }
}
SIMD_KERNEL(lattice_add_misfit,
            (size_t size, const struct observation *point, const struct gaussian *gaussian,
             float sign, const float *axis, const float *log_ratio, float *misfit),
            (size, point, gaussian, sign, axis, log_ratio, misfit))

static SIMD_BODY void lattice_keep_lesser_body(size_t size, const float *other, float *misfit)
{
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        misfit[i] = other[i] < misfit[i] ? other[i] : misfit[i];
}
SIMD_KERNEL(lattice_keep_lesser, (size_t size, const float *other, float *misfit),
            (size, other, misfit))

/* Floats that are not negative order as their bits do, and a least integer vectorises. */
static SIMD_BODY float least_of(size_t size, const float *values)
{
    union bits least = {.real = INFINITY};
    for (size_t i = 0; i < size; i++) {
        const union bits value = {.real = values[i]};
        least.whole = value.whole < least.whole ? value.whole : least.whole;
    }
    return least.real;
}

/* exp(-x) within 3 parts in a million, for x from 0 to 80: 2^n times a polynomial in the rest. A
 * call to expf would take most of a pass's time. */
static SIMD_BODY float decay(float x)
{
    const float power = 127.5F - x * (float)LOG2_OF_E;
    const int32_t exponent = (int32_t)power;
    const float r = power - (float)exponent - 0.5F;
    const union bits scale = {.whole = exponent << 23};
    return scale.real *
           (1 + r * (0.6931242F + r * (0.2402410F + r * (0.0559064F + r * 0.0095829F))));
}

static SIMD_BODY double lattice_observe_body(size_t size, const float *misfit, float *belief)
{
    const float least = least_of(size, misfit), most = least + LATTICE_MOST_MISFIT;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < size; i++) {
        belief[i] *= decay((misfit[i] < most ? misfit[i] : most) - least);
        sum += belief[i];
    }
    const float scale = 1 / sum;
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        belief[i] = belief[i] * scale + (belief[i] > 0 ? LEAST_BELIEF : 0);
    return log((double)sum) - least;
}
SIMD_REDUCTION(lattice_observe, (size_t size, const float *misfit, float *belief),
               (size, misfit, belief))

static SIMD_BODY void lattice_restart_body(size_t size, float *belief)
{
    const float share = (float)ROW / (float)(size * GENOTYPE_COUNT);
    for (size_t row = 0; row < size; row += ROW) {
#pragma omp simd
        for (int g = 0; g < ROW; g++)
            belief[row + g] = is_state(g) * share;
    }
}
SIMD_KERNEL(lattice_restart, (size_t size, float *belief), (size, belief))

static SIMD_BODY float row_sum(const float *row)
{
    float part[4];
#pragma omp simd
    for (int g = 0; g < 4; g++)
        part[g] = (row[g] + row[g + 4]) + (row[g + 8] + row[g + 12]) + (row[g + 16] + row[g + 20]);
    return (part[0] + part[2]) + (part[1] + part[3]);
}

/* The transition of the chain whose genotypes lie `stride` apart, within 21 strides of states. */
static SIMD_BODY void advance_across_rows(float *first, size_t stride, float stay, float move)
{
#pragma omp simd
    for (size_t i = 0; i < stride; i++) {
        float sum = 0;
#pragma GCC unroll 21
        for (size_t g = 0; g < GENOTYPE_COUNT; g++)
            sum += first[g * stride + i];
#pragma GCC unroll 21
        for (size_t g = 0; g < GENOTYPE_COUNT; g++)
            first[g * stride + i] = stay * first[g * stride + i] + move * sum;
    }
}

static SIMD_BODY void lattice_advance_body(size_t chains, struct transition transition,
                                           const float *from, float *to)
{
    const size_t size = lattice_size(chains);
    const float stay = (float)transition.stay, move = (float)transition.move;
    for (size_t row = 0; row < size; row += ROW) {
        const float moved = move * row_sum(from + row);
#pragma omp simd
        for (int g = 0; g < ROW; g++)
            to[row + g] = stay * from[row + g] + is_state(g) * moved;
    }
    for (size_t plane = 0; chains > 1 && plane < size; plane += PLANE)
        advance_across_rows(to + plane, ROW, stay, move);
    if (chains > 2)
        advance_across_rows(to, PLANE, stay, move);
}
SIMD_KERNEL(lattice_advance,
            (size_t chains, struct transition transition, const float *from, float *to),
            (chains, transition, from, to))

static SIMD_BODY void weigh_rows_body(size_t rows, const float *belief,
                                      struct transition transition, int next, double *weights)
{
    for (size_t row = 0; row < rows; row++)
        weights[row] = transition.move * row_sum(belief + row * ROW) +
                       transition.stay * belief[row * ROW + next];
}
static SIMD_KERNEL(weigh_rows,
                   (size_t rows, const float *belief, struct transition transition, int next,
                    double *weights),
                   (rows, belief, transition, next, weights))

static size_t pick(struct rng *rng, const double *weights, size_t count)
{
    return rng ? rng_choose(rng, weights, count) : vector_argmax(count, weights);
}

/* First the row, and then the place in it. */
size_t lattice_draw(enum isa isa, size_t chains, const float *belief, struct transition transition,
                    size_t next, struct rng *rng)
{
    const size_t rows = lattice_size(chains) / ROW;
    const double odds = 1 + transition.stay / transition.move;
    double weights[LATTICE_MAX_ROWS];
    weigh_rows(isa, rows, belief, transition, lattice_genotype(next, 0), weights);
    for (size_t row = (size_t)lattice_genotype(next, 1); row < rows; row += GENOTYPE_COUNT)
        weights[row] *= odds;
    for (size_t g = 0; chains > 2 && g < GENOTYPE_COUNT; g++)
        weights[lattice_genotype(next, 2) * GENOTYPE_COUNT + g] *= odds;
    const size_t row = pick(rng, weights, rows);
    for (int g = 0; g < GENOTYPE_COUNT; g++)
        weights[g] = belief[row * ROW + g] * (g == lattice_genotype(next, 0) ? odds : 1);
    return row * ROW + pick(rng, weights, GENOTYPE_COUNT);
}

float lattice_marginal(size_t chains, const float *belief, size_t chain, int genotype)
{
    const size_t rows = lattice_size(chains) / ROW, g = (size_t)genotype;
    double sum = 0;
    for (size_t row = 0; chain == 0 && row < rows; row++)
        sum += belief[row * ROW + g];
    for (size_t i = 0; chain > 0 && i < rows / GENOTYPE_COUNT; i++)
        sum += row_sum(belief + (chain == 1 ? i * PLANE + g * ROW : g * PLANE + i * ROW));
    return (float)lesser(sum, 1);
}
