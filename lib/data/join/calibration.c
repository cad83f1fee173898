/* What a file of segments leaves unsaid, and its segments together show: whether its gaps are
 * neutral, the sex of its reference, and the size of its subclones. */
#include "data/join/maps.h"

/* Callers do not tell a state in this share of the tumour cells from a clonal one. */
#define CLONAL_SHARE 0.9

/* FACETS warns that its calls are unreliable below this purity. */
#define LEAST_CALLED_PURITY 0.3

/* Within this of 0, a log ratio is neutral; the usual cutoffs for a call are 0.1 to 0.3. */
#define NEUTRAL_LOG_RATIO 0.1

/* A reference of the other sex moves X by 1. A man cannot lose most of his X, but a woman can gain
 * one, which moves it by up to 0.58. */
#define LOWEST_MALE_X (-0.5)
#define HIGHEST_FEMALE_X 0.8

/* Less than this share of a length is a few stray segments. */
#define STRAY_SHARE 0.05

/* A whole genome's segments cover over this share of its sites. */
#define COVERED_SHARE 0.9

/* Above this, an HMM's highest state stands for any number of copies. */
enum { HIGHEST_EXACT_COPIES = 4 };

static enum contig_kind kind_at(const struct join *join, const struct keyed *entry)
{
    const int32_t contig = place_contig(entry->key);
    return contig == UNKNOWN ? CONTIG_MITOCHONDRION : join->study->contigs[contig].kind;
}

/* Lengths by a value, in hundredths from -4 to 4. */
enum { STEPS_PER_UNIT = 100, ZERO_STEP = 4 * STEPS_PER_UNIT };
struct histogram {
    double lengths[2 * ZERO_STEP + 1], total;
};

static void histogram_add(struct histogram *histogram, double value, double length)
{
    if (isnan(value))
        return;
    const double step = fmin(fmax(round(value * STEPS_PER_UNIT), -ZERO_STEP), ZERO_STEP);
    histogram->lengths[(int)step + ZERO_STEP] += length;
    histogram->total += length;
}

/* NaN if it is empty. */
static double histogram_quantile(const struct histogram *histogram, double share)
{
    double below = 0;
    for (int step = 0; histogram->total > 0 && step <= 2 * ZERO_STEP; step++) {
        below += histogram->lengths[step];
        if (below >= share * histogram->total)
            return (double)(step - ZERO_STEP) / STEPS_PER_UNIT;
    }
    return NAN;
}

static double median_log_ratio(const struct join *join, const struct map *map,
                               enum contig_kind kind)
{
    struct histogram histogram = {0};
    for (const struct keyed *entry = map->first; entry < map->end; entry++)
        if (kind_at(join, entry) == kind)
            histogram_add(&histogram, segment_of(join, entry)->log_ratio,
                          segment_length(segment_of(join, entry)));
    return histogram_quantile(&histogram, 0.5);
}

static clonal_status shift_x(struct join *join, struct map *map)
{
    const double x = median_log_ratio(join, map, CONTIG_X) -
                     (map->omits_neutral ? 0 : median_log_ratio(join, map, CONTIG_AUTOSOME));
    const bool male = join->study->tumours[map->owner.tumour].male;
    if (!(male ? x < LOWEST_MALE_X : x > HIGHEST_FEMALE_X))
        return CLONAL_OK;
    map->x_shift = male ? 1 : -1;
    return note_add(&join->notes, "x_log_ratios", "those of %s are taken to be against %s",
                    map->file, male ? "two copies" : "one copy");
}

static size_t count_covered(const struct join *join, const struct map *map,
                            const struct sites *sites)
{
    size_t covered = 0;
    uint64_t reach = 0;
    const struct keyed *next = map->first;
    for (size_t i = 0; i < sites->count && sites->site[i].contig != UNKNOWN; i++) {
        const uint64_t place = place_key(sites->site[i].contig, (uint32_t)sites->site[i].pos);
        for (; next < map->end && next->key <= place; next++) {
            const uint64_t end = place_key(place_contig(next->key), segment_of(join, next)->end);
            reach = end > reach ? end : reach;
        }
        covered += place <= reach;
    }
    return covered;
}

