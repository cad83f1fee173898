#include "hintra/forecast.h"

#include "base/parallel.h"
#include "numeric/lbfgs.h"
#include "numeric/vector.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZES = 8, /* Larger sets share the last size's weight. */
    EVALUATIONS = 200,
    PARTS = 4 /* Of the sets, for threads. Each costs a gradient to add up. */
};

static const double TOLERANCE = 1e-3;
static const double MAX_RATE = 0.99, MAX_LOG_RATE = 20;

/* The weights are a row of effects for each column's genes, the germline's row, the bases, and
 * then the sizes. */
static size_t size_index(const struct forecast *forecast, const struct gene_set *genes)
{
    return (forecast->width + 2) * forecast->width +
           (genes->count < SIZES ? genes->count : SIZES - 1);
}

static size_t column_of(const struct forecast *forecast, int32_t gene)
{
    return (size_t)gene < forecast->gene_count ? forecast->columns[gene] : forecast->width - 1;
}

/* Lists where the set's rows start, and returns their count. */
static size_t list_rows(const struct forecast *forecast, const struct gene_set *genes, size_t *rows)
{
    const size_t width = forecast->width;
    size_t count = 0;
    rows[count++] = (width + 1) * width;
    if (genes->count == 0)
        rows[count++] = width * width;
    for (size_t i = 0; i < genes->count; i++)
        rows[count++] = column_of(forecast, genes->gene[i]) * width;
    return count;
}

struct regression {
    const struct forecast *forecast;
    enum isa isa;
    size_t threads, size;
    double *observed, *penalties; /* For each weight. */
    const double *weights;
    double *gradients, losses[PARTS]; /* Of each part. */
};

/* Adds one set's expected gains to the gradient, and returns their sum. */
static SIMD_BODY double expect_body(const struct forecast *forecast, int32_t set,
                                    const double *weights, double *gradient)
{
    const struct gene_set genes = gene_set_at(&forecast->tally->sets, set);
    const double support = forecast->tally->support[set].expected;
    size_t rows[MAX_GENES + 2];
    const size_t width = forecast->width, count = list_rows(forecast, &genes, rows);
    double gains[MAX_WIDTH], sum = 0;
    for (size_t column = 0; column < width; column++)
        gains[column] = weights[size_index(forecast, &genes)];
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < width; column++)
            gains[column] += weights[rows[i] + column];
#pragma omp simd
    for (size_t column = 0; column < width; column++)
        gains[column] = support * exp(clamp(gains[column], EXP_FLOOR, MAX_LOG_RATE));
    /* A clone cannot gain a gene that it has. */
    for (size_t i = 0; i < genes.count; i++)
        gains[forecast->columns[genes.gene[i]]] *= 1 - forecast->shares[genes.gene[i]];
    for (size_t i = 0; i < count; i++)
        for (size_t column = 0; column < width; column++)
            gradient[rows[i] + column] += gains[column];
#pragma omp simd reduction(+ : sum)
    for (size_t column = 0; column < width; column++)
        sum += gains[column];
    gradient[size_index(forecast, &genes)] += sum;
    return sum;
}
static SIMD_REDUCTION(expect,
                      (const struct forecast *forecast, int32_t set, const double *weights,
                       double *gradient),
                      (forecast, set, weights, gradient))

static clonal_status measure_part(void *context, size_t part, size_t worker)
{
    (void)worker;
    struct regression *regression = context;
    double *gradient = &regression->gradients[part * regression->size], loss = 0;
    memset(gradient, 0, regression->size * sizeof *gradient);
    for (size_t set = part; set < regression->forecast->tally->sets.count; set += PARTS)
        loss += expect(regression->isa, regression->forecast, (int32_t)set, regression->weights,
                       gradient);
    regression->losses[part] = loss;
    return CLONAL_OK;
}

