/* The header and the rows of a grid; cells.c reads the values. */
#include "io/grid.h"

#include "base/memory.h"

#include <stdlib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* A spreadsheet's comment may run over a few lines; past this many, a quote has gone astray. */
enum { MAX_CELL_LINES = 100 };

/* A wider line is no header. A pileup of the most samples has about 4,000 columns. */
enum { MAX_COLUMNS = 1 << 13 };

/* A bit for each of LINE_PADDING bytes that equals `c`. */
static inline uint64_t match_bytes(const char *text, char c)
{
    uint64_t bits = 0;
#ifdef __SSE2__
#pragma GCC unroll 4
    for (int at = 0; at < LINE_PADDING; at += (int)sizeof(__m128i)) {
        const __m128i bytes = _mm_loadu_si128((const __m128i *)(text + at));
        bits |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(c))) << at;
    }
#elif defined(__aarch64__)
    const uint8x8_t places = vcreate_u8(UINT64_C(0x8040201008040201));
    for (int at = 0; at < LINE_PADDING; at += (int)sizeof places) {
        const uint8x8_t equal = vceq_u8(vld1_u8((const uint8_t *)text + at), vdup_n_u8((uint8_t)c));
        bits |= (uint64_t)vaddv_u8(vand_u8(equal, places)) << at;
    }
#else
    for (int at = 0; at < LINE_PADDING; at++)
        bits |= (uint64_t)(text[at] == c) << at;
#endif
    return bits;
}

/* Gives up on a line that has a quote. */
static bool split_plain(struct fields *fields, struct span line, char delimiter)
{
    int32_t *edge = fields->edges + 1;
    for (size_t at = 0; at < line.length; at += LINE_PADDING) {
        const size_t left = line.length - at;
        const uint64_t inside = left < LINE_PADDING ? (UINT64_C(1) << left) - 1 : UINT64_MAX;
        if (match_bytes(line.text + at, '"') & inside)
            return false;
        for (uint64_t bits = match_bytes(line.text + at, delimiter) & inside; bits;
             bits &= bits - 1)
            *edge++ = (int32_t)at + __builtin_ctzll(bits);
    }
    *edge = (int32_t)line.length;
    fields->count = (size_t)(edge - fields->edges);
    return true;
}

/* Reads quotes as RFC 4180 does, and says whether all were closed. With `out`, which may be the
 * line itself, it also writes the cells there without them. */
static bool split_quoted(struct fields *fields, struct span line, char delimiter, char *out)
{
    bool quoted = false, at_start = true;
    int32_t size = 0;
    fields->count = 0;
    for (size_t at = 0; at < line.length; at++) {
        const char c = line.text[at];
        if (c == '"' && quoted && at + 1 < line.length && line.text[at + 1] == '"') {
            at++;
        } else if (c == '"' && (quoted || at_start)) {
            quoted = !quoted;
            at_start = false;
            continue;
        }
        if (c == delimiter && !quoted)
            fields->edges[++fields->count] = size;
        at_start = !quoted && (c == delimiter || (at_start && c == ' '));
        if (out)
            out[size] = c;
        size++;
    }
    fields->edges[++fields->count] = size;
    return !quoted;
}

/* Splits a line in place; false if it ends inside quotes, or memory ran out. */
static bool split(struct grid *grid, struct fields *fields, struct span line)
{
    if (fields->capacity < line.length + 2 &&
        !cursor_check(grid->cursor, memory_reserve(&fields->edges, &fields->capacity,
                                                   line.length + 2, sizeof *fields->edges)))
        return false;
    fields->text = line.text;
    fields->edges[0] = -1;
    return split_plain(fields, line, grid->delimiter) ||
           (split_quoted(fields, line, grid->delimiter, NULL) &&
            split_quoted(fields, line, grid->delimiter, (char *)line.text));
}

static bool hash_columns(struct grid *grid)
{
    if (grid->column_count > MAX_COLUMNS ||
        !cursor_check(grid->cursor, memory_reserve(&grid->columns, &grid->column_capacity,
                                                   grid->column_count, sizeof *grid->columns)))
        return false;
    for (size_t column = 0; column < grid->column_count; column++)
        grid->columns[column] =
            (struct grid_column){.hash = span_letters_hash(grid_column_name(grid, (int)column))};
    return true;
}

bool grid_try_table(struct grid *grid)
{
    grid->column_count = grid->table->column_count;
    return hash_columns(grid);
}

bool grid_try_header(struct grid *grid, struct span line, char delimiter)
{
    /* One copy stays whole, to know the header again; the other is split. */
    struct buffer *text = &grid->header_text;
    text->size = 0;
    buffer_add(text, line.text, line.length);
    buffer_add(text, line.text, line.length);
    buffer_add(text, (char[LINE_PADDING]){0}, LINE_PADDING);
    if (!cursor_check(grid->cursor, buffer_status(text)))
        return false;
    grid->header_line = (struct span){text->bytes, line.length};
    grid->delimiter = delimiter;
    if (!split(grid, &grid->header, (struct span){text->bytes + line.length, line.length}))
        return false;
    grid->column_count = grid->header.count;
    while (grid->column_count > 0 &&
           grid_column_name(grid, (int)grid->column_count - 1).length == 0)
        grid->column_count--;
    return hash_columns(grid);
}

