/* The calls that glibc has and macOS lacks, or has otherwise. There, the Makefile includes this
 * before every source file. */
#ifndef CLONAL_BASE_DARWIN_H
#define CLONAL_BASE_DARWIN_H

#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xlocale.h>

#define fdatasync fsync
#define mempcpy darwin_mempcpy
#define memrchr darwin_memrchr

static inline void *mempcpy(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

static inline void *memrchr(const void *bytes, int wanted, size_t size)
{
    while (size-- > 0)
        if (((const char *)bytes)[size] == (char)wanted)
            return (char *)bytes + size;
    return NULL;
}

struct darwin_order {
    int (*compare)(const void *, const void *, void *);
    void *context;
};

static inline int darwin_compare(void *order, const void *a, const void *b)
{
    const struct darwin_order *own = order;
    return own->compare(a, b, own->context);
}

/* macOS takes the context before the function, and gives it to that first. */
#define qsort_r(items, count, size, compare, context)                                              \
    (qsort_r)(items, count, size, &(struct darwin_order){compare, context}, darwin_compare)

#endif
