#include "fhmm/somatic/search.h"

#include "fhmm/somatic/moves.h"
#include "fhmm/somatic/seeds.h"

/* A round plants this many seeds, or as many as there are clusters, or this share of that after a
 * round that did no better. */
static const double FEWEST_SEEDS = 6;
static const double BARREN_SEEDS = 0.3;

/* After such a round it also plants one for every two outliers,
 * up to this. */
static const double MOST_FOR_OUTLIERS = 12;

/* The search ends after this many rounds in a row that gain less than this and this a site, or this
 * many in all. */
enum { PATIENCE = 3 };
static const double WORTHWHILE = 1, WORTHWHILE_A_SITE = 0.01;
enum { MOST_ROUNDS = 40 };

/* Pruning ends when this many of the cheapest moves in a row do not pay, and more for each cluster.
 */
static const double MOST_REFUSALS = 3, REFUSALS_A_CLUSTER = 0.2;

/* A move that is guessed to cost more nats than this, and more a site, is not tried. */
static const double HOPELESS = 30;
static const double HOPELESS_A_SITE = 0.05;

/* EM updates after planting, to judge a move, and to end a round. */
enum { PLANTING_UPDATES = 5, TRIAL_UPDATES = 20, POLISHING_UPDATES = 12 };

/* In one sample clusters overlap, and seeds need this many more updates to find their places. */
static const double PLANTING_UPDATES_ALONE = 27;

struct cluster_search cluster_search_take(struct pool *pool, size_t samples)
{
    return (struct cluster_search){.current = clustering_take(pool, samples),
                                   .trial = clustering_take(pool, samples),
                                   .phase = SEARCH_DONE};
}

void cluster_search_begin(struct cluster_search *search)
{
    search->phase = SEARCH_PLANT;
    search->rounds = search->barren = search->refused = 0;
}

static clonal_status plant(struct cluster_search *search, const struct data *data, struct rng *rng,
                           const struct clustering *best)
{
    struct mixture *mixture = &search->current.mixture;
    mixture_copy(mixture, &best->mixture);
    if (search->barren % 2) /* Clones never win back a tail's sites one at a time. */
        mixture_drop_tails(mixture);
    const double wanted = (double)mixture->count * (search->barren ? BARREN_SEEDS : 1);
    const double outliers = greater(data->panel->site_count - best->statistics.inliers, 0);
    const double room = lesser(MAX_CLUSTERS - mixture->count, data->panel->rows);
    const size_t usual = (size_t)lesser(greater(FEWEST_SEEDS, wanted), room);
    const size_t extra = search->barren ? (size_t)lesser(lesser(outliers / 2, MOST_FOR_OUTLIERS),
                                                         room - (double)usual)
                                        : 0;
    const size_t updates =
        (size_t)(PLANTING_UPDATES +
                 PLANTING_UPDATES_ALONE / (double)(mixture->samples * mixture->samples));
    search->phase = SEARCH_PRUNE;
    search->refused = 0;
    clonal_status status = seeds_plant(mixture, data, usual + extra, extra, rng);
    if (status == CLONAL_OK)
        status = clustering_evaluate(&search->current, data);
    if (status == CLONAL_OK)
        status = clustering_improve(&search->current, data, updates, INFINITY);
    return status;
}

static clonal_status try_move(struct cluster_search *search, const struct data *data,
                              struct move move, bool forced)
{
    const double goal = forced ? -INFINITY : search->current.objective;
    struct clustering *trial = &search->trial;
    move_apply(move, &search->current, &trial->mixture);
    clonal_status status = clustering_evaluate(trial, data);
    if (status == CLONAL_OK)
        status = clustering_improve(trial, data, forced ? 1 : TRIAL_UPDATES, goal);
    search->refused = trial->objective > goal ? 0 : search->refused + 1;
    if (trial->objective > goal)
        clustering_swap(&search->current, trial);
    return status;
}

static clonal_status prune(struct cluster_search *search, const struct data *data)
{
    const struct settings *settings = data->settings;
    const size_t clusters = search->current.mixture.count;

    struct move moves[MAX_MOVES];
    const size_t count = moves_list(&search->current, data, moves);
    size_t next = search->refused, refusals = 0;
    if (clusters > data_most_clusters(data) || (count > 0 && moves[0].kind == MOVE_DROP_TAIL)) {
        next = 0;
        while (moves[next].kind == MOVE_INTO_TAIL)
            next++;
        return try_move(search, data, moves[next], true);
    }
    for (size_t m = 0; m < next && m < count; m++)
        refusals += moves[m].kind != MOVE_INTO_TAIL;
    if (clusters > (size_t)settings->clones && next < count &&
        refusals < MOST_REFUSALS + REFUSALS_A_CLUSTER * (double)clusters &&
        moves[next].cost < HOPELESS + HOPELESS_A_SITE * data->panel->site_count)
        return try_move(search, data, moves[next], false);
    search->phase = SEARCH_POLISH;
    return CLONAL_OK;
}

static clonal_status polish(struct cluster_search *search, const struct data *data,
                            struct clustering *best, bool *better)
{
    const clonal_status status =
        clustering_improve(&search->current, data, POLISHING_UPDATES, INFINITY);
    const double gain = search->current.objective - best->objective;
    search->barren =
        gain > WORTHWHILE + WORTHWHILE_A_SITE * data->panel->site_count ? 0 : search->barren + 1;
    search->rounds++;
    search->phase =
        search->barren < PATIENCE && search->rounds < MOST_ROUNDS ? SEARCH_PLANT : SEARCH_DONE;
    *better = status == CLONAL_OK && gain > 0;
    if (*better)
        clustering_swap(best, &search->current);
    return status;
}

clonal_status cluster_search_step(struct cluster_search *search, const struct data *data,
                                  struct rng *rng, struct clustering *best, bool *better)
{
    *better = false;
    if (search->phase == SEARCH_PLANT)
        return plant(search, data, rng, best);
    return search->phase == SEARCH_PRUNE ? prune(search, data) : polish(search, data, best, better);
}

double cluster_search_progress(const struct cluster_search *search)
{
    return (double)search->rounds / ((double)search->rounds + PATIENCE);
}

void cluster_search_transfer(struct cluster_search *search, const struct data *data,
                             struct archive *archive)
{
    archive_size(archive, &search->phase, SEARCH_PLANT, SEARCH_DONE);
    archive_size(archive, &search->rounds, 0, MOST_ROUNDS);
    archive_size(archive, &search->barren, 0, MOST_ROUNDS);
    archive_size(archive, &search->refused, 0, MAX_MOVES);
    if (search->phase != SEARCH_PRUNE && search->phase != SEARCH_POLISH)
        return;
    mixture_transfer(&search->current.mixture, archive);
    if (archive->loading && archive->status == CLONAL_OK)
        archive_check(archive, clustering_evaluate(&search->current, data));
}
