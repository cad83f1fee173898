/* Bins and segments with a log ratio, copy numbers or both. */
#include "io/callers.h"
#include "io/gc.h"

/* CNVkit gives a bin with no reads a log ratio of about -20, and itself drops those below this. */
#define EMPTY_BIN_LOG_RATIO (-15.0F)

/* Control-FREEC's bins are 50 kb unless it is told otherwise; a longer step is a gap. */
enum { WIDEST_BIN = 100000 };

/* HATCHet is run with up to about ten. */
enum { MAX_CLONES = 64 };

struct layout {
    struct owner_columns owner;
    int contig, start, end, log_ratio, depth_ratio, major_share, share, subclonal, gc;
    struct copy_columns copies, others;
    bool zero_based, abutting;
};

static struct layout find_layout(struct reader *reader, struct grid *grid,
                                 const struct column_names *names)
{
    const char *sample = or_else(names->sample, COLUMN_SAMPLE "|ID|GDC_Aliquot");
    return (struct layout){.owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, sample),
                           .contig = grid_column(grid, COLUMN_CONTIG),
                           .start = grid_column(grid, or_else(names->position, COLUMN_START)),
                           .end = grid_column(grid, or_else(names->position, COLUMN_END)),
                           .log_ratio = grid_column(grid, names->log_ratio),
                           .depth_ratio = grid_column(grid, names->depth_ratio),
                           .major_share = grid_column(grid, names->major_share),
                           .share = grid_column(grid, names->share),
                           .subclonal = grid_column(grid, names->subclonal),
                           .gc = grid_column(grid, COLUMN_GC),
                           .copies = {grid_column(grid, names->major),
                                      grid_column(grid, names->minor),
                                      grid_column(grid, names->total), true},
                           .others = {grid_column(grid, names->other_major),
                                      grid_column(grid, names->other_minor), ABSENT, true},
                           .zero_based = names->zero_based,
                           .abutting = names->abutting};
}

/* Stretches the bin on the line before up to this line's. A bin with no value ends it too. */
static void close_bin(struct reader *reader, struct grid *grid, const struct layout *layout)
{
    const struct range bins = reader->source.segments;
    if (bins.first == bins.end)
        return;
    const int64_t start = grid_count(grid, layout->start, UINT32_MAX);
    const int32_t spelling = reader_contig(reader, grid_text(grid, layout->contig));
    struct segment *last = &reader->dataset->segments[bins.end - 1];
    if (last->spelling == spelling && last->start == last->end && start > last->start)
        last->end = (uint32_t)fmin((double)start - 1, (double)last->start + WIDEST_BIN - 1);
}

static void add_segment(struct reader *reader, struct grid *grid, const struct layout *layout,
                        struct segment segment, struct copies copies)
{
    if (layout->abutting)
        close_bin(reader, grid, layout);
    if (!segment_set_copies(&segment, copies)) {
        reader_set_aside(reader, FATE_NO_VALUE);
        return;
    }
    const int64_t start = grid_count(grid, layout->start, UINT32_MAX);
    const int64_t end = grid_count(grid, layout->end, UINT32_MAX);
    segment.spelling = reader_contig(reader, grid_text(grid, layout->contig));
    if (start < 0 || end < 0 || segment.spelling == UNKNOWN)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                    "a segment needs a contig, a start and an end");
    else if (end < start)
        grid_fail(grid, layout->end, "is before the start");
    segment.start = (uint32_t)start + (layout->zero_based && start < end);
    segment.end = (uint32_t)end;
    read_gc(reader, grid, layout->gc,
            (struct gc_stretch){segment.spelling, segment.start, segment.end, 0});
    reader_add_segment(reader, &segment);
}

static float read_ratio(struct grid *grid, const struct layout *layout)
{
    const float log_ratio = layout->log_ratio != ABSENT
                                ? read_log_ratio(grid, layout->log_ratio)
                                : (float)log2(grid_real(grid, layout->depth_ratio, -1, INFINITY));
    return log_ratio >= EMPTY_BIN_LOG_RATIO && isfinite(log_ratio) ? log_ratio : NAN;
}

