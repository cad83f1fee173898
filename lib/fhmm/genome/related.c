/* Forward-backward, Viterbi and sampling over the shortlists. */
#include "fhmm/genome/trellis.h"

#include "numeric/vector.h"

#include <stdlib.h>

/* These keep every path possible, so that no sum underflows. */
static const double LEAST_LOG_WEIGHT = -200, LEAST_TRANSITION = 1e-100;

/* To learn the prevalences safely, odd blocks are excused freely. A call should rather follow the
 * data wherever some state fits them well, so there an excuse costs these further nats. */
static const double CALLING_TOLL = 8;

clonal_status related_init(struct related **made, const struct blocks *blocks, enum isa isa)
{
    struct related *fit = *made = memory_zeroed(1, sizeof *fit);
    if (!fit)
        return CLONAL_ERROR_MEMORY;
    fit->blocks = blocks;
    fit->isa = isa;
    fit->column = POOL_ARRAY(&fit->pool, struct column, blocks->count);
    fit->temper = POOL_ARRAY(&fit->pool, struct temper, blocks->count * blocks->samples * ACCOUNTS);
    fit->catalogue = catalogue_take(&fit->pool, blocks, isa);

    return pool_status(&fit->pool);
}

void related_finalize(struct related *fit)
{
    if (fit)
        pool_release(&fit->pool);
    free(fit);
}

const struct options *related_options(const struct related *fit, size_t block)
{
    return &fit->column[block].options;
}

bool related_is_mirrored(const struct related *fit, size_t block)
{
    return fit->column[block].emission[fit->column[block].options.best].mirror;
}

double related_glimpse(struct related *fit, const struct lineage *lineage)
{
    return catalogue_score(fit->catalogue, lineage);
}

void trellis_prepare(struct related *fit, const struct lineage *lineage)
{
    const struct blocks *blocks = fit->blocks;
    fit->trunk = lineage_trunk(lineage);
    for (size_t clone = 1; clone <= lineage->clones; clone++) {
        if (fit->rate[clone] == lineage->rate[clone])
            continue;
        fit->rate[clone] = lineage->rate[clone];
        fit->linked = false;
        events_set_rate(&fit->events[clone], lineage->rate[clone]);
    }
    for (size_t block = 0; block < blocks->count; block++)
        fit->column[block].gauge =
            gauge_of(blocks, lineage, block, fit->temper + block * blocks->samples * ACCOUNTS);
}

/* Fills the emissions and weights, and returns the highest log-likelihood. */
static double emit(struct column *column)
{
    const struct options *options = &column->options;
    double top = -INFINITY;
    for (size_t j = 0; j < options->count; j++) {
        struct emission *emission = &column->emission[j];
        *emission =
            column->twin[j] ? emission[-1] : emission_of(&column->gauge, &options->state[j]);
        emission->mirror ^= column->twin[j];
        top = greater(emission->log_likelihood, top);
    }
    for (size_t j = 0; j < options->count; j++)
        column->weight[j] =
            column->twin[j]
                ? column->weight[j - 1]
                : exp(greater(column->emission[j].log_likelihood - top, LEAST_LOG_WEIGHT));
    return top;
}

/* Scales values to a sum of 1, and returns what it was. */
static double normalise(size_t n, double *values)
{
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += values[i];
    for (size_t i = 0; i < n; i++)
        values[i] /= total;
    return total;
}

static double forward(struct related *fit, size_t block)
{
    struct column *column = &fit->column[block];
    const struct transitions *transitions = &column->transitions;
    const bool opens = fit->blocks->block[block].opens_contig;
    const double top = emit(column);
    for (size_t j = 0; j < transitions->targets; j++)
        column->forward[j] = LEAST_TRANSITION;
    for (size_t i = 0; i < transitions->sources; i++)
        vector_add_scaled(fit->isa, transitions->targets, opens ? 1 : column[-1].forward[i],
                          transitions->from[i], column->forward);
    for (size_t j = 0; j < transitions->targets; j++)
        column->forward[j] *= column->weight[j];
    return top + log(normalise(transitions->targets, column->forward));
}

