/* The values in a grid's current row. A table's numbers cross as numbers. */
#include "io/digits.h"
#include "io/grid.h"

#include <math.h>

enum { SHOWN_LENGTH = 60, LONGEST_NUMBER = 64 };

/* The cell as a number, if the grid is a table that holds it as one. */
static bool take_number(const struct grid *grid, int column, double *value)
{
    if (!grid->table || grid->table->columns[column].type == CLONAL_TYPE_TEXT)
        return false;
    const struct column *cells = &grid->table->columns[column];
    const size_t row = grid->cursor->line - 1;
    if (cells->type == CLONAL_TYPE_REAL)
        *value = cells->reals[row];
    else
        *value = cells->integers[row] == TABLE_MISSING ? NAN : (double)cells->integers[row];
    return true;
}

static struct span table_text(struct grid *grid, int column)
{
    const struct column *cells = &grid->table->columns[column];
    double value;
    if (!take_number(grid, column, &value)) {
        const int32_t code = cells->codes[grid->cursor->line - 1];
        return code < 0 ? span_of("")
                        : (struct span){names_text(&cells->levels, code),
                                        names_length(&cells->levels, code)};
    }
    const char *end = cells->type == CLONAL_TYPE_INTEGER && !isnan(value)
                          ? text_from_integer(grid->number, cells->integers[grid->cursor->line - 1])
                          : text_from_real(grid->number, value);
    return (struct span){grid->number, (size_t)(end - grid->number)};
}

/* False for a table, which has no line. */
static inline bool is_in_line(const struct grid *grid, int column)
{
    return (size_t)column + grid->row_names < grid->row.count;
}

static inline struct span cell_in_line(const struct grid *grid, int column)
{
    return fields_at(&grid->row, (size_t)column + grid->row_names);
}

static inline struct span raw_text(struct grid *grid, int column)
{
    if (is_in_line(grid, column))
        return cell_in_line(grid, column);
    return grid->table ? table_text(grid, column) : span_of("");
}

struct span grid_text(struct grid *grid, int column)
{
    if (column == ABSENT)
        return span_of("");
    struct span text = span_trim(raw_text(grid, column));
    if (span_equals(text, span_of("NA")) || span_equals(text, span_of(".")))
        text.length = 0;
    return text;
}

void grid_fail(struct grid *grid, int column, const char *format, ...)
{
    char problem[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const struct span name = grid_column_name(grid, column), value = raw_text(grid, column);
    cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "column '%.*s': '%.*s' %s", (int)name.length,
                name.text, value.length < SHOWN_LENGTH ? (int)value.length : SHOWN_LENGTH,
                value.text, problem);
}

/* As R, pandas, spreadsheets and databases write it. */
static bool is_missing_number(struct span text)
{
    return text.length == 0 || span_equals(text, span_of(".")) || span_equals(text, span_of("-")) ||
           span_is(text, "NA|NaN|null|None");
}

static bool parse_decimal_comma(struct span text, double *value)
{
    char copy[LONGEST_NUMBER];
    const char *comma = memchr(text.text, ',', text.length);
    if (!comma || text.length > sizeof copy)
        return false;
    memcpy(copy, text.text, text.length);
    copy[comma - text.text] = '.';
    return text_to_real(copy, text.length, value);
}

/* NaN if the text is missing, or bad. */
static double parse(struct grid *grid, int column, struct span text, bool decimal_comma)
{
    double value;
    text = span_trim(text);
    if (text_to_real(text.text, text.length, &value) ||
        (decimal_comma && parse_decimal_comma(text, &value)))
        return value;
    if (span_is(text, "Inf|Infinity"))
        return *text.text == '-' ? -INFINITY : INFINITY;
    if (!is_missing_number(text))
        grid_fail(grid, column, "is not a plain number");
    return NAN;
}

static double check_range(struct grid *grid, int column, double value, double low, double high)
{
    if (!(value < low || value > high))
        return value;
    grid_fail(grid, column, "is not between %.10g and %.10g", low, high);
    return NAN;
}

double grid_real_in(struct grid *grid, int column, struct span piece, double low, double high)
{
    return check_range(grid, column, parse(grid, column, piece, true), low, high);
}

/* This and any_count stay out of line, so that the quick cases need no stack frame. */
__attribute__((noinline)) static double any_real(struct grid *grid, int column, double low,
                                                 double high)
{
    double value;
    return take_number(grid, column, &value)
               ? check_range(grid, column, value, low, high)
               : grid_real_in(grid, column, raw_text(grid, column), low, high);
}

double grid_real(struct grid *grid, int column, double low, double high)
{
    if (column == ABSENT)
        return NAN;
    const double value =
        is_in_line(grid, column) ? digits_decimal(cell_in_line(grid, column)) : NAN;
    return value >= low && value <= high ? value : any_real(grid, column, low, high);
}

/* Beside semicolons a comma marks decimals, so 1.000 may be a thousand; elsewhere 1,000 may be. */
static double parse_count(struct grid *grid, int column)
{
    const struct span text = raw_text(grid, column);
    const bool continental = grid->delimiter == ';';
    if (continental && text.length >= 5 && text.length <= 7 && text.text[text.length - 4] == '.')
        grid_fail(grid, column, "may have a thousands separator: write whole numbers without one");
    return parse(grid, column, text, continental);
}

__attribute__((noinline)) static int64_t any_count(struct grid *grid, int column, int64_t high)
{
    double value;
    if (!take_number(grid, column, &value))
        value = parse_count(grid, column);
    if (isnan(check_range(grid, column, value, 0, (double)high)))
        return -1;
    const int64_t count = (int64_t)value;
    if ((double)count == value)
        return count;
    grid_fail(grid, column, "is not a whole number");
    return -1;
}

int64_t grid_count(struct grid *grid, int column, int64_t high)
{
    if (column == ABSENT)
        return -1;
    const int64_t count = is_in_line(grid, column) ? digits_whole(cell_in_line(grid, column)) : -1;
    return count >= 0 && count <= high ? count : any_count(grid, column, high);
}
