/* The formats that differ only in the names of their columns. callers.c describes them, and a few
 * readers serve them all. */
#ifndef CLONAL_IO_CALLERS_H
#define CLONAL_IO_CALLERS_H

#include "io/formats.h"

/* A format's dialect. Each text is a list of names, as in "first|second", or NULL where the format
 * has no such column or calls it as the table of counts does. */
struct column_names {
    const char *tumour, *sample, *position, *purity, *ploidy;

    /* Of sites. */
    const char *ref, *alt, *depth;
    const char *ref_allele, *alt_allele, *gene;
    const char *baf, *normal_depth; /* The first takes the place of counts. */
    const char *zygosity;           /* "hom" where the normal is homozygous. */
    bool folded;                    /* The BAF is the rarer allele's. */

    /* Of sites or segments. */
    const char *log_ratio, *depth_ratio;
    const char *major, *minor, *total;
    const char *karyotype; /* Both alleles, as in "2:1". */

    /* Of segments. */
    const char *major_share;               /* Of the total, in place of the alleles' copies. */
    const char *share;                     /* Of the cells that have these copies. */
    const char *subclonal;                 /* TRUE where that share is under 1, and not stated. */
    const char *other_major, *other_minor; /* Of the other tumour cells; else the normal's. */
    bool zero_based;                       /* As in BED: the start is the base before the first. */
    bool abutting;                         /* A bin at a `position` ends where the next starts. */

    /* Of purity files that list several solutions: the row of the best, counting from 1. */
    size_t best_row;

    /* A column that looks as if it should be used and is not, or else the whole file; and why. */
    const char *unused, *reason;
};

static inline const char *or_else(const char *names, const char *usual)
{
    return names ? names : usual;
}

/* Says in the summary why a column of the format's is not used, if the grid has it. */
static inline void note_unused(struct reader *reader, const struct grid *grid,
                               const struct column_names *names)
{
    if (grid_find(grid, names->unused) != ABSENT)
        reader_note(reader, "column_set_aside", "%s of %s %s", names->unused, reader->cursor.name,
                    names->reason);
}

/* A row for each site and sample; and a row for each site, with columns for each sample. */
void read_sites(struct reader *reader, struct grid *grid, const struct format *format);
void read_wide_sites(struct reader *reader, struct grid *grid, const struct format *format);

/* SNPs with a BAF and perhaps a depth; and with a count of each base. */
void read_bafs(struct reader *reader, struct grid *grid, const struct format *format);
void read_base_counts(struct reader *reader, struct grid *grid, const struct format *format);

void read_segments(struct reader *reader, struct grid *grid, const struct format *format);

/* HATCHet's copies of each clone, which become their mean. */
void read_clone_segments(struct reader *reader, struct grid *grid, const struct format *format);

void read_purities(struct reader *reader, struct grid *grid, const struct format *format);

/* A sample sheet, which names files, and a clinical table. */
void read_sample_sheet(struct reader *reader, struct grid *grid, const struct format *format);
void read_clinical(struct reader *reader, struct grid *grid, const struct format *format);

/* Two formats that no names of columns can tell. ASCAT's BAF and LogR files have a column for each
 * sample, and some callers write their estimates as lines of a key and a value. */
extern const struct format ascat_values_format, parameters_format;
bool has_ascat_values(const struct grid *grid);
bool has_parameters(const struct stream *stream);

/* The columns of a wide table, where * stands for a sample's name. */
#define WIDE_REF                                                                                   \
    "*ref_counts|*ref_count|*ref_reads|*ref_depth|*ref|ref_counts*|ref_count*|ref_reads*|ref*"
#define WIDE_ALT                                                                                   \
    "*alt_counts|*alt_count|*alt_reads|*alt_depth|*var_counts|*var_count|*var_reads|"              \
    "*variant_reads|*mut_count|*mut_reads|*alt|*var|*mut|*NV|alt_counts*|alt_count*|alt_reads*|"   \
    "var_counts*|var_count*|var_reads*|alt*|var*|NV*"
#define WIDE_ID "mutation_id|variant_id|mutation|id"
#define WIDE_DEPTH "*total_reads|*total_depth|*depth|*coverage|*DP|total_reads*|depth*|DP*"

#define COLUMN_FILE "file|path|filename"

#endif
