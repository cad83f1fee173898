/* Germline SNPs that come without counts of a reference and a variant: as BAFs, or as a count of
 * each base. */
#include "io/callers.h"
#include "io/gc.h"

struct layout {
    struct owner_columns owner;
    int contig, position;
};

static struct layout find_layout(struct reader *reader, struct grid *grid)
{
    return (struct layout){columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE),
                           grid_column(grid, COLUMN_CONTIG "|chrs"),
                           grid_column(grid, COLUMN_POSITION)};
}

static struct row read_snp(struct reader *reader, struct grid *grid, const struct layout *layout,
                           int32_t track)
{
    struct row row = reader_row(reader, track);
    row.kind = SITE_GERMLINE;
    read_place(reader, grid, layout->contig, layout->position, &row);
    if (row.spelling == UNKNOWN)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "a SNP needs a contig and a position");
    return row;
}

static void set_counts(struct reading *reading, double baf, int64_t depth)
{
    reading->alt = (int32_t)lround(baf * (double)depth);
    reading->ref = (int32_t)depth - reading->alt;
}

static void note_nominal_depth(struct reader *reader)
{
    reader_note(reader, "nominal_depth", "BAFs became counts at a depth of %lld",
                (long long)reader->settings->nominal_depth);
}

struct baf_columns {
    int baf, depth, normal_depth, depth_ratio, zygosity, gc;
};

/* AMBER writes a normal depth of 0 or -1 where there is no normal. */
static float read_depth_ratio(struct grid *grid, const struct baf_columns *columns, int64_t depth)
{
    const double ratio = grid_real(grid, columns->depth_ratio, 0, MAX_READS);
    const double normal = grid_real(grid, columns->normal_depth, -1, MAX_READS);
    return ratio > 0    ? (float)log2(ratio)
           : normal > 0 ? depth_log_ratio((double)depth, normal)
                        : NAN;
}

void read_bafs(struct reader *reader, struct grid *grid, const struct format *format)
{
    const struct column_names *names = format->dialect;
    struct layout layout = find_layout(reader, grid);
    const struct baf_columns columns = {
        grid_column(grid, names->baf),          grid_column(grid, names->depth),
        grid_column(grid, names->normal_depth), grid_column(grid, names->depth_ratio),
        grid_column(grid, names->zygosity),     grid_column(grid, COLUMN_GC)};
    if (!names->depth)
        note_nominal_depth(reader);
    while (reader_next(reader, grid)) {
        const int32_t track = read_owner(reader, grid, &layout.owner);
        if (span_equals(grid_text(grid, columns.zygosity), span_of("hom"))) {
            reader_set_aside(reader, FATE_NOT_HETEROZYGOUS);
            continue;
        }
        const double baf = grid_real(grid, columns.baf, -1, 1);
        const int64_t depth = names->depth ? grid_count(grid, columns.depth, MAX_READS)
                                           : reader->settings->nominal_depth;
        if (!(baf >= 0) || depth < 0) {
            reader_set_aside(reader, FATE_NO_COUNTS);
            continue;
        }
        struct row row = read_snp(reader, grid, &layout, track);
        set_counts(&row.reading, baf, depth);
        row.reading.log_ratio = read_depth_ratio(grid, &columns, depth);
        read_gc(reader, grid, columns.gc, (struct gc_stretch){row.spelling, row.pos, row.pos, 0});
        if (names->folded)
            row_orient(&row);
        reader_add_row(reader, &row);
    }
}

/* The file does not say which base is the reference, so the two commonest go in the alphabet's
 * order, which is the same in every sample. */
static void take_commonest(const int64_t *counts, size_t count, struct reading *reading)
{
    size_t first = 0, second = 1;
    for (size_t base = 1; base < count; base++)
        if (counts[base] > counts[first]) {
            second = first;
            first = base;
        } else if (counts[base] > counts[second]) {
            second = base;
        }
    reading->ref = (int32_t)counts[first < second ? first : second];
    reading->alt = (int32_t)counts[first < second ? second : first];
}

