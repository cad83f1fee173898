#include "hintra/posterior.h"

#include "hintra/chain.h"
#include "numeric/vector.h"

#include <stdlib.h>
#include <string.h>

enum { DRAWS = CHAINS * DRAWS_PER_CHAIN };

/* The paper's method keeps every factor, and the default those above these probabilities. Draws
 * resolve little below the second. */
static const double LEAST_SUMMED = 1e-7, LEAST_SAMPLED = 0.005;

/* The reported tree is at least this probable, beside the likeliest, so that it fits the reads. */
static const double LEAST_REPORTED = 0.01;

/* Trees with their posterior probabilities. */
struct belief {
    const struct tree_list *trees;
    const double *weights;
    bool paper;
};

static clonal_status allocate(struct posterior *posterior, size_t nodes, size_t factors)
{
    const size_t reals = nodes * (nodes + 1) + nodes * nodes;
    posterior->edges = memory_zeroed(reals * sizeof(double) + factors * sizeof *posterior->factors +
                                         (1 + RANKED_TREES) * nodes,
                                     1);
    if (!posterior->edges)
        return CLONAL_ERROR_MEMORY;
    posterior->before = posterior->edges + nodes * (nodes + 1);
    posterior->factors = (struct likely_factor *)(posterior->edges + reals);
    posterior->parents = (int8_t *)(posterior->factors + factors);
    return CLONAL_OK;
}

static clonal_status keep_factors(struct posterior *posterior, const struct belief *belief,
                                  struct pool *pool)
{
    const struct tree_list *trees = belief->trees;
    const size_t n = trees->nodes;
    const double least = belief->paper ? -1 : posterior->sampled ? LEAST_SAMPLED : LEAST_SUMMED;
    double *probabilities = POOL_ARRAY(pool, double, trees->factor_count);
    if (!probabilities)
        return CLONAL_ERROR_MEMORY;
    for (size_t tree = 0; tree < trees->count; tree++)
        for (size_t node = 0; node < n; node++)
            probabilities[trees->uses[tree * n + node]] += belief->weights[tree];
    size_t kept = 0;
    for (size_t i = 0; i < trees->factor_count; i++)
        kept += probabilities[i] > least;
    const clonal_status status = allocate(posterior, n, kept);
    for (size_t i = 0; status == CLONAL_OK && i < trees->factor_count; i++) {
        const struct factor factor = trees->factors[i];
        for (node_set rest = factor.ancestors; rest; rest &= rest - 1)
            posterior->before[factor.node * n + __builtin_ctz(rest)] += probabilities[i];
        if (probabilities[i] > least)
            posterior->factors[posterior->factor_count++] =
                (struct likely_factor){factor, probabilities[i]};
    }
    return status;
}

