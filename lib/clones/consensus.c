#include "clones/consensus.h"

#include <string.h>

enum { MOST_DRAWS = 200, LEAST_DRAWS = 20, EM_STEPS = 12 };
static const double DRAWS_BY_WORK = 4e6;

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
static double expected_gain(const struct drawn *drawn, const int32_t *parent)
{
    const struct cluster *cluster = drawn->fit->cluster;
    double gain = 0;
    for (size_t b = 1; b < drawn->nodes; b++)
        for (int32_t a = parent[b]; a > 0; a = parent[a])
            gain += (cluster[a].weight + 1) * (cluster[b].weight + 1) *
                    (drawn->before[(size_t)a * drawn->nodes + b] - 0.5);
    return gain;
}

static const int32_t *choose(struct drawn *drawn, struct walk *walk, struct rng *rng)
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
    return best;
}

clonal_status take_consensus(struct worker *worker, struct fit *fit, struct rng *rng)
{

    const size_t nodes = fit->clones + 1;
    const double score = fit->score, work = (double)(nodes * nodes * (fit->samples + 8));
    struct pool pool = {0};
    struct drawn drawn = {fit, nodes, (size_t)clamp(DRAWS_BY_WORK / work, LEAST_DRAWS, MOST_DRAWS),
                          NULL, NULL};
    drawn.trees = POOL_ARRAY(&pool, int32_t, drawn.count * nodes);
    drawn.before = POOL_ARRAY(&pool, double, nodes *nodes);
    assess(worker, fit, NULL);
    const clonal_status status = pool.failed ? CLONAL_ERROR_MEMORY : worker->expectation.status;
    if (status == CLONAL_OK) {
        centres_begin_walk(&worker->centres, fit);
        const int32_t *parent = choose(&drawn, &worker->centres.walk, rng);
        if (parent != drawn.trees) {
            memcpy(fit->parent, parent, nodes * sizeof *parent);
            centres_place(&worker->centres, fit);
            fit_arrange(fit);
            refine(worker, fit, EM_STEPS, -INFINITY);
        }
    }
    fit->score = score;
    pool_release(&pool);
    return status;
}
