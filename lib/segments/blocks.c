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
/* A step takes tasks until they hold this many readings: about a tenth of a second. */
enum { STEP_READINGS = 200000 };

/* The chance that an edge tries one given step at a cut. Each try ends an event if it can, and
 * about a third of cuts are such ends. The floor allows for clones that break at the same fragile
 * site, and the ceiling leaves room for every move. */
static const double TRIES_PER_CUT = 0.35, LEAST_CHANCE = 0.001, MOST_CHANCE = 0.15;

struct builder {
    struct blocks *blocks;
    enum isa isa;
    size_t threads;
    bool tabulated, may_scatter;
    size_t stage, task;          /* The next to run. */
    const struct block *contigs; /* Uncut. */
    size_t contig_count;
    float *leeway; /* [site]: above zero where a block starts. */
    float *on_a;   /* [site] */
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
    return levels_measure(builder->blocks, sample, false);
}

static clonal_status measure_levels_again(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    return levels_measure(builder->blocks, sample, true);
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

static clonal_status summarise(void *context, size_t block, size_t worker)
{
    const struct builder *builder = context;
    struct blocks *blocks = builder->blocks;
    if (builder->tabulated)
        builder->saturated[block] =
            tabulate_block(builder->tabulator[worker], blocks, block, builder->isa,
                           builder->on_a + blocks->block[block].first);
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        builder->saturated[block] += levels_pool(blocks, block, sample);
        if (!builder->tabulated)
            alleles_sum_imbalance(blocks, block, sample, builder->isa);
    }
    return CLONAL_OK;
}

static clonal_status scatter_if_unlinked(struct builder *builder)
{
    struct blocks *blocks = builder->blocks;
    blocks->scattered = builder->may_scatter && blocks->phased &&
                        blocks->sites->count * blocks->samples <= MOST_SCATTERED;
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

static clonal_status prepare_summaries(struct builder *builder)
{
    struct blocks *blocks = builder->blocks;
    const clonal_status status = scatter_if_unlinked(builder);
    if (status != CLONAL_OK)
        return status;
    builder->saturated = POOL_ARRAY(&blocks->scratch, double, blocks->count);
    if (builder->tabulated) {
        blocks->curve = POOL_ARRAY(&blocks->pool, struct curve, blocks->count * blocks->samples);
        builder->on_a = POOL_ARRAY(&blocks->scratch, float, blocks->sites->count);
        builder->threads = builder->threads < MOST_TABULATORS ? builder->threads : MOST_TABULATORS;
        for (size_t worker = 0; worker < builder->threads; worker++)
            builder->tabulator[worker] = tabulator_take(&blocks->scratch, blocks->samples);
        set_chances(blocks);
    }
    return blocks->scratch.failed ? CLONAL_ERROR_MEMORY : pool_status(&blocks->pool);
}

static clonal_status sum_saturated(struct builder *builder)
{
    for (size_t block = 0; block < builder->blocks->count; block++)
        builder->blocks->saturated += builder->saturated[block];
    return CLONAL_OK;
}

/* The first cuts improve the measure of the noise, and that improves the cuts. */
static const struct stage {
    enum { EACH_SAMPLE, EACH_CONTIG, EACH_BLOCK } tasks;
    parallel_task *run;
    clonal_status (*finish)(struct builder *builder);
} STAGES[] = {
    {EACH_SAMPLE, measure_levels, NULL},           {EACH_CONTIG, cut_contig, lay_out},
    {EACH_SAMPLE, measure_levels_again, NULL},     {EACH_CONTIG, cut_contig, lay_out},
    {EACH_SAMPLE, learn_noise, prepare_summaries}, {EACH_BLOCK, summarise, sum_saturated}};

static size_t task_count(const struct builder *builder)
{
    const size_t counts[] = {builder->blocks->samples, builder->contig_count,
                             builder->blocks->count};
    return counts[STAGES[builder->stage].tasks];
}

static size_t task_readings(const struct builder *builder, size_t task)
{
    const struct blocks *blocks = builder->blocks;
    if (STAGES[builder->stage].tasks == EACH_SAMPLE)
        return blocks->sites->count;
    const struct block *block =
        (STAGES[builder->stage].tasks == EACH_CONTIG ? builder->contigs : blocks->block) + task;
    return (block->last + 1 - block->first) * blocks->samples;
}

static clonal_status run_task(void *context, size_t index, size_t worker)
{
    const struct builder *builder = context;
    return STAGES[builder->stage].run(context, builder->task + index, worker);
}

clonal_status blocks_step(struct blocks *blocks)
{
    struct builder *builder = blocks->builder;
    const size_t count = task_count(builder);
    size_t end = builder->task;
    for (size_t readings = 0; end < count && readings < STEP_READINGS; end++)
        readings += task_readings(builder, end);
    clonal_status status = parallel_for(builder->threads, end - builder->task, run_task, builder);
    builder->task = end < count ? end : 0;
    if (status != CLONAL_OK || end < count)
        return status == CLONAL_OK ? CLONAL_CONTINUE : status;
    if (STAGES[builder->stage].finish)
        status = STAGES[builder->stage].finish(builder);
    if (status != CLONAL_OK || ++builder->stage < COUNT_OF(STAGES))
        return status == CLONAL_OK ? CLONAL_CONTINUE : status;
    pool_release(&blocks->scratch);
    blocks->builder = NULL;
    return CLONAL_OK;
}

/* Starts from a block for each contig. */
clonal_status blocks_init(struct blocks *blocks, const struct problem *problem,
                          const struct sites *sites, bool tabulated)
{
    const size_t samples = problem->tumour->sample_count;
    struct builder *builder = blocks->builder = POOL_ARRAY(&blocks->scratch, struct builder, 1);
    float *leeway = POOL_ARRAY(&blocks->scratch, float, sites->count);
    blocks->sites = sites;
    blocks->contigs = problem->study->contigs;
    blocks->purity = problem->tumour->purity;
    blocks->male = problem->tumour->male;
    blocks->samples = samples;
    blocks->noise = POOL_ARRAY(&blocks->pool, struct noise, samples);
    blocks->site_level = POOL_ARRAY(&blocks->pool, float, samples * sites->count);
    if (blocks->scratch.failed || blocks->pool.failed)
        return CLONAL_ERROR_MEMORY;
    *builder =
        (struct builder){.blocks = blocks,
                         .isa = problem->settings->isa,
                         .threads = (size_t)problem->settings->threads,
                         .tabulated = tabulated,
                         .may_scatter = tabulated && problem->settings->chains != CHAINS_RELATED &&
                                        problem->tumour->somatic.count == 0,
                         .leeway = leeway};
    blocks->phased = true;
    for (size_t i = 0; i < sites->count; i++) {
        blocks->phased &= blocks_is_phased(blocks, i);
        leeway[i] = opens_contig(blocks, i);
    }
    const clonal_status status = lay_out(builder);
    builder->contigs = blocks->block;
    builder->contig_count = blocks->count;
    return status;
}

clonal_status blocks_build(struct blocks *blocks, const struct problem *problem)
{
    clonal_status status = blocks_init(blocks, problem, &problem->tumour->germline, true);
    while (status == CLONAL_OK && blocks->builder) {
        status = blocks_step(blocks);
        status = status == CLONAL_CONTINUE ? CLONAL_OK : status;
    }
    return status;
}

void blocks_release(struct blocks *blocks)
{
    pool_release(&blocks->scratch);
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
