/* What the simulation handle asks of each scenario. */
#ifndef CLONAL_SIMULATE_SCENARIO_H
#define CLONAL_SIMULATE_SCENARIO_H

#include "base/memory.h"
#include "base/rng.h"
#include "data/study.h"
#include "data/table.h"
#include "model/settings.h"

/* A clone's copies of each haplotype at one site, and how many of them carry the variant. */
struct true_genotype {
    uint8_t copies[2], variants;
};

/* What a somatic call really is. */
enum true_class {
    TRUE_CLONE,
    TRUE_TAIL,
    TRUE_ARTEFACT,
    TRUE_PRIVATE_ARTEFACT,
    TRUE_GERMLINE,
    TRUE_CLASSES
};

/* Whether a mutation preceded its clone's doubling or, without one, its last gain of the site. */
enum true_timing { TIMING_NONE, TIMING_LATE, TIMING_EARLY };

struct true_site {
    int64_t pos;
    int32_t chromosome; /* From 1. */
    int32_t origin;     /* The clone in which it arose: 0 if inherited, and UNKNOWN if in none. */
    int32_t gene;       /* From 1; 0 for none. */
    int32_t home;       /* The one sample that has a tail's mutation or a private artefact. */
    float level;        /* There, a tail's cellular prevalence or an artefact's VAF. */
    float bias;         /* Of the log odds of its VAF. */
    enum site_kind kind;
    enum true_class class;
    enum true_timing timing;
};

struct drawn_reading {
    int32_t ref, alt;
    double log_ratio;
    bool omitted; /* It has no row. */
};

/* In the order of the setting's choices. */
enum stated_copies { STATED_LARGEST, STATED_MAJORITY, STATED_MEAN, STATED_NONE };

struct true_tumour {
    size_t samples, clones, site_count;
    int32_t *parent;                 /* [clones + 1], as in tree/tree.h. */
    double *phi;                     /* [sample * (clones + 1) + clone] */
    struct true_site *sites;         /* Along the genome. */
    struct true_genotype *genotypes; /* [site * (clones + 1) + clone] */
    struct drawn_reading *readings;  /* [site * samples + sample] */
    enum stated_copies stated_copies;
    double *stated_purity; /* [sample], or NULL. */
};

/* As many as the settings allow a tumour. */
enum { MOST_TRUE_GENES = 30 };

/* Node 0 is the germline, and a parent comes before its children. */
struct gene_tree {
    size_t nodes;
    int32_t parent[MOST_TRUE_GENES + 1];
    int32_t gene[MOST_TRUE_GENES + 1]; /* From 1. */
};

struct true_cohort {
    size_t samples, tumour_count;
    struct gene_tree *trees;
    struct drawn_reading *readings; /* By tumour, then sample, then node from 1. */
};

/* A scenario fills the tumour or the cohort, from the pool. */
struct truth {
    struct pool pool;
    struct true_tumour tumour;
    struct true_cohort cohort;
};

typedef clonal_status scenario_draw(struct truth *truth, const struct settings *settings,
                                    struct rng *rng);
scenario_draw draw_genome, draw_hetfhmm, draw_varied_cohort, draw_hintra_chain, draw_hintra_a,
    draw_hintra_b;

typedef clonal_status truth_table(const struct truth *truth, clonal_table **table);
truth_table tumour_sites_table, pyclone_table, calls_table, true_clones_table, true_segments_table,
    true_mutations_table, true_classes_table, cohort_sites_table, true_trees_table;

/* CLONAL_ERROR_LIMIT if a simulation needs too many readings or genotypes. */
clonal_status truth_check_size(size_t cells, const char *what);

/* Takes the tumour's arrays. Every clone starts as a child of the normal cells. */
clonal_status true_tumour_begin(struct truth *truth, size_t samples, size_t clones, size_t sites);

/* The copies in an average cell of one sample: in all, and carrying the variant. */
struct mixed_copies {
    double total, variants;
};
struct mixed_copies true_tumour_mix(const struct true_tumour *tumour, size_t site, size_t sample);

#endif
