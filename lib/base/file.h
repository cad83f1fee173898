/* Whole files, in and out. */
#ifndef CLONAL_BASE_FILE_H
#define CLONAL_BASE_FILE_H

#include "base/text.h"

/* Adds a file's bytes to a buffer; CLONAL_ERROR_LIMIT if it has more than `limit`. */
clonal_status file_read(const char *path, size_t limit, struct buffer *out);

/* An open file, with the name that messages give it. */
struct sink {
    int descriptor;
    const char *path;
};

clonal_status sink_write(struct sink sink, const void *bytes, size_t size);

/* Produces a file's contents. */
typedef clonal_status file_filler(const void *source, struct sink sink);

/* The source for fill_with_bytes. */
struct bytes {
    const void *start;
    size_t size;
};

file_filler fill_with_bytes;

/* Fills the sink and closes it, whatever happens. A negative descriptor is a failed open. */
clonal_status sink_fill_and_close(struct sink sink, file_filler *fill, const void *source);

/* Writes beside `path` and renames, so that the file appears whole or not at all. */
clonal_status file_fill(const char *path, file_filler *fill, const void *source);
clonal_status file_write(const char *path, const void *bytes, size_t size);

#endif
