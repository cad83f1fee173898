/* A fit decoded for reporting: what every method hands to the code that makes the tables. */
#ifndef CLONAL_METHOD_SOLUTION_H
#define CLONAL_METHOD_SOLUTION_H

#include "base/error.h"
#include "base/memory.h"
#include "method/genome.h"

#include <stdint.h>

/* One clone's copies over a run of the tumour's germline sites, first to last, on one contig. */
struct segment_call {
    size_t first, last;
    int32_t clone, copies_a, copies_b;
    double probability;
};

/* One clone's genotype at one somatic site. */
struct genotype_call {
    int16_t copies_ref, copies_alt;
    float probability;
};

enum copy_source { COPIES_GIVEN, COPIES_FITTED, COPIES_ASSUMED, COPIES_UNKNOWN, COPIES_ZERO };

enum mutation_class {
    CLASS_CLONE,
    CLASS_TAIL,
    CLASS_GERMLINE,
    CLASS_ARTEFACT,
    CLASS_OFF_TREE,
    CLASS_OUTLIER
};

struct mutation_call {
    int32_t cluster; /* The clone of origin; under the paper's method, a set of carriers. */
    float probability;
    float multiplicity;      /* Variant copies in a carrier cell. */
    float early_probability; /* NaN where its clone has no gain or doubling there. */
    int32_t lost_in;         /* A clone, or 0. */
    enum mutation_class class;
    enum copy_source copy_source; /* The worst over the samples. */
};

/* One mutation in one sample. */
struct site_estimate {
    float ccf, low, high; /* From its own reads, with a 95% interval. */
    float clonal_probability;
};

/* The probabilities that one clone or driver is the other's ancestor, and so on. */
struct relation {
    bool of_drivers;
    size_t first, second; /* Clones, or somatic sites. */
    double before, after, same, apart;
};

/* Parts of one draw from the posterior. */
struct drawn_mutation {
    int32_t cluster, multiplicity, copies_a, copies_b;
    enum mutation_class class;
};

struct drawn_segment {
    int64_t start, end;
    int32_t contig, clone, copies_a, copies_b;
};

/* A fit that competes with the reported one, which is itself the first rival. */
struct rival {
    size_t clones;
    int32_t *parent; /* [clones + 1] */
    double *phi;     /* [sample * (clones + 1) + clone] */
    bool doubled, independent;
    double ploidy; /* Over length, tumour cells and samples; NaN if unknown. */
    double log_likelihood, weight;
    int32_t fit;             /* Rivals that share one have the same clones; 0 if none do. */
    double tree_probability; /* Given those clones; NaN if unknown. */
};

struct solution {
    struct pool pool; /* Owns every array here. */
    size_t samples, clones;

    int32_t *parent;          /* [clones + 1], as in tree/tree.h. */
    double *edge_probability; /* [clones + 1] */
    double *phi, *phi_std;    /* [sample * (clones + 1) + clone]; NaN where purity is unknown. */
    double *ploidy;           /* [sample], over length and tumour cells; NaN if unknown. */
    double *log_ratio_offset; /* [sample]: add log2(mean copies over all cells) for the mean. */

    size_t segment_count; /* In any order. */
    struct segment_call *segments;
    struct genome_call genome;

    size_t clusters;
    double *cell_fraction, *cell_fraction_std; /* [sample * (clusters + 1) + cluster] */
    struct mutation_call *mutations;           /* [somatic site] */
    struct genotype_call *genotypes;           /* [somatic site * clones + clone - 1] */

    /* Only the default method has these. */
    struct site_estimate *estimates; /* [somatic site * samples + sample] */
    size_t relation_count, drawn_segment_count;
    struct relation *relations;
    struct drawn_mutation *drawn_mutations; /* [somatic site] */
    struct drawn_segment *drawn_segments;

    size_t rival_count;
    struct rival *rivals;

    bool converged;
    size_t note_count, note_capacity;
    struct note *notes; /* Warnings among them. */
};

/* Sets the sizes, and takes the arrays from `parent` to `log_ratio_offset`: a star tree, and NaN
 * in every real. */
clonal_status solution_begin(struct solution *solution, size_t samples, size_t clones);

/* Takes the four arrays that describe somatic sites, zeroed. */
clonal_status solution_begin_mutations(struct solution *solution, size_t sites, size_t clusters);

/* Adds a line to the summary. Failure sticks in the pool. */
void solution_note(struct solution *solution, const char *key, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Adds a warning, and its line in the summary. */
void solution_warn(struct solution *solution, const char *code, int32_t sample, const char *format,
                   ...) PRINTF_LIKE(4, 5);

#endif
