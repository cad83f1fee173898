/* Numbers to and from text, whatever the host's locale, and a growing string. */
#ifndef CLONAL_BASE_TEXT_H
#define CLONAL_BASE_TEXT_H

#include "base/error.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads all `length` bytes as a finite decimal number: no spaces, hex, nan or inf. */
bool text_to_real(const char *text, size_t length, double *value);

/* Reads a whole number, however it is written: 69424, 69424.0 or 1e+05. */
bool text_to_integer(const char *text, size_t length, int64_t *value);

enum { TEXT_NUMBER_SIZE = 32 };

/* Each writes at most TEXT_NUMBER_SIZE bytes and no NUL, and returns the end. A real keeps seven
 * significant digits, and at least four decimals; NaN is NA. */
char *text_from_integer(char *out, int64_t value);
char *text_from_real(char *out, double value);

/* vsnprintf and snprintf in the C locale. */
int text_vformat(char *out, size_t size, const char *format, va_list arguments) PRINTF_LIKE(3, 0);
int text_format(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);

/* Orders names as people do, "chr2" before "chr10"; zero only for equal strings. */
int text_compare_natural(const char *a, const char *b);

/* Bytes that grow, with a NUL after them once any are added; start from {0}. Failure sticks. */
struct buffer {
    char *bytes;
    size_t size, capacity;
    bool failed;
};

/* Room for `size` more bytes and a NUL, or NULL. The caller adds what it used to buffer->size. */
char *buffer_room(struct buffer *buffer, size_t size);
void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
void buffer_release(struct buffer *buffer);

/* Adds a user's name so that it stays text in a table cell: control characters, quotes, a leading
 * sign of a formula, and any character in `also`, become %XX as in VCF. */
void buffer_add_escaped(struct buffer *buffer, const char *name, const char *also);

static inline clonal_status buffer_status(const struct buffer *buffer)
{
    return buffer->failed ? CLONAL_ERROR_MEMORY : CLONAL_OK;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
