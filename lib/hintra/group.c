#include "hintra/group.h"

#include <float.h>
#include <string.h>

/* The likelihoods of this many trees fill a gigabyte. */
enum { MAX_TREES = 1 << 28 };

/* The paper learns from whole tumours. The default takes the largest cores that memory allows. */
static clonal_status select_tumours(const struct group *group, bool paper,
                                    struct selection *selection)
{
    *selection =
        (struct selection){group->profiles, group->count, 1, paper ? MAX_EXACT_NODES : CORE_NODES};
    while (!paper && selection->core > 2 && selection_tree_count(*selection, paper) > MAX_TREES)
        selection->core--;
    if (paper && group->count > 0 && group->profiles->node_count > MAX_EXACT_NODES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "tumour '%s' has %zu mutated genes, past the limit of %d for the "
                           "paper's method; the default method takes any number",
                           group->profiles->tumour->name,
                           group->profiles->gene_count + group->profiles->genes_left_out,
                           MAX_EXACT_NODES);
    if (selection_tree_count(*selection, paper) > MAX_TREES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "the tumours have %zu trees in all, past the limit of %d; the default "
                           "method needs fewer than the paper's",
                           selection_tree_count(*selection, paper), MAX_TREES);
    return CLONAL_OK;
}

static void adopt_best_trial(struct group *group)
{
    tuner_values(&group->tuner, tuner_best(&group->tuner), group->learned.hyperparameters);
}

static void configure(struct group *group, const struct settings *settings)
{
    const double given[HYPERPARAMETERS] = {[HYPER_SET_SD] = settings->set_sd,
                                           [HYPER_PAIR_SD] = settings->pair_sd,
                                           [HYPER_GENE_SD] = settings->gene_sd,
                                           [HYPER_LOSS_RATE] = settings->loss_rate,
                                           [HYPER_TRUNK_SHAPE] = settings->trunk_shape,
                                           [HYPER_READ_PRECISION] = settings->read_precision};
    struct learned *learned = &group->learned;
    if (!group->applied)
        learned->prior.paper = settings->method == METHOD_PAPER;
    memcpy(group->tuner.given, group->applied ? learned->hyperparameters : given, sizeof given);
    group->model = (struct read_model){
        .isa = settings->isa, .paper = learned->prior.paper, .delta = settings->delta};
    group->design = (struct design){.model = &group->model, .threads = (size_t)settings->threads};
    group->tuner.max_trials = (size_t)settings->trials;
    group->tuner.design = group->design;
    group->whole = (struct whole_trees){.design = &group->design,
                                        .prior = &learned->prior,
                                        .hyperparameters = learned->hyperparameters,
                                        .seed = (uint64_t)settings->seed};
    group->subgroups = (struct subgroups){.whole = &group->design,
                                          .shared = &learned->prior,
                                          .hyperparameters = learned->hyperparameters};
    group->decoder = (struct decoder){.profiles = group->profiles,
                                      .prior = &learned->prior,
                                      .model = &group->model,
                                      .count = group->count,
                                      .threads = group->design.threads,
                                      .seed = (uint64_t)settings->seed};
    group->tally = group->applied ? &group->applied_tally : &learned->tally;
    group->log_likelihood = group->objective = group->uniform = NAN;
    group->stop = group->applied ? STOP_APPLIED : settings->iterations ? STOP_NOT_YET : STOP_LIMIT;
    adopt_best_trial(group);
}

void buffer_add_gene(struct buffer *buffer, const char *name)
{
    buffer_add_escaped(buffer, name, strcmp(name, GERMLINE_LABEL) == 0 ? "g" : ";");
}

static clonal_status label_genes(struct group *group, struct pool *pool)
{
    const struct names *genes = &group->learned.genes;
    struct buffer label = {0};
    group->labels = POOL_ARRAY(pool, const char *, genes->count);
    for (size_t gene = 0; gene < genes->count && !pool->failed && !label.failed; gene++) {
        label.size = 0;
        buffer_add_gene(&label, names_text(genes, (int32_t)gene));
        group->labels[gene] = label.failed ? NULL : pool_copy_text(pool, label.bytes);
    }
    const clonal_status status = label.failed ? CLONAL_ERROR_MEMORY : pool_status(pool);
    buffer_release(&label);
    return status;
}

