/* Tables about samples: a sample sheet, which names their files, and a clinical table. */
#include "io/callers.h"

#include <sys/stat.h>

#define COLUMN_ASSESSED                                                                            \
    "tumour_purity|tumor_purity|cellularity|tumour_fraction|tumor_fraction|ACF|"                   \
    "AberrantCellFraction"

/* A relative path starts from the sheet's folder. */
static const char *resolve(struct reader *reader, struct grid *grid, int column)
{
    const struct span file = grid_text(grid, column);
    const char *sheet = reader->cursor.name, *slash = strrchr(sheet, '/');
    struct buffer *path = &reader->scratch;
    path->size = 0;
    if (slash && !span_starts(file, "/"))
        buffer_add(path, sheet, (size_t)(slash - sheet) + 1);
    buffer_add(path, file.text, file.length);
    if (!cursor_check(&reader->cursor, buffer_status(path)))
        return NULL;
    /* A sheet is data, so it may not make us wait on a device, a pipe or standard input. */
    struct stat about;
    if (file.length == 0 || strcmp(path->bytes, "-") == 0 ||
        (stat(path->bytes, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode)))
        grid_fail(grid, column, "is not a file or a result folder");
    return reader->cursor.status == CLONAL_OK ? path->bytes : NULL;
}

void read_sample_sheet(struct reader *reader, struct grid *grid, const struct format *format)
{
    if (reader->listed)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "a %s cannot name another", format->name);
    const struct owner_columns columns =
        columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE);
    const int file = grid_column(grid, COLUMN_FILE);
    while (reader_next(reader, grid)) {
        struct track given = {.purity = NAN, .ploidy = NAN, .time = NAN};
        given.tumour = reader_label(reader, grid_text(grid, columns.tumour));
        given.sample = reader_label(reader, grid_text(grid, columns.sample));
        read_description(reader, grid, &columns, &given);
        const char *path = resolve(reader, grid, file);
        const clonal_status status = path ? read_path(reader->dataset, path, &given) : CLONAL_OK;
        if (status != CLONAL_OK)
            cursor_fail(grid->cursor, status, "%s", clonal_error_message());
        reader_set_aside(reader, FATE_USED);
    }
}

/* A pathologist's purity may be a percentage, a range or a word. The column's highest number tells
 * the first, and the others count as missing. */
static void scale_assessments(const struct reader *reader)
{
    enum { PERCENT = 100 };
    struct track *first = reader->dataset->tracks + reader->source.tracks.first;
    struct track *end = reader->dataset->tracks + reader->source.tracks.end;
    bool percentages = false;
    for (const struct track *track = first; track < end; track++)
        percentages |= track->purity > 1;
    for (struct track *track = first; track < end; track++) {
        track->purity /= percentages ? PERCENT : 1;
        track->purity = track->purity > 0 && track->purity <= 1 ? track->purity : NAN;
        track->estimated = true;
    }
}

void read_clinical(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    struct owner_columns columns = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE);
    const int assessed = columns.purity == ABSENT ? grid_column(grid, COLUMN_ASSESSED) : ABSENT;
    while (reader_next(reader, grid)) {
        const size_t known = reader->source.tracks.end;
        const int32_t track = read_owner(reader, grid, &columns);
        if (reader->source.tracks.end == known)
            reader_set_aside(reader, FATE_REPEATED);
        else if (assessed != ABSENT && track != UNKNOWN)
            reader->dataset->tracks[track].purity = grid_any_number(grid, assessed);
    }
    if (assessed != ABSENT && reader->source.tracks.end > reader->source.tracks.first)
        scale_assessments(reader);
}
