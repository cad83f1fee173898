#include "io/reader.h"

/* The cohorts of the largest consortia have about 200,000 samples, and the most fragmented
 * assemblies in use have fewer contigs than this. */
enum { MAX_TRACKS = 10000000, MAX_CONTIGS = 1000000 };

#define WORD_BREAKS "_-. 0123456789"

static bool is_sound(const struct reader *reader)
{
    return reader->cursor.status == CLONAL_OK;
}

/* Adds an item to one of the dataset's arrays, and to the source's range of it. */
static inline void *append(struct reader *reader, void *array, size_t *count, size_t *capacity,
                           size_t size, struct range *range)
{
    if (!is_sound(reader) ||
        (*count == *capacity &&
         !cursor_check(&reader->cursor, memory_reserve(array, capacity, *count + 1, size))))
        return NULL;
    char *items;
    memcpy(&items, array, sizeof items);
    range->end = ++*count;
    return items + (*count - 1) * size;
}

static void check_name(struct reader *reader, struct span name)
{
    if (!span_is_utf8(name))
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                    "a name is not UTF-8 text: save the file as UTF-8");
}

int32_t reader_label(struct reader *reader, struct span name)
{
    struct names *labels = &reader->dataset->labels;
    const size_t known = labels->count;
    const int32_t label = name.length ? names_intern(labels, name.text, name.length) : BLANK;
    if (labels->count > known)
        check_name(reader, name);
    return cursor_check(&reader->cursor, label < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK) ? label
                                                                                      : BLANK;
}

int32_t reader_id(struct reader *reader, struct span name)
{
    struct buffer *ids = &reader->dataset->ids;
    if (name.length == 0)
        return BLANK;
    const struct span latest = {ids->bytes + reader->id, ids->size - (size_t)reader->id - 1};
    if (reader->id != BLANK && span_equals(latest, name))
        return reader->id;
    check_name(reader, name);
    if (ids->size + name.length >= INT32_MAX)
        cursor_fail(&reader->cursor, CLONAL_ERROR_LIMIT,
                    "the mutations' ids pass the limit of 2 GiB");
    char *room = is_sound(reader) ? buffer_room(ids, name.length + 1) : NULL;
    if (!cursor_check(&reader->cursor, room ? CLONAL_OK : CLONAL_ERROR_MEMORY))
        return BLANK;
    memcpy(room, name.text, name.length);
    room[name.length] = '\0';
    reader->id = (int32_t)ids->size;
    ids->size += name.length + 1;
    return reader->id;
}

int32_t reader_pair(struct reader *reader, struct span first, const char *between,
                    struct span second)
{
    struct buffer *text = &reader->scratch;
    text->size = 0;
    buffer_add(text, first.text, first.length);
    buffer_add_text(text, between);
    buffer_add(text, second.text, second.length);
    if (!cursor_check(&reader->cursor, buffer_status(text)))
        return BLANK;
    return reader_label(reader, (struct span){text->bytes, text->size});
}

/* A data frame with a gap in the column writes contig 17 as 17.0. */
static int32_t contig_label(struct reader *reader, struct span name)
{
    int64_t number;
    char text[TEXT_NUMBER_SIZE];
    const bool as_real = memchr(name.text, '.', name.length) || memchr(name.text, '+', name.length);
    if (as_real && text_to_integer(name.text, name.length, &number))
        name = (struct span){text, (size_t)(text_from_integer(text, number) - text)};
    return reader_label(reader, name);
}

int32_t reader_contig(struct reader *reader, struct span name)
{
    clonal_dataset *dataset = reader->dataset;
    if (name.length == 0)
        return UNKNOWN;
    if (span_equals(name, reader_text(reader, reader->contig)))
        return reader->spelling;
    if (span_is(name, "Total|Sum"))
        cursor_fail(&reader->cursor, CLONAL_ERROR_INPUT,
                    "'%.*s' is no contig: delete the row of sums", (int)name.length, name.text);
    const int32_t label = contig_label(reader, name);
    const size_t known = reader->contigs.count;
    const int32_t number = names_intern(&reader->contigs, &label, sizeof label);
    if (known == MAX_CONTIGS && reader->contigs.count > known)
        cursor_fail(&reader->cursor, CLONAL_ERROR_LIMIT, "the contigs pass the limit of %d",
                    MAX_CONTIGS);
    if (!cursor_check(&reader->cursor, number < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK))
        return UNKNOWN;
    if (reader->contigs.count > known) {
        int32_t *spelling =
            append(reader, &dataset->spellings, &dataset->spelling_count,
                   &dataset->spelling_capacity, sizeof *spelling, &reader->source.spellings);
        if (!spelling)
            return UNKNOWN;
        *spelling = label;
    }
    reader->contig = label;
    return reader->spelling = (int32_t)reader->source.spellings.first + number;
}

