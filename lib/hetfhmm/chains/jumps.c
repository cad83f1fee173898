#include "hetfhmm/chains/jumps.h"

#include "numeric/vector.h"

#include <string.h>

enum {
    MOST_JUMPS = 400, /* Enough for dozens a clone. */
    JUMP_SIZES = 384, /* One of these then lies within the error of each true weight. */
    REACH = 2 * GENOTYPE_MAX_COPIES + 1,
    MOVES = REACH * REACH, /* Changes in (copies of A, copies of B), possible or not. */
    ASCENT_SWEEPS = 3,
    PROBES = 16, /* Jumps whose errors stand for those of all. */
};

/* A move whose best size leaves a greater log-likelihood unexplained is passed over. */
static const double NEGLIGIBLE = 12;

/* A pair of copies with its precision matrix, or on the way there its covariance. */
struct copy_pair {
    double a, b;
    double aa, ab, bb;
};

static double form(const struct copy_pair *pair, double a1, double b1, double a2, double b2)
{
    return pair->aa * a1 * a2 + pair->ab * (a1 * b2 + b1 * a2) + pair->bb * b1 * b2;
}

static struct copy_pair measure(const struct observation *point, bool mirrored)
{
    const double f = curve_fraction(mirrored ? -point->axis : point->axis), copies = point->copies;
    const double along = copies * copies / (point->log_ratio_information * LOG2_OF_E * LOG2_OF_E);
    const double slope = allele_axis_slope(clamp(f, 0.01, 0.99));
    const double across = copies * copies / (point->axis_information * slope * slope);
    return (struct copy_pair){copies * f, copies * (1 - f), along * f * f + across,
                              along * f * (1 - f) - across, along * (1 - f) * (1 - f) + across};
}

/* The jump into a segment in one sample. Adds the log of its density's height. */
static struct copy_pair jump_into(const struct chain_data *data, size_t segment, size_t sample,
                                  bool mirrored, double *log_height)
{
    const struct copy_pair from = measure(observation_at(data, segment - 1, sample), false);
    const struct copy_pair to = measure(observation_at(data, segment, sample), mirrored);
    const double aa = from.aa + to.aa + JUMP_SD * JUMP_SD, bb = from.bb + to.bb + JUMP_SD * JUMP_SD;
    const double ab = from.ab + to.ab, determinant = aa * bb - ab * ab;
    *log_height -= 0.5 * log(determinant);
    return (struct copy_pair){to.a - from.a, to.b - from.b, bb / determinant, -ab / determinant,
                              aa / determinant};
}

static bool is_jump(const struct chain_data *data, size_t segment)
{
    bool measured = data->links[segment].span > 0;
    for (size_t i = 0; measured && i < 2 * data->samples; i++) {
        const struct observation *point = observation_at(data, segment - 1, 0) + i;
        measured = point->log_ratio_information > 0 && point->axis_information > 0;
    }
    return measured;
}

/* One jump in one orientation, under one move: its log density is, summed over samples,
 * that of no change + linear w - quadratic w^2 / 2 for a clone of weight w. */
struct move_density {
    double peak;                /* At the best weights. */
    double *linear, *quadratic; /* [sample] */
};

struct jump_builder {
    const struct chain_data *data;
    struct jumps *jumps;
    size_t segment[MOST_JUMPS];
    double prior[MOVES];
    struct copy_pair *pairs;      /* [sample], of the jump at hand. */
    double log_height, log_still; /* Its log density at the peak, and at no change. */
    struct move_density moved;
};

static void load_jump(struct jump_builder *builder, size_t jump, bool mirrored)
{
    double distance = 0;
    builder->log_height = 0;
    for (size_t s = 0; s < builder->data->samples; s++) {
        const struct copy_pair *pair = &builder->pairs[s];
        builder->pairs[s] =
            jump_into(builder->data, builder->segment[jump], s, mirrored, &builder->log_height);
        distance += form(pair, pair->a, pair->b, pair->a, pair->b);
    }
    builder->log_still = builder->log_height - distance / 2;
}

