/* The statistical constants of the clone model, each with its unit and its reason. Those of
 * measured copy number are in copy_number/constants.h. docs/methods-clones.md has the model. */
#ifndef CLONAL_CLONES_CONSTANTS_H
#define CLONAL_CLONES_CONSTANTS_H

/* Noise. Both SDs are of the log odds of a VAF, so they do not blunt low fractions. */
static const double READING_SD = 0.07; /* Of one reading: library preparation and capture. */
/* Of one site in all samples: mapping. Half of all studies are clean, and have the second. */
static const double SITE_BIAS_SD = 0.1, CLEAN_BIAS_SD = 0.03;
static const double REFERENCE_BIAS_SD = 0.04; /* Of the mean of those: reads favour one allele. */

/* A noisy site, or one in complex copy number, has this SD too, as if so few molecules were read.
 */
static const double LOOSE_SD = 0.3, LOOSE_MOLECULES = 500;
/* Half of all studies have sites with that noise: on average this share, worth so many sites. */
static const double LOOSE_SHARE = 0.2, LOOSE_PRIOR_SITES = 3;
static const double ERROR_RATE_SD = 1; /* Of its logarithm: assays differ threefold. */

static const double ERROR_SPREAD = 6; /* Its variance from site to site, over its square. */

/* Detection. Where the reads do not say otherwise, a caller needs so many reads and such a VAF. */
static const double USUAL_LEAST_READS = 3, USUAL_LEAST_VAF = 0.02;
static const double HIGHEST_LIMIT = 0.1;  /* VAF. No caller in use is less sensitive. */
static const double RESCUED_SHARE = 0.02; /* Of sites below the limit: hotspots and indels. */
static const double DROPOUT_SHARE =
    0.01;                             /* Of rows that are missing though the variant is there. */
static const double LEAST_SEEN = 0.1; /* A clone seen less often than this is not extrapolated. */
/* The odds that a table gives no variant reads wherever the variant was not called. */
static const double ZEROED_PRIOR = 0.01;
/* Rows with one variant read, for each with none past the first few. Errors alone give so many at a
 * depth of 20. */
static const double LEAST_SINGLES = 0.005, FEW_ZEROS = 20;

/* Copy number beside a caller's, as probabilities for one stretch of the genome. */
static const double EVENT_LENGTH = 60e6;    /* Bases: the mean length of a subclonal event. */
static const double EVENT_GRID = 1e6;       /* Bases: shorter ones are not seen from mutations. */
static const double SUBCLONAL_SHARE = 0.6;  /* Has an event on some later edge. */
static const double MISCALLED_SHARE = 0.01; /* The founder's copies are not those stated. */
static const double ALTERED_SHARE = 0.1; /* They are not the normal cells', where none is stated. */
static const double COMPLEX_SHARE = 0.005; /* No two events explain it. */
static const double LOH_SHARE =
    0.1; /* Of events, copy-neutral LOH. Gains and losses split the rest. */
static const double STATED_SD = 0.1; /* Copies: the error of a caller's mean over tumour cells. */

/* Dirichlet counts of the calls. A caller lets a few false ones through, and never most. */
static const double SOMATIC_PRIOR = 50, GERMLINE_PRIOR = 0.02;
static const double STRAY_PRIOR[] = {0.3, 0.01, 0.01}; /* Outliers, and each kind of artefact. */
static const double SECOND_ARTEFACT_PRIOR = 0.5; /* A study with one kind often has the other. */
/* The same among the true mutations: the clones', and each sample's tail, which is seldom seen. */
static const double CLONAL_PRIOR = 20, TAIL_PRIOR = 0.002;
static const double ARTEFACT_VAF = 0.035, ARTEFACT_SD = 0.6; /* Log-normal. */

/* The tree. */
/* Of the clones' Dirichlet: one that grew large enough to be seen took time, and so has seldom a
 * tiny share of the mutations. */
static const double CLONE_SIZE_SHAPE = 2;

static const double EMPTY_CLONE_PRIOR = 0.02; /* None of a clone's mutations was sequenced. */
static const double FOUNDER_PRIOR = 0.05;     /* For each lineage under such a founder. */
static const double OWN_GAINS_PRIOR =
    0.02; /* A later clone gained what the founder seems to have. */
static const double GAINED_SHARE =
    0.25; /* Of sites: with fewer on a gain, no cluster is on two copies. */
static const double OFF_TREE_PRIOR = 0.02; /* For each cluster that no tree holds. */
/* Nats for each of its sites: a cluster within 1.4 SDs of one site's reads of a place on the tree
 * is a clone, however many sites it has. */
static const double OFF_TREE_SITE_PENALTY = 1;
/* The prior mean of the share of samples with next to no normal cells, such as lines and
 * xenografts, and the SD of what they seem to have, given that reads favour the reference. */
static const double PURE_PRIOR = 0.15, PURE_SD = 0.03;

/* The prior mean of the share of mutations that precede their edge's gain or doubling. Later clones
 * seldom have one, and theirs is worth this many sites. */
static const double FOUNDER_EARLY_SHARE = 0.5, LATER_EARLY_SHARE = 0.2, EARLY_PRIOR_SITES = 4;

/* Mutations past so many, and past so many readings, are described but not fitted. The errors are
 * by then far below the model's own. */
static const double MOST_FITTED_SITES = 4000, MOST_FITTED_READINGS = 24000;

/* Real clusters are never quite binomial, and enough sites would split any. So each site whose
 * cluster is in doubt costs up to so many nats, or so many if the sites are clean and none is
 * noisy, once there are many more than so many. */
static const double DOUBT_PENALTY = 0.15, CLEAN_DOUBT_PENALTY = 0.04, DOUBTFUL_SITES = 600;

/* Scores are divided by this before they become weights, since real sites are not independent. */
static const double SCORE_TEMPERATURE = 2;

#endif
