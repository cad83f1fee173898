/* Bins and segments with a log ratio, copy numbers or both. The tools differ in little but the
 * names of their columns. */
#include "io/formats.h"

#define COLUMN_START "start|startpos|loc.start|start_position|chromStart"
#define COLUMN_END "end|endpos|loc.end|end_position|chromEnd|stop"
#define SPAN COLUMN_CONTIG, COLUMN_START, COLUMN_END

/* CNVkit gives a bin with no reads a log ratio of about -20, and itself drops those below this. */
#define EMPTY_BIN_LOG_RATIO (-15.0F)

struct dialect {
    const char *log_ratio, *major, *minor, *total;
    bool zero_based; /* As in BED: the start is the base before the first. */
};

struct layout {
    struct owner_columns owner;
    int contig, start, end, log_ratio;
    struct copy_columns copies;
    struct copy_columns rival; /* Battenberg's second state, and the share of cells in its first. */
    int first_share;
};

static struct layout find_layout(struct reader *reader, struct grid *grid,
                                 const struct dialect *dialect)
{
    return (struct layout){
        .owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE "|ID|GDC_Aliquot"),
        .contig = grid_column(grid, COLUMN_CONTIG),
        .start = grid_column(grid, COLUMN_START),
        .end = grid_column(grid, COLUMN_END),
        .log_ratio = grid_column(grid, dialect->log_ratio),
        .copies = {grid_column(grid, dialect->major), grid_column(grid, dialect->minor),
                   grid_column(grid, dialect->total), true},
        .rival = {grid_column(grid, "nMaj2_A"), grid_column(grid, "nMin2_A"), ABSENT, true},
        .first_share = grid_column(grid, "frac1_A")};
}

static void read_extent(struct reader *reader, struct grid *grid, const struct layout *layout,
                        struct segment *segment)
{
    const int64_t start = grid_count(grid, layout->start, UINT32_MAX);
    const int64_t end = grid_count(grid, layout->end, UINT32_MAX);
    segment->spelling = reader_contig(reader, grid_text(grid, layout->contig));
    if (start < 0 || end < 0 || segment->spelling == UNKNOWN)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                    "a segment needs a contig, a start and an end");
    else if (end < start)
        grid_fail(grid, layout->end, "is before the start");
    segment->start = (uint32_t)start;
    segment->end = (uint32_t)end;
}

/* Of a subclonal segment's two states, takes the one that most cells have. */
static bool read_values(struct grid *grid, const struct layout *layout, struct segment *segment)
{
    const bool second = grid_real(grid, layout->first_share, -INFINITY, INFINITY) < 0.5;
    const struct copies copies = read_copies(grid, second ? layout->rival : layout->copies);
    const float log_ratio = read_log_ratio(grid, layout->log_ratio);
    segment->log_ratio = log_ratio < EMPTY_BIN_LOG_RATIO ? NAN : log_ratio;
    segment->major_cn = copies.major;
    segment->minor_cn = copies.minor;
    segment->total_cn = copies.total;
    return !isnan(segment->log_ratio) || copies.major != UNKNOWN || copies.total != UNKNOWN;
}

static void read_segments(struct reader *reader, struct grid *grid, const struct format *format)
{
    const struct dialect *dialect = format->dialect;
    struct layout layout = find_layout(reader, grid, dialect);
    while (reader_next(reader, grid)) {
        struct segment segment = {.track = read_owner(reader, grid, &layout.owner)};
        if (!read_values(grid, &layout, &segment)) {
            reader_set_aside(reader, FATE_NO_VALUE);
            continue;
        }
        read_extent(reader, grid, &layout, &segment);
        segment.start += dialect->zero_based && segment.start < segment.end;
        reader_add_segment(reader, &segment);
    }
}

#define GATK_RATIO "MEAN_LOG2_COPY_RATIO|LOG2_COPY_RATIO_POSTERIOR_50"
#define SEG_RATIO "seg.mean|Segment_Mean|log_ratio|logR|log2_ratio"
#define PURPLE_MAJOR "majorAlleleCopyNumber|majorAllelePloidy"
#define PURPLE_MINOR "minorAlleleCopyNumber|minorAllelePloidy"
#define PLAIN_MAJOR "major_cn|Major_Copy_Number"
#define PLAIN_TOTAL "total_cn|copy_number|cn"

static const struct dialect ASCAT = {"", "nMajor", "nMinor", "", false};
static const struct dialect BATTENBERG = {"LogR", "nMaj1_A", "nMin1_A", "", false};
static const struct dialect FACETS = {"cnlr.median", "", "lcn.em|lcn", "tcn.em|tcn", false};
static const struct dialect SEQUENZA = {"", "A", "B", "CNt", false};
static const struct dialect PURPLE = {"", PURPLE_MAJOR, PURPLE_MINOR, "copyNumber", false};
static const struct dialect CNVKIT = {"log2", "cn1", "cn2", "cn", true};
static const struct dialect GATK = {"LOG2_COPY_RATIO|" GATK_RATIO, "", "", "", false};
static const struct dialect PLAIN = {SEG_RATIO, PLAIN_MAJOR, "minor_cn|Minor_Copy_Number",
                                     PLAIN_TOTAL, false};

#define SEGMENTS ROLE_SEGMENTS, TRAIT_WHOLE_SAMPLE, read_segments

const struct format segment_formats[] = {
    {"ASCAT", {SPAN, "nMajor", "nMinor"}, SEGMENTS, &ASCAT},
    {"Battenberg", {SPAN, "nMaj1_A", "nMin1_A"}, SEGMENTS, &BATTENBERG},
    {"FACETS", {SPAN, "tcn.em|tcn", "lcn.em|lcn"}, SEGMENTS, &FACETS},
    {"Sequenza", {SPAN, "CNt"}, SEGMENTS, &SEQUENZA},
    {"PURPLE", {SPAN, PURPLE_MAJOR, PURPLE_MINOR}, SEGMENTS, &PURPLE},
    {"CNVkit calls", {SPAN, "log2", "cn"}, SEGMENTS, &CNVKIT},
    {"CNVkit segments", {SPAN, "log2", "probes"}, SEGMENTS, &CNVKIT},
    {"CNVkit bins", {SPAN, "log2"}, SEGMENTS, &CNVKIT},
    {"GATK segments", {SPAN, GATK_RATIO}, SEGMENTS, &GATK},
    {"GATK copy ratios", {SPAN, "LOG2_COPY_RATIO"}, SEGMENTS, &GATK},
    {"copy numbers", {SPAN, PLAIN_MAJOR "|" PLAIN_TOTAL}, SEGMENTS, &PLAIN},
    {"seg", {SPAN, SEG_RATIO}, SEGMENTS, &PLAIN},
    {0}};
