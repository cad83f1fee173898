/* Groups of columns that several formats have. */
#ifndef CLONAL_IO_COLUMNS_H
#define CLONAL_IO_COLUMNS_H

#include "io/reader.h"

/* The names that columns go by, in any format. */
#define COLUMN_TUMOUR "tumour_id|tumor_id|patient_id|patient"
#define COLUMN_SAMPLE "sample_id|sample|sample_name|Tumor_Sample_Barcode"
#define COLUMN_CONTIG "chrom|chromosome|chr|contig|seqnames"
#define COLUMN_POSITION "pos|position|posn"
#define COLUMN_START "start|startpos|loc.start|start_position|Start_Position.bp.|chromStart"
#define COLUMN_END "end|endpos|loc.end|end_position|End_Position.bp.|chromEnd|stop"
#define COLUMN_GENE "gene|Hugo_Symbol|gene_symbol|gene_name"
#define COLUMN_REF "ref_counts|ref_count|ref_reads|t_ref_count|ref_depth"
#define COLUMN_ALT                                                                                 \
    "alt_counts|alt_count|alt_reads|var_counts|var_count|var_reads|variant_counts|variant_reads|"  \
    "t_alt_count|alt_depth|NrefCount"
#define COLUMN_DEPTH "depth|total_counts|total_count|total_reads|total_depth|t_depth|coverage|DP"
#define COLUMN_TOTAL_CN "total_cn|copy_number|cn"
#define COLUMN_PURITY "tumour_content|tumor_content|purity"
#define COLUMN_PLOIDY "ploidy|tumour_ploidy|tumor_ploidy"
#define COLUMN_SEX "sex|gender"

/* The columns that say whose row it is; any may be ABSENT. */
struct owner_columns {
    int tumour, sample, purity, ploidy, time, sex, group;
    int32_t track; /* Of the row before. */
};

struct owner_columns columns_of_owner(struct reader *reader, struct grid *grid, const char *tumour,
                                      const char *sample);

/* The current row's track, which takes the row's purity, sex and group. */
int32_t read_owner(struct reader *reader, struct grid *grid, struct owner_columns *columns);

/* The second half of read_owner, for a format that finds the track in its own way. */
void read_description(struct reader *reader, struct grid *grid, const struct owner_columns *columns,
                      struct track *track);

/* Gives the row its contig and position, if the cells have them. */
void read_place(struct reader *reader, struct grid *grid, int contig, int position,
                struct row *row);

struct count_columns {
    int ref, alt, depth;
};

/* Takes the reference count as given, or else from the depth. False if the row has no counts. */
bool read_counts(struct grid *grid, struct count_columns columns, struct reading *reading);

/* The reference's reads, with the rest of the depth if that is too much to be errors: the reads of
 * a third allele are depth too. */
int32_t reads_without_variant(int32_t ref, int32_t alt, int32_t depth);

/* Not finite, as from a depth of zero, means unknown. */
float read_log_ratio(struct grid *grid, int column);

struct copy_columns {
    int major, minor, total;
    bool fitted; /* The numbers are a caller's estimates, which may be negative. */
};

struct copies {
    float major, minor, total;
};

/* Callers that fit real numbers stray a little below zero. */
static inline float copies_fitted(double copies)
{
    return isnan(copies) ? UNKNOWN : (float)fmax(copies, 0);
}

/* Estimates of a share of cells stray a little outside 0 to 1. With none, a segment is clonal. */
static inline float share_clamped(double share)
{
    return isnan(share) ? 1 : (float)fmin(fmax(share, 0), 1);
}

static inline void reading_set_copies(struct reading *reading, struct copies copies)
{
    reading->major_cn = copies.major;
    reading->minor_cn = copies.minor;
    reading->total_cn = copies.total;
}

/* Returns whether the segment now has any value. */
static inline bool segment_set_copies(struct segment *segment, struct copies copies)
{
    segment->major_cn = copies.major;
    segment->minor_cn = copies.minor;
    segment->total_cn = copies.total;
    return !isnan(segment->log_ratio) || has_copies(segment);
}

/* Works out what follows from the numbers that are given, any of which may be UNKNOWN. */
struct copies copies_complete(struct copies given);
struct copies read_copies(struct grid *grid, struct copy_columns columns);

#endif