/* The density of the loaded jump under a move. Its peak is -INFINITY if the move is impossible. */
static const struct move_density *density_under(struct jump_builder *builder, int move)
{
    const int a = move / REACH - GENOTYPE_MAX_COPIES, b = move % REACH - GENOTYPE_MAX_COPIES;
    struct move_density *moved = &builder->moved;
    moved->peak = builder->prior[move] > 0 ? builder->log_still : -INFINITY;
    for (size_t s = 0; builder->prior[move] > 0 && s < builder->data->samples; s++) {
        const struct copy_pair *pair = &builder->pairs[s];
        const double linear = moved->linear[s] = form(pair, a, b, pair->a, pair->b);
        moved->quadratic[s] = form(pair, a, b, a, b);
        moved->peak += linear > 0 ? linear * linear / (2 * moved->quadratic[s]) : 0;
    }
    return moved;
}

static size_t orientations(const struct jump_builder *builder, size_t jump)
{
    const struct link *link = &builder->data->links[builder->segment[jump]];
    return link[0].mirrored || link[-1].mirrored ? 2 : 1;
}

/* A size is the best weight for a random jump under a move drawn by how well it can fit. */
static void draw_size(struct jump_builder *builder, struct rng *rng, size_t size)
{
    struct jumps *jumps = builder->jumps;
    const size_t jump = size * jumps->count / JUMP_SIZES;
    double odds[MOVES];
    load_jump(builder, jump, rng_below(rng, orientations(builder, jump)));
    for (int move = 0; move < MOVES; move++)
        odds[move] =
            density_under(builder, move)->peak + log(greater(builder->prior[move], 1e-300));
    vector_softmax(ISA_BASELINE, MOVES, odds);
    const struct move_density *moved = density_under(builder, (int)rng_choose(rng, odds, MOVES));
    for (size_t s = 0; s < jumps->samples; s++)
        jumps->sizes[s * JUMP_SIZES + size] =
            clamp(moved->linear[s] / moved->quadratic[s], JUMP_SD, MEAN_COPIES);
}

/* Adds the loaded jump's density under one move to each size's, relative to `unit`. */
static void add_move(struct jump_builder *builder, int move, double unit, double *density)
{
    const struct jumps *jumps = builder->jumps;
    const enum isa isa = builder->data->problem->settings->isa;
    const struct move_density *moved = density_under(builder, move);
    double term[JUMP_SIZES] = {0};
    if (moved->peak < builder->log_height - NEGLIGIBLE - (double)jumps->samples)
        return;
    for (size_t s = 0; s < jumps->samples; s++) {
        const double *w = jumps->sizes + s * JUMP_SIZES;
#pragma omp simd
        for (size_t i = 0; i < JUMP_SIZES; i++)
            term[i] += w[i] * (moved->linear[s] - moved->quadratic[s] * w[i] / 2);
    }
    vector_exp(isa, JUMP_SIZES, term, unit - builder->log_still, term);
    vector_add_scaled(isa, JUMP_SIZES, builder->prior[move], term, density);
}

/* Several changes at once give a jump anywhere, with an SD of about one copy: a density of about
 * 1/e in each sample, since every density here leaves out 2 pi. */
static void tabulate(struct jump_builder *builder, size_t jump)
{
    struct jumps *jumps = builder->jumps;
    double density[JUMP_SIZES] = {0}, still = 0, unit = 0;
    for (size_t side = 0; side < orientations(builder, jump); side++) {
        load_jump(builder, jump, side);
        unit = side == 0 ? builder->log_height : unit;
        still += exp(greater(builder->log_still - unit, EXP_FLOOR));
        for (int move = 0; move < MOVES; move++)
            add_move(builder, move, unit, density);
    }
    const double anywhere = exp(clamp(-unit, -NEGLIGIBLE, NEGLIGIBLE) - (double)jumps->samples);
    jumps->unexplained[jump] = FALSE_SHARE * still + SEVERAL_SHARE * anywhere;
    for (size_t size = 0; size < JUMP_SIZES; size++)
        jumps->likelihood[size * jumps->count + jump] = density[size];
}

/* A clone's small changes leave no breakpoint, and must not count against it. */
static void add_visibility(struct jump_builder *builder, size_t jump)
{
    struct jumps *jumps = builder->jumps;
    load_jump(builder, jump, false);
    for (int move = 0; move < MOVES; move++) {
        const struct move_density *moved = density_under(builder, move);
        for (size_t size = 0; builder->prior[move] > 0 && size < JUMP_SIZES; size++) {
            double gain = 0;
            for (size_t s = 0; s < jumps->samples; s++) {
                const double w = jumps->sizes[s * JUMP_SIZES + size];
                gain += moved->quadratic[s] * w * w / 2;
            }
            jumps->visibility[size] += builder->prior[move] / PROBES * (gain > VISIBLE_GAIN);
        }
    }
}

