/* One pass over a design: the log-likelihood, and each term's expected count. */
#include "base/parallel.h"
#include "hintra/design.h"
#include "numeric/vector.h"

#include <string.h>

/* In trees. With less, a thread costs more in moving data between caches than it saves. */
enum { WORK_PER_THREAD = 1 << 16 };

/* A number for each tumour of a batch. */
struct __attribute__((may_alias)) lanes {
    quad low, high;
};

/* The numerator of equation 5. */
static SIMD_BODY void weigh_tree(const uint16_t *uses, size_t nodes, const struct lanes *betas,
                                 struct lanes *weight)
{
    weight->low = betas[uses[0]].low;
    weight->high = betas[uses[0]].high;
#pragma GCC unroll 8
    for (size_t node = 1; node < nodes; node++) {
        weight->low *= betas[uses[node]].low;
        weight->high *= betas[uses[node]].high;
    }
}

static SIMD_BODY void load_likelihoods(const float *stored, struct lanes *likelihood)
{
    likelihood->low = (quad){stored[0], stored[1], stored[2], stored[3]};
    likelihood->high = (quad){stored[4], stored[5], stored[6], stored[7]};
}

struct sums {
    double posterior[LANES], prior[LANES];
};

static SIMD_BODY void normalise(const struct batch *batch, size_t nodes, const struct lanes *betas,
                                struct sums *sums)
{
    const struct tree_list *trees = &batch->plan->trees;
    struct lanes posterior = {0}, prior = {0}, weight, likelihood = {0};
    for (size_t tree = 0; tree < trees->count; tree++) {
        weigh_tree(&trees->uses[tree * nodes], nodes, betas, &weight);
        load_likelihoods(&batch->likelihoods[tree * LANES], &likelihood);
        prior.low += weight.low;
        prior.high += weight.high;
        posterior.low += weight.low * likelihood.low;
        posterior.high += weight.high * likelihood.high;
    }
    *(struct lanes *)sums->posterior = posterior;
    *(struct lanes *)sums->prior = prior;
}

/* Adds each tree's scaled posterior and prior weights to the counts of its factors. */
static SIMD_BODY void count_factors(const struct batch *batch, size_t nodes,
                                    const struct lanes *betas, const struct sums *scales,
                                    struct lanes *counts)
{
    const struct tree_list trees = batch->plan->trees;
    const float *likelihoods = batch->likelihoods;
    const struct lanes posterior = *(const struct lanes *)scales->posterior;
    const struct lanes prior = *(const struct lanes *)scales->prior;
    for (size_t tree = 0; tree < trees.count; tree++) {
        const uint16_t *uses = &trees.uses[tree * nodes];
        struct lanes weight, likelihood = {0};
        weigh_tree(uses, nodes, betas, &weight);
        load_likelihoods(&likelihoods[tree * LANES], &likelihood);
        weight.low *= posterior.low * likelihood.low + prior.low;
        weight.high *= posterior.high * likelihood.high + prior.high;
#pragma GCC unroll 8
        for (size_t node = 0; node < nodes; node++) {
            struct lanes *count = &counts[uses[node]];
            count->low += weight.low;
            count->high += weight.high;
        }
    }
}

struct pass_job {
    const struct design *design;
    struct pass pass;
};

/* Totals the batch, and turns each lane's normalisers into the scales of its counts. */
static void total_batch(struct batch *batch, struct pass pass, struct sums *sums)
{
    batch->totals = (struct totals){0};
    for (size_t lane = 0; lane < LANES; lane++) {
        const size_t position = batch->position + lane;
        const bool used =
            lane < batch->count && (position < pass.skip_first || position >= pass.skip_end);
        const bool learns = used && (int)(position % FOLDS) != pass.held_out;
        const double weight = !learns ? 0 : pass.tumour_weights ? pass.tumour_weights[position] : 1;
        if (used) {
            const double log_normaliser = log(sums->prior[lane]);
            const double score =
                batch->log_scales[lane] + log(sums->posterior[lane]) - log_normaliser;
            batch->totals.uniform += batch->uniforms[lane];
            batch->totals.log_likelihood += weight * score;
            batch->totals.held_out += learns ? 0 : score;
            batch->totals.log_normaliser += weight * log_normaliser;
            if (pass.tumour_scores)
                pass.tumour_scores[position] = score;
        }
        sums->posterior[lane] = learns && pass.posterior ? weight / sums->posterior[lane] : 0;
        sums->prior[lane] = learns && pass.prior ? -weight / sums->prior[lane] : 0;
    }
}

