#include "fhmm/somatic/reconcile.h"

#include "fhmm/somatic/moves.h"
#include "fhmm/somatic/seeds.h"

#include <string.h>

/* The search ends after this many steps, whatever is left to try. */
enum { MOST_TRIALS = 200 };

/* A change must gain more nats than this, which further updates alone might give. */
static const double WORTHWHILE = 0.5;

/* A clone of the copy-number fit is new if it is this far from every cluster in some sample. */
static const double DISTINCT = 0.02;

/* A new clone takes this share of the nearest cluster's sites. */
static const double NEW_SHARE = 0.25;

/* Pruning and planting end when this many trials in a row do not pay. */
enum { MOST_REFUSALS = 3 };

/* The first of the streams of random numbers for planting, one for each step. */
enum { PLANTING_STREAM = 100 };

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
    search->phase++;
    search->refused = 0;
}

/* Improves the trial with the search's phylogeny, and keeps it if it is better. */
static clonal_status try_phylogeny(struct reconciliation *search, const struct witnesses *witnesses)
{
    const struct phylogeny *phylogeny = &search->phylogeny;
    const struct lineage *best = &search->best.lineage;
    struct lineage *lineage = &search->trial.lineage;
    if (search->phase != RECONCILE_SCALE)
        lineage_copy(lineage, best);
    lineage_set_tree(lineage, phylogeny->nodes - 1, phylogeny->parent, phylogeny->phi);
    if (search->phase == RECONCILE_REGRAFT)
        memcpy(lineage->rate, best->rate, sizeof best->rate);
    clonal_status status = account_improve(&search->trial, witnesses);
    if (status == CLONAL_OK &&
        (best->clones == 0 || search->trial.score > search->best.score + WORTHWHILE)) {
        const struct account held = search->best;
        search->best = search->trial;
        search->trial = held;
        search->refused = 0;
        search->settled = false;
    } else {
        search->refused++;
    }
    return status;
}

/* Gives the trial's new clusters a tree, and tries them. */
static clonal_status try_mixture(struct reconciliation *search, const struct witnesses *witnesses)
{
    struct mixture *mixture = &search->trial.clustering.mixture;
    struct shares *shares = &search->shares;
    const size_t samples = mixture->samples;
    int32_t parent[TREE_MAX_NODES];
    mixture_sort(mixture);
    shares->nodes = mixture->count + 1;
    for (size_t i = 0; i < shares->nodes * samples; i++) {
        shares->mean[i] = i < samples ? mixture->purity[i] : mixture->centre[i - samples];
        shares->variance[i] = i < samples ? 0 : SKETCH_ERROR * SKETCH_ERROR;
    }
    walk_start(shares, parent, search->scratch);
    walk_climb(shares, parent, search->scratch);
    struct data pure = witnesses->data;
    pure.purity = mixture->purity;
    phylogeny_fit(&search->phylogeny, parent, shares, &pure);
    return try_phylogeny(search, witnesses);
}

static clonal_status scale(struct reconciliation *search, const struct witnesses *witnesses)
{
    while (search->scaling < SCALINGS)
        if (scaling_apply(&search->start, search->scaling++, &search->trial.clustering.mixture,
                          &search->trial.lineage))
            return try_mixture(search, witnesses);
    next_phase(search);
    return CLONAL_OK;
}

static bool has_room(const struct reconciliation *search, const struct settings *settings)
{
    return !settings->clones &&
           search->best.lineage.clones < lesser(settings->max_clones, LINEAGE_MAX_CLONES);
}

static clonal_status plant(struct reconciliation *search, const struct witnesses *witnesses)
{
    const struct data data = account_data(&search->best, witnesses);
    if (!has_room(search, data.settings) || search->refused >= MOST_REFUSALS) {
        next_phase(search);
        return CLONAL_OK;
    }
    struct rng rng = rng_seeded((uint64_t)data.settings->seed, PLANTING_STREAM + search->trials);
    struct mixture *mixture = &search->trial.clustering.mixture;
    mixture_copy(mixture, &search->best.clustering.mixture);
    const clonal_status status = seeds_plant(mixture, &data, 1, &rng);
    return status == CLONAL_OK ? try_mixture(search, witnesses) : status;
}

/* The cluster nearest to a clone of the lineage, and how far that is in the worst sample. */
static size_t nearest_cluster(const struct mixture *mixture, const double *fractions, size_t nodes,
                              size_t clone, double *least)
{
    size_t nearest = 0;
    *least = INFINITY;
    for (size_t k = 0; k < mixture->count; k++) {
        double gap = 0;
        for (size_t s = 0; s < mixture->samples; s++)
            gap = greater(gap, fabs(mixture_centre(mixture, k)[s] - fractions[s * nodes + clone]));
        nearest = gap < *least ? k : nearest;
        *least = lesser(gap, *least);
    }
    return nearest;
}

static clonal_status add(struct reconciliation *search, const struct witnesses *witnesses)
{
    const struct lineage *copy_number = search->start.copy_number;
    struct mixture *mixture = &search->trial.clustering.mixture;
    const size_t nodes = copy_number->clones + 1;
    const bool room = has_room(search, witnesses->data.settings);
    double *fractions = search->scratch, gap;
    lineage_fractions(copy_number, fractions);
    mixture_copy(mixture, &search->best.clustering.mixture);
    for (size_t clone = 1, passed = 0; room && clone < nodes; clone++) {
        struct cluster *nearest =
            &mixture->cluster[nearest_cluster(mixture, fractions, nodes, clone, &gap)];
        if (gap < DISTINCT || passed++ < search->refused)
            continue;
        const double weight = NEW_SHARE * nearest->weight;
        nearest->weight -= weight;
        double *centre = mixture_add(mixture, weight);
        for (size_t s = 0; s < mixture->samples; s++)
            centre[s] = lesser(fractions[s * nodes + clone], mixture->purity[s]);
        return try_mixture(search, witnesses);
    }
    next_phase(search);
    return CLONAL_OK;
}

static clonal_status prune(struct reconciliation *search, const struct witnesses *witnesses)
{
    const struct data data = account_data(&search->best, witnesses);
    struct move moves[MAX_MOVES];
    const size_t count = moves_list(&search->best.clustering, &data, moves);
    if (data.settings->clones || search->refused >= count || search->refused >= MOST_REFUSALS) {
        next_phase(search);
        return CLONAL_OK;
    }
    move_apply(moves[search->refused], &search->best.clustering, &search->trial.clustering.mixture);
    return try_mixture(search, witnesses);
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
    phylogeny_fit(&search->phylogeny, parent, &search->shares, &witnesses->data);
    return &search->phylogeny;
}

static clonal_status regraft(struct reconciliation *search, const struct witnesses *witnesses)
{
    struct regraft found = find_regraft(search, witnesses);
    if (found.clone == 0 || search->refused == MOST_REGRAFTS) {
        search->phase = RECONCILE_DONE;
        return CLONAL_OK;
    }
    reconciliation_rival(search, witnesses, found);
    mixture_copy(&search->trial.clustering.mixture, &search->best.clustering.mixture);
    const clonal_status status = try_phylogeny(search, witnesses);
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
    static clonal_status (*const PHASES[])(struct reconciliation *, const struct witnesses *) = {
        scale, prune, add, plant, prune, regraft};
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
