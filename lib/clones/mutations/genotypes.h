/* The genotypes that a mutation can have in one copy-number state: its clone of origin, its
 * multiplicity there, and what later gains and losses do to it. */
#ifndef CLONAL_CLONES_MUTATIONS_GENOTYPES_H
#define CLONAL_CLONES_MUTATIONS_GENOTYPES_H

#include "clones/copy_number/state.h"
#include "numeric/simd.h"

struct genotype {
    int16_t cluster; /* 0 for a germline variant. */
    int16_t copies;  /* In a cell of that cluster; for a germline variant, of the founder. */
    int8_t change[STATE_MAX_EVENTS]; /* At each of the state's events. */
    /* In a complex state: the haplotype whose changes from sample to sample it shares, or UNKNOWN;
     * and that haplotype's copies that lack it. */
    int8_t whole, lacking;
    float prior; /* Given the cluster. */
    float early; /* The chance that it preceded its edge's gain or doubling; UNKNOWN if none. */
};

enum { GENOTYPES_PER_CLUSTER = 32 };

/* Lists one cluster's genotypes, whose priors sum to 1, and returns their count. They depend on the
 * tree alone, being those of a cluster with half of its mutations early. */
size_t genotypes_list(const struct fit *fit, const struct topology *topology,
                      const struct state *state, int32_t normal_copies, int32_t cluster,
                      struct genotype *out);

/* Such a genotype, at its cluster's own share of early mutations. */
static inline struct genotype genotype_timed(struct genotype genotype, const struct fit *fit,
                                             const struct state *state)
{
    const struct cluster *cluster = &fit->cluster[genotype.cluster];
    if (genotype.early < 0 || (state->gain_time && !cluster->doublings))
        return genotype;
    const float early = genotype.early * (float)cluster->early;
    const float all = early + (1 - genotype.early) * (float)(1 - cluster->early);
    genotype.prior *= 2 * all;
    genotype.early = all > 0 ? early / all : genotype.early;
    return genotype;
}

/* The variant copies in a clone's cells. */
int32_t genotype_copies_in(const struct genotype *genotype, const struct state *state,
                           const struct topology *topology, int32_t clone);

static inline double genotype_multiplicity(const struct genotype *genotype,
                                           const float *real_copies, size_t sample)
{
    return genotype->whole < 0 ? (float)genotype->copies
                               : greater(real_copies[2 * sample + (size_t)genotype->whole] -
                                             (float)genotype->lacking,
                                         0);
}

/* The variant copies in an average cell, from a sample's coordinates. */
static inline double genotype_mixed_copies(const struct genotype *genotype,
                                           const struct state *state, const float *real_copies,
                                           size_t sample, const double *x, double normal_share)
{
    double copies = genotype_multiplicity(genotype, real_copies, sample) * x[genotype->cluster];
    for (size_t j = 0; j < state->event_count; j++)
        copies += genotype->change[j] * x[state->event[j].clone];
    return genotype->cluster ? copies : copies + normal_share;
}

#endif
