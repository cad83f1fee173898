#include "clones/copy_number/starts.h"

#include "base/parallel.h"
#include "clones/copy_number/climb.h"
#include "clones/copy_number/proposals.h"
#include "clones/copy_number/scan.h"
#include "clones/copy_number/term.h"

enum {
    ROOM = 32,        /* For fits. */
    TRIED = 2,        /* Of a fit's proposals, the best so many are climbed. */
    ROUNDS = 9,       /* Of a climb. */
    MOST_GROWN = 100, /* Steps of trying proposals. */
    PLACES = 2,       /* On the tree, for each new clone. */
    MOST_TRIALS = (PLACES + 2) * CLIMB_MOST_CLONES, /* From one fit at one stage. */
};

/* A fit is grown if it is within these nats of the best, plus so many for each complex unit that it
 * has in each sample, as a clone may yet explain them. */
static const double BEAM = 6, NATS_PER_COMPLEX_UNIT = 3;
/* Starts further than these nats below the best are dropped. Mutations can make up three times as
 * much. */
static const double KEPT_RANGE = 15;
/* Fewer units than this might be a subclone's. */
static const double TELLING_EVENTS = 4;
/* Fits whose purities, depths of two copies and CCFs are all this near are the same. */
static const double SAME_PURITY = 0.025, SAME_OFFSET = 0.05, SAME_SHARE = 0.05;

_Static_assert(PLACES *PROPOSED_CLONES <= MOST_TRIALS, "every new clone needs room");

struct kept_start {
    struct fit fit;
    enum { NEW, ADDED_TO, CHANGED, GROWN } stage; /* Of trying its proposals, a step at a time. */
};

struct starts {
    struct measured *measured, **workers; /* The first is also that of worker 0. */
    struct scan *scan;
    size_t scanned, grown, count, most_clones;
    struct kept_start *entry[ROOM + 1]; /* The best first. The one past the last is spare. */
    struct fit peaks[SCAN_PEAKS], trial, trials[MOST_TRIALS];
    size_t trial_count;
    double events; /* The units that the best fit's founder alters, once the search is done. */
    double worth_growing; /* A fit that is offered with a lower score is only kept. */
    double *ccf;          /* [sample] */
};

struct starts *starts_take(struct pool *pool, const struct evidence *evidence)
{
    const size_t samples = evidence->samples,
                 most = (size_t)evidence->problem->settings->max_clones;
    struct starts *starts = POOL_ARRAY(pool, struct starts, 1);
    struct kept_start *entries = POOL_ARRAY(pool, struct kept_start, ROOM + 1);
    struct measured *measured = measured_take(pool, evidence, &evidence->segments);
    struct measured **workers =
        POOL_ARRAY(pool, struct measured *, measured ? measured->threads : 0);
    for (size_t i = 0; !pool->failed && i < measured->threads; i++)
        if ((workers[i] = i ? measured_take_for(pool, evidence, &evidence->segments, 1) : measured))
            workers[i]->counted_only = true;
    if (pool->failed)
        return NULL;
    starts->measured = measured;
    starts->workers = workers;
    starts->scan = scan_take(pool, measured);
    starts->most_clones = most < CLIMB_MOST_CLONES ? most : CLIMB_MOST_CLONES;
    starts->ccf = POOL_ARRAY(pool, double, samples);
    fit_init(&starts->trial, samples, pool);
    for (size_t i = 0; i <= ROOM; i++)
        fit_init(&(starts->entry[i] = &entries[i])->fit, samples, pool);
    for (size_t i = 0; i < SCAN_PEAKS; i++)
        fit_init(&starts->peaks[i], samples, pool);
    for (size_t i = 0; i < MOST_TRIALS; i++)
        fit_init(&starts->trials[i], samples, pool);
    return pool->failed ? NULL : starts;
}

static bool same_genome(const struct fit *a, const struct fit *b)
{
    bool same = true;
    for (size_t s = 0; s < a->samples; s++)
        same &= fabs(fit_purity(a, s) - fit_purity(b, s)) < SAME_PURITY &&
                fabs(a->sample[s].offset - b->sample[s].offset) < SAME_OFFSET;
    return same && a->cluster[FOUNDER].doublings == b->cluster[FOUNDER].doublings;
}

static bool same_fit(const struct fit *a, const struct fit *b)
{
    bool same = a->clones == b->clones && same_genome(a, b);
    for (size_t k = FOUNDER + 1; same && k <= a->clones; k++) {
        same = a->parent[k] == b->parent[k] && a->cluster[k].doublings == b->cluster[k].doublings;
        for (size_t s = 0; s < a->samples; s++)
            same &= fabs(fit_phi(a, s)[k] - fit_phi(b, s)[k]) < SAME_SHARE;
    }
    return same;
}

