#include "base/sort.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static bool precedes(const struct keyed *a, const struct keyed *b)
{
    return (a->key < b->key) | ((a->key == b->key) & (a->subkey < b->subkey));
}

static size_t run_end(const struct keyed *items, size_t start, size_t count)
{
    size_t end = start < count ? start + 1 : count;
    while (end < count && !precedes(&items[end], &items[end - 1]))
        end++;
    return end;
}

static void merge(const struct keyed *left, const struct keyed *middle, const struct keyed *end,
                  struct keyed *out)
{
    const struct keyed *right = middle;
    while (left < middle && right < end) {
        const bool take_right = precedes(right, left);
        *out++ = *(take_right ? right : left);
        right += take_right;
        left += !take_right;
    }
    memcpy(out, left, (size_t)(middle - left) * sizeof *out);
    memcpy(out + (middle - left), right, (size_t)(end - right) * sizeof *out);
}

/* Merges each ordered run with the next, and returns how many runs that leaves at most. */
static size_t merge_runs(const struct keyed *from, size_t count, struct keyed *to)
{
    size_t runs = 0;
    for (size_t start = 0; start < count; runs++) {
        const size_t middle = run_end(from, start, count), end = run_end(from, middle, count);
        merge(from + start, from + middle, from + end, to + start);
        start = end;
    }
    return runs;
}

clonal_status sort_keyed(struct keyed *items, size_t count)
{
    if (run_end(items, 0, count) == count)
        return CLONAL_OK;
    struct keyed *spare = memory_zeroed(count, sizeof *spare);
    if (!spare)
        return CLONAL_ERROR_MEMORY;
    size_t runs;
    do {
        merge_runs(items, count, spare);
        runs = merge_runs(spare, count, items);
    } while (runs > 1);
    free(spare);
    return CLONAL_OK;
}