static void rank_trees(struct posterior *posterior, const struct belief *belief)
{
    const size_t n = belief->trees->nodes;
    size_t ranked[RANKED_TREES + 1] = {0}, count = 0;
    for (size_t tree = 0; tree < belief->trees->count; tree++) {
        size_t at = count;
        for (; at > 0 && belief->weights[ranked[at - 1]] < belief->weights[tree]; at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = tree;
        count += count < RANKED_TREES;
    }
    posterior->ranked_count = count;
    for (size_t rank = 0; rank < count; rank++) {
        posterior->ranked_probabilities[rank] = belief->weights[ranked[rank]];
        memcpy(&posterior->parents[(1 + rank) * n], &belief->trees->parents[ranked[rank] * n], n);
    }
}

/* The paper reports the likeliest tree (equation 11). The default takes, of the likely ones, that
 * with the most right edges on average. */
static void choose_tree(struct posterior *posterior, const struct belief *belief)
{
    const size_t n = belief->trees->nodes;
    const int8_t *best = &posterior->parents[n];
    double best_score = 0;
    for (size_t tree = 0; !belief->paper && tree < belief->trees->count; tree++) {
        if (belief->weights[tree] < LEAST_REPORTED * posterior->ranked_probabilities[0])
            continue;
        const int8_t *parents = &belief->trees->parents[tree * n];
        double score = 0;
        for (size_t node = 0; node < n; node++)
            score += posterior_edge(posterior, n, node, parents[node]);
        if (score > best_score) {
            best_score = score;
            best = parents;
        }
    }
    memcpy(posterior->parents, best, n);
}

static clonal_status summarise(struct posterior *posterior, const struct belief *belief,
                               const struct profile *profile, const struct read_model *model,
                               struct pool *pool)
{
    const struct tree_list *trees = belief->trees;
    const size_t n = trees->nodes;
    const clonal_status status = keep_factors(posterior, belief, pool);
    if (status != CLONAL_OK)
        return status;
    for (size_t tree = 0; tree < trees->count; tree++)
        for (size_t node = 0; node < n; node++)
            posterior->edges[node * (n + 1) + (size_t)(trees->parents[tree * n + node] + 1)] +=
                belief->weights[tree];
    rank_trees(posterior, belief);
    choose_tree(posterior, belief);
    /* With one sample, the chain in order of cell fraction always fits. */
    if (profile->tumour->sample_count == 1)
        return CLONAL_OK;
    return tree_conflicts(profile, model, posterior->parents, &posterior->conflicts);
}

/* Multiplies each tree's likelihood by its prior, and returns the prior's normaliser. */
static double apply_prior(const struct local_prior *prior, enum isa isa,
                          const struct tree_list *trees, double *weights)
{
    double betas[MAX_EXACT_NODES << (MAX_EXACT_NODES - 1)], normaliser = 0;
    for (size_t i = 0; i < trees->factor_count; i++)
        betas[i] = local_prior_log_factor(prior, trees->factors[i]);
    vector_exp(isa, trees->factor_count, betas, 0, betas);
    for (size_t tree = 0; tree < trees->count; tree++) {
        double product = 1;
        for (size_t node = 0; node < trees->nodes; node++)
            product *= betas[trees->uses[tree * trees->nodes + node]];
        weights[tree] *= product;
        normaliser += product;
    }
    return normaliser;
}

clonal_status posterior_sum(struct posterior *posterior, const struct local_prior *prior,
                            const struct read_model *model, const struct plan *plan)
{
    const size_t count = plan->trees.count;
    struct pool pool = {0};
    double *weights = POOL_ARRAY(&pool, double, count), log_scale = 0;
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        status = plan_likelihoods(plan, model, prior->profile, weights, &log_scale);
    if (status == CLONAL_OK) {
        posterior->uniform = log_scale + plan_log_mean(plan, model->isa, prior->profile, weights);
        const double normaliser = apply_prior(prior, model->isa, &plan->trees, weights);
        const double total = vector_sum(model->isa, count, weights);
        posterior->log_likelihood = log_scale + log(total) - log(normaliser);
        vector_scale(model->isa, count, 1 / total, weights);
        const struct belief belief = {&plan->trees, weights, model->paper};
        status = summarise(posterior, &belief, prior->profile, model, &pool);
    }
    pool_release(&pool);
    return status;
}

static clonal_status add_tree(struct tree_list *trees, struct names *factors, const int8_t *parents)
{
    const size_t n = trees->nodes;
    memcpy(&trees->parents[trees->count * n], parents, n);
    for (size_t node = 0; node < n; node++) {
        const struct factor factor = {tree_ancestors(parents, node), (int32_t)node};
        const int32_t number = names_intern(factors, &factor, sizeof factor);
        if (number < 0)
            return CLONAL_ERROR_MEMORY;
        trees->factors[number] = factor;
        trees->uses[trees->count * n + node] = (uint16_t)number;
    }
    trees->count++;
    trees->factor_count = factors->count;
    return CLONAL_OK;
}

/* Lists the distinct trees among the draws, with their frequencies. */
static clonal_status list_draws(struct tree_list *trees, const int8_t *draws, double *weights)
{
    _Static_assert(DRAWS * MAX_GENES <= UINT16_MAX, "every factor's number must fit");
    struct names seen = {0}, factors = {0};
    clonal_status status = CLONAL_OK;
    for (size_t draw = 0; draw < DRAWS && status == CLONAL_OK; draw++) {
        const int8_t *parents = &draws[draw * trees->nodes];
        const int32_t tree = names_intern(&seen, parents, trees->nodes);
        if (tree < 0)
            status = CLONAL_ERROR_MEMORY;
        else if ((size_t)tree == trees->count)
            status = add_tree(trees, &factors, parents);
        if (status == CLONAL_OK)
            weights[tree] += 1.0 / DRAWS;
    }
    names_release(&seen);
    names_release(&factors);
    return status;
}

/* The chains are independent, so their spread includes any failure to mix. */
static double edge_error(const struct posterior *posterior, size_t nodes, size_t node,
                         const int8_t *draws)
{
    const int8_t parent = posterior->parents[node];
    double squares = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        double deviation = -posterior_edge(posterior, nodes, node, parent);
        for (size_t draw = chain * DRAWS_PER_CHAIN; draw < (chain + 1) * DRAWS_PER_CHAIN; draw++)
            deviation += (double)(draws[draw * nodes + node] == parent) / DRAWS_PER_CHAIN;
        squares += deviation * deviation;
    }
    return sqrt(squares / (CHAINS * (CHAINS - 1)));
}

clonal_status posterior_count(struct posterior *posterior, const struct profile *profile,
                              const struct read_model *model, const int8_t *draws)
{
    const size_t nodes = profile->node_count;
    struct pool pool = {0};
    struct tree_list trees;
    *posterior = (struct posterior){.sampled = true, .log_likelihood = NAN, .uniform = NAN};
    double *weights = POOL_ARRAY(&pool, double, DRAWS);
    clonal_status status = tree_list_init(&trees, nodes, DRAWS, DRAWS * nodes, &pool);
    if (status == CLONAL_OK)
        status = list_draws(&trees, draws, weights);
    if (status == CLONAL_OK)
        status = summarise(posterior, &(struct belief){&trees, weights, model->paper}, profile,
                           model, &pool);
    for (size_t node = 0; node < nodes && status == CLONAL_OK; node++)
        posterior->error = greater(posterior->error, edge_error(posterior, nodes, node, draws));
    pool_release(&pool);
    return status;
}

void posterior_release(struct posterior *posterior)
{
    free(posterior->edges);
    *posterior = (struct posterior){0};
}
