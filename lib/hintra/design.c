#include "hintra/design.h"

#include "base/parallel.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    LANES = 8,                /* Two quads. */
    TUMOUR_OVERHEAD = 100,    /* What a tumour costs besides its trees, in trees. */
    TREES_PER_STEP = 1 << 20, /* Tabulating these takes a few hundredths of a second. */
    THREADED_WORK = 1 << 19   /* A smaller pass is over before threads have paid for themselves. */
};

/* Tumours of one size share their list of trees, so each can take one lane of a vector. */
struct batch {
    const struct plan *plan;
    const struct profile *profiles[LANES];
    size_t count, position;
    size_t first_cell;  /* Cells run [factor][lane]. */
    float *likelihoods; /* At [tree][lane]. */
    double log_scales[LANES], uniform;
    struct totals totals;
};

static size_t core_of(struct selection selection, size_t index)
{
    const size_t nodes = selection.profiles[index].node_count;
    return nodes < selection.core ? nodes : selection.core;
}

size_t selection_tree_count(struct selection selection)
{
    size_t trees = 0;
    for (size_t i = 0; i < selection.count; i += selection.stride)
        trees += plan_tree_count(core_of(selection, i));
    return trees;
}

static clonal_status make_batches(struct design *design, struct selection selection,
                                  struct plan *plans)
{
    design->batches = POOL_ARRAY(&design->pool, struct batch,
                                 selection.count / selection.stride / LANES + MAX_EXACT_NODES + 1);
    struct batch *batch = NULL;
    clonal_status status = pool_status(&design->pool);
    for (size_t i = 0; i < selection.count && status == CLONAL_OK; i += selection.stride) {
        const size_t nodes = core_of(selection, i), trees = plan_tree_count(nodes);
        if (nodes == 0)
            break;
        if (!batch || batch->count == LANES || batch->plan != &plans[nodes]) {
            batch = &design->batches[design->batch_count++];
            batch->plan = &plans[nodes];
            batch->position = design->tumour_count;
            batch->likelihoods = POOL_ARRAY(&design->pool, float, trees *LANES);
            status = batch->likelihoods ? plan_prepare(&plans[nodes], nodes) : CLONAL_ERROR_MEMORY;
        }
        batch->profiles[batch->count++] = &selection.profiles[i];
        design->tumour_count++;
        design->work += trees + TUMOUR_OVERHEAD;
    }
    return status;
}

/* Across tumours, a factor is known by the numbers of two sets: its ancestors and its genes. It
 * is another factor in the core of a larger tumour. */
struct catalogue {
    struct names sets, factors;
};

static clonal_status add_cells(struct design *design, struct batch *batch,
                               struct catalogue *catalogue)
{
    const struct tree_list *trees = &batch->plan->trees;
    int32_t sets[LANES][1 << MAX_EXACT_NODES];
    for (size_t lane = 0; lane < batch->count; lane++)
        for (node_set nodes = 0; nodes < node_bit(trees->nodes); nodes++) {
            const struct gene_set genes = profile_genes(batch->profiles[lane], nodes);
            sets[lane][nodes] = gene_set_intern(&catalogue->sets, &genes);
            if (sets[lane][nodes] < 0)
                return CLONAL_ERROR_MEMORY;
        }
    batch->first_cell = design->factors_of_cells.rows;
    clonal_status status = CLONAL_OK;
    for (size_t cell = 0; cell < trees->factor_count * LANES && status == CLONAL_OK; cell++) {
        const struct factor factor = trees->factors[cell / LANES];
        const size_t lane = cell % LANES;
        if (lane < batch->count) {
            const int32_t key[] = {sets[lane][factor.ancestors], sets[lane][node_bit(factor.node)],
                                   batch->profiles[lane]->node_count > trees->nodes};
            const int32_t number = names_intern(&catalogue->factors, key, sizeof key);
            status =
                number < 0 ? CLONAL_ERROR_MEMORY : sparse_add(&design->factors_of_cells, number);
        }
        if (status == CLONAL_OK)
            status = sparse_end_row(&design->factors_of_cells);
    }
    return status;
}

