#include "fhmm/somatic/panel.h"

#include "base/parallel.h"
#include "base/sort.h"
#include "method/content_order.h"
#include "numeric/counts.h"

#include <stdlib.h>
#include <string.h>

/* A library holds only so many distinct molecules of a site, however deeply it is read. */
static const double MOLECULES = 300;

/* Good short-read data are about this close to binomial. */
static const double USUAL_PRECISION = 2000;

/* The SD of the log odds of a variant read that no depth removes. It is a floor, not an estimate:
 * a site's bias is skewed and repeats across samples, so a fitted value would make clones of it. */
static const double TIGHT_BIAS = 0.12;

/* A copy gained or lost in half the cells moves the log odds by about this much. */
static const double LOOSE_BIAS = 0.4;

/* A loose site has this share of the molecules. */
static const double LOOSE_MOLECULES = 0.4;

/* Where the samples' copy numbers differ, so may the variant's multiplicity. */
static const double SHIFTING_BIAS = 0.7;

/* A reading's variance over the binomial's is the root of a sum of three squares: a beta-binomial's
 * of this precision, and two floors. So the floors cost next to nothing at ordinary depth. */
struct scatter {
    double precision, molecules, bias;
};

static SIMD_BODY double count_weight(double ref, double alt, struct scatter scatter)
{
    const double depth = greater(ref + alt, 1);
    const double sampling = 1 + (depth - 1) / (scatter.precision + 1);
    const double repeated = depth / scatter.molecules;
    const double biased = scatter.bias * scatter.bias * ref * alt / depth;
    return 1 / sqrt(sampling * sampling + repeated * repeated + biased * biased);
}

static SIMD_BODY void weigh_counts_body(size_t n, struct scatter scatter, float *ref, float *alt,
                                        float *log_scale)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const double weight = count_weight(ref[i], alt[i], scatter);
        const double r = ref[i] = (float)(weight * ref[i]), a = alt[i] = (float)(weight * alt[i]);
        log_scale[i] += (float)(log_gamma(r + a + 2) - log_gamma(r + 1) - log_gamma(a + 1));
    }
}
static SIMD_KERNEL(weigh_counts,
                   (size_t n, struct scatter scatter, float *ref, float *alt, float *log_scale),
                   (n, scatter, ref, alt, log_scale))

static struct scatter scatter_of(const struct settings *settings, enum region_kind region,
                                 size_t fit)
{
    struct scatter scatter = {USUAL_PRECISION, MOLECULES, TIGHT_BIAS};
    if (settings->precision > 0)
        scatter = (struct scatter){settings->precision, INFINITY, 0};
    if (fit == FIT_LOOSE) {
        scatter.molecules *= LOOSE_MOLECULES;
        scatter.bias = region == REGION_SHIFTING ? SHIFTING_BIAS : LOOSE_BIAS;
    }
    return scatter;
}

struct filling {
    struct panel *panel;
    const struct problem *problem;
    const struct regions *regions;
    const uint32_t *site_of_row;
};

static const struct reading *row_readings(const struct filling *filling, size_t row)
{
    const struct tumour *tumour = filling->problem->tumour;
    return tumour->somatic.reading + filling->site_of_row[row] * tumour->sample_count;
}

/* A zero that only means "fewer than t reads" says as much as a true zero at 1 / t of the depth. */
static float reference_reads(const struct reading *reading, struct detection_limit limit)
{
    const double least = greater(greater(limit.reads, limit.fraction * reading->ref), 1);
    return (float)(reading->alt > 0 ? reading->ref : reading->ref / least);
}

static void fill_counts(const struct filling *filling, const struct piece *piece, size_t fit)
{
    const struct settings *settings = filling->problem->settings;
    const struct panel *panel = filling->panel;
    const struct scatter scatter =
        scatter_of(settings, filling->regions->region[piece->region].kind, fit);
    const size_t stride = FIT_KINDS * panel->width;
    float *counts = panel->counts + piece->first * stride + fit * panel->width;
    float ref[PIECE_MAX_ROWS], alt[PIECE_MAX_ROWS], log_scale[PIECE_MAX_ROWS] = {0};
    for (size_t s = 0; s < panel->samples; s++) {
        for (size_t i = 0; i < piece->count; i++) {
            const struct reading *reading = row_readings(filling, piece->first + i) + s;
            ref[i] = reference_reads(reading, panel->limits.reading);
            alt[i] = (float)reading->alt;
        }
        weigh_counts(settings->isa, piece->count, scatter, ref, alt, log_scale);
        for (size_t i = 0; i < piece->count; i++) {
            counts[i * stride + 2 * s] = alt[i];
            counts[i * stride + 2 * s + 1] = ref[i];
            counts[i * stride + 2 * panel->samples] = log_scale[i];
        }
    }
}

static clonal_status fill_piece(void *context, size_t index, size_t worker)
{
    const struct filling *filling = context;
    (void)worker;
    for (size_t fit = 0; fit < FIT_KINDS; fit++)
        fill_counts(filling, &filling->panel->pieces[index], fit);
    return CLONAL_OK;
}

/* Finds each region's mean depths, and the scale of the likelihood. */
static void measure_depths(const struct filling *filling, const struct piece *first,
                           const struct piece *last)
{
    struct panel *panel = filling->panel;
    for (size_t s = 0; s < panel->samples; s++) {
        double reads = 0, sites = 0;
        for (size_t row = first->first; row < last->first + last->count; row++) {
            const struct reading *reading = row_readings(filling, row) + s;
            const double depth = (double)reading->ref + reading->alt;
            reads += panel->sites[row] * depth;
            sites += panel->sites[row];
            panel->log_scale -= panel->sites[row] * logf((float)depth + 1);
        }
        first->depth[s] = (float)(reads / sites);
    }
}

