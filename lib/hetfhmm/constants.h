/* The statistical constants of HetFHMM. A weight is in copies of the mixture, for one copy in a
 * clone; see chains/fit.h. */
#ifndef CLONAL_HETFHMM_CONSTANTS_H
#define CLONAL_HETFHMM_CONSTANTS_H

/* --- As published --- */

/* In copies, added to each allele's, so that no read is impossible. */
static const double COPY_FLOOR = 1e-9;

/* The least SD of a log ratio: a fit that is exact would otherwise have infinite likelihood. */
static const double SIGMA_FLOOR = 0.01;

/* --- The choice of independent chains --- */

/* Under independent chains two far places look alike about as often as the largest clone has the
 * same genotype at both: 1 time in 21, or 2 without phase. Related clones keep much of their
 * ancestor's genome, and so mostly look alike more often than this. */
static const double MOST_ALIKE = 0.13;

/* By how much the log ratios and BAFs of real segments with the same copies differ. */
static const double ALIKE_LOG_RATIO = 0.15, ALIKE_BAF = 0.03;

/* A jump is clear past this many standard errors, and moves both haplotypes if the smaller change
 * is over this share of the larger. */
static const double CLEAR_ERRORS = 4, BOTH_RATIO = 0.25;

/* The share of clear jumps that move both haplotypes. A chain draws both anew, whereas a real gain
 * or loss moves one, and only coincident breaks and artefacts seem to move both. */
static const double BOTH_IF_INDEPENDENT = 0.5, BOTH_IF_RELATED = 0.15;

/* The log odds from the jumps that overrule the test of likeness. */
static const double DECISIVE_LOG_ODDS = 6;

/* --- Independent chains --- */

/* About the copies that the paper's genotypes give, so that weights are near the prevalences. */
static const double MEAN_COPIES = 3;

/* No sequencer gives phased counts so low a beta-binomial precision: the genotypes change from site
 * to site. The true precision cannot then be learned, and is taken to be the second. */
static const double UNLINKED_PRECISION = 40, ASSUMED_PRECISION = 2000;

/* In nats: a segment's Gaussian is matched to its curve where the misfit is this, two SDs out. */
static const double MATCHED_MISFIT = 2;

/* In nats: a segment's loss is this * log(1 + misfit / this), so a wrong genotype counts little. */
static const double ROBUSTNESS = 15;

/* In nats, for each weight: the log of its prior range over its usual error. */
static const double WEIGHT_PENALTY = 6;

/* As from a prior SD of 0.3 on each weight: it bounds steps and errors where the data say nothing.
 */
static const double LEAST_INFORMATION = 10;

/* In weights, of the noise that stands for missing clones: its floor; what hints at a wrong mode;
 * and what hints at a missing clone that is large enough to find. */
static const double LEAST_NOISE = 3e-4, FLAWED_NOISE = 0.003, MISSING_NOISE = 0.02;

/* In copies: the SD added to each jump, for changes too small to show and for gaps between sizes.
 */
static const double JUMP_SD = 0.012;

/* The shares of breakpoints at which no chain changes, and at which several do. */
static const double FALSE_SHARE = 0.05, SEVERAL_SHARE = 0.08;

/* In nats: the gain at which a change is as likely as not to be found as a breakpoint. */
static const double VISIBLE_GAIN = 5;

#endif
