/* The genome as measured. In go a tumour's SNP counts and log ratios; out come its segments, found
 * in all samples at once by binary segmentation, and their units: the segments of one chromosome
 * that look alike, pooled. A unit has a mean log ratio and an allelic imbalance in each sample,
 * with their variances, and no fit need visit a site again. See docs/methods-copy-number.md. */
#ifndef CLONAL_SEGMENTS_SEGMENTS_H
#define CLONAL_SEGMENTS_SEGMENTS_H

#include "method/method.h"

/* From its first measured position to its last. */
struct segment_span {
    int32_t contig;
    int64_t start, end;
    size_t first, sites; /* Among the loci. */
    size_t unit;
};

struct unit {
    int32_t normal_copies; /* 1 or 2. */
    double length;         /* In bases. */
    double covered;        /* The same, without wide gaps such as centromeres. */
};

/* One unit in one sample. Variances leave out waves, and are INFINITY without data. */
struct measurement {
    /* Expected: an offset + log2(mean copies / normal_copies). */
    double log_ratio, log_ratio_variance;
    /* sqrt(d^2 + h), where d = |BAF - 1/2|. The estimate of d^2 is unbiased, so may be negative. */
    double imbalance, imbalance_variance;
};

struct sample_noise {
    double spread; /* The SD of one site's log ratio. */
    double wave;   /* The SD of the error that log ratios share over a few megabases. */
    bool swapped;  /* Its genotypes are not those of the other samples, so it is set aside. */
    double imbalance_shift; /* h, which makes the imbalance's variance the same at every d. */
};

struct segments {
    struct pool pool;
    size_t count, unit_count, samples; /* The first two are 0 until the last step. */
    struct segment_span *span;         /* In genome order. */
    struct unit *unit;                 /* In order of their first segments. */
    struct measurement *measurement;   /* [unit * samples + sample] */
    struct sample_noise *noise;        /* [sample] */
    const struct problem *problem;
    struct sites *loci; /* The SNPs and depth sites that were segmented. */
    /* The rest is private. */
    size_t gc_read; /* The loci that have their GC content from the reference. */
    struct segmentation *segmentation;
};

/* Whether there is any SNP or log ratio to measure. Beside a caller's allele-specific copy numbers,
 * log ratios alone are not measured again. */
bool segments_apply(const struct tumour *tumour);

/* Starts zeroed segments, which are to be released even on failure. The problem outlives them. */
clonal_status segments_init(struct segments *segments, const struct problem *problem);

/* CLONAL_CONTINUE, or CLONAL_OK from the last step. There may then still be no segment. */
clonal_status segments_step(struct segments *segments);

/* The segment that covers a position, or else the nearest on its contig; `count` if none. */
size_t segments_find(const struct segments *segments, int32_t contig, int64_t pos);

/* Whether anything was measured in a sample. */
bool segments_has_sample(const struct segments *segments, size_t sample);

/* The variance that waves add to the mean log ratio of so many bases. */
double segments_wave_variance(double wave, double length);

/* Adds the summary's notes and warnings. */
void segments_describe(const struct segments *segments, struct solution *solution);

void segments_release(struct segments *segments);

#endif
