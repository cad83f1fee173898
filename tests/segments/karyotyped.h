/* Tumours whose every stretch of copy number is written out. */
#ifndef CLONAL_TESTS_SEGMENTS_KARYOTYPED_H
#define CLONAL_TESTS_SEGMENTS_KARYOTYPED_H

#include "method/method.h"

enum { KARYOTYPED_MOST_CLONES = 3, KARYOTYPED_CONTIGS = 32, CONTIG_OF_X = 30, CONTIG_OF_Y = 31 };

/* Sites lie 100 kb apart. */
struct stretch {
    int32_t contig;
    size_t sites;
    int copies[KARYOTYPED_MOST_CLONES][2];
};

/* What is not given is zero: one sample, 60 reads for two copies, and white noise. */
struct sketch {
    const struct stretch *stretches;
    size_t stretch_count, clones, samples;
    const double *phi; /* [sample * (clones + 1) + clone] */
    bool phased, male, even_depth;
    double bias;      /* The log odds in favour of the reference allele. */
    double precision; /* Of the beta-binomial; 0 for the binomial. */
    double waves;     /* The amplitude of a wave in log ratio, with a period of 90 sites. */
    uint64_t seed;
};

#define STRETCHES(array) .stretches = (array), .stretch_count = COUNT_OF(array)

/* Its problem points into it, so it must stay where it is. */
struct karyotyped {
    struct pool pool;
    struct sketch sketch;
    struct settings settings;
    struct contig contigs[KARYOTYPED_CONTIGS];
    struct tumour tumour;
    struct study study;
    struct problem problem;
};

void karyotyped_init(struct karyotyped *tumour, const char *settings, struct sketch sketch);

#endif
