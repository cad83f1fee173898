/* HATCHet's .bb: bins with a ratio of depths, and the summed counts of their SNPs. A bin becomes
 * one germline site at its middle. */
#include "io/formats.h"
#include "io/gc.h"

enum { NEWTON_STEPS = 8 };

/* Of a BAF. Newton's steps all go down, and after one this small the error is about its square. */
static const double LEAST_CHANGE = 1e-6;

/* Each SNP gives its rarer allele to one sum, so a balanced bin seems imbalanced: at a depth of 50
 * it shows 0.44. A SNP's distance from 1/2 is folded normal, with the mean
 *     s sqrt(2 / pi) exp(-d^2 / 2 s^2) + d erf(d / s sqrt 2),
 * where d is the true distance and s^2 = 1 / (4 depth). This solves that for d. */
static double unfold(double observed, double depth)
{
    const double width = M_SQRT1_2 / sqrt(depth), balanced = width * M_2_SQRTPI / 2;
    if (observed <= balanced)
        return 0;
    double distance = observed, change = 1;
    for (int step = 0; step < NEWTON_STEPS && change > LEAST_CHANGE; step++) {
        const double z = distance / width, slope = erf(z);
        distance -= change = (balanced * exp(-z * z) + distance * slope - observed) / slope;
    }
    return distance;
}

/* Unfolding n SNPs leaves a balanced bin with the scatter of 1.6 sqrt(n) of them, so the site gets
 * that many reads. */
static void pool_snps(struct reading *reading, double snps)
{
    const double reads = reading->ref + reading->alt, depth = reads / snps;
    if (snps < 2 || reads == 0)
        return;
    const double distance = unfold(fabs(reading->alt / reads - 0.5), depth);
    const double kept = round(fmin(reads, 1.6 * sqrt(snps) * depth));
    reading->alt = (int32_t)round(kept * (0.5 - distance));
    reading->ref = (int32_t)kept - reading->alt;
}

static void read_bins(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    struct owner_columns owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE);
    const struct count_columns counts = {grid_column(grid, "BETA"), grid_column(grid, "ALPHA"),
                                         ABSENT};
    const int contig = grid_require(grid, COLUMN_CONTIG), start = grid_require(grid, "START");
    const int end = grid_require(grid, "END"), ratio = grid_column(grid, "RD");
    const int snps = grid_column(grid, "#SNPS"), gc = grid_column(grid, COLUMN_GC);
    /* HATCHet2 phases a bin's SNPs before it sums them, and writes these columns too. */
    const bool folded = grid_find(grid, "TOTAL_READS|CORRECTED_READS|SNP_COUNTS|HAPLO") == ABSENT;
    if (grid_find(grid, "cn_clone1") != ABSENT)
        reader_note(reader, "column_set_aside",
                    "cn_clone1 of %s is HATCHet's fit to these bins; the .seg.ucn gives that fit",
                    reader->cursor.name);
    while (reader_next(reader, grid)) {
        struct row row = reader_row(reader, read_owner(reader, grid, &owner));
        row.kind = SITE_GERMLINE;
        read_place(reader, grid, contig, start, &row);
        const int64_t last = grid_count(grid, end, UINT32_MAX);
        if (row.spelling == UNKNOWN || last < row.pos)
            cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                        "a bin needs a contig, a start and a later end");
        read_gc(reader, grid, gc, (struct gc_stretch){row.spelling, row.pos, (uint32_t)last, 0});
        row.pos = (uint32_t)((row.pos + last + 1) / 2);
        const double depth_ratio = grid_real(grid, ratio, 0, INFINITY);
        if (depth_ratio > 0 && isfinite(depth_ratio))
            row.reading.log_ratio = (float)log2(depth_ratio);
        if (read_counts(grid, counts, &row.reading) && folded)
            pool_snps(&row.reading, (double)grid_count(grid, snps, MAX_READS));
        row_orient(&row);
        reader_add_row(reader, &row);
    }
}

const struct format hatchet_formats[] = {
    {"HATCHet bins", {"RD", "#SNPS", "ALPHA", "BETA"}, ROLE_GERMLINE, 0, read_bins, NULL}, {0}};
