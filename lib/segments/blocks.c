#include "segments/blocks.h"

#include "base/parallel.h"
#include "segments/alleles.h"
#include "segments/cuts.h"
#include "segments/levels.h"
#include "segments/tabulate.h"

/* No sequencer scatters phased counts this widely: the genotypes change from site to site. */
static const double SCATTERED_PRECISION = 40;
/* Their true noise cannot then be learned, and is taken to be slight. */
static const double ASSUMED_PRECISION = 2000, ASSUMED_OUTLIERS = 1e-4;
/* Beyond this many readings, a curve for each would take too much memory. */
enum { MOST_SCATTERED = 250000 };
/* Each has a cache of 2 MB to fill, so more would gain little. */
enum { MOST_TABULATORS = 8 };
/* The first cuts improve the measure of the noise, and that improves the cuts. */
enum { CUTTINGS = 2 };

/* The chance that an edge tries one given step at a cut. Each try ends an event if it can, and
 * about a third of cuts are such ends. The floor allows for clones that break at the same fragile
 * site, and the ceiling leaves room for every move. */
static const double TRIES_PER_CUT = 0.35, LEAST_CHANCE = 0.001, MOST_CHANCE = 0.15;

struct builder {
    struct blocks *blocks;
    enum isa isa;
    size_t threads;
    const struct block *contigs; /* Uncut. */
    int round;                   /* Of cutting. */
    float *leeway;               /* [site]: above zero where a block starts. */
    float *on_a;                 /* [site] */
    struct tabulator *tabulator[MOST_TABULATORS];
    double *saturated; /* [block] */
};

static bool opens_contig(const struct blocks *blocks, size_t site)
{
    return site == 0 || blocks->sites->site[site].contig != blocks->sites->site[site - 1].contig ||
           blocks_normal_copies(blocks, site) != blocks_normal_copies(blocks, site - 1);
}

/* Makes a block wherever `leeway` says that one starts. */
static clonal_status lay_out(struct builder *builder)
{
    struct blocks *blocks = builder->blocks;
    const struct site *site = blocks->sites->site;
    size_t count = 0;
    for (size_t i = 0; i < blocks->sites->count; i++)
        count += builder->leeway[i] > 0;
    blocks->block = POOL_ARRAY(&blocks->pool, struct block, count);
    blocks->evidence = POOL_ARRAY(&blocks->pool, struct evidence, count * blocks->samples);
    if (!blocks->block || !blocks->evidence)
        return CLONAL_ERROR_MEMORY;
    blocks->count = count;
    for (size_t i = blocks->sites->count, end = i; i-- > 0;) {
        if (builder->leeway[i] == 0)
            continue;
        blocks->block[--count] =
            (struct block){.first = i,
                           .last = end - 1,
                           .contig = site[i].contig,
                           .normal_copies = blocks_normal_copies(blocks, i),
                           .opens_contig = opens_contig(blocks, i),
                           .leeway = builder->leeway[i],
                           .length = (double)(site[end - 1].pos - site[i].pos)};
        end = i;
    }
    return CLONAL_OK;
}

static clonal_status measure_levels(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    return levels_measure(builder->blocks, sample, builder->round > 0);
}

static clonal_status cut_contig(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    const struct block *block = &builder->contigs[index];
    return cuts_find(builder->blocks, block->first, block->last + 1 - block->first,
                     builder->leeway + block->first);
}

static clonal_status learn_noise(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    alleles_learn_noise(builder->blocks, sample, builder->isa);
    return CLONAL_OK;
}

static clonal_status tabulate(void *context, size_t block, size_t worker)
{
    const struct builder *builder = context;
    struct blocks *blocks = builder->blocks;
    builder->saturated[block] =
        tabulate_block(builder->tabulator[worker], blocks, block, builder->isa,
                       builder->on_a + blocks->block[block].first);
    for (size_t sample = 0; sample < blocks->samples; sample++)
        builder->saturated[block] += levels_pool(blocks, block, sample);
    return CLONAL_OK;
}

/* Starts from a block for each contig, and cuts those. */
static clonal_status cut(struct builder *builder)
{
    struct blocks *blocks = builder->blocks;
    blocks->phased = true;
    for (size_t i = 0; i < blocks->sites->count; i++) {
        blocks->phased &= blocks_is_phased(blocks, i);
        builder->leeway[i] = opens_contig(blocks, i);
    }
    clonal_status status = lay_out(builder);
    builder->contigs = blocks->block;
    const size_t count = blocks->count;
    for (; builder->round < CUTTINGS && status == CLONAL_OK; builder->round++) {
        status = parallel_for(builder->threads, blocks->samples, measure_levels, builder);
        if (status == CLONAL_OK)
            status = parallel_for(builder->threads, count, cut_contig, builder);
        if (status == CLONAL_OK)
            status = lay_out(builder);
    }
    return status;
}

