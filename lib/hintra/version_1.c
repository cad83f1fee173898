/* A version 1 checkpoint holds each group's weights by position, with no keys and no count. So the
 * terms are listed again as that release listed them, from cores of six nodes. Its searches are
 * passed over. */
#include "hintra/version_1.h"

#include "data/version_1.h"
#include "hintra/interval.h"

#include <float.h>
#include <string.h>

enum { OLD_CORE = 6, OLD_MAX_TREES = 1 << 28, OLD_TUNING_TREES = 1500000, OLD_HISTORY = 6 };

/* Each tuned value was start * ratio^step. */
static const double OLD_STARTS[HYPERPARAMETERS] = {0.5, 1, 0.25, 0.01, 2, 200};
static const double OLD_RATIOS[HYPERPARAMETERS] = {2, 2, 2, 4, 2, 2};

/* So that only the reads can call for a second root, or for two genes in one clone. */
static const double UNKNOWN_THEN_LOG_ODDS = -4;

clonal_status version_1_migrate_prior(struct prior *prior)
{
    const int32_t keys[][2] = {{TERM_DEPTH, 0}, {TERM_TIE, SLOT_TIED}};
    for (size_t i = 0; i < COUNT_OF(keys) && !prior->paper; i++) {
        const int32_t term = prior_intern(prior, keys[i], 2, 0);
        if (term < 0)
            return CLONAL_ERROR_MEMORY;
        prior->weights[term] = greater(prior->weights[term] + UNKNOWN_THEN_LOG_ODDS, -MAX_WEIGHT);
    }
    return CLONAL_OK;
}

/* The lowest or the highest cell fraction that one reading left plausible. */
static double bound_fraction(const struct profile *profile, size_t site, size_t sample, bool high)
{
    const struct reading *reading = tumour_reading(profile->tumour, site, sample);
    const struct locus locus = reading_locus(reading);
    const double depth = (double)reading->ref + reading->alt;
    const double purity = greater(profile->purities[sample], 0.01);
    const struct interval interval = proportion_interval(
        reading->alt / greater(depth, 1), depth / (1 + depth / OLD_STARTS[HYPER_READ_PRECISION]));
    return reading_mean_copies(reading, purity) / purity *
           (high ? interval.high
                 : interval.low / (locus.major != UNKNOWN ? locus.major : locus.total));
}

static bool could_be_trunk(const struct profile *profile, int32_t node)
{
    for (size_t sample = 0; sample < profile->tumour->sample_count; sample++) {
        double own = 1, others = 0;
        for (size_t i = 0; i < profile->gene_count; i++) {
            const struct mutation *mutation = &profile->mutations[i];
            const double bound =
                bound_fraction(profile, mutation->site, sample, mutation->node == node);
            own = mutation->node == node ? lesser(own, bound) : own;
            others = mutation->node == node ? others : greater(others, lesser(bound, 1));
        }
        if (own < others)
            return false;
    }
    return true;
}

/* Where the samples ruled out every gene as the trunk, node 0 was one with no genes. */
static void add_empty_trunk(struct profile *profile, struct pool *pool)
{
    if (profile->tumour->sample_count < 2 || profile->node_count < 2 ||
        profile->node_count == MAX_GENES)
        return;
    for (size_t node = 0; node < profile->node_count; node++)
        if (could_be_trunk(profile, (int32_t)node))
            return;
    profile->mutations =
        pool_copy(pool, profile->mutations, profile->gene_count, sizeof *profile->mutations);
    profile->node_count++;
    for (size_t i = 0; profile->mutations && i < profile->gene_count; i++)
        profile->mutations[i].node++;
}

static void list_terms(struct selection selection, struct prior *prior, struct archive *archive)
{
    struct plan plans[MAX_EXACT_NODES + 1] = {0};
    struct design design = {.model = &(struct read_model){.paper = true}};
    if (archive->status == CLONAL_OK)
        archive_check(archive, design_init(&design, selection, plans, prior));
    design_release(&design);
    for (size_t nodes = 0; nodes <= MAX_EXACT_NODES; nodes++)
        plan_release(&plans[nodes]);
}

/* Passes over how far tabulation had come, and any L-BFGS search. */
static void skip_search(struct archive *archive, size_t terms)
{
    bool started;
    size_t pairs;
    archive_skip(archive, sizeof(uint64_t));
    archive_flag(archive, &started);
    if (!started)
        return;
    archive_skip(archive, (terms + 1) * sizeof(double));
    archive_size(archive, &pairs, 0, INT32_MAX);
    archive_skip(archive,
                 (pairs < OLD_HISTORY ? pairs : OLD_HISTORY) * (2 * terms + 1) * sizeof(double));
}

