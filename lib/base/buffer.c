#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

char *buffer_room(struct buffer *buffer, size_t size)
{
    if (!buffer->failed && size >= buffer->capacity - buffer->size)
        buffer->failed = memory_reserve(&buffer->bytes, &buffer->capacity, buffer->size + size + 1,
                                        1) != CLONAL_OK;
    return buffer->failed ? NULL : buffer->bytes + buffer->size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    char *room = buffer_room(buffer, size);
    if (!room)
        return;
    if (size)
        memcpy(room, bytes, size);
    room[size] = '\0';
    buffer->size += size;
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const int length = text_vformat(NULL, 0, format, arguments);
    char *room = length < 0 ? NULL : buffer_room(buffer, (size_t)length);
    if (room)
        buffer->size += (size_t)text_vformat(room, (size_t)length + 1, format, again);
    va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}

/* A spreadsheet runs a cell that starts with one of these signs, unless it is just a number. */
static bool starts_formula(const char *name, size_t length)
{
    double number;
    const bool signed_text = *name == '=' || *name == '+' || *name == '-' || *name == '@';
    return signed_text && length > 1 && !text_to_real(name, length, &number);
}

void buffer_add_escaped(struct buffer *buffer, const char *name, const char *also)
{
    const size_t length = strlen(name);
    char *const start = buffer_room(buffer, 3 * length), *out = start;
    if (!start)
        return;
    const bool formula = starts_formula(name, length);
    for (size_t i = 0; i < length; i++) {
        const unsigned char c = (unsigned char)name[i];
        if (c < ' ' || c == '"' || c == 0x7f || (i == 0 && formula) || (*also && strchr(also, c))) {
            *out++ = '%';
            *out++ = "0123456789ABCDEF"[c >> 4];
            *out++ = "0123456789ABCDEF"[c & 15];
        } else {
            *out++ = (char)c;
        }
    }
    *out = '\0';
    buffer->size += (size_t)(out - start);
}
