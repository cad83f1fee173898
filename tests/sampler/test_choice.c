/* Which method a tumour gets, and that no setting is ignored. */
#include "faults/trial.h"
#include "hetfhmm/chains/chains.h"
#include "sampler/sampler.h"

#define PHASED "scenario=hetfhmm snp-count=20000"
#define GENOME "snp-count=600 mutation-count=0"
#define JOINT "snp-count=600 mutation-count=20"

/* The dataset is read with the default settings. */
static clonal_status start(clonal_sampler **sampler, const char *simulated, const char *settings)
{
    clonal_model *model = model_with(settings);
    clonal_dataset *dataset = dataset_from_text(trial_input(&(struct trial){false, simulated}));
    const clonal_status status = clonal_sampler_init(sampler, model, dataset);
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
    return status;
}

static bool gets_chains(const char *simulated, const char *settings)
{
    clonal_sampler *sampler;
    ASSERT_OK(start(&sampler, simulated, settings));
    const bool chains = sampler->method == &chains_method;
    clonal_sampler_finalize(sampler);
    return chains;
}

START_TEST(independent_chains_are_for_the_papers_kind_of_input_or_on_request)
{
    ck_assert(gets_chains(PHASED, ""));
    ck_assert(gets_chains("scenario=hetfhmm snp-count=120000", ""));
    ck_assert(!gets_chains(PHASED, "chains=related"));
    ck_assert(!gets_chains(PHASED, "ploidy=2"));
    ck_assert(!gets_chains(GENOME, ""));
    ck_assert(gets_chains(GENOME, "chains=independent"));
}
END_TEST

START_TEST(a_setting_that_could_have_no_effect_is_refused)
{
    static const char *const CASES[][3] = {
        {JOINT, "chains=independent", "beside somatic sites"},
        {JOINT, "sweeps=5", "'sweeps' has no effect"},
        {JOINT, "method=paper ploidy=4", "'ploidy' has no effect"},
        {JOINT, "method=paper purity=0.5", "'purity' has no effect"},
        {JOINT, "method=paper chains=related", "cannot be 'related'"},
        {JOINT, "clones=4 max-clones=3", "max-clones is 3"},
        {JOINT, "filter=any", "before making the dataset"},
        {GENOME, "precision=100", "without somatic sites"},
        {GENOME, "chains=independent purity-sd=0.1", "'purity-sd' has no effect"}};
    clonal_sampler *sampler;
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        ASSERT_FAILS(start(&sampler, CASES[i][0], CASES[i][1]), CLONAL_ERROR_SETTING, CASES[i][2]);
}
END_TEST

START_TEST(purity_holds_whether_it_is_set_before_the_dataset_or_after)
{
    const char *input = scratch_file(
        "in.tsv", trial_input(&(struct trial){false, "snp-count=0 mutation-count=60"}));
    clonal_model *models[] = {model_with(""), model_with("purity=0.91")};
    for (size_t late = 0; late < 2; late++) {
        clonal_dataset *dataset;
        struct run run;
        ASSERT_OK(clonal_dataset_init(&dataset, models[!late]));
        ASSERT_OK(clonal_dataset_read(dataset, input));
        ASSERT_OK(run_start(&run, false, models[late], dataset, NULL));
        ASSERT_OK(run_to_end(run));
        ck_assert_double_eq_tol(clonal_sampler_prevalence(run.sampler, 0, 0), 0.09, 1e-6);
        run_finalize(run);
        clonal_dataset_finalize(dataset);
    }
    clonal_model_finalize(models[0]);
    clonal_model_finalize(models[1]);
}
END_TEST

SUITE("sampler/choice", independent_chains_are_for_the_papers_kind_of_input_or_on_request,
      a_setting_that_could_have_no_effect_is_refused,
      purity_holds_whether_it_is_set_before_the_dataset_or_after)
