#include "fhmm/genome/starts.h"

#include "fhmm/genome/emission.h"
#include "fhmm/genome/plausibility.h"
#include "fhmm/genome/shape.h"

#include <string.h>

/* The places in the queue that each kind of start gets. */
enum { SCANNED = 3, GROWN = 4, SPLIT = 1, SWAPPED = 3, DROPPED = 1, REGRAFTED = 4, RESCALED = 2 };
enum { PURITIES = 32, PLOIDIES = 36, TELLING_BLOCKS = 24, GAUSS_NEWTON_STEPS = 3 };

/* Errors wide enough that the scan's grid misses no peak. */
static const struct calibration SCAN_ERRORS = {.level_error = 0.04, .allele_error = 0.015};
/* A start's errors stay sharp even if its source's are not: blurred, it would never find the peak.
 */
static const struct calibration START_ERRORS = {.level_error = 0.015, .allele_error = 0.005};

static const double LEAST_PURITY = 0.07, FAINT = 0.35;
static const double PLOIDY_RANGE[2][2] = {{1.2, 3.4}, {2.4, 5.8}}; /* [doubled] */
static const double SLACK = 0.06; /* By which a start may break the sum rule. */
static const double SCAN_RADIUS = 0.07, GROWN_RADIUS = 0.04, RADIUS = 0.03, SAME = 0.012;
static const double SPLIT_SHARE = 0.1;

void starts_take(struct starts *starts, struct pool *pool, const struct blocks *blocks,
                 struct related *fit)
{
    const size_t samples = blocks->samples;
    starts->blocks = blocks;
    starts->fit = fit;
    for (size_t i = 0; i < STARTS_MOST; i++)
        starts->queue[i] = lineage_take(pool, samples);
    starts->trial = lineage_take(pool, samples);
    starts->known = POOL_ARRAY(pool, double, samples *LINEAGE_MAX_NODES);
    starts->fractions = POOL_ARRAY(pool, double, samples *LINEAGE_MAX_NODES);
    starts->residual = POOL_ARRAY(pool, double, samples);
}

static void open_contest(struct starts *starts, size_t places, double radius)
{
    starts->open = starts->count;
    starts->close = starts->count + places;
    starts->radius = radius;
    starts->offers = 0;
}

/* The trial takes the place of a near neighbour, or an empty one, or the worst. */
static void enter(struct starts *starts, double merit)
{
    size_t place = starts->count;
    for (size_t i = starts->open; i < starts->count; i++) {
        if (shape_distance(&starts->queue[i], &starts->trial) < starts->radius) {
            place = i;
            break;
        }
        if (starts->count == starts->close &&
            (place == starts->count || starts->merit[i] < starts->merit[place]))
            place = i;
    }
    if (place < starts->count && merit <= starts->merit[place])
        return;
    starts->count += place == starts->count;
    starts->merit[place] = merit;
    lineage_copy(&starts->queue[place], &starts->trial);
}

static void glimpse_and_enter(struct starts *starts)
{
    lineage_impose_purity(&starts->trial, starts->blocks->purity);
    enter(starts, related_glimpse(starts->fit, &starts->trial));
}

static double mean_level(const struct blocks *blocks, size_t sample)
{
    double sum = 0, weight = 0;
    for (size_t block = 0; block < blocks->count; block++) {
        const struct evidence *evidence = &blocks->evidence[block * blocks->samples + sample];
        sum += evidence->level_information * evidence->level;
        weight += evidence->level_information;
    }
    return weight > 0 ? sum / weight : 0;
}

static void set_one_clone(const struct starts *starts, struct lineage *lineage,
                          const double *levels, double purity, double ploidy)
{
    const int32_t parent[] = {-1, 0};
    lineage_set_tree(lineage, purity > 0, parent, lineage->phi);
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        lineage_phi(lineage, sample)[lineage->clones] = purity;
        lineage_phi(lineage, sample)[0] = 1 - purity;
        lineage->calibration[sample] = (struct calibration){
            levels[sample] + genotype_paper_offset(1 - purity, ploidy),
            SCAN_ERRORS.level_error + blocks_level_floor(starts->blocks, sample),
            SCAN_ERRORS.allele_error};
    }
}

static const double *mean_levels(struct starts *starts)
{
    for (size_t sample = 0; sample < starts->blocks->samples; sample++)
        starts->residual[sample] = mean_level(starts->blocks, sample);
    return starts->residual;
}