void read_base_counts(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    static const char *const names[] = {"Count_A", "Count_C", "Count_G", "Count_T"};
    struct layout layout = find_layout(reader, grid);
    int columns[COUNT_OF(names)];
    for (size_t base = 0; base < COUNT_OF(names); base++)
        columns[base] = grid_column(grid, names[base]);
    while (reader_next(reader, grid)) {
        struct row row = read_snp(reader, grid, &layout, read_owner(reader, grid, &layout.owner));
        int64_t counts[COUNT_OF(names)];
        for (size_t base = 0; base < COUNT_OF(names); base++)
            counts[base] = grid_count(grid, columns[base], MAX_READS);
        take_commonest(counts, COUNT_OF(counts), &row.reading);
        if (row.reading.ref < 0 || row.reading.alt < 0 || row.reading.ref + row.reading.alt == 0)
            reader_set_aside(reader, FATE_NO_COUNTS);
        else
            reader_add_row(reader, &row);
    }
}

/* ASCAT's files have the SNPs' names under a blank, their place, and then the samples. */
enum { FIRST_SAMPLE_COLUMN = 3 };

bool has_ascat_values(const struct grid *grid)
{
    return grid->column_count > FIRST_SAMPLE_COLUMN && grid_column_name(grid, 0).length == 0 &&
           grid_find(grid, "Chromosome|chrs") == 1 && grid_find(grid, "Position|pos") == 2 &&
           grid_find(grid, "VAF|CCF|ref|alt|" COLUMN_REF "|" COLUMN_ALT "|" COLUMN_DEPTH) == ABSENT;
}

/* Holds each value as a row's log ratio, and returns the lowest and the highest. */
static void read_values(struct reader *reader, struct grid *grid, float *lowest, float *highest)
{
    const struct layout layout = find_layout(reader, grid);
    const int32_t first_track = (int32_t)reader->source.tracks.first;
    const int count = (int)grid->column_count - FIRST_SAMPLE_COLUMN;
    for (int i = 0; i < count; i++) {
        const int column = grid_use(grid, FIRST_SAMPLE_COLUMN + i);
        if (reader_track(reader, BLANK, reader_label(reader, grid_column_name(grid, column))) !=
            first_track + i)
            cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "two samples have one name");
    }
    while (reader_next(reader, grid)) {
        struct row row = read_snp(reader, grid, &layout, first_track);
        const size_t before = reader->source.rows.end;
        for (int i = 0; i < count; i++, row.track++) {
            row.reading.log_ratio = read_log_ratio(grid, FIRST_SAMPLE_COLUMN + i);
            *lowest = fminf(*lowest, row.reading.log_ratio);
            *highest = fmaxf(*highest, row.reading.log_ratio);
            if (!isnan(row.reading.log_ratio))
                reader_add_row(reader, &row);
        }
        if (reader->source.rows.end == before)
            reader_set_aside(reader, FATE_NO_VALUE);
    }
}

static void make_bafs(struct reader *reader)
{
    for (size_t i = reader->source.rows.first; i < reader->source.rows.end; i++) {
        struct reading *reading = &reader->dataset->rows[i].reading;
        set_counts(reading, reading->log_ratio, reader->settings->nominal_depth);
        reading->log_ratio = NAN;
    }
    note_nominal_depth(reader);
}

static void make_log_ratios(struct reader *reader)
{
    const struct range rows = reader->source.rows;
    reader->dataset->row_count = reader->source.rows.end = rows.first;
    reader->source.format = "ASCAT LogR";
    reader->source.role = ROLE_SEGMENTS;
    reader->source.traits = TRAIT_WHOLE_SAMPLE | TRAIT_POOLED_NORMAL | TRAIT_BINS;
    for (size_t i = rows.first; i < rows.end; i++) {
        const struct row *row = &reader->dataset->rows[i];
        struct segment segment = reader_segment(reader, row->track);
        segment.spelling = row->spelling;
        segment.start = segment.end = row->pos;
        segment.log_ratio = row->reading.log_ratio;
        segment.line = row->line;
        reader_add_segment(reader, &segment);
    }
}

/* The two kinds have one header. Log ratios are centred, so some are negative; the normal's are all
 * zero. */
static void read_ascat_values(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    float lowest = INFINITY, highest = -INFINITY;
    read_values(reader, grid, &lowest, &highest);
    grid->cursor->line = 0;
    if (lowest < 0)
        make_log_ratios(reader);
    else if (highest > 0 && highest <= 1)
        make_bafs(reader);
    else
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                    "the values are neither BAFs, from 0 to 1, nor a tumour's log ratios");
}

const struct format ascat_values_format = {
    "ASCAT BAF",       {NULL},
    ROLE_GERMLINE,     TRAIT_WHOLE_SAMPLE | TRAIT_UNGENOTYPED | TRAIT_NO_DEPTH,
    read_ascat_values, NULL};
