/* What the scenarios share. */
#include "simulate/scenario.h"

#include "base/error.h"

/* A few gigabytes as tables, and several whole genomes' worth. */
enum { MOST_CELLS = 100000000 };

clonal_status truth_check_size(size_t cells, const char *what)
{
    if (cells > MOST_CELLS)
        return error_raise(CLONAL_ERROR_LIMIT, "the simulation needs %zu %s, but the limit is %d",
                           cells, what, MOST_CELLS);
    return CLONAL_OK;
}

clonal_status true_tumour_begin(struct truth *truth, size_t samples, size_t clones, size_t sites)
{
    if (sites == 0)
        return error_raise(CLONAL_ERROR_SETTING, "the simulated tumour needs at least one site");
    if (truth_check_size(sites * samples, "readings") < 0 ||
        truth_check_size(sites * clones, "genotypes") < 0)
        return CLONAL_ERROR_LIMIT;

    struct pool *pool = &truth->pool;
    struct true_tumour *tumour = &truth->tumour;
    *tumour = (struct true_tumour){.samples = samples, .clones = clones, .site_count = sites};
    tumour->parent = POOL_ARRAY(pool, int32_t, clones + 1);
    tumour->phi = POOL_ARRAY(pool, double, (clones + 1) * samples);
    tumour->sites = POOL_ARRAY(pool, struct true_site, sites);
    tumour->genotypes = POOL_ARRAY(pool, struct true_genotype, (clones + 1) * sites);
    tumour->readings = POOL_ARRAY(pool, struct drawn_reading, samples * sites);
    if (pool_status(pool) == CLONAL_OK)
        tumour->parent[0] = -1;
    return pool_status(pool);
}

struct mixed_copies true_tumour_mix(const struct true_tumour *tumour, size_t site, size_t sample)
{
    const size_t nodes = tumour->clones + 1;
    const double *phi = tumour->phi + sample * nodes;
    const struct true_genotype *genotypes = tumour->genotypes + site * nodes;
    struct mixed_copies mixed = {0};
    for (size_t clone = 0; clone < nodes; clone++) {
        mixed.total += phi[clone] * (genotypes[clone].copies[0] + genotypes[clone].copies[1]);
        mixed.variants += phi[clone] * genotypes[clone].variants;
    }
    return mixed;
}
