/* The file is a header, the contents, and the CRC-32 of both. docs/stability.md has the layout. */
#include "base/archive.h"

#include <string.h>
#include <zlib.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "stored numbers are little-endian");

static const uint32_t FORMAT_VERSIONS[] = {
    [ARCHIVE_SAMPLER] = 2, [ARCHIVE_COHORT] = 2, [ARCHIVE_PRIOR] = 2};
static const size_t SIZE_LIMIT = (size_t)1 << 31;
static const char MAGIC[8] = {'\x89', 'C', 'L', 'O', 'N', 'A', 'L', '\n'};

struct header {
    char magic[8];
    uint32_t version, kind;
    uint64_t fingerprint, size;
};

static const char *kind_name(uint32_t kind)
{
    return kind == ARCHIVE_SAMPLER  ? "a tumour's checkpoint"
           : kind == ARCHIVE_COHORT ? "a cohort's checkpoint"
                                    : "a saved prior";
}

static uint32_t checksum(const char *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, (const unsigned char *)bytes, size);
}

bool archive_check(struct archive *archive, clonal_status status)
{
    if (archive->status == CLONAL_OK && status < 0)
        archive->status = status;
    return archive->status == CLONAL_OK;
}

bool archive_require(struct archive *archive, bool sound)
{
    if (archive->status == CLONAL_OK && archive->loading && !sound)
        archive->status = error_raise(CLONAL_ERROR_INPUT, "%s: the file is damaged, near byte %zu",
                                      archive->path, archive->cursor);
    return archive->status == CLONAL_OK;
}

void archive_bytes(struct archive *archive, void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (!archive->loading) {
        buffer_add(&archive->data, bytes, size);
    } else if (archive_require(archive, size <= archive->data.size - archive->cursor)) {
        memcpy(bytes, archive->data.bytes + archive->cursor, size);
        archive->cursor += size;
    } else {
        memset(bytes, 0, size);
    }
}

void archive_reals(struct archive *archive, double *values, size_t count, double low, double high)
{
    archive_bytes(archive, values, count * sizeof *values);
    for (size_t i = 0; archive->loading && i < count; i++)
        if (!archive_require(archive, values[i] >= low && values[i] <= high))
            values[i] = low > 0 ? low : high < 0 ? high : 0;
}

void archive_integers(struct archive *archive, int32_t *values, size_t count, int32_t low,
                      int32_t high)
{
    archive_bytes(archive, values, count * sizeof *values);
    for (size_t i = 0; archive->loading && i < count; i++)
        if (!archive_require(archive, values[i] >= low && values[i] <= high))
            values[i] = low;
}

void archive_size(struct archive *archive, size_t *value, size_t low, size_t high)
{
    uint64_t stored = archive->loading ? 0 : *value;
    archive_bytes(archive, &stored, sizeof stored);
    if (archive->loading)
        *value = archive_require(archive, stored >= low && stored <= high) ? (size_t)stored : low;
}

void archive_length(struct archive *archive, size_t *count, size_t bytes_per_item)
{
    const size_t left = archive->data.size - archive->cursor;
    archive_size(archive, count, 0, left / (bytes_per_item ? bytes_per_item : 1));
}

void archive_flag(struct archive *archive, bool *value)
{
    uint8_t stored = !archive->loading && *value;
    archive_bytes(archive, &stored, 1);
    if (archive->loading)
        *value = archive_require(archive, stored <= 1) && stored;
}

void archive_rng(struct archive *archive, struct rng *rng)
{
    const uint64_t *s = rng->state;
    archive_bytes(archive, rng->state, sizeof rng->state);
    if (!archive_require(archive, s[0] | s[1] | s[2] | s[3])) /* It would give zeros for ever. */
        *rng = rng_seeded(0, 0);
}

void archive_skip(struct archive *archive, size_t size)
{
    if (archive_require(archive, size <= archive->data.size - archive->cursor))
        archive->cursor += size;
}

