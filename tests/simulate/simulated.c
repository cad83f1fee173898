#include "simulate/simulated.h"

#include "support/support.h"

clonal_table *simulated_table(const char *settings, const char *name)
{
    clonal_model *model = model_with(settings);
    clonal_simulation *simulation;
    clonal_table *table;
    ASSERT_OK(clonal_simulation_init(&simulation, model));
    clonal_model_finalize(model);
    ASSERT_OK(clonal_simulation_table(simulation, name, &table));
    clonal_simulation_finalize(simulation);
    return table;
}

struct truth truth_of(scenario_draw *draw, const char *settings)
{
    clonal_model *model = model_with(settings);
    struct truth truth = {0};
    struct rng rng = rng_seeded(1, 0);
    ASSERT_OK(draw(&truth, model_settings(model), &rng));
    clonal_model_finalize(model);
    return truth;
}
