#include "base/memory.h"

#include "base/error.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE = 64,
    SMALL_ALIGNMENT = 16,
    LINE_ALIGNED_FROM = 256,
    POOL_BLOCK_SIZE = 32768,
    POOL_PACKED_UP_TO = POOL_BLOCK_SIZE / 8
};

struct pool_block {
    struct pool_block *next;
};

static void *out_of_memory(size_t count, size_t size)
{
    error_record(CLONAL_ERROR_MEMORY, "out of memory for %zu items of %zu bytes", count, size);
    return NULL;
}

static bool is_too_large(size_t count, size_t size)
{
    return size && count > (size_t)PTRDIFF_MAX / 2 / size;
}

void *memory_zeroed(size_t count, size_t size)
{
    void *memory = is_too_large(count, size) ? NULL : calloc(count ? count : 1, size ? size : 1);
    return memory ? memory : out_of_memory(count, size);
}

char *memory_copy_text(const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = memory_zeroed(size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

clonal_status memory_reserve(void *array, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return CLONAL_OK;
    const size_t doubled = *capacity ? 2 * *capacity : 8;
    const size_t count = needed > doubled ? needed : doubled;
    void *items;
    memcpy(&items, array, sizeof items);
    items = is_too_large(count, size) ? NULL : realloc(items, count * (size ? size : 1));
    if (!items) {
        out_of_memory(count, size);
        return CLONAL_ERROR_MEMORY;
    }
    memcpy(array, &items, sizeof items);
    *capacity = count;
    return CLONAL_OK;
}

static size_t padding(const char *address, size_t alignment)
{
    return -(uintptr_t)address & (alignment - 1);
}

static char *add_block(struct pool *pool, size_t bytes, size_t alignment)
{
    struct pool_block *block = memory_zeroed(alignment + bytes, 1);
    if (!block) {
        pool->failed = true;
        return NULL;
    }
    block->next = pool->blocks;
    pool->blocks = block;
    char *start = (char *)(block + 1);
    return start + padding(start, alignment);
}

/* Under AddressSanitizer each array stands alone, so that overruns are seen. */
static bool is_packed(size_t bytes)
{
#if defined(__SANITIZE_ADDRESS__)
    return bytes == 0;
#else
    return bytes <= POOL_PACKED_UP_TO;
#endif
}

void *pool_take(struct pool *pool, size_t count, size_t size)
{
    if (is_too_large(count, size)) {
        pool->failed = true;
        return out_of_memory(count, size);
    }
    const size_t bytes = count * size;
    const size_t alignment = bytes >= LINE_ALIGNED_FROM ? CACHE_LINE : SMALL_ALIGNMENT;
    if (!is_packed(bytes))
        return add_block(pool, bytes, alignment);
    if (pool->spare_size < alignment + bytes) {
        char *block = add_block(pool, POOL_BLOCK_SIZE, CACHE_LINE);
        if (!block)
            return NULL;
        pool->spare = block;
        pool->spare_size = POOL_BLOCK_SIZE;
    }
    char *items = pool->spare + padding(pool->spare, alignment);
    pool->spare_size -= (size_t)(items + bytes - pool->spare);
    pool->spare = items + bytes;
    return items;
}

void *pool_copy(struct pool *pool, const void *items, size_t count, size_t size)
{
    void *copy = pool_take(pool, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

const char *pool_copy_text(struct pool *pool, const char *text)
{
    return pool_copy(pool, text, strlen(text) + 1, 1);
}

void pool_release(struct pool *pool)
{
    for (struct pool_block *block = pool->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *pool = (struct pool){0};
}
