#include "io/stream.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

enum {
    CHUNK_SIZE = 1 << 16,   /* Stays in cache between reading and parsing. */
    MAX_LINE_SIZE = 1 << 24 /* A VCF record of a thousand samples takes under 100 kB. */
};

void cursor_fail(struct cursor *cursor, clonal_status status, const char *format, ...)
{
    if (cursor->status != CLONAL_OK)
        return;
    char message[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    cursor->status = cursor->line == 0 ? error_raise(status, "%s: %s", cursor->name, message)
                                       : error_raise(status, "%s, %s %u: %s", cursor->name,
                                                     cursor->unit, cursor->line, message);
}

/* Drops the lines before the current one, and reads on. */
static bool refill(struct stream *stream)
{
    if (stream->start > 0)
        memmove(stream->bytes, stream->bytes + stream->start, stream->size - stream->start);
    stream->size -= stream->start;
    stream->next -= stream->start;
    stream->start = 0;
    if (!cursor_check(stream->cursor, memory_reserve(&stream->bytes, &stream->capacity,
                                                     stream->size + CHUNK_SIZE + LINE_PADDING, 1)))
        return false;
    const size_t count = input_read(&stream->input, stream->bytes + stream->size, CHUNK_SIZE);
    if (stream->cursor->status != CLONAL_OK)
        return false;
    stream->ended = count < CHUNK_SIZE;
    stream->has_nul |= memchr(stream->bytes + stream->size, 0, count) != NULL;
    stream->size += count;
    memset(stream->bytes + stream->size, 0, LINE_PADDING);
    return true;
}

bool stream_open(struct stream *stream, struct cursor *cursor, const char *path)
{
    *stream = (struct stream){.cursor = cursor, .line_end = '\n'};
    if (!input_open(&stream->input, cursor, path) || !refill(stream))
        return false;
    if (span_starts(stream_peek(stream), "\xEF\xBB\xBF"))
        stream->next = 3;
    if (!memchr(stream->bytes, '\n', stream->size) && memchr(stream->bytes, '\r', stream->size))
        stream->line_end = '\r';
    return true;
}

void stream_close(struct stream *stream)
{
    input_close(&stream->input);
    free(stream->bytes);
}

struct span stream_peek(const struct stream *stream)
{
    return (struct span){stream->bytes + stream->next, stream->size - stream->next};
}

/* Moves `next` past the following line end, or to the end of the file. */
static bool find_line_end(struct stream *stream)
{
    while (true) {
        const char *from = stream->bytes + stream->next;
        const char *end = memchr(from, stream->line_end, stream->size - stream->next);
        const size_t length = end ? (size_t)(end - from) + 1 : stream->size - stream->next;
        stream->next += length;
        stream->cut_short = !end;
        if (stream->has_nul && memchr(from, '\0', length))
            cursor_fail(stream->cursor, CLONAL_ERROR_INPUT,
                        "this is not UTF-8 text: save it as UTF-8 with tabs or commas, plain or "
                        "gzipped");
        else if (stream->next - stream->start > MAX_LINE_SIZE)
            cursor_fail(stream->cursor, CLONAL_ERROR_LIMIT,
                        "the line length passes the limit of %d MiB", MAX_LINE_SIZE >> 20);
        if (end || stream->ended || stream->cursor->status != CLONAL_OK || !refill(stream))
            return stream->cursor->status == CLONAL_OK;
    }
}

bool stream_extend(struct stream *stream, struct span *line)
{
    const size_t before = stream->next - stream->start;
    if (stream->cursor->line == UINT32_MAX)
        cursor_fail(stream->cursor, CLONAL_ERROR_LIMIT, "the count of lines passes its limit");
    stream->cursor->line++;
    if (!find_line_end(stream))
        return false;
    if (stream->next - stream->start == before) {
        stream->cursor->line--;
        return false;
    }
    *line = (struct span){stream->bytes + stream->start,
                          stream->next - stream->start - !stream->cut_short};
    while (line->length > 0 && line->text[line->length - 1] == '\r')
        line->length--;
    return true;
}

bool stream_line(struct stream *stream, struct span *line)
{
    stream->start = stream->next;
    return stream_extend(stream, line);
}
