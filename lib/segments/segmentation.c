#include "segments/segmentation.h"

#include "base/parallel.h"
#include "segments/alleles.h"
#include "segments/breakpoints.h"
#include "segments/log_ratios.h"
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

/* The chance that an edge tries one given step at a breakpoint. Each try ends an event if it can,
 * and about a third of breakpoints are such ends. The floor allows for clones that break at the
 * same fragile site, and the ceiling leaves room for every move. */
static const double TRIES_PER_BREAKPOINT = 0.35, LEAST_CHANCE = 0.001, MOST_CHANCE = 0.15;

struct builder {
    struct segmentation *segmentation;
    enum isa isa;
    size_t threads;
    bool tabulated, may_scatter;
    size_t stage, task;                   /* The next to run. */
    const struct segment_extent *contigs; /* Uncut. */
    size_t contig_count;
    float *breakpoint_width; /* [site]: above zero where a segment starts. */
    float *on_a;             /* [site] */
    struct tabulator *tabulator[MOST_TABULATORS];
    double *saturated; /* [segment] */
};

static bool opens_contig(const struct segmentation *segmentation, size_t site)
{
    return site == 0 ||
           segmentation->sites->site[site].contig != segmentation->sites->site[site - 1].contig ||
           segmentation_normal_copies(segmentation, site) !=
               segmentation_normal_copies(segmentation, site - 1);
}

/* Makes a segment wherever `breakpoint_width` says that one starts. */
static clonal_status lay_out(struct builder *builder)
{
    struct segmentation *segmentation = builder->segmentation;
    const struct site *site = segmentation->sites->site;
    size_t count = 0;
    for (size_t i = 0; i < segmentation->sites->count; i++)
        count += builder->breakpoint_width[i] > 0;
    segmentation->segment = POOL_ARRAY(&segmentation->pool, struct segment_extent, count);
    segmentation->summary =
        POOL_ARRAY(&segmentation->pool, struct segment_summary, count * segmentation->samples);
    if (!segmentation->segment || !segmentation->summary)
        return CLONAL_ERROR_MEMORY;
    segmentation->count = count;
    for (size_t i = segmentation->sites->count, end = i; i-- > 0;) {
        if (builder->breakpoint_width[i] == 0)
            continue;
        segmentation->segment[--count] =
            (struct segment_extent){.first = i,
                                    .last = end - 1,
                                    .contig = site[i].contig,
                                    .normal_copies = segmentation_normal_copies(segmentation, i),
                                    .opens_contig = opens_contig(segmentation, i),
                                    .breakpoint_width = builder->breakpoint_width[i],
                                    .length = (double)(site[end - 1].pos - site[i].pos)};
        end = i;
    }
    return CLONAL_OK;
}

static clonal_status measure_log_ratios(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    return log_ratios_measure(builder->segmentation, sample, false);
}

static clonal_status measure_log_ratios_again(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    return log_ratios_measure(builder->segmentation, sample, true);
}

static clonal_status split_contig(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    const struct segment_extent *segment = &builder->contigs[index];
    return breakpoints_find(builder->segmentation, segment->first,
                            segment->last + 1 - segment->first,
                            builder->breakpoint_width + segment->first);
}

static clonal_status learn_noise(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct builder *builder = context;
    alleles_learn_noise(builder->segmentation, sample, builder->isa);
    return CLONAL_OK;
}

static clonal_status summarise(void *context, size_t segment, size_t worker)
{
    const struct builder *builder = context;
    struct segmentation *segmentation = builder->segmentation;
    if (builder->tabulated)
        builder->saturated[segment] =
            tabulate_segment(builder->tabulator[worker], segmentation, segment, builder->isa,
                             builder->on_a + segmentation->segment[segment].first);
    for (size_t sample = 0; sample < segmentation->samples; sample++) {
        builder->saturated[segment] += log_ratios_pool(segmentation, segment, sample);
        if (!builder->tabulated)
            alleles_sum_imbalance(segmentation, segment, sample, builder->isa);
    }
    return CLONAL_OK;
}

static clonal_status scatter_if_unlinked(struct builder *builder)
{
    struct segmentation *segmentation = builder->segmentation;
    segmentation->scattered = builder->may_scatter && segmentation->phased &&
                              segmentation->sites->count * segmentation->samples <= MOST_SCATTERED;
    for (size_t sample = 0; sample < segmentation->samples; sample++)
        segmentation->scattered &= segmentation->noise[sample].precision < SCATTERED_PRECISION;
    if (!segmentation->scattered)
        return CLONAL_OK;
    for (size_t sample = 0; sample < segmentation->samples; sample++) {
        segmentation->noise[sample].precision = ASSUMED_PRECISION;
        segmentation->noise[sample].outliers = ASSUMED_OUTLIERS;
    }
    for (size_t i = 0; i < segmentation->sites->count; i++)
        builder->breakpoint_width[i] = 1;
    return lay_out(builder);
}

static void set_chances(struct segmentation *segmentation)
{
    double breakpoints = 0;
    for (size_t segment = 0; segment < segmentation->count; segment++)
        breakpoints += !segmentation->segment[segment].opens_contig;
    const double hazard = TRIES_PER_BREAKPOINT * breakpoints / (double)segmentation->sites->count;
    for (size_t segment = 0; segment < segmentation->count; segment++)
        segmentation->segment[segment].chance = clamp(
            hazard * segmentation->segment[segment].breakpoint_width, LEAST_CHANCE, MOST_CHANCE);
}

