#include "hetfhmm/chains/profile.h"

/* A Gaussian is matched to a curve where the misfit reaches this: two standard deviations out. */
static const double MATCHED_MISFIT = 2;

/* How far from the peak, in one direction, the misfit is first matched; 0 if it never is. */
static double reach(const struct curve *curve, double peak, double step)
{
    const double growth = 1.1;
    for (; fabs(peak + step) < 1; step *= growth)
        if (curve_misfit(curve, curve_locate(peak + step)) >= MATCHED_MISFIT)
            return fabs(step);
    return 0;
}

/* Without phase, counts near balance say far less than they would with it. */
static double unphased_information(const struct curve *curve, double peak, double with_phase)
{
    const double first = sqrt(2 * MATCHED_MISFIT / with_phase);
    const double inward = reach(curve, peak, copysign(first, -peak));
    const double outward = reach(curve, peak, copysign(first, peak));
    const double widest = greater(inward < fabs(peak) ? inward : 0, outward);
    return widest > 0 ? 2 * MATCHED_MISFIT / (widest * widest) : with_phase;
}

/* The level in terms of all the copies that a cell has, whatever the normal cells have. */
static double absolute_level(const struct blocks *blocks, size_t block, size_t sample)
{
    return blocks->evidence[block * blocks->samples + sample].level -
           (blocks->block[block].normal_copies == 1);
}

static double find_offset(const struct blocks *blocks, size_t sample)
{
    double sum = 0, weight = 0;
    for (size_t b = 0; b < blocks->count; b++) {
        const double information = blocks->evidence[b * blocks->samples + sample].level_information;
        sum += information * exp2(absolute_level(blocks, b, sample));
        weight += information;
    }
    return weight > 0 ? log2(sum / (weight * MEAN_COPIES)) : 0;
}

static struct point make_point(const struct profile *profile, size_t block, size_t sample)
{
    const size_t at = block * profile->samples + sample;
    const struct evidence *evidence = &profile->blocks->evidence[at];
    const double level = absolute_level(profile->blocks, block, sample) - profile->offset[sample];
    struct point point = {
        .level = evidence->level_information > 0 ? level : log2(MEAN_COPIES),
        .level_information = evidence->level_information,
        .axis = curve_axis(evidence->fraction),
        .axis_information = evidence->allele_information,
    };
    point.copies = exp2(point.level);
    if (profile->links[block].mirrored && point.axis_information > 0)
        point.axis_information =
            unphased_information(&profile->blocks->curve[at], point.axis, point.axis_information);
    return point;
}

static void link_blocks(struct profile *profile)
{
    const struct blocks *blocks = profile->blocks;
    const struct site *site = blocks->sites->site;
    for (size_t b = 0; b < blocks->count; b++) {
        profile->length += blocks->block[b].length;
        profile->cuts += !blocks->block[b].opens_contig;
    }
    const double usual_gap = profile->length / (double)blocks->sites->count;
    for (size_t b = 0; b < blocks->count; b++) {
        const struct block *block = &blocks->block[b];
        profile->links[b].mirrored = !block->phased;
        if (block->opens_contig || blocks->scattered)
            continue;
        const double gap = (double)(site[block->first].pos - site[block->first - 1].pos);
        profile->links[b].span = greater(gap, 1) + (block->leeway - 1) * usual_gap;
    }
}

clonal_status profile_init(struct profile *profile, struct pool *pool,
                           const struct problem *problem, const struct blocks *blocks)
{
    *profile = (struct profile){
        .problem = problem,
        .blocks = blocks,
        .count = blocks->count,
        .samples = blocks->samples,
        .points = POOL_ARRAY(pool, struct point, blocks->count * blocks->samples),
        .links = POOL_ARRAY(pool, struct link, blocks->count),
        .offset = POOL_ARRAY(pool, double, blocks->samples),
    };
    if (pool_status(pool) != CLONAL_OK)
        return pool_status(pool);
    link_blocks(profile);
    for (size_t s = 0; s < profile->samples; s++) {
        profile->offset[s] = find_offset(blocks, s);
        for (size_t b = 0; b < profile->count; b++)
            profile->points[b * profile->samples + s] = make_point(profile, b, s);
    }
    return CLONAL_OK;
}

/* A chain changes once in 2L bases. The setting counts as one such stretch. */
double profile_transition_length(const struct profile *profile, size_t clones)
{
    const double usual = profile->problem->settings->transition_length;
    return ((double)clones * profile->length / 2 + usual) / (profile->cuts + 1);
}
