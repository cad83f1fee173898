/* The lines of a plain or gzipped file, and the place that a message names. */
#ifndef CLONAL_IO_STREAM_H
#define CLONAL_IO_STREAM_H

#include "base/error.h"
#include "io/input.h"
#include "io/span.h"

#include <stddef.h>
#include <stdint.h>

/* Where reading has got to. The first failure sticks, so a reader can take several cells and check
 * once. */
struct cursor {
    const char *name;
    const char *unit; /* "line", "row" or "record". */
    uint32_t line;
    clonal_status status;
};

/* Fails with a message that starts with the place. */
void cursor_fail(struct cursor *cursor, clonal_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Keeps the status of other work, and returns whether all is still well. */
static inline bool cursor_check(struct cursor *cursor, clonal_status status)
{
    if (cursor->status == CLONAL_OK)
        cursor->status = status;
    return cursor->status == CLONAL_OK;
}

/* This many bytes after a line can be read, though they mean nothing. */
enum { LINE_PADDING = 64 };

struct stream {
    struct cursor *cursor;
    struct input input;
    char *bytes;
    size_t capacity, size; /* Of the bytes. */
    size_t start, next;    /* Of the current line, and the one after it. */
    char line_end;
    bool ended;
    bool has_nul;   /* Some byte read so far is NUL, so each line must be searched. */
    bool cut_short; /* The current line has no line end. */
};

/* Opens a path, or standard input for "-", and reads the first bytes. Close it even on failure. */
bool stream_open(struct stream *stream, struct cursor *cursor, const char *path);
void stream_close(struct stream *stream);

/* The bytes that have been read and not yet taken. */
struct span stream_peek(const struct stream *stream);

/* The next line without its line end; false at the end and on failure. It lasts until the next
 * call, and the caller may overwrite it. */
bool stream_line(struct stream *stream, struct span *line);

/* As stream_line, but gives the current line and the next as one. */
bool stream_extend(struct stream *stream, struct span *line);

#endif
