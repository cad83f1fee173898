#include "clones/posterior.h"

#include <string.h>

/* Rounds are fewer where each is long, which is also where the errors are small. */
enum { MOST_ROUNDS = 24, LEAST_ROUNDS = 8, ROUNDS_A_STEP = 2, TREES_A_ROUND = 16 };
static const double ROUNDS_BY_WORK = 1e6;

/* The streams of random numbers that the search does not use. */
static const uint64_t FIRST_STREAM = 1ULL << 40;

clonal_status posterior_init(struct posterior *posterior, const struct evidence *evidence,
                             const struct fit *fit)
{
    struct pool *pool = &posterior->pool;
    const size_t size = (fit->clusters + 1) * fit->samples;
    const double work = (double)(evidence->fitted_sites * size + 1);
    posterior->most_rounds = (size_t)clamp(ROUNDS_BY_WORK / work, LEAST_ROUNDS, MOST_ROUNDS);
    posterior->trees =
        POOL_ARRAY(pool, int32_t, posterior->most_rounds * TREES_A_ROUND * (fit->clones + 1));
    posterior->own = POOL_ARRAY(pool, struct moments, size);
    posterior->ccf = POOL_ARRAY(pool, struct moments, size);
    fit_init(&posterior->chain, fit->samples, pool);
    if (!pool->failed)
        fit_copy(&posterior->chain, fit);
    return pool_status(pool);
}

static void add(struct moments *moments, double value)
{
    moments->sum += value;
    moments->squares += value * value;
}

static void record_prevalences(struct posterior *posterior)
{
    const struct fit *fit = &posterior->chain;
    for (size_t s = 0; s < fit->samples; s++) {
        double ccf[TREE_MAX_NODES];
        fit_cell_fractions(fit, s, ccf);
        for (size_t k = 0; k <= fit->clusters; k++) {
            add(&posterior->own[k * fit->samples + s], fit_phi(fit, s)[k]);
            add(&posterior->ccf[k * fit->samples + s], ccf[k]);
        }
    }
}

/* Trees are cheap to draw, so each sweep's is followed by more from the same counts. */
static void record_trees(struct posterior *posterior, struct walk *walk, struct rng *rng)
{
    const size_t nodes = posterior->chain.clones + 1;
    const size_t trees = nodes * nodes * posterior->chain.samples > 50000 ? 2 : TREES_A_ROUND;
    for (size_t t = 0; t < trees; t++) {
        if (t > 0)
            walk_draw(walk, rng);
        memcpy(posterior->trees + posterior->tree_count++ * nodes, walk->parent,
               nodes * sizeof *walk->parent);
    }
}

bool posterior_step(struct posterior *posterior, struct worker *worker)
{
    const uint64_t seed = (uint64_t)worker->centres.evidence->problem->settings->seed;
    for (size_t i = 0; i < ROUNDS_A_STEP && posterior->rounds < posterior->most_rounds; i++) {
        struct rng rng = rng_seeded(seed, FIRST_STREAM + posterior->rounds++);
        halves_draw(worker, &posterior->chain, &rng, NULL, NULL);
        if (worker->expectation.status != CLONAL_OK)
            return false;
        halves_draw_rest(worker, &posterior->chain, true, &rng);
        record_trees(posterior, &worker->centres.walk, &rng);
        halves_update(worker, &posterior->chain);
        record_prevalences(posterior);
    }
    return posterior->rounds < posterior->most_rounds;
}
