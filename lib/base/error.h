/* Where errors are born, and the per-thread texts that the library lends to hosts. */
#ifndef CLONAL_BASE_ERROR_H
#define CLONAL_BASE_ERROR_H

#include <clonal/status.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum { ERROR_MESSAGE_SIZE = 1024 };

/* Sets this thread's message, then calls clonal_error_born, the place for a breakpoint. The
 * arguments may include clonal_error_message(), to add context to an error. */
void error_record(clonal_status status, const char *format, ...) PRINTF_LIKE(2, 3);

/* Records an error and evaluates to its status. A macro, so that analysers see the value. */
#define error_raise(status, ...) (error_record((status), __VA_ARGS__), (status))

/* Records an error from errno, as "cannot <action> '<path>': <reason>". */
void error_record_file(const char *action, const char *path);
#define error_file(action, path) (error_record_file((action), (path)), CLONAL_ERROR_FILE)

/* Whether a public function's pointer argument is NULL; if so, records CLONAL_ERROR_ARGUMENT. */
#define is_null(argument)                                                                          \
    (!(argument) &&                                                                                \
     (error_record(CLONAL_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #argument), true))

/* The same for the place where a handle is to be written, which it also clears. */
#define is_null_output(argument) (is_null(argument) || (*(argument) = NULL, false))

/* Whether an index argument is not below `count`; if so, records CLONAL_ERROR_ARGUMENT. */
#define is_outside(index, count)                                                                   \
    ((index) >= (count) && (error_record(CLONAL_ERROR_ARGUMENT, "%s: %s is %zu, not below %zu",    \
                                         __func__, #index, (size_t)(index), (size_t)(count)),      \
                            true))

/* CLONAL_ERROR_STATE for a handle that an earlier call left halfway through a change. */
clonal_status error_if_broken(bool broken);

/* A `_dump` function calls dump_begin, then dump_printf, and returns what dump_begin gave. Text
 * past a few kilobytes is dropped. */
const char *dump_begin(void);
void dump_printf(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
