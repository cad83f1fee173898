#include "base/sort.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* Up to this many items, sorting in place beats allocating. */
enum { FEW_ITEMS = 16 };

/* Texts are sorted a key at a time, and those that still tie after a few keys by their bytes. */
enum { KEY_BYTES = 12, MAX_KEYS = 4 };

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

static void insertion_sort(struct keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct keyed item = items[i];
        size_t at = i;
        for (; at > 0 && precedes(&item, &items[at - 1]); at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

clonal_status sort_keyed(struct keyed *items, size_t count)
{
    if (count <= FEW_ITEMS)
        insertion_sort(items, count);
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

/* A text's keys are pieces of its bytes, with each run of digits led by its length. */
static void set_text_key(struct keyed *item, const char *text, size_t level)
{
    enum { LONGEST_RUN = 9 }; /* Its mark is then a digit too, and sorts among them. */
    char bytes[KEY_BYTES * MAX_KEYS + 1] = {0};
    size_t size = 0;
    for (const char *at = text; *at && size < KEY_BYTES * (level + 1); at++) {
        if (is_digit(*at) && (at == text || !is_digit(at[-1]))) {
            int run = 1;
            while (run < LONGEST_RUN && is_digit(at[run]))
                run++;
            bytes[size++] = (char)('0' + run);
        }
        bytes[size++] = *at;
    }
    memcpy(&item->key, bytes + KEY_BYTES * level, sizeof item->key);
    memcpy(&item->subkey, bytes + KEY_BYTES * level + sizeof item->key, sizeof item->subkey);
    item->key = __builtin_bswap64(item->key);
    item->subkey = __builtin_bswap32(item->subkey);
}

static int compare_bytes(const void *a, const void *b, void *texts)
{
    const char *const *text = texts;
    return strcmp(text[((const struct keyed *)a)->index], text[((const struct keyed *)b)->index]);
}

static clonal_status sort_level(struct keyed *items, size_t count, const char *const *texts,
                                size_t level)
{
    if (level == MAX_KEYS) {
        qsort_r(items, count, sizeof *items, compare_bytes, (void *)texts);
        return CLONAL_OK;
    }
    for (size_t i = 0; i < count; i++)
        set_text_key(&items[i], texts[items[i].index], level);
    clonal_status status = sort_keyed(items, count);
    for (size_t first = 0, end = 0; status == CLONAL_OK && first < count; first = end) {
        while (end < count && keyed_equal(&items[end], &items[first]))
            end++;
        const bool goes_on = (items[first].subkey & UINT8_MAX) != 0;
        if (end - first > 1 && goes_on)
            status = sort_level(items + first, end - first, texts, level + 1);
    }
    return status;
}

clonal_status sort_texts(struct keyed *items, size_t count, const char *const *texts)
{
    return count > 1 ? sort_level(items, count, texts, 0) : CLONAL_OK;
}
