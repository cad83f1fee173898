/* Sorting by integer keys, quick on input that is already in a few ordered runs. */
#ifndef CLONAL_BASE_SORT_H
#define CLONAL_BASE_SORT_H

#include <clonal/status.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stands for item `index` of some other array. */
struct keyed {
    uint64_t key;
    uint32_t subkey, index;
};

static inline bool keyed_equal(const struct keyed *a, const struct keyed *b)
{
    return a->key == b->key && a->subkey == b->subkey;
}

/* Orders by key and then subkey; equal items keep their order. Sorted input needs no memory. */
clonal_status sort_keyed(struct keyed *items, size_t count);

/* Orders items by texts[index] as people would, "m2" before "m10", using the keys as scratch. On
 * many texts it is several times quicker than comparing them in pairs. */
clonal_status sort_texts(struct keyed *items, size_t count, const char *const *texts);

#endif
