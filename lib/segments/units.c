#include "segments/units.h"

/* Stands in for h in a sample with no SNP: that of a depth of 50. */
static const double USUAL_SHIFT = 0.0025;

/* A group of segments in one sample. */
struct group_sums {
    double information, log_ratio; /* The second is weighted by the first. */
    struct imbalance_sums imbalance;
};

/* Group i starts as segment i, and passes into an earlier one when it merges. */
struct groups {
    struct segments *segments;
    struct unit *unit;
    struct group_sums *sums;         /* [group * samples + sample] */
    struct measurement *measurement; /* Likewise. */
    size_t *merged_into, *nearest;
    double *distance; /* To the nearest later group. */
};

static void add_imbalance(struct imbalance_sums *to, const struct imbalance_sums *from)
{
    to->weight += from->weight;
    to->square += from->square;
    to->first += from->first;
    to->second += from->second;
}

/* A site's squared distance from a half has the variance 4 d^2 s^2 + 2 s^4, where s^2 is its BAF's.
 * So sqrt(d^2 + s^2 / 2) has about s^2 / n, whatever d is. */
static struct measurement measure(const struct group_sums *sums, double shift)
{
    struct measurement result = {0, INFINITY, sqrt(shift), INFINITY};
    if (sums->information > 0) {
        result.log_ratio = sums->log_ratio / sums->information;
        result.log_ratio_variance = 1 / sums->information;
    }
    const struct imbalance_sums *snps = &sums->imbalance;
    if (snps->second > 0.5) {
        const double square = clamp(snps->square / snps->weight, -0.75 * shift, 0.25);
        const double d2 = greater(square, 0), spread = 0.25 - d2 + 1 / (snps->weight + 4);
        const double variance =
            (4 * d2 * spread * snps->first + 2 * spread * spread * snps->second) /
            (snps->weight * snps->weight);
        result.imbalance = sqrt(square + shift);
        result.imbalance_variance = variance / (4 * (d2 + shift));
    }
    return result;
}

static void measure_group(const struct groups *groups, size_t group)
{
    const size_t samples = groups->segments->samples;
    const double length = groups->unit[group].covered;
    for (size_t s = 0; s < samples; s++) {
        const struct sample_noise *noise = &groups->segments->noise[s];
        struct measurement *result = &groups->measurement[group * samples + s];
        *result = measure(&groups->sums[group * samples + s], noise->imbalance_shift);
        result->log_ratio_variance += noise->spread * noise->spread * local_ratio_share(length);
        result->imbalance_variance += local_baf_variance(length);
    }
}

static double distance(const struct groups *groups, size_t a, size_t b)
{
    const size_t samples = groups->segments->samples;
    if (groups->unit[a].normal_copies != groups->unit[b].normal_copies)
        return INFINITY;
    const double waves = segments_wave_variance(1, groups->unit[a].length) +
                         segments_wave_variance(1, groups->unit[b].length);
    const struct measurement *x = groups->measurement + a * samples;
    const struct measurement *y = groups->measurement + b * samples;
    double sum = 0;
    for (size_t s = 0; s < samples; s++) {
        const double wave = groups->segments->noise[s].wave;
        const double ratio = x[s].log_ratio - y[s].log_ratio;
        const double imbalance = x[s].imbalance - y[s].imbalance;
        sum += ratio * ratio /
               (x[s].log_ratio_variance + y[s].log_ratio_variance + waves * wave * wave +
                2 * LOG_RATIO_FLOOR * LOG_RATIO_FLOOR);
        sum += imbalance * imbalance /
               (x[s].imbalance_variance + y[s].imbalance_variance +
                2 * IMBALANCE_FLOOR * IMBALANCE_FLOOR);
    }
    return sum;
}

static void offer(const struct groups *groups, size_t group, size_t later)
{
    const double apart = distance(groups, group, later);
    if (apart < groups->distance[group]) {
        groups->distance[group] = apart;
        groups->nearest[group] = later;
    }
}

static void find_nearest(const struct groups *groups, size_t group, size_t end)
{
    groups->distance[group] = INFINITY;
    groups->nearest[group] = group;
    for (size_t later = group + 1; later < end; later++)
        if (groups->merged_into[later] == later)
            offer(groups, group, later);
}

static void merge(const struct groups *groups, size_t into, size_t from)
{
    const size_t samples = groups->segments->samples;
    for (size_t s = 0; s < samples; s++) {
        struct group_sums *to = &groups->sums[into * samples + s];
        to->information += groups->sums[from * samples + s].information;
        to->log_ratio += groups->sums[from * samples + s].log_ratio;
        add_imbalance(&to->imbalance, &groups->sums[from * samples + s].imbalance);
    }
    groups->unit[into].length += groups->unit[from].length;
    groups->unit[into].covered += groups->unit[from].covered;
    groups->merged_into[from] = into;
    groups->distance[from] = INFINITY;
    measure_group(groups, into);
}