void starts_plain(struct starts *starts, double purity, struct lineage *lineage)
{
    lineage->doubled = false;
    set_one_clone(starts, lineage, mean_levels(starts), purity, 2);
    lineage_impose_purity(lineage, starts->blocks->purity);
}

static void sharpen(const struct starts *starts, struct lineage *lineage, size_t sample)
{
    struct calibration *errors = &lineage->calibration[sample];
    errors->level_error = START_ERRORS.level_error + blocks_level_floor(starts->blocks, sample);
    errors->allele_error = START_ERRORS.allele_error;
}

void starts_scan(struct starts *starts, size_t sample)
{
    struct lineage *trial = &starts->trial;
    const double *levels = mean_levels(starts);
    for (int doubled = 0; doubled < 2; doubled++) {
        const double *range = PLOIDY_RANGE[doubled];
        open_contest(starts, SCANNED, SCAN_RADIUS);
        trial->doubled = doubled;
        for (int point = 0; point < PURITIES * PLOIDIES; point++) {
            const int row = point / PLOIDIES, column = point % PLOIDIES;
            set_one_clone(starts, trial, levels, 1 - (1 - LEAST_PURITY) * row / (PURITIES - 1),
                          range[0] * pow(range[1] / range[0], column / (PLOIDIES - 1.0)));
            for (size_t other = 0; other < trial->samples; other++)
                if (other != sample)
                    trial->calibration[other].level_error = trial->calibration[other].allele_error =
                        MUTED_ERROR;
            glimpse_and_enter(starts);
        }
    }
    /* The scan's errors would hide a faint tumour's events. */
    for (size_t i = 0; i < starts->count; i++)
        if (lineage_phi(&starts->queue[i], sample)[1] < FAINT)
            sharpen(starts, &starts->queue[i], sample);
}

static void begin_from(struct starts *starts, const struct lineage *from)
{
    lineage_fractions(from, starts->known);
    lineage_copy(&starts->trial, from);
    for (size_t sample = 0; sample < from->samples; sample++)
        sharpen(starts, &starts->trial, sample);
}

/* Copies the known fractions for a trial with these clones. New ones are zero, and the last known
 * clone takes the place of `dropped`, unless that is 0. */
static void copy_known(struct starts *starts, const struct lineage *from, size_t clones,
                       size_t dropped)
{
    for (size_t sample = 0; sample < from->samples; sample++) {
        const double *known = starts->known + sample * (from->clones + 1);
        for (size_t clone = 0; clone <= clones; clone++)
            starts->fractions[sample * (clones + 1) + clone] =
                clone > from->clones ? 0
                                     : known[dropped && clone == dropped ? from->clones : clone];
    }
}

/* Whether this contest has yet to see about these fractions. It ends when its memory is full. */
static bool is_new(struct starts *starts, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash * 1000003 + (uint64_t)lround(greater(starts->fractions[i], 0) / SAME);
    for (size_t i = 0; i < starts->offers; i++)
        if (starts->offered[i] == hash)
            return false;
    if (starts->offers == STARTS_REMEMBERED)
        return false;
    starts->offered[starts->offers++] = hash;
    return true;
}

/* Enters the trial's fractions, unless those of the clone that changed make no sense. */
static void offer_fractions(struct starts *starts, size_t clones, size_t changed)
{
    const size_t samples = starts->trial.samples;
    bool seen = changed == 1;
    for (size_t sample = 0; sample < samples; sample++) {
        const double fraction = starts->fractions[sample * (clones + 1) + changed];
        if (fraction < -SLACK || fraction > 1 + SLACK)
            return;
        seen |= plausibility_can_see(starts->blocks, sample, fraction);
    }
    if (!seen || !is_new(starts, samples * (clones + 1)))
        return;
    shape_from_fractions(&starts->trial, clones, starts->fractions);
    glimpse_and_enter(starts);
}

/* The mixed copies of one haplotype that best fit a block, given the other's, by Gauss-Newton. */
static double fit_haplotype(const struct evidence *evidence, double seen, double offset, double own,
                            double other)
{
    const double least = 0.01;
    for (int i = 0; i < GAUSS_NEWTON_STEPS; i++) {
        const struct mixture mixture = mixture_of(own, other);
        const double level_slope = LOG2_OF_E / mixture.total;
        const double axis_slope =
            curve_axis_slope(mixture.fraction) * (1 - mixture.fraction) / mixture.total;
        const double level_weight = evidence->level_information * level_slope;
        const double axis_weight = evidence->allele_information * axis_slope / 2;
        const double pull =
            level_weight * (evidence->level - genotype_log_ratio(mixture.total, offset)) +
            axis_weight * (seen - curve_axis(mixture.fraction));
        own = greater(own + pull / (level_weight * level_slope + axis_weight * axis_slope + 1),
                      least);
    }
    return own;
}

