#include "segments/segmentation.h"

#include "base/parallel.h"
#include "segments/alleles.h"
#include "segments/breakpoints.h"
#include "segments/log_ratios.h"

/* A step takes tasks until they hold this many readings: about a tenth of a second. */
enum { STEP_READINGS = 200000 };

struct segmenter {
    struct segmentation *segmentation;
    enum isa isa;
    size_t threads;
    size_t stages, stage, task;           /* How many there are, and the next to run. */
    const struct segment_extent *contigs; /* Uncut. */
    size_t contig_count;
    float *breakpoint_width; /* [site]: above zero where a segment starts. */
};

static bool opens_contig(const struct segmentation *segmentation, size_t site)
{
    return site == 0 ||
           segmentation->sites->site[site].contig != segmentation->sites->site[site - 1].contig ||
           segmentation_normal_copies(segmentation, site) !=
               segmentation_normal_copies(segmentation, site - 1);
}

/* Makes a segment wherever `breakpoint_width` says that one starts; if that is NULL, at every site.
 */
static clonal_status lay_out(struct segmentation *segmentation, const float *breakpoint_width)
{
    const struct site *site = segmentation->sites->site;
    size_t count = 0;
    for (size_t i = 0; i < segmentation->sites->count; i++)
        count += !breakpoint_width || breakpoint_width[i] > 0;
    segmentation->segment = POOL_ARRAY(&segmentation->pool, struct segment_extent, count);
    segmentation->summary =
        POOL_ARRAY(&segmentation->pool, struct segment_summary, count * segmentation->samples);
    if (!segmentation->segment || !segmentation->summary)
        return CLONAL_ERROR_MEMORY;
    segmentation->count = count;
    for (size_t i = segmentation->sites->count, end = i; i-- > 0;) {
        const double width = breakpoint_width ? breakpoint_width[i] : 1;
        if (width == 0)
            continue;
        segmentation->segment[--count] =
            (struct segment_extent){.first = i,
                                    .last = end - 1,
                                    .contig = site[i].contig,
                                    .normal_copies = segmentation_normal_copies(segmentation, i),
                                    .opens_contig = opens_contig(segmentation, i),
                                    .breakpoint_width = width,
                                    .length = (double)(site[end - 1].pos - site[i].pos)};
        end = i;
    }
    return CLONAL_OK;
}

clonal_status segmentation_split_all(struct segmentation *segmentation)
{
    return lay_out(segmentation, NULL);
}

static clonal_status measure_log_ratios(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct segmenter *builder = context;
    return log_ratios_measure(builder->segmentation, sample, false);
}

static clonal_status measure_log_ratios_again(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct segmenter *builder = context;
    return log_ratios_measure(builder->segmentation, sample, true);
}

static clonal_status split_contig(void *context, size_t index, size_t worker)
{
    (void)worker;
    const struct segmenter *builder = context;
    const struct segment_extent *segment = &builder->contigs[index];
    return breakpoints_find(builder->segmentation, segment->first,
                            segment->last + 1 - segment->first,
                            builder->breakpoint_width + segment->first);
}

static clonal_status learn_noise(void *context, size_t sample, size_t worker)
{
    (void)worker;
    const struct segmenter *builder = context;
    alleles_learn_noise(builder->segmentation, sample, builder->isa);
    return CLONAL_OK;
}

static clonal_status summarise(void *context, size_t segment, size_t worker)
{
    (void)worker;
    const struct segmenter *builder = context;
    for (size_t sample = 0; sample < builder->segmentation->samples; sample++) {
        log_ratios_pool(builder->segmentation, segment, sample);
        alleles_sum_imbalance(builder->segmentation, segment, sample, builder->isa);
    }
    return CLONAL_OK;
}

