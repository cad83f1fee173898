#include "io/span.h"

#define NO_BREAK_SPACE "\xC2\xA0"

struct span span_cut(struct span *rest, char separator)
{
    const char *end = rest->length ? memchr(rest->text, separator, rest->length) : NULL;
    const struct span piece = {rest->text, end ? (size_t)(end - rest->text) : rest->length};
    *rest = end ? (struct span){end + 1, rest->length - piece.length - 1} : (struct span){0};
    return piece;
}

struct span span_item(struct span list, char separator, size_t index)
{
    for (; index > 0 && list.text; index--)
        span_cut(&list, separator);
    return list.text ? span_cut(&list, separator) : span_of("");
}

/* Takes the next letter, in lower case, or digit; 0 at the end. */
static int take_letter(struct span *span)
{
    for (; span->length > 0; span->text++, span->length--) {
        const int c = (unsigned char)*span->text;
        const int lower = c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
        if (span_starts(*span, NO_BREAK_SPACE)) {
            span->text++;
            span->length--;
        } else if ((lower >= 'a' && lower <= 'z') || (c >= '0' && c <= '9') || c >= 0x80) {
            span->text++;
            span->length--;
            return lower;
        }
    }
    return 0;
}

bool span_alike(struct span a, struct span b)
{
    int letter;
    while ((letter = take_letter(&a)) == take_letter(&b))
        if (letter == 0)
            return true;
    return false;
}

static bool is_break(char c)
{
    return c == '.' || c == '_' || c == '-' || c == ' ' || c == ':';
}

struct span span_stem(struct span name, struct span pattern)
{
    enum { LONGEST_NAME = 200 };
    const bool stem_first = *pattern.text == '*';
    for (size_t at = 1; at + 1 < name.length && name.length <= LONGEST_NAME; at++) {
        const struct span left = {name.text, at},
                          right = {name.text + at + 1, name.length - at - 1};
        if (is_break(name.text[at]) && span_alike(stem_first ? right : left, pattern))
            return span_trim(stem_first ? left : right);
    }
    return span_of("");
}

uint32_t span_letters_hash(struct span span)
{
    uint32_t hash = 0;
    for (int letter; (letter = take_letter(&span)) != 0;)
        hash = 31 * hash + (uint32_t)letter;
    return hash;
}

static const char *next_word(const char *word)
{
    const char *bar = strchr(word, '|');
    return bar ? bar + 1 : NULL;
}

bool span_is(struct span span, const char *words)
{
    struct span after = span;
    const int initial = take_letter(&after);
    /* Most words fall at their first byte, which is a letter or a digit. */
    for (const char *word = words; initial != 0 && word; word = next_word(word))
        if ((*word | ' ') == initial && span_alike(span, (struct span){word, strcspn(word, "|")}))
            return true;
    return false;
}

/* The length of the space that starts a text, or 0. */
static size_t space_at(const char *text, size_t length)
{
    if (length > 0 && (*text == ' ' || *text == '\t'))
        return 1;
    return span_starts((struct span){text, length}, NO_BREAK_SPACE) ? 2 : 0;
}

struct span span_trim_spaces(struct span span)
{
    for (size_t space; (space = space_at(span.text, span.length)) > 0;)
        span = (struct span){span.text + space, span.length - space};
    while (span.length > 0) {
        if (space_at(span.text + span.length - 1, 1))
            span.length--;
        else if (span.length > 1 && space_at(span.text + span.length - 2, 2) == 2)
            span.length -= 2;
        else
            break;
    }
    return span;
}

/* The well-formed byte sequences of the Unicode standard's table 3-7. */
bool span_is_utf8(struct span span)
{
    const unsigned char *at = (const unsigned char *)span.text;
    for (size_t i = 0; i < span.length;) {
        const unsigned lead = at[i++];
        if (lead < 0x80)
            continue;
        const size_t tail = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
        if (lead < 0xC2 || lead > 0xF4 || span.length - i < tail)
            return false;
        unsigned low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
        unsigned high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
        for (const size_t end = i + tail; i < end; i++, low = 0x80, high = 0xBF)
            if (at[i] < low || at[i] > high)
                return false;
    }
    return true;
}