static SIMD_BODY void sum_trees(struct batch *batch, size_t nodes, struct pass pass,
                                const double *betas, double *counts)
{
    struct sums sums;
    normalise(batch, nodes, (const struct lanes *)betas, &sums);
    total_batch(batch, pass, &sums);
    if (pass.posterior || pass.prior)
        count_factors(batch, nodes, (const struct lanes *)betas, &sums, (struct lanes *)counts);
}

/* The sizes that take most of the time get loops of their own, unrolled. */
static SIMD_BODY void sum_batch_body(struct batch *batch, struct pass pass, const double *betas,
                                     double *counts)
{
    const size_t nodes = batch->plan->trees.nodes;
    if (nodes == CORE_NODES + 1)
        sum_trees(batch, CORE_NODES + 1, pass, betas, counts);
    else if (nodes == CORE_NODES)
        sum_trees(batch, CORE_NODES, pass, betas, counts);
    else
        sum_trees(batch, nodes, pass, betas, counts);
}
static SIMD_KERNEL(sum_batch,
                   (struct batch * batch, struct pass pass, const double *betas, double *counts),
                   (batch, pass, betas, counts))

/* The counts are the lane's own, with its mutations for genes. */
static clonal_status count_reads(const struct design *design, struct batch *batch, size_t lane,
                                 const double *betas, struct pool *pool)
{
    const struct profile *profile = batch->profiles[lane];
    const struct tree_list *trees = &batch->plan->trees;
    struct likelihoods likelihoods;
    struct theta_grid fresh = {0}, *grid = design->keeps_grids ? &batch->grids[lane] : &fresh;
    double *priors = POOL_ARRAY(pool, double, trees->count);
    clonal_status status = pool_status(pool);
    memset(batch->read_counts[lane], 0, copy_slot(profile->gene_count, false) * sizeof(double));
    for (size_t tree = 0; priors && tree < trees->count; tree++) {
        priors[tree] = 1;
        for (size_t node = 0; node < trees->nodes; node++)
            priors[tree] *= betas[trees->uses[tree * trees->nodes + node] * LANES + lane];
    }
    if (grid->curves)
        theta_grid_mix(grid, design->model);
    else if (status == CLONAL_OK && !profile->given)
        status = theta_grid_init(grid, design->model, profile, trees->nodes, THETA_COMPONENTS,
                                 design->keeps_grids ? &batch->pool : pool);
    if (status == CLONAL_OK)
        status = profile->given
                     ? likelihoods_init(&likelihoods, batch->plan, design->model, profile, pool)
                     : likelihoods_count(&likelihoods, batch->plan, design->model, grid, priors,
                                         batch->read_counts[lane], pool);
    if (status == CLONAL_OK)
        batch_store(batch, lane, design->model->isa, &likelihoods);
    return status;
}

static clonal_status make_room_for_reads(struct design *design)
{
    for (size_t i = 0; i < design->batch_count && !design->batches[i].grids; i++) {
        struct batch *batch = &design->batches[i];
        batch->grids =
            POOL_ARRAY(&design->pool, struct theta_grid, design->keeps_grids ? LANES : 0);
        for (size_t lane = 0; lane < batch->count; lane++)
            batch->read_counts[lane] = POOL_ARRAY(
                &design->pool, double, copy_slot(batch->profiles[lane]->gene_count, false));
    }
    return pool_status(&design->pool);
}

