#include "hintra/read_fit.h"

#include <stdlib.h>

enum {
    READ_CORE = 4,        /* Five nodes would take ten times as long. */
    MAX_READINGS = 10000, /* Their components fill 20 to 50 MB. */
    MAX_ASCENTS = 30
};

static size_t count_readings(struct selection selection)
{
    size_t readings = 0;
    for (size_t i = 0; i < selection.count; i++) {
        const struct profile *profile = &selection.profiles[i];
        for (size_t j = 0; !profile->given && j < profile->gene_count; j++)
            readings += profile->mutations[j].node < READ_CORE ? profile->tumour->sample_count : 0;
    }
    return readings;
}

clonal_status read_fit_start(struct read_fit *fit, const struct design *whole,
                             struct selection selection, size_t genes, struct plan *plans)
{
    const size_t readings = count_readings(selection);
    if (readings == 0)
        return CLONAL_OK;
    selection.core = READ_CORE;
    selection.stride = (readings + MAX_READINGS - 1) / MAX_READINGS;
    fit->running = true;
    fit->model = (struct read_model){.isa = whole->model->isa, .delta = whole->model->delta};
    fit->design =
        (struct design){.model = &fit->model, .threads = whole->threads, .keeps_grids = true};
    clonal_status status = read_model_init(&fit->model, fit->hyperparameters, genes, &fit->prior);
    if (status == CLONAL_OK)
        status = design_init(&fit->design, selection, plans, &fit->prior);
    fit->counts = POOL_ARRAY(&fit->design.pool, double, fit->model.slots);
    return status == CLONAL_OK ? pool_status(&fit->design.pool) : status;
}

static struct learner learner_of(struct read_fit *fit)
{
    return (struct learner){&fit->design, &fit->prior, fit->hyperparameters,
                            NO_FOLD,      fit->counts, NULL};
}

clonal_status read_fit_step(struct read_fit *fit, struct prior *prior)
{
    const struct learner learner = learner_of(fit);
    struct totals totals;
    bool converged;
    clonal_status status =
        learn_ascend(&learner, &fit->search, fit->prior.weights, &totals, &converged);
    if (status != CLONAL_OK || (!converged && ++fit->ascents < MAX_ASCENTS))
        return status;
    status = prior_adopt(prior, &fit->prior, false);
    read_fit_release(fit);
    return status;
}

void read_fit_transfer(struct read_fit *fit, struct archive *archive)
{
    bool running = fit->running;
    archive_flag(archive, &running);
    if (!archive_require(archive, fit->running || !running) || !running) {
        read_fit_release(fit);
        return;
    }
    const struct learner learner = learner_of(fit);
    archive_size(archive, &fit->ascents, 0, MAX_ASCENTS - 1);
    archive_reals(archive, fit->prior.weights, fit->prior.terms.count, -MAX_WEIGHT, MAX_WEIGHT);
    learn_transfer(&learner, &fit->search, archive);
}

void read_fit_release(struct read_fit *fit)
{
    design_release(&fit->design);
    lbfgs_release(&fit->search);
    prior_release(&fit->prior);
    read_model_release(&fit->model);
    fit->running = false;
}
