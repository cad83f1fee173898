#include "base/names.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Open addressing with linear probing, at most half full. */
struct name_slot {
    uint32_t hash;
    int32_t number_after; /* The name's number plus one, so that zero is an empty slot. */
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t hash = mix(seed, size + 1), word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | at[size - 1];
    return mix(mix(hash, word), 0);
}

static uint32_t hash_name(const void *name, size_t length)
{
    return (uint32_t)(hash_bytes(0, name, length) >> 32);
}

/* The slot that holds the name, or the empty one where it belongs. */
static struct name_slot *find_slot(const struct names *names, uint32_t hash, const void *name,
                                   size_t length)
{
    for (size_t at = hash;; at++) {
        struct name_slot *slot = &names->slots[at & (names->slot_count - 1)];
        const int32_t number = slot->number_after - 1;
        if (number < 0 || (slot->hash == hash && names_length(names, number) == length &&
                           (!length || memcmp(names_text(names, number), name, length) == 0)))
            return slot;
    }
}

static bool grow_slots(struct names *names)
{
    const size_t count = names->slot_count ? 2 * names->slot_count : 16;
    struct name_slot *slots = memory_zeroed(count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t old = 0; old < names->slot_count; old++) {
        if (!names->slots[old].number_after)
            continue;
        size_t at = names->slots[old].hash;
        while (slots[at & (count - 1)].number_after)
            at++;
        slots[at & (count - 1)] = names->slots[old];
    }
    free(names->slots);
    names->slots = slots;
    names->slot_count = count;
    return true;
}

static bool append(struct names *names, const void *name, size_t length)
{
    names->starts[names->count] = names->text.size;
    buffer_add(&names->text, name, length);
    if (names->text.failed) {
        names->text.failed = false; /* The names stay usable. */
        return false;
    }
    names->starts[++names->count] = ++names->text.size;
    return true;
}

int32_t names_intern(struct names *names, const void *name, size_t length)
{
    if (2 * names->count >= names->slot_count && !grow_slots(names))
        return -1;
    if (names->count + 2 > names->start_capacity &&
        memory_reserve(&names->starts, &names->start_capacity, names->count + 2,
                       sizeof *names->starts) != CLONAL_OK)
        return -1;
    const uint32_t hash = hash_name(name, length);
    struct name_slot *slot = find_slot(names, hash, name, length);
    if (!slot->number_after && append(names, name, length))
        *slot = (struct name_slot){hash, (int32_t)names->count};
    return slot->number_after - 1;
}

int32_t names_find(const struct names *names, const void *name, size_t length)
{
    if (!names->count)
        return -1;
    return find_slot(names, hash_name(name, length), name, length)->number_after - 1;
}

void names_truncate(struct names *names, size_t count)
{
    if (count >= names->count)
        return;
    names->count = count;
    names->text.size = names->starts[count];
    memset(names->slots, 0, names->slot_count * sizeof *names->slots);
    for (int32_t number = 0; (size_t)number < count; number++) {
        const char *name = names_text(names, number);
        const size_t length = names_length(names, number);
        const uint32_t hash = hash_name(name, length);
        *find_slot(names, hash, name, length) = (struct name_slot){hash, number + 1};
    }
}

void names_release(struct names *names)
{
    buffer_release(&names->text);
    free(names->starts);
    free(names->slots);
    *names = (struct names){0};
}

uint64_t hash_text(uint64_t seed, const char *text)
{
    return text ? hash_bytes(seed, text, strlen(text) + 1) : seed;
}
