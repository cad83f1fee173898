#include "hintra/chain.h"

#include <string.h>

enum {
    MOVES_PER_NODE = 4, /* In a sweep. */
    MEMO_BITS = 10,     /* A table of memos then fits a first-level cache. */
    NEAR = 3            /* Nodes this close in cell fraction are the likely ones to swap. */
};

/* A chain comes back to the same factors and trees again and again. */
struct memo {
    uint64_t key; /* Zero if unused. */
    double value;
};

static struct memo *memo_of(struct memo *memos, uint64_t key)
{
    return &memos[key * 0x9e3779b97f4a7c15U >> (64 - MEMO_BITS)];
}

struct chain_state {
    int8_t parents[MAX_GENES];
    node_set wishes; /* The nodes that are tied whenever they are only children. */
    node_set ties, roots, children[MAX_GENES], ancestors[MAX_GENES];
    node_set sides; /* Which of its two curves each node's subtree is in. */
    double log_likelihood, log_prior, log_factors[MAX_GENES];
};

struct chain_walk {
    size_t nodes;
    const struct local_prior *prior;
    struct tree_scorer *scorer;
    struct chain_state state;
    struct memo factors[1 << MEMO_BITS];
};

clonal_status tree_scorer_init(struct tree_scorer *scorer, const struct read_model *model,
                               const struct profile *profile, struct pool *pool)
{
    const size_t nodes = profile->node_count;
    const clonal_status status =
        theta_grid_init(&scorer->grid, model, profile, nodes, THETA_PLAIN, pool);
    if (status != CLONAL_OK)
        return status;
    scorer->isa = model->isa;
    scorer->tie_probability = model->paper ? 0 : model->probabilities[SLOT_TIED];
    scorer->subtrees = curves_take(pool, 2 * nodes * scorer->grid.samples, scorer->grid.points);
    scorer->forests = curves_take(pool, 2, scorer->grid.points);
    scorer->memos = POOL_ARRAY(pool, struct memo, 1 << MEMO_BITS);
    return pool_status(pool);
}

static SIMD_BODY double *subtree_curve(const struct tree_scorer *scorer,
                                       const struct chain_state *state, size_t node, size_t sample)
{
    const size_t side = state->sides >> node & 1;
    return scorer->subtrees +
           ((2 * node + side) * scorer->grid.samples + sample) * curve_stride(scorer->grid.points);
}

/* Convolves a curve with these nodes' subtrees. */
static SIMD_BODY const double *add_subtrees(const struct tree_scorer *scorer,
                                            const struct chain_state *state, const double *forest,
                                            node_set nodes, size_t sample)
{
    for (size_t turn = 0; nodes; nodes &= nodes - 1, turn ^= 1) {
        double *grown = scorer->forests + turn * curve_stride(scorer->grid.points);
        curve_convolve(scorer->grid.points,
                       subtree_curve(scorer, state, __builtin_ctz(nodes), sample), forest, grown);
        forest = grown;
    }
    return forest;
}

/* f_v, from its children's. `size` counts the subtree's nodes. */
static SIMD_BODY void grow_subtree_body(const struct tree_scorer *scorer,
                                        const struct chain_state *state, size_t node, size_t size)
{
    const struct theta_grid *grid = &scorer->grid;
    const node_set children = state->children[node];
    for (size_t sample = 0; sample < grid->samples; sample++) {
        const double *below = scorer->forests;
        if (children & state->ties)
            curve_multiply(grid->points, theta_curve(grid, sample, tie_curve(grid->nodes, size)),
                           subtree_curve(scorer, state, __builtin_ctz(children), sample),
                           scorer->forests);
        else
            below =
                add_subtrees(scorer, state, theta_curve(grid, sample, CURVE_OWN), children, sample);
        curve_multiply(grid->points, theta_curve(grid, sample, CURVE_NODES + node), below,
                       subtree_curve(scorer, state, node, sample));
    }
}
static SIMD_KERNEL(grow_subtree,
                   (const struct tree_scorer *scorer, const struct chain_state *state, size_t node,
                    size_t size),
                   (scorer, state, node, size))

/* The whole tree's likelihood in one sample, with this curve for the weight of the roots' fraction.
 */
static SIMD_BODY double weigh_roots_body(const struct tree_scorer *scorer,
                                         const struct chain_state *state, size_t curve,
                                         size_t sample)
{
    const double *first = subtree_curve(scorer, state, __builtin_ctz(state->roots), sample);
    return curve_dot(scorer->grid.points, theta_curve(&scorer->grid, sample, curve),
                     add_subtrees(scorer, state, first, state->roots & (state->roots - 1), sample));
}
static SIMD_REDUCTION(weigh_roots,
                      (const struct tree_scorer *scorer, const struct chain_state *state,
                       size_t curve, size_t sample),
                      (scorer, state, curve, sample))