/* A file lists the altered segments only if it has no neutral one, and leaves many sites out. */
static clonal_status find_omission(struct join *join, struct map *map)
{
    for (const struct keyed *entry = map->first; entry < map->end; entry++)
        if (!(fabsf(segment_of(join, entry)->log_ratio) >= NEUTRAL_LOG_RATIO))
            return CLONAL_OK;
    const struct tumour *tumour = &join->study->tumours[map->owner.tumour];
    const size_t covered =
        count_covered(join, map, &tumour->somatic) + count_covered(join, map, &tumour->germline);
    if ((double)covered >= COVERED_SHARE * (double)(tumour->somatic.count + tumour->germline.count))
        return CLONAL_OK;
    map->omits_neutral = true;
    return note_add(&join->notes, "neutral_gaps", "%s lists altered segments only", map->file);
}

static bool is_altered(const struct segment *segment, int32_t normal_cn)
{
    return segment->total_cn != (float)normal_cn || (normal_cn > 1 && segment->minor_cn == 0);
}

/* FACETS's purity is the highest share of cells that its altered segments have. Where that is
 * low, they may as well all be subclonal, and only a stated purity can tell. */
static clonal_status find_clonal_share(struct join *join, struct map *map)
{
    const bool male = join->study->tumours[map->owner.tumour].male;
    struct histogram shares = {0};
    for (const struct keyed *entry = map->first; entry < map->end; entry++) {
        const struct segment *segment = segment_of(join, entry);
        const bool haploid = male && kind_at(join, entry) == CONTIG_X;
        if (has_copies(segment) && is_altered(segment, haploid ? 1 : 2))
            histogram_add(&shares, segment->share, segment_length(segment));
    }
    const double highest = histogram_quantile(&shares, 1 - STRAY_SHARE);
    const double called = join->patients[map->owner.tumour].called_purity[map->owner.sample];
    const double stated = join->study->tumours[map->owner.tumour].purity[map->owner.sample];
    map->clonal_share = !isnan(called)                   ? called
                        : highest >= LEAST_CALLED_PURITY ? highest
                        : join->settings->purity > 0     ? join->settings->purity
                                                         : stated;
    if (!isnan(map->clonal_share) || isnan(highest))
        return CLONAL_OK;
    return note_add(&join->notes, "copy_numbers_set_aside",
                    "the altered segments of %s are in at most %.2f of all cells, and no purity "
                    "says if that is every tumour cell; their log ratios are used",
                    map->file, highest);
}

/* Least squares of the clonal segments' depth ratios on their copies, weighted by length. */
static void fit_depth_line(const struct join *join, struct map *map)
{
    double weight = 0, x = 0, y = 0, xx = 0, xy = 0;
    for (const struct keyed *entry = map->first; entry < map->end; entry++) {
        const struct segment *segment = segment_of(join, entry);
        if (kind_at(join, entry) != CONTIG_AUTOSOME || segment->share != 1 ||
            segment->total_cn == UNKNOWN || segment->total_cn > HIGHEST_EXACT_COPIES ||
            isnan(segment->log_ratio))
            continue;
        const double length = segment_length(segment), gained = segment->total_cn - 2;
        const double ratio = exp2f(segment->log_ratio);
        weight += length;
        x += length * gained;
        y += length * ratio;
        xx += length * gained * gained;
        xy += length * gained * ratio;
    }
    const double spread = weight * xx - x * x;
    map->slope = spread > 1e-9 * weight * weight ? (weight * xy - x * y) / spread : NAN;
    map->diploid = (y - map->slope * x) / weight;
}

clonal_status map_calibrate(struct join *join, struct map *map)
{
    clonal_status status = CLONAL_OK;
    map->clonal_share = 1;
    fit_depth_line(join, map);
    if (map->traits & TRAIT_MAY_OMIT_NEUTRAL)
        status = find_omission(join, map);
    if (status == CLONAL_OK && map->traits & TRAIT_POOLED_NORMAL)
        status = shift_x(join, map);
    if (status == CLONAL_OK && map->traits & TRAIT_SHARE_OF_ALL_CELLS)
        status = find_clonal_share(join, map);
    return status;
}

/* A subclone of unstated size is as large as its depth shows, or else in half of the cells. */
static double measure_share(const struct map *map, const struct segment *segment)
{
    const double share =
        (exp2f(segment->log_ratio) - map->diploid) / (map->slope * (segment->total_cn - 2));
    return map->slope > 0 && isfinite(share) ? fmin(fmax(share, 1 - CLONAL_SHARE), CLONAL_SHARE)
                                             : 0.5;
}

double map_share(const struct map *map, const struct segment *segment, int32_t normal_cn)
{
    if (segment->share == 1 || !is_altered(segment, normal_cn))
        return 1;
    if (isnan(segment->share))
        return measure_share(map, segment);
    const double share = segment->share / map->clonal_share;
    return share >= CLONAL_SHARE ? 1 : share;
}