const char *archive_text(struct archive *archive, const char **text, struct pool *pool)
{
    size_t length = archive->loading ? 0 : strlen(*text);
    archive_length(archive, &length, 1);
    if (!archive->loading) {
        buffer_add(&archive->data, *text, length);
        return *text;
    }
    char *loaded = POOL_ARRAY(pool, char, length + 1);
    if (archive_check(archive, pool_status(pool)))
        archive_bytes(archive, loaded, length);
    return *text = archive->status == CLONAL_OK ? loaded : "";
}

/* When saving, the mark is where the section starts; when loading, where it ends. */
size_t archive_begin_section(struct archive *archive)
{
    size_t length = 0;
    archive_length(archive, &length, 1);
    return archive->loading ? archive->cursor + length : archive->data.size;
}

void archive_end_section(struct archive *archive, size_t section)
{
    if (archive->loading) {
        archive_skip(archive, section - archive->cursor); /* Huge, if too much was read. */
    } else if (!archive->data.failed) {
        const uint64_t length = archive->data.size - section;
        memcpy(archive->data.bytes + section - sizeof length, &length, sizeof length);
    }
}

clonal_status archive_encode(enum archive_kind kind, archive_transfer *transfer, void *object,
                             struct buffer *bytes)
{
    struct archive archive = {.version = FORMAT_VERSIONS[kind]};
    struct header header = {.version = archive.version, .kind = kind};
    memcpy(header.magic, MAGIC, sizeof MAGIC);
    archive_bytes(&archive, &header, sizeof header);
    transfer(object, &archive);
    if (archive_check(&archive, buffer_status(&archive.data))) {
        header.size = archive.data.size - sizeof header;
        memcpy(archive.data.bytes, &header, sizeof header);
        uint32_t sum = checksum(archive.data.bytes, archive.data.size);
        archive_bytes(&archive, &sum, sizeof sum);
        archive_check(&archive, buffer_status(&archive.data));
    }
    *bytes = archive.data;
    return archive.status;
}

clonal_status archive_save(const char *path, enum archive_kind kind, archive_transfer *transfer,
                           void *object)
{
    struct buffer bytes = {0};
    clonal_status status = archive_encode(kind, transfer, object, &bytes);
    if (status == CLONAL_OK)
        status = file_write(path, bytes.bytes, bytes.size);
    buffer_release(&bytes);
    return status;
}

/* Checks the header and the checksum, and leaves the archive on the contents. */
static clonal_status unwrap(struct archive *archive, enum archive_kind kind)
{
    const char *path = archive->path;
    struct buffer *data = &archive->data;
    struct header header;
    uint32_t sum;
    if (data->size < sizeof header + sizeof sum || memcmp(data->bytes, MAGIC, sizeof MAGIC) != 0)
        return error_raise(CLONAL_ERROR_INPUT, "%s: not %s, or damaged", path, kind_name(kind));
    data->size -= sizeof sum;
    memcpy(&sum, data->bytes + data->size, sizeof sum);
    memcpy(&header, data->bytes, sizeof header);
    archive->cursor = sizeof header;
    if (sum != checksum(data->bytes, data->size) || header.size != data->size - sizeof header)
        return error_raise(CLONAL_ERROR_INPUT, "%s: the file is damaged: wrong checksum", path);
    if (header.kind != kind)
        return error_raise(CLONAL_ERROR_INPUT, "%s: this is %s, not %s", path,
                           kind_name(header.kind), kind_name(kind));
    if (header.version < 1 || header.version > FORMAT_VERSIONS[kind])
        return error_raise(CLONAL_ERROR_INPUT, "%s: format version %u needs a later libclonal",
                           path, header.version);
    archive->version = header.version;
    archive->fingerprint = header.fingerprint;
    return CLONAL_OK;
}

clonal_status archive_load(const char *path, enum archive_kind kind, archive_transfer *transfer,
                           void *object)
{
    struct archive archive = {.loading = true, .path = path};
    if (archive_check(&archive, file_read(path, SIZE_LIMIT, &archive.data)) &&
        archive_check(&archive, unwrap(&archive, kind))) {
        transfer(object, &archive);
        archive_require(&archive, archive.cursor == archive.data.size);
    }
    buffer_release(&archive.data);
    return archive.status;
}