/* Orders the sites by region and then by a hash of their counts. */
static clonal_status order_sites(const struct tumour *tumour, const struct regions *regions,
                                 struct keyed *order)
{
    for (size_t i = 0; i < tumour->somatic.count; i++) {
        const uint64_t hash = site_content_key(&tumour->somatic, i, tumour->sample_count);
        order[i] = (struct keyed){(uint64_t)regions->of_site[i] << 32 | hash >> 32, (uint32_t)hash,
                                  (uint32_t)i};
    }
    return sort_keyed(order, tumour->somatic.count);
}

static bool same_counts(const struct tumour *tumour, const struct keyed *a, const struct keyed *b)
{
    const size_t samples = tumour->sample_count;
    const struct reading *x = tumour->somatic.reading + a->index * samples;
    const struct reading *y = tumour->somatic.reading + b->index * samples;
    bool same = keyed_equal(a, b);
    for (size_t s = 0; same && s < samples; s++)
        same = x[s].ref == y[s].ref && x[s].alt == y[s].alt;
    return same;
}

/* Adds a row of a region to the last piece, or to a new one, which it returns. */
static struct piece *add_row(struct panel *panel, size_t region)
{
    struct piece *piece = &panel->pieces[panel->piece_count ? panel->piece_count - 1 : 0];
    if (!panel->piece_count || piece->region != region || piece->count == PIECE_MAX_ROWS) {
        piece = &panel->pieces[panel->piece_count++];
        *piece = (struct piece){.region = region, .first = panel->rows};
    }
    piece->count++;
    panel->rows++;
    return piece;
}

static void pool_sites(struct panel *panel, const struct tumour *tumour,
                       const struct regions *regions, const struct keyed *order, float *depths,
                       uint32_t *site_of_row)
{
    for (size_t i = 0; i < tumour->somatic.count; i++) {
        const uint32_t site = order[i].index;
        if (i == 0 || !same_counts(tumour, &order[i - 1], &order[i])) {
            const size_t region = (size_t)regions->of_site[site];
            site_of_row[panel->rows] = site;
            add_row(panel, region)->depth = depths + region * panel->samples;
        }
        panel->sites[panel->rows - 1]++;
        panel->row_of_site[site] = (int32_t)panel->rows - 1;
    }
}

static clonal_status fill_rows(struct filling *filling)
{
    struct panel *panel = filling->panel;
    panel->counts = POOL_ARRAY(&panel->pool, float, panel->rows *FIT_KINDS * panel->width);
    if (!panel->counts)
        return CLONAL_ERROR_MEMORY;
    for (size_t first = 0, p = 0; p < panel->piece_count; p++)
        if (p + 1 == panel->piece_count || panel->pieces[p + 1].region != panel->pieces[p].region) {
            measure_depths(filling, &panel->pieces[first], &panel->pieces[p]);
            first = p + 1;
        }
    panel->limits = limits_find(&filling->problem->tumour->somatic, panel->samples);
    return parallel_for((size_t)filling->problem->settings->threads, panel->piece_count, fill_piece,
                        filling);
}

clonal_status panel_build(struct panel *panel, const struct problem *problem,
                          const struct regions *regions)
{
    const struct tumour *tumour = problem->tumour;
    const size_t sites = tumour->somatic.count, samples = tumour->sample_count;
    *panel = (struct panel){.samples = samples, .width = 2 * samples + 1, .site_count = sites};
    struct pool scratch = {0};
    struct keyed *order = POOL_ARRAY(&scratch, struct keyed, sites);
    uint32_t *site_of_row = POOL_ARRAY(&scratch, uint32_t, sites);
    float *depths = POOL_ARRAY(&panel->pool, float, regions->count *samples);
    panel->sites = POOL_ARRAY(&panel->pool, float, sites);
    panel->row_of_site = POOL_ARRAY(&panel->pool, int32_t, sites);
    panel->pieces = POOL_ARRAY(&panel->pool, struct piece, regions->count + sites / PIECE_MAX_ROWS);
    clonal_status status = scratch.failed || panel->pool.failed
                               ? CLONAL_ERROR_MEMORY
                               : order_sites(tumour, regions, order);
    if (status == CLONAL_OK) {
        pool_sites(panel, tumour, regions, order, depths, site_of_row);
        status = fill_rows(&(struct filling){panel, problem, regions, site_of_row});
    }
    pool_release(&scratch);
    return status;
}

clonal_status panel_take_part(struct panel *part, const struct panel *whole, const float *sites)
{
    const size_t stride = FIT_KINDS * whole->width;
    size_t rows = 0;
    for (size_t row = 0; row < whole->rows; row++)
        rows += sites[row] > 0;
    *part =
        (struct panel){.samples = whole->samples, .width = whole->width, .limits = whole->limits};
    part->counts = POOL_ARRAY(&part->pool, float, rows *stride);
    part->sites = POOL_ARRAY(&part->pool, float, rows);
    part->pieces = POOL_ARRAY(&part->pool, struct piece, whole->piece_count);
    if (part->pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (const struct piece *piece = whole->pieces; piece < whole->pieces + whole->piece_count;
         piece++)
        for (size_t row = piece->first; row < piece->first + piece->count; row++) {
            if (sites[row] == 0)
                continue;
            memcpy(part->counts + part->rows * stride, panel_counts(whole, row),
                   stride * sizeof(float));
            part->site_count += part->sites[part->rows] = sites[row];
            add_row(part, piece->region)->depth = piece->depth;
        }
    part->log_scale = whole->log_scale * part->site_count / whole->site_count;
    return CLONAL_OK;
}

void panel_release(struct panel *panel)
{
    pool_release(&panel->pool);
    *panel = (struct panel){0};
}
