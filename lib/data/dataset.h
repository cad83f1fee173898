/* The inside of a dataset: what the files said, in the order in which they said it. The readers
 * fill it, and the join makes a study of it. */
#ifndef CLONAL_DATA_DATASET_H
#define CLONAL_DATA_DATASET_H

#include "base/names.h"
#include "data/study.h"
#include "model/settings.h"

#include <math.h>

/* Names are held as numbers. These two are always there: the empty name, which stands for none,
 * and the label of a sample that nothing names. */
enum { BLANK, DEFAULT_SAMPLE };

/* Of one tumour. Pairtree's largest studies have about 100. */
enum { MAX_SAMPLES = 1000 };

/* PyClone-VI's default. */
#define DEFAULT_ERROR_RATE 0.001f

/* Purities that agree to two decimals are one value, rounded in two ways. */
#define PURITY_TOLERANCE 0.005

#define NO_READING                                                                                 \
    ((struct reading){0, 0, NAN, DEFAULT_ERROR_RATE, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN})

static const char *const SITE_KIND_NAMES[] = {"somatic", "germline", "phased"};

/* What a file is for, from the most to the least say over the names of samples. */
enum role { ROLE_SOMATIC, ROLE_GERMLINE, ROLE_SEGMENTS, ROLE_PURITY, ROLE_DESCRIPTION };

/* What the join needs to know of a format. */
enum trait {
    TRAIT_WHOLE_SAMPLE = 1,   /* Two such files on the same contigs are two samples. */
    TRAIT_MANY_PATIENTS = 2,  /* Its samples are separate tumours, unless something joins them. */
    TRAIT_UNGENOTYPED = 4,    /* It may list homozygous positions too. */
    TRAIT_RAW_DEPTH = 8,      /* Its log ratios are of uncorrected depths. */
    TRAIT_BINS = 16,          /* Its segments are bins, each measured by itself. */
    TRAIT_POOLED_NORMAL = 32, /* Its log ratios may be against normals of the other sex. */
    TRAIT_DIPLOID_X = 64,     /* It may count a man's X from two copies. */
    TRAIT_NUMBERED_X = 128,   /* X has the number after the last autosome's. */
    TRAIT_SHARE_OF_ALL_CELLS = 256, /* Its segments' shares count the normal cells too. */
    TRAIT_MAY_OMIT_NEUTRAL = 512,   /* It may list the altered segments only. */
    TRAIT_HAPLOID_Y = 1024, /* Its log ratios on Y are against one copy, whatever the sex. */
    TRAIT_NO_DEPTH = 2048,  /* Its counts were made from fractions, at a nominal depth. */
};

struct range {
    size_t first, end;
};

/* One file, or one table of the host's. */
struct source {
    int32_t name, stem; /* Labels: the path, and the file's name up to its first dot. */
    const char *format; /* Static. */
    enum role role;
    unsigned traits;
    int shown_sex;                      /* By a pileup's reads on X; SEX_AUTO if they show none. */
    size_t read, set_aside[FATE_COUNT]; /* Lines, and those of them that left nothing here. */
    struct range rows, segments, tracks, spellings;
};

/* One sample, as one source knows it. A clinical table has tracks and nothing else. */
struct track {
    int32_t source;
    int32_t tumour, sample, group; /* Labels. */
    double purity, ploidy, time;   /* NaN where not given. */
    int sex;                       /* SEX_AUTO where not given. */
    int32_t pair; /* Label: the T of T_vs_N, if the sample has no better name than that. */
    bool normal, unwanted;
    bool estimated; /* The purity and ploidy are a caller's, and yield to those of the user. */
};

/* One site in one track. */
struct row {
    struct reading reading;
    int32_t track;
    int32_t spelling; /* Of its contig, or UNKNOWN. */
    uint32_t pos, line;
    int32_t id;                   /* Where it starts among the ids, or BLANK. */
    int32_t alleles, gene, clone; /* Labels. Where there are alleles, the place is the identity. */
    uint8_t kind;                 /* An enum site_kind. */
    bool silent : 1;              /* It leaves the protein of its gene as it was. */
    bool passenger : 1;    /* Its table says that it is no driver, so a cohort leaves it out. */
    bool event : 1;        /* It stands for a doubling, or for a gain or loss of a named region. */
    bool uncalled : 1;     /* The caller did not find it here, so it needs a call elsewhere. */
    uint16_t normal_depth; /* 0 where not given. It tells one X from two. */
};

/* A stretch of one track's genome, 1-based and inclusive. */
struct segment {
    int32_t track, spelling;
    uint32_t start, end;
    float log_ratio;
    float major_cn, minor_cn, total_cn;
    /* Of the tumour cells, those with these copies; the rest have the normal's. NaN for a subclone
     * of unstated size. */
    float share;
    uint32_t line;
};

/* The share of G and C among the bases of a stretch. */
struct gc_stretch {
    int32_t spelling;
    uint32_t start, end;
    float gc;
};

struct track_edge {
    int32_t track;
    struct clone_edge edge;
};

struct clonal_dataset {
    clonal_model *model;
    struct names
        labels;        /* Of files, tumours, samples, genes, groups, clones, contigs and alleles. */
    struct buffer ids; /* Of mutations, each ended by a NUL. Too many to intern, so some repeat. */
    struct names notes; /* For the summary: each a key, a NUL and a value. */
    struct source *sources;
    struct track *tracks;
    struct row *rows;
    struct segment *segments;
    struct gc_stretch *gc;
    size_t gc_count, gc_capacity;
    struct track_edge *edges;
    size_t edge_count, edge_capacity;
    int32_t *spellings; /* The label of each contig of each source. */
    size_t source_count, track_count, row_count, segment_count, spelling_count;
    size_t source_capacity, track_capacity, row_capacity, segment_capacity, spelling_capacity;
};

static inline const char *dataset_label(const clonal_dataset *dataset, int32_t label)
{
    return names_text(&dataset->labels, label);
}

/* Orders sites by contig and position. */
static inline uint64_t place_key(int32_t contig, uint32_t pos)
{
    return (uint64_t)contig << 32 | pos;
}

static inline int32_t place_contig(uint64_t key)
{
    return (int32_t)(key >> 32);
}

/* Forgets whatever was added since `earlier`, a plain copy of the struct, was taken. */
void dataset_roll_back(clonal_dataset *dataset, const clonal_dataset *earlier);

/* The keys of notes that name a sample which a file took for the normal, or for RNA. */
#define NOTE_NORMAL "normal_sample"
#define NOTE_RNA "rna_sample_set_aside"

/* Adds a line for the summary, unless it is there. */
clonal_status note_add(struct names *notes, const char *key, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Whether there is a line with this key and value. */
bool note_is(const struct names *notes, const char *key, const char *value);

/* Whether a setting's list, joined by commas, has this name. */
bool list_has(const char *list, const char *name);

/* Whether a sample's name is this one, alone or after a patient's as in PATIENT_NAME. */
bool names_sample(const char *sample, const char *name, size_t length);

/* Whether a normal sample's reads show a heterozygous site, with little room for doubt. */
bool is_heterozygous(int32_t ref, int32_t alt);

/* Whether the rarer allele has more reads than errors would give it. */
bool has_both_alleles(int32_t ref, int32_t alt);

/* Whether a segment says anything of the copy number. */
static inline bool has_copies(const struct segment *segment)
{
    return segment->major_cn != UNKNOWN || segment->total_cn != UNKNOWN;
}

/* log2 of the tumour's depth over the normal's. */
float depth_log_ratio(double tumour, double normal);

#endif
