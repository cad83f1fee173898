#include "clones/search.h"

#include "base/parallel.h"
#include "clones/consensus.h"
#include "clones/given.h"
#include "clones/maximise.h"

enum { MOST_GROWTH_ROUNDS = 12, JOINT_STARTS = 4, MOST_CLIMBERS = 3 };

/* The gain that restarts the cycle of moves, as a multiple of the score's noise. */
static const double REAL_GAIN = 4;

/* In nats: how far another purity's best fit may trail and still be climbed from. */
static const double CLIMBING_MARGIN = 40;

/* A batch of two moves is long enough past so many multiplications in an E-step. */
static const double HEAVY_WORK = 4e5;

/* The search ends after so many multiplications for each E-step of a move, or so many moves. */
static const double WORK_BUDGET = 2e8, LEAST_MOVES = 24, MOST_MOVES_MADE = 600;

clonal_status search_init(struct search *search, const struct problem *problem)
{
    const size_t samples = problem->tumour->sample_count;
    for (size_t i = 0; i < MOST_BATCH; i++)
        fit_init(&search->results[i], samples, &search->pool);
    fit_init(&search->mixture, samples, &search->pool);
    rivals_init(&search->rivals, samples, &search->pool);
    return search->pool.failed ? CLONAL_ERROR_MEMORY : evidence_init(&search->evidence, problem);
}

void search_release(struct search *search)
{
    for (size_t i = 0; i < search->worker_count; i++)
        expectation_release(&search->workers[i].expectation);
    evidence_release(&search->evidence);
    pool_release(&search->pool);
}

clonal_status search_status(const struct search *search)
{
    for (size_t i = 0; i < search->worker_count; i++)
        if (search->workers[i].expectation.status != CLONAL_OK)
            return error_raise(CLONAL_ERROR_MEMORY, "out of memory");
    return CLONAL_OK;
}

void search_first_guess(const struct evidence *evidence, struct fit *fit)
{
    const struct sites *sites = &evidence->problem->tumour->somatic;
    for (size_t s = 0; s < fit->samples; s++) {
        double sum = 0, cubes = 0;
        for (size_t i = 0; i < sites->count; i++) {
            const struct reading *reading = &sites->reading[i * fit->samples + s];
            const double vaf = reading->alt / greater((double)reading->alt + reading->ref, 1);
            sum += vaf * vaf;
            cubes += vaf * vaf * vaf;
        }
        const double guess = sum > 0 ? lesser(2 * cubes / sum, 0.95) : 0.5;
        fit_set_purity(fit, s, isnan(evidence->purity[s]) ? guess : evidence->purity[s]);
    }
}

static clonal_status hire_workers(struct search *search)
{
    const size_t threads = (size_t)search->evidence.problem->settings->threads;
    const size_t count = threads < MOST_BATCH ? threads + !threads : MOST_BATCH;
    survey_init(&search->survey, &search->evidence, &search->pool);
    search->workers = POOL_ARRAY(&search->pool, struct worker, count);
    clonal_status status = pool_status(&search->pool);
    while (status == CLONAL_OK && search->worker_count < count)
        status = worker_init(&search->workers[search->worker_count++], &search->evidence);
    return status;
}

static size_t start_count(const struct search *search)
{
    const size_t count = search->starts ? starts_count(search->starts) : 1;
    return search->evidence.fitted_sites && count > JOINT_STARTS ? JOINT_STARTS : count;
}

static void begin_start(struct search *search)
{
    struct fit *mixture = &search->mixture;
    if (search->starts)
        fit_copy(mixture, starts_fit(search->starts, search->start));
    else
        search_first_guess(&search->evidence, mixture);
    for (size_t k = 1; k <= mixture->clones; k++)
        mixture->cluster[k].weight =
            (double)search->evidence.fitted_sites / (double)mixture->clones;
    for (size_t s = 0; s < mixture->samples; s++)
        hold_purity(&search->evidence, mixture, s);
    given_add_clusters(search->evidence.problem, mixture);
    search->stage = SEARCH_GROW;
    search->round = 0;
    search->surveyed = NULL;
}