static clonal_status measure(void *context, const double *weights, double *loss, double *gradient)
{
    struct regression *regression = context;
    const size_t size = regression->size;
    regression->weights = weights;
    const clonal_status status = parallel_for(regression->threads, PARTS, measure_part, regression);
    double sum = vector_sum(regression->isa, PARTS, regression->losses);
    for (size_t i = 0; i < size; i++) {
        gradient[i] = regression->penalties[i] * weights[i] - regression->observed[i];
        sum += (regression->penalties[i] * weights[i] / 2 - regression->observed[i]) * weights[i];
    }
    for (size_t part = 0; part < PARTS; part++)
        vector_add_scaled(regression->isa, size, 1, &regression->gradients[part * size], gradient);
    *loss = sum;
    return status;
}

static void observe(const struct forecast *forecast, double *observed)
{
    const struct factor_tally *tally = forecast->tally;
    for (size_t i = 0; i < tally->gains.count; i++) {
        const struct gain gain = tally_gain(tally, i);
        const struct gene_set genes = gene_set_at(&tally->sets, gain.set);
        size_t rows[MAX_GENES + 2];
        for (size_t row = list_rows(forecast, &genes, rows); row-- > 0;)
            observed[rows[row] + forecast->columns[gain.gene]] += tally->evidence[i].expected;
        observed[size_index(forecast, &genes)] += tally->evidence[i].expected;
    }
}

static void assign_columns(struct forecast *forecast)
{
    const size_t genes = forecast->gene_count;
    for (size_t i = 0; i < forecast->tally->gains.count; i++)
        forecast->totals[tally_gain(forecast->tally, i).gene] +=
            forecast->tally->evidence[i].expected;
    /* The shares first hold the evidence of the genes that have no column yet. */
    double *left = memcpy(forecast->shares, forecast->totals, genes * sizeof *left);
    size_t column = 0;
    for (; genes > 0 && column < MAX_WIDTH - 1 && left[vector_argmax(genes, left)] > 0; column++) {
        const size_t gene = vector_argmax(genes, left);
        forecast->columns[gene] = column;
        left[gene] = -1;
    }
    forecast->width = column + 1;
    double pooled = PSEUDO_EVIDENCE;
    for (size_t gene = 0; gene < genes; gene++)
        pooled += greater(left[gene], 0);
    for (size_t gene = 0; gene < genes; gene++) {
        if (left[gene] >= 0)
            forecast->columns[gene] = column;
        left[gene] = left[gene] < 0 ? 1 : greater(left[gene], PSEUDO_EVIDENCE) / pooled;
    }
}

static clonal_status regress(struct forecast *forecast, enum isa isa, size_t threads)
{
    const size_t width = forecast->width, size = (width + 2) * width + SIZES;
    struct regression regression = {.forecast = forecast,
                                    .isa = isa,
                                    .threads = threads,
                                    .size = size,
                                    .observed = POOL_ARRAY(&forecast->pool, double, size),
                                    .penalties = POOL_ARRAY(&forecast->pool, double, size),
                                    .gradients = POOL_ARRAY(&forecast->pool, double, size *PARTS)};
    forecast->weights = POOL_ARRAY(&forecast->pool, double, size);
    struct lbfgs search;
    clonal_status status = lbfgs_init(&search, isa, size);
    if (status == CLONAL_OK && (status = pool_status(&forecast->pool)) == CLONAL_OK) {
        observe(forecast, regression.observed);
        for (size_t i = 0; i < size; i++) {
            regression.penalties[i] = pow(i < (width + 1) * width ? EFFECT_SD : BASE_RATE_SD, -2);
            search.curvature[i] = regression.observed[i] + regression.penalties[i];
        }
        struct team team;
        team_begin(&team);
        status =
            lbfgs_run(&search, measure, &regression, EVALUATIONS, TOLERANCE, forecast->weights);
        team_end(&team);
    }
    lbfgs_release(&search);
    return status;
}

