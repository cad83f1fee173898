/* A tumour as Hintra sees it: one mutation for each gene, in the nodes of a tree.
 *
 * Genes, nodes, samples and tumours are all put in an order that comes from the read counts, so
 * that renaming them changes no result.
 */
#ifndef CLONAL_HINTRA_PROFILE_H
#define CLONAL_HINTRA_PROFILE_H

#include "base/names.h"
#include "data/study.h"
#include "hintra/forest.h"

enum { MAX_EXACT_NODES = 8 }; /* Two million trees; nine nodes have 43 million. */

enum { MAX_GIVEN_TREES = 2048 }; /* Of one tumour. The rest, the lightest, are left out. */

/* Gene numbers in rising order. */
struct gene_set {
    size_t count;
    int32_t gene[MAX_GENES];
};

struct mutation {
    int32_t gene, node; /* Genes that share a clone share a node. */
    size_t hits;        /* The gene's mutations, of which this is the most prevalent. */
    size_t site;        /* Into the tumour's somatic sites. */
    double fraction;    /* A rough cell fraction, averaged over the samples. */
    /* That every tumour cell has it, by its given trees, or else by a stated purity, were it on the
     * drivers' trunk; NaN with neither.
     */
    double clonal;
};

struct profile {
    const struct tumour *tumour;
    size_t gene_count, node_count; /* Nodes run from the highest cell fraction to the lowest. */
    struct mutation *mutations;    /* In order of gene. */
    size_t *samples;               /* The order in which to take them. */
    double *purities;              /* For each sample: as given, or else an upper bound. */
    size_t genes_left_out;         /* Past MAX_GENES, the cohort's rarest are. */
    bool called_apart;             /* No row lacks the variant, so a missing row means absence. */
    /* The trees that the input allows, which stand in for the reads; or NULL. */
    struct weighted_tree *given;
    size_t given_count;
    uint64_t key; /* A hash of the data. */
};

/* Completes profiles of which only `tumour` is set, numbers their genes in `genes`, and sorts them
 * by falling node count. The paper's method takes no purity, copy number or given tree. */
clonal_status profiles_build(struct profile *profiles, size_t count, const struct study *study,
                             bool paper, struct names *genes, struct pool *pool);

void profiles_sort(struct profile *profiles, size_t count);

/* Puts the mutations, which come by falling cell fraction, in the nodes of the tumour's given
 * trees, and lists those. */
clonal_status profile_take_trees(struct profile *profile, struct pool *pool);

static inline const struct reading *tumour_reading(const struct tumour *tumour, size_t site,
                                                   size_t sample)
{
    return &tumour->somatic.reading[site * tumour->sample_count + sample];
}

struct gene_set profile_genes(const struct profile *profile, node_set nodes);

/* A set's number among `sets`, or -1, as names_intern and names_find give them. */
int32_t gene_set_intern(struct names *sets, const struct gene_set *genes);
int32_t gene_set_find(const struct names *sets, const struct gene_set *genes);
struct gene_set gene_set_at(const struct names *sets, int32_t number);

/* Adds a gene unless it is there already. The set must have room. */
void gene_set_add(struct gene_set *genes, int32_t gene);

#endif
