/* The stages that make a study of a dataset, in the order in which they run. */
#ifndef CLONAL_DATA_JOIN_JOIN_H
#define CLONAL_DATA_JOIN_JOIN_H

#include "base/error.h"
#include "base/sort.h"
#include "data/dataset.h"

/* An assignment's sample, for the matched normal. */
enum { NORMAL_SAMPLE = -2 };

/* Where a track went in the study. Its tumour is UNKNOWN if it was not used. */
struct assignment {
    int32_t tumour, sample;
};

/* What is known of a tumour and is not kept in the study. */
struct patient {
    struct range germline, somatic; /* Its rows, among the join's entries. */
    int sex;                        /* As stated, or SEX_AUTO. */
    bool has_normal, ungenotyped, has_y_segment;
    double *called_purity; /* For each sample, as the callers estimated it; or NaN. */
};

struct join {
    const clonal_dataset *dataset;
    const struct settings *settings;
    enum study_purpose purpose;
    struct study *study;
    struct pool scratch;
    const char *label_text, *id_text; /* The study's copies of the dataset's. */
    struct names notes;               /* As the dataset's. */
    int32_t *contig_of;               /* For each spelling; UNKNOWN if no site can be on it. */
    bool *spells_y;                   /* For each spelling. */
    int32_t *gene_of, *clone_of;      /* For each label. */
    struct assignment *assignments;   /* For each track. */
    struct patient *patients;         /* For each tumour. */
    uint8_t *fates;                   /* For each row. */
    struct keyed *entries;            /* The rows in use, by tumour and kind. */
    struct map *maps; /* By tumour and sample, and then from the fewest segments up. */
    size_t map_count;
    uint8_t *segment_fates; /* For each segment. */
    bool picks_samples;     /* The setting `tumour` names samples. */
};

static inline const char *join_label(const struct join *join, int32_t label)
{
    return join->label_text + join->dataset->labels.starts[label];
}

static inline const struct source *join_source(const struct join *join, int32_t track)
{
    return &join->dataset->sources[join->dataset->tracks[track].source];
}

static inline const char *join_file(const struct join *join, int32_t track)
{
    return join_label(join, join_source(join, track)->name);
}

/* Gives each label whose rank is not UNKNOWN its place among them in natural order. */
clonal_status join_rank_labels(struct join *join, int32_t *rank, size_t *count);

/* An array of UNKNOWN in the join's scratch, or NULL. */
int32_t *join_unknowns(struct join *join, size_t count);

/* Merges the spellings of each contig. */
clonal_status join_contigs(struct join *join);

/* Whether two sources have a contig in common, or neither has any. */
bool join_overlap(const struct join *join, const struct source *a, const struct source *b);

/* Makes the tumours and their samples, and assigns the tracks. */
clonal_status join_samples(struct join *join);

/* Gives tumours their group and stated sex. */
clonal_status join_descriptions(struct join *join);

/* Gives samples their stated purity and ploidy. */
clonal_status join_purity(struct join *join);

/* Chooses the rows to use, makes the entries and numbers the genes. */
clonal_status join_selection(struct join *join);

/* A part of that: drops the entries that the setting `drivers` leaves out of a cohort. */
clonal_status join_keep_drivers(const struct join *join);

/* Gives tumours the edges of their given trees. */
clonal_status join_trees(struct join *join);

/* Makes the sites of the tumour with this index from its entries. */
clonal_status join_germline(struct join *join, size_t index);
clonal_status join_somatic(struct join *join, size_t index);

/* Puts each track's segments in order. */
clonal_status join_maps(struct join *join);

/* Settles each tumour's sex, and with it the normal copies at each site. */
clonal_status join_sex(struct join *join);

/* Copies copy numbers and log ratios from segments onto the sites that they cover. */
clonal_status join_segments(struct join *join);

/* Makes the depth sites of a lone tumour, from its bins or segments. */
clonal_status join_depth(struct join *join);

/* Gives a lone tumour's sites their GC content. */
clonal_status join_gc(struct join *join);

/* Counts what became of every line, and writes the study's notes. */
clonal_status join_account(struct join *join);

/* A fate's name in the summary and the "rows" table. */
const char *fate_name(enum fate fate);

#endif