clonal_status forecast_fit(struct forecast *forecast, const struct factor_tally *tally,
                           size_t gene_count, enum isa isa, size_t threads)
{
    forecast->tally = tally;
    forecast->gene_count = gene_count;
    forecast->columns = POOL_ARRAY(&forecast->pool, size_t, gene_count);
    forecast->totals = POOL_ARRAY(&forecast->pool, double, gene_count);
    forecast->shares = POOL_ARRAY(&forecast->pool, double, gene_count);
    clonal_status status = pool_status(&forecast->pool);
    if (status == CLONAL_OK) {
        assign_columns(forecast);
        status = regress(forecast, isa, threads);
    }
    if (status != CLONAL_OK)
        forecast_release(forecast);
    return status;
}

struct prediction forecast_predict(const struct forecast *forecast, const struct gene_set *genes,
                                   int32_t gene)
{
    const struct factor_tally *tally = forecast->tally;
    const struct gain gain = {gene_set_find(&tally->sets, genes), gene};
    const int32_t number = names_find(&tally->gains, &gain, sizeof gain);
    struct prediction prediction = {.evidence = number < 0 ? 0 : tally->evidence[number].expected,
                                    .support =
                                        gain.set < 0 ? 0 : tally->support[gain.set].expected};
    size_t rows[MAX_GENES + 2];
    double log_rate = forecast->weights[size_index(forecast, genes)];
    for (size_t row = list_rows(forecast, genes, rows); row-- > 0;)
        log_rate += forecast->weights[rows[row] + forecast->columns[gene]];
    const double rate =
        lesser(forecast->shares[gene] * exp(clamp(log_rate, -MAX_LOG_FACTOR, 0)), MAX_RATE);
    prediction.probability = (prediction.evidence + PREDICTION_PRIOR_GAINS) /
                             (prediction.support + PREDICTION_PRIOR_GAINS / rate);
    prediction.interval = proportion_interval(prediction.probability,
                                              prediction.support + INTERVAL_PRIOR_GAINS / rate);
    return prediction;
}

static void count_exposures(const struct forecast *forecast, struct effect *effects)
{
    const size_t width = forecast->width;
    for (int32_t set = 0; (size_t)set < forecast->tally->sets.count; set++) {
        const struct gene_set genes = gene_set_at(&forecast->tally->sets, set);
        bool has[MAX_WIDTH] = {0};
        for (size_t i = 0; i < genes.count; i++)
            has[forecast->columns[genes.gene[i]]] = true;
        for (size_t i = 0; i < genes.count; i++)
            for (size_t column = 0; column < width; column++)
                effects[forecast->columns[genes.gene[i]] * width + column].support +=
                    has[column] ? 0 : forecast->tally->support[set].expected;
    }
}

/* An effect compares the gains with the first gene and those without, so both limit its precision.
 */
struct effect *forecast_effects(const struct forecast *forecast, enum isa isa)
{
    const size_t width = forecast->width, size = (width + 2) * width + SIZES;
    struct effect *effects = memory_zeroed(width * width, sizeof *effects);
    double *observed = effects ? memory_zeroed(2 * size, sizeof *observed) : NULL;
    if (!observed) {
        free(effects);
        return NULL;
    }
    double *fitted = observed + size;
    observe(forecast, observed);
    count_exposures(forecast, effects);
    for (size_t set = 0; set < forecast->tally->sets.count; set++)
        expect(isa, forecast, (int32_t)set, forecast->weights, fitted);
    for (size_t i = 0; i < width * width; i++) {
        const double all = fitted[(width + 1) * width + i % width];
        const double others = greater(all - fitted[width * width + i % width] - fitted[i], 0);
        const double information = fitted[i] * others / greater(fitted[i] + others, DBL_MIN);
        effects[i].size = forecast->weights[i];
        effects[i].error = 1 / sqrt(information + pow(EFFECT_SD, -2));
        effects[i].evidence = observed[i];
    }
    free(observed);
    return effects;
}

void forecast_release(struct forecast *forecast)
{
    pool_release(&forecast->pool);
    *forecast = (struct forecast){0};
}
