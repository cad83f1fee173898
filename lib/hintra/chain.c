#include "hintra/chain.h"

#include <string.h>

enum {
    MOVES_PER_NODE = 4, /* Between draws. */
    WARM_UP_DRAWS = 64, /* Discarded. The likelihood is phased in over the first half. */
    MEMO_BITS = 12,     /* The memos then fit a second-level cache. */
    NEAR = 3            /* Nodes this close in cell fraction are the likely ones to swap. */
};

/* Of the likelihood, were each node free to take its best fraction: about four SDs out. */
static const double CONFLICT = 1e-4;

struct state {
    int8_t parents[MAX_GENES];
    node_set children[MAX_GENES], ancestors[MAX_GENES];
    double log_factors[MAX_GENES];
    node_set sides; /* Which of its two curves each node's subtree is in. */
    size_t trunk;
    double log_likelihood, log_prior;
};

/* A chain comes back to the same factors again and again, and looking one up is slow. */
struct memo {
    uint64_t key; /* Zero if unused. */
    double log_factor;
};

struct chain {
    struct pool pool;
    struct theta_grid grid;
    enum isa isa;
    double *subtrees; /* Curves at [node][side][sample]. */
    double *forests;  /* Two, as scratch. */
    struct state state;
    const struct local_prior *prior;
    struct memo *memos;
};

static SIMD_BODY double *subtree_curve(const struct chain *chain, const struct state *state,
                                       size_t node, size_t sample)
{
    const size_t side = state->sides >> node & 1;
    return chain->subtrees +
           ((2 * node + side) * chain->grid.samples + sample) * curve_stride(chain->grid.points);
}

/* f_v, from its children's. */
static SIMD_BODY void grow_subtree_body(const struct chain *chain, const struct state *state,
                                        size_t node)
{
    const struct theta_grid *grid = &chain->grid;
    for (size_t sample = 0; sample < grid->samples; sample++) {
        const double *forest = theta_curve(grid, sample, CURVE_OWN);
        size_t turn = 0;
        for (node_set rest = state->children[node]; rest; rest &= rest - 1, turn ^= 1) {
            double *grown = chain->forests + turn * curve_stride(grid->points);
            curve_convolve(grid->points, subtree_curve(chain, state, __builtin_ctz(rest), sample),
                           forest, grown);
            forest = grown;
        }
        curve_multiply(grid->points, theta_curve(grid, sample, CURVE_NODES + node), forest,
                       subtree_curve(chain, state, node, sample));
    }
}
static SIMD_KERNEL(grow_subtree,
                   (const struct chain *chain, const struct state *state, size_t node),
                   (chain, state, node))

/* Brings a subtree's curves up to date, sparing the current state's. Returns whether it changed. */
static bool refresh_subtree(const struct chain *chain, struct state *next, size_t node)
{
    bool changed = next->children[node] != chain->state.children[node];
    for (node_set rest = next->children[node]; rest; rest &= rest - 1)
        changed |= refresh_subtree(chain, next, __builtin_ctz(rest));
    if (changed) {
        next->sides ^= node_bit(node);
        grow_subtree(chain->isa, chain, next, node);
    }
    return changed;
}

static void refresh_likelihood(const struct chain *chain, struct state *next)
{
    memset(next->children, 0, sizeof next->children);
    for (size_t node = 0; node < chain->grid.nodes; node++) {
        if (next->parents[node] == GERMLINE)
            next->trunk = node;
        else
            next->children[next->parents[node]] |= node_bit(node);
    }
    refresh_subtree(chain, next, next->trunk);
    next->log_likelihood = 0;
    for (size_t sample = 0; sample < chain->grid.samples; sample++)
        next->log_likelihood +=
            log(curve_dot(chain->grid.points, theta_curve(&chain->grid, sample, CURVE_ROOT),
                          subtree_curve(chain, next, next->trunk, sample)));
}

static double recall_factor(const struct chain *chain, size_t node, node_set ancestors)
{
    const uint64_t key = (uint64_t)(node + 1) << 32 | ancestors;
    struct memo *memo = &chain->memos[key * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS)];
    if (memo->key != key)
        *memo = (struct memo){
            key, local_prior_log_factor(chain->prior, (struct factor){ancestors, (int32_t)node})};
    return memo->log_factor;
}

/* Returns the subtree's part of the log prior. */
static double refresh_prior(const struct chain *chain, struct state *next, size_t node,
                            node_set ancestors)
{
    if (next->ancestors[node] != ancestors)
        next->log_factors[node] = recall_factor(chain, node, ancestors);
    next->ancestors[node] = ancestors;
    double sum = next->log_factors[node];
    for (node_set rest = next->children[node]; rest; rest &= rest - 1)
        sum += refresh_prior(chain, next, __builtin_ctz(rest), ancestors | node_bit(node));
    return sum;
}

/* Starts at a tree, with its likelihood but not its prior. Release the pool even on failure. */
static clonal_status chain_init(struct chain *chain, const struct profile *profile,
                                const struct read_model *model, const int8_t *parents)
{
    const size_t nodes = profile->node_count;
    *chain = (struct chain){.isa = model->isa};
    const clonal_status status =
        theta_grid_init(&chain->grid, model, profile, nodes, false, &chain->pool);
    if (status != CLONAL_OK)
        return status;
    chain->subtrees =
        curves_take(&chain->pool, 2 * nodes * chain->grid.samples, chain->grid.points);
    chain->forests = curves_take(&chain->pool, 2, chain->grid.points);
    if (chain->pool.failed)
        return CLONAL_ERROR_MEMORY;
    /* Sets that no node can have, so that everything counts as changed. */
    memset(chain->state.children, 0xff, sizeof chain->state.children);
    memset(chain->state.ancestors, 0xff, sizeof chain->state.ancestors);
    struct state first = chain->state;
    memcpy(first.parents, parents, nodes);
    refresh_likelihood(chain, &first);
    chain->state = first;
    return CLONAL_OK;
}

