/* The parameters of a fit of related clones: everything but their genotypes. */
#ifndef CLONAL_FHMM_GENOME_LINEAGE_H
#define CLONAL_FHMM_GENOME_LINEAGE_H

#include "base/archive.h"
#include "base/memory.h"

enum { LINEAGE_MAX_CLONES = 32, LINEAGE_MAX_NODES = LINEAGE_MAX_CLONES + 1 };

/* An edge's usual rates change half of the trunk's genome and a fifth of a subclone's. */
#define TRUNK_RATE 0.15
#define BRANCH_RATE 0.06
#define LEAST_RATE 1e-3
#define MOST_RATE 1.0

/* Errors this large leave a sample next to no say in the genotypes. */
#define MUTED_ERROR 1.0

/* How a sample's blocks stand to the copies that they measure. */
struct calibration {
    double offset;       /* The expected level is this + log2(mean copies over all cells). */
    double level_error;  /* The SD of a block's level that no number of sites removes. */
    double allele_error; /* The same for its place on the curve's axis. */
};

/* Clones may be numbered in any order. The trunk is the first whose parent is 0. */
struct lineage {
    size_t samples, clones;
    bool doubled; /* The trunk doubled its genome before its other events. */
    int32_t parent[LINEAGE_MAX_NODES];
    /* The odds of one gain, or one loss, of a haplotype on the edge above each clone. */
    double rate[LINEAGE_MAX_NODES];
    double *phi;                     /* [sample * (clones + 1) + clone]; has room for any count. */
    struct calibration *calibration; /* [sample] */
};

/* A lineage with no clones, whose arrays are the pool's; check pool_status before use. */
struct lineage lineage_take(struct pool *pool, size_t samples);
void lineage_copy(struct lineage *to, const struct lineage *from);

/* Gives it another tree and prevalences, and usual rates. Keeps `doubled` and the calibrations. */
void lineage_set_tree(struct lineage *lineage, size_t clones, const int32_t *parent,
                      const double *phi);

/* 0 if there are no clones. */
int32_t lineage_trunk(const struct lineage *lineage);

double lineage_usual_rate(const struct lineage *lineage, size_t clone);

/* Scales the clones' prevalences in each sample whose purity is not NaN. */
void lineage_impose_purity(struct lineage *lineage, const double *purity);

/* Each clone's prevalence with its descendants', laid out as phi is. */
void lineage_fractions(const struct lineage *lineage, double *fractions);

static inline double *lineage_phi(const struct lineage *lineage, size_t sample)
{
    return lineage->phi + sample * (lineage->clones + 1);
}

void lineage_transfer(struct lineage *lineage, struct archive *archive);

#endif
