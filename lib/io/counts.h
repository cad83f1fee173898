/* What long and wide tables of counts share. */
#ifndef CLONAL_IO_COUNTS_H
#define CLONAL_IO_COUNTS_H

#include "io/callers.h"

/* The columns that are the same in every sample. */
struct site_columns {
    int id, gene, contig, position, ref_allele, alt_allele, kind, gc;
    enum site_kind usual_kind;
};

struct sample_columns {
    struct count_columns counts;
    struct copy_columns copies;
    int karyotype, log_ratio, normal_cn, error_rate;
};

struct site_columns find_site_columns(struct grid *grid, const struct format *format);
struct sample_columns find_sample_columns(struct grid *grid, const struct column_names *names);

/* Gives a row its kind, place and names. */
void read_site(struct reader *reader, struct grid *grid, const struct site_columns *columns,
               struct row *row);

/* Gives a reading everything but its counts. */
void read_context(struct grid *grid, const struct sample_columns *columns, struct reading *reading);

#endif