static clonal_status add_terms(struct design *design, const struct catalogue *catalogue,
                               int32_t factor, struct prior *prior)
{
    int32_t key[3];
    memcpy(key, names_text(&catalogue->factors, factor), sizeof key);
    const struct gene_set ancestors = gene_set_at(&catalogue->sets, key[0]);
    const struct gene_set genes = gene_set_at(&catalogue->sets, key[1]);
    const uint32_t *ends = design->cells_of_factors.ends;
    const struct usage usage = {ends[factor] - (factor ? ends[factor - 1] : 0) > 1, key[2]};
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; i < genes.count && status == CLONAL_OK; i++)
        status =
            prior_add_terms(prior, &ancestors, genes.gene[i], usage, &design->terms_of_factors);
    return status == CLONAL_OK ? sparse_end_row(&design->terms_of_factors) : status;
}

clonal_status design_init(struct design *design, struct selection selection, struct plan *plans,
                          struct prior *prior)
{
    struct catalogue catalogue = {0};
    design->core = selection.core;
    clonal_status status = make_batches(design, selection, plans);
    for (size_t i = 0; i < design->batch_count && status == CLONAL_OK; i++)
        status = add_cells(design, &design->batches[i], &catalogue);
    const size_t factors = catalogue.factors.count;
    if (status == CLONAL_OK)
        status = sparse_transpose(&design->factors_of_cells, factors, &design->cells_of_factors);
    for (size_t factor = 0; factor < factors && status == CLONAL_OK; factor++)
        status = add_terms(design, &catalogue, (int32_t)factor, prior);
    if (status == CLONAL_OK)
        status = sparse_transpose(&design->terms_of_factors, prior->terms.count,
                                  &design->factors_of_terms);
    names_release(&catalogue.sets);
    names_release(&catalogue.factors);
    if (status != CLONAL_OK)
        return status;
    design->factor_values = POOL_ARRAY(&design->pool, double, factors);
    design->cell_counts = POOL_ARRAY(&design->pool, double, design->factors_of_cells.rows);
    return pool_status(&design->pool);
}

void design_release(struct design *design)
{
    sparse_release(&design->factors_of_cells);
    sparse_release(&design->cells_of_factors);
    sparse_release(&design->terms_of_factors);
    sparse_release(&design->factors_of_terms);
    pool_release(&design->pool);
    *design = (struct design){0};
}

void design_set_knobs(struct design *design, const double *knobs)
{
    for (size_t knob = 0; knob < KNOBS; knob++) {
        if (knob >= KNOB_LOSS && knobs[knob] != design->model.knobs[knob])
            design->tabulated = 0;
        design->model.knobs[knob] = knobs[knob];
    }
}

static clonal_status tabulate_batch(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct design *design = context;
    struct batch *batch = &design->batches[design->tabulated + index];
    const size_t trees = batch->plan->trees.count;
    double *likelihoods = memory_zeroed(trees, sizeof *likelihoods);
    clonal_status status = likelihoods ? CLONAL_OK : CLONAL_ERROR_MEMORY;
    batch->uniform = 0;
    for (size_t lane = 0; lane < batch->count && status == CLONAL_OK; lane++) {
        status = plan_likelihoods(batch->plan, &design->model, batch->profiles[lane], likelihoods,
                                  &batch->log_scales[lane]);
        for (size_t tree = 0; tree < trees; tree++)
            batch->likelihoods[tree * LANES + lane] =
                likelihoods[tree] > FLT_MIN ? (float)likelihoods[tree] : 0;
        batch->uniform +=
            batch->log_scales[lane] +
            plan_log_mean(batch->plan, design->model.isa, batch->profiles[lane], likelihoods);
    }
    free(likelihoods);
    return status;
}

clonal_status design_tabulate(struct design *design, size_t end)
{
    if (end <= design->tabulated)
        return CLONAL_OK;
    const clonal_status status =
        parallel_for(design->threads, end - design->tabulated, tabulate_batch, design);
    if (status == CLONAL_OK)
        design->tabulated = end;
    return status;
}

size_t design_next_stop(const struct design *design)
{
    size_t end = design->tabulated;
    for (size_t work = 0; end < design->batch_count && work < TREES_PER_STEP * design->threads;
         end++) {
        const struct batch *batch = &design->batches[end];
        for (size_t lane = 0; lane < batch->count; lane++)
            work += (batch->plan->trees.count + TUMOUR_OVERHEAD) *
                    batch->profiles[lane]->tumour->sample_count;
    }
    return end;
}

