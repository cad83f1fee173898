/* The formats that differ only in the names of their columns. callers.c describes them, and one
 * reader serves each role. */
#ifndef CLONAL_IO_CALLERS_H
#define CLONAL_IO_CALLERS_H

#include "io/formats.h"

/* A format's dialect. Each text is a list of names, as in "first|second", or NULL. */
struct column_names {
    const char *sample; /* Where the format has its own name for it. */

    const char *log_ratio, *depth_ratio;
    const char *major, *minor, *total;
    const char *share;                     /* Of the cells that have these copies. */
    const char *subclonal;                 /* TRUE where that share is under 1, and not stated. */
    const char *other_major, *other_minor; /* Of the other tumour cells; else the normal's. */
    bool zero_based;                       /* As in BED: the start is the base before the first. */

    const char *unused, *reason; /* A column that looks as if it should be used, and why not. */
};

void read_segments(struct reader *reader, struct grid *grid, const struct format *format);

/* HATCHet's copies of each clone, which become their mean. */
void read_clone_segments(struct reader *reader, struct grid *grid, const struct format *format);

#endif
