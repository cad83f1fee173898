/* A pileup's depth as log ratios. Every position counts, heterozygous or not. Neighbours are pooled
 * into windows with about the same number of the normal's reads, and so about the same noise. */
#include "io/pileup.h"

enum {
    READ_LENGTH = 150,     /* Positions nearer than this share reads. */
    TARGET_LENGTH = 500,   /* Those of one capture target share its bias, so they stay together. */
    WIDEST_GAP = 1000000,  /* Positions further apart are too likely to differ in copies. */
    LEAST_READS = 25,      /* In a full window. */
    MOST_WINDOWS = 150000, /* A whole genome's windows are then 20 kb wide. */
    TELLING_X_SITES = 10, /* A woman's X should have so many heterozygous sites for none to tell. */
};

/* A full window has this share of a usual position's reads, and a third of that is still used. */
static const double FULL_SHARE = 0.7, USABLE_SHARE = 1.0 / 3;
/* What is left of the normal's reads once a tumour's are taken out is at least this share. */
static const double LEAST_CLEAN_SHARE = 0.1;
/* Beside the autosomes, a woman's X has about 0.6 of the heterozygosity and all of the depth. */
static const double MALE_HETEROZYGOSITY = 0.15, MALE_DEPTH = 0.72;

static uint64_t gap_before(const struct pileup *pileup, size_t position)
{
    return position == 0 || position == pileup->count
               ? UINT64_MAX
               : pileup->positions[position].key - pileup->positions[position - 1].key;
}

/* The share of a position's reads that the one before does not have. */
static double fresh_share(const struct pileup *pileup, size_t position)
{
    return fmin((double)gap_before(pileup, position) / READ_LENGTH, 1);
}

/* From the depth of the position that a read is usually at, which off-target positions hardly move.
 */
static double full_window(const struct pileup *pileup)
{
    double reads = 0, log_depth = 0;
    for (size_t i = 0; i < pileup->count; i++) {
        const double depth = pair_depth(pileup_counts(pileup, i)[pileup->normal]);
        reads += fresh_share(pileup, i) * depth;
        log_depth += fresh_share(pileup, i) * depth * log1p(depth);
    }
    return fmax(fmax(FULL_SHARE * exp(log_depth / fmax(reads, 1)), reads / MOST_WINDOWS),
                LEAST_READS);
}

static double window_reads(const struct pileup *pileup, struct range window, size_t file)
{
    double reads = 0;
    for (size_t i = window.first; i < window.end; i++)
        reads += fresh_share(pileup, i) * pair_depth(pileup_counts(pileup, i)[file]);
    return reads;
}

static double clean_normal_reads(const struct pileup *pileup, struct range window, double reads)
{
    if (pileup->contamination == 0)
        return reads;
    const double scale =
        pileup->files[pileup->normal].reads / pileup->files[pileup->contaminant].reads;
    const double tumour = scale * window_reads(pileup, window, pileup->contaminant);
    return fmax(reads - pileup->contamination * tumour, LEAST_CLEAN_SHARE * reads) /
           (1 - pileup->contamination);
}

static void add_window(struct reader *reader, const struct pileup *pileup, struct range window,
                       double normal_reads)
{
    const uint64_t first = pileup->positions[window.first].key;
    const double normal = clean_normal_reads(pileup, window, normal_reads);
    for (size_t file = 0; file < pileup->file_count; file++)
        if (pileup_uses(pileup, file))
            reader_add_segment(
                reader, &(struct segment){.track = pileup->files[file].track,
                                          .spelling = place_contig(first),
                                          .start = (uint32_t)first,
                                          .end = (uint32_t)pileup->positions[window.end - 1].key,
                                          .log_ratio = depth_log_ratio(
                                              window_reads(pileup, window, file), normal),
                                          .major_cn = UNKNOWN,
                                          .minor_cn = UNKNOWN,
                                          .total_cn = UNKNOWN,
                                          .share = 1});
}

static void add_windows(struct reader *reader, const struct pileup *pileup)
{
    const double full = full_window(pileup);
    struct range window = {0, 0};
    for (double reads = 0; window.end < pileup->count;) {
        reads += window_reads(pileup, (struct range){window.end, window.end + 1}, pileup->normal);
        const uint64_t width =
            pileup->positions[window.end].key - pileup->positions[window.first].key;
        const uint64_t gap = gap_before(pileup, ++window.end);
        const bool ends = reads >= full ? gap >= READ_LENGTH || width >= TARGET_LENGTH
                                        : gap > WIDEST_GAP || width + gap > WIDEST_GAP;
        if (!ends)
            continue;
        if (reads >= USABLE_SHARE * full)
            add_window(reader, pileup, window, reads);
        window.first = window.end;
        reads = 0;
    }
}

struct coverage {
    double positions, heterozygous, log_depth;
};

static int shown_sex(const struct reader *reader, const struct pileup *pileup)
{
    struct coverage x = {0}, rest = {0}, *current = &rest;
    for (size_t i = 0; i < pileup->count; i++) {
        if (gap_before(pileup, i) > UINT32_MAX / 2) {
            const int32_t spelling = place_contig(pileup->positions[i].key);
            const struct span name = reader_text(reader, reader->dataset->spellings[spelling]);
            current = span_is(name, "X|chrX") ? &x : &rest;
        }
        const struct pair *counts = pileup_counts(pileup, i);
        current->positions++;
        current->heterozygous += pileup_is_heterozygous(pileup, i);
        current->log_depth += log1p(pair_depth(counts[pileup->normal]));
    }
    if (x.positions < TELLING_X_SITES || rest.positions < TELLING_X_SITES)
        return SEX_AUTO;
    const double expected = rest.heterozygous / rest.positions * x.positions;
    const bool male =
        expected >= TELLING_X_SITES
            ? x.heterozygous < MALE_HETEROZYGOSITY * expected
            : x.log_depth / x.positions - rest.log_depth / rest.positions < log(MALE_DEPTH);
    return male ? SEX_MALE : SEX_FEMALE;
}

void pileup_add_depth(struct reader *reader, const struct pileup *pileup)
{
    add_windows(reader, pileup);
    if (reader->cursor.status == CLONAL_OK)
        reader->source.shown_sex = shown_sex(reader, pileup);
}
