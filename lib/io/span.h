/* Pieces of a line. */
#ifndef CLONAL_IO_SPAN_H
#define CLONAL_IO_SPAN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Borrowed bytes, with no NUL after them. */
struct span {
    const char *text;
    size_t length;
};

static inline struct span span_of(const char *text)
{
    return (struct span){text, strlen(text)};
}

static inline bool span_equals(struct span a, struct span b)
{
    /* Names that differ mostly do so at the end, and then need no call. */
    return a.length == b.length &&
           (a.length == 0 || (a.text[a.length - 1] == b.text[a.length - 1] &&
                              memcmp(a.text, b.text, a.length) == 0));
}

static inline bool span_starts(struct span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

/* Takes off and returns what comes before the next separator. After the last piece, the text of
 * `rest` is NULL. */
struct span span_cut(struct span *rest, char separator);

/* The piece with this index, counting from 0; empty if there are too few. */
struct span span_item(struct span list, char separator, size_t index);

/* Whether two texts have the same letters and digits, whatever their case: Ref.Counts and
 * ref_counts do. */
bool span_alike(struct span a, struct span b);

/* With the pattern "*ref" or "ref*", the P1 of a name like P1.ref or ref_P1; else an empty text. */
struct span span_stem(struct span name, struct span pattern);

/* Equal for texts that are alike. */
uint32_t span_letters_hash(struct span span);

/* Whether the text is like one of the words in "first|second", which start with no mark. */
bool span_is(struct span span, const char *words);

/* Without the spaces around it, no-break ones included. */
struct span span_trim_spaces(struct span span);

/* The same, with no call for the usual cell, which starts and ends with visible ASCII. */
static inline struct span span_trim(struct span span)
{
    const bool clean = span.length == 0 || ((signed char)span.text[0] > ' ' &&
                                            (signed char)span.text[span.length - 1] > ' ');
    return clean ? span : span_trim_spaces(span);
}

bool span_is_utf8(struct span span);

#endif