static clonal_status scatter_if_unlinked(struct builder *builder)
{
    struct blocks *blocks = builder->blocks;
    blocks->scattered = blocks->phased && blocks->sites->count * blocks->samples <= MOST_SCATTERED;
    for (size_t sample = 0; sample < blocks->samples; sample++)
        blocks->scattered &= blocks->noise[sample].precision < SCATTERED_PRECISION;
    if (!blocks->scattered)
        return CLONAL_OK;
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        blocks->noise[sample].precision = ASSUMED_PRECISION;
        blocks->noise[sample].outliers = ASSUMED_OUTLIERS;
    }
    for (size_t i = 0; i < blocks->sites->count; i++)
        builder->leeway[i] = 1;
    return lay_out(builder);
}

static void set_chances(struct blocks *blocks)
{
    double cuts = 0;
    for (size_t block = 0; block < blocks->count; block++)
        cuts += !blocks->block[block].opens_contig;
    const double hazard = TRIES_PER_CUT * cuts / (double)blocks->sites->count;
    for (size_t block = 0; block < blocks->count; block++)
        blocks->block[block].chance =
            clamp(hazard * blocks->block[block].leeway, LEAST_CHANCE, MOST_CHANCE);
}

static clonal_status tabulate_all(struct builder *builder, struct pool *scratch)
{
    struct blocks *blocks = builder->blocks;
    blocks->curve = POOL_ARRAY(&blocks->pool, struct curve, blocks->count * blocks->samples);
    builder->saturated = POOL_ARRAY(scratch, double, blocks->count);
    const size_t workers = builder->threads < MOST_TABULATORS ? builder->threads : MOST_TABULATORS;
    for (size_t worker = 0; worker < workers; worker++)
        builder->tabulator[worker] = tabulator_take(scratch, blocks->samples);
    if (!blocks->curve || scratch->failed)
        return CLONAL_ERROR_MEMORY;
    set_chances(blocks);
    const clonal_status status = parallel_for(workers, blocks->count, tabulate, builder);
    for (size_t block = 0; block < blocks->count; block++)
        blocks->saturated += builder->saturated[block];
    return status;
}

clonal_status blocks_build(struct blocks *blocks, const struct problem *problem)
{
    const size_t sites = problem->tumour->germline.count, samples = problem->tumour->sample_count;
    const size_t threads = (size_t)problem->settings->threads;
    struct pool scratch = {0};
    struct builder builder = {.blocks = blocks,
                              .isa = problem->settings->isa,
                              .threads = threads,
                              .leeway = POOL_ARRAY(&scratch, float, sites),
                              .on_a = POOL_ARRAY(&scratch, float, sites)};
    blocks->sites = &problem->tumour->germline;
    blocks->contigs = problem->study->contigs;
    blocks->purity = problem->tumour->purity;
    blocks->samples = samples;
    blocks->noise = POOL_ARRAY(&blocks->pool, struct noise, samples);
    blocks->site_level = POOL_ARRAY(&blocks->pool, float, samples *sites);

    clonal_status status = scratch.failed ? CLONAL_ERROR_MEMORY : pool_status(&blocks->pool);
    if (status == CLONAL_OK)
        status = cut(&builder);
    if (status == CLONAL_OK)
        status = parallel_for(threads, samples, learn_noise, &builder);
    if (status == CLONAL_OK && problem->settings->chains != CHAINS_RELATED &&
        problem->tumour->somatic.count == 0)
        status = scatter_if_unlinked(&builder);
    if (status == CLONAL_OK)
        status = tabulate_all(&builder, &scratch);
    pool_release(&scratch);
    return status;
}

void blocks_release(struct blocks *blocks)
{
    pool_release(&blocks->pool);
}

size_t blocks_find(const struct blocks *blocks, int32_t contig, int64_t pos)
{
    const struct block *block = blocks->block;
    const struct site *site = blocks->sites->site;
    size_t after = 0; /* Becomes the first block that starts past the position. */
    for (size_t end = blocks->count; after < end;) {
        const size_t middle = (after + end) / 2;
        const struct site *start = &site[block[middle].first];
        if (start->contig < contig || (start->contig == contig && start->pos <= pos))
            after = middle + 1;
        else
            end = middle;
    }
    const bool has_before = after > 0 && block[after - 1].contig == contig;
    if (after == blocks->count || block[after].contig != contig)
        return has_before ? after - 1 : blocks->count;
    if (has_before && pos - site[block[after - 1].last].pos <= site[block[after].first].pos - pos)
        return after - 1;
    return after;
}
