#include "hintra/posterior.h"

#include "hintra/chain.h"
#include "numeric/vector.h"

#include <stdlib.h>
#include <string.h>

enum { DRAWS = CHAINS * DRAWS_PER_CHAIN };

/* The paper's method keeps every factor, and the default those above these probabilities. Draws
 * resolve little below the second. */
static const double LEAST_SUMMED = 1e-7, LEAST_SAMPLED = 0.005;
static const double LEAST_TIED = 1e-9; /* Of one way to tie one tree. */

/* The reported tree is at least this probable, beside the likeliest, so that it fits the reads. */
static const double LEAST_REPORTED = 0.01;

/* Trees with their posterior probabilities. */
struct distribution {
    const struct tree_list *trees;
    const double *weights;
    bool paper;
};

static clonal_status allocate(struct tree_posterior *posterior, size_t nodes, size_t factors)
{
    const size_t reals = nodes * (nodes + 1) + 2 * nodes * nodes + nodes;
    posterior->edges = memory_zeroed(reals * sizeof(double) + factors * sizeof *posterior->factors +
                                         (1 + RANKED_TREES) * nodes,
                                     1);
    if (!posterior->edges)
        return CLONAL_ERROR_MEMORY;
    posterior->before = posterior->edges + nodes * (nodes + 1);
    posterior->same = posterior->before + nodes * nodes;
    posterior->trunk = posterior->same + nodes * nodes;
    posterior->factors = (struct likely_factor *)(posterior->edges + reals);
    posterior->parents = (int8_t *)(posterior->factors + factors);
    return CLONAL_OK;
}

