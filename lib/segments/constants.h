/* The statistical constants of measuring a genome. Log ratios are to base 2, and nats to base e. */
#ifndef CLONAL_SEGMENTS_CONSTANTS_H
#define CLONAL_SEGMENTS_CONSTANTS_H

/* --- Log ratios --- */

/* In SDs from its neighbours' median: where a site's log ratio, and its BAF, are winsorised. BAFs
 * are counts, whose tails are longer. */
static const double LOG_RATIO_REACH = 3, BAF_REACH = 4;

/* SDs of one site's log ratio: below the first they are a caller's segment means; the second stands
 * in where sites are too few to tell. */
static const double LEAST_SPREAD = 0.01, USUAL_SPREAD = 0.3;

/* In sites: what the sample's spread counts for against one segment's own. */
static const double SPREAD_PRIOR_SITES = 10;

/* SDs of waves: the usual error of a caller's segment mean, and that past which log ratios would
 * say nothing. */
static const double SEGMENTED_WAVE = 0.03, MOST_WAVE = 0.3;

/* Waves follow GC content. They average out over this many bases, but whole chromosomes differ too,
 * so this share of their variance stays. */
static const double WAVE_LENGTH = 15e6, WAVE_LASTING_SHARE = 0.2;

/* Neighbours share reads, capture targets and mapping faults. In bases: over what length that error
 * of the log ratio halves, and that of the BAF, which repeats and germline variants shift by this
 * SD. */
static const double LOCAL_RATIO_LENGTH = 50e3, LOCAL_BAF_LENGTH = 300e3, LOCAL_BAF_SD = 0.1;

/* Ratios of long-range variance to that of white noise: what chance stays under, and past what the
 * read depth has trends that keep it out of the log ratio. */
static const double CHANCE_EXCESS = 1.3, MOST_EXCESS = 8;

/* As shares of bases from the mean GC content: where the quadratic is held lest it run away, and
 * where one site would weigh as much as its slope's and curvature's priors of mean 0. */
static const double WIDEST_GC = 0.25, PRIOR_GC = 0.1;

/* --- Allele counts --- */

/* One base in a thousand is misread, and one of the three wrong ones is the other allele. */
static const double MISREAD = 0.001 / 3;

/* In reads. Deeper sites are scaled down to this, past which errors are not those of counting. */
static const double DEEPEST = 1000;

/* The usual beta-binomial precision and share of outliers, which are the means of their priors. */
static const double USUAL_PRECISION = 300, USUAL_OUTLIERS = 0.002;

/* The information in those priors: that of about 20 sites for the precision, and of so many for the
 * outliers. The log of the reference bias has an SD of 0.05. */
static const double PRECISION_PRIOR_WEIGHT = 5e4, OUTLIER_PRIOR_SITES = 200, BIAS_INFORMATION = 400;

/* The range of the share of outliers. Past its top they would absorb real imbalance. */
static const double LEAST_OUTLIERS = 1e-4, MOST_OUTLIERS = 0.1;

/* In nats: by how much a segment must beat exact balance, or overdispersion would pass for
 * imbalance. */
static const double IMBALANCE_PENALTY = 2.5;

/* Another person is homozygous at half of the SNPs, which gives a share of outliers and a precision
 * that no patient's own noise comes near. */
static const double SWAPPED_OUTLIERS = 0.09, SWAPPED_PRECISION = 10;

/* --- Breakpoints and units --- */

/* In nats: the gain that a breakpoint needs with two channels. Noise passes it in one stretch in
 * five. */
static const double BREAKPOINT_GAIN = 5.5;

/* In sites: what the expected noise counts for against a stretch's own. */
static const double ROUGHNESS_PRIOR_SITES = 20;

/* The correlation between a site's reads, before it is learned. It only weighs the sites. */
static const double USUAL_CORRELATION = 0.003;

/* Two units merge while their chi-squared distance is under the first, plus the second for each
 * sample: about its 99th percentile. */
static const double MERGE_BASE = 6, MERGE_PER_SAMPLE = 3;

/* The SDs by which segments of one copy number differ, however many sites they have. */
static const double LOG_RATIO_FLOOR = 0.012, IMBALANCE_FLOOR = 0.003;

/* In bases. A wider gap between sites says no more than one of this width. */
static const double WIDEST_GAP = 1.5e6;

#endif