static void remove_entry(struct starts *starts, size_t at)
{
    struct kept_start *removed = starts->entry[at];
    for (starts->count--; at < ROOM; at++)
        starts->entry[at] = starts->entry[at + 1];
    starts->entry[ROOM] = removed;
}

/* Climbs from a fit, and keeps the better of it and any that is the same. */
static void offer(struct starts *starts, struct fit *fit)
{
    climb(starts->measured, fit, ROUNDS);
    bool grown = fit->score < starts->worth_growing;
    for (size_t i = 0; i < starts->count; i++) {
        const struct kept_start *old = starts->entry[i];
        if (!same_fit(fit, &old->fit))
            continue;
        if (old->fit.score >= fit->score)
            return;
        grown |= old->stage == GROWN && fit->score - old->fit.score < BEAM / 2;
        remove_entry(starts, i);
        break;
    }
    struct kept_start *entry = starts->entry[starts->count];
    size_t at = starts->count;
    for (; at > 0 && starts->entry[at - 1]->fit.score < fit->score; at--)
        starts->entry[at] = starts->entry[at - 1];
    starts->entry[at] = entry;
    fit_copy(&entry->fit, fit);
    entry->stage = grown ? GROWN : NEW;
    starts->count += starts->count < ROOM;
}

static void keep_trial(struct starts *starts)
{
    fit_copy(&starts->trials[starts->trial_count++], &starts->trial);
}

static clonal_status score_trial(void *context, size_t index, size_t worker)
{
    struct starts *starts = context;
    climb(starts->workers[worker], &starts->trials[index], 0);
    return CLONAL_OK;
}

/* Scores the trials as they stand, and climbs the best few of those above `least`. */
static void climb_best_trials(struct starts *starts, double least)
{
    parallel_for(starts->measured->threads, starts->trial_count, score_trial, starts);
    for (size_t tried = 0; tried < TRIED; tried++) {
        struct fit *best = starts->trials;
        for (size_t i = 1; i < starts->trial_count; i++)
            best = starts->trials[i].score > best->score ? &starts->trials[i] : best;
        if (starts->trial_count > 0 && best->score > least)
            offer(starts, best);
        best->score = -INFINITY;
    }
    starts->trial_count = 0;
}

static void try_new_clones(struct starts *starts, struct fit *fit)
{
    const double *ccf = starts->measured->ccf;
    climb(starts->measured, fit, 0);
    const size_t count =
        proposals_find_clones(starts->measured, starts->measured->lists, starts->measured->ccf);
    for (size_t i = 0; i < count * PLACES; i++) {
        fit_copy(&starts->trial, fit);
        if (proposals_add_clone(&starts->trial, ccf + i / PLACES * fit->samples, i % PLACES))
            keep_trial(starts);
    }
}

/* A clone may be needless, have doubled, or be the complement of the true one. */
static void try_changes(struct starts *starts, const struct fit *fit, size_t clone)
{
    fit_copy(&starts->trial, fit);
    if (proposals_change_doubling(&starts->trial, clone, fit->cluster[clone].doublings ? -1 : 1,
                                  false))
        keep_trial(starts);
    for (size_t variant = 0; variant <= PLACES; variant++) {
        fit_copy(&starts->trial, fit);
        proposals_remove_clone(&starts->trial, clone, starts->ccf);
        for (size_t s = 0; s < fit->samples; s++)
            starts->ccf[s] = 1 - starts->ccf[s];
        if (variant == PLACES ? fit->clones > 2
                              : proposals_add_clone(&starts->trial, starts->ccf, variant))
            keep_trial(starts);
    }
}

/* A doubled genome has two halved twins. In one the subclones keep their steps, and another is in
 * half of the cells. In the other everything is halved, as if no event had followed the doubling.
 */
static void try_twins(struct starts *starts, const struct fit *fit)
{
    struct fit *twin = &starts->trial;
    fit_copy(twin, fit);
    for (size_t s = 0; s < fit->samples; s++)
        starts->ccf[s] = 0.5;
    if (fit->clones < starts->most_clones && proposals_change_doubling(twin, FOUNDER, -1, true) &&
        proposals_add_clone(twin, starts->ccf, 0))
        offer(starts, twin);
    fit_copy(twin, fit);
    if (fit->clones > 1 && proposals_halve(twin))
        offer(starts, twin);
}

static void grow(struct starts *starts, struct kept_start *entry)
{
    struct fit *fit = &starts->peaks[0]; /* The entry may be dropped meanwhile. */
    fit_copy(fit, &entry->fit);
    starts->worth_growing = fit->score - (entry->stage == CHANGED ? INFINITY : BEAM / 2);
    if (++entry->stage == ADDED_TO) {
        if (fit->clones < starts->most_clones)
            try_new_clones(starts, fit);
        climb_best_trials(starts, fit->score - BEAM * (double)(fit->samples * fit->samples + 1));
    } else if (entry->stage == CHANGED) {
        for (size_t k = FOUNDER + 1; k <= fit->clones; k++)
            try_changes(starts, fit, k);
        fit_copy(&starts->trial, fit);
        if (proposals_drop_founder(&starts->trial))
            keep_trial(starts);
        climb_best_trials(starts, fit->score - BEAM);
    } else if (fit->score > starts->entry[0]->fit.score - BEAM) {
        try_twins(starts, fit);
    }
}