static float read_share(struct grid *grid, const struct layout *layout)
{
    if (layout->subclonal != ABSENT)
        return span_is(grid_text(grid, layout->subclonal), "TRUE|1") ? NAN : 1;
    return share_clamped(grid_real(grid, layout->share, -MAX_CELL_FRACTION, MAX_CELL_FRACTION));
}

static struct copies mix_states(struct copies first, struct copies second, float share)
{
    if (first.minor == UNKNOWN || second.minor == UNKNOWN)
        return first;
    return copies_complete((struct copies){share * first.major + (1 - share) * second.major,
                                           share * first.minor + (1 - share) * second.minor,
                                           UNKNOWN});
}

void read_segments(struct reader *reader, struct grid *grid, const struct format *format)
{
    const struct column_names *names = format->dialect;
    struct layout layout = find_layout(reader, grid, names);
    note_unused(reader, grid, names);
    while (reader_next(reader, grid)) {
        struct segment segment = reader_segment(reader, read_owner(reader, grid, &layout.owner));
        segment.log_ratio = read_ratio(grid, &layout);
        segment.share = read_share(grid, &layout);
        struct copies copies = read_copies(grid, layout.copies);
        const double major_share = grid_real(grid, layout.major_share, -INFINITY, INFINITY);
        if (major_share > 0 && copies.total != UNKNOWN)
            copies = copies_complete(
                (struct copies){share_clamped(major_share) * copies.total, UNKNOWN, copies.total});
        if (names->other_major) {
            copies = mix_states(copies, read_copies(grid, layout.others), segment.share);
            segment.share = 1;
        }
        add_segment(reader, grid, &layout, segment, copies);
    }
}

struct clone_columns {
    int state, share; /* As in "2|1", and of all the sample's cells. */
};

static size_t find_clones(struct grid *grid, struct clone_columns *clones)
{
    for (size_t count = 0; count < MAX_CLONES; count++) {
        char name[TEXT_NUMBER_SIZE];
        text_format(name, sizeof name, "cn_clone%zu", count + 1);
        clones[count].state = grid_column(grid, name);
        if (clones[count].state == ABSENT)
            return count;
        text_format(name, sizeof name, "u_clone%zu", count + 1);
        clones[count].share = grid_require(grid, name);
    }
    cursor_fail(grid->cursor, CLONAL_ERROR_LIMIT, "the clones pass the limit of %d",
                MAX_CLONES - 1);
    return 0;
}

/* Each clone's copies of the two haplotypes, averaged over the tumour cells, which are `purity`. */
static struct copies mean_of_clones(struct grid *grid, const struct clone_columns *clones,
                                    size_t count, double *purity)
{
    double first = 0, second = 0;
    *purity = 0;
    for (const struct clone_columns *clone = clones; clone < clones + count; clone++) {
        const double share = fmax(grid_real(grid, clone->share, -1, 2), 0);
        struct span state = grid_text(grid, clone->state);
        first += share * grid_real_in(grid, clone->state, span_cut(&state, '|'), 0, MAX_COPIES);
        second += share * grid_real_in(grid, clone->state, state, 0, MAX_COPIES);
        *purity += share;
    }
    if (!isfinite((first + second) / *purity))
        return (struct copies){UNKNOWN, UNKNOWN, UNKNOWN};
    return copies_complete(
        (struct copies){(float)(first / *purity), (float)(second / *purity), UNKNOWN});
}

void read_clone_segments(struct reader *reader, struct grid *grid, const struct format *format)
{
    struct layout layout = find_layout(reader, grid, format->dialect);
    struct clone_columns clones[MAX_CLONES];
    const size_t count = find_clones(grid, clones);
    while (reader_next(reader, grid)) {
        const struct segment segment =
            reader_segment(reader, read_owner(reader, grid, &layout.owner));
        double purity;
        const struct copies copies = mean_of_clones(grid, clones, count, &purity);
        if (segment.track != UNKNOWN) {
            reader->dataset->tracks[segment.track].purity = fmin(purity, 1);
            reader->dataset->tracks[segment.track].estimated = true;
        }
        add_segment(reader, grid, &layout, segment, copies);
    }
}
