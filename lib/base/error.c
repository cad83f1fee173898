#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>

enum { DUMP_SIZE = 4096 };

static _Thread_local char message[ERROR_MESSAGE_SIZE];
static _Thread_local char dump[DUMP_SIZE];

/* Every error passes through here, with its message ready: `break clonal_error_born`. The empty
 * assembly keeps the optimiser from removing the call or its arguments. */
static __attribute__((noinline, used)) void clonal_error_born(clonal_status status,
                                                              const char *text)
{
    __asm__ volatile("" : : "r"(status), "r"(text) : "memory");
}

void error_record(clonal_status status, const char *format, ...)
{
    char text[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    /* Messages quote users' files, which must not be able to drive a terminal. */
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7f')
            *c = ' ';
    memcpy(message, text, strlen(text) + 1);
    clonal_error_born(status, message);
}

void error_record_file(const char *action, const char *path)
{
    char room[128] = "";
#ifdef __GLIBC__
    const char *reason = strerror_r(errno, room, sizeof room);
#else
    const char *reason = strerror_r(errno, room, sizeof room) == 0 ? room : "unknown error";
#endif
    error_record(CLONAL_ERROR_FILE, "cannot %s '%s': %s", action, path, reason);
}

clonal_status error_if_broken(bool broken)
{
    return broken ? error_raise(CLONAL_ERROR_STATE,
                                "an earlier call failed halfway; finalize the handle")
                  : CLONAL_OK;
}

const char *clonal_error_message(void)
{
    return message;
}

const char *clonal_version(void)
{
    return CLONAL_VERSION;
}

const char *dump_begin(void)
{
    dump[0] = '\0';
    return dump;
}

void dump_printf(const char *format, ...)
{
    const size_t used = strlen(dump);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(dump + used, sizeof dump - used, format, arguments);
    va_end(arguments);
}
