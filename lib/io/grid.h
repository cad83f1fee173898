/* Rows with named columns, from delimited text or from a host's table alike. */
#ifndef CLONAL_IO_GRID_H
#define CLONAL_IO_GRID_H

#include "data/table.h"
#include "io/stream.h"

/* A column that is not there. Each of its cells is missing. */
enum { ABSENT = -1 };

/* The cells of one line: cell i lies between the bytes at edges[i] and edges[i + 1]. */
struct fields {
    const char *text;
    int32_t *edges;
    size_t count, capacity;
};

static inline struct span fields_at(const struct fields *fields, size_t index)
{
    const int32_t start = fields->edges[index] + 1;
    return (struct span){fields->text + start, (size_t)(fields->edges[index + 1] - start)};
}

struct grid_column {
    uint32_t hash; /* Of its name, as every format's names are tried against it. */
    /* The first line where a count such as 1,000 was taken for a thousand, and where one such as
     * 1.000 was taken for one. The column's other numbers must bear that out. */
    uint32_t thousands_line, three_decimals_line;
    bool has_no_decimals;
};

/* Start from a cursor, and either a stream or a table. */
struct grid {
    struct cursor *cursor;
    struct stream *stream;
    const clonal_table *table;
    size_t column_count, column_capacity;
    struct grid_column *columns;
    size_t required; /* Cells up to the last column in use. Editors strip the tabs after it. */
    char delimiter;
    struct span header_line;
    struct buffer header_text;
    struct fields header, row;
    size_t row_names; /* 1 if each row starts with a cell that the header does not name. */
    bool started, has_decimal_comma;
    char number[TEXT_NUMBER_SIZE]; /* The latest number of a table that was wanted as text. */
};

/* Takes the table's names, or a line, as the header; false if it cannot be one. */
bool grid_try_table(struct grid *grid);
bool grid_try_header(struct grid *grid, struct span line, char delimiter);
void grid_release(struct grid *grid);

struct span grid_column_name(const struct grid *grid, int column);

/* The column with the first of the names in "first|second" that the grid has, or ABSENT, as
 * for NULL. Names match as in span_is or span_stem. grid_column also refuses a name that two
 * columns share. */
int grid_find(const struct grid *grid, const char *names);
int grid_column(struct grid *grid, const char *names);

/* As grid_column, for a column that was found in another way. */
int grid_use(struct grid *grid, int column);

/* As grid_column, for one that the header must have. */
int grid_require(struct grid *grid, const char *names);

/* Moves to the next row, past blank rows and comments; false at the end and after any failure. */
bool grid_next(struct grid *grid);

/* A cell of the current row, which is empty if it is missing. It lasts until the next grid_text. */
struct span grid_text(struct grid *grid, int column);

/* A whole number from 0 to `high`, or -1 if the cell is missing or bad. */
int64_t grid_count(struct grid *grid, int column, int64_t high);

/* A number from `low` to `high`, or NaN if the cell is missing or bad. */
double grid_real(struct grid *grid, int column, double low, double high);

/* A number, or NaN for whatever else a clinical table may hold. */
double grid_any_number(struct grid *grid, int column);

/* As grid_real, for a piece of the cell. */
double grid_real_in(struct grid *grid, int column, struct span piece, double low, double high);

/* Fails with a message that names the column and the value, which the format's words follow. */
void grid_fail(struct grid *grid, int column, const char *format, ...) PRINTF_LIKE(3, 4);

#endif
