/* A table's header says what format it is. */
#include "io/callers.h"

/* Lines that may stand above a header, apart from GATK's SAM header, which has thousands. */
enum { MAX_TITLE_LINES = 100, MAX_COMMENT_LINES = 10000 };

static const struct format *const FAMILIES[] = {fit_formats,    maf_formats,    revolver_formats,
                                                ssm_formats,    pileup_formats, hatchet_formats,
                                                caller_formats, tree_formats};

/* The format that a header comes nearest to, for the message if it is none of them. */
struct near_miss {
    const struct format *format;
    const char *lacking;
    size_t found, lacked;
    uint32_t line;
};

/* A header that lacks one of the few columns which mark a caller's format was not meant as that. */
static bool is_general(const struct format *format)
{
    return !format->dialect || span_is(span_of(format->name), "counts|seg|PhyloWGS|Pairtree");
}

static bool matches(const struct grid *grid, const struct format *format, struct near_miss *nearest)
{
    struct near_miss miss = {format, NULL, 0, 0, grid->cursor->line};
    for (size_t i = 0; i < MAX_SIGNATURE && format->signature[i] && miss.lacked < 2; i++)
        if (grid_find(grid, format->signature[i]) != ABSENT)
            miss.found++;
        else if (miss.lacked++ == 0)
            miss.lacking = format->signature[i];
    /* Of equals, the later format is the more general. */
    if (miss.lacked == 1 && miss.found > 0 && miss.found >= nearest->found && is_general(format))
        *nearest = miss;
    return miss.lacked == 0;
}

/* A clinical table needs only a name, which a table of sites with a misnamed column has too. */
static bool is_about_sites(const struct grid *grid)
{
    return grid_find(grid, "mutation_id|CCF|" COLUMN_GENE "|" COLUMN_CONTIG "|" COLUMN_REF
                           "|" COLUMN_ALT) != ABSENT;
}

static bool is_about_samples(const struct format *format)
{
    return format->role >= ROLE_PURITY;
}

static const struct format *match(const struct grid *grid, struct near_miss *nearest)
{
    const bool about_sites = is_about_sites(grid);
    for (size_t family = 0; family < COUNT_OF(FAMILIES); family++)
        for (const struct format *format = FAMILIES[family]; format->name; format++)
            if (!(is_about_samples(format) && about_sites) && matches(grid, format, nearest))
                return format;
    return has_ascat_values(grid) ? &ascat_values_format : NULL;
}

static const struct format *match_line(struct grid *grid, struct span line,
                                       struct near_miss *nearest)
{
    /* A header may start with #, but "# a, b" is a sentence. */
    const char *delimiters = span_starts(line, "# ") ? "\t" : "\t,;";
    for (const char *delimiter = delimiters; *delimiter; delimiter++)
        if (memchr(line.text, *delimiter, line.length) && grid_try_header(grid, line, *delimiter)) {
            const struct format *format = match(grid, nearest);
            if (format)
                return format;
        }
    return NULL;
}

/* The value that follows a tag in a line, which a spreadsheet may have quoted. */
static void read_sample_name(struct reader *reader, struct span line, const char *tag)
{
    const char *found = memmem(line.text, line.length, tag, strlen(tag));
    if (!found)
        return;
    struct span name = {found + strlen(tag),
                        (size_t)(line.text + line.length - found) - strlen(tag)};
    for (const char *end = "\t\",;"; *end; end++)
        name = span_cut(&name, *end);
    reader->sample = reader_label(reader, span_trim(name));
}

/* GATK names the sample above its tables, in a SAM header or a line of metadata. */
static bool read_gatk_line(struct reader *reader, struct span line)
{
    if (span_starts(line, "\""))
        span_cut(&line, '"');
    if (span_starts(line, "@RG"))
        read_sample_name(reader, line, "SM:");
    if (span_starts(line, "#<METADATA>"))
        read_sample_name(reader, line, "SAMPLE=");
    return span_starts(line, "@");
}

/* A title such as "Sample, P1" passes for a clinical table's header, unless a better one follows.
 */
static bool has_better_header(struct grid *grid)
{
    struct near_miss unused = {0};
    struct span rest = stream_peek(grid->stream);
    for (size_t i = 0; i < MAX_TITLE_LINES && rest.text; i++) {
        const struct format *format =
            match_line(grid, span_cut(&rest, grid->stream->line_end), &unused);
        if (format && !is_about_samples(format))
            return true;
    }
    return false;
}

static const struct format *find_header(struct reader *reader, struct grid *grid,
                                        struct near_miss *nearest)
{
    struct span line;
    size_t titles = 0, comments = 0;
    if (has_parameters(grid->stream) && !has_better_header(grid))
        return &parameters_format;
    while (titles <= MAX_TITLE_LINES && comments <= MAX_COMMENT_LINES &&
           stream_line(grid->stream, &line)) {
        if (read_gatk_line(reader, line))
            continue;
        const struct format *format = match_line(grid, line, nearest);
        if (format && is_about_samples(format))
            format = has_better_header(grid) ? NULL : match_line(grid, line, nearest);
        if (format)
            return format;
        if (line.length == 0 || *line.text == '#')
            comments++;
        else
            titles++;
    }
    return NULL;
}

const struct format *detect_format(struct reader *reader, struct grid *grid)
{
    struct near_miss nearest = {0};
    const struct format *format = !grid->table           ? find_header(reader, grid, &nearest)
                                  : grid_try_table(grid) ? match(grid, &nearest)
                                                         : NULL;
    if (format)
        return format;
    const bool empty = !grid->table && grid->cursor->line == 0;
    grid->cursor->line = nearest.line;
    if (nearest.format)
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT,
                    "the header is of no known format; the nearest (%s) needs a column '%.*s'",
                    nearest.format->name, (int)strcspn(nearest.lacking, "|"), nearest.lacking);
    else
        cursor_fail(grid->cursor, CLONAL_ERROR_INPUT, "%s",
                    empty ? "the file is empty"
                          : "no header of a known format: a table of counts needs the columns "
                            "ref_counts and alt_counts, between tabs, commas or semicolons");
    return NULL;
}
