#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

static clonal_status read_all(int descriptor, const char *path, size_t limit, struct buffer *out)
{
    struct stat info;
    size_t known = fstat(descriptor, &info) == 0 ? (size_t)info.st_size : 0;
    for (size_t total = 0; known <= limit; known = total) {
        char *room = buffer_room(out, READ_SIZE);
        if (!room)
            return CLONAL_ERROR_MEMORY;
        const ssize_t got = read(descriptor, room, READ_SIZE);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return error_file("read", path);
        room[got] = '\0';
        if (got == 0)
            return CLONAL_OK;
        out->size += (size_t)got;
        total += (size_t)got;
    }
    return error_raise(CLONAL_ERROR_LIMIT, "%s: larger than the limit of %zu bytes", path, limit);
}

clonal_status file_read(const char *path, size_t limit, struct buffer *out)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return error_file("open", path);
    const clonal_status status = read_all(descriptor, path, limit, out);
    close(descriptor);
    return status;
}

clonal_status sink_write(struct sink sink, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(sink.descriptor, (const char *)bytes + done, size - done);
        if (put < 0 && errno != EINTR)
            return error_file("write", sink.path);
        done += put < 0 ? 0 : (size_t)put;
    }
    return CLONAL_OK;
}

clonal_status fill_with_bytes(const void *source, struct sink sink)
{
    const struct bytes *bytes = source;
    return sink_write(sink, bytes->start, bytes->size);
}

clonal_status sink_fill_and_close(struct sink sink, file_filler *fill, const void *source)
{
    if (sink.descriptor < 0)
        return error_file("write", sink.path);
    const clonal_status status = fill(source, sink);
    if (close(sink.descriptor) != 0 && status == CLONAL_OK)
        return error_file("write", sink.path);
    return status;
}

/* mkstemp would ignore the user's umask. */
static int open_beside(const char *path, mode_t mode, char *temporary, size_t size)
{
    for (unsigned attempt = 0;; attempt++) {
        text_format(temporary, size, "%s.partial-%ld-%u", path, (long)getpid(), attempt);
        const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
}

clonal_status file_fill(const char *path, file_filler *fill, const void *source)
{
    struct stat info;
    const bool exists = stat(path, &info) == 0;
    if (exists && !S_ISREG(info.st_mode)) /* A pipe or a device must not be renamed over. */
        return sink_fill_and_close((struct sink){open(path, O_WRONLY | O_CLOEXEC), path}, fill,
                                   source);
    char resolved[PATH_MAX], temporary[PATH_MAX + 64];
    const char *target = realpath(path, resolved) ? resolved : path;
    const struct sink sink = {
        open_beside(target, exists ? info.st_mode & 0777 : 0666, temporary, sizeof temporary),
        path};
    clonal_status status = sink_fill_and_close(sink, fill, source);
    if (status == CLONAL_OK && rename(temporary, target) != 0)
        status = error_file("replace", path);
    if (status != CLONAL_OK && sink.descriptor >= 0)
        unlink(temporary);
    return status;
}

/* These files are checkpoints, which should outlive a power cut too. */
static clonal_status fill_and_sync(const void *source, struct sink sink)
{
    const clonal_status status = fill_with_bytes(source, sink);
    if (status == CLONAL_OK && fdatasync(sink.descriptor) != 0 && errno != EINVAL)
        return error_file("write", sink.path);
    return status;
}

clonal_status file_write(const char *path, const void *bytes, size_t size)
{
    return file_fill(path, fill_and_sync, &(struct bytes){bytes, size});
}
