#include "fhmm/somatic/reconcile.h"

#include "fhmm/somatic/moves.h"

#include <string.h>

/* The search ends after this many steps, whatever is left to try. */
enum { MOST_TRIALS = 200 };

/* A change must gain more nats than this, which further updates alone might give. */
static const double WORTHWHILE = 0.5;

/* A clone of the copy-number fit is new if it is this far from every cluster in some sample. */
static const double DISTINCT = 0.02;

/* A new clone takes this share of the nearest cluster's sites. */
static const double NEW_SHARE = 0.25;

/* Pruning ends when this many of the cheapest moves in a row do not pay. */
enum { MOST_REFUSALS = 3 };

/* A move that the mutations alone put at more nats than this is not tried. */
static const double HOPELESS = 150;

/* The gain in the sum rule's nats for which an edit's tree is given up. */
static const double PLAINLY_BETTER = 4;

/* The stream of random numbers for sketching a tree, apart from the fit's own. */
enum { SKETCH_STREAM = 2 };

/* A parent is open if the sum rule and the prior put it within this many nats of the present. */
static const double OPEN = 8;

/* The SD of a centre for the purpose of sketching a tree. */
static const double SKETCH_ERROR = 0.015;

void reconciliation_take(struct reconciliation *search, struct pool *pool, size_t samples)
{
    search->start.clusters = mixture_take(pool, samples);
    search->start.baseline = POOL_ARRAY(pool, double, samples);
    search->settled = true;
    search->best = account_take(pool, samples);
    search->trial = account_take(pool, samples);
    search->shares = shares_take(pool, samples);
    search->phylogeny = phylogeny_take(pool, samples);
    search->scratch = POOL_ARRAY(pool, double, LINEAGE_MAX_NODES *samples);
}

void reconciliation_release(struct reconciliation *search)
{
    regions_release(&search->best.regions);
    regions_release(&search->trial.regions);
}

static void next_phase(struct reconciliation *search)
{
    const bool again = search->phase == RECONCILE_REGRAFT && search->changed;
    search->phase = again ? RECONCILE_PRUNE : search->phase + 1;
    search->changed &= search->phase != RECONCILE_PRUNE;
    search->refused = search->phase == RECONCILE_DONE ? search->refused : 0;
}

/* Improves the trial, and keeps it if it is better. */
static clonal_status judge_trial(struct reconciliation *search, const struct witnesses *witnesses)
{
    const clonal_status status = account_improve(&search->trial, witnesses);
    if (status == CLONAL_OK && (search->best.lineage.clones == 0 ||
                                search->trial.score > search->best.score + WORTHWHILE)) {
        const struct account held = search->best;
        search->best = search->trial;
        search->trial = held;
        search->refused = 0;
        search->settled = false;
        search->changed = true;
    } else {
        search->refused++;
    }
    return status;
}

static void copy_best(struct reconciliation *search)
{
    lineage_copy(&search->trial.lineage, &search->best.lineage);
    mixture_copy(&search->trial.clustering.mixture, &search->best.clustering.mixture);
}

/* Numbers the trial's clones from the highest, and takes their centres as shares. */
static void sort_trial(struct reconciliation *search)
{
    struct mixture *mixture = &search->trial.clustering.mixture;
    struct lineage *lineage = &search->trial.lineage;
    const struct lineage unsorted = *lineage;
    const size_t samples = mixture->samples;
    size_t former[MAX_CLUSTERS];
    int32_t number[LINEAGE_MAX_NODES] = {0};
    mixture_sort(mixture, former);
    lineage->clones = mixture->count;
    for (size_t k = 0; k < mixture->count; k++)
        number[former[k] + 1] = (int32_t)k + 1;
    for (size_t k = 0; k < mixture->count; k++) {
        lineage->parent[k + 1] = number[unsorted.parent[former[k] + 1]];
        lineage->rate[k + 1] = unsorted.rate[former[k] + 1];
    }
    search->shares.nodes = mixture->count + 1;
    for (size_t i = 0; i < search->shares.nodes * samples; i++) {
        search->shares.mean[i] = i < samples ? mixture->purity[i] : mixture->centre[i - samples];
        search->shares.variance[i] = i < samples ? 0 : SKETCH_ERROR * SKETCH_ERROR;
    }
}

