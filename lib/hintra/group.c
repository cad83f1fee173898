#include "hintra/group.h"

#include <float.h>
#include <string.h>

/* The likelihoods of this many trees fill a gigabyte. */
enum { MAX_TREES = 1 << 28 };

/* The paper learns from whole tumours. The default takes the largest cores that memory allows. */
static clonal_status select_tumours(const struct group *group, bool paper,
                                    struct selection *selection)
{
    *selection = (struct selection){group->profiles, group->count, 1,
                                    paper ? MAX_EXACT_NODES : MAX_DEPTH + 1};
    while (!paper && selection->core > 2 && selection_tree_count(*selection) > MAX_TREES)
        selection->core--;
    if (paper && group->count > 0 && group->profiles->node_count > MAX_EXACT_NODES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "tumour '%s' has %zu mutated genes, past the limit of %d for the "
                           "paper's method; the default method takes %d",
                           group->profiles->tumour->name, group->profiles->gene_count,
                           MAX_EXACT_NODES, MAX_GENES);
    if (selection_tree_count(*selection) > MAX_TREES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "the tumours have %zu trees in all, past the limit of %d; the default "
                           "method needs fewer than the paper's",
                           selection_tree_count(*selection), MAX_TREES);
    return CLONAL_OK;
}

static void adopt_knobs(struct group *group)
{
    double *knobs = group->lesson.knobs;
    tuner_knobs(&group->tuner, tuner_best(&group->tuner), knobs);
    design_set_knobs(&group->design, knobs);
}

static void configure(struct group *group, const struct settings *settings)
{
    const double given[KNOBS] = {
        [KNOB_SET] = settings->set_sd,     [KNOB_PAIR] = settings->pair_sd,
        [KNOB_GENE] = settings->gene_sd,   [KNOB_PRECISION] = settings->read_precision,
        [KNOB_LOSS] = settings->loss_rate, [KNOB_TRUNK] = settings->trunk_shape};
    if (!group->applied)
        group->lesson.prior.paper = settings->method == METHOD_PAPER;
    memcpy(group->tuner.given, group->applied ? group->lesson.knobs : given, sizeof given);
    group->design.model = (struct read_model){
        .isa = settings->isa, .paper = group->lesson.prior.paper, .delta = settings->delta};
    group->design.threads = (size_t)settings->threads;
    group->tuner.max_trials = (size_t)settings->trials;
    group->tuner.design = group->design;
    group->decoder = (struct decoder){.profiles = group->profiles,
                                      .prior = &group->lesson.prior,
                                      .model = &group->design.model,
                                      .count = group->count,
                                      .threads = group->design.threads,
                                      .seed = (uint64_t)settings->seed};
    group->tally = group->applied ? &group->applied_tally : &group->lesson.tally;
    group->log_likelihood = group->objective = group->uniform = NAN;
    group->stop = group->applied ? STOP_APPLIED : settings->iterations ? STOP_NOT_YET : STOP_LIMIT;
    adopt_knobs(group);
}

void buffer_add_gene(struct buffer *buffer, const char *name)
{
    buffer_add_escaped(buffer, name, strcmp(name, GERMLINE_LABEL) == 0 ? "g" : ";");
}