static clonal_status measure(struct search *search)
{
    struct evidence *evidence = &search->evidence;
    clonal_status status;
    search->measuring_steps++;
    if (search->starts) {
        status = starts_step(search->starts);
    } else if ((status = evidence_step(evidence)) == CLONAL_OK && evidence_is_measured(evidence)) {
        search->starts = starts_take(&search->pool, evidence);
        status = search->pool.failed ? CLONAL_ERROR_MEMORY : CLONAL_CONTINUE;
    }
    if (status == CLONAL_OK && (status = hire_workers(search)) == CLONAL_OK)
        begin_start(search);
    return status;
}

static struct rng move_rng(const struct search *search, size_t index)
{
    return rng_seeded((uint64_t)search->evidence.problem->settings->seed,
                      search->moves_made + index);
}

static void survey(struct search *search, const struct fit *fit)
{
    if (search->surveyed != fit)
        survey_take(&search->survey, search->workers, fit);
    search->surveyed = fit;
}

/* Once, before any fit is scored, from the clusters that seem absent from each sample. */
static clonal_status learn_error_rates(struct search *search)
{
    struct evidence *evidence = &search->evidence;
    struct expectation *expectation = &search->workers->expectation;
    const size_t samples = evidence->samples;
    expect(expectation, &search->mixture, (struct expect_options){.relist = true});
    for (size_t s = 0; s < samples; s++) {
        double alt[TREE_MAX_NODES] = {0}, depth[TREE_MAX_NODES] = {0};
        for (size_t t = 0; t < expectation->tally_count; t++) {
            const float *pooled = expectation->pooled.items + 2 * samples * t;
            alt[expectation->tally[t].genotype.cluster] += greater(pooled[s], 0);
            depth[expectation->tally[t].genotype.cluster] += pooled[samples + s];
        }
        struct sample_reads *sample = &evidence->reads.sample[s];
        if (!evidence->reads.called_apart)
            sample->error_rate =
                reads_fit_error_rate(sample, search->mixture.clusters, alt + 1, depth + 1);
    }
    return strays_tabulate(evidence->isa, &evidence->reads, evidence->strays);
}

static clonal_status grow(struct search *search)
{
    struct fit *mixture = &search->mixture;
    const size_t before = mixture->clusters;
    struct rng rng = move_rng(search, 0);
    search->moves_made++;
    /* Until the mutations have their clusters, they would drag the founder from a measured purity.
     */
    search->workers->expectation.pins_purity = search->starts && starts_show_purity(search->starts);
    if (search->round == 0)
        refine(search->workers, mixture, 3, -INFINITY);
    survey(search, mixture);
    if (search_status(search) == CLONAL_OK)
        move_grow_mixture(&search->survey, search->workers, &rng, mixture);
    search->workers->expectation.pins_purity = false;
    search->surveyed = NULL;
    if (mixture->clusters > before + before / 16 && ++search->round < MOST_GROWTH_ROUNDS)
        return CLONAL_OK;
    mixture->score = -INFINITY;
    search->stage = SEARCH_GRAFT;
    search->round = 0;
    return search->rivals.count ? CLONAL_OK : learn_error_rates(search);
}

static double work_of(const struct search *search, const struct fit *fit)
{
    return (double)(search->evidence.fitted_sites * fit->clusters * fit->samples);
}

bool search_is_spent(const struct search *search)
{
    const double work = work_of(search, &search->rivals.kept[0]->fit) + 1;
    return (double)search->moves_made > clamp(WORK_BUDGET / work, LEAST_MOVES, MOST_MOVES_MADE);
}

struct batch {
    struct search *search;
    const struct fit *base;
    size_t count;
    struct move moves[MOST_BATCH];
};

static clonal_status make_move(void *context, size_t index, size_t worker)
{
    const struct batch *batch = context;
    struct search *search = batch->search;
    struct rng rng = move_rng(search, index);
    move_make(batch->moves[index], &search->survey, batch->base, &search->workers[worker], &rng,
              &search->results[index]);
    return CLONAL_OK;
}

/* Makes the next few moves of a fit's cycle, from the `first` on and stopping `left` short of the
 * whole. Gives the cycle's length. */
