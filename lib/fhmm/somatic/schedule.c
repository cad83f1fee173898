#include "fhmm/somatic/schedule.h"

#include "fhmm/somatic/moves.h"

#include <stdlib.h>

/* The search sees about this many readings, within these bounds on the rows. */
static const double SEARCH_READINGS = 40000, FEWEST_SEARCH_ROWS = 1200, MOST_SEARCH_ROWS = 5000;

/* A cluster with fewer sites in the sample must be judged on all that it has. */
static const double SMALL_CLUSTER = 5;

/* Fewer stragglers than this could not make a clone among so many sites. */
enum { FEWEST_STRAGGLERS = 3 };

/* EM on all the sites ends after this many updates, or one that gains less than this a site. */
enum { MOST_FINISHING_UPDATES = 20 };
static const double FINISHED = 2e-5;

clonal_status schedule_build(struct schedule *schedule, struct somatic_fit *fit)
{
    schedule->search = cluster_search_take(&fit->pool, fit->panel.samples);
    return pool_status(&fit->pool);
}

void schedule_release(struct schedule *schedule)
{
    panel_release(&schedule->part);
}

/* The share of the sites that the search sees. Pooled rows may spare the need for a sample. */
static double search_share(const struct panel *panel)
{
    const double rows =
        clamp(SEARCH_READINGS / (double)panel->samples, FEWEST_SEARCH_ROWS, MOST_SEARCH_ROWS);
    return (double)panel->rows <= rows ? 1 : rows / panel->site_count;
}

clonal_status schedule_sample(struct schedule *schedule, struct somatic_fit *fit, bool sampling)
{
    const struct panel *whole = &fit->panel;
    const double share = search_share(whole);
    panel_release(&schedule->part);
    fit->data.panel = whole;
    if (share == 1 || !sampling)
        return CLONAL_OK;
    float *sites = memory_zeroed(whole->rows, sizeof *sites);
    if (!sites)
        return CLONAL_ERROR_MEMORY;
    double passed = 0;
    for (size_t row = 0; row < whole->rows; passed += whole->sites[row++])
        sites[row] = (float)(floor(share * (passed + whole->sites[row])) - floor(share * passed));
    for (size_t i = 0; i < schedule->straggler_count; i++)
        sites[schedule->stragglers[i]] = (float)greater(sites[schedule->stragglers[i]], 1);
    const clonal_status status = panel_take_part(&schedule->part, whole, sites);
    if (status == CLONAL_OK)
        fit->data.panel = &schedule->part;
    free(sites);
    return status;
}

static clonal_status enter(struct schedule *schedule, struct somatic_fit *fit, size_t stage)
{
    schedule->stage = stage;
    if (stage == STAGE_REVISIT)
        cluster_search_begin(&schedule->search);
    const clonal_status status = schedule_sample(schedule, fit, schedule->stage < STAGE_FINISH);
    return status == CLONAL_OK ? somatic_sketch_tree(fit) : status;
}

clonal_status schedule_begin(struct schedule *schedule, struct somatic_fit *fit)
{
    schedule->stage = STAGE_SEARCH;
    schedule->updates = schedule->straggler_count = 0;
    cluster_search_begin(&schedule->search);
    const clonal_status status = schedule_sample(schedule, fit, schedule->stage < STAGE_FINISH);
    return status == CLONAL_OK ? somatic_start(fit) : status;
}

static clonal_status search(struct schedule *schedule, struct somatic_fit *fit)
{
    bool better;
    const clonal_status status =
        cluster_search_step(&schedule->search, &fit->data, &fit->rng, &fit->clustering, &better);
    if (status == CLONAL_OK && schedule->search.phase == SEARCH_DONE) {
        const bool sampled = schedule->stage == STAGE_SEARCH && fit->data.panel != &fit->panel;
        return enter(schedule, fit, sampled ? STAGE_WIDEN : STAGE_TIDY);
    }
    return status == CLONAL_OK && better ? somatic_sketch_tree(fit) : status;
}

struct marking {
    const struct cluster_statistics *cluster;
    bool *straggler; /* [row] */
};

static void mark_stragglers(void *context, struct posterior *posterior, size_t batch)
{
    const struct marking *marking = context;
    const struct candidates *candidates = &posterior->candidates;
    (void)batch;
    for (size_t i = 0; i < posterior->piece->count; i++)
        marking->straggler[posterior->piece->first + i] = posterior->inlier[i] < 0.5;
    for (size_t c = 0; c < candidates->count; c++) {
        const bool small = marking->cluster[candidates->list[c].cluster].sites < SMALL_CLUSTER;
        for (size_t i = 0; small && i < posterior->piece->count; i++)
            marking->straggler[posterior->piece->first + i] |= posterior_of(posterior, i, c) > 0.5;
    }
}

