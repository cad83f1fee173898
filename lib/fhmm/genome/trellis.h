/* The insides of a fit of related clones, which its few files share. */
#ifndef CLONAL_FHMM_GENOME_TRELLIS_H
#define CLONAL_FHMM_GENOME_TRELLIS_H

#include "fhmm/genome/catalogue.h"
#include "fhmm/genome/emission.h"
#include "fhmm/genome/events.h"

#include <string.h>

/* Where a block opens a contig there is one source, and its transitions are the priors. */
struct transitions {
    size_t sources, targets;
    double from[RELATED_MAX_OPTIONS][RELATED_MAX_OPTIONS]; /* [source][target] */
};

struct summit {
    struct karyotype state;
    double height;
};

/* One block, and a value for each of its options. */
struct column {
    struct options options;
    /* The option before is this one's mirror image, and the block cannot tell them apart. */
    bool twin[RELATED_MAX_OPTIONS];
    struct emission emission[RELATED_MAX_OPTIONS];
    double weight[RELATED_MAX_OPTIONS];  /* The emission over the block's highest. */
    double forward[RELATED_MAX_OPTIONS]; /* Sums to 1. */
    double merit[RELATED_MAX_OPTIONS];   /* Scratch for shortlisting and decoding. */
    uint8_t source[RELATED_MAX_OPTIONS]; /* Viterbi's pointers. */
    struct gauge gauge;
    /* While shortlisting: the state that fits best without being taken for a stray. */
    struct summit summit;
    size_t chosen;                  /* And how many options are there on their own merit. */
    struct transitions transitions; /* From the options of the block before. */
};

struct related {
    struct pool pool;
    const struct blocks *blocks;
    enum isa isa;
    struct catalogue *catalogue;
    struct column *column; /* [block] */
    struct temper *temper; /* For the columns' gauges. */
    int32_t trunk;
    double rate[LINEAGE_MAX_NODES]; /* Those that `events` hold. */
    struct events events[LINEAGE_MAX_NODES];
    bool linked; /* The transitions are up to date. */
};

/* Brings the trunk, the edges' priors and the columns' gauges up to date. */
void trellis_prepare(struct related *fit, const struct lineage *lineage);

/* The copies of a haplotype that a clone starts from, before its own events. */
static inline int trellis_inherited(const struct related *fit, const struct lineage *lineage,
                                    const struct karyotype *state, size_t clone, int haplotype)
{
    const int copies = state->copies[lineage->parent[clone]][haplotype];
    return lineage->doubled && (int32_t)clone == fit->trunk ? 2 * copies : copies;
}

/* A state's probability at the start of a contig. */
static inline double trellis_prior(const struct related *fit, const struct lineage *lineage,
                                   const struct karyotype *state)
{
    double prior = 1;
    for (size_t clone = 1; clone <= lineage->clones; clone++)
        prior *= events_probability(&fit->events[clone],
                                    trellis_inherited(fit, lineage, state, clone, 0),
                                    trellis_inherited(fit, lineage, state, clone, 1),
                                    state->copies[clone][0], state->copies[clone][1]);
    return prior;
}

/* Brings every column's transitions up to date with the shortlists and the rates. */
void trellis_link(struct related *fit, const struct lineage *lineage);

#endif
