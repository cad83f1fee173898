#include "hetfhmm/chains/data.h"

#include "base/parallel.h"
#include "segments/log_ratios.h"

enum {
    MOST_UNLINKED = 250000, /* Readings. With more, a pass over every site would take too long. */
    MOST_TABULATORS = 8,    /* Each has a cache of 2 MB to fill, so more would gain little. */
    STEP_READINGS = 40000,  /* Their curves take under a tenth of a second. */
};

struct tabulating {
    size_t threads, next;
    struct tabulator *tabulator[MOST_TABULATORS];
    float *on_a;       /* [site] */
    double *saturated; /* [segment] */
};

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

static void place_log_ratios(struct chain_data *data, size_t sample)
{
    const struct segmentation *segmentation = &data->segmentation;
    data->offset[sample] = find_offset(segmentation, sample);
    for (size_t segment = 0, at = sample; segment < data->count; segment++, at += data->samples) {
        struct observation *point = &data->points[at];
        point->log_ratio_information = segmentation->summary[at].log_ratio_information;
        point->log_ratio =
            point->log_ratio_information > 0
                ? absolute_log_ratio(segmentation, segment, sample) - data->offset[sample]
                : log2(MEAN_COPIES);
        point->copies = exp2(point->log_ratio);
    }
}

static void link_segments(struct chain_data *data)
{
    const struct segmentation *segmentation = &data->segmentation;
    const struct site *site = segmentation->sites->site;
    for (size_t b = 0; b < segmentation->count; b++) {
        data->length += segmentation->segment[b].length;
        data->breakpoints += !segmentation->segment[b].opens_contig;
    }
    const double usual_gap = data->length / (double)segmentation->sites->count;
    for (size_t b = 0; b < segmentation->count; b++) {
        const struct segment_extent *segment = &segmentation->segment[b];
        if (segment->opens_contig || data->unlinked)
            continue;
        const double gap = (double)(site[segment->first].pos - site[segment->first - 1].pos);
        data->links[b].span = greater(gap, 1) + (segment->breakpoint_width - 1) * usual_gap;
    }
}

static clonal_status tabulate(void *context, size_t index, size_t worker)
{
    struct chain_data *data = context;
    struct segmentation *segmentation = &data->segmentation;
    const struct tabulating *tabulating = data->tabulating;
    const size_t segment = tabulating->next + index;
    const struct segment_extent *extent = &segmentation->segment[segment];
    bool mirrored = true;
    for (size_t site = extent->first; site <= extent->last; site++)
        mirrored &= !segmentation_is_phased(segmentation, site);
    data->links[segment].mirrored = mirrored;
    const struct allele_curve *curve = tabulate_segment(
        tabulating->tabulator[worker], segmentation, segment, data->problem->settings->isa,
        tabulating->on_a + extent->first, &tabulating->saturated[segment]);
    for (size_t s = 0; s < data->samples; s++, curve++) {
        struct observation *point = &data->points[segment * data->samples + s];
        tabulating->saturated[segment] += log_ratios_pool(segmentation, segment, s);
        point->axis = allele_axis(curve->fraction);
        point->axis_information =
            mirrored && curve->information > 0
                ? unphased_information(&curve->curve, point->axis, curve->information)
                : curve->information;
    }
    return CLONAL_OK;
}

static clonal_status split_if_unlinked(struct chain_data *data)
{
    struct segmentation *segmentation = &data->segmentation;
    data->unlinked =
        segmentation->phased && segmentation->sites->count * data->samples <= MOST_UNLINKED;
    for (size_t s = 0; s < data->samples; s++)
        data->unlinked &= segmentation->noise[s].precision < UNLINKED_PRECISION;
    for (size_t s = 0; data->unlinked && s < data->samples; s++) {
        segmentation->noise[s].precision = ASSUMED_PRECISION;
        segmentation->noise[s].outliers = LEAST_OUTLIERS;
    }
    return data->unlinked ? segmentation_split_all(segmentation) : CLONAL_OK;
}

static clonal_status begin_tabulating(struct chain_data *data)
{
    const size_t threads = (size_t)data->problem->settings->threads;
    struct tabulating *tabulating = data->tabulating =
        POOL_ARRAY(&data->scratch, struct tabulating, 1);
    if (!tabulating || split_if_unlinked(data) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    const size_t count = data->segmentation.count;
    data->points = POOL_ARRAY(&data->pool, struct observation, count * data->samples);
    data->links = POOL_ARRAY(&data->pool, struct link, count);
    data->offset = POOL_ARRAY(&data->pool, double, data->samples);
    tabulating->on_a = POOL_ARRAY(&data->scratch, float, data->segmentation.sites->count);
    tabulating->saturated = POOL_ARRAY(&data->scratch, double, count);
    tabulating->threads = threads < MOST_TABULATORS ? threads : MOST_TABULATORS;
    for (size_t worker = 0; worker < tabulating->threads; worker++)
        tabulating->tabulator[worker] = tabulator_take(&data->scratch, data->samples);
    return data->scratch.failed ? CLONAL_ERROR_MEMORY : pool_status(&data->pool);
}

static void finish(struct chain_data *data)
{
    data->count = data->segmentation.count;
    for (size_t segment = 0; segment < data->count; segment++)
        data->saturated += data->tabulating->saturated[segment];
    link_segments(data);
    for (size_t s = 0; s < data->samples; s++)
        place_log_ratios(data, s);
    pool_release(&data->scratch);
    data->tabulating = NULL;
}

clonal_status chain_data_init(struct chain_data *data, const struct problem *problem)
{
    data->problem = problem;
    data->samples = problem->tumour->sample_count;
    return segmentation_init(&data->segmentation, problem, &problem->tumour->germline, false);
}

clonal_status chain_data_step(struct chain_data *data)
{
    struct segmentation *segmentation = &data->segmentation;
    clonal_status status;
    if (segmentation->builder) {
        status = segmentation_step(segmentation);
        status = status == CLONAL_OK ? begin_tabulating(data) : status;
        return status == CLONAL_OK ? CLONAL_CONTINUE : status;
    }
    struct tabulating *tabulating = data->tabulating;
    const size_t end = segmentation_step_end(segmentation, segmentation->segment, tabulating->next,
                                             segmentation->count, STEP_READINGS);
    status = parallel_for(tabulating->threads, end - tabulating->next, tabulate, data);
    tabulating->next = end;
    if (status != CLONAL_OK || end < segmentation->count)
        return status == CLONAL_OK ? CLONAL_CONTINUE : status;
    finish(data);
    return CLONAL_OK;
}

void chain_data_release(struct chain_data *data)
{
    segmentation_release(&data->segmentation);
    pool_release(&data->scratch);
    pool_release(&data->pool);
}

/* A chain changes once in 2L bases. The setting counts as one such stretch. */
double chain_data_transition_length(const struct chain_data *data, size_t clones)
{
    const double usual = data->problem->settings->transition_length;
    return ((double)clones * data->length / 2 + usual) / (data->breakpoints + 1);
}
