#include "io/columns.h"

struct owner_columns columns_of_owner(struct reader *reader, struct grid *grid, const char *tumour,
                                      const char *sample)
{
    return (struct owner_columns){.tumour = grid_column(grid, tumour),
                                  .sample = grid_column(grid, sample),
                                  .purity = grid_column(grid, COLUMN_PURITY),
                                  .ploidy = grid_column(grid, COLUMN_PLOIDY),
                                  .time = grid_column(grid, "time"),
                                  .sex = grid_column(grid, COLUMN_SEX),
                                  .group = grid_column(grid, reader->settings->group_by),
                                  .track = UNKNOWN};
}

static void read_purity(struct grid *grid, int column, struct track *track)
{
    enum { PERCENT = 100 };
    const double purity = grid_real(grid, column, -INFINITY, INFINITY);
    if (purity < 0 || purity > 1)
        grid_fail(grid, column, "is not a purity from 0 to 1%s",
                  purity > 1 && purity <= PERCENT ? ": divide a percentage by 100" : "");
    else if (fabs(purity - track->purity) > PURITY_TOLERANCE)
        grid_fail(grid, column, "differs from the %g of this sample's earlier rows", track->purity);
    else if (isnan(track->purity) || purity > track->purity)
        track->purity = purity;
}

/* Clinical tables have words here too, such as "Aneuploid". */
static double read_ploidy(struct grid *grid, int column)
{
    const double ploidy = grid_any_number(grid, column);
    return ploidy > 0 && ploidy <= MAX_COPIES ? ploidy : NAN;
}

/* Any other word, such as "Unknown", leaves it open. */
static void read_sex(struct grid *grid, int column, struct track *track)
{
    const struct span text = grid_text(grid, column);
    const int sex = span_is(text, "male|M|XY")     ? SEX_MALE
                    : span_is(text, "female|F|XX") ? SEX_FEMALE
                                                   : track->sex;
    if (track->sex != SEX_AUTO && sex != track->sex)
        grid_fail(grid, column, "differs from this sample's earlier rows");
    track->sex = sex;
}

static void read_group(struct reader *reader, struct grid *grid, int column, struct track *track)
{
    const int32_t group = reader_label(reader, grid_text(grid, column));
    if (group != BLANK && track->group != BLANK && group != track->group)
        grid_fail(grid, column, "puts this sample in a second group");
    else if (group != BLANK)
        track->group = group;
}

void read_description(struct reader *reader, struct grid *grid, const struct owner_columns *columns,
                      struct track *track)
{
    if (columns->purity != ABSENT)
        read_purity(grid, columns->purity, track);
    if (columns->ploidy != ABSENT && isnan(track->ploidy))
        track->ploidy = read_ploidy(grid, columns->ploidy);
    if (columns->time != ABSENT && isnan(track->time))
        track->time = grid_any_number(grid, columns->time);
    if (columns->sex != ABSENT)
        read_sex(grid, columns->sex, track);
    if (columns->group != ABSENT)
        read_group(reader, grid, columns->group, track);
}

/* A column that is empty throughout is as good as absent, but a stray gap is a mistake. */
static void check_gap(struct grid *grid, int column, int32_t before, int32_t label)
{
    if ((before == BLANK) != (label == BLANK))
        grid_fail(grid, column, "follows a row that has %s: fill the column in every row",
                  label == BLANK ? "a name" : "none");
}

static inline bool holds(const struct reader *reader, struct grid *grid, int column, int32_t label)
{
    return column == ABSENT || span_equals(grid_text(grid, column), reader_text(reader, label));
}

/* Rows mostly stay with a sample or go round the samples, which saves looking the names up. */
static int32_t guess_track(const struct reader *reader, struct grid *grid,
                           const struct owner_columns *columns)
{
    const struct range known = reader->source.tracks;
    const size_t next =
        (size_t)columns->track + 1 < known.end ? (size_t)columns->track + 1 : known.first;
    const int32_t guesses[] = {columns->track, (int32_t)next};
    for (size_t i = 0; columns->track != UNKNOWN && i < COUNT_OF(guesses); i++) {
        const struct track *track = &reader->dataset->tracks[guesses[i]];
        if (holds(reader, grid, columns->tumour, track->tumour) &&
            holds(reader, grid, columns->sample, track->sample))
            return guesses[i];
    }
    return UNKNOWN;
}

