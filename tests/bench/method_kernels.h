/* Workloads that need a job's state. */
#ifndef CLONAL_BENCH_METHOD_KERNELS_H
#define CLONAL_BENCH_METHOD_KERNELS_H

#include "bench/peaks.h"

/* One table of the model's simulation. */
clonal_dataset *simulate(const clonal_model *model, const char *table);

/* Makes the workspace's sampler and cohort, on simulated data. */
void begin_jobs(struct workspace *space);

/* The same for its search, and the reverse. */
void begin_search(struct workspace *space);
void end_search(struct workspace *space);

workload weigh_mutations, sweep_sites, weigh_trees, sum_over_trees;

#endif
