/* The simulation: a tumour or a cohort drawn at random, with the truth behind it. */
#ifndef CLONAL_SIMULATE_H
#define CLONAL_SIMULATE_H

#include <clonal/model.h>
#include <clonal/status.h>
#include <clonal/table.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clonal_simulation clonal_simulation;

/* Draws the model's `scenario` from its `seed`. The caller finalizes the simulation.
 * CLONAL_ERROR_SETTING if settings contradict each other or belong to another scenario;
 * CLONAL_ERROR_LIMIT if it would be too large. Threads may share the model. */
CLONAL_API clonal_status clonal_simulation_init(clonal_simulation **simulation,
                                                const clonal_model *model);

/* Releases a simulation; accepts NULL. Never fails. No other thread may be using it. */
CLONAL_API void clonal_simulation_finalize(clonal_simulation *simulation);

/* The name of each table that applies to this scenario, and NULL past the last. The first is
 * "sites", the input for a fit. The text is static. Threads may share the simulation. */
CLONAL_API const char *clonal_simulation_table_name(const clonal_simulation *simulation,
                                                    size_t index);

/* Makes a table that the caller finalizes. A name that does not apply is CLONAL_ERROR_ARGUMENT.
 * Threads may share the simulation. */
CLONAL_API clonal_status clonal_simulation_table(const clonal_simulation *simulation,
                                                 const char *name, clonal_table **table);

/* Writes every table into a folder, making it if need be, in place of any earlier run's. Those
 * survive CLONAL_ERROR_FILE whole. Threads may share the simulation. */
CLONAL_API clonal_status clonal_simulation_write(const clonal_simulation *simulation,
                                                 const char *folder);

/* Describes the simulation for a person, or NULL for NULL. The library owns the text until the
 * calling thread's next `_dump`. Threads may share the simulation. */
CLONAL_API const char *clonal_simulation_dump(const clonal_simulation *simulation);

#ifdef __cplusplus
}
#endif

#endif
