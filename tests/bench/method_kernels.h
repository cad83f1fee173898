/* Workloads that need a job's state. */
#ifndef CLONAL_BENCH_METHOD_KERNELS_H
#define CLONAL_BENCH_METHOD_KERNELS_H

#include "bench/peaks.h"

/* Makes the workspace's sampler and cohort, on simulated data. */
void begin_jobs(struct workspace *space);

workload sweep_sites, weigh_trees, sum_over_trees;

#endif
