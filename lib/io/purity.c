/* A caller's estimates of purity and ploidy: a small table, or lines of a key and a value. */
#include "io/callers.h"

/* ASCAT's wrappers write zeros where it found no fit. */
static void mark_estimate(struct track *track)
{
    track->purity = track->purity > 0 ? track->purity : NAN;
    track->estimated = true;
}

void read_purities(struct reader *reader, struct grid *grid, const struct format *format)
{
    const struct column_names *names = format->dialect;
    struct owner_columns owner = columns_of_owner(reader, grid, COLUMN_TUMOUR, COLUMN_SAMPLE);
    owner.purity = grid_column(grid, or_else(names->purity, COLUMN_PURITY));
    owner.ploidy = grid_column(grid, or_else(names->ploidy, COLUMN_PLOIDY));
    const bool ranked = names->best_row > 0 && owner.sample == ABSENT && owner.tumour == ABSENT;
    for (size_t rank = 0; reader_next(reader, grid);) {
        if (ranked && grid_text(grid, owner.purity).length == 0) {
            reader_set_aside(reader, FATE_NO_VALUE);
            continue;
        }
        if (ranked && ++rank != names->best_row) {
            reader_set_aside(reader, FATE_OTHER_SOLUTION);
            continue;
        }
        const size_t known = reader->source.tracks.end;
        const int32_t track = read_owner(reader, grid, &owner);
        if (reader->source.tracks.end == known)
            reader_set_aside(reader, FATE_REPEATED);
        else if (track != UNKNOWN)
            mark_estimate(&reader->dataset->tracks[track]);
    }
}

/* Of FACETS's .out, ichorCNA's and TITAN's .params.txt, Control-FREEC's _info.txt and PURPLE's .qc.
 */
#define PURITY_KEYS "Purity|Tumor_Fraction|Sample_Purity"
#define NORMAL_SHARE_KEYS "Normal_contamination_estimate"
#define PLOIDY_KEYS "Ploidy|Average_tumour_ploidy_estimate|Output_Ploidy"
#define SEX_KEYS "Gender|AmberGender"

struct parameters {
    double purity, ploidy;
    int sex;
    size_t purities, others; /* The lines that give a purity, and those that give the rest. */
};

static double number_in(struct span text, double high)
{
    double value;
    return text_to_real(text.text, text.length, &value) && value >= 0 && value <= high ? value
                                                                                       : NAN;
}

static void take_line(struct parameters *found, struct span line)
{
    size_t at = 0;
    while (at < line.length && !strchr(":=\t", line.text[at]))
        at++;
    if (at == line.length)
        return;
    const struct span key = {line.text, at};
    struct span rest = {line.text + at + 1, line.length - at - 1};
    const struct span value = span_trim(span_cut(&rest, '\r'));
    const double share = number_in(value, 1);
    if (span_is(key, PURITY_KEYS "|" NORMAL_SHARE_KEYS) &&
        (!isnan(share) || span_is(value, "NA"))) {
        found->purity = span_is(key, PURITY_KEYS) ? share : 1 - share;
        found->purities++;
    } else if (span_is(key, PLOIDY_KEYS) && number_in(value, MAX_COPIES) > 0) {
        found->ploidy = number_in(value, MAX_COPIES);
        found->others++;
    } else if (span_is(key, SEX_KEYS) && span_is(value, "male|female")) {
        found->sex = span_is(value, "male") ? SEX_MALE : SEX_FEMALE;
        found->others++;
    }
}

static struct parameters find_parameters(struct span text, char line_end)
{
    struct parameters found = {NAN, NAN, SEX_AUTO, 0, 0};
    while (text.length > 0)
        take_line(&found, span_cut(&text, line_end));
    return found;
}

bool has_parameters(const struct stream *stream)
{
    if (!stream->ended)
        return false;
    const struct parameters found = find_parameters(stream_peek(stream), stream->line_end);
    return found.purities > 0 && found.others > 0;
}

/* The whole file counts as one row. */
static void read_parameters(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    const struct parameters found =
        find_parameters(stream_peek(grid->stream), grid->stream->line_end);
    if (found.purities > 1)
        cursor_fail(
            grid->cursor, CLONAL_ERROR_INPUT,
            "it gives %zu purities: put each sample's in a table with the columns sample_id "
            "and tumour_content",
            found.purities);
    const int32_t index = reader_track(reader, BLANK, BLANK);
    if (index == UNKNOWN)
        return;
    struct track *track = &reader->dataset->tracks[index];
    track->purity = found.purity;
    track->ploidy = found.ploidy;
    track->sex = found.sex;
    mark_estimate(track);
    reader->source.read = 1;
}

const struct format parameters_format = {"parameters",       {NULL},          ROLE_PURITY,
                                         TRAIT_WHOLE_SAMPLE, read_parameters, NULL};