static bool has_word(const char *name, const char *words)
{
    for (const char *at = name; *at; at += strspn(at, WORD_BREAKS)) {
        const struct span word = {at, strcspn(at, WORD_BREAKS)};
        if (span_is(word, words))
            return true;
        at += word.length;
    }
    return false;
}

bool sounds_like_rna(const char *name)
{
    return has_word(name, "RNA|RNAseq");
}

/* Whether a name marks normal tissue: P1_normal, P1-N, or TCGA's sample codes 10 to 19. A pair, as
 * in T_vs_N, is its tumour unless it goes on as in T_vs_N.normal. */
static bool sounds_normal(const char *name)
{
    enum { TCGA_CODE = 13 };
    const size_t length = strlen(name);
    if (span_starts(span_of(name), "TCGA-") && length > TCGA_CODE + 1)
        return name[TCGA_CODE] == '1';
    if (strstr(name, PAIR_MARK))
        return strrchr(name, '.') && has_word(strrchr(name, '.'), "normal");
    const bool initial =
        length > 1 && name[length - 1] == 'N' && strchr(WORD_BREAKS, name[length - 2]);
    return (initial || has_word(name, "normal")) && !has_word(name, "tumor|tumour");
}

bool reader_is_normal(const struct reader *reader, const char *name)
{
    return *reader->settings->normal ? list_has(reader->settings->normal, name)
                                     : sounds_normal(name);
}

int32_t reader_track(struct reader *reader, int32_t tumour, int32_t sample)
{
    clonal_dataset *dataset = reader->dataset;
    const int32_t key[] = {tumour, sample};
    const size_t known = reader->tracks.count;
    const int32_t number = names_intern(&reader->tracks, key, sizeof key);
    if (dataset->track_count == MAX_TRACKS && reader->tracks.count > known)
        cursor_fail(&reader->cursor, CLONAL_ERROR_LIMIT, "the samples pass the limit of %d",
                    MAX_TRACKS);
    if (!cursor_check(&reader->cursor, number < 0 ? CLONAL_ERROR_MEMORY : CLONAL_OK))
        return UNKNOWN;
    if (reader->tracks.count > known) {
        struct track *track =
            append(reader, &dataset->tracks, &dataset->track_count, &dataset->track_capacity,
                   sizeof *track, &reader->source.tracks);
        if (!track)
            return UNKNOWN;
        *track = (struct track){.source = (int32_t)dataset->source_count,
                                .tumour = tumour,
                                .sample = sample,
                                .purity = NAN,
                                .ploidy = NAN,
                                .time = NAN};
    }
    return (int32_t)reader->source.tracks.first + number;
}

bool reader_has_room(struct reader *reader, size_t more)
{
    const int64_t limit = reader->settings->max_rows;
    if (reader->dataset->row_count + reader->dataset->segment_count + more > (size_t)limit)
        cursor_fail(&reader->cursor, CLONAL_ERROR_LIMIT,
                    "the rows pass the limit of %lld, which the setting 'max-rows' can raise",
                    (long long)limit);
    return is_sound(reader);
}

void reader_add_row(struct reader *reader, const struct row *row)
{
    clonal_dataset *dataset = reader->dataset;
    reader_has_room(reader, 1);
    struct row *room = append(reader, &dataset->rows, &dataset->row_count, &dataset->row_capacity,
                              sizeof *row, &reader->source.rows);
    if (room)
        *room = *row;
    reader->somatic_rows += row->kind == SITE_SOMATIC;
}

void reader_add_segment(struct reader *reader, const struct segment *segment)
{
    clonal_dataset *dataset = reader->dataset;
    reader_has_room(reader, 1);
    struct segment *room =
        append(reader, &dataset->segments, &dataset->segment_count, &dataset->segment_capacity,
               sizeof *segment, &reader->source.segments);
    if (room)
        *room = *segment;
}

void reader_set_gene(struct reader *reader, struct span gene, bool silent, struct row *row)
{
    row->silent = silent && reader->settings->effects == EFFECTS_NON_SILENT;
    row->gene = row->silent ? BLANK : reader_label(reader, gene);
}

void row_orient(struct row *row)
{
    if (hash_bytes(0, &row->pos, sizeof row->pos) & 1) {
        const int32_t ref = row->reading.ref;
        row->reading.ref = row->reading.alt;
        row->reading.alt = ref;
    }
}

void reader_set_fraction(struct reader *reader, double cell_fraction, struct row *row)
{
    const int32_t depth = (int32_t)reader->settings->nominal_depth;
    row->reading.alt = (int32_t)lround(depth * fmin(fmax(cell_fraction, 0), 1) / 2);
    row->reading.ref = depth - row->reading.alt;
    row->reading.normal_cn = 2; /* Also on a man's X, as the fraction has allowed for that. */
    if (row->track != UNKNOWN)
        reader->dataset->tracks[row->track].purity = 1;
    if (reader->source.rows.first == reader->source.rows.end)
        reader_note(reader, "nominal_depth", "cell fractions became counts at a depth of %d",
                    depth);
}
