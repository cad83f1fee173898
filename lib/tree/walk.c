#include "tree/walk.h"

#include "base/names.h"
#include "base/sort.h"
#include "numeric/vector.h"

#include <string.h>

/* In nats, for each child of the root past the first. It grows with the samples, as noise alone
 * puts about a quarter of a nat against a trunk in each one that its children fill. */
static const double SECOND_ROOT_COST = 25, SECOND_ROOT_COST_A_SAMPLE = 0.5;

/* Sweeps are as many as take some 30 ms, within these bounds. */
static const double WORK = 4e7, FEWEST_SWEEPS = 30, MOST_SWEEPS = 1000;

/* Exploring cools from this temperature for each sample. */
static const double HOTTEST = 3;

enum { CLIMBING_ROUNDS = 2 };

struct walk {
    const struct shares *shares;
    struct rng *rng;
    double *scratch;
    double temperature;
    int32_t parent[TREE_MAX_NODES];
    double cost[TREE_MAX_NODES]; /* Each node's family_cost. */
};

/* The part of the negated log posterior that depends on a node's children alone. */
static double family_cost(const struct shares *shares, const int32_t *parent, int32_t node,
                          double *scratch)
{
    double cost = sum_rule_excess(shares, parent, node, scratch), roots = 0;
    for (size_t child = 1; node == 0 && child < shares->nodes; child++)
        roots += parent[child] == 0;
    return cost + greater(roots - 1, 0) *
                      (SECOND_ROOT_COST + SECOND_ROOT_COST_A_SAMPLE * (double)shares->samples);
}

/* A node whose parent is -1 is apart from the tree, with its descendants. */
static void count_subtrees(size_t nodes, const int32_t *parent, double *size)
{
    memset(size, 0, nodes * sizeof *size);
    for (size_t node = 0; node < nodes; node++)
        for (int32_t above = (int32_t)node; above >= 0; above = parent[above])
            size[above]++;
}

double walk_log_prior(size_t nodes, const int32_t *parent)
{
    double size[TREE_MAX_NODES], sum = 0;
    count_subtrees(nodes, parent, size);
    for (size_t node = 1; node < nodes; node++)
        sum -= log(size[node]);
    return sum;
}

double walk_log_posterior(const struct shares *shares, const int32_t *parent, double *scratch)
{
    double sum = walk_log_prior(shares->nodes, parent);
    for (size_t node = 0; node < shares->nodes; node++)
        sum -= family_cost(shares, parent, (int32_t)node, scratch);
    return sum;
}

/* Cuts a node's subtree off, and weighs each place where it could go back. */
static void weigh_parents(struct walk *walk, int32_t node, double *weight, double *cost)
{
    const size_t nodes = walk->shares->nodes;
    int32_t *parent = walk->parent;
    const int32_t former = parent[node];
    double size[TREE_MAX_NODES], least = INFINITY;
    parent[node] = -1;
    if (former >= 0)
        walk->cost[former] = family_cost(walk->shares, parent, former, walk->scratch);
    count_subtrees(nodes, parent, size);
    for (int32_t place = 0; place < (int32_t)nodes; place++) {
        parent[node] = -1;
        cost[place] = INFINITY;
        if (!tree_is_within(parent, place, 0))
            continue;
        parent[node] = place;
        cost[place] = family_cost(walk->shares, parent, place, walk->scratch);
        least = lesser(least, cost[place] - walk->cost[place]);
    }
    parent[node] = -1;
    for (int32_t place = 0; place < (int32_t)nodes; place++) {
        const double gap = (least - cost[place] + walk->cost[place]) / walk->temperature;
        weight[place] = gap > EXPF_FLOOR ? exp(gap) : 0;
        for (int32_t above = place; weight[place] > 0 && above > 0; above = parent[above])
            weight[place] *= size[above] / (size[above] + size[node]);
    }
}

/* A Gibbs draw of one node's parent, or the likeliest. */
static void regraft(struct walk *walk, int32_t node, bool drawing)
{
    double weight[TREE_MAX_NODES], cost[TREE_MAX_NODES];
    weigh_parents(walk, node, weight, cost);
    const size_t place = drawing ? rng_choose(walk->rng, weight, walk->shares->nodes)
                                 : vector_argmax(walk->shares->nodes, weight);
    walk->parent[node] = (int32_t)place;
    walk->cost[place] = cost[place];
}

static void swap_nodes(size_t nodes, int32_t *parent, int32_t a, int32_t b)
{
    const int32_t above_a = parent[a];
    parent[a] = parent[b];
    parent[b] = above_a;
    for (size_t node = 1; node < nodes; node++)
        parent[node] = parent[node] == a ? b : parent[node] == b ? a : parent[node];
}

/* A Metropolis move in which two nodes change places. The shape, and so the prior, stays. */
static void try_swap(struct walk *walk, int32_t a, int32_t b)
{
    const int32_t touched[] = {a, b, walk->parent[a], walk->parent[b]};
    double cost[COUNT_OF(touched)], rise = 0;
    swap_nodes(walk->shares->nodes, walk->parent, a, b);
    for (size_t i = 0; i < COUNT_OF(touched); i++) {
        cost[i] = family_cost(walk->shares, walk->parent, touched[i], walk->scratch);
        bool repeated = false;
        for (size_t j = 0; j < i; j++)
            repeated |= touched[j] == touched[i];
        rise += repeated ? 0 : cost[i] - walk->cost[touched[i]];
    }
    if (rise > -walk->temperature * log(1 - rng_uniform(walk->rng))) {
        swap_nodes(walk->shares->nodes, walk->parent, a, b);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(touched); i++)
        walk->cost[touched[i]] = cost[i];
}