static clonal_status keep_factors(struct tree_posterior *posterior, const struct distribution *over,
                                  struct pool *pool)
{
    const struct tree_list *trees = over->trees;
    const size_t n = trees->nodes;
    const double least = over->paper ? -1 : posterior->sampled ? LEAST_SAMPLED : LEAST_SUMMED;
    double *probabilities = POOL_ARRAY(pool, double, trees->factor_count);
    if (!probabilities)
        return CLONAL_ERROR_MEMORY;
    for (size_t tree = 0; tree < trees->count; tree++)
        for (size_t node = 0; node < n; node++)
            probabilities[trees->uses[tree * n + node]] += over->weights[tree];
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

/* Trees that differ only by rounding go in a fixed order. */
static bool outranks(const struct distribution *over, size_t tree, size_t other)
{
    const double weight = over->weights[tree], bar = over->weights[other], rounding = 1e-12;
    const size_t n = over->trees->nodes;
    if (fabs(weight - bar) >= rounding * bar)
        return weight > bar;
    return forest_compare(&over->trees->parents[tree * n], &over->trees->parents[other * n],
                          node_bit(n) - 1) < 0;
}

static void rank_trees(struct tree_posterior *posterior, const struct distribution *over)
{
    const size_t n = over->trees->nodes;
    size_t ranked[RANKED_TREES + 1] = {0}, count = 0;
    for (size_t tree = 0; tree < over->trees->count; tree++) {
        size_t at = count;
        for (; at > 0 && outranks(over, tree, ranked[at - 1]); at--)
            ranked[at] = ranked[at - 1];
        ranked[at] = tree;
        count += count < RANKED_TREES;
    }
    posterior->ranked_count = count;
    for (size_t rank = 0; rank < count; rank++) {
        posterior->ranked_probabilities[rank] = over->weights[ranked[rank]];
        memcpy(&posterior->parents[(1 + rank) * n], &over->trees->parents[ranked[rank] * n], n);
    }
}

/* The paper reports the likeliest tree (equation 11). The default takes, of the likely ones, that
 * with the most right edges on average. */
static void choose_tree(struct tree_posterior *posterior, const struct distribution *over)
{
    const size_t n = over->trees->nodes;
    const int8_t *best = &posterior->parents[n];
    double best_score = 0;
    for (size_t tree = 0; !over->paper && tree < over->trees->count; tree++) {
        if (over->weights[tree] < LEAST_REPORTED * posterior->ranked_probabilities[0])
            continue;
        const int8_t *parents = &over->trees->parents[tree * n];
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

static clonal_status summarise(struct tree_posterior *posterior, const struct distribution *over,
                               const struct profile *profile, const struct read_model *model,
                               struct pool *pool)
{
    const struct tree_list *trees = over->trees;
    const size_t n = trees->nodes;
    const clonal_status status = keep_factors(posterior, over, pool);
    if (status != CLONAL_OK)
        return status;
    for (size_t tree = 0; tree < trees->count; tree++)
        for (size_t node = 0; node < n; node++)
            posterior->edges[node * (n + 1) + (size_t)(trees->parents[tree * n + node] + 1)] +=
                over->weights[tree];
    rank_trees(posterior, over);
    choose_tree(posterior, over);
    /* With one sample, the chain in order of cell fraction always fits. */
    if (profile->tumour->sample_count == 1 || profile->given)
        return CLONAL_OK;
    return tree_conflicts(profile, model, posterior->parents, &posterior->conflicts);
}

/* Moves one tree's tied pairs from `before` to `same`, and counts the nodes of its trunk. */
static void add_ties(struct tree_posterior *posterior, size_t n, const int8_t *parents,
                     node_set ties, double weight)
{
    size_t roots = 0, root = 0;
    for (size_t node = 0; node < n; node++) {
        roots += parents[node] == GERMLINE;
        root = parents[node] == GERMLINE ? node : root;
    }
    posterior->trunk[root] += roots == 1 ? weight : 0;
    for (node_set rest = ties; rest; rest &= rest - 1) {
        const size_t node = (size_t)__builtin_ctz(rest);
        size_t above = node;
        while (ties & node_bit(above)) {
            above = (size_t)parents[above];
            posterior->before[node * n + above] =
                greater(posterior->before[node * n + above] - weight, 0);
            posterior->same[node * n + above] += weight;
            posterior->same[above * n + node] += weight;
        }
        posterior->trunk[node] += roots == 1 && above == root ? weight : 0;
    }
}

/* Gives each tree its prior weight, and returns their sum. */
static double weigh_trees(const struct local_prior *prior, enum isa isa,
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
        weights[tree] = product;
        normaliser += product;
    }
    return normaliser;
}

static clonal_status sum_trees(struct tree_posterior *posterior, const struct local_prior *prior,
                               const struct read_model *model, const struct plan *plan,
                               struct pool *pool)
{
    const struct tree_list *trees = &plan->trees;
    struct likelihoods likelihoods;
    double *priors = POOL_ARRAY(pool, double, trees->count);
    clonal_status status = likelihoods_init(&likelihoods, plan, model, prior->profile, pool);
    if (status != CLONAL_OK)
        return status;
    const double normaliser = weigh_trees(prior, model->isa, trees, priors);
    const double total = vector_dot(model->isa, trees->count, priors, likelihoods.trees);
    posterior->uniform = likelihoods_log_mean(&likelihoods, plan, model->isa);
    posterior->log_likelihood = likelihoods.log_scale + log(total) - log(normaliser);
    vector_scale(model->isa, trees->count, 1 / total, priors);
    for (size_t tree = 0; tree < trees->count; tree++)
        likelihoods.trees[tree] *= priors[tree];
    const struct distribution over = {trees, likelihoods.trees, model->paper};
    status = summarise(posterior, &over, prior->profile, model, pool);
    for (size_t i = 0; status == CLONAL_OK && plan->tyings && i < plan->value_count; i++) {
        const struct tying tying = plan->tyings[i];
        const double weight = likelihoods.values[i] * priors[tying.tree];
        if (weight > LEAST_TIED)
            add_ties(posterior, trees->nodes, &trees->parents[tying.tree * trees->nodes],
                     tying.ties, weight);
    }
    /* The paper's trees have no ties, and one root. */
    for (size_t node = 0; status == CLONAL_OK && !plan->tyings && node < trees->nodes; node++)
        posterior->trunk[node] = posterior_edge(posterior, trees->nodes, node, GERMLINE);
    return status;
}

clonal_status posterior_sum(struct tree_posterior *posterior, const struct local_prior *prior,
                            const struct read_model *model, const struct plan *plan)
{
    struct pool pool = {0};
    const clonal_status status = sum_trees(posterior, prior, model, plan, &pool);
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

/* Lists the distinct trees, whatever their ties, and adds up their weights. */
static clonal_status list_distinct(struct tree_list *trees, const struct weighted_tree *listed,
                                   size_t count, double *weights)
{
    _Static_assert(DRAWS * MAX_GENES <= UINT16_MAX, "every factor's number must fit");
    _Static_assert((int)MAX_GIVEN_TREES <= DRAWS, "and so must those of given trees");
    struct names seen = {0}, factors = {0};
    clonal_status status = CLONAL_OK;
    for (size_t i = 0; i < count && status == CLONAL_OK; i++) {
        const int32_t tree = names_intern(&seen, listed[i].parents, trees->nodes);
        if (tree < 0)
            status = CLONAL_ERROR_MEMORY;
        else if ((size_t)tree == trees->count)
            status = add_tree(trees, &factors, listed[i].parents);
        if (status == CLONAL_OK)
            weights[tree] += listed[i].weight;
    }
    names_release(&seen);
    names_release(&factors);
    return status;
}

static clonal_status summarise_list(struct tree_posterior *posterior, const struct profile *profile,
                                    const struct read_model *model,
                                    const struct weighted_tree *listed, size_t count)
{
    const size_t nodes = profile->node_count;
    struct pool pool = {0};
    struct tree_list trees;
    posterior->log_likelihood = posterior->uniform = NAN;
    double *weights = POOL_ARRAY(&pool, double, count);
    clonal_status status = tree_list_init(&trees, nodes, count, count * nodes, &pool);
    if (status == CLONAL_OK)
        status = list_distinct(&trees, listed, count, weights);
    if (status == CLONAL_OK)
        status = summarise(posterior, &(struct distribution){&trees, weights, false}, profile,
                           model, &pool);
    for (size_t i = 0; i < count && status == CLONAL_OK; i++)
        add_ties(posterior, nodes, listed[i].parents, listed[i].ties, listed[i].weight);
    pool_release(&pool);
    return status;
}

/* The chains are independent, so their spread includes any failure to mix. */
static double edge_error(const struct tree_posterior *posterior, size_t nodes, size_t node,
                         const struct weighted_tree *draws)
{
    const int8_t parent = posterior->parents[node];
    double squares = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        double deviation = -posterior_edge(posterior, nodes, node, parent);
        for (size_t draw = chain * DRAWS_PER_CHAIN; draw < (chain + 1) * DRAWS_PER_CHAIN; draw++)
            deviation += (double)(draws[draw].parents[node] == parent) / DRAWS_PER_CHAIN;
        squares += deviation * deviation;
    }
    return sqrt(squares / (CHAINS * (CHAINS - 1)));
}

clonal_status posterior_count(struct tree_posterior *posterior, const struct profile *profile,
                              const struct read_model *model, struct weighted_tree *draws)
{
    const size_t nodes = profile->node_count;
    *posterior = (struct tree_posterior){.sampled = true};
    for (size_t draw = 0; draw < DRAWS; draw++)
        draws[draw].weight = 1.0 / DRAWS;
    const clonal_status status = summarise_list(posterior, profile, model, draws, DRAWS);
    for (size_t node = 0; node < nodes && status == CLONAL_OK; node++)
        posterior->error = greater(posterior->error, edge_error(posterior, nodes, node, draws));
    return status;
}

clonal_status posterior_weigh(struct tree_posterior *posterior, const struct local_prior *prior,
                              const struct read_model *model)
{
    const struct profile *profile = prior->profile;
    struct pool pool = {0};
    struct weighted_tree *trees =
        pool_copy(&pool, profile->given, profile->given_count, sizeof *trees);
    double *weights = POOL_ARRAY(&pool, double, profile->given_count);
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK) {
        local_prior_weigh_given(prior, model->isa, weights);
        for (size_t i = 0; i < profile->given_count; i++)
            trees[i].weight = weights[i];
        status = summarise_list(posterior, profile, model, trees, profile->given_count);
    }
    pool_release(&pool);
    return status;
}

void posterior_release(struct tree_posterior *posterior)
{
    free(posterior->edges);
    *posterior = (struct tree_posterior){0};
}