void grid_release(struct grid *grid)
{
    buffer_release(&grid->header_text);
    free(grid->columns);
    free(grid->header.edges);
    free(grid->row.edges);
}

struct span grid_column_name(const struct grid *grid, int column)
{
    return span_trim(grid->table ? span_of(grid->table->columns[column].name)
                                 : fields_at(&grid->header, (size_t)column));
}

static int find_pattern(const struct grid *grid, struct span pattern)
{
    for (int column = 0; column < (int)grid->column_count; column++)
        if (span_stem(grid_column_name(grid, column), pattern).length > 0)
            return column;
    return ABSENT;
}

static int find_from(const struct grid *grid, struct span name, int first)
{
    const uint32_t hash = span_letters_hash(name);
    for (int column = first; column < (int)grid->column_count; column++)
        if (grid->columns[column].hash == hash && span_alike(grid_column_name(grid, column), name))
            return column;
    return ABSENT;
}

int grid_find(const struct grid *grid, const char *names)
{
    int column = ABSENT;
    for (struct span rest = span_of(names ? names : ""); column == ABSENT && rest.length > 0;) {
        const struct span name = span_cut(&rest, '|');
        column = memchr(name.text, '*', name.length) ? find_pattern(grid, name)
                                                     : find_from(grid, name, 0);
    }
    return column;
}

int grid_column(struct grid *grid, const char *names)
{
    return grid_use(grid, grid_find(grid, names));
}

int grid_use(struct grid *grid, int column)
{
    if (column == ABSENT)
        return ABSENT;
    const struct span name = grid_column_name(grid, column);
    if (find_from(grid, name, column + 1) != ABSENT)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "two columns are named '%.*s'",
                    (int)name.length, name.text);
    if ((size_t)column >= grid->required)
        grid->required = (size_t)column + 1;
    return column;
}

int grid_require(struct grid *grid, const char *names)
{
    const int column = grid_column(grid, names);
    if (column == ABSENT)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "the header has no column '%.*s'",
                    (int)strcspn(names, "|"), names);
    return column;
}

/* Whether the row's cells from this one on hold nothing. */
static bool is_blank_from(const struct grid *grid, size_t first)
{
    for (size_t i = first; i < grid->row.count; i++)
        if (span_trim(fields_at(&grid->row, i)).length > 0)
            return false;
    return true;
}

/* A line that starts with # is data only if it has every cell, as when a name starts with it. */
static bool is_comment(const struct grid *grid, struct span line)
{
    if (line.length == 0 || *line.text != '#')
        return false;
    size_t cells = 1;
    for (size_t at = 0; at < line.length; at++)
        cells += line.text[at] == grid->delimiter;
    return cells < grid->column_count || line.text[1] == ' ' || line.text[1] == '#';
}

static bool check_width(struct grid *grid)
{
    const size_t count = grid->row.count;
    if (!grid->started)
        grid->row_names = count == grid->header.count + 1 && !is_blank_from(grid, count - 1);
    grid->started = true;
    const size_t wanted = grid->column_count + grid->row_names;
    const bool may_stop = grid->delimiter == '\t' && !grid->stream->cut_short &&
                          count >= grid->required + grid->row_names && !grid->row_names;
    if (count == wanted || (count < wanted ? may_stop : is_blank_from(grid, wanted)))
        return true;
    cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "%zu cells where the header has %zu%s", count,
                wanted, count < wanted && grid->stream->cut_short ? "; the file is truncated" : "");
    return false;
}

/* Splits a row, taking in more lines while a quote is open. */
static bool split_row(struct grid *grid, struct span line)
{
    const uint32_t first = grid->cursor->line;
    while (!split(grid, &grid->row, line))
        if (grid->cursor->line - first == MAX_CELL_LINES || !stream_extend(grid->stream, &line)) {
            grid->cursor->line = first;
            cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "a quote is not closed");
            return false;
        }
    return true;
}

static void check_doubts(struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct grid_column *column = &grid->columns[i];
        const bool point_groups = grid->has_decimal_comma && grid->delimiter != ';';
        const uint32_t line =
            column->has_no_decimals || (point_groups && column->three_decimals_line > 0)
                ? column->three_decimals_line
                : column->thousands_line;
        if (line == 0)
            continue;
        const struct span name = grid_column_name(grid, (int)i);
        grid->cursor->line = line;
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                    "column '%.*s': the last three zeros may be decimals or thousands: write whole "
                    "numbers with no separator",
                    (int)name.length, name.text);
    }
}

static bool next_line(struct grid *grid)
{
    struct span line;
    while (stream_line(grid->stream, &line)) {
        /* The header comes again where files were joined end to end. */
        if (is_comment(grid, line) || span_equals(line, grid->header_line))
            continue;
        if (!split_row(grid, line))
            return false;
        if (!is_blank_from(grid, 0))
            return check_width(grid);
    }
    check_doubts(grid);
    return false;
}

bool grid_next(struct grid *grid)
{
    if (grid->cursor->status != CLONAL_OK)
        return false;
    if (!grid->table)
        return next_line(grid);
    if (grid->cursor->line == grid->table->row_count)
        return false;
    grid->cursor->line++;
    return true;
}