static clonal_status label_genes(struct group *group, struct pool *pool)
{
    const struct names *genes = &group->lesson.genes;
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

clonal_status group_init(struct group *group, const struct study *study,
                         const struct settings *settings, struct plan *plans, struct pool *pool)
{
    configure(group, settings);
    struct prior *prior = &group->lesson.prior;
    struct selection selection;
    clonal_status status = profiles_build(group->profiles, group->count, study, prior->paper,
                                          &group->lesson.genes, pool);
    if (status == CLONAL_OK)
        status = select_tumours(group, prior->paper, &selection);
    if (status == CLONAL_OK)
        status = design_init(&group->design, selection, plans, prior);
    if (status == CLONAL_OK)
        status = decoder_init(
            &group->decoder, prior->paper ? MAX_EXACT_NODES : (size_t)settings->exact_genes, plans);
    if (status == CLONAL_OK && !prior->paper && group->stop == STOP_NOT_YET)
        status = tuner_start(&group->tuner, group->profiles, group->count, plans);
    if (status != CLONAL_OK)
        return status;
    group->expected = POOL_ARRAY(pool, double, prior->terms.count);
    return label_genes(group, pool);
}

void group_release(struct group *group)
{
    names_release(&group->lesson.genes);
    prior_release(&group->lesson.prior);
    tally_release(&group->lesson.tally);
    tuner_release(&group->tuner);
    lbfgs_release(&group->search);
    design_release(&group->design);
    decoder_release(&group->decoder);
    tally_release(&group->applied_tally);
    forecast_release(&group->forecast);
}

/* For when the prior or the noise has changed. */
static void forget_results(struct group *group)
{
    group->has_expected = false;
    if (group->decoder.done > 0)
        decoder_reset(&group->decoder);
    tally_release(group->tally);
    forecast_release(&group->forecast);
}

clonal_status group_tune(struct group *group)
{
    const size_t trials = group->tuner.trial_count;
    const clonal_status status = tuner_step(&group->tuner);
    if (group->tuner.trial_count > trials) {
        adopt_knobs(group);
        forget_results(group);
        group->log_likelihood = group->objective = NAN;
    }
    return status;
}

static struct learner learner_of(struct group *group)
{
    return (struct learner){&group->design, &group->lesson.prior, NO_FOLD};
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

clonal_status group_e_step(struct group *group)
{
    struct totals totals;
    clonal_status status = design_tabulate(&group->design, group->design.batch_count);
    if (status == CLONAL_OK)
        status = design_pass(&group->design, (struct pass){.posterior = true, .held_out = NO_FOLD},
                             group->lesson.prior.weights, &totals, group->expected);
    if (status == CLONAL_OK)
        record(group, &totals);
    group->has_expected = status == CLONAL_OK;
    return status;
}

clonal_status group_m_step(struct group *group)
{
    struct prior *prior = &group->lesson.prior;
    const struct learner learner = learner_of(group);
    forget_results(group);
    lbfgs_release(&group->search);
    if (!prior->paper)
        return learn_maximise(&learner, group->expected, prior->weights);
    learn_paper_update(prior, group->design.model.isa, group->expected);
    return CLONAL_OK;
}

/* Section 2.4: accept the update unless the likelihood falls. */
static clonal_status learn_as_paper(struct group *group)
{
    struct prior *prior = &group->lesson.prior;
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

/* EM crawls where most trees are in doubt, so the schedule climbs the same objective directly. */
static clonal_status learn_directly(struct group *group)
{
    const struct learner learner = learner_of(group);
    struct totals totals;
    bool converged;
    forget_results(group);
    clonal_status status = design_tabulate(&group->design, group->design.batch_count);
    if (status == CLONAL_OK)
        status =
            learn_climb(&learner, &group->search, group->lesson.prior.weights, &totals, &converged);
    if (status != CLONAL_OK)
        return status;
    record(group, &totals);
    group->stop = converged ? STOP_CONVERGED : STOP_NOT_YET;
    return CLONAL_OK;
}

clonal_status group_learn(struct group *group, size_t max_iterations)
{
    const clonal_status status =
        group->lesson.prior.paper ? learn_as_paper(group) : learn_directly(group);
    group->iteration += group->stop != STOP_REJECTED;
    if (group->stop == STOP_NOT_YET && group->iteration >= max_iterations)
        group->stop = STOP_LIMIT;
    if (group->stop != STOP_NOT_YET)
        lbfgs_release(&group->search);
    return status;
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
    return forecast_fit(&group->forecast, &group->lesson.tally, group->lesson.genes.count,
                        group->design.model.isa);
}

static void transfer_totals(struct group *group, struct archive *archive)
{
    bool measured = !isnan(group->log_likelihood);
    archive_flag(archive, &measured);
    double *totals[] = {&group->log_likelihood, &group->objective, &group->uniform};
    for (size_t i = 0; measured && i < COUNT_OF(totals); i++)
        archive_reals(archive, totals[i], 1, -DBL_MAX, DBL_MAX);
}

void group_transfer(struct group *group, struct archive *archive)
{
    struct prior *prior = &group->lesson.prior;
    size_t stop = group->stop, decoded = group->decoder.done;
    bool has_expected = group->has_expected;
    tuner_transfer(&group->tuner, archive);
    if (archive->loading)
        adopt_knobs(group);
    archive_size(archive, &group->iteration, 0, INT32_MAX);
    archive_size(archive, &stop, STOP_NOT_YET, STOP_APPLIED);
    group->stop = (enum stop)stop;
    archive_require(archive, group->applied == (stop == STOP_APPLIED));
    archive_reals(archive, &prior->unseen, 1, -MAX_WEIGHT, MAX_WEIGHT);
    archive_reals(archive, prior->weights, prior->terms.count, -MAX_WEIGHT, MAX_WEIGHT);
    transfer_totals(group, archive);
    design_transfer(&group->design, archive);
    const struct learner learner = learner_of(group);
    learn_transfer(&learner, &group->search, archive);
    archive_flag(archive, &has_expected);
    archive_size(archive, &decoded, 0, group->decoder.task_count);
    if (archive->loading && archive->status == CLONAL_OK && has_expected)
        archive_check(archive, group_e_step(group));
    if (archive->loading && archive->status == CLONAL_OK)
        archive_check(archive, decoder_run(&group->decoder, decoded));
}
