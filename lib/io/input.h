/* The bytes of a plain or gzipped file. zlib's gzread would stop in silence at a damaged second
 * member, and cannot tell that a bgzip file was cut between blocks, so this inflates them itself.
 */
#ifndef CLONAL_IO_INPUT_H
#define CLONAL_IO_INPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

struct cursor;

struct input {
    struct cursor *cursor; /* NULL until the file is open. */
    int descriptor;
    unsigned char *packed; /* What has been read, of which `zip` holds the rest. */
    z_stream zip;
    gz_header member;
    unsigned char extra[2]; /* The start of the member's extra field, where bgzip signs it. */
    uint64_t packed_size, unpacked_size;
    bool gzipped;
    bool unfinished; /* The file may not end here. */
};

/* Opens a path, or standard input for "-". Start from {0}, and close it even on failure. */
bool input_open(struct input *input, struct cursor *cursor, const char *path);
void input_close(struct input *input);

/* Returns less than `size` only at the end, or after a failure. */
size_t input_read(struct input *input, char *bytes, size_t size);

#endif
