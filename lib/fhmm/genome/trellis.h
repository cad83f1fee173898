/* The insides of a fit of related clones, which its few files share. */
#ifndef CLONAL_FHMM_GENOME_TRELLIS_H
#define CLONAL_FHMM_GENOME_TRELLIS_H

#include "fhmm/genome/catalogue.h"
#include "fhmm/genome/emission.h"
#include "fhmm/genome/events.h"

#include <string.h>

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
};

struct related {
    struct pool pool;
    const struct blocks *blocks;
    enum isa isa;
    struct catalogue *catalogue;
    struct column *column;  /* [block] */
    struct tempers *temper; /* [block * samples + sample] */
    int32_t trunk;
    struct events events[LINEAGE_MAX_NODES];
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

/* Where a block opens a contig there is one source, and its transitions are the priors. */
struct transitions {
    size_t sources, targets;
    double from[RELATED_MAX_OPTIONS][RELATED_MAX_OPTIONS]; /* [source][target] */
};

/* From the options of the block before to this one's. */
void trellis_transitions(const struct related *fit, const struct lineage *lineage, size_t block,
                         struct transitions *transitions);

#endif
