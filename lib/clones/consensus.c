#include "clones/consensus.h"

#include <string.h>

enum { MOST_DRAWS = 200, LEAST_DRAWS = 20 };
static const double DRAWS_BY_WORK = 4e6;

/* In nats: how far a likely parent may trail the best. */
static const double LIKELY = 3;

struct drawn {
    const struct fit *fit;
    size_t nodes, count;
    int32_t *trees; /* [tree * nodes + clone] */
    double *before; /* [a * nodes + b]: the share of them in which a is an ancestor of b. */
};

static void count_orders(struct drawn *drawn)
{
    for (const int32_t *parent = drawn->trees; parent < drawn->trees + drawn->count * drawn->nodes;
         parent += drawn->nodes)
        for (size_t b = 1; b < drawn->nodes; b++)
            for (int32_t a = parent[b]; a > 0; a = parent[a])
                drawn->before[(size_t)a * drawn->nodes + b] += 1 / (double)drawn->count;
}

/* A pair is worth stating if it is likelier than not, and counts by its clones' mutations. */
static double pair_gain(const struct drawn *drawn, size_t a, size_t b)
{
    const struct cluster *cluster = drawn->fit->cluster;
    return (cluster[a].weight + 1) * (cluster[b].weight + 1) *
           (drawn->before[a * drawn->nodes + b] - 0.5);
}

static double expected_gain(const struct drawn *drawn, const int32_t *parent)
{
    double gain = 0;
    for (size_t b = 1; b < drawn->nodes; b++)
        for (int32_t a = parent[b]; a > 0; a = parent[a])
            gain += pair_gain(drawn, (size_t)a, b);
    return gain;
}

/* Moves one subtree to the likely parent under which it is expected to gain the most. */
static bool improve(const struct drawn *drawn, struct walk *walk, size_t node)
{
    double own[TREE_MAX_NODES] = {0}, merit[TREE_MAX_NODES] = {0};
    for (size_t b = 1; b < drawn->nodes; b++)
        if (tree_is_within(walk->parent, (int32_t)b, (int32_t)node))
            for (size_t a = 1; a < drawn->nodes; a++)
                own[a] += pair_gain(drawn, a, b);
    for (size_t host = 1; host < drawn->nodes; host++)
        for (int32_t a = (int32_t)host; a > 0; a = walk->parent[a])
            merit[host] += own[a];
    return walk_prefer(walk, node, merit, LIKELY);
}

/* Leaves the walk at the best of the drawn trees, improved. */
static void choose(struct drawn *drawn, struct walk *walk, struct rng *rng)
{
    for (size_t t = 0; t < drawn->count; t++) {
        memcpy(drawn->trees + t * drawn->nodes, walk->parent, drawn->nodes * sizeof *walk->parent);
        walk_draw(walk, rng);
    }
    count_orders(drawn);
    const int32_t *best = drawn->trees;
    for (size_t t = 1; t < drawn->count; t++)
        if (expected_gain(drawn, drawn->trees + t * drawn->nodes) >
            expected_gain(drawn, best) + 1e-6)
            best = drawn->trees + t * drawn->nodes;
    memcpy(walk->parent, best, drawn->nodes * sizeof *best);
    walk_begin(walk);
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t node = FOUNDER + 1; node < drawn->nodes; node++)
            moved |= improve(drawn, walk, node);
    }
}

bool take_consensus(struct worker *worker, struct fit *fit, struct rng *rng)
{
    const size_t nodes = fit->clones + 1;
    const double work = (double)(nodes * nodes * (fit->samples + 8));
    struct pool pool = {0};
    struct drawn drawn = {fit, nodes, (size_t)clamp(DRAWS_BY_WORK / work, LEAST_DRAWS, MOST_DRAWS),
                          NULL, NULL};
    drawn.trees = POOL_ARRAY(&pool, int32_t, drawn.count * nodes);
    drawn.before = POOL_ARRAY(&pool, double, nodes *nodes);
    centres_begin_walk(&worker->centres, fit);
    const int32_t *parent = worker->centres.walk.parent;
    if (!pool.failed)
        choose(&drawn, &worker->centres.walk, rng);
    const bool changed = memcmp(parent, fit->parent, nodes * sizeof *parent) != 0;
    if (changed) {
        memcpy(fit->parent, parent, nodes * sizeof *parent);
        centres_place(&worker->centres, fit);
        fit_arrange(fit);
    }
    if (pool.failed)
        worker->expectation.status = CLONAL_ERROR_MEMORY;
    pool_release(&pool);
    return changed;
}