/* The first breakpoints improve the measure of the noise, and that improves the breakpoints. */
static const struct stage {
    enum { EACH_SAMPLE, EACH_CONTIG, EACH_SEGMENT } tasks;
    parallel_task *run;
} STAGES[] = {{EACH_SAMPLE, measure_log_ratios},
              {EACH_CONTIG, split_contig},
              {EACH_SAMPLE, measure_log_ratios_again},
              {EACH_CONTIG, split_contig},
              {EACH_SAMPLE, learn_noise},
              {EACH_SEGMENT, summarise}};

size_t segmentation_step_end(const struct segmentation *segmentation,
                             const struct segment_extent *segments, size_t first, size_t count,
                             size_t readings)
{
    for (size_t sum = 0; first < count && sum < readings; first++)
        sum += segments ? (segments[first].last + 1 - segments[first].first) * segmentation->samples
                        : segmentation->sites->count;
    return first;
}

static clonal_status run_task(void *context, size_t index, size_t worker)
{
    const struct segmenter *builder = context;
    return STAGES[builder->stage].run(context, builder->task + index, worker);
}

clonal_status segmentation_step(struct segmentation *segmentation)
{
    struct segmenter *builder = segmentation->builder;
    const struct stage *stage = &STAGES[builder->stage];
    const size_t counts[] = {segmentation->samples, builder->contig_count, segmentation->count};
    const struct segment_extent *items[] = {NULL, builder->contigs, segmentation->segment};
    const size_t count = counts[stage->tasks];
    const size_t end = segmentation_step_end(segmentation, items[stage->tasks], builder->task,
                                             count, STEP_READINGS);
    clonal_status status = parallel_for(builder->threads, end - builder->task, run_task, builder);
    builder->task = end < count ? end : 0;
    if (status != CLONAL_OK || end < count)
        return status == CLONAL_OK ? CLONAL_CONTINUE : status;
    if (stage->tasks == EACH_CONTIG)
        status = lay_out(segmentation, builder->breakpoint_width);
    if (status != CLONAL_OK || ++builder->stage < builder->stages)
        return status == CLONAL_OK ? CLONAL_CONTINUE : status;
    pool_release(&segmentation->scratch);
    segmentation->builder = NULL;
    return CLONAL_OK;
}

/* Starts from a segment for each contig. */
clonal_status segmentation_init(struct segmentation *segmentation, const struct problem *problem,
                                const struct sites *sites, bool summarised)
{
    const size_t samples = problem->tumour->sample_count;
    struct segmenter *builder = segmentation->builder =
        POOL_ARRAY(&segmentation->scratch, struct segmenter, 1);
    float *breakpoint_width = POOL_ARRAY(&segmentation->scratch, float, sites->count);
    segmentation->sites = sites;
    segmentation->contigs = problem->study->contigs;
    segmentation->male = problem->tumour->male;
    segmentation->samples = samples;
    segmentation->noise = POOL_ARRAY(&segmentation->pool, struct site_noise, samples);
    segmentation->site_log_ratio = POOL_ARRAY(&segmentation->pool, float, samples * sites->count);
    if (segmentation->scratch.failed || segmentation->pool.failed)
        return CLONAL_ERROR_MEMORY;
    *builder = (struct segmenter){.segmentation = segmentation,
                                  .isa = problem->settings->isa,
                                  .threads = (size_t)problem->settings->threads,
                                  .stages = COUNT_OF(STAGES) - !summarised,
                                  .breakpoint_width = breakpoint_width};
    segmentation->phased = true;
    for (size_t i = 0; i < sites->count; i++) {
        segmentation->phased &= segmentation_is_phased(segmentation, i);
        breakpoint_width[i] = opens_contig(segmentation, i);
    }
    const clonal_status status = lay_out(segmentation, breakpoint_width);
    builder->contigs = segmentation->segment;
    builder->contig_count = segmentation->count;
    return status;
}

void segmentation_release(struct segmentation *segmentation)
{
    pool_release(&segmentation->scratch);
    pool_release(&segmentation->pool);
}
