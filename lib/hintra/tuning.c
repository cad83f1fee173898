#include "hintra/tuning.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_TUMOURS = 3 * FOLDS, /* With fewer, the scores are noise. */
    MAX_TUMOURS = 2000,      /* More would not move a knob by a rung. */
    MAX_TREES = 1500000,     /* Enough for MAX_TUMOURS cores of five nodes. */
    MAX_CLIMBS = 20          /* For one fold of one trial. */
};

/* The nats that a trial must gain to count as better. Loosely converged fits differ by less than
 * the first. Sharper likelihoods make a few noisy readings pass for trees of their own, so the
 * knobs that shape them move only on clear evidence. */
static const double PENALTY_MARGIN = 0.25, LIKELIHOOD_MARGIN = 2;

void tuner_knobs(const struct tuner *tuner, const struct trial *trial, double *knobs)
{
    for (size_t knob = 0; knob < KNOBS; knob++)
        knobs[knob] = tuner->given[knob] > 0
                          ? greater(tuner->given[knob], LADDERS[knob].least)
                          : LADDERS[knob].start * pow(LADDERS[knob].ratio, trial->rungs[knob]);
}

const struct trial *tuner_best(const struct tuner *tuner)
{
    const struct trial *best = tuner->trials;
    for (size_t i = 1; i < tuner->trial_count; i++) {
        const struct trial *trial = &tuner->trials[i];
        const bool same_likelihoods = !memcmp(&trial->rungs[KNOB_LOSS], &best->rungs[KNOB_LOSS],
                                              (KNOBS - KNOB_LOSS) * sizeof *trial->rungs);
        if (trial->held_out >
            best->held_out + (same_likelihoods ? PENALTY_MARGIN : LIKELIHOOD_MARGIN))
            best = trial;
    }
    return best;
}

static bool was_tried(const struct tuner *tuner, size_t knob, int32_t rung)
{
    for (size_t i = 0; i < tuner->trial_count; i++)
        if (tuner->trials[i].rungs[knob] == rung)
            return true;
    return false;
}

/* The next trial moves one knob of the best to a rung that no trial has had. */
static bool propose(const struct tuner *tuner, struct trial *next)
{
    const struct trial *best = tuner_best(tuner);
    for (size_t move = 0; move < (size_t)2 * KNOBS && tuner->trial_count < tuner->max_trials;
         move++) {
        const size_t knob = move / 2;
        const int32_t rung = best->rungs[knob] + (move % 2 ? -1 : 1);
        if (tuner->given[knob] > 0 || rung < LADDERS[knob].lowest || rung > LADDERS[knob].highest ||
            was_tried(tuner, knob, rung))
            continue;
        *next = (struct trial){0};
        memcpy(next->rungs, best->rungs, sizeof next->rungs);
        next->rungs[knob] = rung;
        return true;
    }
    return false;
}

static void prepare_trial(struct tuner *tuner)
{
    double knobs[KNOBS];
    tuner_knobs(tuner, &tuner->trials[tuner->trial_count], knobs);
    design_set_knobs(&tuner->design, knobs);
}

clonal_status tuner_start(struct tuner *tuner, const struct profile *profiles, size_t count,
                          struct plan *plans)
{
    /* A tumour with one node has one tree, whatever the prior. */
    while (count > 0 && profiles[count - 1].node_count < 2)
        count--;
    struct trial first;
    if (count < MIN_TUMOURS || !propose(tuner, &first))
        return CLONAL_OK;
    struct selection selection = {profiles, count, (count + MAX_TUMOURS - 1) / MAX_TUMOURS,
                                  MAX_DEPTH + 1};
    if (selection_tree_count(selection) > MAX_TREES)
        selection.core--;
    tuner->searching = true;
    prepare_trial(tuner);
    const clonal_status status = design_init(&tuner->design, selection, plans, &tuner->prior);
    if (status != CLONAL_OK)
        return status;
    tuner->weights = memory_zeroed(FOLDS * tuner->prior.terms.count, sizeof *tuner->weights);
    return tuner->weights ? CLONAL_OK : CLONAL_ERROR_MEMORY;
}

static void finish_fold(struct tuner *tuner, const struct totals *totals)
{
    struct trial *trial = &tuner->trials[tuner->trial_count];
    trial->held_out += totals->held_out;
    trial->uniform = totals->uniform;
    lbfgs_release(&tuner->search);
    tuner->climbs = 0;
    tuner->fold = (tuner->fold + 1) % FOLDS;
    if (tuner->fold > 0)
        return;
    tuner->trial_count++;
    if (!propose(tuner, trial + 1))
        tuner_release(tuner);
}

static struct learner learner_of(struct tuner *tuner)
{
    return (struct learner){&tuner->design, &tuner->prior, (int)tuner->fold};
}

clonal_status tuner_step(struct tuner *tuner)
{
    struct design *design = &tuner->design;
    if (design->tabulated < design->batch_count)
        return design_tabulate(design, design_next_stop(design));
    /* Each fold starts from its weights in the previous trial. */
    const struct learner learner = learner_of(tuner);
    double *weights = &tuner->weights[tuner->fold * tuner->prior.terms.count];
    struct totals totals;
    bool converged;
    clonal_status status = learn_climb(&learner, &tuner->search, weights, &totals, &converged);
    if (status == CLONAL_OK && (converged || ++tuner->climbs == MAX_CLIMBS))
        finish_fold(tuner, &totals);
    if (status == CLONAL_OK && tuner->searching)
        prepare_trial(tuner);
    return status;
}

void tuner_transfer(struct tuner *tuner, struct archive *archive)
{
    bool searching = tuner->searching;
    archive_flag(archive, &searching);
    archive_require(archive, tuner->searching || !searching);
    archive_size(archive, &tuner->trial_count, 0, MAX_TRIALS - searching);
    for (size_t i = 0; i < tuner->trial_count + searching; i++) {
        struct trial *trial = &tuner->trials[i];
        for (size_t knob = 0; knob < KNOBS; knob++)
            archive_integers(archive, &trial->rungs[knob], 1, LADDERS[knob].lowest,
                             LADDERS[knob].highest);
        archive_reals(archive, &trial->held_out, 1, -DBL_MAX, DBL_MAX);
        archive_reals(archive, &trial->uniform, 1, -DBL_MAX, DBL_MAX);
    }
    if (!searching || !tuner->searching) {
        tuner_release(tuner);
        return;
    }
    archive_size(archive, &tuner->fold, 0, FOLDS - 1);
    archive_size(archive, &tuner->climbs, 0, MAX_CLIMBS - 1);
    archive_reals(archive, tuner->weights, FOLDS * tuner->prior.terms.count, -MAX_WEIGHT,
                  MAX_WEIGHT);
    prepare_trial(tuner);
    design_transfer(&tuner->design, archive);
    const struct learner learner = learner_of(tuner);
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
