/* The simulation handle. */
#include "base/error.h"
#include "data/results.h"
#include "simulate/scenario.h"

#include <clonal/simulate.h>
#include <stdlib.h>
#include <string.h>

/* Far from the streams that a fit takes, so that it shares no numbers with data of its own seed. */
static const uint64_t SIMULATION_STREAM = UINT64_MAX - 1;

struct table_maker {
    const char *name;
    truth_table *make; /* NULL for the summary, which ends each list. */
};

static const struct table_maker GENOME_TABLES[] = {{"sites", tumour_sites_table},
                                                   {"pyclone", pyclone_table},
                                                   {"true_clones", true_clones_table},
                                                   {"true_segments", true_segments_table},
                                                   {"true_mutations", true_mutations_table},
                                                   {"calls", calls_table},
                                                   {"true_classes", true_classes_table},
                                                   {"summary", NULL}};
static const struct table_maker HETFHMM_TABLES[] = {{"sites", tumour_sites_table},
                                                    {"true_clones", true_clones_table},
                                                    {"true_segments", true_segments_table},
                                                    {"summary", NULL}};
static const struct table_maker COHORT_TABLES[] = {
    {"sites", cohort_sites_table}, {"true_trees", true_trees_table}, {"summary", NULL}};

struct scenario {
    scenario_draw *draw;
    const struct table_maker *tables;
    const char *settings; /* Those that it reads, each between spaces. */
};

#define EVERY_SCENARIO " scenario coverage "
#define EVERY_COHORT EVERY_SCENARIO "sample-count tumour-count fraction-noise "

/* In the order of the setting's choices. */
static const struct scenario SCENARIOS[] = {
    {draw_genome, GENOME_TABLES,
     EVERY_SCENARIO "sample-count snp-count log-ratio-noise clone-count mutation-count "
                    "event-count later-events doubling doubled-clone doubling-time waves "
                    "lowest-purity highest-purity absent-share plasma-count tail-count "
                    "artefact-count private-artefact-count germline-count site-bias least-reads "
                    "least-vaf calling stated-copies stated-purity purity-error "},
    {draw_hetfhmm, HETFHMM_TABLES,
     EVERY_SCENARIO "snp-count log-ratio-noise configuration dependency "},
    {draw_varied_cohort, COHORT_TABLES, EVERY_COHORT "gene-count fewest-genes most-genes "},
    {draw_hintra_chain, COHORT_TABLES, EVERY_COHORT "ambiguity chain-length combinations "},
    {draw_hintra_a, COHORT_TABLES, EVERY_COHORT},
    {draw_hintra_b, COHORT_TABLES, EVERY_COHORT "ambiguity "},
};

struct clonal_simulation {
    clonal_model *model;
    const struct scenario *scenario;
    struct truth truth;
};

static bool scenario_reads(const struct scenario *scenario, const char *setting)
{
    char word[64];
    text_format(word, sizeof word, " %s ", setting);
    return strstr(scenario->settings, word) != NULL;
}

/* A setting that the scenario would ignore is a mistake: the data would not be what was meant. */
static clonal_status refuse_unread_settings(const clonal_simulation *simulation)
{
    clonal_model *defaults;
    clonal_status status = clonal_model_init(&defaults);
    for (size_t i = 0; status == CLONAL_OK && i < clonal_setting_count(); i++) {
        const char *name = clonal_setting_describe(i, "name");
        if (strcmp(clonal_setting_describe(i, "scope"), "simulate") == 0 &&
            !scenario_reads(simulation->scenario, name) &&
            strcmp(clonal_model_get(simulation->model, name), clonal_model_get(defaults, name)) !=
                0)
            status = error_raise(CLONAL_ERROR_SETTING, "%s does not apply to the scenario '%s'",
                                 name, clonal_model_get(simulation->model, "scenario"));
    }
    clonal_model_finalize(defaults);
    return status;
}

static clonal_status draw(clonal_simulation *simulation)
{
    const struct settings *settings = model_settings(simulation->model);
    struct rng rng = rng_seeded((uint64_t)settings->seed, SIMULATION_STREAM);
    simulation->scenario = &SCENARIOS[settings->scenario];
    const clonal_status status = refuse_unread_settings(simulation);
    return status < 0 ? status : simulation->scenario->draw(&simulation->truth, settings, &rng);
}

clonal_status clonal_simulation_init(clonal_simulation **simulation, const clonal_model *model)
{
    if (is_null_output(simulation) || is_null(model))
        return CLONAL_ERROR_ARGUMENT;
    clonal_simulation *made = memory_zeroed(1, sizeof *made);
    if (!made)
        return CLONAL_ERROR_MEMORY;

    clonal_status status = model_copy(model, &made->model);
    if (status == CLONAL_OK)
        status = draw(made);
    if (status == CLONAL_OK)
        *simulation = made;
    else
        clonal_simulation_finalize(made);
    return status;
}

void clonal_simulation_finalize(clonal_simulation *simulation)
{
    if (!simulation)
        return;
    pool_release(&simulation->truth.pool);
    clonal_model_finalize(simulation->model);
    free(simulation);
}

const char *clonal_simulation_table_name(const clonal_simulation *simulation, size_t index)
{
    if (is_null(simulation))
        return NULL;
    const struct table_maker *tables = simulation->scenario->tables;
    for (size_t i = 0; i < index; i++)
        if (!tables[i].make)
            return NULL;
    return tables[index].name;
}

clonal_status clonal_simulation_table(const clonal_simulation *simulation, const char *name,
                                      clonal_table **table)
{
    if (is_null_output(table) || is_null(simulation) || is_null(name))
        return CLONAL_ERROR_ARGUMENT;

    if (strcmp(name, "summary") == 0)
        return table_finish(summary_begin(simulation->model, "simulate"), table);
    for (const struct table_maker *maker = simulation->scenario->tables; maker->make; maker++)
        if (strcmp(name, maker->name) == 0)
            return maker->make(&simulation->truth, table);
    return error_raise(CLONAL_ERROR_ARGUMENT, "the scenario '%s' has no table '%s'",
                       clonal_model_get(simulation->model, "scenario"), name);
}

static clonal_status make_named(void *simulation, size_t index, const char **name,
                                clonal_table **table)
{
    *name = clonal_simulation_table_name(simulation, index);
    return clonal_simulation_table(simulation, *name, table);
}

clonal_status clonal_simulation_write(const clonal_simulation *simulation, const char *folder)
{
    if (is_null(simulation) || is_null(folder))
        return CLONAL_ERROR_ARGUMENT;
    struct results results =
        results_begin(folder, "simulate", (size_t)model_settings(simulation->model)->threads);
    size_t count = 0;
    while (clonal_simulation_table_name(simulation, count))
        count++;
    results_add_tables(&results, make_named, (void *)simulation, 0, count);
    return results_publish(&results);
}

const char *clonal_simulation_dump(const clonal_simulation *simulation)
{
    if (is_null(simulation))
        return NULL;
    const struct true_tumour *tumour = &simulation->truth.tumour;
    const struct true_cohort *cohort = &simulation->truth.cohort;
    const char *text = dump_begin();
    dump_printf("simulation: scenario %s, seed %s, ",
                clonal_model_get(simulation->model, "scenario"),
                clonal_model_get(simulation->model, "seed"));
    if (cohort->tumour_count > 0)
        dump_printf("tumours %zu, samples %zu\n", cohort->tumour_count, cohort->samples);
    else
        dump_printf("clones %zu, samples %zu, sites %zu\n", tumour->clones, tumour->samples,
                    tumour->site_count);
    return text;
}