/* What one haplotype's mixed copies lack in each sample, under a block's likeliest state. */
static void find_residual(struct starts *starts, const struct lineage *from, size_t block,
                          int haplotype)
{
    const struct blocks *blocks = starts->blocks;
    const struct options *options = related_options(starts->fit, block);
    for (size_t sample = 0; sample < blocks->samples; sample++) {
        const struct evidence *evidence = &blocks->evidence[block * blocks->samples + sample];
        const struct mixture mixture =
            forecast_of(from, sample, &options->state[options->best]).mixture;
        const double a = mixture.total * mixture.fraction, b = mixture.total - a;
        const bool swapped = blocks->block[block].phased || blocks->block[block].mirrored
                                 ? related_is_mirrored(starts->fit, block)
                                 : a < b;
        const double seen = (swapped == haplotype ? 1 : -1) * curve_axis(evidence->fraction);
        const double own = haplotype ? b : a, other = haplotype ? a : b;
        starts->residual[sample] =
            fit_haplotype(evidence, seen, from->calibration[sample].offset, own, other) - own;
    }
}

/* An event of the new clone may have gone unexplained, or been put down to a known clone. */
static void offer_residual(struct starts *starts, const struct lineage *from)
{
    const size_t clones = from->clones + 1;
    for (size_t base = 0; base < clones; base++) {
        for (int sign = -1; sign <= 1; sign += 2) {
            copy_known(starts, from, clones, 0);
            for (size_t sample = 0; sample < from->samples; sample++) {
                double *fraction = starts->fractions + sample * (clones + 1);
                fraction[clones] = (base ? fraction[base] : 0) + sign * starts->residual[sample];
            }
            offer_fractions(starts, clones, clones);
        }
    }
}

/* How far a block's likeliest state leaves it unexplained, short blocks counting for less. */
static double unexplained(struct starts *starts, const struct lineage *from, size_t block)
{
    const struct blocks *blocks = starts->blocks;
    double total = 0;
    find_residual(starts, from, block, 0);
    for (size_t sample = 0; sample < blocks->samples; sample++)
        total += starts->residual[sample] * starts->residual[sample];
    const double sites = (double)(blocks->block[block].last + 1 - blocks->block[block].first);
    return blocks->block[block].normal_copies == 2 ? lesser(total, 0.01) * sites + total : -1;
}

static size_t find_telling_blocks(struct starts *starts, const struct lineage *from,
                                  size_t *telling)
{
    double merit[TELLING_BLOCKS];
    size_t count = 0;
    for (size_t block = 0; block < starts->blocks->count; block++) {
        const double own = unexplained(starts, from, block);
        if (own < 0 || (count == TELLING_BLOCKS && own <= merit[count - 1]))
            continue;
        size_t at = count < TELLING_BLOCKS ? count++ : count - 1;
        for (; at > 0 && merit[at - 1] < own; at--) {
            merit[at] = merit[at - 1];
            telling[at] = telling[at - 1];
        }
        merit[at] = own;
        telling[at] = block;
    }
    return count;
}

static void offer_splits(struct starts *starts, const struct lineage *from)
{
    const size_t clones = from->clones + 1;
    open_contest(starts, SPLIT, RADIUS);
    for (size_t split = 1; split < clones; split++) {
        copy_known(starts, from, clones, 0);
        for (size_t sample = 0; sample < from->samples; sample++) {
            double *fraction = starts->fractions + sample * (clones + 1);
            fraction[clones] = fraction[split] * (1 - SPLIT_SHARE);
            fraction[split] = lesser(fraction[split] * (1 + SPLIT_SHARE / 2), 1);
        }
        shape_from_fractions(&starts->trial, clones, starts->fractions);
        glimpse_and_enter(starts);
    }
}

void starts_grow(struct starts *starts, const struct lineage *from)
{
    size_t telling[TELLING_BLOCKS];
    related_shortlist(starts->fit, from);
    related_evaluate(starts->fit, from);
    related_decode(starts->fit, from);
    begin_from(starts, from);
    const size_t count = find_telling_blocks(starts, from, telling);
    open_contest(starts, GROWN, GROWN_RADIUS + blocks_level_floor(starts->blocks, 0));
    for (size_t i = 0; i < 2 * count; i++) {
        find_residual(starts, from, telling[i / 2], (int)(i % 2));
        offer_residual(starts, from);
    }
    offer_splits(starts, from);
}

