#include "segments/segments.h"

#include "data/dataset.h"
#include "segments/gc.h"
#include "segments/loci.h"
#include "segments/units.h"

/* Reading the reference at so many loci takes about a tenth of a second. */
enum { REFERENCE_LOCI = 10000 };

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
    segments->segmentation = POOL_ARRAY(&segments->pool, struct segmentation, 1);
    return pool_status(&segments->pool);
}

static clonal_status gather_loci(struct segments *segments)
{
    struct sites *loci = segments->loci = loci_gather(segments->problem->tumour, &segments->pool);
    if (loci && *segments->problem->settings->reference)
        loci->gc = POOL_ARRAY(&segments->pool, float, loci->count);
    return pool_status(&segments->pool);
}

static clonal_status read_reference(struct segments *segments)
{
    const size_t first = segments->gc_read, count = segments->loci->count;
    segments->gc_read = first + REFERENCE_LOCI < count ? first + REFERENCE_LOCI : count;
    return gc_read_reference(segments->problem->settings->reference, segments->problem->study,
                             segments->loci, first, segments->gc_read);
}

clonal_status segments_step(struct segments *segments)
{
    struct segmentation *segmentation = segments->segmentation;
    clonal_status status;
    if (!segments->loci) {
        status = gather_loci(segments);
    } else if (*segments->problem->settings->reference &&
               segments->gc_read < segments->loci->count) {
        status = read_reference(segments);
    } else if (!segmentation->sites) {
        status = segmentation_init(segmentation, segments->problem, segments->loci, true);
    } else if (segmentation->builder) {
        status = segmentation_step(segmentation);
    } else {
        return units_make(segments, segmentation);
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

static bool has_log_ratio(const struct segments *segments, size_t sample, bool or_baf)
{
    for (size_t u = 0; u < segments->unit_count; u++) {
        const struct measurement *seen = &segments->measurement[u * segments->samples + sample];
        if (isfinite(seen->log_ratio_variance) || (or_baf && isfinite(seen->imbalance_variance)))
            return true;
    }
    return false;
}

bool segments_has_sample(const struct segments *segments, size_t sample)
{
    return has_log_ratio(segments, sample, true);
}

static void warn_of_sample(const struct segments *segments, struct solution *solution,
                           size_t sample)
{
    const char *name = segments->problem->tumour->samples[sample];
    if (segments->noise[sample].swapped)
        solution_warn(solution, "swapped_sample", (int32_t)sample,
                      "sample %s is homozygous at many of the others' SNPs, so it may be another "
                      "person's; its SNPs and log ratios are set aside",
                      name);
    else if (segments_has_sample(segments, sample) && !has_log_ratio(segments, sample, false))
        solution_warn(solution, "no_log_ratios", (int32_t)sample,
                      "sample %s has no log ratios, so its total copies rest on its BAFs alone",
                      name);
}

double segments_wave_variance(double wave, double length)
{
    return wave * wave * wave_share(length);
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
        const struct site_noise *noise = &segments->segmentation->noise[s];
        warn_of_sample(segments, solution, s);
        note_sample(segments, solution, s, "log_ratio_spread", noise->spread);
        note_sample(segments, solution, s, "log_ratio_wave", noise->wave);
        if (segments->loci->gc)
            note_sample(segments, solution, s, "gc_trend", noise->gc_trend);
        if (segments->problem->tumour->germline.count > 0) {
            note_sample(segments, solution, s, "allele_precision", noise->precision);
            note_sample(segments, solution, s, "allele_outliers", noise->outliers);
            note_sample(segments, solution, s, "depth_weight", noise->depth_weight);
            note_sample(segments, solution, s, "reference_bias", noise->reference_bias);
        }
    }
}

void segments_release(struct segments *segments)
{
    if (segments->segmentation)
        segmentation_release(segments->segmentation);
    pool_release(&segments->pool);
}
