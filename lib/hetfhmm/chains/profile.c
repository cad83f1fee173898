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

/* The log ratio in terms of all the copies that a cell has, whatever the normal cells have. */
static double absolute_log_ratio(const struct segmentation *segmentation, size_t segment,
                                 size_t sample)
{
    return segmentation->summary[segment * segmentation->samples + sample].log_ratio -
           (segmentation->segment[segment].normal_copies == 1);
}

static double find_offset(const struct segmentation *segmentation, size_t sample)
{
    double sum = 0, weight = 0;
    for (size_t b = 0; b < segmentation->count; b++) {
        const double information =
            segmentation->summary[b * segmentation->samples + sample].log_ratio_information;
        sum += information * exp2(absolute_log_ratio(segmentation, b, sample));
        weight += information;
    }
    return weight > 0 ? log2(sum / (weight * MEAN_COPIES)) : 0;
}

static struct profile_point make_point(const struct chain_profile *profile, size_t segment,
                                       size_t sample)
{
    const size_t at = segment * profile->samples + sample;
    const struct segment_summary *summary = &profile->segmentation->summary[at];
    const double log_ratio =
        absolute_log_ratio(profile->segmentation, segment, sample) - profile->offset[sample];
    struct profile_point point = {
        .log_ratio = summary->log_ratio_information > 0 ? log_ratio : log2(MEAN_COPIES),
        .log_ratio_information = summary->log_ratio_information,
        .axis = curve_axis(summary->fraction),
        .axis_information = summary->allele_information,
    };
    point.copies = exp2(point.log_ratio);
    if (profile->links[segment].mirrored && point.axis_information > 0)
        point.axis_information = unphased_information(&profile->segmentation->curve[at], point.axis,
                                                      point.axis_information);
    return point;
}

static void link_segmentation(struct chain_profile *profile)
{
    const struct segmentation *segmentation = profile->segmentation;
    const struct site *site = segmentation->sites->site;
    for (size_t b = 0; b < segmentation->count; b++) {
        profile->length += segmentation->segment[b].length;
        profile->breakpoints += !segmentation->segment[b].opens_contig;
    }
    const double usual_gap = profile->length / (double)segmentation->sites->count;
    for (size_t b = 0; b < segmentation->count; b++) {
        const struct segment_extent *segment = &segmentation->segment[b];
        profile->links[b].mirrored = !segment->phased;
        if (segment->opens_contig || segmentation->scattered)
            continue;
        const double gap = (double)(site[segment->first].pos - site[segment->first - 1].pos);
        profile->links[b].span = greater(gap, 1) + (segment->breakpoint_width - 1) * usual_gap;
    }
}

clonal_status profile_init(struct chain_profile *profile, struct pool *pool,
                           const struct problem *problem, const struct segmentation *segmentation)
{
    *profile = (struct chain_profile){
        .problem = problem,
        .segmentation = segmentation,
        .count = segmentation->count,
        .samples = segmentation->samples,
        .points =
            POOL_ARRAY(pool, struct profile_point, segmentation->count * segmentation->samples),
        .links = POOL_ARRAY(pool, struct link, segmentation->count),
        .offset = POOL_ARRAY(pool, double, segmentation->samples),
    };
    if (pool_status(pool) != CLONAL_OK)
        return pool_status(pool);
    link_segmentation(profile);
    for (size_t s = 0; s < profile->samples; s++) {
        profile->offset[s] = find_offset(segmentation, s);
        for (size_t b = 0; b < profile->count; b++)
            profile->points[b * profile->samples + s] = make_point(profile, b, s);
    }
    return CLONAL_OK;
}

/* A chain changes once in 2L bases. The setting counts as one such stretch. */
double profile_transition_length(const struct chain_profile *profile, size_t clones)
{
    const double usual = profile->problem->settings->transition_length;
    return ((double)clones * profile->length / 2 + usual) / (profile->breakpoints + 1);
}
