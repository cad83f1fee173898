/* The default tumour model's E-step, at the best fit of a simulated study. */
#include "bench/method_kernels.h"

#include "bench/tools.h"
#include "clones/search.h"
#include "sampler/sampler.h"

void begin_search(struct workspace *space)
{
    static const char *const SETTINGS[][2] = {{"snp-count", "0"},      {"mutation-count", "3000"},
                                              {"clone-count", "12"},   {"sample-count", "20"},
                                              {"absent-share", "0.7"}, {"later-events", "0"}};
    clonal_model *model;
    must(clonal_model_init(&model));
    for (size_t i = 0; i < COUNT_OF(SETTINGS); i++)
        must(clonal_model_set(model, SETTINGS[i][0], SETTINGS[i][1]));
    clonal_dataset *dataset = simulate(model, "pyclone");
    must(clonal_sampler_init(&space->study, model, dataset));
    space->search = memory_zeroed(1, sizeof *space->search);
    must(space->search ? CLONAL_OK : CLONAL_ERROR_MEMORY);
    must(search_init(space->search, &space->study->problem));
    must(search_reach(space->search, SEARCH_DONE));
    expect(&space->search->worker.expectation, &space->search->rivals.kept[0]->fit,
           (struct expect_options){.relist = true});
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
}

void end_search(struct workspace *space)
{
    search_release(space->search);
    free(space->search);
    clonal_sampler_finalize(space->study);
}

/* Each reading takes four multiply-adds under each genotype. */
static void count_flops(void *flops, const struct point *point,
                        const struct tract_posterior *posterior)
{
    for (size_t j = 0; j < posterior->shortlist->count; j++)
        *(double *)flops += 8.0 * (double)(posterior->sites.count * point->fit->samples *
                                           posterior->mixture[j]->count);
}

double weigh_mutations(struct workspace *space)
{
    double flops = 0;
    expect(&space->search->worker.expectation, &space->search->rivals.kept[0]->fit,
           (struct expect_options){.visit = count_flops, .context = &flops});
    must(space->search->worker.expectation.status);
    return flops;
}
