/* The genome as blocks: runs of germline sites within which nothing seems to change. A block's
 * likelihood in a sample depends only on haplotype A's share of its copies (the fraction) and on
 * its mean log ratio (the level), so it is tabulated once, and no fit need visit a site again.
 *
 * The log-likelihood of all the data is `saturated`, less each block's misfit in each sample.
 */
#ifndef CLONAL_SEGMENTS_BLOCKS_H
#define CLONAL_SEGMENTS_BLOCKS_H

#include "method/method.h"
#include "segments/curve.h"

struct block {
    size_t first, last; /* Germline sites, on one contig. */
    int32_t contig;
    int32_t normal_copies; /* 2; 1 for a man's X or Y; 0 where the readings are set aside. */
    bool opens_contig;     /* Or follows other normal copies: chains start afresh here. */
    bool phased;           /* Any of its sites is. */
    /* Unphased, in several samples. Its curves agree on which haplotype is A, but that is a guess:
     * take the lesser of the summed misfits at the fractions and at one minus the fractions. */
    bool mirrored;
    double leeway; /* Over how many gaps between sites the cut before it might lie; at least 1. */
    double chance; /* That a clone tries one given gain or loss at that cut. */
    double length; /* In bases, from its first site to its last. */
};

/* Sums over sites. A site's BAF has the variance v BAF (1 - BAF); it is no outlier with chance p.
 */
struct imbalance_sums {
    double weight;        /* p (1 - v) / v */
    double square;        /* That times an unbiased estimate of (BAF - 1/2)^2 */
    double first, second; /* p^2 / v and p^2 */
};

/* One block in one sample. An information is an inverse variance, and 0 without data. */
struct evidence {
    double level; /* Expected: an offset + log2(mean copies * 2 / normal_copies). */
    double level_information;
    double fraction;           /* The likeliest; the upper one, if two tie. */
    double allele_information; /* On the curve's axis, were the phase known. */
    struct imbalance_sums imbalance;
};

/* What a sample's sites scatter by, learned with every block free. */
struct noise {
    double spread;         /* The SD of one site's level. */
    double wave;           /* The SD of the error that neighbouring levels share. */
    bool segmented;        /* The log ratios are the means of a caller's segments. */
    double gc_trend;       /* The SD of what GC correction took out. */
    double depth_weight;   /* The share of the level that comes from the read depth. */
    double precision;      /* Of the beta-binomial. */
    double reference_bias; /* The factor on the odds of reading the reference allele. */
    double outliers;       /* The share of sites whose counts say nothing. */
};

struct blocks {
    struct pool pool, scratch;
    struct builder *builder; /* In the scratch; NULL once the blocks are made. */
    const struct sites *sites;
    const struct contig *contigs;
    const double *purity; /* [sample]; NaN where not given. */
    size_t count, samples;
    bool male;
    bool phased; /* Every site is. */
    /* Phased neighbours have nothing in common, so each site is a block. `spread` is then no more
     * than an upper bound. Never so if the settings, or somatic sites, call for related clones. */
    bool scattered;
    struct block *block;
    struct evidence *evidence; /* [block * samples + sample] */
    struct curve *curve;       /* [block * samples + sample] */
    struct noise *noise;       /* [sample] */
    float *site_level;         /* [sample * sites + site], outliers drawn in; NaN where unknown. */
    double saturated;
};

/* Starts zeroed blocks, which must not move and are to be released even on failure. Needs a site.
 * They get curves if `tabulated`, and otherwise the sums of their imbalance. */
clonal_status blocks_init(struct blocks *blocks, const struct problem *problem,
                          const struct sites *sites, bool tabulated);

/* CLONAL_CONTINUE, or CLONAL_OK from the last step. */
clonal_status blocks_step(struct blocks *blocks);

/* Both of those to the end, for the germline sites, tabulated. */
clonal_status blocks_build(struct blocks *blocks, const struct problem *problem);
void blocks_release(struct blocks *blocks);

/* The block that covers a position, or else the nearest on its contig; `count` if there is none. */
size_t blocks_find(const struct blocks *blocks, int32_t contig, int64_t pos);

/* The least error that waves leave in a block's level. They are measured over a few megabases, and
 * are larger over an arm. Samples share them, so several say no more of a wave than one does. */
static inline double blocks_level_floor(const struct blocks *blocks, size_t sample)
{
    return blocks->noise[sample].wave * sqrt(2 * lesser((double)blocks->samples, 3) + 1);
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

static inline bool blocks_closes_contig(const struct blocks *blocks, size_t block)
{
    return block + 1 == blocks->count || blocks->block[block + 1].opens_contig;
}

static inline bool blocks_is_phased(const struct blocks *blocks, size_t site)
{
    return blocks->sites->site[site].kind == SITE_PHASED;
}

/* A site's `normal_copies`. Mitochondria have too many copies to say anything of the nucleus,
 * and a woman's reads on Y are mismapped. */
static inline int32_t blocks_normal_copies(const struct blocks *blocks, size_t site)
{
    const int32_t copies = blocks->sites->reading[site * blocks->samples].normal_cn;
    const enum contig_kind kind = blocks->contigs[blocks->sites->site[site].contig].kind;
    return kind == CONTIG_MITOCHONDRION || (kind == CONTIG_Y && !blocks->male) || copies > 2
               ? 0
               : copies;
}

static SIMD_BODY double level_misfit(const struct evidence *evidence, double level)
{
    const double gap = level - evidence->level;
    return 0.5 * evidence->level_information * gap * gap;
}

#endif
