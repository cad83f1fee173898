/* The values in a grid's current row. A table's numbers cross as numbers. */
#include "base/memory.h"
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
    const char *comma = text.length > 0 ? memchr(text.text, ',', text.length) : NULL;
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
    if (text_to_real(text.text, text.length, &value))
        return value;
    if (decimal_comma && parse_decimal_comma(text, &value)) {
        grid->has_decimal_comma = true;
        return value;
    }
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

double grid_any_number(struct grid *grid, int column)
{
    double value;
    const struct span text = grid_text(grid, column);
    const bool found = text.length > 0 && (take_number(grid, column, &value) ||
                                           text_to_real(text.text, text.length, &value) ||
                                           parse_decimal_comma(text, &value));
    return found && isfinite(value) ? value : NAN;
}

/* Digits in threes between equal marks, as in 1,234,567. Returns how many marks, or 0. */
static size_t parse_groups(struct span text, struct span *mark, double *value)
{
    static const char *const marks[] = {",",           ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF",
                                        "\xE2\x80\x99"};
    size_t at = 0, groups = 0;
    for (*value = 0; at < text.length && at < 3 && is_digit(text.text[at]); at++)
        *value = 10 * *value + (text.text[at] - '0');
    *mark = span_of("");
    for (size_t i = 0; at > 0 && *text.text != '0' && i < COUNT_OF(marks); i++)
        if (span_starts((struct span){text.text + at, text.length - at}, marks[i]))
            *mark = span_of(marks[i]);
    for (; mark->length > 0 && at + mark->length + 3 <= text.length; groups++) {
        if (memcmp(text.text + at, mark->text, mark->length) != 0)
            return 0;
        at += mark->length;
        for (const size_t end = at + 3; at < end; at++) {
            if (!is_digit(text.text[at]))
                return 0;
            *value = 10 * *value + (text.text[at] - '0');
        }
    }
    return at == text.length ? groups : 0;
}

/* Beside semicolons a comma marks decimals, and elsewhere a point. The other of the two marks
 * thousands in 1,234, which is no whole number otherwise, but may not in 1,000. */
static double parse_count(struct grid *grid, int column)
{
    const struct span text = span_trim(raw_text(grid, column));
    const bool continental = grid->delimiter == ';';
    struct span mark;
    double value;
    const size_t groups = parse_groups(text, &mark, &value);
    struct grid_column *seen = &grid->columns[column];
    const bool decimal = groups == 1 && *mark.text == (continental ? ',' : '.');
    if (decimal && !grid->table && seen->three_decimals_line == 0)
        seen->three_decimals_line = grid->cursor->line;
    if (groups == 0 || decimal)
        return parse(grid, column, text, continental);
    const bool doubtful = groups == 1 && strchr(",.", *mark.text) && fmod(value, 1000) == 0;
    if (doubtful && grid->table)
        return parse(grid, column, text, false);
    if (doubtful && seen->thousands_line == 0)
        seen->thousands_line = grid->cursor->line;
    seen->has_no_decimals |= !doubtful;
    return value;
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
    if (count < 0 || count > high)
        return any_count(grid, column, high);
    grid->columns[column].has_no_decimals = true;
    return count;
}
