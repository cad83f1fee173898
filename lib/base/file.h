/* Whole files, in and out. */
#ifndef CLONAL_BASE_FILE_H
#define CLONAL_BASE_FILE_H

#include "base/text.h"

/* Adds a file's bytes to a buffer; CLONAL_ERROR_LIMIT if it has more than `limit`. */
clonal_status file_read(const char *path, size_t limit, struct buffer *out);

/* Writes beside `path` and renames, so that the file appears whole or not at all. */
clonal_status file_write(const char *path, const void *bytes, size_t size);

#endif