/* Gives the sorted trial the prevalences of a tree. */
static void fit_trial(struct reconciliation *search, const int32_t *parent)
{
    struct lineage *lineage = &search->trial.lineage;
    const struct phylogeny *phylogeny = &search->phylogeny;
    phylogeny_fit(&search->phylogeny, parent, &search->shares,
                  search->trial.clustering.mixture.purity);
    memcpy(lineage->parent, phylogeny->parent, phylogeny->nodes * sizeof *parent);
    memcpy(lineage->phi, phylogeny->phi, phylogeny->samples * phylogeny->nodes * sizeof(double));
}

/* Tries clones that were edited. Their tree is kept unless the sum rule plainly asks for another.
 */
static clonal_status try_edit(struct reconciliation *search, const struct witnesses *witnesses)
{
    const int32_t *kept = search->trial.lineage.parent;
    int32_t climbed[LINEAGE_MAX_NODES];
    sort_trial(search);
    memcpy(climbed, kept, sizeof climbed);
    const double gain = walk_climb(&search->shares, climbed, search->scratch) -
                        walk_log_posterior(&search->shares, kept, search->scratch);
    fit_trial(search, gain > PLAINLY_BETTER ? climbed : kept);
    return judge_trial(search, witnesses);
}

/* Tries clones that have no tree yet. */
static clonal_status try_afresh(struct reconciliation *search, const struct witnesses *witnesses)
{
    struct lineage *lineage = &search->trial.lineage;
    struct rng rng = rng_seeded((uint64_t)witnesses->data.settings->seed, SKETCH_STREAM);
    memset(lineage->parent + 1, 0, LINEAGE_MAX_CLONES * sizeof *lineage->parent);
    sort_trial(search);
    walk_start(&search->shares, lineage->parent, search->scratch);
    const clonal_status status = walk_choose(&search->shares, lineage->parent, &rng);
    fit_trial(search, lineage->parent);
    lineage_set_tree(lineage, lineage->clones, lineage->parent, lineage->phi);
    return status == CLONAL_OK ? judge_trial(search, witnesses) : status;
}

static clonal_status scale(struct reconciliation *search, const struct witnesses *witnesses)
{
    while (search->scaling < SCALINGS)
        if (scaling_apply(&search->start, search->scaling++, &search->trial.clustering.mixture,
                          &search->trial.lineage))
            return try_afresh(search, witnesses);
    next_phase(search);
    return CLONAL_OK;
}

/* The cluster nearest to a clone of the lineage, and how far that is in the worst sample. */
static size_t nearest_cluster(const struct mixture *mixture, const double *fractions, size_t stride,
                              double *least)
{
    size_t nearest = 0;
    *least = INFINITY;
    for (size_t k = 0; k < mixture->count; k++) {
        double gap = 0;
        for (size_t s = 0; s < mixture->samples; s++)
            gap = greater(gap, fabs(mixture_centre(mixture, k)[s] - fractions[s * stride]));
        nearest = gap < *least ? k : nearest;
        *least = lesser(gap, *least);
    }
    return nearest;
}

/* The new clone starts beside the nearest, or below it if that is a founder. */
static void add_clone(struct account *account, size_t nearest, const double *fractions,
                      size_t stride)
{
    struct mixture *mixture = &account->clustering.mixture;
    struct lineage *lineage = &account->lineage;
    const double weight = NEW_SHARE * mixture->cluster[nearest].weight;
    mixture->cluster[nearest].weight -= weight;
    double *centre = mixture_add(mixture, weight);
    for (size_t s = 0; s < mixture->samples; s++)
        centre[s] = lesser(fractions[s * stride], mixture->purity[s]);
    const int32_t above = lineage->parent[nearest + 1];
    lineage->parent[mixture->count] = above > 0 ? above : (int32_t)nearest + 1;
    lineage->rate[mixture->count] = BRANCH_RATE;
}