static int32_t find_track(struct reader *reader, struct grid *grid,
                          const struct owner_columns *columns)
{
    const int32_t tumour = reader_label(reader, grid_text(grid, columns->tumour));
    const int32_t sample = columns->sample == ABSENT
                               ? reader->sample
                               : reader_label(reader, grid_text(grid, columns->sample));
    if (columns->track != UNKNOWN && reader->source.role != ROLE_DESCRIPTION) {
        const struct track *before = &reader->dataset->tracks[columns->track];
        check_gap(grid, columns->tumour, before->tumour, tumour);
        check_gap(grid, columns->sample, before->sample, sample);
    }
    return reader_track(reader, tumour, sample);
}

int32_t read_owner(struct reader *reader, struct grid *grid, struct owner_columns *columns)
{
    const int32_t guess = guess_track(reader, grid, columns);
    columns->track = guess != UNKNOWN ? guess : find_track(reader, grid, columns);
    if (columns->track != UNKNOWN)
        read_description(reader, grid, columns, &reader->dataset->tracks[columns->track]);
    return columns->track;
}

void read_place(struct reader *reader, struct grid *grid, int contig, int position, struct row *row)
{
    const int64_t pos = grid_count(grid, position, UINT32_MAX);
    if (pos < 0)
        return;
    row->spelling = reader_contig(reader, grid_text(grid, contig));
    row->pos = row->spelling == UNKNOWN ? 0 : (uint32_t)pos;
}

int32_t reads_without_variant(int32_t ref, int32_t alt, int32_t depth)
{
    /* Errors give under three reads of a third allele, or under one read in this many. */
    enum { LEAST_READS = 3, LEAST_SHARE = 10 };
    const int64_t others = (int64_t)depth - ref - alt;
    return others >= LEAST_READS && others * LEAST_SHARE >= depth ? depth - alt : ref;
}

bool read_counts(struct grid *grid, struct count_columns columns, struct reading *reading)
{
    const int64_t alt = grid_count(grid, columns.alt, MAX_READS);
    int64_t ref = grid_count(grid, columns.ref, MAX_READS);
    if (ref < 0 && alt >= 0) {
        const int64_t depth = grid_count(grid, columns.depth, MAX_READS);
        if (depth >= 0 && alt > depth)
            grid_fail(grid, columns.alt, "variant reads exceed the depth of %lld",
                      (long long)depth);
        ref = depth - alt;
    }
    if (ref < 0 || alt < 0)
        return false;
    reading->ref = (int32_t)ref;
    reading->alt = (int32_t)alt;
    return true;
}

float read_log_ratio(struct grid *grid, int column)
{
    const double value = grid_real(grid, column, -INFINITY, INFINITY);
    if (isfinite(value) && fabs(value) > MAX_LOG_RATIO)
        grid_fail(grid, column, "is not a log2 ratio");
    return fabs(value) <= MAX_LOG_RATIO ? (float)value : NAN;
}

static float read_copy_number(struct grid *grid, int column, bool fitted)
{
    return copies_fitted(grid_real(grid, column, fitted ? -MAX_COPIES : 0, MAX_COPIES));
}

struct copies copies_complete(struct copies given)
{
    if ((given.major == UNKNOWN) != (given.minor == UNKNOWN) && given.total != UNKNOWN) {
        given.major = fminf(fmaxf(given.major, given.minor), given.total);
        given.minor = given.total - given.major;
    }
    if (given.major == UNKNOWN || given.minor == UNKNOWN)
        return (struct copies){given.major, UNKNOWN, given.total};
    return (struct copies){fmaxf(given.major, given.minor), fminf(given.major, given.minor),
                           given.major + given.minor};
}

struct copies read_copies(struct grid *grid, struct copy_columns columns)
{
    const struct copies given = {read_copy_number(grid, columns.major, columns.fitted),
                                 read_copy_number(grid, columns.minor, columns.fitted),
                                 read_copy_number(grid, columns.total, columns.fitted)};
    if ((given.major == UNKNOWN || given.minor == UNKNOWN) && given.total != UNKNOWN &&
        fmaxf(given.major, given.minor) >= given.total + 0.5)
        grid_fail(grid, columns.total, "is less than one allele's copy number");
    return copies_complete(given);
}