/* Gives the values of the trial that had won, but for those that the settings fix. */
static void read_trials(struct archive *archive, size_t count, const double *given, double *values)
{
    int32_t best[HYPERPARAMETERS] = {0};
    double best_score = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        int32_t steps[HYPERPARAMETERS];
        double scores[2];
        archive_integers(archive, steps, HYPERPARAMETERS, -4, 6);
        archive_reals(archive, scores, 2, -DBL_MAX, DBL_MAX);
        const bool same_reads =
            !memcmp(steps + TUNED, best + TUNED, sizeof best - TUNED * sizeof *best);
        if (scores[0] > best_score + (same_reads ? 0.25 : 2)) {
            memcpy(best, steps, sizeof best);
            best_score = scores[0];
        }
    }
    for (size_t i = 0; i < HYPERPARAMETERS; i++)
        values[i] = given[i] > 0
                        ? given[i]
                        : lesser(OLD_STARTS[i] * pow(OLD_RATIOS[i], best[i]), HYPER_GRIDS[i].most);
}

static void read_tuning(const struct group *group, const struct profile *profiles, double *values,
                        struct archive *archive)
{
    bool searching;
    size_t trials;
    archive_flag(archive, &searching);
    archive_size(archive, &trials, 0, MAX_TRIALS);
    read_trials(archive, trials + searching, group->tuner.given, values);
    struct selection selection = tuning_selection(profiles, group->count);
    if (!searching || !archive_require(archive, selection.count > 0))
        return;
    struct prior prior = {0};
    selection.core = OLD_CORE;
    selection.core -= selection_tree_count(selection, true) > OLD_TUNING_TREES;
    list_terms(selection, &prior, archive);
    archive_skip(archive, 2 * sizeof(uint64_t) + FOLDS * prior.terms.count * sizeof(double));
    skip_search(archive, prior.terms.count);
    prior_release(&prior);
}

/* An applied prior's own terms came first. The read model's are new. */
static void list_applied_terms(const struct group *group, struct prior *old,
                               struct archive *archive)
{
    const struct prior *prior = &group->learned.prior;
    for (int32_t i = 0; (size_t)i < group->applied_terms && archive->status == CLONAL_OK; i++) {
        int32_t key[MAX_TERM_LENGTH];
        memcpy(key, names_text(&prior->terms, i), names_length(&prior->terms, i));
        if (prior_intern(old, key, names_length(&prior->terms, i) / sizeof *key, 0) < 0)
            archive_check(archive, CLONAL_ERROR_MEMORY);
    }
}

static void read_group(struct group *group, const struct profile *profiles, bool same_input,
                       struct archive *archive)
{
    struct prior old = {.paper = group->model.paper};
    struct selection selection = {profiles, group->count, 1,
                                  old.paper ? MAX_EXACT_NODES : OLD_CORE};
    while (selection.core > 2 && selection_tree_count(selection, true) > OLD_MAX_TREES)
        selection.core--;
    double values[HYPERPARAMETERS];
    size_t stop;
    read_tuning(group, profiles, values, archive);
    list_applied_terms(group, &old, archive);
    list_terms(selection, &old, archive);
    archive_size(archive, &group->iteration, 0, INT32_MAX);
    archive_size(archive, &stop, STOP_NOT_YET, STOP_APPLIED);
    archive_require(archive, group->applied == (stop == STOP_APPLIED));
    archive_reals(archive, &old.unseen, 1, -MAX_WEIGHT, MAX_WEIGHT);
    archive_reals(archive, old.weights, old.terms.count, -MAX_WEIGHT, MAX_WEIGHT);
    group_transfer_totals(group, archive);
    skip_search(archive, old.terms.count);
    archive_skip(archive, 1 + sizeof(uint64_t));
    /* Other read counts number the genes in another order, so the fit must then begin again. */
    if (same_input && !group->applied && archive_check(archive, version_1_migrate_prior(&old))) {
        group->learned.prior.unseen = old.unseen;
        archive_check(archive, prior_adopt(&group->learned.prior, &old, true));
    }
    if (archive->status == CLONAL_OK && !group->applied)
        archive_check(archive,
                      group_adopt(group, values, same_input ? (enum stop)stop : STOP_NOT_YET));
    prior_release(&old);
}

void version_1_load_checkpoint(clonal_cohort *cohort, const struct run_input *input,
                               struct archive *archive)
{
    const bool same_input = version_1_check_input(input, NULL, archive) == INPUT_SAME;
    for (size_t g = 0; g < cohort->group_count && archive->status == CLONAL_OK; g++) {
        struct group *group = &cohort->groups[g];
        struct pool pool = {0};
        struct profile *profiles =
            pool_copy(&pool, group->profiles, group->count, sizeof *profiles);
        for (size_t i = 0; profiles && !group->model.paper && i < group->count; i++)
            add_empty_trunk(&profiles[i], &pool);
        if (archive_check(archive, pool_status(&pool))) {
            profiles_sort(profiles, group->count);
            read_group(group, profiles, same_input, archive);
        }
        pool_release(&pool);
    }
    trace_transfer(&cohort->trace, archive);
}
