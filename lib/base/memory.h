/* Checked allocation. Every failure records CLONAL_ERROR_MEMORY's message. */
#ifndef CLONAL_BASE_MEMORY_H
#define CLONAL_BASE_MEMORY_H

#include <clonal/status.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed memory to release with free(), or NULL. A count of zero still gives a pointer. */
void *memory_zeroed(size_t count, size_t size);

/* A copy to release with free(), or NULL. */
char *memory_copy_text(const char *text);

/* Makes room for `needed` items in a growing array, whose pointer is at `array`. New items are
 * not zeroed. On failure the array is as it was. */
clonal_status memory_reserve(void *array, size_t *capacity, size_t needed, size_t size);

/* Allocations that are released together; start from {0}. Failure sticks, so take several arrays
 * and then check pool_status once. Small allocations are packed. One thread at a time. */
struct pool {
    struct pool_block *blocks;
    char *spare;
    size_t spare_size;
    bool failed;
};

/* Zeroed memory, or NULL. Arrays of 256 bytes or more start on a cache line. */
void *pool_take(struct pool *pool, size_t count, size_t size);
#define POOL_ARRAY(pool, type, count) ((type *)pool_take((pool), (count), sizeof(type)))

void *pool_copy(struct pool *pool, const void *items, size_t count, size_t size);
const char *pool_copy_text(struct pool *pool, const char *text);

static inline clonal_status pool_status(const struct pool *pool)
{
    return pool->failed ? CLONAL_ERROR_MEMORY : CLONAL_OK;
}

/* Releases everything, and leaves the pool ready for use again. */
void pool_release(struct pool *pool);

#endif