static clonal_status add(struct reconciliation *search, const struct witnesses *witnesses)
{
    const struct settings *settings = witnesses->data.settings;
    const struct mixture *mixture = &search->best.clustering.mixture;
    const size_t nodes = search->start.copy_number->clones + 1;
    const bool room =
        !settings->clones && mixture->count < lesser(settings->max_clones, LINEAGE_MAX_CLONES);
    double *fractions = search->scratch, gap;
    lineage_fractions(search->start.copy_number, fractions);
    for (size_t clone = 2, passed = 0; room && clone < nodes; clone++) {
        const size_t nearest = nearest_cluster(mixture, fractions + clone, nodes, &gap);
        if (gap < DISTINCT || passed++ < search->refused)
            continue;
        copy_best(search);
        add_clone(&search->trial, nearest, fractions + clone, nodes);
        return try_edit(search, witnesses);
    }
    next_phase(search);
    return CLONAL_OK;
}

/* A clone's children go to the one that it merges with, if they can, or else to its parent. */
static void remove_clone(struct lineage *lineage, int32_t gone, int32_t partner)
{
    const int32_t heir =
        tree_is_within(lineage->parent, partner, gone) ? lineage->parent[gone] : partner;
    for (int32_t clone = 1, kept = 1; clone <= (int32_t)lineage->clones; clone++) {
        const int32_t parent = lineage->parent[clone] == gone ? heir : lineage->parent[clone];
        if (clone == gone)
            continue;
        lineage->parent[kept] = parent - (parent > gone);
        lineage->rate[kept++] = lineage->rate[clone];
    }
}

static clonal_status prune(struct reconciliation *search, const struct witnesses *witnesses)
{
    const struct data data = account_data(&search->best, witnesses);
    struct move moves[MAX_MOVES];
    const size_t count =
        data.settings->clones ? 0 : moves_list(&search->best.clustering, &data, moves);
    for (size_t m = 0, passed = 0; m < count && search->refused < MOST_REFUSALS; m++) {
        const struct move move = moves[m];
        if ((move.kind != MOVE_REMOVE && move.kind != MOVE_MERGE) || move.cost > HOPELESS ||
            passed++ < search->refused)
            continue;
        copy_best(search);
        move_apply(move, &search->best.clustering, &search->trial.clustering.mixture);
        remove_clone(&search->trial.lineage, (int32_t)move.cluster + 1, (int32_t)move.partner + 1);
        return try_edit(search, witnesses);
    }
    next_phase(search);
    return CLONAL_OK;
}

static void estimate_best(struct reconciliation *search, const struct witnesses *witnesses)
{
    shares_estimate(&search->shares, &search->best.clustering, &witnesses->data);
    shares_combine(&search->shares, &search->best.genome);
}

static bool was_refused(const struct reconciliation *search, int32_t clone, int32_t parent)
{
    for (size_t i = 0; i < search->refused; i++)
        if (search->regrafts[i].clone == clone && search->regrafts[i].parent == parent)
            return true;
    return false;
}