/* Whether a fit of the same genome is better by a margin, with no more clones. */
static bool is_outdone(const struct starts *starts, size_t at, double margin)
{
    const struct fit *fit = &starts->entry[at]->fit;
    for (size_t i = 0; i < at; i++) {
        const struct fit *better = &starts->entry[i]->fit;
        if (better->clones <= fit->clones && better->score > fit->score + margin &&
            same_genome(fit, better))
            return true;
    }
    return false;
}

/* The fit that promises most, or NULL if none could come near the best. */
static struct kept_start *next_to_grow(const struct starts *starts)
{
    struct kept_start *best = NULL;
    double most = starts->entry[0]->fit.score - BEAM;
    for (size_t i = 0; i < starts->count; i++) {
        const struct fit *fit = &starts->entry[i]->fit;
        const double promise = fit->score + NATS_PER_COMPLEX_UNIT * (double)fit->samples *
                                                fit->complex_share * starts->measured->units;
        if (starts->entry[i]->stage != GROWN && promise > most && !is_outdone(starts, i, 1)) {
            best = starts->entry[i];
            most = promise;
        }
    }
    return best;
}

/* Keeps the best fit of each genome and clone count, if it is near enough to the best of all. */
static void prune(struct starts *starts)
{
    for (size_t at = starts->count; at-- > 1;) {
        const struct fit *fit = &starts->entry[at]->fit;
        for (size_t i = 0; i < at; i++) {
            const struct fit *better = &starts->entry[i]->fit;
            if (same_genome(fit, better) &&
                (fit->clones == better->clones || fit->score < better->score - BEAM)) {
                remove_entry(starts, at);
                break;
            }
        }
    }
    const double least = starts->entry[0]->fit.score -
                         KEPT_RANGE * (starts->measured->evidence->fitted_sites ? 3 : 1);
    while (starts->count > MOST_STARTS ||
           (starts->count > 2 && starts->entry[starts->count - 1]->fit.score < least))
        starts->count--;
}

/* A fixed purity would bar the way to fits that have it, as a doubling changes the purity. So the
 * search first runs free, and then again with it held. False if there is no such second run. */
static bool begin_holding(struct starts *starts)
{
    struct measured *measured = starts->measured;
    bool fixed = false;
    for (size_t s = 0; s < measured->samples; s++)
        fixed |= purity_is_fixed(measured->evidence, s);
    if (!fixed || measured->holds_purity)
        return false;
    for (size_t i = 0; i < measured->threads; i++)
        starts->workers[i]->holds_purity = true;
    const size_t count = starts->count;
    starts->scanned = starts->grown = starts->count = 0;
    for (size_t i = 0; i < count; i++) {
        fit_copy(&starts->trial, &starts->entry[i]->fit);
        offer(starts, &starts->trial);
    }
    return true;
}

static void count_events(struct starts *starts)
{
    struct measured *measured = starts->measured;
    fit_copy(&starts->trial, &starts->entry[0]->fit);
    climb(measured, &starts->trial, 0);
    const int32_t usual = 1 << starts->trial.cluster[FOUNDER].doublings;
    for (size_t u = 0; u < measured->segments->unit_count; u++) {
        const struct state *state = &shortlist_likeliest(&measured->lists[u])->state;
        if (measured->segments->unit[u].normal_copies == 2 &&
            (state->copies[0] != usual || state->copies[1] != usual))
            starts->events += measured->weight[u];
    }
}

bool starts_show_purity(const struct starts *starts)
{
    return starts->events >= TELLING_EVENTS;
}

clonal_status starts_step(struct starts *starts)
{
    starts->worth_growing = -INFINITY;
    if (starts->scanned < SCAN_PLOIDIES) {
        const size_t count = scan_ploidy(starts->scan, starts->scanned++, starts->peaks);
        for (size_t i = 0; i < count; i++)
            offer(starts, &starts->peaks[i]);
        return CLONAL_CONTINUE;
    }
    struct kept_start *entry = starts->grown++ < MOST_GROWN ? next_to_grow(starts) : NULL;
    if (entry)
        grow(starts, entry);
    if (entry || begin_holding(starts))
        return CLONAL_CONTINUE;
    prune(starts);
    count_events(starts);
    return CLONAL_OK;
}

size_t starts_count(const struct starts *starts)
{
    return starts->count;
}

const struct fit *starts_fit(const struct starts *starts, size_t i)
{
    return &starts->entry[i]->fit;
}