static clonal_status prepare_summaries(struct builder *builder)
{
    struct segmentation *segmentation = builder->segmentation;
    const clonal_status status = scatter_if_unlinked(builder);
    if (status != CLONAL_OK)
        return status;
    builder->saturated = POOL_ARRAY(&segmentation->scratch, double, segmentation->count);
    if (builder->tabulated) {
        segmentation->curve = POOL_ARRAY(&segmentation->pool, struct curve,
                                         segmentation->count * segmentation->samples);
        builder->on_a = POOL_ARRAY(&segmentation->scratch, float, segmentation->sites->count);
        builder->threads = builder->threads < MOST_TABULATORS ? builder->threads : MOST_TABULATORS;
        for (size_t worker = 0; worker < builder->threads; worker++)
            builder->tabulator[worker] =
                tabulator_take(&segmentation->scratch, segmentation->samples);
        set_chances(segmentation);
    }
    return segmentation->scratch.failed ? CLONAL_ERROR_MEMORY : pool_status(&segmentation->pool);
}

static clonal_status sum_saturated(struct builder *builder)
{
    for (size_t segment = 0; segment < builder->segmentation->count; segment++)
        builder->segmentation->saturated += builder->saturated[segment];
    return CLONAL_OK;
}

/* The first breakpoints improve the measure of the noise, and that improves the breakpoints. */
static const struct stage {
    enum { EACH_SAMPLE, EACH_CONTIG, EACH_SEGMENT } tasks;
    parallel_task *run;
    clonal_status (*finish)(struct builder *builder);
} STAGES[] = {
    {EACH_SAMPLE, measure_log_ratios, NULL},       {EACH_CONTIG, split_contig, lay_out},
    {EACH_SAMPLE, measure_log_ratios_again, NULL}, {EACH_CONTIG, split_contig, lay_out},
    {EACH_SAMPLE, learn_noise, prepare_summaries}, {EACH_SEGMENT, summarise, sum_saturated}};

static size_t task_count(const struct builder *builder)
{
    const size_t counts[] = {builder->segmentation->samples, builder->contig_count,
                             builder->segmentation->count};
    return counts[STAGES[builder->stage].tasks];
}

static size_t task_readings(const struct builder *builder, size_t task)
{
    const struct segmentation *segmentation = builder->segmentation;
    if (STAGES[builder->stage].tasks == EACH_SAMPLE)
        return segmentation->sites->count;
    const struct segment_extent *segment =
        (STAGES[builder->stage].tasks == EACH_CONTIG ? builder->contigs : segmentation->segment) +
        task;
    return (segment->last + 1 - segment->first) * segmentation->samples;
}

static clonal_status run_task(void *context, size_t index, size_t worker)
{
    const struct builder *builder = context;
    return STAGES[builder->stage].run(context, builder->task + index, worker);
}

clonal_status segmentation_step(struct segmentation *segmentation)
{
    struct builder *builder = segmentation->builder;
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
    pool_release(&segmentation->scratch);
    segmentation->builder = NULL;
    return CLONAL_OK;
}

/* Starts from a segment for each contig. */
clonal_status segmentation_init(struct segmentation *segmentation, const struct problem *problem,
                                const struct sites *sites, bool tabulated)
{
    const size_t samples = problem->tumour->sample_count;
    struct builder *builder = segmentation->builder =
        POOL_ARRAY(&segmentation->scratch, struct builder, 1);
    float *breakpoint_width = POOL_ARRAY(&segmentation->scratch, float, sites->count);
    segmentation->sites = sites;
    segmentation->contigs = problem->study->contigs;
    segmentation->male = problem->tumour->male;
    segmentation->samples = samples;
    segmentation->noise = POOL_ARRAY(&segmentation->pool, struct site_noise, samples);
    segmentation->site_log_ratio = POOL_ARRAY(&segmentation->pool, float, samples * sites->count);
    if (segmentation->scratch.failed || segmentation->pool.failed)
        return CLONAL_ERROR_MEMORY;
    *builder =
        (struct builder){.segmentation = segmentation,
                         .isa = problem->settings->isa,
                         .threads = (size_t)problem->settings->threads,
                         .tabulated = tabulated,
                         .may_scatter = tabulated && problem->settings->chains != CHAINS_RELATED &&
                                        problem->tumour->somatic.count == 0,
                         .breakpoint_width = breakpoint_width};
    segmentation->phased = true;
    for (size_t i = 0; i < sites->count; i++) {
        segmentation->phased &= segmentation_is_phased(segmentation, i);
        breakpoint_width[i] = opens_contig(segmentation, i);
    }
    const clonal_status status = lay_out(builder);
    builder->contigs = segmentation->segment;
    builder->contig_count = segmentation->count;
    return status;
}

clonal_status segmentation_build(struct segmentation *segmentation, const struct problem *problem)
{
    clonal_status status =
        segmentation_init(segmentation, problem, &problem->tumour->germline, true);
    while (status == CLONAL_OK && segmentation->builder) {
        status = segmentation_step(segmentation);
        status = status == CLONAL_CONTINUE ? CLONAL_OK : status;
    }
    return status;
}

void segmentation_release(struct segmentation *segmentation)
{
    pool_release(&segmentation->scratch);
    pool_release(&segmentation->pool);
}
