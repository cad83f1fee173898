/* The prior on one edge of the clones' tree: what a clone's copies may be, given its parent's.
 *
 * Each haplotype gains or loses n copies with weight rate^n / n!, and gains have a heavy tail for
 * amplifications. A lost haplotype is never regained. Losing both, or passing five copies, is
 * charged extra. The weights are normalised for each parent. */
#ifndef CLONAL_FHMM_GENOME_EVENTS_H
#define CLONAL_FHMM_GENOME_EVENTS_H

#include "numeric/genotype.h"

enum { EVENTS_MAX_COPIES = 127 }; /* Of one haplotype. */

struct events {
    double gain[EVENTS_MAX_COPIES + 1], loss[EVENTS_MAX_COPIES + 1]; /* By the number of copies. */
    double reach[EVENTS_MAX_COPIES + 1]; /* A haplotype's total weight, by its parent's copies. */
    double total[GENOTYPE_COUNT];        /* The normaliser for a parent with at most five. */
};

void events_set_rate(struct events *events, double rate);

/* Zero for a child that cannot be. */
double events_probability(const struct events *events, int parent_a, int parent_b, int a, int b);

#endif