void design_transfer(struct design *design, struct archive *archive)
{
    size_t end = design->tabulated;
    archive_size(archive, &end, 0, design->batch_count);
    if (archive->status == CLONAL_OK)
        archive_check(archive, design_tabulate(design, end));
}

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
    batch->totals = (struct totals){.uniform = batch->uniform};
    for (size_t lane = 0; lane < LANES; lane++) {
        const bool used = lane < batch->count;
        const bool learns = used && (int)((batch->position + lane) % FOLDS) != pass.held_out;
        if (used) {
            const double log_normaliser = log(sums->prior[lane]);
            *(learns ? &batch->totals.log_likelihood : &batch->totals.held_out) +=
                batch->log_scales[lane] + log(sums->posterior[lane]) - log_normaliser;
            batch->totals.log_normaliser += learns ? log_normaliser : 0;
        }
        sums->posterior[lane] = learns && pass.posterior ? 1 / sums->posterior[lane] : 0;
        sums->prior[lane] = learns && pass.prior ? -1 / sums->prior[lane] : 0;
    }
}

static SIMD_BODY void sum_trees(struct batch *batch, size_t nodes, struct pass pass,
                                const double *betas, double *counts)
{
    struct sums sums;
    normalise(batch, nodes, (const struct lanes *)betas, &sums);
    total_batch(batch, pass, &sums);
    count_factors(batch, nodes, (const struct lanes *)betas, &sums, (struct lanes *)counts);
}

/* The sizes that take most of the time get loops of their own, unrolled. */
static SIMD_BODY void sum_batch_body(struct batch *batch, struct pass pass, const double *betas,
                                     double *counts)
{
    const size_t nodes = batch->plan->trees.nodes;
    if (nodes == MAX_DEPTH + 1)
        sum_trees(batch, MAX_DEPTH + 1, pass, betas, counts);
    else if (nodes == MAX_DEPTH)
        sum_trees(batch, MAX_DEPTH, pass, betas, counts);
    else
        sum_trees(batch, nodes, pass, betas, counts);
}
static SIMD_KERNEL(sum_batch,
                   (struct batch * batch, struct pass pass, const double *betas, double *counts),
                   (batch, pass, betas, counts))

static clonal_status pass_batch(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct pass_job *job = context;
    const struct design *design = job->design;
    struct batch *batch = &design->batches[index];
    const size_t nodes = batch->plan->trees.nodes, factors = batch->plan->trees.factor_count;
    const struct sparse *cells = &design->factors_of_cells;
    const int32_t *numbers = &cells->columns[cells->ends[batch->first_cell] - 1];
    _Alignas(64) double betas[(MAX_EXACT_NODES << (MAX_EXACT_NODES - 1)) * LANES];
    for (size_t factor = 0; factor < factors; factor++)
        for (size_t lane = 0; lane < LANES; lane++)
            betas[factor * LANES + lane] =
                lane < batch->count ? design->factor_values[*numbers++] : 0;
    /* A node's first factor makes it the trunk. */
    for (size_t lane = 0; lane < batch->count; lane++)
        for (size_t node = 1; batch->profiles[lane]->bare_trunk && node < nodes; node++)
            betas[node * (factors / nodes) * LANES + lane] = 0;
    double *counts = &design->cell_counts[batch->first_cell];
    memset(counts, 0, factors * LANES * sizeof *counts);
    sum_batch(design->model.isa, batch, job->pass, betas, counts);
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
    const size_t threads = design->work < THREADED_WORK ? 1 : design->threads;
    struct pass_job job = {design, pass};
    /* The factors' values are first log beta, then beta, and at last their counts. */
    double *values = design->factor_values;
    clonal_status status = sparse_multiply(&design->terms_of_factors, threads, weights, values);
    if (status != CLONAL_OK)
        return status;
    exponentiate(design->model.isa, design->terms_of_factors.rows, values);
    status = parallel_for(threads, design->batch_count, pass_batch, &job);
    if (status == CLONAL_OK)
        status = sparse_multiply(&design->cells_of_factors, threads, design->cell_counts, values);
    if (status == CLONAL_OK)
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
