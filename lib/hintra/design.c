#include "hintra/design.h"

#include "base/parallel.h"
#include "numeric/vector.h"

#include <float.h>
#include <string.h>

enum {
    TUMOUR_OVERHEAD = 100,    /* What a tumour costs besides its trees, in trees. */
    VALUES_PER_STEP = 1 << 20 /* Tabulating these takes a few hundredths of a second. */
};

static size_t core_of(struct selection selection, size_t index)
{
    const size_t nodes = selection.profiles[index].node_count;
    return nodes < selection.core ? nodes : selection.core;
}

size_t selection_tree_count(struct selection selection, bool paper)
{
    size_t trees = 0;
    for (size_t i = 0; i < selection.count; i += selection.stride)
        trees += plan_tree_count(core_of(selection, i), paper);
    return trees;
}

static clonal_status make_batches(struct design *design, struct selection selection,
                                  struct plan *plans)
{
    design->batches = POOL_ARRAY(&design->pool, struct batch,
                                 selection.count / selection.stride / LANES + MAX_EXACT_NODES + 1);
    const bool paper = design->model->paper;
    struct batch *batch = NULL;
    clonal_status status = pool_status(&design->pool);
    for (size_t i = 0; i < selection.count && status == CLONAL_OK; i += selection.stride) {
        const size_t nodes = core_of(selection, i), trees = plan_tree_count(nodes, paper);
        if (nodes == 0)
            break;
        if (!batch || batch->count == LANES || batch->plan != &plans[nodes]) {
            batch = &design->batches[design->batch_count++];
            batch->plan = &plans[nodes];
            batch->position = design->tumour_count;
            batch->likelihoods = POOL_ARRAY(&design->pool, float, trees *LANES);
            status = batch->likelihoods ? plan_prepare(&plans[nodes], nodes, paper)
                                        : CLONAL_ERROR_MEMORY;
        }
        batch->profiles[batch->count++] = &selection.profiles[i];
        design->tumour_count++;
        design->work += trees + TUMOUR_OVERHEAD;
    }
    return status;
}

/* Across tumours, a factor is known by the numbers of two sets: its ancestors and its genes. It
 * is another factor in the core of a larger tumour. */
struct factor_index {
    struct names sets, factors;
};

static clonal_status add_cells(struct design *design, struct batch *batch,
                               struct factor_index *index)
{
    const struct tree_list *trees = &batch->plan->trees;
    int32_t sets[LANES][1 << MAX_EXACT_NODES];
    for (size_t lane = 0; lane < batch->count; lane++)
        for (node_set nodes = 0; nodes < node_bit(trees->nodes); nodes++) {
            const struct gene_set genes = profile_genes(batch->profiles[lane], nodes);
            sets[lane][nodes] = gene_set_intern(&index->sets, &genes);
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
            const int32_t number = names_intern(&index->factors, key, sizeof key);
            status =
                number < 0 ? CLONAL_ERROR_MEMORY : sparse_add(&design->factors_of_cells, number);
        }
        if (status == CLONAL_OK)
            status = sparse_end_row(&design->factors_of_cells);
    }
    return status;
}

static clonal_status add_terms(struct design *design, const struct factor_index *index,
                               int32_t factor, struct prior *prior)
{
    int32_t key[3];
    memcpy(key, names_text(&index->factors, factor), sizeof key);
    const struct gene_set ancestors = gene_set_at(&index->sets, key[0]);
    const struct gene_set genes = gene_set_at(&index->sets, key[1]);
    const uint32_t *ends = design->cells_of_factors.ends;
    const struct usage usage = {ends[factor] - (factor ? ends[factor - 1] : 0) > 1, key[2], false};
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; i < genes.count && status == CLONAL_OK; i++)
        status =
            prior_add_terms(prior, &ancestors, genes.gene[i], usage, &design->terms_of_factors);
    return status == CLONAL_OK ? sparse_end_row(&design->terms_of_factors) : status;
}

clonal_status design_init(struct design *design, struct selection selection, struct plan *plans,
                          struct prior *prior)
{
    struct factor_index index = {0};
    design->core = selection.core;
    clonal_status status = make_batches(design, selection, plans);
    for (size_t i = 0; i < design->batch_count && status == CLONAL_OK; i++)
        status = add_cells(design, &design->batches[i], &index);
    const size_t factors = index.factors.count;
    if (status == CLONAL_OK)
        status = sparse_transpose(&design->factors_of_cells, factors, &design->cells_of_factors);
    for (size_t factor = 0; factor < factors && status == CLONAL_OK; factor++)
        status = add_terms(design, &index, (int32_t)factor, prior);
    if (status == CLONAL_OK)
        status = sparse_transpose(&design->terms_of_factors, prior->terms.count,
                                  &design->factors_of_terms);
    names_release(&index.sets);
    names_release(&index.factors);
    if (status != CLONAL_OK)
        return status;
    prior->tumours = design->tumour_count;
    design->term_count = prior->terms.count;
    design->factor_values = POOL_ARRAY(&design->pool, double, factors);
    design->cell_counts = POOL_ARRAY(&design->pool, double, design->factors_of_cells.rows);
    return pool_status(&design->pool);
}

void design_release(struct design *design)
{
    for (size_t i = 0; i < design->batch_count; i++)
        pool_release(&design->batches[i].pool);
    sparse_release(&design->factors_of_cells);
    sparse_release(&design->cells_of_factors);
    sparse_release(&design->terms_of_factors);
    sparse_release(&design->factors_of_terms);
    pool_release(&design->pool);
    *design = (struct design){0};
}

void batch_store(struct batch *batch, size_t lane, enum isa isa,
                 const struct likelihoods *likelihoods)
{
    const size_t trees = batch->plan->trees.count;
    const double peak = vector_max(isa, trees, likelihoods->trees), scale = 1 / peak;
    for (size_t tree = 0; tree < trees; tree++) {
        const double value = scale * likelihoods->trees[tree];
        batch->likelihoods[tree * LANES + lane] = value > FLT_MIN ? (float)value : 0;
    }
    batch->log_scales[lane] = likelihoods->log_scale + log(peak);
    batch->uniforms[lane] = likelihoods_log_mean(likelihoods, batch->plan, isa);
}

static clonal_status tabulate_batch(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct design *design = context;
    struct batch *batch = &design->batches[design->tabulated + index];
    clonal_status status = CLONAL_OK;
    for (size_t lane = 0; lane < batch->count && status == CLONAL_OK; lane++) {
        struct pool pool = {0};
        struct likelihoods likelihoods;
        status = likelihoods_init(&likelihoods, batch->plan, design->model, batch->profiles[lane],
                                  &pool);
        if (status == CLONAL_OK)
            batch_store(batch, lane, design->model->isa, &likelihoods);
        pool_release(&pool);
    }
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
    for (size_t work = 0; end < design->batch_count && work < VALUES_PER_STEP * design->threads;
         end++) {
        const struct batch *batch = &design->batches[end];
        for (size_t lane = 0; lane < batch->count; lane++)
            work += (batch->plan->value_count + (design->model->paper ? 1 : 10) * TUMOUR_OVERHEAD) *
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
