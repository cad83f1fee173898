#include "io/stream.h"

#include "base/memory.h"
#include "base/text.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16,    /* Stays in cache between reading and parsing. */
    MAX_LINE_SIZE = 1 << 24, /* A VCF record of a thousand samples takes under 100 kB. */
    MAX_UNPACKED_GIB = 64,   /* A pileup of every base of a genome is smaller. */
    /* Real tables shrink up to 30 times, and gzip bombs 1,000 times. */
    MAX_EXPANSION = 200,
    EXPANSION_ALLOWANCE = 1 << 25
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

static bool check_unpacked_size(struct stream *stream)
{
    if (stream->unpacked > (uint64_t)MAX_UNPACKED_GIB << 30)
        cursor_fail(stream->cursor, CLONAL_ERROR_LIMIT,
                    "the unpacked size passes the limit of %d GiB", MAX_UNPACKED_GIB);
    if (stream->unpacked > EXPANSION_ALLOWANCE && !gzdirect(stream->file)) {
        const z_off_t packed = gzoffset(stream->file); /* Negative for a pipe. */
        if (packed > 0 && stream->unpacked / MAX_EXPANSION > (uint64_t)packed)
            cursor_fail(stream->cursor, CLONAL_ERROR_LIMIT,
                        "the unpacked size passes the limit of %d times the file's size",
                        MAX_EXPANSION);
    }
    return stream->cursor->status == CLONAL_OK;
}

/* bgzip writes whole gzip members, so only its empty last block shows that nothing was cut off. */
static bool lacks_last_block(int descriptor)
{
    enum { HEAD_SIZE = 16, LAST_BLOCK_SIZE = 28, BLOCK_MARK = 12 };
    char head[HEAD_SIZE], tail[HEAD_SIZE + 2];
    struct stat about;
    if (fstat(descriptor, &about) != 0 || pread(descriptor, head, HEAD_SIZE, 0) != HEAD_SIZE ||
        memcmp(head + BLOCK_MARK, "BC\2", 4) != 0)
        return false;
    return pread(descriptor, tail, sizeof tail, about.st_size - LAST_BLOCK_SIZE) != sizeof tail ||
           memcmp(tail + BLOCK_MARK, "BC\2\0\33", 6) != 0;
}

static void explain_failure(struct stream *stream, int code)
{
    if (code == Z_ERRNO)
        cursor_check(stream->cursor, error_file("read", stream->cursor->name));
    else if (code == Z_MEM_ERROR)
        cursor_fail(stream->cursor, CLONAL_ERROR_MEMORY, "out of memory");
    else
        stream->cursor->status =
            error_raise(CLONAL_ERROR_INPUT, "%s: the gzipped file is %s", stream->cursor->name,
                        code == Z_BUF_ERROR ? "truncated" : "damaged");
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
    const int count = gzread(stream->file, stream->bytes + stream->size, CHUNK_SIZE);
    int code;
    gzerror(stream->file, &code);
    stream->ended = count < CHUNK_SIZE;
    if (code == Z_OK && stream->ended && !gzdirect(stream->file) &&
        lacks_last_block(stream->descriptor))
        code = Z_BUF_ERROR;
    if (count < 0 || code != Z_OK) {
        explain_failure(stream, code);
        return false;
    }
    stream->has_nul |= memchr(stream->bytes + stream->size, 0, (size_t)count) != NULL;
    stream->size += (size_t)count;
    memset(stream->bytes + stream->size, 0, LINE_PADDING);
    stream->unpacked += (uint64_t)count;
    return check_unpacked_size(stream);
}

bool stream_open(struct stream *stream, struct cursor *cursor, const char *path)
{
    *stream = (struct stream){.cursor = cursor, .line_end = '\n'};
    stream->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                : open(path, O_RDONLY | O_CLOEXEC);
    if (stream->descriptor < 0)
        return cursor_check(cursor, error_file("open", cursor->name));
    stream->file = gzdopen(stream->descriptor, "rb");
    if (!stream->file) {
        close(stream->descriptor);
        explain_failure(stream, Z_MEM_ERROR);
        return false;
    }
    gzbuffer(stream->file, CHUNK_SIZE / 2); /* At half our size, zlib reads straight into ours. */
    if (!refill(stream))
        return false;
    if (span_starts(stream_peek(stream), "\xEF\xBB\xBF"))
        stream->next = 3;
    if (!memchr(stream->bytes, '\n', stream->size) && memchr(stream->bytes, '\r', stream->size))
        stream->line_end = '\r';
    return true;
}

void stream_close(struct stream *stream)
{
    if (stream->file)
        gzclose(stream->file); /* Its only news would be a truncation, which refill has reported. */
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
