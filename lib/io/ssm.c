/* The .ssm files of PhyloWGS and Pairtree: a row for each mutation, with a list in each cell that
 * has an item for each sample. Samples have no names, and become S1, S2 and so on. */
#include "io/formats.h"

struct dialect {
    const char *count, *depth, *probability;
    bool of_reference; /* The count and the probability are the reference allele's. */
};

/* The items that are left of a cell. A single probability stands for every sample. */
struct list {
    int column;
    struct span rest;
    double value;
    char number[TEXT_NUMBER_SIZE];
};

static void start_list(struct grid *grid, struct list *list)
{
    list->rest = grid_text(grid, list->column);
    if (list->rest.text == grid->number) /* Only one such text lasts at a time. */
        list->rest.text = memcpy(list->number, grid->number, sizeof list->number);
}

static double take(struct grid *grid, struct list *list, double high)
{
    if (list->rest.text)
        list->value = grid_real_in(grid, list->column, span_cut(&list->rest, ','), 0, high);
    if (isnan(list->value) || (high > 1 && list->value != floor(list->value)))
        grid_fail(grid, list->column, "is not a list of %s", high > 1 ? "counts" : "probabilities");
    return list->value;
}

/* These tools give the chance that a carrier cell's read is variant: 1/2 at a diploid locus and 1
 * at a haploid one. Any other is made diploid by scaling the depth. */
static struct reading make_reading(double variant, double depth, double chance)
{
    const double slack = 0.01; /* PhyloWGS allows for errors, as in 0.499. */
    const bool haploid = chance > 1 - slack;
    if (!haploid && fabs(chance - 0.5) > slack)
        depth = fmin(round(2 * chance * depth), MAX_READS);
    struct reading reading = NO_READING;
    reading.alt = (int32_t)fmin(variant, depth);
    reading.ref = (int32_t)depth - reading.alt;
    reading.major_cn = 1;
    reading.minor_cn = haploid ? 0 : 1;
    reading.total_cn = reading.normal_cn = haploid ? 1 : 2;
    return reading;
}

static int32_t numbered_track(struct reader *reader, size_t sample)
{
    const struct range known = reader->source.tracks;
    if (known.first + sample < known.end)
        return (int32_t)(known.first + sample);
    char name[TEXT_NUMBER_SIZE];
    text_format(name, sizeof name, "S%zu", sample + 1);
    return reader_track(reader, BLANK, reader_label(reader, span_of(name)));
}

struct lists {
    struct list count, depth, probability;
};

/* Returns the count of samples. */
static size_t read_samples(struct reader *reader, struct grid *grid, struct lists *lists,
                           bool of_reference, struct row row)
{
    size_t sample = 0;
    for (; lists->count.rest.text && lists->depth.rest.text; sample++) {
        const double count = take(grid, &lists->count, MAX_READS);
        const double depth = take(grid, &lists->depth, MAX_READS);
        const double probability = take(grid, &lists->probability, 1);
        if (count > depth)
            grid_fail(grid, lists->count.column, "has more reads than the depth of %.0f", depth);
        if (sample == MAX_SAMPLES)
            cursor_fail(grid->cursor, CLONAL_ERROR_LIMIT, "the samples pass the limit of %d",
                        MAX_SAMPLES);
        if (grid->cursor->status != CLONAL_OK)
            break;
        row.track = numbered_track(reader, sample);
        row.reading = of_reference ? make_reading(depth - count, depth, 1 - probability)
                                   : make_reading(count, depth, probability);
        reader_add_row(reader, &row);
    }
    return sample;
}

static void read_ssm(struct reader *reader, struct grid *grid, const struct format *format)
{
    const struct dialect *dialect = format->dialect;
    const int id = grid_column(grid, "id");
    struct lists lists = {{.column = grid_column(grid, dialect->count)},
                          {.column = grid_column(grid, dialect->depth)},
                          {.column = grid_column(grid, dialect->probability)}};
    size_t expected = 0;
    while (reader_next(reader, grid)) {
        struct row row = reader_row(reader, UNKNOWN);
        row.id = reader_id(reader, grid_text(grid, id));
        start_list(grid, &lists.count);
        start_list(grid, &lists.depth);
        start_list(grid, &lists.probability);
        const size_t samples = read_samples(reader, grid, &lists, dialect->of_reference, row);
        if (lists.count.rest.text || lists.depth.rest.text || (expected && samples != expected))
            grid_fail(grid, lists.count.column, "does not have one count for each sample");
        expected = samples;
    }
}

static const struct dialect PHYLOWGS = {"a", "d", "mu_v", true};
static const struct dialect PAIRTREE = {"var_reads", "total_reads", "var_read_prob", false};

const struct format ssm_formats[] = {
    {"PhyloWGS", {"id", "a", "d", "mu_v"}, ROLE_SOMATIC, 0, read_ssm, &PHYLOWGS},
    {"Pairtree",
     {"id", "var_reads", "total_reads", "var_read_prob"},
     ROLE_SOMATIC,
     0,
     read_ssm,
     &PAIRTREE},
    {0}};
