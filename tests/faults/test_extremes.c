/* Data at the edges of what is valid give finite, sensible results under every method. */
#include "base/text.h"
#include "faults/trial.h"

#include <math.h>

struct extreme {
    const char *kind;
    int sites, depth;
    double fraction;
    const char *purity;
};

/* Identical sites; as a cohort, identical tumours with up to three genes. */
static clonal_dataset *extreme_dataset(struct extreme data, bool is_cohort)
{
    struct buffer text = {0};
    buffer_add_text(&text, "tumour_id\tgene\tkind\tchrom\tpos\tref_counts\talt_counts\tlog_ratio\t"
                           "tumour_content\n");
    const int alt = (int)(data.depth * data.fraction);
    for (int i = 0; i < data.sites; i++)
        buffer_printf(&text, "T%d\tG%d\t%s\t1\t%d\t%d\t%d\t0\t%s\n", is_cohort ? i / 3 : 0, i % 3,
                      data.kind, 1000 * (i + 1), data.depth - alt, alt, data.purity);
    clonal_dataset *dataset = dataset_from_text(text.bytes);
    buffer_release(&text);
    return dataset;
}

static void assert_shares(struct run run, const char *name, const char *column, bool may_be_unknown,
                          const char *label)
{
    clonal_table *table;
    ASSERT_OK(run_table(run, name, &table));
    const double *values = clonal_table_reals(table, column);
    for (size_t row = 0; row < clonal_table_row_count(table); row++)
        if (isnan(values[row]) ? !may_be_unknown : values[row] < 0 || values[row] > 1 + 1e-6)
            ck_abort_msg("%s: %s.%s is %g", label, name, column, values[row]);
    clonal_table_finalize(table);
}

static void assert_sensible(struct extreme data, bool is_cohort, const char *settings)
{
    char label[256];
    text_format(label, sizeof label, "%d %s sites at %d x %g, purity %s, %s", data.sites, data.kind,
                data.depth, data.fraction, data.purity, settings);
    clonal_model *model = model_with(settings);
    clonal_dataset *dataset = extreme_dataset(data, is_cohort);
    struct run run;
    ck_assert_msg(run_start(&run, is_cohort, model, dataset, NULL) == CLONAL_OK &&
                      run_to_end(run) == CLONAL_OK,
                  "%s: %s", label, clonal_error_message());
    ck_assert_msg(isfinite(run_log_likelihood(run)), "%s", label);
    if (is_cohort) {
        assert_shares(run, "trees", "probability", false, label);
    } else if (strcmp(data.kind, "somatic") == 0) {
        assert_shares(run, "clones", "prevalence", strcmp(data.purity, "NA") == 0, label);
        assert_shares(run, "mutations", "cellular_prevalence", false, label);
        assert_shares(run, "mutations", "cluster_assignment_prob", false, label);
    } else {
        assert_shares(run, "clones", "prevalence", true, label);
        assert_shares(run, "segments", "probability", false, label);
    }
    run_finalize(run);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
}

static void try_extremes(const char *kind, bool is_cohort)
{
    const int depths[] = {0, 3, 10000000};
    const char *const purities[] = {"NA", "0", "1"};
    for (int i = 0; i < 2 * 3 * 3 * 3; i++) {
        const struct extreme data = {kind, i % 2 ? 30 : 1, depths[i / 2 % 3], i / 6 % 3 * 0.5,
                                     purities[i / 18]};
        assert_sensible(data, is_cohort, "method=best");
        assert_sensible(data, is_cohort, "method=paper max-clones=3 sweeps=10");
    }
}

START_TEST(somatic_sites)
{
    try_extremes("somatic", false);
}
END_TEST

START_TEST(germline_sites)
{
    try_extremes("germline", false);
}
END_TEST

START_TEST(phased_sites)
{
    try_extremes("phased", false);
}
END_TEST

START_TEST(cohorts)
{
    try_extremes("somatic", true);
}
END_TEST

SUITE("faults/extremes", somatic_sites, germline_sites, phased_sites, cohorts)
