/* Adding one source to a dataset: what the readers of all formats share. Failure sticks in the
 * cursor, and after it every call here is harmless. */
#ifndef CLONAL_IO_READER_H
#define CLONAL_IO_READER_H

#include "data/dataset.h"
#include "io/grid.h"

/* Two counts must add up within 32 bits. */
enum { MAX_READS = 1000000000, MAX_COPIES = 10000 };

/* No depth is 2^100 times another; a larger number is not a logarithm. */
enum { MAX_LOG_RATIO = 100 };

/* Estimates of a cell fraction overshoot 1, but not as far as percentages do. */
enum { MAX_CELL_FRACTION = 10 };

/* nf-core's sarek names files and samples after a pair, as in TUMOUR_vs_NORMAL. */
#define PAIR_MARK "_vs_"

/* The choices of the settings `filter` and `effects`. */
enum { FILTER_PASS, FILTER_ANY };
enum { EFFECTS_NON_SILENT, EFFECTS_ANY };

struct reader {
    clonal_dataset *dataset;
    const struct settings *settings;
    struct cursor cursor;
    struct source source;
    int32_t sample;               /* The label that the file gives rows which name no sample. */
    struct names tracks, contigs; /* This source's, in the order of their ranges. */
    int32_t contig, spelling, id; /* The latest of each, as rows mostly repeat the one before. */
    size_t somatic_rows;
    bool listed; /* A sample sheet names this source. */
    struct buffer scratch;
};

/* A line of the summary. */
#define reader_note(reader, ...)                                                                   \
    cursor_check(&(reader)->cursor, note_add(&(reader)->dataset->notes, __VA_ARGS__))

/* The number of a name among the labels, or its place among the ids; BLANK for an empty one. */
int32_t reader_label(struct reader *reader, struct span name);
int32_t reader_id(struct reader *reader, struct span name);

/* A label's text, until the next is added. */
static inline struct span reader_text(const struct reader *reader, int32_t label)
{
    const struct names *labels = &reader->dataset->labels;
    return (struct span){names_text(labels, label), names_length(labels, label)};
}

/* The label of two texts and what goes between them. */
int32_t reader_pair(struct reader *reader, struct span first, const char *between,
                    struct span second);

/* The spelling of a contig, or UNKNOWN for an empty name. */
int32_t reader_contig(struct reader *reader, struct span name);

/* The track of a tumour and a sample, both labels, made if it is new; UNKNOWN after a failure. */
int32_t reader_track(struct reader *reader, int32_t tumour, int32_t sample);

/* A somatic row of the current line with nothing known, for the caller to fill and add. */
static inline struct row reader_row(const struct reader *reader, int32_t track)
{
    return (struct row){
        .reading = NO_READING, .track = track, .spelling = UNKNOWN, .line = reader->cursor.line};
}

/* A clonal segment of the current line with nothing known. */
static inline struct segment reader_segment(const struct reader *reader, int32_t track)
{
    return (struct segment){.track = track,
                            .spelling = UNKNOWN,
                            .log_ratio = NAN,
                            .major_cn = UNKNOWN,
                            .minor_cn = UNKNOWN,
                            .total_cn = UNKNOWN,
                            .share = 1,
                            .line = reader->cursor.line};
}

/* Fails if this many more rows would pass the limit. */
bool reader_has_room(struct reader *reader, size_t more);
void reader_add_row(struct reader *reader, const struct row *row);
void reader_add_segment(struct reader *reader, const struct segment *segment);

/* Gives a mutation its gene, unless it is silent and the settings leave those out. */
void reader_set_gene(struct reader *reader, struct span gene, bool silent, struct row *row);

static inline void row_set_normal_depth(struct row *row, double depth)
{
    row->normal_depth = depth >= 1 ? (uint16_t)fmin(depth, UINT16_MAX) : 0;
}

/* For counts whose variant is the rarer allele: swaps the two at half of the positions, or they
 * would pass for reference bias. */
void row_orient(struct row *row);

/* Gives a row the reads of a pure diploid sample in which this share of cells carry it. */
void reader_set_fraction(struct reader *reader, double cell_fraction, struct row *row);

/* Counts a line that adds nothing. */
static inline void reader_set_aside(struct reader *reader, enum fate fate)
{
    reader->source.set_aside[fate]++;
}

/* grid_next, counting the row as read. */
static inline bool reader_next(struct reader *reader, struct grid *grid)
{
    const bool more = grid_next(grid);
    reader->source.read += more;
    return more;
}

/* Whether the setting names this sample as the normal, or, if it is not set, the name does. */
bool reader_is_normal(const struct reader *reader, const char *name);

/* Whether a sample's name says that its reads are of RNA. */
bool sounds_like_rna(const char *name);

#endif