/* The stages that only the default method has. */
static clonal_status start_stages(struct group *group, struct selection selection,
                                  struct plan *plans)
{
    memcpy(group->read_fit.hyperparameters, group->learned.hyperparameters,
           sizeof group->learned.hyperparameters);
    clonal_status status = read_fit_start(&group->read_fit, &group->design, selection,
                                          group->learned.genes.count, plans);
    if (status == CLONAL_OK)
        status = tuner_start(&group->tuner, group->profiles, group->count, plans);
    group->subgroups.searching = group->tuner.searching;
    return status == CLONAL_OK ? whole_trees_start(&group->whole, group->profiles) : status;
}

static void end_stages(struct group *group)
{
    read_fit_release(&group->read_fit);
    tuner_release(&group->tuner);
    whole_trees_release(&group->whole);
    subgroups_reset(&group->subgroups, false);
    lbfgs_release(&group->search);
}

clonal_status group_init(struct group *group, const struct study *study,
                         const struct settings *settings, struct plan *plans, struct pool *pool)
{
    configure(group, settings);
    group->plans = plans;
    struct prior *prior = &group->learned.prior;
    struct selection selection;
    clonal_status status = profiles_build(group->profiles, group->count, study, prior->paper,
                                          &group->learned.genes, pool);
    if (status == CLONAL_OK)
        status = select_tumours(group, prior->paper, &selection);
    if (status == CLONAL_OK)
        status = read_model_init(&group->model, group->learned.hyperparameters,
                                 group->learned.genes.count, prior);
    if (status == CLONAL_OK)
        status = design_init(&group->design, selection, plans, prior);
    if (status == CLONAL_OK)
        status = decoder_init(&group->decoder, (size_t)settings->exact_genes, plans);
    if (status == CLONAL_OK && !prior->paper && group->stop == STOP_NOT_YET)
        status = start_stages(group, selection, plans);
    if (status != CLONAL_OK)
        return status;
    group->expected = POOL_ARRAY(pool, double, prior->terms.count);
    group->read_counts = prior->paper ? NULL : POOL_ARRAY(pool, double, group->model.slots);
    return label_genes(group, pool);
}

void group_release(struct group *group)
{
    names_release(&group->learned.genes);
    prior_release(&group->learned.prior);
    tally_release(&group->learned.tally);
    end_stages(group);
    read_model_release(&group->model);
    design_release(&group->design);
    decoder_release(&group->decoder);
    tally_release(&group->applied_tally);
    forecast_release(&group->forecast);
}

/* For when the prior has changed. */
static void forget_results(struct group *group)
{
    group->has_expected = false;
    if (group->decoder.done > 0)
        decoder_reset(&group->decoder);
    tally_release(group->tally);
    forecast_release(&group->forecast);
}

void group_forget_likelihoods(struct group *group)
{
    read_model_update(&group->model, group->learned.prior.weights);
    group->design.tabulated = group->tuner.design.tabulated = 0;
    group->whole.scored = false;
    if (group->subgroups.steps > 0)
        subgroups_reset(&group->subgroups, true);
    forget_results(group);
}

clonal_status group_fit_reads(struct group *group)
{
    const clonal_status status = read_fit_step(&group->read_fit, &group->learned.prior);
    if (!group->read_fit.running) {
        group_forget_likelihoods(group);
        group->log_likelihood = group->objective = NAN;
    }
    return status;
}

clonal_status group_tune(struct group *group)
{
    const size_t trials = group->tuner.trial_count;
    const clonal_status status = tuner_step(&group->tuner, group->learned.prior.weights);
    if (group->tuner.trial_count > trials) {
        adopt_best_trial(group);
        group->log_likelihood = group->objective = NAN;
    }
    return status;
}

