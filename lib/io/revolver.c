/* REVOLVER's cohort table. It has no counts, and a cell such as "R1:0.86;R2:0" gives a mutation's
 * cell fraction in each region. */
#include "io/formats.h"

#include <stdlib.h>

struct layout {
    struct owner_columns owner;
    int gene, cluster, driver, fractions;
    struct names passengers; /* Each a tumour and an id, with the count of its rows so far. */
    uint32_t *repeats;
    size_t repeat_capacity;
};

static bool is_driver(struct grid *grid, int column)
{
    const struct span text = grid_text(grid, column);
    if (span_is(text, "TRUE|T|yes|1"))
        return true;
    if (text.length > 0 && !span_is(text, "FALSE|F|no|0"))
        grid_fail(grid, column, "is not TRUE or FALSE");
    return false;
}

/* Two passengers of a long gene often agree in all they say, and the second gets #2. */
static void number_passenger(struct reader *reader, struct layout *layout, int32_t tumour)
{
    struct buffer *text = &reader->scratch;
    const size_t length = text->size, known = layout->passengers.count;
    buffer_add(text, &tumour, sizeof tumour);
    const int32_t number =
        text->failed ? -1 : names_intern(&layout->passengers, text->bytes, text->size);
    text->size = length;
    if (!cursor_check(&reader->cursor,
                      number < 0 ? CLONAL_ERROR_MEMORY
                                 : memory_reserve(&layout->repeats, &layout->repeat_capacity,
                                                  known + 1, sizeof *layout->repeats)))
        return;
    if (layout->passengers.count > known)
        layout->repeats[number] = 1;
    else
        buffer_printf(text, "#%u", ++layout->repeats[number]);
}

/* The table has no ids, and a gene may be hit twice, so a mutation is known by all it says. */
static int32_t make_id(struct reader *reader, struct layout *layout, int32_t tumour,
                       const struct row *row, struct span fractions)
{
    struct buffer *text = &reader->scratch;
    text->size = 0;
    buffer_add_text(text, dataset_label(reader->dataset, row->gene));
    buffer_add_text(text, "/");
    buffer_add_text(text, dataset_label(reader->dataset, row->clone));
    buffer_add_text(text, "/");
    buffer_add(text, fractions.text, fractions.length);
    if (row->passenger)
        number_passenger(reader, layout, tumour);
    if (!cursor_check(&reader->cursor, buffer_status(text)))
        return BLANK;
    return reader_id(reader, (struct span){text->bytes, text->size});
}

/* Every row makes its regions known, so that a tumour with no driver stays in the cohort. */
static void read_row(struct reader *reader, struct grid *grid, struct layout *layout)
{
    const int32_t tumour = reader_label(reader, grid_text(grid, layout->owner.tumour));
    struct row row = reader_row(reader, UNKNOWN);
    row.passenger = !is_driver(grid, layout->driver);
    row.gene = reader_label(reader, grid_text(grid, layout->gene));
    row.clone = reader_label(reader, grid_text(grid, layout->cluster));
    row.id = make_id(reader, layout, tumour, &row, grid_text(grid, layout->fractions));
    const size_t before = reader->source.rows.end;
    for (struct span rest = grid_text(grid, layout->fractions); rest.length > 0;) {
        struct span value = span_cut(&rest, ';');
        const struct span region = span_trim(span_cut(&value, ':'));
        if (!value.text)
            grid_fail(grid, layout->fractions, "is not a list such as R1:0.86;R2:0");
        row.track = reader_track(reader, tumour, reader_label(reader, region));
        if (row.track == UNKNOWN)
            return;
        read_description(reader, grid, &layout->owner, &reader->dataset->tracks[row.track]);
        const double fraction = grid_real_in(grid, layout->fractions, value, 0, MAX_CELL_FRACTION);
        if (!isnan(fraction)) {
            reader_set_fraction(reader, fraction, &row);
            reader_add_row(reader, &row);
        }
    }
    if (reader->source.rows.end == before)
        reader_set_aside(reader, FATE_NO_VALUE);
}

static void read_revolver(struct reader *reader, struct grid *grid, const struct format *format)
{
    (void)format;
    struct layout layout = {.owner = columns_of_owner(reader, grid, "patientID", ""),
                            .gene = grid_column(grid, "variantID"),
                            .cluster = grid_column(grid, "cluster"),
                            .driver = grid_column(grid, "is.driver"),
                            .fractions = grid_column(grid, "CCF")};
    layout.owner.purity = ABSENT; /* Cell fractions have allowed for it. */
    while (reader_next(reader, grid))
        read_row(reader, grid, &layout);
    names_release(&layout.passengers);
    free(layout.repeats);
}

const struct format revolver_formats[] = {{"REVOLVER",
                                           {"patientID", "variantID", "is.driver", "CCF"},
                                           ROLE_SOMATIC,
                                           0,
                                           read_revolver,
                                           NULL},
                                          {0}};