/* A gain in some cells looks like a gain in more of them with a loss in the rest, and two gains in
 * some like one in twice as many. */
static void offer_swaps(struct starts *starts, const struct lineage *from)
{
    const size_t clones = from->clones;
    const double factors[][2] = {{-1, 1}, {1, -1}, {1, 1}, {0.5, 0}}; /* Its own, and another's. */
    open_contest(starts, SWAPPED, RADIUS);
    for (size_t pair = 0; pair < clones * clones; pair++) {
        const size_t clone = 1 + pair / clones, other = 1 + pair % clones;
        for (size_t i = 0; i < COUNT_OF(factors) && clone > 1; i++) {
            copy_known(starts, from, clones, 0);
            for (size_t sample = 0; sample < from->samples; sample++) {
                double *fraction = starts->fractions + sample * (clones + 1);
                fraction[clone] = factors[i][0] * fraction[clone] + factors[i][1] * fraction[other];
            }
            offer_fractions(starts, clones, clone);
        }
    }
}

static void offer_drops(struct starts *starts, const struct lineage *from)
{
    open_contest(starts, DROPPED, RADIUS);
    for (size_t clone = 1; clone <= from->clones && from->clones > 1; clone++) {
        copy_known(starts, from, from->clones - 1, clone);
        offer_fractions(starts, from->clones - 1, 1);
    }
}

/* A glimpse does not see the tree, so the places go to those that best keep the sum rule. */
static void offer_regrafts(struct starts *starts, const struct lineage *from)
{
    struct lineage *trial = &starts->trial;
    open_contest(starts, REGRAFTED, RADIUS);
    for (size_t clone = 3; clone <= from->clones; clone++) {
        for (int32_t parent = 1; parent < (int32_t)clone; parent++) {
            lineage_set_tree(trial, from->clones, from->parent, from->phi);
            trial->parent[clone] = parent;
            const double excess = shape_set_fractions(trial, starts->known);
            if (parent != from->parent[clone] && excess < SLACK)
                enter(starts, -excess);
        }
    }
}

/* Replacing each haplotype's truncal copies n by `times` n + `plus` predicts the same data, once
 * every fraction is divided by 1 - purity (1 - (1 - plus) / times), and the trunk's by `times`. */
static void offer_rescaling(struct starts *starts, const struct lineage *from, double times,
                            double plus, bool doubled)
{
    const size_t nodes = from->clones + 1;
    begin_from(starts, from);
    copy_known(starts, from, from->clones, 0);
    for (size_t sample = 0; sample < from->samples; sample++) {
        double *fraction = starts->fractions + sample * nodes;
        const double divisor = 1 - fraction[1] * (1 - (1 - plus) / times);
        if (fraction[1] / times > (1 + SLACK) * divisor)
            return;
        for (size_t clone = 1; clone < nodes; clone++)
            fraction[clone] /= greater(divisor, SLACK) * (clone == 1 ? times : 1);
        starts->trial.calibration[sample].offset += log2(greater(divisor, SLACK));
    }
    starts->trial.doubled = doubled;
    shape_from_fractions(&starts->trial, from->clones, starts->fractions);
    glimpse_and_enter(starts);
}

/* The exact twin with the other ancestor is always tried. The rest undo the common mistake of a
 * fit with too few clones: to halve the step between copies, and so put subclones on a step. */
static void offer_rescalings(struct starts *starts, const struct lineage *from)
{
    const double maps[][2] = {{0.5, 0}, {0.5, 0.5}, {0.5, 1}, {0.5, -0.5}, {2, 0}, {1, 1}, {1, -1}};
    open_contest(starts, 1 + RESCALED, RADIUS);
    offer_rescaling(starts, from, 1, from->doubled ? -1 : 1, !from->doubled);
    starts->merit[starts->open] = INFINITY;
    for (size_t i = 0; i < 2 * COUNT_OF(maps); i++)
        offer_rescaling(starts, from, maps[i / 2][0], maps[i / 2][1], i % 2);
}

void starts_vary(struct starts *starts, const struct lineage *from)
{
    begin_from(starts, from);
    offer_swaps(starts, from);
    offer_drops(starts, from);
    offer_regrafts(starts, from);
    offer_rescalings(starts, from);
}
