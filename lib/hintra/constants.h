/* The default method's statistical constants. Logarithms are natural. */
#ifndef CLONAL_HINTRA_CONSTANTS_H
#define CLONAL_HINTRA_CONSTANTS_H

/* These numbers are stored. Cross-validation chooses the penalties' SDs. The rest
 * fix a part of the read model, and are zero where that part is learned. */
enum hyperparameter {
    HYPER_SET_SD = 0,
    HYPER_PAIR_SD = 1,
    HYPER_GENE_SD = 2,
    HYPER_LOSS_RATE = 3,      /* The genes' shared chance of LOH where no copy number is stated. */
    HYPER_TRUNK_SHAPE = 4,    /* The trunk's cell fraction is about Beta(this, 1). */
    HYPER_READ_PRECISION = 5, /* Of the beta-binomial. */
    HYPERPARAMETERS,
    TUNED = HYPER_LOSS_RATE
};

/* A name in the tables, and the grid that tuning searches: start * 2^step. */
static const struct hyperparameter_grid {
    const char *name;
    double start;
    int lowest, highest;
    double most; /* Of any value, given or stored. */
} HYPER_GRIDS[HYPERPARAMETERS] = {
    [HYPER_SET_SD] = {"set_sd", 0.5, -2, 3, 100},
    [HYPER_PAIR_SD] = {"pair_sd", 1, -3, 2, 100},
    [HYPER_GENE_SD] = {"gene_sd", 0.25, -2, 3, 100},
    [HYPER_LOSS_RATE] = {"loss_rate", 0, 0, 0, 0.99},
    [HYPER_TRUNK_SHAPE] = {"trunk_shape", 0, 0, 0, 1000},
    [HYPER_READ_PRECISION] = {"read_precision", 0, 0, 0, 1e9},
};

/* The penalties' fixed SDs, in log odds. */
static const double LEAST_SD = 1e-3; /* This switches a term off. */
static const double DEPTH_SD = 5;    /* Every tumour informs depth, so it hardly matters. */
static const double TIE_SD = 3;      /* From 1% of pairs in one clone to 99%. */
static const double MIXTURE_SD = 2;  /* Of the read model's other shared weights. */
static const double COPY_SD = 1.5;   /* Of one gene's lean to a copy state: TP53's is about 3. */

/* The penalty's mean for depth[0]: most tumours' listed drivers descend from one of them. */
static const double ROOT_LOG_ODDS = -1;

/* Beta-binomial precisions, from FFPE panels to deep amplicons, and their prior log odds. */
enum { PRECISIONS = 4 };
static const double PRECISION_VALUES[PRECISIONS] = {30, 120, 500, 5000};
static const double PRECISION_LOG_ODDS[PRECISIONS] = {-3, -1, 0, 0};

/* Prior log odds against a plain heterozygous site: the other allele lost, or copy-neutral LOH. */
static const double LOSS_LOG_ODDS = -2, NEUTRAL_LOH_LOG_ODDS = -3;

/* Against a stated copy number that all tumour cells have: that only the variant's carriers have
 * it, or that it is wrong. */
static const double CARRIERS_LOG_ODDS = -1, MISCALLED_LOG_ODDS = -3;

/* Against each component that ignores a stated purity: that the drivers reach it, or lie below. */
static const double AT_PURITY_LOG_ODDS = 4, BELOW_PURITY_LOG_ODDS = 2;
static const double PURITY_SD = 0.04; /* The usual error of a caller's purity. */

/* With copy number but no purity, purity is this far above the least that the mutations need: about
 * the error of one from one site's reads. */
static const double PURITY_MARGIN = 0.1;

/* One reading cannot outweigh this many nats: it may be an artefact, or have lost its mutation. */
static const double OUTLIER_FLOOR = -20;

/* Where samples were called apart, a missing row counts as no variant in this many reads, which is
 * a limit of about 5% VAF. A caller also misses this share of the variants that are there. */
static const double UNCALLED_READS = 30, MISSED_CALLS = 0.02;

/* A driver on the trunk is subclonal below this CCF, which leaves room for errors in purity. */
static const double CLONAL_CCF = 0.7;

/* Of the log odds that a subgroup's large tumours have a gene among their top few. */
static const double CORE_CHOICE_SD = 2;

/* A further subgroup must gain this many standard errors, and these nats besides. */
static const double SUBGROUP_Z = 1.5, SUBGROUP_MARGIN = 2;

/* In nats: loosely converged fits differ by less, so a trial must gain this to count as better. */
static const double TUNING_MARGIN = 0.25;

/* A sample contradicts a tree below this share of the likelihood that it would have, were each node
 * free to take its best fraction: about four SDs out. */
static const double CONFLICT = 1e-4;

/* The regression of the next mutation, in log rates. Sizes and base rates have next to no penalty,
 * and one gene seldom changes another's rate over fourfold. */
static const double BASE_RATE_SD = 3, EFFECT_SD = 0.7;

/* In gains seen after a set itself: what the regression's rate counts for in a prediction, and in
 * its interval. The last is Jeffreys's count for a gene with none. */
static const double PREDICTION_PRIOR_GAINS = 8, INTERVAL_PRIOR_GAINS = 2, PSEUDO_EVIDENCE = 0.5;

#endif
