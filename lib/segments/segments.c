#include "segments/segments.h"

#include "data/dataset.h"
#include "segments/loci.h"
#include "segments/units.h"

/* Waves follow GC content. They average out over tens of megabases, but whole chromosomes differ in
 * it too, so a share of their variance stays. */
static const double WAVE_LENGTH = 15e6, LASTING_WAVE = 0.2;

static bool has_called_alleles(const struct tumour *tumour)
{
    for (size_t i = 0; i < tumour->somatic.count * tumour->sample_count; i++)
        if (tumour->somatic.reading[i].major_cn != UNKNOWN)
            return true;
    return false;
}

bool segments_apply(const struct tumour *tumour)
{
    bool has_ratios = tumour->depth.count > 0;
    for (size_t s = 0; s < tumour->sample_count; s++)
        has_ratios |= loci_have_ratios(&tumour->somatic, tumour->sample_count, s);
    return tumour->germline.count > 0 || (has_ratios && !has_called_alleles(tumour));
}

clonal_status segments_init(struct segments *segments, const struct problem *problem)
{
    segments->problem = problem;
    segments->samples = problem->tumour->sample_count;
    segments->noise = POOL_ARRAY(&segments->pool, struct sample_noise, segments->samples);
    segments->blocks = POOL_ARRAY(&segments->pool, struct blocks, 1);
    return pool_status(&segments->pool);
}

clonal_status segments_step(struct segments *segments)
{
    struct blocks *blocks = segments->blocks;
    clonal_status status;
    if (!blocks->sites) {
        const struct sites *loci = loci_gather(segments->problem->tumour, &blocks->pool);
        status = loci ? blocks_init(blocks, segments->problem, loci, false) : CLONAL_ERROR_MEMORY;
    } else if (blocks->builder) {
        status = blocks_step(blocks);
    } else {
        return units_make(segments, blocks);
    }
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

size_t segments_find(const struct segments *segments, int32_t contig, int64_t pos)
{
    const struct segment_span *span = segments->span;
    size_t after = 0; /* Becomes the first segment that starts past the position. */
    for (size_t end = segments->count; after < end;) {
        const size_t middle = (after + end) / 2;
        if (span[middle].contig < contig ||
            (span[middle].contig == contig && span[middle].start <= pos))
            after = middle + 1;
        else
            end = middle;
    }
    const bool has_before = after > 0 && span[after - 1].contig == contig;
    if (after == segments->count || span[after].contig != contig)
        return has_before ? after - 1 : segments->count;
    return has_before && pos - span[after - 1].end <= span[after].start - pos ? after - 1 : after;
}

double segments_wave_variance(double wave, double length)
{
    return wave * wave * (LASTING_WAVE + (1 - LASTING_WAVE) / (1 + length / WAVE_LENGTH));
}

static void note_sample(const struct segments *segments, struct solution *solution, size_t sample,
                        const char *name, double value)
{
    char key[ERROR_MESSAGE_SIZE];
    text_format(key, sizeof key, "%s.%s", name, segments->problem->tumour->samples[sample]);
    solution_note(solution, key, "%.4g", value);
}

void segments_describe(const struct segments *segments, struct solution *solution)
{
    if (segments->count == 0)
        return;
    solution_note(solution, "measured_segments", "%zu", segments->count);
    solution_note(solution, "measured_units", "%zu", segments->unit_count);
    for (size_t s = 0; s < segments->samples; s++) {
        const struct noise *noise = &segments->blocks->noise[s];
        note_sample(segments, solution, s, "log_ratio_sd", noise->spread);
        note_sample(segments, solution, s, "log_ratio_wave", noise->wave);
        if (segments->problem->tumour->germline.count > 0) {
            note_sample(segments, solution, s, "snp_precision", noise->precision);
            note_sample(segments, solution, s, "reference_bias", noise->reference_bias);
        }
    }
}

void segments_release(struct segments *segments)
{
    if (segments->blocks)
        blocks_release(segments->blocks);
    pool_release(&segments->pool);
}
