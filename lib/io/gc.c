#include "io/gc.h"

/* A percentage is above this, and a share is not. */
#define HIGHEST_SHARE 1.0

/* Tools write -1 or 0 where the reference has no bases. Each sample's row repeats the value. */
static void add_gc(struct reader *reader, struct gc_stretch stretch, double value)
{
    clonal_dataset *dataset = reader->dataset;
    const struct gc_stretch *last = dataset->gc_count ? &dataset->gc[dataset->gc_count - 1] : NULL;
    stretch.gc = (float)(value > HIGHEST_SHARE ? value / 100 : value);
    if (!(value > 0) || stretch.spelling == UNKNOWN ||
        (last && last->spelling == stretch.spelling && last->start == stretch.start))
        return;
    if (reader_has_room(reader, dataset->gc_count + 1) &&
        cursor_check(&reader->cursor, memory_reserve(&dataset->gc, &dataset->gc_capacity,
                                                     dataset->gc_count + 1, sizeof stretch)))
        dataset->gc[dataset->gc_count++] = stretch;
}

void read_gc(struct reader *reader, struct grid *grid, int column, struct gc_stretch where)
{
    if (column != ABSENT)
        add_gc(reader, where, grid_real(grid, column, -1, 100));
}

bool is_wig(struct span head)
{
    return span_starts(head, "fixedStep") || span_starts(head, "variableStep") ||
           span_starts(head, "track type=wiggle_0");
}

/* Where the next value lies. A step of 0 means that each line gives its own position. */
struct wig {
    int32_t spelling;
    double start, step, span;
};

static struct span next_word(struct span *rest)
{
    size_t length = 0;
    while (length < rest->length && rest->text[length] != ' ' && rest->text[length] != '\t')
        length++;
    const struct span word = {rest->text, length};
    *rest = span_trim((struct span){rest->text + length, rest->length - length});
    return word;
}

/* NaN if the word is no number. */
static double number_in(struct span word)
{
    double value;
    return text_to_real(word.text, word.length, &value) ? value : NAN;
}

static struct wig read_declaration(struct reader *reader, struct span line)
{
    const bool fixed = span_starts(next_word(&line), "fixedStep");
    struct wig wig = {UNKNOWN, 1, fixed, 0};
    while (line.length > 0) {
        struct span value = next_word(&line);
        const struct span key = span_cut(&value, '=');
        if (!value.text)
            continue;
        if (span_is(key, "chrom"))
            wig.spelling = reader_contig(reader, value);
        else if (span_is(key, "start|step|span"))
            *(span_is(key, "start")  ? &wig.start
              : span_is(key, "step") ? &wig.step
                                     : &wig.span) = number_in(value);
    }
    wig.span = wig.span == 0 ? fmax(wig.step, 1) : wig.span;
    return wig;
}

static void read_value(struct reader *reader, struct wig *wig, struct span line)
{
    if (wig->step == 0)
        wig->start = number_in(next_word(&line));
    const double value = span_is(line, "NA|NaN") ? 0 : number_in(line);
    const double end = wig->start + wig->span - 1;
    if (wig->spelling == UNKNOWN || !(wig->start >= 0 && end >= wig->start && end <= UINT32_MAX))
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                    "a value of a wig file needs a chrom, a start and a span");
    else if (!(value >= -1 && value <= 100))
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                    "'%.*s' is no GC content, and a wig file can give nothing else",
                    (int)fmin((double)line.length, 40), line.text);
    else
        add_gc(reader, (struct gc_stretch){wig->spelling, (uint32_t)wig->start, (uint32_t)end, 0},
               value);
    wig->start += wig->step;
    reader->source.read++;
    reader_set_aside(reader, value > 0 ? FATE_USED : FATE_NO_VALUE);
}

void read_wig(struct reader *reader, struct stream *stream)
{
    reader->source.format = "GC content (wig)";
    reader->source.role = ROLE_DESCRIPTION;
    struct wig wig = {UNKNOWN, 1, 1, 1};
    for (struct span line; reader->cursor.status == CLONAL_OK && stream_line(stream, &line);) {
        line = span_trim(line);
        if (span_starts(line, "fixedStep") || span_starts(line, "variableStep"))
            wig = read_declaration(reader, line);
        else if (line.length > 0 && !span_starts(line, "track") && !span_starts(line, "#"))
            read_value(reader, &wig, line);
    }
}
