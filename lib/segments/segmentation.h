/* Segmentation, in steps: sites go in, and out come runs of them within which nothing seems to
 * change, with each sample's noise. A segment is then summed up by its mean log ratio, and either
 * by the moments of its imbalance, for the default method, or by a tabulated likelihood of
 * haplotype A's share of its copies, for the independent chains. With those tables, the
 * log-likelihood of all the data is `saturated`, less each segment's misfit in each sample. */
#ifndef CLONAL_SEGMENTS_SEGMENTATION_H
#define CLONAL_SEGMENTS_SEGMENTATION_H

#include "method/method.h"
#include "segments/curve.h"

struct segment_extent {
    size_t first, last; /* Sites, on one contig. */
    int32_t contig;
    int32_t normal_copies; /* 2; 1 for a man's X or Y; 0 where the readings are set aside. */
    bool opens_contig;     /* Or follows other normal copies: chains start afresh here. */
    bool phased;           /* Any of its sites is. */
    /* Over how many gaps between sites the breakpoint before it might lie; at least 1. */
    double breakpoint_width;
    double chance; /* That a clone tries one given gain or loss at that breakpoint. */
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
    double fraction;           /* The likeliest; the upper one, if two tie. */
    double allele_information; /* On the curve's axis, were the phase known. */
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
    struct builder *builder; /* In the scratch; NULL once the segments are made. */
    const struct sites *sites;
    const struct contig *contigs;
    size_t count, samples;
    bool male;
    bool phased; /* Every site is. */
    /* Phased neighbours have nothing in common, so each site is a segment. `spread` is then no more
     * than an upper bound. Never so if the settings, or somatic sites, call for related clones. */
    bool scattered;
    struct segment_extent *segment;
    struct segment_summary *summary; /* [segment * samples + sample] */
    struct curve *curve;             /* [segment * samples + sample] */
    struct site_noise *noise;        /* [sample] */
    float *site_log_ratio; /* [sample * sites + site], outliers winsorised; NaN where unknown. */
    double saturated;
};

/* Starts zeroed segments, which must not move and are to be released even on failure. Needs a site.
 * They get curves if `tabulated`, and otherwise the sums of their imbalance. */
clonal_status segmentation_init(struct segmentation *segmentation, const struct problem *problem,
                                const struct sites *sites, bool tabulated);

/* CLONAL_CONTINUE, or CLONAL_OK from the last step. */
clonal_status segmentation_step(struct segmentation *segmentation);

/* Both of those to the end, for the germline sites, tabulated. */
clonal_status segmentation_build(struct segmentation *segmentation, const struct problem *problem);
void segmentation_release(struct segmentation *segmentation);

/* The least error that waves leave in a segment's log ratio. They are measured over a few
 * megabases, and are larger over an arm. Samples share them, so several say no more of a wave than
 * one does. */
static inline double segmentation_log_ratio_floor(const struct segmentation *segmentation,
                                                  size_t sample)
{
    return segmentation->noise[sample].wave *
           sqrt(2 * lesser((double)segmentation->samples, 3) + 1);
}

/* The share of the waves' variance that is left in the mean over so many bases. Waves follow GC
 * content: they average out over 15 Mb, but whole chromosomes differ too, and that fifth stays. */
static inline double wave_share(double length)
{
    return 0.2 + 0.8 / (1 + length / 15e6);
}

/* Neighbours share reads, capture targets and mapping faults. This is the share of one site's
 * variance in log ratio that stays in the mean over so many bases, however many sites they have. */
static inline double local_ratio_share(double length)
{
    const double share = 1 / (1 + length / 50e3);
    return share * share;
}

/* Likewise the variance of BAF, which repeats and germline variants shift by about 0.1. */
static inline double local_baf_variance(double length)
{
    const double sd = 0.1 / (1 + length / 300e3);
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