static void sweep(struct walk *walk)
{
    const size_t nodes = walk->shares->nodes;
    for (int32_t node = 1; node < (int32_t)nodes; node++) {
        regraft(walk, node, true);
        try_swap(walk, node, 1 + (int32_t)rng_below(walk->rng, nodes - 1));
    }
}

void walk_start(const struct shares *shares, int32_t *parent, double *scratch)
{
    struct walk walk = {.shares = shares, .scratch = scratch, .temperature = 1};
    memset(walk.parent, -1, sizeof walk.parent);
    for (int32_t node = 1; node < (int32_t)shares->nodes; node++)
        regraft(&walk, node, false);
    memcpy(parent, walk.parent, shares->nodes * sizeof *parent);
}

static void walk_from(struct walk *walk, const int32_t *start)
{
    memcpy(walk->parent, start, walk->shares->nodes * sizeof *start);
    for (size_t node = 0; node < walk->shares->nodes; node++)
        walk->cost[node] = family_cost(walk->shares, start, (int32_t)node, walk->scratch);
}

double walk_climb(const struct shares *shares, int32_t *parent, double *scratch)
{
    struct walk walk = {.shares = shares, .scratch = scratch, .temperature = 1};
    walk_from(&walk, parent);
    for (size_t round = 0; round < CLIMBING_ROUNDS; round++)
        for (int32_t node = 1; node < (int32_t)shares->nodes; node++)
            regraft(&walk, node, false);
    memcpy(parent, walk.parent, shares->nodes * sizeof *parent);
    return walk_log_posterior(shares, parent, scratch);
}

static size_t find_consensus(size_t nodes, const struct tree_posterior *posterior)
{
    size_t best = 0;
    double most = 0;
    for (size_t t = 0; t < posterior->count; t++) {
        double right = 0;
        for (size_t node = 1; node < nodes; node++)
            right += posterior->edge[node * nodes + (size_t)posterior->trees[t].parent[node]];
        if (right > most) {
            most = right;
            best = t;
        }
    }
    return best;
}

/* Each tree's key is the number of visits that went elsewhere. */
static clonal_status summarise(size_t nodes, const struct names *seen, struct keyed *order,
                               size_t visits, struct pool *pool, struct tree_posterior *posterior)
{
    posterior->count = seen->count;
    posterior->trees = POOL_ARRAY(pool, struct visited_tree, seen->count);
    posterior->edge = POOL_ARRAY(pool, double, nodes *nodes);
    const clonal_status status =
        pool->failed ? CLONAL_ERROR_MEMORY : sort_keyed(order, seen->count);
    if (status != CLONAL_OK)
        return status;
    for (size_t t = 0; t < seen->count; t++) {
        struct visited_tree *tree = &posterior->trees[t];
        tree->weight = 1 - (double)order[t].key / (double)visits;
        tree->parent =
            pool_copy(pool, names_text(seen, (int32_t)order[t].index), nodes, sizeof(int32_t));
        if (!tree->parent)
            return CLONAL_ERROR_MEMORY;
        for (size_t node = 1; node < nodes; node++)
            posterior->edge[node * nodes + (size_t)tree->parent[node]] += tree->weight;
    }
    posterior->consensus = find_consensus(nodes, posterior);
    return CLONAL_OK;
}

clonal_status walk_trees(const struct shares *shares, const int32_t *start, bool explore,
                         struct rng *rng, struct pool *pool, struct tree_posterior *posterior)
{
    const size_t nodes = shares->nodes;
    const double effort = (double)(nodes * nodes * (nodes + 2 * shares->samples + 30));
    const size_t sweeps = (size_t)clamp(WORK / effort, FEWEST_SWEEPS, MOST_SWEEPS);
    const size_t cooling = explore ? sweeps / 2 : 0, visits = sweeps - cooling;
    struct walk walk = {shares, rng, POOL_ARRAY(pool, double, 2 * shares->samples), 1, {0}, {0}};
    struct keyed *order = POOL_ARRAY(pool, struct keyed, visits);
    if (pool->failed)
        return CLONAL_ERROR_MEMORY;
    walk_from(&walk, start);
    for (size_t left = cooling; left-- > 0;) {
        walk.temperature = pow(HOTTEST * (double)shares->samples, (double)left / (double)cooling);
        sweep(&walk);
    }
    struct names seen = {0};
    int32_t tree = 0;
    for (size_t visit = 0; visit < visits; visit++)
        order[visit] = (struct keyed){visits, 0, (uint32_t)visit};
    for (size_t visit = 0; visit < visits && tree >= 0; visit++) {
        tree = names_intern(&seen, walk.parent, nodes * sizeof *walk.parent);
        if (tree >= 0)
            order[tree].key--;
        sweep(&walk);
    }
    const clonal_status status =
        tree < 0 ? CLONAL_ERROR_MEMORY : summarise(nodes, &seen, order, visits, pool, posterior);
    names_release(&seen);
    return status;
}

clonal_status walk_choose(const struct shares *shares, int32_t *parent, struct rng *rng)
{
    struct pool pool = {0};
    struct tree_posterior posterior;
    const clonal_status status = walk_trees(shares, parent, true, rng, &pool, &posterior);
    if (status == CLONAL_OK)
        memcpy(parent, posterior.trees[posterior.consensus].parent, shares->nodes * sizeof *parent);
    pool_release(&pool);
    return status;
}
