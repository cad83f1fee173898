#include "hintra/tuning.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_TUMOURS = 3 * FOLDS, /* With fewer, the scores are noise. */
    MAX_TUMOURS = 2000,      /* More would not double or halve an SD. */
    MAX_ASCENTS = 20         /* For one fold of one trial. */
};

void tuner_values(const struct tuner *tuner, const struct trial *trial, double *hyperparameters)
{
    memcpy(hyperparameters, tuner->given, sizeof tuner->given);
    for (size_t i = 0; i < TUNED; i++)
        if (trial == &tuner->baseline)
            hyperparameters[i] = LEAST_SD;
        else if (tuner->given[i] == 0)
            hyperparameters[i] = ldexp(HYPER_GRIDS[i].start, trial->steps[i]);
}

const struct trial *tuner_best(const struct tuner *tuner)
{
    const struct trial *best = tuner->trials;
    for (size_t i = 1; i < tuner->trial_count; i++)
        if (tuner->trials[i].held_out > best->held_out + TUNING_MARGIN)
            best = &tuner->trials[i];
    return best;
}

static bool was_tried(const struct tuner *tuner, const struct trial *trial)
{
    for (size_t i = 0; i < tuner->trial_count; i++)
        if (memcmp(tuner->trials[i].steps, trial->steps, sizeof trial->steps) == 0)
            return true;
    return false;
}

/* The next trial is a new neighbour of the best. Genes come before pairs, and pairs before sets,
 * which could otherwise stand in for them. */
static bool propose(const struct tuner *tuner, struct trial *next)
{
    for (size_t move = 0; move < (size_t)2 * TUNED && tuner->trial_count < tuner->max_trials;
         move++) {
        const size_t which = TUNED - 1 - move / 2;
        *next = (struct trial){0};
        memcpy(next->steps, tuner_best(tuner)->steps, sizeof next->steps);
        const int32_t step = next->steps[which] += move % 2 ? -1 : 1;
        if (tuner->given[which] == 0 && step >= HYPER_GRIDS[which].lowest &&
            step <= HYPER_GRIDS[which].highest && !was_tried(tuner, next))
            return true;
    }
    return false;
}

struct selection tuning_selection(const struct profile *profiles, size_t count)
{
    /* A tumour with one node has one tree, whatever the prior. */
    while (count > 0 && profiles[count - 1].node_count < 2)
        count--;
    return (struct selection){profiles, count < MIN_TUMOURS ? 0 : count,
                              (count + MAX_TUMOURS - 1) / MAX_TUMOURS, CORE_NODES};
}

clonal_status tuner_start(struct tuner *tuner, const struct profile *profiles, size_t count,
                          struct plan *plans)
{
    const struct selection selection = tuning_selection(profiles, count);
    if (selection.count == 0 || tuner->max_trials == 0)
        return CLONAL_OK;
    tuner->searching = true;
    const clonal_status status = design_init(&tuner->design, selection, plans, &tuner->prior);
    if (status != CLONAL_OK)
        return status;
    tuner->weights = memory_zeroed(FOLDS * tuner->prior.terms.count, sizeof *tuner->weights);
    return tuner->weights ? CLONAL_OK : CLONAL_ERROR_MEMORY;
}

static struct trial *current_trial(struct tuner *tuner)
{
    return tuner->has_baseline ? &tuner->trials[tuner->trial_count] : &tuner->baseline;
}

static void finish_fold(struct tuner *tuner, const struct totals *totals)
{
    struct trial *trial = current_trial(tuner);
    trial->held_out += totals->held_out;
    trial->uniform = totals->uniform;
    lbfgs_release(&tuner->search);
    tuner->ascents = 0;
    tuner->fold = (tuner->fold + 1) % FOLDS;
    if (tuner->fold > 0)
        return;
    if (!tuner->has_baseline) {
        tuner->has_baseline = true;
        return;
    }
    tuner->trial_count++;
    if (!propose(tuner, trial + 1))
        tuner_release(tuner);
}

static clonal_status measure_stand_alone(struct tuner *tuner, const double *weights)
{
    struct design *design = &tuner->design;
    read_model_update(design->model, NULL);
    const clonal_status status = design_tabulate(design, design->batch_count);
    read_model_update(design->model, weights);
    for (size_t i = 0; i < design->batch_count; i++)
        for (size_t lane = 0; lane < LANES; lane++)
            tuner->stand_alone += design->batches[i].uniforms[lane];
    design->tabulated = 0;
    tuner->has_stand_alone = true;
    return status;
}

static struct learner learner_of(struct tuner *tuner, const double *hyperparameters)
{
    return (struct learner){&tuner->design,   &tuner->prior, hyperparameters,
                            (int)tuner->fold, NULL,          NULL};
}

clonal_status tuner_step(struct tuner *tuner, const double *weights)
{
    struct design *design = &tuner->design;
    if (!tuner->has_stand_alone)
        return measure_stand_alone(tuner, weights);
    if (design->tabulated < design->batch_count)
        return design_tabulate(design, design_next_stop(design));
    double hyperparameters[HYPERPARAMETERS];
    tuner_values(tuner, current_trial(tuner), hyperparameters);
    const struct learner learner = learner_of(tuner, hyperparameters);
    struct totals totals;
    bool converged;
    /* Each fold starts from its weights in the previous trial. */
    const clonal_status status =
        learn_ascend(&learner, &tuner->search,
                     &tuner->weights[tuner->fold * tuner->prior.terms.count], &totals, &converged);
    if (status == CLONAL_OK && (converged || ++tuner->ascents == MAX_ASCENTS))
        finish_fold(tuner, &totals);
    return status;
}

static void transfer_trial(struct trial *trial, struct archive *archive)
{
    for (size_t i = 0; i < TUNED; i++)
        archive_integers(archive, &trial->steps[i], 1, HYPER_GRIDS[i].lowest,
                         HYPER_GRIDS[i].highest);
    archive_reals(archive, &trial->held_out, 1, -DBL_MAX, DBL_MAX);
    archive_reals(archive, &trial->uniform, 1, -DBL_MAX, DBL_MAX);
}

void tuner_transfer(struct tuner *tuner, struct archive *archive)
{
    bool searching = tuner->searching;
    archive_flag(archive, &searching);
    archive_require(archive, tuner->searching || !searching);
    archive_flag(archive, &tuner->has_stand_alone);
    archive_flag(archive, &tuner->has_baseline);
    archive_reals(archive, &tuner->stand_alone, 1, -DBL_MAX, DBL_MAX);
    transfer_trial(&tuner->baseline, archive);
    archive_size(archive, &tuner->trial_count, 0, MAX_TRIALS - searching);
    for (size_t i = 0; i < tuner->trial_count + searching; i++)
        transfer_trial(&tuner->trials[i], archive);
    if (!searching || !tuner->searching) {
        tuner_release(tuner);
        return;
    }
    archive_size(archive, &tuner->fold, 0, FOLDS - 1);
    archive_size(archive, &tuner->ascents, 0, MAX_ASCENTS - 1);
    archive_reals(archive, tuner->weights, FOLDS * tuner->prior.terms.count, -MAX_WEIGHT,
                  MAX_WEIGHT);
    design_transfer(&tuner->design, archive);
    const struct learner learner = learner_of(tuner, tuner->given);
    learn_transfer(&learner, &tuner->search, archive);
}

void tuner_release(struct tuner *tuner)
{
    design_release(&tuner->design);
    lbfgs_release(&tuner->search);
    prior_release(&tuner->prior);
    free(tuner->weights);
    tuner->weights = NULL;
    tuner->searching = false;
}
