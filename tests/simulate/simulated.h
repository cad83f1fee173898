/* Simulated data in one call. */
#ifndef CLONAL_TESTS_SIMULATED_H
#define CLONAL_TESTS_SIMULATED_H

#include "simulate/scenario.h"

#include <clonal/clonal.h>

/* One table of the simulation with these settings, as for model_with. The caller finalizes it. */
clonal_table *simulated_table(const char *settings, const char *name);

/* What a scenario draws with these settings. The caller releases its pool. */
struct truth truth_of(scenario_draw *draw, const char *settings);

#endif
