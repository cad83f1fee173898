/* Tumours drawn from the paper's own model, and a way to drive a method on them. */
#ifndef CLONAL_TESTS_FHMM_DRAWN_H
#define CLONAL_TESTS_FHMM_DRAWN_H

#include "method/method.h"

struct recipe {
    size_t sites, samples, clones;
    const double *phi; /* [sample * (clones + 1) + clone] */
    enum site_kind kind;
    size_t somatic_every; /* Every such site is somatic; 0 for none. */
    int64_t gap, depth;
    double sigma, offset; /* A sigma of NaN leaves the log ratios out. */
    bool unlinked;        /* Whether each genotype ignores the last. */
    uint64_t seed;
};

/* Its problem points into it, so it must stay where it is. */
struct drawn {
    struct pool pool;
    struct settings settings;
    struct contig contig;
    struct tumour tumour;
    struct study study;
    struct problem problem;
    uint8_t *genotypes; /* [site * clones + clone - 1] */
};

void drawn_init(struct drawn *drawn, const char *settings, struct recipe recipe);

/* Steps until the schedule ends, checking that progress never falls, and returns the number of
 * steps. */
size_t finish_schedule(const struct method *method, void *state);

/* A hash of a fit's results, after checking that they are finite, in range and complete. */
uint64_t checked_results(const struct method *method, void *state, const struct problem *problem);

/* The checked results of a whole run, saved and loaded after every so many steps; 0 for never. */
uint64_t results_of_run(const struct method *method, const struct problem *problem,
                        size_t resume_every);

#endif
