/* The formats, and the way from a path to the reader of the right one. */
#ifndef CLONAL_IO_FORMATS_H
#define CLONAL_IO_FORMATS_H

#include "io/columns.h"

enum { MAX_SIGNATURE = 6 };

struct format {
    const char *name;
    const char *signature[MAX_SIGNATURE]; /* The columns that a header must have. */
    enum role role;
    unsigned traits;
    void (*read)(struct reader *reader, struct grid *grid, const struct format *format);
    const void *dialect; /* For a reader that serves several formats. */
};

/* Each list ends with a format that has no name, and has the more particular ones first. */
extern const struct format fit_formats[], maf_formats[], revolver_formats[], ssm_formats[],
    pileup_formats[], hatchet_formats[], caller_formats[], tree_formats[];

/* Finds the header, leaving the grid there; NULL after a failure. */
const struct format *detect_format(struct reader *reader, struct grid *grid);

/* Adds a file or a result folder. `given` is what a sample sheet says of it, or NULL. */
clonal_status read_path(clonal_dataset *dataset, const char *path, const struct track *given);

#endif