/* Brings a subtree's curves up to date, sparing the current state's. Adds its nodes to `size`, and
 * returns whether it changed. */
static bool refresh_subtree(const struct chain_walk *walk, struct chain_state *next, size_t node,
                            size_t *size)
{
    const node_set children = next->children[node];
    bool changed =
        children != walk->state.children[node] || children & (next->ties ^ walk->state.ties);
    size_t own_size = 1;
    for (node_set rest = children; rest; rest &= rest - 1)
        changed |= refresh_subtree(walk, next, __builtin_ctz(rest), &own_size);
    if (changed) {
        next->sides ^= node_bit(node);
        grow_subtree(walk->scorer->isa, walk->scorer, next, node, own_size);
    }
    *size += own_size;
    return changed;
}

static void refresh_likelihood(const struct chain_walk *walk, struct chain_state *next)
{
    const struct tree_scorer *scorer = walk->scorer;
    size_t size = 0;
    for (node_set rest = next->roots; rest; rest &= rest - 1)
        refresh_subtree(walk, next, __builtin_ctz(rest), &size);
    next->log_likelihood = 0;
    for (size_t sample = 0; sample < scorer->grid.samples; sample++)
        next->log_likelihood += log(weigh_roots(scorer->isa, scorer, next, CURVE_ROOT, sample));
}

static void refresh_links(struct chain_state *next, size_t nodes)
{
    memset(next->children, 0, nodes * sizeof *next->children);
    next->roots = 0;
    for (size_t node = 0; node < nodes; node++)
        *(next->parents[node] == GERMLINE ? &next->roots : &next->children[next->parents[node]]) |=
            node_bit(node);
    next->ties = next->wishes ? next->wishes & tree_only_children(next->parents, nodes) : 0;
}

/* Returns these nodes' subtrees' part of the log prior. */
static double refresh_prior(struct chain_walk *walk, struct chain_state *next, node_set nodes,
                            node_set ancestors)
{
    double sum = 0;
    for (; nodes; nodes &= nodes - 1) {
        const int32_t node = __builtin_ctz(nodes);
        if (next->ancestors[node] != ancestors) {
            const uint64_t key = (uint64_t)(node + 1) << 32 | ancestors;
            struct memo *memo = memo_of(walk->factors, key);
            if (memo->key != key)
                *memo = (struct memo){
                    key, local_prior_log_factor(walk->prior, (struct factor){ancestors, node})};
            next->log_factors[node] = memo->value;
            next->ancestors[node] = ancestors;
        }
        sum += next->log_factors[node];
        if (next->children[node])
            sum +=
                refresh_prior(walk, next, next->children[node], ancestors | node_bit((size_t)node));
    }
    return sum;
}

static void walk_place(struct chain_walk *walk, const int8_t *parents, node_set wishes)
{
    /* Sets that no node can have, so that everything counts as changed. */
    memset(walk->state.children, 0xff, sizeof walk->state.children);
    memset(walk->state.ancestors, 0xff, sizeof walk->state.ancestors);
    struct chain_state first = walk->state;
    memcpy(first.parents, parents, walk->nodes);
    first.wishes = wishes;
    refresh_links(&first, walk->nodes);
    if (walk->scorer)
        refresh_likelihood(walk, &first);
    if (walk->prior)
        first.log_prior = refresh_prior(walk, &first, first.roots, 0);
    walk->state = first;
}

/* Each move edits the parents, and returns the Hastings ratio, or zero if it does not apply. */
static double regraft(struct chain_state *next, size_t node, int8_t target)
{
    if (target != GERMLINE && next->ancestors[target] & node_bit(node))
        return 0;
    next->parents[node] = target;
    return 1;
}

static double swap(struct chain_state *next, size_t nodes, size_t a, size_t b)
{
    const int8_t above_a = next->parents[a];
    next->parents[a] = next->parents[b];
    next->parents[b] = above_a;
    for (int8_t *parent = next->parents; parent < next->parents + nodes; parent++)
        if (*parent == (int8_t)a || *parent == (int8_t)b)
            *parent = (int8_t)(a + b - (size_t)*parent);
    if ((next->wishes >> a ^ next->wishes >> b) & 1)
        next->wishes ^= node_bit(a) | node_bit(b);
    return 1;
}

/* Takes a node out, leaving its children to its parent, and puts it beneath the target, whose
 * children it adopts on the toss of a coin. */
static double splice(struct chain_state *next, size_t nodes, size_t node, int8_t target,
                     uint64_t coins)
{
    const int8_t source = next->parents[node];
    double ratio = 1;
    for (size_t other = 0; other < nodes; other++) {
        int8_t *parent = &next->parents[other];
        if (other == node)
            continue;
        if (*parent == (int8_t)node)
            *parent = source;
        if (*parent == source)
            ratio /= 2;
        if (*parent == target)
            ratio *= 2;
        if (*parent == target && coins >> other & 1)
            *parent = (int8_t)node;
    }
    next->parents[node] = target;
    return ratio;
}

