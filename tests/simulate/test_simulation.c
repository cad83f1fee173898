/* The simulation handle. */
#include "base/memory.h"
#include "base/text.h"
#include "simulate/simulated.h"
#include "support/support.h"

#include <string.h>

static const char *const SMALL[] = {
    "scenario=genome snp-count=200 mutation-count=50 sample-count=2",
    "scenario=hetfhmm snp-count=200",
    "scenario=cohort",
    "scenario=hintra-chain",
    "scenario=hintra-a",
    "scenario=hintra-b"};

static const char *sites_text(const char *settings, int seed)
{
    char seeded[200];
    text_format(seeded, sizeof seeded, "%s seed=%d", settings, seed);
    clonal_table *table = simulated_table(seeded, "sites");
    const char *text = table_contents(table);
    clonal_table_finalize(table);
    return text;
}

START_TEST(the_seed_decides_the_data)
{
    for (size_t i = 0; i < COUNT_OF(SMALL); i++) {
        ck_assert(strcmp(sites_text(SMALL[i], 7), sites_text(SMALL[i], 7)) == 0);
        ck_assert(strcmp(sites_text(SMALL[i], 7), sites_text(SMALL[i], 8)) != 0);
    }
}
END_TEST

static void expect_table_in_folder(const clonal_simulation *simulation, const char *name)
{
    char file[64];
    clonal_table *table;
    text_format(file, sizeof file, "out/%s.tsv", name);
    ASSERT_OK(clonal_simulation_table(simulation, name, &table));
    ck_assert_uint_gt(clonal_table_row_count(table), 0);
    ck_assert(strcmp(file_contents(scratch_path(file)), table_contents(table)) == 0);
    clonal_table_finalize(table);
}

START_TEST(every_table_is_written_and_the_sites_are_valid_input)
{
    for (size_t i = 0; i < COUNT_OF(SMALL); i++) {
        clonal_model *model = model_with(SMALL[i]);
        clonal_simulation *simulation;
        clonal_dataset *dataset;
        ASSERT_OK(clonal_simulation_init(&simulation, model));
        ASSERT_OK(clonal_simulation_write(simulation, scratch_path("out")));
        for (size_t table = 0; clonal_simulation_table_name(simulation, table); table++)
            expect_table_in_folder(simulation, clonal_simulation_table_name(simulation, table));
        ck_assert_ptr_null(clonal_simulation_table_name(simulation, SIZE_MAX));
        ck_assert(strstr(clonal_simulation_dump(simulation), clonal_model_get(model, "scenario")));

        ASSERT_OK(clonal_dataset_init(&dataset, NULL));
        ASSERT_OK(clonal_dataset_read(dataset, scratch_path("out/sites.tsv")));
        clonal_dataset_finalize(dataset);
        clonal_simulation_finalize(simulation);
        clonal_model_finalize(model);
    }
}
END_TEST

static void expect_refusal(const char *settings, clonal_status status, const char *words)
{
    clonal_model *model = model_with(settings);
    clonal_simulation *simulation;
    ASSERT_FAILS(clonal_simulation_init(&simulation, model), status, words);
    ck_assert_ptr_null(simulation);
    clonal_model_finalize(model);
}

START_TEST(senseless_settings_are_refused)
{
    expect_refusal("scenario=hetfhmm clone-count=4", CLONAL_ERROR_SETTING, "clone-count does not");
    expect_refusal("scenario=hintra-a ambiguity=0.1", CLONAL_ERROR_SETTING, "ambiguity does not");
    expect_refusal("snp-count=0 mutation-count=0", CLONAL_ERROR_SETTING, "at least one site");
    expect_refusal("lowest-purity=0.95", CLONAL_ERROR_SETTING, "above highest-purity");
    expect_refusal("doubling-time=0.5", CLONAL_ERROR_SETTING, "need doubling");
    expect_refusal("doubling=yes doubled-clone=4", CLONAL_ERROR_SETTING, "above clone-count");
    expect_refusal("stated-purity=no purity-error=0.1", CLONAL_ERROR_SETTING,
                   "needs stated-purity");
    expect_refusal("scenario=cohort fewest-genes=6", CLONAL_ERROR_SETTING, "fewest-genes (6)");
    expect_refusal("scenario=cohort gene-count=4", CLONAL_ERROR_SETTING, "gene-count (4)");
    expect_refusal("snp-count=2000000 sample-count=100", CLONAL_ERROR_LIMIT, "limit is 100000000");
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    clonal_model *model = model_with("scenario=cohort");
    clonal_simulation *simulation;
    clonal_table *table;
    ASSERT_FAILS(clonal_simulation_init(NULL, model), CLONAL_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(clonal_simulation_init(&simulation, NULL), CLONAL_ERROR_ARGUMENT, "NULL");
    ASSERT_OK(clonal_simulation_init(&simulation, model));
    ASSERT_FAILS(clonal_simulation_table(simulation, "pyclone", &table), CLONAL_ERROR_ARGUMENT,
                 "no table 'pyclone'");
    ASSERT_FAILS(clonal_simulation_table(simulation, NULL, &table), CLONAL_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(clonal_simulation_write(simulation, NULL), CLONAL_ERROR_ARGUMENT, "NULL");
    ck_assert_ptr_null(clonal_simulation_dump(NULL));
    clonal_simulation_finalize(simulation);
    clonal_simulation_finalize(NULL);
    clonal_model_finalize(model);
}
END_TEST

SUITE("simulation", the_seed_decides_the_data, every_table_is_written_and_the_sites_are_valid_input,
      senseless_settings_are_refused, bad_arguments_are_refused)