/* Takes an even choice of the rows that no cluster explains, or only a small one. */
static clonal_status widen(struct schedule *schedule, struct somatic_fit *fit)
{
    struct data whole = fit->data;
    whole.panel = &fit->panel;
    bool *straggler = memory_zeroed(fit->panel.rows, sizeof *straggler);
    struct marking marking = {fit->clustering.statistics.cluster, straggler};
    const clonal_status status =
        straggler ? posterior_visit(&whole, &fit->clustering.mixture, mark_stragglers, &marking)
                  : CLONAL_ERROR_MEMORY;
    size_t count = 0, passed = 0;
    for (size_t row = 0; status == CLONAL_OK && row < fit->panel.rows; row++)
        count += straggler[row];
    schedule->straggler_count = 0;
    for (size_t row = 0; count > 0 && row < fit->panel.rows; row++)
        if (straggler[row] && schedule->straggler_count * count < ++passed * MOST_STRAGGLERS)
            schedule->stragglers[schedule->straggler_count++] = (int32_t)row;
    free(straggler);
    if (status != CLONAL_OK)
        return status;
    return enter(schedule, fit, count >= FEWEST_STRAGGLERS ? STAGE_REVISIT : STAGE_TIDY);
}

static clonal_status tidy(struct schedule *schedule, struct somatic_fit *fit)
{
    bool dropped;
    const clonal_status status = somatic_drop_artefact(fit, &dropped);
    return status != CLONAL_OK || dropped ? status : enter(schedule, fit, STAGE_FINISH);
}

/* The search is over, so its trial is free to hold the result. */
static clonal_status make_move(struct schedule *schedule, struct somatic_fit *fit, struct move move)
{
    struct mixture *result = &schedule->search.trial.mixture;
    move_apply(move, &fit->clustering, result);
    mixture_copy(&fit->clustering.mixture, result);
    return somatic_sketch_tree(fit);
}

static clonal_status finish(struct schedule *schedule, struct somatic_fit *fit)
{
    const double before = fit->clustering.statistics.log_likelihood;
    clustering_maximise(&fit->clustering, &fit->data);
    const clonal_status status = somatic_sketch_tree(fit);
    const double gain = fit->clustering.statistics.log_likelihood - before;
    struct move move;
    if (status == CLONAL_OK && move_for_faint_cluster(&fit->clustering, &fit->data, &move))
        return make_move(schedule, fit, move);
    if (++schedule->updates >= MOST_FINISHING_UPDATES || gain < FINISHED * fit->panel.site_count)
        schedule->stage = STAGE_TREE;
    return status;
}

static clonal_status advance(struct schedule *schedule, struct somatic_fit *fit)
{
    switch (schedule->stage) {
    case STAGE_WIDEN:
        return widen(schedule, fit);
    case STAGE_TIDY:
        return tidy(schedule, fit);
    case STAGE_FINISH:
        return finish(schedule, fit);
    case STAGE_TREE:
        schedule->stage = STAGE_DONE;
        return somatic_choose_tree(fit);
    default:
        return search(schedule, fit);
    }
}

clonal_status schedule_step(struct schedule *schedule, struct somatic_fit *fit)
{
    fit->drawn = false;
    const clonal_status status = advance(schedule, fit);
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

const char *schedule_stage_name(const struct schedule *schedule)
{
    static const char *const NAMES[] = {
        "clustering",         "seeking small clusters", "seeking small clusters",
        "dropping artefacts", "refining clusters",      "choosing the tree",
        "fitting the tree"};
    return NAMES[schedule->stage];
}

double schedule_progress(const struct schedule *schedule)
{
    /* Where each stage starts, by its usual share of the time. */
    static const double STARTS[] = {0, 0.7, 0.7, 0.8, 0.85, 0.95, 0.99, 1};
    const size_t stage = schedule->stage;
    const bool searching = stage == STAGE_SEARCH || stage == STAGE_REVISIT;
    const double within = searching ? cluster_search_progress(&schedule->search) : 0;
    return STARTS[stage] + within * (STARTS[stage + 1] - STARTS[stage]);
}

void schedule_transfer(struct schedule *schedule, struct somatic_fit *fit, struct archive *archive)
{
    archive_size(archive, &schedule->stage, STAGE_SEARCH, STAGE_DONE);
    archive_size(archive, &schedule->updates, 0, MOST_FINISHING_UPDATES);
    archive_size(archive, &schedule->straggler_count, 0, MOST_STRAGGLERS);
    archive_integers(archive, schedule->stragglers, schedule->straggler_count, 0,
                     (int32_t)fit->panel.rows - 1);
    if (archive->loading && archive->status == CLONAL_OK &&
        archive_check(archive, schedule_sample(schedule, fit, schedule->stage < STAGE_FINISH)))
        archive_check(archive, clustering_evaluate(&fit->clustering, &fit->data));
    cluster_search_transfer(&schedule->search, &fit->data, archive);
    const bool searching = schedule->stage == STAGE_SEARCH || schedule->stage == STAGE_REVISIT;
    archive_require(archive, searching == (schedule->search.phase != SEARCH_DONE));
}
