/* Somatic sites made ready for matrix products. Sites of a region with the same counts share a row,
 * and the order of rows depends on their contents alone.
 *
 * Noise beyond the binomial's scales a reading's counts down to those of a binomial with the same
 * variance. So a row's log-likelihood is its dot product with
 *
 *     (log f_1, log(1 - f_1), ..., log f_S, log(1 - f_S), 1)
 *
 * for the allele fractions f of a hypothesis. It is scaled to be a density in those fractions, so
 * that an outlier, whose fractions are uniform, scores 0.
 */
#ifndef CLONAL_FHMM_SOMATIC_PANEL_H
#define CLONAL_FHMM_SOMATIC_PANEL_H

#include "fhmm/somatic/limits.h"
#include "fhmm/somatic/regions.h"
#include "method/method.h"

/* Most sites have the usual noise. The loose ones have a bias of their own, or a copy number that
 * holds in only some cells. */
enum { FIT_TIGHT, FIT_LOOSE, FIT_KINDS };

enum { PIECE_MAX_ROWS = 128 };

/* Consecutive rows of one region. */
struct piece {
    size_t region, first, count;
    float *depth; /* [sample]: the mean over the region's sites. */
};

struct panel {
    struct pool pool;
    size_t samples, rows, piece_count;
    size_t width;  /* 2 * samples + 1 */
    float *counts; /* [(row * FIT_KINDS + fit) * width + ...] */
    float *sites;  /* [row]: how many it stands for. */
    struct piece *pieces;
    int32_t *row_of_site; /* NULL in a part of a panel. */
    double site_count;
    double log_scale; /* What makes the sum of the sites' scores a probability of counts. */
    struct limits limits;
};

/* Each fills a zeroed panel, which is to be released even on failure. A part keeps sites[row] of
 * each row's sites. */
clonal_status panel_build(struct panel *panel, const struct problem *problem,
                          const struct regions *regions);
clonal_status panel_take_part(struct panel *part, const struct panel *whole, const float *sites);
void panel_release(struct panel *panel);

static inline const float *panel_counts(const struct panel *panel, size_t row)
{
    return panel->counts + row * FIT_KINDS * panel->width;
}

#endif