/* A change is between two uniformly drawn, different genotypes. */
static void count_moves(double prior[MOVES])
{
    for (int from = 0; from < GENOTYPE_COUNT; from++) {
        for (int to = 0; to < GENOTYPE_COUNT; to++) {
            const int a = genotype_a(to) - genotype_a(from) + GENOTYPE_MAX_COPIES;
            const int b = genotype_b(to) - genotype_b(from) + GENOTYPE_MAX_COPIES;
            prior[a * REACH + b] += (from != to) / (GENOTYPE_COUNT * (GENOTYPE_COUNT - 1.0));
        }
    }
}

clonal_status jumps_build(struct jumps *jumps, struct pool *pool, const struct chain_data *data)
{
    struct jump_builder builder = {
        .data = data,
        .jumps = jumps,
        .pairs = POOL_ARRAY(pool, struct copy_pair, data->samples),
        .moved = {.linear = POOL_ARRAY(pool, double, data->samples),
                  .quadratic = POOL_ARRAY(pool, double, data->samples)},
    };
    for (size_t segment = 1; segment < data->count && jumps->count < MOST_JUMPS; segment++)
        if (is_jump(data, segment))
            builder.segment[jumps->count++] = segment;
    jumps->samples = data->samples;
    jumps->sizes = POOL_ARRAY(pool, double, data->samples *JUMP_SIZES);
    jumps->likelihood = POOL_ARRAY(pool, double, jumps->count *JUMP_SIZES);
    jumps->visibility = POOL_ARRAY(pool, double, JUMP_SIZES);
    jumps->unexplained = POOL_ARRAY(pool, double, jumps->count);
    if (pool_status(pool) != CLONAL_OK || jumps->count == 0)
        return pool_status(pool);
    struct rng rng = rng_seeded((uint64_t)data->problem->settings->seed, 0);
    count_moves(builder.prior);
    for (size_t size = 0; size < JUMP_SIZES; size++)
        draw_size(&builder, &rng, size);
    for (size_t jump = 0; jump < jumps->count; jump++)
        tabulate(&builder, jump);
    for (size_t probe = 0; probe < PROBES; probe++)
        add_visibility(&builder, probe * jumps->count / PROBES);
    return CLONAL_OK;
}

/* The size that best joins the other chosen ones, where every clone makes as many jumps. */
static size_t best_size(const struct jumps *jumps, enum isa isa, const double *emphasis,
                        const size_t *chosen, size_t clones, size_t open)
{
    const size_t n = jumps->count;
    double others[MOST_JUMPS] = {0}, all[MOST_JUMPS], score[JUMP_SIZES];
    double visible = (double)clones * (FALSE_SHARE + SEVERAL_SHARE);
    vector_add_scaled(isa, n, (double)clones, jumps->unexplained, others);
    for (size_t k = 0; k < clones; k++) {
        if (k == open)
            continue;
        vector_add_scaled(isa, n, 1, jumps->likelihood + chosen[k] * n, others);
        visible += jumps->visibility[chosen[k]];
    }
    for (size_t size = 0; size < JUMP_SIZES; size++) {
        memcpy(all, others, n * sizeof *all);
        vector_add_scaled(isa, n, 1, jumps->likelihood + size * n, all);
        vector_log(isa, n, all, all);
        score[size] = vector_dot(isa, n, emphasis, all) - log(visible + jumps->visibility[size]);
    }
    return vector_argmax(JUMP_SIZES, score);
}

void jumps_propose(const struct jumps *jumps, enum isa isa, struct rng *rng, struct chain_fit *fit)
{
    /* A Dirichlet with half the spread of the Bayesian bootstrap. */
    const double steadiness = 4;
    const size_t clones = fit->clones;
    double emphasis[MOST_JUMPS];
    size_t chosen[CHAINS_MAX_CLONES];
    rng_dirichlet(rng, steadiness, jumps->count, emphasis);
    for (size_t k = 0; k < clones; k++)
        chosen[k] = rng_below(rng, JUMP_SIZES);
    for (size_t i = 0; i < ASCENT_SWEEPS * clones; i++)
        chosen[i % clones] = best_size(jumps, isa, emphasis, chosen, clones, i % clones);
    for (size_t s = 0; s < jumps->samples; s++)
        for (size_t k = 1; k <= clones; k++)
            fit->shares[s].weight[k] = jumps->sizes[s * JUMP_SIZES + chosen[k - 1]];
}
