#include "io/input.h"

#include "base/memory.h"
#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PACKED_SIZE = 1 << 15,
    GZIP_ONLY = 16 + MAX_WBITS,
    MAX_UNPACKED_GIB = 64, /* A pileup of every base of a genome is smaller. */
    /* Real tables shrink up to 30 times, and gzip bombs 1,000 times. */
    MAX_EXPANSION = 200,
    EXPANSION_ALLOWANCE = 1 << 25
};

/* Reads until the bytes are full or the file ends, as a pipe gives what it has. */
static size_t read_fully(struct input *input, void *bytes, size_t size)
{
    size_t filled = 0;
    while (filled < size && input->cursor->status == CLONAL_OK) {
        const ssize_t count = read(input->descriptor, (char *)bytes + filled, size - filled);
        if (count == 0)
            break;
        if (count > 0)
            filled += (size_t)count;
        else if (errno != EINTR)
            cursor_check(input->cursor, error_file("read", input->cursor->name));
    }
    input->packed_size += filled;
    return filled;
}

/* False at the end of the file. */
static bool fetch(struct input *input)
{
    if (input->zip.avail_in == 0) {
        input->zip.next_in = input->packed;
        input->zip.avail_in = (uInt)read_fully(input, input->packed, PACKED_SIZE);
    }
    return input->zip.avail_in > 0;
}

static void fail(const struct input *input, int code)
{
    if (code == Z_MEM_ERROR)
        cursor_fail(input->cursor, CLONAL_ERROR_MEMORY, "out of memory");
    else if (input->cursor->status == CLONAL_OK)
        input->cursor->status =
            error_raise(CLONAL_ERROR_INPUT, "%s: the gzipped file is %s", input->cursor->name,
                        code == Z_BUF_ERROR ? "truncated" : "damaged");
}

static void begin_member(struct input *input)
{
    inflateReset(&input->zip);
    input->member = (gz_header){.extra = input->extra, .extra_max = sizeof input->extra};
    memset(input->extra, 0, sizeof input->extra);
    inflateGetHeader(&input->zip, &input->member);
}

bool input_open(struct input *input, struct cursor *cursor, const char *path)
{
    input->descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : open(path, O_RDONLY | O_CLOEXEC);
    if (input->descriptor < 0)
        return cursor_check(cursor, error_file("open", cursor->name));
    input->cursor = cursor;
    input->packed = memory_zeroed(PACKED_SIZE, 1);
    if (!input->packed)
        return cursor_check(cursor, CLONAL_ERROR_MEMORY);
    if (fetch(input) && memcmp(input->packed, "\x1f\x8b", 2) == 0) {
        input->gzipped = inflateInit2(&input->zip, GZIP_ONLY) == Z_OK;
        if (input->gzipped)
            begin_member(input);
        else
            fail(input, Z_MEM_ERROR);
    }
    return cursor->status == CLONAL_OK;
}

void input_close(struct input *input)
{
    if (input->gzipped)
        inflateEnd(&input->zip);
    if (input->cursor)
        close(input->descriptor);
    free(input->packed);
}

/* Archivers pad a file with zeros, which gzip allows. bgzip ends one with an empty member. */
static void inflate_some(struct input *input)
{
    z_stream *zip = &input->zip;
    if (zip->total_in == 0 && *zip->next_in == 0) {
        zip->next_in++;
        zip->avail_in--;
        return;
    }
    const int code = inflate(zip, Z_NO_FLUSH);
    input->unfinished =
        code != Z_STREAM_END || (memcmp(input->extra, "BC", 2) == 0 && zip->total_out > 0);
    if (code == Z_STREAM_END)
        begin_member(input);
    else if (code != Z_OK)
        fail(input, code);
}

static size_t read_gzipped(struct input *input, char *bytes, size_t size)
{
    input->zip.next_out = (Bytef *)bytes;
    input->zip.avail_out = (uInt)size;
    while (input->zip.avail_out > 0 && input->cursor->status == CLONAL_OK && fetch(input))
        inflate_some(input);
    if (input->zip.avail_out > 0 && input->unfinished)
        fail(input, Z_BUF_ERROR);
    return size - input->zip.avail_out;
}

static size_t read_plain(struct input *input, char *bytes, size_t size)
{
    const size_t held = input->zip.avail_in < size ? input->zip.avail_in : size;
    memcpy(bytes, input->zip.next_in, held);
    input->zip.next_in += held;
    input->zip.avail_in -= (uInt)held;
    return held + read_fully(input, bytes + held, size - held);
}

size_t input_read(struct input *input, char *bytes, size_t size)
{
    const size_t count =
        input->gzipped ? read_gzipped(input, bytes, size) : read_plain(input, bytes, size);
    input->unpacked_size += count;
    if (input->unpacked_size > (uint64_t)MAX_UNPACKED_GIB << 30)
        cursor_fail(input->cursor, CLONAL_ERROR_LIMIT,
                    "the unpacked size passes the limit of %d GiB", MAX_UNPACKED_GIB);
    if (input->unpacked_size > EXPANSION_ALLOWANCE &&
        input->unpacked_size / MAX_EXPANSION > input->packed_size)
        cursor_fail(input->cursor, CLONAL_ERROR_LIMIT,
                    "the unpacked size passes the limit of %d times the file's size",
                    MAX_EXPANSION);
    return count;
}