/* Takes the backward message at a block, and leaves that of the block before. */
static void backward(struct related *fit, size_t block, double *message)
{
    struct column *column = &fit->column[block];
    double ahead[RELATED_MAX_OPTIONS];
    for (size_t j = 0; j < column->options.count; j++) {
        column->options.posterior[j] = column->forward[j] * message[j];
        ahead[j] = column->weight[j] * message[j];
    }
    normalise(column->options.count, column->options.posterior);
    for (size_t i = 0; i < RELATED_MAX_OPTIONS; i++)
        message[i] = 1;
    if (fit->blocks->block[block].opens_contig)
        return;
    const struct transitions *transitions = &column->transitions;
    normalise(transitions->targets, ahead);
    for (size_t i = 0; i < transitions->sources; i++)
        message[i] = LEAST_TRANSITION +
                     vector_dot(fit->isa, transitions->targets, transitions->from[i], ahead);
}

static double forward_backward(struct related *fit, const struct lineage *lineage)
{
    double log_likelihood = 0, message[RELATED_MAX_OPTIONS];
    trellis_link(fit, lineage);
    for (size_t block = 0; block < fit->blocks->count; block++)
        log_likelihood += forward(fit, block);
    for (size_t i = 0; i < RELATED_MAX_OPTIONS; i++)
        message[i] = 1;
    for (size_t block = fit->blocks->count; block-- > 0;)
        backward(fit, block, message);
    return fit->blocks->saturated + log_likelihood;
}

double related_evaluate(struct related *fit, const struct lineage *lineage)
{
    trellis_prepare(fit, lineage);
    return forward_backward(fit, lineage);
}

/* The first of the largest, where mirror images differ by rounding alone. */
static size_t first_best(size_t n, const double *values)
{
    size_t best = 0;
    for (size_t i = 1; i < n; i++)
        best = values[i] > values[best] * (1 + 1e-9) ? i : best;
    return best;
}

static void viterbi(struct column *column, bool opens)
{
    const struct transitions *transitions = &column->transitions;

    for (size_t j = 0; j < transitions->targets; j++) {
        double reach[RELATED_MAX_OPTIONS] = {0};
        for (size_t i = 0; i < transitions->sources; i++)
            reach[i] =
                (transitions->from[i][j] + LEAST_TRANSITION) * (opens ? 1 : column[-1].merit[i]);
        column->source[j] = (uint8_t)first_best(transitions->sources, reach);
        column->merit[j] = reach[column->source[j]] * column->weight[j];
    }
    normalise(transitions->targets, column->merit);
}

void related_decode(struct related *fit, const struct lineage *lineage)
{
    const struct blocks *blocks = fit->blocks;
    trellis_prepare(fit, lineage);
    for (size_t block = 0; block < blocks->count; block++) {
        fit->column[block].gauge.log_weight[ACCOUNT_WAVY] -= CALLING_TOLL;
        fit->column[block].gauge.log_weight[ACCOUNT_STRAY] -= CALLING_TOLL;
    }
    forward_backward(fit, lineage);
    for (size_t block = 0; block < blocks->count; block++)
        viterbi(&fit->column[block], blocks->block[block].opens_contig);
    for (size_t block = blocks->count; block-- > 0;) {
        struct column *column = &fit->column[block];
        column->options.best = blocks_closes_contig(blocks, block)
                                   ? first_best(column->options.count, column->merit)
                                   : column[1].source[column[1].options.best];
    }
}

void related_draw(struct related *fit, struct rng *rng)
{
    for (size_t block = fit->blocks->count; block-- > 0;) {
        struct column *column = &fit->column[block];
        double chance[RELATED_MAX_OPTIONS];
        memcpy(chance, column->forward, sizeof chance);
        if (!blocks_closes_contig(fit->blocks, block)) {
            const struct transitions *transitions = &column[1].transitions;
            for (size_t i = 0; i < transitions->sources; i++)
                chance[i] *= transitions->from[i][column[1].options.best] + LEAST_TRANSITION;
        }
        column->options.best = rng_choose(rng, chance, column->options.count);
    }
}