static clonal_status run_batch(struct batch *batch, size_t first, size_t done, size_t *cycle)
{
    struct search *search = batch->search;
    struct move moves[MOST_MOVES];
    survey(search, batch->base);
    clonal_status status = search_status(search);
    if (status != CLONAL_OK)
        return status;
    *cycle = moves_list(&search->survey, batch->base, search->stage == SEARCH_GRAFT, moves);
    const size_t size = work_of(search, batch->base) > HEAVY_WORK ? 2 : MOST_BATCH;
    for (batch->count = 0; batch->count < size && done + batch->count < *cycle; batch->count++)
        batch->moves[batch->count] = moves[(first + batch->count) % *cycle];
    status = parallel_for(search->worker_count, batch->count, make_move, batch);
    search->moves_made += batch->count;
    return status == CLONAL_OK ? search_status(search) : status;
}

static void restart_cycle(struct kept *kept, size_t next_move)
{
    if (kept) {
        kept->next_move = next_move;
        kept->failed_moves = 0;
        kept->exhausted = false;
    }
}

static clonal_status graft(struct search *search)
{
    struct batch batch = {search, &search->mixture, 0, {{0}}};
    size_t cycle;
    const clonal_status status = run_batch(&batch, search->round, search->round, &cycle);
    if (status != CLONAL_OK)
        return status;
    for (size_t i = 0; i < batch.count; i++)
        restart_cycle(rivals_offer(&search->rivals, &search->results[i]), 0);
    search->round += batch.count;
    if (search->round >= cycle && ++search->start < start_count(search))
        begin_start(search);
    else if (search->round >= cycle)
        search->stage = SEARCH_CLIMB;
    return CLONAL_OK;
}

/* The rank of the best fit like this one among the first `count`, or else `count`. */
static size_t first_alike(const struct rivals *rivals, size_t count, const struct fit *fit)
{
    size_t like = 0;
    while (like < count && !fits_are_alike(&rivals->kept[like]->fit, fit))
        like++;
    return like;
}

/* The best fit that leads those like it and has moves left, or NULL. */
static struct kept *next_climber(const struct rivals *rivals)
{
    for (size_t i = 0, leaders = 0; i < rivals->count && leaders < MOST_CLIMBERS; i++) {
        struct kept *kept = rivals->kept[i];
        const size_t like = first_alike(rivals, i, &kept->fit);
        leaders += like == i;
        if (like == i && !kept->exhausted &&
            kept->fit.score > rivals->kept[0]->fit.score - CLIMBING_MARGIN)
            return kept;
    }
    return NULL;
}

/* A result that gains next to nothing on a fit like it carries on that fit's cycle. */
static void keep_result(struct search *search, const struct fit *result, size_t next_move)
{
    const struct rivals *rivals = &search->rivals;
    const size_t like = first_alike(rivals, rivals->count, result);
    const struct kept *leader = like < rivals->count ? rivals->kept[like] : NULL;
    const bool gains =
        !leader || result->score > leader->fit.score + REAL_GAIN * score_noise(&search->evidence);
    const size_t failed = gains ? 0 : leader->failed_moves,
                 next = gains ? next_move : leader->next_move;
    const bool exhausted = !gains && leader->exhausted;
    struct kept *kept = rivals_offer(&search->rivals, result);
    if (!kept)
        return;
    kept->next_move = next;
    kept->failed_moves = failed;
    kept->exhausted = exhausted;
    search->surveyed = search->surveyed == &kept->fit ? NULL : search->surveyed;
}

/* Frees the best fit, and makes a move of each kind that what was given may have barred. */
static void price_constraints(struct search *search)
{
    static const enum move_kind KINDS[] = {MOVE_GRAFT, MOVE_SPLIT, MOVE_SEED};
    struct fit *freed = &search->mixture, *next = search->results;
    struct rng rng = move_rng(search, 0);
    fit_copy(freed, &search->rivals.kept[0]->fit);
    const double given = freed->score;
    for (size_t k = 1; k <= freed->clusters; k++)
        freed->cluster[k].label = UNKNOWN;
    search->workers->expectation.ignores_labels = true;
    for (size_t i = 0; i < COUNT_OF(KINDS); i++) {
        survey_take(&search->survey, search->workers, freed);
        if (search_status(search) != CLONAL_OK)
            break;
        move_make((struct move){KINDS[i], 0}, &search->survey, freed, search->workers, &rng, next);
        if (next->score > freed->score)
            fit_copy(freed, next);
    }
    search->workers->expectation.ignores_labels = false;
    search->surveyed = NULL;
    search->constraint_cost = freed->score - given;
}

