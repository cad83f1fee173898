/* Interning: each distinct run of bytes gets the next number from 0. */
#ifndef CLONAL_BASE_NAMES_H
#define CLONAL_BASE_NAMES_H

#include "base/text.h"

#include <stddef.h>
#include <stdint.h>

/* Start from {0}. Keys may be binary. */
struct names {
    struct buffer text; /* Every name in order, each followed by a NUL. */
    size_t *starts;     /* count + 1 offsets into the text. */
    size_t count, start_capacity;
    struct name_slot *slots;
    size_t slot_count;
};

/* The name's number, adding it if it is new; -1 if memory ran out. */
int32_t names_intern(struct names *names, const void *name, size_t length);

/* The name's number, or -1 if it is not there. Threads may share the names. */
int32_t names_find(const struct names *names, const void *name, size_t length);

/* Valid until the next names_intern. */
static inline const char *names_text(const struct names *names, int32_t number)
{
    return names->text.bytes + names->starts[number];
}

static inline size_t names_length(const struct names *names, int32_t number)
{
    return names->starts[number + 1] - names->starts[number] - 1;
}

/* Forgets every name from `count` on. */
void names_truncate(struct names *names, size_t count);
void names_release(struct names *names);

/* A 64-bit hash, the same on every run. Pass the previous result as `seed` to chain pieces. */
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

/* The same for a text and its NUL. NULL leaves the seed as it is. */
uint64_t hash_text(uint64_t seed, const char *text);

#endif
