/* The part of a solution that describes the genome as measured, and the events on the tree. */
#ifndef CLONAL_METHOD_GENOME_H
#define CLONAL_METHOD_GENOME_H

#include "data/study.h"

/* One segment in one sample. What was not measured is NaN. */
struct measured_call {
    float log_ratio, baf;
    float major, minor, total,
        total_sd;   /* The tumour cells' mean copies, given the purity alone. */
    float baseline; /* Their total if nothing but doublings had happened. */
    float
        fitted[2]; /* Each haplotype's copies that the fit's tumour cells add to an average cell. */
    bool fits;     /* Whole copies on the tree explain it. */
};

struct measured_segment {
    size_t first, last;          /* Loci. */
    struct measured_call *calls; /* [sample] */
};

enum event_kind { EVENT_DOUBLING, EVENT_GAIN, EVENT_LOSS, EVENT_LOH };

struct event_call {
    int32_t clone;
    enum event_kind kind;
    int32_t contig; /* UNKNOWN for a doubling. */
    int64_t start, end;
    double time, low, high; /* The share of its edge's mutations that came before; or NaN. */
};

struct genome_call {
    /* The positions that were segmented, which the solution's segments index too; NULL if those
     * index the germline sites, and nothing was measured. */
    const struct sites *loci;
    size_t segment_count, event_count;
    struct measured_segment *segments; /* In genome order. */
    struct event_call *events;         /* By clone, and then in genome order. */
};

/* A named stretch of the genome, 1-based and inclusive. */
struct region {
    const char *name;
    int32_t contig; /* UNKNOWN if the study has no such contig. */
    int64_t start, end;
};

#endif
