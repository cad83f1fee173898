/* A dataset joined and put in order: what the methods read. It owns all its memory, and its
 * contents ignore the order of rows, samples and files. */
#ifndef CLONAL_DATA_STUDY_H
#define CLONAL_DATA_STUDY_H

#include "base/memory.h"

#include <clonal/dataset.h>
#include <stdbool.h>
#include <stdint.h>

enum site_kind { SITE_SOMATIC, SITE_GERMLINE, SITE_PHASED };

enum { UNKNOWN = -1 };

/* One site in one sample. A missing row has no reads, and is otherwise unknown. */
struct reading {
    int32_t ref, alt;
    float log_ratio;  /* NaN where unknown. */
    float error_rate; /* 0.001 where not given. */
    /* UNKNOWN where not given; the total may stand alone. Whole numbers are the commonest state,
     * and fractions are the mean over the tumour cells. */
    float major_cn, minor_cn, total_cn;
    int32_t normal_cn; /* Always known: as given, or from the contig and sex. */
};

struct site {
    const char *id; /* Never NULL for a somatic site: made from its place or gene if not given. */
    int64_t pos;
    int32_t contig; /* Into the study's contigs, or UNKNOWN for a site with no place. */
    int32_t gene;   /* Into the study's genes, or UNKNOWN. */
    int32_t clone;  /* Sites of a tumour that share one have no known order; or UNKNOWN. */
    enum site_kind kind;
};

/* Sites, and their readings at [site * sample_count + sample]. Sorted by contig, position and id;
 * those with no place come last, by id. */
struct sites {
    size_t count;
    struct site *site;
    struct reading *reading;
    float *gc; /* [site]: the share of G and C, or NaN. NULL if the input gives none. */
};

/* In one tree, a clone is another's CHILD, or the SAME as it. In every tree, a clone may instead be
 * a part of another that is before or after an event there: as its reads say if it is TIMED, and
 * otherwise as most of that clone's mutations are. */
enum edge_kind { EDGE_CHILD, EDGE_SAME, EDGE_TIMED, EDGE_UNTIMED };

/* In a study these are numbered as the sites' clones are, and the germline is UNKNOWN, as is the
 * tree of an edge that is in all. In a dataset they are labels, and those two are BLANK. */
struct clone_edge {
    int32_t tree, clone, parent;
    enum edge_kind kind;
    float value; /* The tree's weight, or the chance of being before the event. */
};

struct tumour {
    const char *name;  /* Empty if the input gives none. */
    const char *group; /* NULL unless tumours are grouped. */
    bool male;
    size_t sample_count;
    const char **samples;           /* In natural order of name. */
    double *purity, *ploidy, *time; /* For each sample; NaN where not given. */
    struct sites germline;          /* Germline and phased sites; each has a place. */
    struct sites somatic;
    struct sites depth; /* Places that have log ratios and no reads: bins, or points of segments. */
    struct clone_edge *edges; /* Of any given trees, sorted by tree, clone, kind and parent. */
    size_t edge_count;
};

enum contig_kind { CONTIG_AUTOSOME, CONTIG_X, CONTIG_Y, CONTIG_MITOCHONDRION };

struct contig {
    const char *name; /* As the user wrote it. */
    enum contig_kind kind;
    bool counted;      /* A file of read counts has it, and not only one of segments. */
    const char *plain; /* The name that all its spellings share. */
};

/* 1 for chr1 or NC_000001.11, MT for chrM, and so on. It may point into the spelling. */
const char *contig_plain_name(const char *spelling);

/* A line for the summary: rows read, used and set aside, and what was assumed. */
struct note {
    const char *key, *value; /* A warning's key is WARNING_PREFIX and its code. */
    int32_t sample;          /* That a tumour's warning is about, or UNKNOWN. */
};

#define WARNING_PREFIX "warning:"

/* What became of a line of input. */
enum fate {
    FATE_USED,
    FATE_FAILED_FILTER,
    FATE_NO_COUNTS,
    FATE_NO_VALUE,
    FATE_NO_VARIANT,
    FATE_REPEATED,
    FATE_NOT_HETEROZYGOUS,
    FATE_NOT_SOMATIC,
    FATE_NOT_CALLED,
    FATE_NOT_DRIVER,
    FATE_NO_CLONE,
    FATE_SILENT,
    FATE_NO_GENE,
    FATE_UNLISTED_GENE,
    FATE_RARE_GENE,
    FATE_NO_SITE,
    FATE_SUPERSEDED,
    FATE_OTHER_SOLUTION,
    FATE_OTHER_SAMPLE,
    FATE_COUNT
};

/* The lines of one file, by their fate. */
struct tally {
    const char *file, *format;
    size_t read, lines[FATE_COUNT];
};

struct study {
    struct pool pool;
    size_t tumour_count, gene_count, contig_count, note_count, tally_count;
    struct tumour *tumours; /* In natural order of name, as are genes and contigs. */
    const char **genes;
    struct contig *contigs;
    struct note *notes;
    struct tally *tallies;
};

/* A cohort needs a tumour and a gene for each site it uses, and keeps tumours with no such site. */
enum study_purpose { STUDY_ONE_TUMOUR, STUDY_COHORT, STUDY_AS_IS };

/* Fills a zeroed study, which is to be released even on failure. Threads may share the dataset.
 * STUDY_ONE_TUMOUR refuses any number of tumours but one, and a tumour with no site. */
clonal_status study_build(struct study *study, const clonal_dataset *dataset,
                          enum study_purpose purpose);

/* A hash of everything but the notes and tallies, which ties a checkpoint to its data. */
uint64_t study_fingerprint(const struct study *study);

void study_release(struct study *study);

#endif