/* It holds the read model as it is. */
static struct learner learner_of(struct group *group)
{
    return (struct learner){
        &group->design, &group->learned.prior, group->learned.hyperparameters, NO_FOLD, NULL, NULL};
}

static void record(struct group *group, const struct totals *totals)
{
    const struct learner learner = learner_of(group);
    const struct prior *prior = learner.prior;
    group->log_likelihood = totals->log_likelihood;
    group->uniform = totals->uniform;
    group->objective =
        totals->log_likelihood -
        (prior->paper || group->applied ? 0 : learn_penalty(&learner, prior->weights));
}

/* An E-step, but that the read model's counts are taken only if there is room for them. */
static clonal_status measure(struct group *group, double *read_counts)
{
    const struct pass pass = {.posterior = true, .held_out = NO_FOLD, .read_counts = read_counts};
    struct totals totals;
    clonal_status status =
        design_tabulate(&group->design, read_counts ? 0 : group->design.batch_count);
    if (status == CLONAL_OK)
        status = design_pass(&group->design, pass, group->learned.prior.weights, &totals,
                             group->expected);
    if (status == CLONAL_OK)
        record(group, &totals);
    group->has_expected = status == CLONAL_OK && read_counts == group->read_counts;
    return status;
}

clonal_status group_tabulate(struct group *group)
{
    struct design *design = &group->design;
    if (design->tabulated < design->batch_count)
        return design_tabulate(design, design_next_stop(design));
    return measure(group, NULL);
}

clonal_status group_e_step(struct group *group)
{
    return measure(group, group->read_counts);
}

clonal_status group_m_step(struct group *group)
{
    struct prior *prior = &group->learned.prior;
    struct learner learner = learner_of(group);
    forget_results(group);
    lbfgs_release(&group->search);
    if (prior->paper) {
        learn_paper_update(prior, group->model.isa, group->expected);
        return CLONAL_OK;
    }
    learner.read_counts = group->read_counts;
    clonal_status status = design_tabulate(&group->design, group->design.batch_count);
    if (status == CLONAL_OK)
        status = learn_maximise(&learner, group->expected, prior->weights);
    group_forget_likelihoods(group);
    return status;
}

/* Section 2.4: accept the update unless the likelihood falls. */
static clonal_status learn_as_paper(struct group *group)
{
    struct prior *prior = &group->learned.prior;
    struct pool pool = {0};
    double *weights = pool_copy(&pool, prior->weights, prior->terms.count, sizeof *weights);
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK && !group->has_expected)
        status = group_e_step(group);
    const double unseen = prior->unseen, before = group->log_likelihood;
    if (status == CLONAL_OK)
        status = group_m_step(group);
    if (status == CLONAL_OK)
        status = group_e_step(group);
    if (status == CLONAL_OK && group->log_likelihood < before) {
        memcpy(prior->weights, weights, prior->terms.count * sizeof *weights);
        prior->unseen = unseen;
        group->stop = STOP_REJECTED;
        status = group_e_step(group);
    } else if (group->log_likelihood == before) {
        group->stop = STOP_CONVERGED;
    }
    pool_release(&pool);
    return status;
}

/* EM crawls where most trees are in doubt, so the schedule maximises the same objective directly.
 */
static clonal_status learn_directly(struct group *group)
{
    const struct learner learner = learner_of(group);
    struct totals totals;
    bool converged;
    forget_results(group);
    clonal_status status = design_tabulate(&group->design, group->design.batch_count);
    if (status == CLONAL_OK)
        status = learn_ascend(&learner, &group->search, group->learned.prior.weights, &totals,
                              &converged);
    if (status != CLONAL_OK)
        return status;
    record(group, &totals);
    group->stop = converged ? STOP_CONVERGED : STOP_NOT_YET;
    return CLONAL_OK;
}

clonal_status group_learn(struct group *group, size_t max_iterations)
{
    const clonal_status status =
        group->learned.prior.paper ? learn_as_paper(group) : learn_directly(group);
    group->iteration += group->stop != STOP_REJECTED;
    if (group->stop == STOP_NOT_YET && group->iteration >= max_iterations)
        group->stop = STOP_LIMIT;
    if (group->stop != STOP_NOT_YET)
        lbfgs_release(&group->search);
    return status;
}

