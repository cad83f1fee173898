/* The insides of a fit of related clones, which its few files share. */
#ifndef CLONAL_FHMM_GENOME_TRELLIS_H
#define CLONAL_FHMM_GENOME_TRELLIS_H

#include "fhmm/genome/catalogue.h"
#include "fhmm/genome/emission.h"
#include "fhmm/genome/events.h"

#include <string.h>

/* Each cut is one edge's or noise, but most redraws find no event and leave no cut. */
#define REDRAWS_PER_CUT 0.5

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
    double redraw;                       /* The chance that an edge draws its events anew here. */
    struct gauge gauge;
};

struct related {
    struct pool pool;
    const struct blocks *blocks;
    enum isa isa;
    struct catalogue *catalogue;
    struct column *column; /* [block] */
    struct temper *temper; /* [block * samples + sample] */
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

/* The probability of a clone's copies given its parent's, were they drawn anew. */
static inline double trellis_edge_prior(const struct related *fit, const struct lineage *lineage,
                                        const struct karyotype *state, size_t clone)
{
    return events_probability(&fit->events[clone], trellis_inherited(fit, lineage, state, clone, 0),
                              trellis_inherited(fit, lineage, state, clone, 1),
                              state->copies[clone][0], state->copies[clone][1]);
}

#endif