/* Each move edits the parents, and returns the Hastings ratio, or zero if it does not apply. */
static double regraft(struct state *next, size_t node, size_t target)
{
    if (next->ancestors[target] & node_bit(node) || next->parents[node] == (int8_t)target)
        return 0;
    next->parents[node] = (int8_t)target;
    return 1;
}

static double swap(struct state *next, size_t nodes, size_t a, size_t b)
{
    const int8_t above_a = next->parents[a];
    next->parents[a] = next->parents[b];
    next->parents[b] = above_a;
    for (int8_t *parent = next->parents; parent < next->parents + nodes; parent++)
        if (*parent == (int8_t)a || *parent == (int8_t)b)
            *parent = (int8_t)(a + b - (size_t)*parent);
    return 1;
}

/* Takes a node out, leaving its children to its parent, and puts it beneath the target, whose
 * children it adopts on the toss of a coin. Beneath the germline it must adopt the trunk. */
static double splice(struct state *next, size_t nodes, size_t node, int8_t target, uint64_t coins)
{
    const int8_t source = next->parents[node];
    if (source == GERMLINE && __builtin_popcount(next->children[node]) != 1)
        return 0;
    double ratio = 1;
    for (size_t other = 0; other < nodes; other++) {
        int8_t *parent = &next->parents[other];
        if (other == node)
            continue;
        if (*parent == (int8_t)node)
            *parent = source;
        if (*parent == source && source != GERMLINE)
            ratio /= 2;
        if (*parent == target && target != GERMLINE)
            ratio *= 2;
        if (*parent == target && (target == GERMLINE || coins >> other & 1))
            *parent = (int8_t)node;
    }
    next->parents[node] = target;
    return ratio;
}

static double propose(struct state *next, size_t nodes, struct rng *rng)
{
    const size_t node = rng_below(rng, nodes), other = rng_below(rng, nodes);
    const size_t neighbour = (node + 1 + rng_below(rng, NEAR)) % nodes;
    switch (rng_below(rng, 4)) {
    case 0:
        return neighbour == node ? 0 : swap(next, nodes, node, neighbour);
    case 1:
        return splice(next, nodes, node, other == node ? GERMLINE : (int8_t)other, rng_bits(rng));
    default:
        return other == node ? 0 : regraft(next, node, other);
    }
}

/* Metropolis-Hastings, with the likelihood raised to a power. */
static void move(struct chain *chain, double power, struct rng *rng)
{
    struct state next = chain->state;
    const double hastings = propose(&next, chain->grid.nodes, rng);
    if (hastings == 0)
        return;
    refresh_likelihood(chain, &next);
    next.log_prior = refresh_prior(chain, &next, next.trunk, 0);
    const double gain = power * (next.log_likelihood - chain->state.log_likelihood) +
                        next.log_prior - chain->state.log_prior;
    if (rng_uniform(rng) < hastings * exp(clamp(gain, EXP_FLOOR, MAX_LOG_FACTOR)))
        chain->state = next;
}

clonal_status chain_run(const struct local_prior *prior, const struct read_model *model,
                        struct rng rng, int8_t *draws)
{
    const size_t nodes = prior->profile->node_count;
    int8_t by_fraction[MAX_GENES];
    for (size_t node = 0; node < nodes; node++)
        by_fraction[node] = (int8_t)((int)node - 1);
    struct chain chain;
    clonal_status status = chain_init(&chain, prior->profile, model, by_fraction);
    chain.prior = prior;
    chain.memos = POOL_ARRAY(&chain.pool, struct memo, 1 << MEMO_BITS);
    if (status == CLONAL_OK && (status = pool_status(&chain.pool)) == CLONAL_OK)
        chain.state.log_prior = refresh_prior(&chain, &chain.state, chain.state.trunk, 0);
    for (size_t draw = 0; status == CLONAL_OK && draw < WARM_UP_DRAWS + DRAWS_PER_CHAIN; draw++) {
        const double warmth = lesser(1, 2 * (double)(draw + 1) / WARM_UP_DRAWS);
        for (size_t i = 0; i < MOVES_PER_NODE * nodes; i++)
            move(&chain, warmth * warmth, &rng);
        if (draw >= WARM_UP_DRAWS)
            memcpy(&draws[(draw - WARM_UP_DRAWS) * nodes], chain.state.parents, nodes);
    }
    pool_release(&chain.pool);
    return status;
}

clonal_status tree_conflicts(const struct profile *profile, const struct read_model *model,
                             const int8_t *parents, bool *conflicts)
{
    struct chain chain;
    const clonal_status status = chain_init(&chain, profile, model, parents);
    *conflicts = false;
    for (size_t sample = 0; status == CLONAL_OK && sample < chain.grid.samples; sample++) {
        /* A node that ties with its children is no conflict, though it has less weight. */
        const double *own = theta_curve(&chain.grid, sample, CURVE_OWN);
        const double *whole = subtree_curve(&chain, &chain.state, chain.state.trunk, sample);
        *conflicts |= curve_dot(chain.grid.points, own, whole) <
                      CONFLICT * pow(own[0], (double)chain.grid.nodes);
    }
    pool_release(&chain.pool);
    return status;
}