/* Merges the nearest two of one contig's groups for as long as they are alike. */
static void cluster(const struct groups *groups, size_t first, size_t end)
{
    const double limit = MERGE_BASE + MERGE_PER_SAMPLE * (double)groups->segments->samples;
    for (size_t i = first; i < end; i++)
        find_nearest(groups, i, end);
    for (;;) {
        size_t into = first;
        for (size_t i = first; i < end; i++)
            into = groups->distance[i] < groups->distance[into] ? i : into;
        if (groups->distance[into] >= limit)
            return;
        const size_t from = groups->nearest[into];
        merge(groups, into, from);
        for (size_t i = first; i < from; i++) {
            if (groups->merged_into[i] != i)
                continue;
            if (i == into || groups->nearest[i] == into || groups->nearest[i] == from)
                find_nearest(groups, i, end);
            else if (i < into)
                offer(groups, i, into);
        }
    }
}

static bool matches_genotypes(const struct site_noise *noise)
{
    return noise->outliers < SWAPPED_OUTLIERS && noise->precision > SWAPPED_PRECISION;
}

static void set_noise(struct segments *segments, const struct segmentation *segmentation)
{
    bool some_match = false;
    for (size_t s = 0; s < segments->samples; s++)
        some_match |= matches_genotypes(&segmentation->noise[s]);
    for (size_t s = 0; s < segments->samples; s++) {
        struct imbalance_sums all = {0};
        for (size_t segment = 0; segment < segmentation->count; segment++)
            add_imbalance(&all, &segmentation->summary[segment * segments->samples + s].imbalance);
        segments->noise[s] =
            (struct sample_noise){segmentation->noise[s].spread, segmentation->noise[s].wave,
                                  some_match && !matches_genotypes(&segmentation->noise[s]),
                                  all.first > 0 ? 0.125 * all.second / all.first : USUAL_SHIFT};
    }
}

static double covered_length(const struct sites *sites, const struct segment_extent *segment)
{
    double length = 1;
    for (size_t i = segment->first; i < segment->last; i++)
        length += lesser((double)(sites->site[i + 1].pos - sites->site[i].pos), WIDEST_GAP);
    return length;
}

/* Returns whether the segment has any data. */
static bool start_group(const struct groups *groups, const struct segmentation *segmentation,
                        size_t index)
{
    struct segments *segments = groups->segments;
    const struct segment_extent *segment = &segmentation->segment[index];
    const size_t group = segments->count, samples = segments->samples;
    bool measured = false;
    for (size_t s = 0; s < samples; s++) {
        const struct segment_summary *summary = segments->noise[s].swapped
                                                    ? &(struct segment_summary){0}
                                                    : &segmentation->summary[index * samples + s];
        groups->sums[group * samples + s] = (struct group_sums){
            summary->log_ratio_information, summary->log_ratio_information * summary->log_ratio,
            summary->imbalance};
        measured |= summary->log_ratio_information > 0 || summary->imbalance.weight > 0;
    }
    segments->span[group] = (struct segment_span){segment->contig,
                                                  segmentation->sites->site[segment->first].pos,
                                                  segmentation->sites->site[segment->last].pos,
                                                  segment->first,
                                                  segment->last + 1 - segment->first,
                                                  0};
    groups->unit[group] = (struct unit){segment->normal_copies, segment->length + 1,
                                        covered_length(segmentation->sites, segment)};
    groups->merged_into[group] = group;
    measure_group(groups, group);
    return measured;
}

/* Packs the groups that are left to the front of their arrays, as the units. */
static void number_units(const struct groups *groups)
{
    struct segments *segments = groups->segments;
    const size_t samples = segments->samples;
    for (size_t i = 0; i < segments->count; i++) {
        if (groups->merged_into[i] != i) {
            segments->span[i].unit = segments->span[groups->merged_into[i]].unit;
            continue;
        }
        const size_t unit = segments->span[i].unit = segments->unit_count++;
        segments->unit[unit] = groups->unit[i];
        for (size_t s = 0; s < samples; s++)
            segments->measurement[unit * samples + s] = groups->measurement[i * samples + s];
    }
}

static void make(const struct groups *groups, const struct segmentation *segmentation)
{
    struct segments *segments = groups->segments;
    set_noise(segments, segmentation);
    for (size_t segment = 0; segment < segmentation->count; segment++)
        segments->count += start_group(groups, segmentation, segment);
    for (size_t first = 0, end = 0; first < segments->count; first = end) {
        while (end < segments->count && segments->span[end].contig == segments->span[first].contig)
            end++;
        cluster(groups, first, end);
    }
    number_units(groups);
}

clonal_status units_make(struct segments *segments, const struct segmentation *segmentation)
{
    const size_t count = segmentation->count, cells = count * segments->samples;
    segments->span = POOL_ARRAY(&segments->pool, struct segment_span, count);
    segments->unit = POOL_ARRAY(&segments->pool, struct unit, count);
    segments->measurement = POOL_ARRAY(&segments->pool, struct measurement, cells);
    struct pool scratch = {0};
    const struct groups groups = {.segments = segments,
                                  .unit = segments->unit,
                                  .sums = POOL_ARRAY(&scratch, struct group_sums, cells),
                                  .measurement = segments->measurement,
                                  .merged_into = POOL_ARRAY(&scratch, size_t, count),
                                  .nearest = POOL_ARRAY(&scratch, size_t, count),
                                  .distance = POOL_ARRAY(&scratch, double, count)};
    const clonal_status status =
        scratch.failed ? CLONAL_ERROR_MEMORY : pool_status(&segments->pool);
    if (status == CLONAL_OK)
        make(&groups, segmentation);
    pool_release(&scratch);
    return status;
}
