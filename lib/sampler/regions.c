#include "sampler/regions.h"

#include "base/names.h"
#include "base/text.h"
#include "io/stream.h"

#include <stdlib.h>

/* More than a genome has genes. */
enum { MOST_REGIONS = 200000 };

struct bed {
    struct cursor cursor;
    const struct study *study;
    struct pool *pool;
    struct names contigs, keys; /* A key is a region's contig and name. */
    struct buffer key;
    struct region *region;
    size_t capacity, placed;
};

static void list_contigs(struct bed *bed)
{
    for (size_t i = 0; i < bed->study->contig_count; i++) {
        const char *name = bed->study->contigs[i].plain;
        if (names_intern(&bed->contigs, name, strlen(name)) < 0)
            cursor_check(&bed->cursor, CLONAL_ERROR_MEMORY);
    }
}

static void add_region(struct bed *bed, struct span contig, struct span name, struct region region)
{
    const size_t known = bed->keys.count;
    bed->key.size = 0;
    buffer_printf(&bed->key, "%.*s\t%.*s", (int)contig.length, contig.text, (int)name.length,
                  name.text);
    const int32_t number =
        bed->key.failed ? -1 : names_intern(&bed->keys, bed->key.bytes, bed->key.size);
    if (!cursor_check(&bed->cursor, number < 0 ? CLONAL_ERROR_MEMORY
                                               : memory_reserve(&bed->region, &bed->capacity,
                                                                bed->keys.count, sizeof region)))
        return;
    struct region *kept = &bed->region[number];
    if ((size_t)number == known) {
        *kept = region;
        kept->name = pool_copy_text(bed->pool, bed->key.bytes + contig.length + 1);
        kept->contig = names_find(&bed->contigs, contig.text, contig.length);
        bed->placed += kept->contig != UNKNOWN;
    }
    kept->start = region.start < kept->start ? region.start : kept->start;
    kept->end = region.end > kept->end ? region.end : kept->end;
    if (bed->keys.count > MOST_REGIONS)
        cursor_fail(&bed->cursor, CLONAL_ERROR_LIMIT, "the regions pass the limit of %d",
                    MOST_REGIONS);
}

/* A first line whose start is no number is a header. */
static void read_line(struct bed *bed, struct span line)
{
    const char delimiter = memchr(line.text, '\t', line.length)  ? '\t'
                           : memchr(line.text, ',', line.length) ? ','
                                                                 : ' ';
    struct span cells[4] = {{"", 0}, {"", 0}, {"", 0}, {"", 0}};
    for (size_t i = 0; i < COUNT_OF(cells) && line.text;
         i += cells[i].length > 0 || delimiter != ' ')
        cells[i] = span_trim(span_cut(&line, delimiter));
    struct region region = {0};
    const bool numbers = text_to_integer(cells[1].text, cells[1].length, &region.start) &&
                         text_to_integer(cells[2].text, cells[2].length, &region.end);
    if (!numbers && bed->cursor.line == 1)
        return;
    if (!numbers || region.start < 0 || region.end < region.start || region.end > UINT32_MAX ||
        cells[3].length == 0 || !span_is_utf8(cells[3])) {
        cursor_fail(&bed->cursor, CLONAL_ERROR_INPUT,
                    "a region needs a contig, a start, a later end and a name");
        return;
    }
    region.start += region.start < region.end;
    char contig[ERROR_MESSAGE_SIZE];
    text_format(contig, sizeof contig, "%.*s", (int)cells[0].length, cells[0].text);
    add_region(bed, span_of(contig_plain_name(contig)), cells[3], region);
}

static void read_lines(struct bed *bed, struct stream *stream)
{
    for (struct span line; bed->cursor.status == CLONAL_OK && stream_line(stream, &line);) {
        line = span_trim(line);
        if (line.length > 0 && !span_starts(line, "#") && !span_starts(line, "track") &&
            !span_starts(line, "browser"))
            read_line(bed, line);
    }
    bed->cursor.line = 0;
    if (bed->placed == 0)
        cursor_fail(&bed->cursor, CLONAL_ERROR_INPUT, "no region lies on a contig of the input");
}

clonal_status regions_read(struct regions *regions, const char *path, const struct study *study,
                           struct pool *pool)
{
    if (!*path)
        return CLONAL_OK;
    struct bed bed = {.cursor = {path, "line", 0, CLONAL_OK}, .study = study, .pool = pool};
    struct stream stream = {0};
    list_contigs(&bed);
    if (bed.cursor.status == CLONAL_OK && stream_open(&stream, &bed.cursor, path))
        read_lines(&bed, &stream);
    stream_close(&stream);
    if (bed.cursor.status == CLONAL_OK) {
        regions->region = pool_copy(pool, bed.region, bed.keys.count, sizeof *bed.region);
        regions->count = regions->region ? bed.keys.count : 0;
    }
    names_release(&bed.contigs);
    names_release(&bed.keys);
    buffer_release(&bed.key);
    free(bed.region);
    return bed.cursor.status == CLONAL_OK ? pool_status(pool) : bed.cursor.status;
}
