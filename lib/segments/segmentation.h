/* Segmentation, in steps: sites go in, and out come runs of them within which nothing seems to
 * change, with each sample's noise. A segment is then summed up by its mean log ratio and the
 * moments of its allelic imbalance. */
#ifndef CLONAL_SEGMENTS_SEGMENTATION_H
#define CLONAL_SEGMENTS_SEGMENTATION_H

#include "method/method.h"
#include "numeric/simd.h"
#include "segments/constants.h"

struct segment_extent {
    size_t first, last; /* Sites, on one contig. */
    int32_t contig;
    int32_t normal_copies; /* 2; 1 for a man's X or Y; 0 where the readings are set aside. */
    bool opens_contig;     /* Or follows other normal copies: chains start afresh here. */
    /* Over how many gaps between sites the breakpoint before it might lie; at least 1. */
    double breakpoint_width;
    double length; /* In bases, from its first site to its last. */
};

/* Sums over sites. A site's BAF has the variance v BAF (1 - BAF); it is no outlier with chance p.
 */
struct imbalance_sums {
    double weight;        /* p (1 - v) / v */
    double square;        /* That times an unbiased estimate of (BAF - 1/2)^2 */
    double first, second; /* p^2 / v and p^2 */
};

/* One segment in one sample. An information is an inverse variance, and 0 without data. */
struct segment_summary {
    double log_ratio; /* Expected: an offset + log2(mean copies * 2 / normal_copies). */
    double log_ratio_information;
    double fraction; /* Haplotype A's, roughly, for learning the noise. */
    struct imbalance_sums imbalance;
};

/* What a sample's sites scatter by, learned with every segment free. */
struct site_noise {
    double spread;         /* The SD of one site's log ratio. */
    double wave;           /* The SD of the error that neighbouring log ratios share. */
    bool segmented;        /* The log ratios are the means of a caller's segments. */
    double gc_trend;       /* The SD of what GC correction took out. */
    double depth_weight;   /* The share of the log ratio that comes from the read depth. */
    double precision;      /* Of the beta-binomial. */
    double reference_bias; /* The factor on the odds of reading the reference allele. */
    double outliers;       /* The share of sites whose counts say nothing. */
};

struct segmentation {
    struct pool pool, scratch;
    struct segmenter *builder; /* In the scratch; NULL once the segments are made. */
    const struct sites *sites;
    const struct contig *contigs;
    size_t count, samples;
    bool male;
    bool phased; /* Every site is. */
    struct segment_extent *segment;
    struct segment_summary *summary; /* [segment * samples + sample] */
    struct site_noise *noise;        /* [sample] */
    float *site_log_ratio; /* [sample * sites + site], outliers winsorised; NaN where unknown. */
};

/* Starts zeroed segments, which must not move and are to be released even on failure. Needs a site.
 * Their summaries are filled only if `summarised`. */
clonal_status segmentation_init(struct segmentation *segmentation, const struct problem *problem,
                                const struct sites *sites, bool summarised);

/* CLONAL_CONTINUE, or CLONAL_OK from the last step. */
clonal_status segmentation_step(struct segmentation *segmentation);

/* Makes each site a segment of its own, with an empty summary. */
clonal_status segmentation_split_all(struct segmentation *segmentation);

void segmentation_release(struct segmentation *segmentation);

/* The end of the segments from `first` on that first hold this many readings: one step's work. With
 * no segments, the items are samples. */
size_t segmentation_step_end(const struct segmentation *segmentation,
                             const struct segment_extent *segments, size_t first, size_t count,
                             size_t readings);

/* The share of the waves' variance that is left in the mean over so many bases. */
static inline double wave_share(double length)
{
    return WAVE_LASTING_SHARE + (1 - WAVE_LASTING_SHARE) / (1 + length / WAVE_LENGTH);
}

/* The share of one site's variance in log ratio that stays in the mean over so many bases, however
 * many sites they have. */
static inline double local_ratio_share(double length)
{
    const double share = 1 / (1 + length / LOCAL_RATIO_LENGTH);
    return share * share;
}

/* Likewise the variance of BAF. */
static inline double local_baf_variance(double length)
{
    const double sd = LOCAL_BAF_SD / (1 + length / LOCAL_BAF_LENGTH);
    return sd * sd;
}

static inline bool segmentation_is_phased(const struct segmentation *segmentation, size_t site)
{
    return segmentation->sites->site[site].kind == SITE_PHASED;
}

/* A site's `normal_copies`. Mitochondria have too many copies to say anything of the nucleus,
 * and a woman's reads on Y are mismapped. */
static inline int32_t segmentation_normal_copies(const struct segmentation *segmentation,
                                                 size_t site)
{
    const int32_t copies = segmentation->sites->reading[site * segmentation->samples].normal_cn;
    const enum contig_kind kind =
        segmentation->contigs[segmentation->sites->site[site].contig].kind;
    return kind == CONTIG_MITOCHONDRION || (kind == CONTIG_Y && !segmentation->male) || copies > 2
               ? 0
               : copies;
}

#endif
