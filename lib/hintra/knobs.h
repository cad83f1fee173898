/* What the default method tunes on held-out tumours, rather than fits. */
#ifndef CLONAL_HINTRA_KNOBS_H
#define CLONAL_HINTRA_KNOBS_H

/* These numbers are stored, and give the order of the search. */
enum knob {
    /* The penalties' SDs. */
    KNOB_SET = 0,
    KNOB_PAIR = 1,
    KNOB_GENE = 2,
    /* The rest shape the likelihoods. */
    KNOB_LOSS = 3,      /* The chance of a lost haplotype where no copy number is given. */
    KNOB_TRUNK = 4,     /* The trunk's cell fraction is mostly Beta(this, 1). */
    KNOB_PRECISION = 5, /* Of the beta-binomial. */
    KNOBS
};

/* A knob's name in the tables, and the values that the search may try: start * ratio^rung. */
struct ladder {
    const char *name;
    double start, ratio;
    int lowest, highest;
    double least, most; /* Of any value, given or stored. */
};

static const struct ladder LADDERS[KNOBS] = {
    [KNOB_SET] = {"set_sd", 0.5, 2, -2, 3, 1e-3, 100},
    [KNOB_PAIR] = {"pair_sd", 1, 2, -3, 2, 1e-3, 100},
    [KNOB_GENE] = {"gene_sd", 0.25, 2, -2, 3, 1e-3, 100},
    [KNOB_LOSS] = {"loss_rate", 0.01, 4, -1, 3, 1e-6, 0.99},
    [KNOB_TRUNK] = {"trunk_shape", 2, 2, -2, 6, 1e-3, 1000},
    /* Above the top rung, the noise would be finer than the grid. */
    [KNOB_PRECISION] = {"read_precision", 200, 2, -4, 3, 1, 1e9},
};

#endif