clonal_status group_learn_whole_trees(struct group *group)
{
    forget_results(group);
    const clonal_status status = design_tabulate(&group->design, group->design.batch_count);
    return status == CLONAL_OK ? whole_trees_advance(&group->whole) : status;
}

clonal_status group_find_subgroups(struct group *group)
{
    return subgroups_step(&group->subgroups, tuning_selection(group->profiles, group->count),
                          group->plans);
}

clonal_status group_tally(struct group *group)
{
    const clonal_status status = decoder_run(&group->decoder, group->decoder.task_count);
    if (status != CLONAL_OK || group->tally->sets.count > 0)
        return status;
    return tally_tumours(group->tally, group->profiles, group->decoder.posteriors, group->count);
}

clonal_status group_forecast(struct group *group)
{
    const clonal_status status = group->applied ? CLONAL_OK : group_tally(group);
    if (status != CLONAL_OK || group->forecast.tally)
        return status;
    return forecast_fit(&group->forecast, &group->learned.tally, group->learned.genes.count,
                        group->model.isa, group->design.threads);
}

clonal_status group_adopt(struct group *group, const double *hyperparameters, enum stop stop)
{
    struct learned *learned = &group->learned;
    clonal_status status = CLONAL_OK;
    if (stop == STOP_NOT_YET) {
        group->log_likelihood = group->objective = NAN;
        group->iteration *= learned->prior.paper;
        status = prior_adopt(&group->read_fit.prior, &learned->prior, false);
    } else {
        group->stop = stop;
        group->adopted = true;
        end_stages(group);
        /* Whatever was learned stays so, as the read model must keep its terms. */
        for (size_t i = 0; i < HYPERPARAMETERS; i++)
            group->tuner.given[i] =
                hyperparameters[i] > 0 ? hyperparameters[i] : group->tuner.given[i];
        adopt_best_trial(group);
        read_model_release(&group->model);
        status = read_model_init(&group->model, learned->hyperparameters, learned->genes.count,
                                 &learned->prior);
    }
    if (status == CLONAL_OK)
        group_forget_likelihoods(group);
    return status;
}

void group_transfer_totals(struct group *group, struct archive *archive)
{
    bool measured = !isnan(group->log_likelihood);
    archive_flag(archive, &measured);
    double *totals[] = {&group->log_likelihood, &group->objective, &group->uniform};
    for (size_t i = 0; measured && i < COUNT_OF(totals); i++)
        archive_reals(archive, totals[i], 1, -DBL_MAX, DBL_MAX);
}

void group_transfer(struct group *group, struct archive *archive)
{
    size_t stop = group->stop, decoded = group->decoder.done, rounds = group->subgroups.steps;
    bool has_expected = group->has_expected;
    read_fit_transfer(&group->read_fit, archive);
    tuner_transfer(&group->tuner, archive);
    archive_size(archive, &stop, STOP_NOT_YET, STOP_APPLIED);
    group->stop = (enum stop)stop;
    archive_require(archive, group->applied == (stop == STOP_APPLIED));
    whole_trees_transfer(&group->whole, archive);
    design_transfer(&group->design, archive);
    const struct learner learner = learner_of(group);
    learn_transfer(&learner, &group->search, archive);
    archive_flag(archive, &has_expected);
    archive_size(archive, &rounds, 0, INT32_MAX);
    archive_size(archive, &decoded, 0, group->decoder.task_count);
    if (!archive->loading || archive->status != CLONAL_OK)
        return;
    adopt_best_trial(group);
    while (group->subgroups.steps < rounds && archive_require(archive, group->subgroups.searching))
        archive_check(archive, group_find_subgroups(group));
    if (archive->status == CLONAL_OK &&
        (!has_expected || archive_check(archive, group_e_step(group))))
        archive_check(archive, decoder_run(&group->decoder, decoded));
}