/* The likeliest that is open and untried; its clone is 0 if there is none. */
static struct regraft find_regraft(struct reconciliation *search, const struct witnesses *witnesses)
{
    const struct lineage *best = &search->best.lineage;
    int32_t parent[LINEAGE_MAX_NODES];
    memcpy(parent, best->parent, sizeof parent);
    estimate_best(search, witnesses);
    const double present = walk_log_posterior(&search->shares, parent, search->scratch);
    struct regraft found = {0, 0, OPEN};
    for (int32_t clone = 1; clone <= (int32_t)best->clones; clone++) {
        for (int32_t place = 0; place <= (int32_t)best->clones; place++) {
            if (place == best->parent[clone] || tree_is_within(best->parent, place, clone) ||
                was_refused(search, clone, place))
                continue;
            parent[clone] = place;
            const double fall =
                present - walk_log_posterior(&search->shares, parent, search->scratch);
            if (fall < found.shortfall)
                found = (struct regraft){clone, place, fall};
        }
        parent[clone] = best->parent[clone];
    }
    return found;
}

const struct phylogeny *reconciliation_rival(struct reconciliation *search,
                                             const struct witnesses *witnesses,
                                             struct regraft regraft)
{
    int32_t parent[LINEAGE_MAX_NODES];
    memcpy(parent, search->best.lineage.parent, sizeof parent);
    parent[regraft.clone] = regraft.parent;
    estimate_best(search, witnesses);
    phylogeny_fit(&search->phylogeny, parent, &search->shares, witnesses->data.purity);
    return &search->phylogeny;
}

static clonal_status regraft(struct reconciliation *search, const struct witnesses *witnesses)
{
    struct regraft found = find_regraft(search, witnesses);
    if (found.clone == 0 || search->refused == MOST_REGRAFTS) {
        next_phase(search);
        return CLONAL_OK;
    }
    copy_best(search);
    search->trial.lineage.parent[found.clone] = found.parent;
    sort_trial(search);
    fit_trial(search, search->trial.lineage.parent);
    const clonal_status status = judge_trial(search, witnesses);
    found.shortfall = greater(search->best.score - search->trial.score, 0);
    if (search->refused > 0)
        search->regrafts[search->refused - 1] = found;
    return status;
}

clonal_status reconciliation_step(struct reconciliation *search, const struct witnesses *witnesses)
{
    if (++search->trials >= MOST_TRIALS) {
        search->refused = search->phase == RECONCILE_REGRAFT ? search->refused : 0;
        search->phase = RECONCILE_DONE;
        return CLONAL_OK;
    }
    if (!search->settled) {
        const double before = search->best.score;
        const clonal_status status = account_improve(&search->best, witnesses);
        search->settled = search->best.score < before + WORTHWHILE;
        return status;
    }
    static clonal_status (*const PHASES[])(struct reconciliation *,
                                           const struct witnesses *) = {scale, prune, add, regraft};
    return PHASES[search->phase](search, witnesses);
}

void reconciliation_transfer(struct reconciliation *search, struct archive *archive)
{
    const struct lineage *best = &search->best.lineage;
    archive_size(archive, &search->phase, RECONCILE_SCALE, RECONCILE_DONE);
    archive_size(archive, &search->scaling, 1, SCALINGS);
    if (search->phase == RECONCILE_SCALE) {
        mixture_transfer(&search->start.clusters, archive);
        archive_require(archive, search->start.clusters.count == best->clones);
    }
    archive_size(archive, &search->trials, 0, MOST_TRIALS);
    const bool regrafting = search->phase >= RECONCILE_REGRAFT;
    archive_size(archive, &search->refused, 0, regrafting ? MOST_REGRAFTS : MOST_TRIALS);
    archive_flag(archive, &search->changed);
    archive_flag(archive, &search->settled);
    for (size_t i = 0; regrafting && i < search->refused; i++) {
        struct regraft *regraft = &search->regrafts[i];
        archive_integers(archive, &regraft->clone, 1, 1, (int32_t)best->clones);
        archive_integers(archive, &regraft->parent, 1, 0, (int32_t)best->clones);
        archive_reals(archive, &regraft->shortfall, 1, 0, INFINITY);
        archive_require(archive,
                        archive->status == CLONAL_OK &&
                            !tree_is_within(best->parent, regraft->parent, regraft->clone));
    }
}