static clonal_status finish(struct search *search)
{
    struct fit *best = &search->rivals.kept[0]->fit;
    struct rng rng = move_rng(search, 0);
    search->stage = SEARCH_DONE;
    search->surveyed = NULL;
    if (search->rivals.count && search->evidence.problem->label)
        price_constraints(search);
    /* Measured events tie a clone to its parent in ways that the centres do not show. */
    return search->rivals.count && best->clones > 2 && !evidence_is_measured(&search->evidence)
               ? take_consensus(search->workers, best, &rng)
               : CLONAL_OK;
}

static clonal_status climb(struct search *search)
{
    struct kept *kept = next_climber(&search->rivals);
    if (!kept || search_is_spent(search))
        return finish(search);
    struct batch batch = {search, &kept->fit, 0, {{0}}};
    size_t cycle;
    const clonal_status status = run_batch(&batch, kept->next_move, kept->failed_moves, &cycle);
    if (status != CLONAL_OK)
        return status;
    const size_t next_move = kept->next_move += batch.count;
    kept->failed_moves += batch.count;
    kept->exhausted = kept->failed_moves >= cycle;
    for (size_t i = 0; i < batch.count; i++)
        keep_result(search, &search->results[i], next_move);
    return CLONAL_OK;
}

clonal_status search_step(struct search *search)
{
    static clonal_status (*const STAGES[])(struct search *) = {measure, grow, graft, climb};
    clonal_status status = search->stage == SEARCH_DONE ? CLONAL_OK : STAGES[search->stage](search);
    if (status >= 0)
        status = search_status(search);
    return status == CLONAL_OK && search->stage != SEARCH_DONE ? CLONAL_CONTINUE : status;
}

clonal_status search_reach(struct search *search, enum search_stage stage)
{
    clonal_status status = CLONAL_OK;
    while (status >= 0 && search->stage < stage)
        status = search_step(search);
    return status < 0 ? status : CLONAL_OK;
}

clonal_status search_offer(struct search *search, const struct fit *fit)
{
    struct fit *result = search->results;
    fit_copy(result, fit);
    for (size_t k = FOUNDER + 1; k <= result->clones; k++)
        result->parent[k] = result->parent[k] ? result->parent[k] : FOUNDER;
    if (result->parent[FOUNDER] != 0)
        return CLONAL_OK;
    refine(search->workers, result, 4, -INFINITY);
    settle(search->workers, result, -INFINITY);
    if (given_is_obeyed(search->evidence.problem, result))
        keep_result(search, result, 0);
    search->stage = search->stage == SEARCH_DONE ? SEARCH_CLIMB : search->stage;
    return search_status(search);
}

double search_progress(const struct search *search)
{
    if (search->stage == SEARCH_MEASURE)
        return 0.2 - 0.2 / (1 + 0.2 * (double)search->measuring_steps);
    return search->stage == SEARCH_DONE ? 1 : 1 - 0.8 / (1 + 0.03 * (double)search->moves_made);
}

void search_transfer(struct search *search, struct archive *archive)
{
    size_t stage = search->stage, steps = search->measuring_steps;
    archive_size(archive, &stage, SEARCH_MEASURE, SEARCH_DONE);
    archive_size(archive, &steps, 0, UINT32_MAX);
    while (search->stage == SEARCH_MEASURE &&
           (stage != SEARCH_MEASURE || search->measuring_steps < steps))
        if (!archive_check(archive, measure(search)))
            return;
    if (stage == SEARCH_MEASURE)
        return;
    struct evidence *evidence = &search->evidence;
    search->stage = (enum search_stage)stage;
    for (size_t s = 0; s < evidence->samples; s++)
        archive_reals(archive, &evidence->reads.sample[s].error_rate, 1, 1e-8, 0.25);
    if (archive->loading)
        archive_check(archive, strays_tabulate(evidence->isa, &evidence->reads, evidence->strays));
    archive_size(archive, &search->start, 0, start_count(search) - (stage < SEARCH_CLIMB));
    archive_size(archive, &search->round, 0, MOST_MOVES);
    archive_size(archive, &search->moves_made, 0, UINT32_MAX);
    archive_reals(archive, &search->constraint_cost, 1, 0, INFINITY);
    fit_transfer(&search->mixture, archive);
    rivals_transfer(&search->rivals, archive);
}