static void total_reads(const struct design *design, double *totals)
{
    const enum isa isa = design->model->isa;
    memset(totals, 0, design->model->slots * sizeof *totals);
    for (const struct batch *batch = design->batches; batch < design->batches + design->batch_count;
         batch++)
        for (size_t lane = 0; lane < batch->count; lane++) {
            const struct profile *profile = batch->profiles[lane];
            const double *counts = batch->read_counts[lane];
            vector_add_scaled(isa, SLOT_GENES, 1, counts, totals);
            for (size_t i = 0; i < profile->gene_count; i++)
                vector_add_scaled(isa, (size_t)2 * COPY_STATES, 1, &counts[copy_slot(i, false)],
                                  &totals[copy_slot((size_t)profile->mutations[i].gene, false)]);
        }
}

static clonal_status pass_batch(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct pass_job *job = context;
    const struct design *design = job->design;
    struct batch *batch = &design->batches[index];
    const size_t factors = batch->plan->trees.factor_count;
    const struct sparse *cells = &design->factors_of_cells;
    const int32_t *numbers = &cells->columns[cells->ends[batch->first_cell] - 1];
    _Alignas(64) double betas[(MAX_EXACT_NODES << (MAX_EXACT_NODES - 1)) * LANES];
    for (size_t factor = 0; factor < factors; factor++)
        for (size_t lane = 0; lane < LANES; lane++)
            betas[factor * LANES + lane] =
                lane < batch->count ? design->factor_values[*numbers++] : 0;
    for (size_t lane = 0; job->pass.read_counts && lane < batch->count; lane++) {
        struct pool pool = {0};
        const clonal_status status = count_reads(design, batch, lane, betas, &pool);
        pool_release(&pool);
        if (status != CLONAL_OK)
            return status;
    }
    double *counts = &design->cell_counts[batch->first_cell];
    memset(counts, 0, factors * LANES * sizeof *counts);
    sum_batch(design->model->isa, batch, job->pass, betas, counts);
    return CLONAL_OK;
}

static SIMD_BODY void exponentiate_body(size_t n, double *values)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++)
        values[i] = exp(clamp(values[i], -MAX_LOG_FACTOR, MAX_LOG_FACTOR));
}
static SIMD_KERNEL(exponentiate, (size_t n, double *values), (n, values))

clonal_status design_pass(struct design *design, struct pass pass, const double *weights,
                          struct totals *totals, double *counts)
{
    const size_t worth = 1 + design->work / WORK_PER_THREAD;
    const size_t threads = worth < design->threads ? worth : design->threads;
    struct pass_job job = {design, pass};
    /* The factors' values are first log beta, then beta, and at last their counts. */
    double *values = design->factor_values;
    clonal_status status = sparse_multiply(&design->terms_of_factors, threads, weights, values);
    if (status == CLONAL_OK && pass.read_counts)
        status = make_room_for_reads(design);
    if (status != CLONAL_OK)
        return status;
    exponentiate(design->model->isa, design->terms_of_factors.rows, values);
    status = parallel_for(pass.read_counts ? design->threads : threads, design->batch_count,
                          pass_batch, &job);
    if (status == CLONAL_OK && pass.read_counts) {
        total_reads(design, pass.read_counts);
        design->tabulated = design->batch_count;
    }
    if (status == CLONAL_OK && counts)
        status = sparse_multiply(&design->cells_of_factors, threads, design->cell_counts, values);
    if (status == CLONAL_OK && counts)
        status = sparse_multiply(&design->factors_of_terms, threads, values, counts);
    *totals = (struct totals){0};
    for (size_t i = 0; i < design->batch_count; i++) {
        const struct totals *part = &design->batches[i].totals;
        totals->log_likelihood += part->log_likelihood;
        totals->log_normaliser += part->log_normaliser;
        totals->held_out += part->held_out;
        totals->uniform += part->uniform;
    }
    return status;
}
