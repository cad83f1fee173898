/* Short numbers, read eight bytes at a time. Tables are mostly these, and a loop over digits would
 * mispredict their length. Eight bytes from the start of the text must be readable. */
#ifndef CLONAL_IO_DIGITS_H
#define CLONAL_IO_DIGITS_H

#include "io/span.h"

#include <math.h>
#include <stdint.h>

#define EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

/* From 1 to 8 bytes as digit values, with the last in the top byte and zeros before the first. */
static inline uint64_t digits_load(const char *text, size_t length)
{
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return (word ^ EACH_BYTE('0')) << (8 * (8 - length));
}

/* The top bit of each byte that is no digit. */
static inline uint64_t digits_strays(uint64_t word)
{
    return (((word & EACH_BYTE(0x7F)) + EACH_BYTE(0x80 - 10)) | word) & EACH_BYTE(0x80);
}

/* Joins neighbours into pairs, fours and then all eight. */
static inline int64_t digits_value(uint64_t word)
{
    word = (word * 10 + (word >> 8)) & UINT64_C(0x00FF00FF00FF00FF);
    word = (word * 100 + (word >> 16)) & UINT64_C(0x0000FFFF0000FFFF);
    return (int64_t)((word * 10000 + (word >> 32)) & UINT32_MAX);
}

/* Up to 16 digits and nothing else, or -1. */
static inline int64_t digits_whole(struct span text)
{
    if (text.length == 0 || text.length > 16)
        return -1;
    const size_t lead = text.length > 8 ? text.length - 8 : 0;
    const uint64_t high = lead ? digits_load(text.text, lead) : 0;
    const uint64_t low = digits_load(text.text + lead, text.length - lead);
    if (digits_strays(high) | digits_strays(low))
        return -1;
    return (lead ? digits_value(high) * 100000000 : 0) + digits_value(low);
}

/* A minus or none, then up to 8 bytes of digits with a point or none; otherwise NaN. Both the
 * digits and their power of ten are exact, so the division rounds correctly. */
static inline double digits_decimal(struct span text)
{
    static const double scales[2][8] = {{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7},
                                        {-1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}};
    const size_t negative = *text.text == '-', length = text.length - negative;
    if (length - 1 >= 8)
        return NAN;
    uint64_t word = digits_load(text.text + negative, length);
    const uint64_t strays = digits_strays(word);
    size_t decimals = 0;
    if (strays) {
        decimals = (size_t)__builtin_clzll(strays) / 8;
        if (strays & (strays - 1) || text.text[text.length - 1 - decimals] != '.' || length == 1)
            return NAN;
        const uint64_t before = (strays >> 7) - 1;
        word = (word & before) << 8 | (word & ~before << 8);
    }
    return (double)digits_value(word) / scales[negative][decimals];
}

#endif
