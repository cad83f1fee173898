/* A solution as the tables and texts that users get. */
#ifndef CLONAL_SAMPLER_REPORT_H
#define CLONAL_SAMPLER_REPORT_H

#include "data/results.h"
#include "method/method.h"
#include "sampler/regions.h"

struct report {
    const clonal_model *model;
    const struct study *study;
    const struct tumour *tumour;
    const bool *driver;   /* As in the problem. */
    const size_t *places; /* The tumour's samples, in order of name. */
    const struct regions *regions;
    const struct solution *solution;
    const struct trace *trace;
    double log_likelihood;
    bool finished;
};

typedef clonal_status report_table(const struct report *report, clonal_table **table);

report_table report_clones, report_solutions, report_summary, report_trace, report_warnings;
report_table report_segments, report_sites, report_measured, report_regions, report_events;
report_table report_mutations, report_genotypes, report_relations, report_draw;

/* The format is "newick" or "dot". */
clonal_status report_tree(const struct report *report, const char *format, struct buffer *out);

#endif
