/* The statistical constants of measured copy number, each with its unit and its reason.
 * docs/methods-copy-number.md has the model. */
#ifndef CLONAL_CLONES_COPY_NUMBER_CONSTANTS_H
#define CLONAL_CLONES_COPY_NUMBER_CONSTANTS_H

/* A log-normal prior: the median, and the SD of the logarithm. */
struct log_normal {
    double median, sd;
};

/* Rates: the expected gains, or losses, of one haplotype in one unit. A founder alters about half
 * of its units and a subclone a fifth. A doubled genome goes on to alter most of them. */
static const struct log_normal FOUNDER_RATE = {0.15, 1}, LATER_RATE = {0.05, 1};
static const struct log_normal RATE_BEFORE_DOUBLING = {0.08, 1.2}, RATE_AFTER_DOUBLING = {0.2, 0.6};

/* Factors on a rate. After a doubling, losses are twice as common as gains. Amplicons add n copies
 * with a weight of 1 / n^2. Copy-neutral LOH of either haplotype is about a tenth of events. */
static const double LOSS_FACTOR = 1.4, AMPLICON_SHARE = 0.05, NEUTRAL_LOH_SHARE = 0.3;

/* The chance that a gain or loss repeats, whatever the rate. It is learned for the later edges that
 * have no doubling, so that an unstable subclone is not taken for a doubled one. */
static const struct log_normal REPEAT_CHANCE = {0.1, 0.8};

/* Nats for each full unit's length that a founder lacks, as it holds essential genes. A subclone
 * may stand for several, or be dying out, so it pays a share of that. */
static const double DELETION_PENALTY = 5, MOST_DELETION_PENALTY = 12, LATER_DELETION_SHARE = 0.15;

/* Prior odds of a founder's first doubling and its second, and of one on a later edge. A third of
 * tumours have one, but the odds are lower, as finer steps take up whatever the model lacks. */
static const double DOUBLING_ODDS[] = {0.2, 0.02}, LATER_DOUBLING_ODDS = 0.03;

/* Nats more for a later doubling that no mutation confirms, as an unstable subclone looks much like
 * it. So many mutations on its edge halve that. */
static const double UNCONFIRMED_PENALTY = 5, CONFIRMING_SITES = 20;

/* A unit counts in full from this share of the genome, about 10 Mb, and not at all below a quarter
 * of that: short ones are many, and mostly artefacts or amplicons. */
static const double FULL_UNIT_SHARE = 1.0 / 300, LEAST_UNIT_WEIGHT = 0.25;

/* The errors that a unit has however long it is: tau in log ratio, and kappa in BAF. */
static const struct log_normal LOG_RATIO_SD = {0.015, 0.6}, IMBALANCE_SD = {0.003, 0.6};

/* A share of units are loose, with errors so many times as large. A short unit was cut out for
 * being extreme, so if it is loose, its sampling errors grow too. */
static const double LOOSE_SHARE = 0.1, LOOSE_FACTOR = 3, SHORT_UNIT_FACTOR = 2;

/* The waves that samples share, as a multiple of those within segments, with this SD added. */
static const struct log_normal WAVE_SCALE = {1.2, 0.6};
static const double LEAST_WAVE = 0.01;

static const double FLOOR_SD = 0.001;     /* Of the squared imbalance that balanced units show. */
static const double STRAY_COPIES = 0.001; /* Mismapped reads show so many where none is left. */

/* Units that no events explain: a Beta prior on their share, and of them those in which one
 * haplotype is whole. The other is off by one of two SDs, in copies; if both are, by the larger. */
static const double COMPLEX_UNITS = 1, EXPLAINED_UNITS = 9, ONE_FREE_SHARE = 0.7;
static const double FREE_SDS[] = {0.15, 0.5};

/* Nats for a clone with one child, and under this share of the tumour cells in every sample. */
static const double TWIN_PENALTY = 30, TWIN_SHARE = 0.05;

/* A caller's ploidy has this error in its logarithm, with Student's tails. The setting `ploidy`
 * allows as much, and beyond it costs so many nats for each unit of the logarithm. */
static const double PLOIDY_SD = 0.12, PLOIDY_PENALTY = 2000;

/* States less likely than this are left to the complex ones. */
static const double LEAST_CHANCE = 6e-6;

#endif
