/* Prints each hot kernel's speed as a share of the limit that bounds it, in Markdown. */
#include "base/memory.h"
#include "bench/method_kernels.h"
#include "bench/tools.h"
#include "hetfhmm/chains/lattice.h"
#include "numeric/counts.h"
#include "numeric/matrix.h"
#include "numeric/vector.h"

#include <stdio.h>
#include <stdlib.h>

/* Tall and thin, as the library's products are. */
static const struct product PRODUCT = {.rows = 2000, .inner = 100, .columns = 24};

static double multiply_floats(struct workspace *space)
{
    matrix_multiply_floats(PRODUCT, space->xf, space->xf, space->yf);
    return 2.0 * (double)(PRODUCT.rows * PRODUCT.inner * PRODUCT.columns);
}

static double exponentiate(struct workspace *space)
{
    vector_exp(space->isa, CACHED, space->x, 1, space->y);
    return CACHED;
}

static double binomial(struct workspace *space)
{
    counts_log_density(space->isa, 70, 30, INFINITY, CACHED, space->x, space->y);
    return 2 * CACHED;
}

/* Four log_gamma, of two logarithms each. */
static double beta_binomial(struct workspace *space)
{
    counts_log_density(space->isa, 70, 30, 200, CACHED, space->x, space->y);
    return 8 * CACHED;
}

static double dot(struct workspace *space, size_t count)
{
    space->y[0] = vector_dot(space->isa, count, space->x, space->y + CACHED);
    return 2.0 * (double)count * sizeof(double);
}

static double cached_dot(struct workspace *space)
{
    return dot(space, CACHED);
}

static double uncached_dot(struct workspace *space)
{
    return dot(space, UNCACHED - CACHED);
}

enum { STATES = GENOTYPE_COUNT * GENOTYPE_COUNT * GENOTYPE_COUNT };

static double observe_chains(struct workspace *space)
{
    lattice_observe(space->isa, LATTICE_MAX_SIZE, space->xf, space->yf);
    return STATES;
}

/* For each chain, a state joins a sum and then takes one multiply-add. */
static double advance_chains(struct workspace *space)
{
    lattice_advance(space->isa, LATTICE_MAX_CHAINS, (struct transition){0.9, 0.1 / GENOTYPE_COUNT},
                    space->xf, space->yf);
    return 3.0 * LATTICE_MAX_CHAINS * STATES;
}

static const struct {
    const char *name;
    workload *work;
    enum bottleneck limit;
} KERNELS[] = {
    {"Matrix product, float", multiply_floats, LIMIT_FLOATS},
    {"Weights from logarithms", exponentiate, LIMIT_EXP},
    {"Binomial density", binomial, LIMIT_LOG},
    {"Beta-binomial density", beta_binomial, LIMIT_LOG},
    {"Dot product, short", cached_dot, LIMIT_CACHE},
    {"Dot product, long", uncached_dot, LIMIT_MEMORY},
    {"Clones: E-step, 20 samples", weigh_mutations, LIMIT_FLOATS},
    {"HetFHMM: the paper's Gibbs sweep", sweep_sites, LIMIT_LOG},
    {"HetFHMM: three chains' emissions", observe_chains, LIMIT_EXPF},
    {"HetFHMM: three chains' transition", advance_chains, LIMIT_FLOATS},
    {"Hintra: every tree's likelihood", weigh_trees, LIMIT_DOUBLES},
    {"Hintra: E-step", sum_over_trees, LIMIT_DOUBLES},
};

static void print_kernels(struct workspace *space)
{
    struct peak peaks[LIMIT_COUNT];
    for (enum bottleneck limit = 0; limit < LIMIT_COUNT; limit++)
        peaks[limit] = measure_peak(limit, space);
    printf("### Kernels\n\nOne core with %s. Each peak is measured in a plain loop, and a kernel "
           "is credited only with the work that its formula needs.\n\n"
           "| Kernel | Limit | Peak | Speed | Share |\n|---|---|---|---|---|\n",
           (const char *[]){"baseline instructions", "AVX2", "AVX-512"}[space->isa]);
    for (size_t i = 0; i < COUNT_OF(KERNELS); i++) {
        const struct peak peak = peaks[KERNELS[i].limit];
        const double rate = best_rate(KERNELS[i].work, space);
        printf("| %s | %s | %.3g G%s/s | %.3g G%s/s | %.0f%% |\n", KERNELS[i].name, peak.name,
               peak.rate / 1e9, peak.unit, rate / 1e9, peak.unit, 100 * rate / peak.rate);
    }
}

int main(void)
{
    struct pool pool = {0};
    struct workspace space = {.isa = isa_detect()};
    space.x = POOL_ARRAY(&pool, double, UNCACHED);
    space.y = POOL_ARRAY(&pool, double, UNCACHED);
    space.xf = POOL_ARRAY(&pool, float, UNCACHED);
    space.yf = POOL_ARRAY(&pool, float, UNCACHED);
    must(pool_status(&pool));
    for (size_t i = 0; i < UNCACHED; i++)
        space.x[i] = space.y[i] = space.xf[i] = space.yf[i] = (float)(1 + i % 97) / 100;
    begin_jobs(&space);
    begin_search(&space);
    print_kernels(&space);
    end_search(&space);
    clonal_sampler_finalize(space.sampler);
    clonal_cohort_finalize(space.cohort);
    pool_release(&pool);
    return EXIT_SUCCESS;
}
