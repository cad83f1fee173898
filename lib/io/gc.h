/* GC content: a column beside log ratios, or a wig file as HMMcopy's gcCounter writes. */
#ifndef CLONAL_IO_GC_H
#define CLONAL_IO_GC_H

#include "io/reader.h"

#define COLUMN_GC "gc|gc_content|GC.percent"

/* Adds the current row's GC content, as a share or a percentage, if it has one. */
void read_gc(struct reader *reader, struct grid *grid, int column, struct gc_stretch where);

/* Whether a file starts as a wig file does. */
bool is_wig(struct span head);
void read_wig(struct reader *reader, struct stream *stream);

#endif
