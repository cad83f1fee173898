#include "clones/search.h"

#include "clones/constants.h"
#include "clones/given.h"
#include "clones/maximise.h"

enum { MOST_GROWTH_ROUNDS = 12, JOINT_STARTS = 4, MOST_ATTEMPT_STEPS = 1000 };

/* Past a few clusters, a mixture grows while each new one gains so many nats, and one a sample. */
enum { FEW_CLUSTERS = 8, LEAST_GROWTH = 4 };

/* The least gain for which a move is tried again, as a multiple of the score's noise. */
static const double REAL_GAIN = 4;

/* A step is as many steps of EM as take so many multiplications, up to a most. */
static const double STEP_WORK = 3e6, MOST_EM_STEPS = 12;

/* The search ends after so many multiplications for each E-step of a move, or so many moves. */
static const double WORK_BUDGET = 2e8, LEAST_MOVES = 40, MOST_MOVES_MADE = 600;

clonal_status search_init(struct search *search, const struct problem *problem)
{
    const size_t samples = problem->tumour->sample_count;
    fit_init(&search->attempt.fit, samples, &search->pool);
    fit_init(&search->mixture, samples, &search->pool);
    rivals_init(&search->rivals, samples, &search->pool);
    return search->pool.failed ? CLONAL_ERROR_MEMORY : evidence_init(&search->evidence, problem);
}

