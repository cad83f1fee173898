/* Status codes, error messages and the version. */
#ifndef CLONAL_STATUS_H
#define CLONAL_STATUS_H

#if defined(__GNUC__)
#define CLONAL_API __attribute__((visibility("default")))
#else
#define CLONAL_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The version of these headers. clonal_version() gives the library's. */
#define CLONAL_VERSION "1.1.0"
#define CLONAL_VERSION_MAJOR 1
#define CLONAL_VERSION_MINOR 1
#define CLONAL_VERSION_PATCH 0

/* For comparisons in the preprocessor: 10100 is 1.1.0. Release 1.0.0 leaves it undefined. */
#define CLONAL_VERSION_NUMBER                                                                      \
    (CLONAL_VERSION_MAJOR * 10000 + CLONAL_VERSION_MINOR * 100 + CLONAL_VERSION_PATCH)

/* Errors are negative. A number never changes its meaning; later releases may add more. */
typedef enum clonal_status {
    CLONAL_OK = 0,              /* Done. */
    CLONAL_CONTINUE = 1,        /* A step was taken, and more remain. */
    CLONAL_ERROR_ARGUMENT = -1, /* NULL, out of range, not finite, or an unknown name. */
    CLONAL_ERROR_SETTING = -2,  /* An unknown setting, or a value that it cannot take. */
    CLONAL_ERROR_INPUT = -3,    /* The data are malformed, ambiguous or unfit for the job. */
    CLONAL_ERROR_LIMIT = -4,    /* The data pass a stated limit. */
    CLONAL_ERROR_FILE = -5,     /* A file or folder could not be read or written. */
    CLONAL_ERROR_MEMORY = -6,   /* An allocation failed. */
    CLONAL_ERROR_THREAD = -7,   /* Not returned: calls use the threads that they can start. */
    CLONAL_ERROR_STATE = -8     /* The call makes no sense at this point. */
} clonal_status;

/* Explains the calling thread's latest error; for bad input, with the file, line, column and
 * value. Never fails, and is empty before any error. The library owns the text, which lasts until
 * this thread's next error. Each thread has its own. */
CLONAL_API const char *clonal_error_message(void);

/* The library's version, as "major.minor.patch". Never fails. The text is static. Any thread. */
CLONAL_API const char *clonal_version(void);

#ifdef __cplusplus
}
#endif

#endif
