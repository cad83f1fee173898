#include "bench/method_kernels.h"

#include "bench/tools.h"
#include "hintra/cohort.h"
#include "numeric/genotype.h"

enum { SITES = 20000, CLONES = 3, TUMOURS = 400, GENES = 5 };

static clonal_model *paper_model(const char *scenario)
{
    clonal_model *model;
    must(clonal_model_init(&model));
    must(clonal_model_set(model, "method", "paper"));
    must(clonal_model_set(model, "scenario", scenario));
    return model;
}

clonal_dataset *simulate(const clonal_model *model, const char *table)
{
    clonal_simulation *simulation;
    clonal_table *sites;
    clonal_dataset *dataset;
    must(clonal_simulation_init(&simulation, model));
    must(clonal_simulation_table(simulation, table, &sites));
    must(clonal_dataset_init(&dataset, model));
    must(clonal_dataset_add_table(dataset, sites));
    clonal_table_finalize(sites);
    clonal_simulation_finalize(simulation);
    return dataset;
}

void begin_jobs(struct workspace *space)
{
    clonal_model *model = paper_model("hetfhmm");
    must(clonal_model_set_number(model, "snp-count", SITES));
    must(clonal_model_set_number(model, "clones", CLONES));
    clonal_dataset *dataset = simulate(model, "sites");
    must(clonal_sampler_init(&space->sampler, model, dataset));
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);

    model = paper_model("hintra-chain");
    must(clonal_model_set_number(model, "tumour-count", TUMOURS));
    must(clonal_model_set_number(model, "chain-length", GENES));
    dataset = simulate(model, "sites");
    must(clonal_cohort_init(&space->cohort, model, dataset));
    must(clonal_cohort_e_step(space->cohort));
    clonal_dataset_finalize(dataset);
    clonal_model_finalize(model);
}

/* A draw needs the logarithms of the mixed copies of A, of B and of both, for 0 to 5 copies. */
double sweep_sites(struct workspace *space)
{
    must(clonal_sampler_gibbs_sweep(space->sampler));
    return 3.0 * (GENOTYPE_MAX_COPIES + 1) * SITES * CLONES;
}

static double plan_flops(const struct plan *plan, double points)
{
    double flops = 0;
    for (size_t i = 0; i < plan->operation_count; i++) {
        const enum operation_kind kind = plan->operations[i].kind;
        flops += points * plan->operations[i].count *
                 (kind == OPERATION_MULTIPLY ? 1
                  : kind == OPERATION_DOT    ? 2
                                             : points + 1);
    }
    return flops;
}

double weigh_trees(struct workspace *space)
{
    enum { BATCH = 100 }; /* So that counting the operations takes no noticeable time. */
    const struct group *group = space->cohort->groups;
    const struct plan *plan = &space->cohort->plans[GENES];
    for (size_t i = 0; i < BATCH; i++) {
        struct pool pool = {0};
        struct likelihoods likelihoods;
        must(likelihoods_init(&likelihoods, plan, &group->model, &group->profiles[i], &pool));
        pool_release(&pool);
    }
    return BATCH * plan_flops(plan, 1 / group->model.delta + 1);
}

/* A tree multiplies its factors and its likelihood, and joins two totals and each factor's count.
 */
double sum_over_trees(struct workspace *space)
{
    must(clonal_cohort_e_step(space->cohort));
    return (2.0 * GENES + 2) * (double)plan_tree_count(GENES, true) * TUMOURS;
}