void search_release(struct search *search)
{
    expectation_release(&search->worker.expectation);
    evidence_release(&search->evidence);
    pool_release(&search->pool);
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

static void enter(struct search *search, enum search_stage stage)
{
    search->stage = stage;
    search->round = 0;
    search->surveyed = NULL;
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
    mixture->loose_share = search->evidence.fitted_sites ? LOOSE_SHARE : 0;
    enter(search, SEARCH_GROW);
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
    if (status != CLONAL_OK)
        return status;
    survey_init(&search->survey, evidence, &search->pool);
    if ((status = pool_status(&search->pool)) == CLONAL_OK &&
        (status = worker_init(&search->worker, evidence)) == CLONAL_OK)
        begin_start(search);
    return status;
}

static const struct survey *survey(struct search *search, const struct fit *fit)
{
    if (search->surveyed != fit)
        survey_take(&search->survey, &search->worker, fit);
    search->surveyed = fit;
    return &search->survey;
}

static bool has_failed(const struct search *search)
{
    return search->worker.expectation.status != CLONAL_OK;
}

static double work_of(const struct search *search, const struct fit *fit)
{
    return (double)(search->evidence.fitted_sites * fit->clusters * fit->samples + 1);
}

/* Begins a move, or takes the next steps of the one that was begun. Returns whether it has ended.
 */
static bool pursue(struct search *search, struct move move, const struct fit *base, double rival)
{
    struct attempt *attempt = &search->attempt;
    const double steps = clamp(STEP_WORK / work_of(search, base), 1, MOST_EM_STEPS);
    bool more = true;
    size_t step = 0;
    if (search->attempt_steps++ == 0) {
        const uint64_t seed = (uint64_t)search->evidence.problem->settings->seed;
        *attempt = (struct attempt){move,
                                    survey(search, base),
                                    base,
                                    &search->worker,
                                    rng_seeded(seed, search->moves_made),
                                    rival,
                                    attempt->fit,
                                    0};
        more = !has_failed(search) && attempt_begin(attempt);
        step++;
    }
    for (; more && (double)step < steps; step++)
        more = attempt_step(attempt);
    if (more || has_failed(search))
        return false;
    search->attempt_steps = 0;
    search->moves_made++;
    if (!search->worker.expectation.ignores_labels && move.kind != MOVE_GROW &&
        !given_is_obeyed(search->evidence.problem, &attempt->fit))
        attempt->fit.score = -INFINITY;
    return true;
}

/* Once, before any fit is scored, from the clusters that seem absent from each sample. */
static clonal_status learn_error_rates(struct search *search)
{
    struct evidence *evidence = &search->evidence;
    struct expectation *expectation = &search->worker.expectation;
    if (evidence->reads.called_apart || !evidence->fitted_sites)
        return CLONAL_OK;
    expect(expectation, &search->mixture, (struct expect_options){.relist = true});
    for (size_t s = 0; s < evidence->samples; s++) {
        double alt[TREE_MAX_NODES] = {0}, depth[TREE_MAX_NODES] = {0};
        for (size_t run = 0; run < expectation->runs; run++)
            statistics_by_cluster(&expectation->statistics[run], evidence->samples, s, alt, depth);
        struct sample_reads *sample = &evidence->reads.sample[s];
        sample->error_rate =
            reads_fit_error_rate(sample, search->mixture.clusters, alt + 1, depth + 1);
    }
    return evidence_tabulate(evidence, true);
}

static clonal_status grow(struct search *search)
{
    struct fit *mixture = &search->mixture;
    const size_t before = mixture->clusters;
    /* Until the mutations have their clusters, they would drag the founder from a measured purity.
     */
    search->worker.expectation.pins_purity = search->starts && starts_show_purity(search->starts);
    if (!pursue(search, (struct move){MOVE_GROW, search->round}, mixture, -INFINITY))
        return CLONAL_OK;
    search->worker.expectation.pins_purity = false;
    search->surveyed = NULL;
    const double gain = search->attempt.fit.log_likelihood - mixture->log_likelihood;
    fit_copy(mixture, &search->attempt.fit);
    const bool grew =
        search->round == 0 ||
        (mixture->clusters > before + before / 16 &&
         (before < FEW_CLUSTERS ||
          gain > (double)((mixture->clusters - before) * (LEAST_GROWTH + mixture->samples))));
    if (grew && search->round++ < MOST_GROWTH_ROUNDS)
        return CLONAL_OK;
    mixture->score = -INFINITY;
    mixture->loose_share = mixture->loose_share > LOOSE_SHARE / 2 ? mixture->loose_share : 0;
    enter(search, SEARCH_GRAFT);
    return search->rivals.count ? CLONAL_OK : learn_error_rates(search);
}

bool search_is_spent(const struct search *search)
{
    const double work = work_of(search, &search->rivals.kept[0]->fit);
    return (double)search->moves_made > clamp(WORK_BUDGET / work, LEAST_MOVES, MOST_MOVES_MADE);
}

static double least_gain(const struct search *search)
{
    return REAL_GAIN * score_noise(&search->evidence);
}

static void keep_result(struct search *search)
{
    const struct kept *kept =
        rivals_succeed(&search->rivals, &search->attempt.fit, least_gain(search));
    search->surveyed = kept && search->surveyed == &kept->fit ? NULL : search->surveyed;
}

static clonal_status graft(struct search *search)
{
    const struct rivals *rivals = &search->rivals;
    struct move moves[MOST_MOVES];
    const struct survey *surveyed = survey(search, &search->mixture);
    if (has_failed(search))
        return CLONAL_OK;
    const size_t count = moves_list(surveyed, &search->mixture, true, moves);
    const double rival =
        rivals->count && !search->starts
            ? hopeless_below(&rivals->kept[0]->fit, surveyed->centres.overlap_penalty)
            : -INFINITY;
    if (!pursue(search, moves[search->round % count], &search->mixture, rival))
        return CLONAL_OK;
    keep_result(search);
    if (++search->round >= count && ++search->start < start_count(search))
        begin_start(search);
    else if (search->round >= count)
        enter(search, SEARCH_CLIMB);
    return CLONAL_OK;
}

/* Seeds fall anywhere, so their failure says little of the next. */
static void note_outcome(struct search *search, struct kept *kept, struct move move, double rival)
{
    const double score = search->attempt.fit.score, base = kept->fit.score;
    const double shortfall =
        move.kind == MOVE_SEED ? 0 : lesser(base - score, kept->fit.log_likelihood - rival);
    kept->agenda.due[move.kind][move.rank] =
        greater(base, score) + greater(shortfall, least_gain(search));
    kept->agenda.next_move++;
}

static clonal_status climb(struct search *search)
{
    struct kept *kept = rivals_next_climber(&search->rivals);
    struct move move;
    if (!kept || search_is_spent(search)) {
        enter(search, SEARCH_PRICE);
        return CLONAL_OK;
    }
    const struct survey *surveyed = survey(search, &kept->fit);
    if (has_failed(search) || !agenda_next(&kept->agenda, surveyed, &kept->fit, &move))
        return CLONAL_OK;
    const double rival = hopeless_below(&kept->fit, surveyed->centres.overlap_penalty);
    if (pursue(search, move, &kept->fit, rival)) {
        note_outcome(search, kept, move, rival);
        keep_result(search);
    }
    return CLONAL_OK;
}

/* Frees the best fit, and makes a move of each kind that what was given may have barred. */
static clonal_status price_constraints(struct search *search)
{
    static const enum move_kind KINDS[] = {MOVE_GRAFT, MOVE_SPLIT, MOVE_SEED};
    struct fit *freed = &search->mixture;
    const struct fit *best = &search->rivals.kept[0]->fit, *result = &search->attempt.fit;
    if (!search->rivals.count || !search->evidence.problem->label ||
        search->round >= COUNT_OF(KINDS)) {
        search->worker.expectation.ignores_labels = false;
        enter(search, SEARCH_AGREE);
        return CLONAL_OK;
    }
    if (search->round == 0 && search->attempt_steps == 0)
        fit_copy(freed, best);
    for (size_t k = 1; k <= freed->clusters; k++)
        freed->cluster[k].label = UNKNOWN;
    search->worker.expectation.ignores_labels = true;
    if (!pursue(search, (struct move){KINDS[search->round], 0}, freed, hopeless_below(freed, 0)))
        return CLONAL_OK;
    if (result->score > freed->score) {
        fit_copy(freed, result);
        search->surveyed = NULL;
    }
    search->constraint_cost = freed->score - best->score;
    search->round++;
    return CLONAL_OK;
}

/* Measured events tie a clone to its parent in ways that the centres do not show. */
static clonal_status agree(struct search *search)
{
    struct fit *best = &search->rivals.kept[0]->fit, *result = &search->attempt.fit;
    if (search->rivals.count && best->clones > 2 && !evidence_is_measured(&search->evidence)) {
        if (!pursue(search, (struct move){MOVE_CONSENSUS, 0}, best, -INFINITY))
            return CLONAL_OK;
        if (isfinite(result->score)) {
            result->score = best->score;
            fit_copy(best, result);
        }
    }
    enter(search, SEARCH_DONE);
    return CLONAL_OK;
}

clonal_status search_step(struct search *search)
{
    static clonal_status (*const STAGES[])(struct search *) = {
        measure, grow, graft, climb, price_constraints, agree};
    clonal_status status = search->stage == SEARCH_DONE ? CLONAL_OK : STAGES[search->stage](search);
    if (status >= 0 && has_failed(search))
        status = error_raise(CLONAL_ERROR_MEMORY, "out of memory");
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
    struct fit *offered = &search->mixture;
    if (fit->parent[FOUNDER] != 0)
        return CLONAL_OK;
    fit_copy(offered, fit);
    for (size_t k = FOUNDER + 1; k <= offered->clones; k++)
        offered->parent[k] = offered->parent[k] ? offered->parent[k] : FOUNDER;
    search->attempt_steps = 0;
    search->worker.expectation.ignores_labels = false;
    enter(search, SEARCH_CLIMB);
    while (!pursue(search, (struct move){MOVE_SETTLE, 0}, offered, -INFINITY))
        if (has_failed(search))
            return error_raise(CLONAL_ERROR_MEMORY, "out of memory");
    keep_result(search);
    return CLONAL_OK;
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
        archive_check(archive, evidence_tabulate(evidence, true));
    archive_size(archive, &search->start, 0, start_count(search) - (stage < SEARCH_CLIMB));
    archive_size(archive, &search->round, 0, MOST_MOVES);
    archive_size(archive, &search->moves_made, 0, UINT32_MAX);
    archive_reals(archive, &search->constraint_cost, 1, 0, INFINITY);
    fit_transfer(&search->mixture, archive);
    rivals_transfer(&search->rivals, archive);
    /* A move that was under way is made again, as far as it had come. */
    steps = search->attempt_steps;
    archive_size(archive, &steps, 0, MOST_ATTEMPT_STEPS);
    search->surveyed = archive->loading ? NULL : search->surveyed;
    for (size_t step = 0; archive->loading && step < steps && archive_check(archive, CLONAL_OK);
         step++)
        archive_check(archive, search_step(search));
}