/* Half of the moves also draw the node's wish to be tied from its prior, which then cancels. */
static double propose(const struct chain_walk *walk, struct chain_state *next, struct rng *rng)
{
    const size_t nodes = walk->nodes, node = rng_below(rng, nodes), other = rng_below(rng, nodes);
    const int8_t target = (int8_t)(other == node ? GERMLINE : (int)other);
    const uint64_t coins = rng_bits(rng), kind = coins >> 62;
    if (kind == 0) {
        const size_t neighbour = (node + 1 + rng_below(rng, NEAR)) % nodes;
        return neighbour == node ? 0 : swap(next, nodes, node, neighbour);
    }
    if (walk->scorer && coins >> 61 & 1) {
        next->wishes &= ~node_bit(node);
        next->wishes |= rng_uniform(rng) < walk->scorer->tie_probability ? node_bit(node) : 0;
    }
    return kind == 1 ? splice(next, nodes, node, target, coins) : regraft(next, node, target);
}

/* Whether the tree's log-likelihood is above the bar, in which case its curves are made. */
static bool passes(const struct chain_walk *walk, struct chain_state *next, double bar)
{
    const uint64_t key = hash_bytes(next->ties, next->parents, walk->nodes) | 1;
    struct memo *memo = memo_of(walk->scorer->memos, key);
    if (memo->key == key && memo->value <= bar)
        return false;
    refresh_likelihood(walk, next);
    *memo = (struct memo){key, next->log_likelihood};
    return next->log_likelihood > bar;
}

/* Metropolis-Hastings, with the prior and the likelihood raised to a power. */
static void move(struct chain_walk *walk, double power, struct rng *rng)
{
    struct chain_state next = walk->state;
    const double hastings = propose(walk, &next, rng);
    if (hastings == 0)
        return;
    refresh_links(&next, walk->nodes);
    next.log_prior = refresh_prior(walk, &next, next.roots, 0);
    const double needed =
        log((1 - rng_uniform(rng)) / hastings) / power + walk->state.log_prior - next.log_prior;
    if (walk->scorer ? passes(walk, &next, walk->state.log_likelihood + needed) : needed < 0)
        walk->state = next;
}

struct chain chain_start(size_t nodes, struct rng rng)
{
    struct chain chain = {.rng = rng};
    for (size_t node = 0; node < nodes; node++)
        chain.tree.parents[node] = (int8_t)((int)node - 1);
    return chain;
}

void chain_run(struct chain *chain, const struct local_prior *prior, struct tree_scorer *scorer,
               struct sweeps sweeps, struct weighted_tree *draws)
{
    struct chain_walk walk = {
        .nodes = prior->profile->node_count, .prior = prior, .scorer = scorer};
    const struct chain_state *state = &walk.state;
    walk_place(&walk, chain->tree.parents, chain->tree.ties);
    for (size_t sweep = 0; sweep < sweeps.warm_up + sweeps.draws; sweep++) {
        const double warmth =
            lesser(1, 1.25 * (double)(sweep + 1) / greater((double)sweeps.warm_up, 1));
        for (size_t i = 0; i < MOVES_PER_NODE * walk.nodes; i++)
            move(&walk, warmth * warmth, &chain->rng);
        if (sweep < sweeps.warm_up)
            continue;
        *draws = (struct weighted_tree){state->log_prior + state->log_likelihood, state->ties, {0}};
        memcpy(draws++->parents, state->parents, walk.nodes);
    }
    chain->tree.ties = state->wishes;
    memcpy(chain->tree.parents, state->parents, walk.nodes);
}

clonal_status tree_conflicts(const struct profile *profile, const struct read_model *model,
                             const int8_t *parents, bool *conflicts)
{
    struct pool pool = {0};
    struct tree_scorer scorer;
    struct chain_walk walk = {.nodes = profile->node_count, .scorer = &scorer};
    const clonal_status status = tree_scorer_init(&scorer, model, profile, &pool);
    *conflicts = false;
    if (status == CLONAL_OK)
        walk_place(&walk, parents, 0);
    /* A node that is level with its children is no conflict, though it has less weight. */
    for (size_t sample = 0; status == CLONAL_OK && sample < scorer.grid.samples; sample++)
        *conflicts |=
            weigh_roots(scorer.isa, &scorer, &walk.state, CURVE_OWN, sample) <
            CONFLICT * pow(*theta_curve(&scorer.grid, sample, CURVE_OWN), (double)walk.nodes);
    pool_release(&pool);
    return status;
}
