/* Versioned, checksummed binary files: checkpoints and saved priors.
 *
 * One `transfer` function per type serves both directions: each call below writes its argument
 * when saving, and overwrites it when loading. Failure sticks, and after it loads give zeros (or
 * the lower bound), so code can run to its end and check once. A loaded file is untrusted.
 */
#ifndef CLONAL_BASE_ARCHIVE_H
#define CLONAL_BASE_ARCHIVE_H

#include "base/file.h"
#include "base/memory.h"
#include "base/rng.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum archive_kind { ARCHIVE_SAMPLER = 1, ARCHIVE_COHORT = 2, ARCHIVE_PRIOR = 3 };

struct archive {
    bool loading;
    clonal_status status;
    const char *path;
    struct buffer data;
    size_t cursor;
    uint32_t version;     /* Of the file's format; when loading, it may be an earlier one. */
    uint64_t fingerprint; /* A version 1 checkpoint's hash of its input. */
};

typedef void archive_transfer(void *object, struct archive *archive);

/* archive_encode gives the file's bytes; archive_save writes them atomically. */
clonal_status archive_encode(enum archive_kind kind, archive_transfer *transfer, void *object,
                             struct buffer *bytes);
clonal_status archive_save(const char *path, enum archive_kind kind, archive_transfer *transfer,
                           void *object);
clonal_status archive_load(const char *path, enum archive_kind kind, archive_transfer *transfer,
                           void *object);

/* A section is stored with its length, so loading can pass over what it has not read. Give the end
 * what the beginning returned. */
size_t archive_begin_section(struct archive *archive);
void archive_end_section(struct archive *archive, size_t section);

/* Only for loading. */
void archive_skip(struct archive *archive, size_t size);

/* Returns *text. Only loading needs the pool, and takes the text from it; "" after a failure. */
const char *archive_text(struct archive *archive, const char **text, struct pool *pool);

/* Bytes that are safe whatever they hold. Never structs, whose layout may change. */
void archive_bytes(struct archive *archive, void *bytes, size_t size);

/* Loading refuses NaN, and whatever is outside [low, high]; either bound may be infinite. */
void archive_reals(struct archive *archive, double *values, size_t count, double low, double high);
void archive_integers(struct archive *archive, int32_t *values, size_t count, int32_t low,
                      int32_t high);
void archive_size(struct archive *archive, size_t *value, size_t low, size_t high);

/* The length of an array that follows: loading refuses more items than the file has room for. */
void archive_length(struct archive *archive, size_t *count, size_t bytes_per_item);
void archive_flag(struct archive *archive, bool *value);
void archive_rng(struct archive *archive, struct rng *rng);

/* Refuses the file as damaged unless `sound`. Returns whether the archive is still good. */
bool archive_require(struct archive *archive, bool sound);

/* Keeps the error of work done while loading, such as an allocation. Returns as above. */
bool archive_check(struct archive *archive, clonal_status status);

#endif
