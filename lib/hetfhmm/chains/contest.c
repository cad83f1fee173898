#include "hetfhmm/chains/contest.h"

#include "hetfhmm/chains/seeds.h"

/* Nats for each weight: the log of its prior range over its usual error. */
static const double WEIGHT_PENALTY = 6;

/* Noise above these hints at a wrong mode, and at a missing clone large enough to find. */
static const double FLAWED_NOISE = 0.003, MISSING_NOISE = 0.02;

/* A race that gains this many nats has found a new mode, whose variants are worth a rematch. */
static const double TELLING_GAIN = 3;
enum { MOST_REMATCHES = 5 };

/* Segments times samples that one step takes through a pass of three chains, in about 30 ms. */
enum { STEP_WORK = 1600 };

/* The first iterations leave all but the three largest clones undrawn. */
enum { OPENING = 2 };

/* A heat is this many starts running for this many more iterations. With more than three clones
 * an iteration draws only some of them, so heats after the first are longer. */
struct heat {
    size_t starts, iterations;
};

enum { HEAT_COUNT = 4 };
static const struct heat HEATS[HEAT_COUNT] = {
    {CONTEST_MAX_STARTS, OPENING}, {8, 3}, {3, 5}, {1, 8}};
static const struct heat SCATTERED_HEATS[HEAT_COUNT] = {{8, 3}, {4, 2}, {2, 4}, {1, 8}};

/* The starts that run an iteration; 0 past the last. */
static size_t starts_at(const struct contest *contest, size_t iteration)
{
    const bool scattered = contest->profile.segmentation->scattered;
    const struct heat *heats = scattered ? SCATTERED_HEATS : HEATS;
    const size_t clones = contest->race.clones;
    const size_t groups = scattered || clones < LATTICE_MAX_CHAINS ? 1 : clones - 2;
    for (size_t heat = 0, end = 0; heat < HEAT_COUNT; heat++) {
        end += heats[heat].iterations * (heat == 0 ? 1 : groups);
        if (iteration < end)
            return heats[heat].starts;
    }
    return 0;
}

/* The group slides from the largest clones to the smallest, and after that is drawn at random. */
static struct chain_group group_at(const struct contest *contest)
{
    const size_t clones = contest->race.clones, iteration = contest->race.iteration;
    const size_t first = iteration < OPENING ? 1 : iteration - OPENING + 2;
    struct chain_group group = group_from(first, clones);
    if (first + 2 <= clones || clones <= LATTICE_MAX_CHAINS)
        return group;
    struct rng rng = rng_seeded((uint64_t)contest->profile.problem->settings->seed, iteration << 8);
    for (size_t clone = 1, taken = 0; taken < group.count; clone++)
        if (rng_below(&rng, clones + 1 - clone) < group.count - taken)
            group.clone[taken++] = clone;
    return group;
}

double contest_score(const struct contest *contest, const struct blend *blend)
{
    return blend->log_likelihood -
           WEIGHT_PENALTY * (double)(blend->clones * contest->profile.samples);
}

clonal_status contest_evaluate(struct contest *contest, struct blend *blend)
{
    const struct chain_pass pass = {.group = group_from(blend->clones, blend->clones)};
    if (contest->profile.segmentation->scattered)
        return scatter_evaluate(&contest->profile, &contest->cells, blend, NULL);
    return pass_run(&contest->profile, &contest->benches, &pass, blend, 1);
}

clonal_status contest_sweep(struct contest *contest, struct chain_pass pass, struct blend *blend)
{
    clonal_status status = CLONAL_OK;
    for (size_t first = 1; status == CLONAL_OK && first <= blend->clones;
         first += pass.group.count) {
        pass.group = group_from(first, blend->clones);
        status = pass_run(&contest->profile, &contest->benches, &pass, blend, 1);
        pass.stream++;
    }
    return status;
}

static clonal_status take_champion(struct contest *contest, size_t clones)
{
    if (!contest->champions[clones].shares)
        contest->champions[clones] = blend_take(&contest->pool, &contest->profile, clones);
    return pool_status(&contest->pool);
}

clonal_status contest_init(struct contest *contest, const struct problem *problem,
                           const struct segmentation *segmentation)
{
    const size_t given = (size_t)problem->settings->clones;
    const size_t allowed = (size_t)problem->settings->max_clones;
    if (given > BLEND_MAX_CLONES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "clones is %zu, but independent chains allow at most %d", given,
                           BLEND_MAX_CLONES);
    contest->most = given ? given : allowed < BLEND_MAX_CLONES ? allowed : BLEND_MAX_CLONES;
    contest->race.clones = contest->fewest = given > 1 ? given - 1 : 1;
    contest->best = given ? given : 1;
    clonal_status status = profile_init(&contest->profile, &contest->pool, problem, segmentation);
    if (status == CLONAL_OK)
        status = jumps_build(&contest->jumps, &contest->pool, &contest->profile);
    if (status == CLONAL_OK && segmentation->scattered)
        status = cells_init(&contest->cells, &contest->pool, &contest->profile);
    if (status == CLONAL_OK)
        status = take_champion(contest, contest->best);
    if (status != CLONAL_OK)
        return status;
    seeds_rough(&contest->profile, &contest->champions[contest->best]);
    return contest_evaluate(contest, &contest->champions[contest->best]);
}

/* An unfinished contest goes on with starts that vary the adopted fit. */
clonal_status contest_adopt(struct contest *contest, const struct best_fit *fit,
                            const double *scale, bool finished)
{
    const size_t nodes = fit->clones + 1;
    if (fit->clones > contest->most)
        return error_raise(CLONAL_ERROR_INPUT, "independent chains do not try %zu clones",
                           fit->clones);
    contest->champions[contest->best] = (struct blend){0};
    contest->best = fit->clones;
    contest->race.clones = finished ? contest->most + 1 : fit->clones;
    contest->race.rematch =
        !finished && fit->clones > 1 && !contest->profile.segmentation->scattered;
    if (take_champion(contest, fit->clones) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    struct blend *best = &contest->champions[fit->clones];
    seeds_rough(&contest->profile, best);
    for (size_t i = 0; i < contest->profile.samples * nodes; i++) {
        const double weight = fit->phi[i] * (scale ? scale[i / nodes] : 1);
        if (!isnan(weight))
            best->shares[i / nodes].weight[i % nodes] = clamp(weight, LEAST_WEIGHT, MOST_WEIGHT);
    }
    const clonal_status status =
        contest_sweep(contest, (struct chain_pass){.goal = PASS_DRAW}, best);
    return status == CLONAL_OK ? contest_evaluate(contest, best) : status;
}

void contest_release(struct contest *contest)
{
    benches_release(&contest->benches);
    pool_release(&contest->race.pool);
    pool_release(&contest->pool);
}

static clonal_status take_blends(struct contest *contest)
{
    struct race *race = &contest->race;
    pool_release(&race->pool);
    for (size_t i = 0; i < race->alive; i++)
        race->blends[i] = blend_take(&race->pool, &contest->profile, race->clones);
    return pool_status(&race->pool);
}

static clonal_status sow(struct contest *contest)
{
    struct race *race = &contest->race;
    const struct blend *parent = &contest->champions[race->clones - 1];
    race->alive = starts_at(contest, 0);
    const clonal_status status = take_blends(contest);
    struct rng rng = rng_seeded((uint64_t)contest->profile.problem->settings->seed,
                                race->clones + (BLEND_MAX_CLONES + 1) * race->rematch);
    if (status == CLONAL_OK && race->rematch % 2 == 1)
        seeds_vary(&contest->profile, &contest->champions[race->clones], &rng, race->blends,
                   race->alive);
    else if (status == CLONAL_OK)
        seeds_sow(&contest->profile, &contest->jumps, parent->clones ? parent : NULL, &rng,
                  race->blends, race->alive);
    return status;
}

static clonal_status update_weights(void *context, size_t index, size_t worker)
{
    struct contest *contest = context;
    struct blend *blend = &contest->race.blends[contest->race.cursor + index];
    (void)worker;
    if (contest->profile.segmentation->scattered)
        return scatter_update(&contest->profile, &contest->cells, blend);
    weights_update(&contest->profile, blend);
    return CLONAL_OK;
}

static size_t batch_size(const struct contest *contest)
{
    const struct chain_profile *profile = &contest->profile;
    const struct race *race = &contest->race;
    const size_t rows =
        profile->segmentation->scattered ? 2 * contest->cells.count : profile->count;
    /* Below three chains, updating the weights is much of the work. */
    const size_t work = 1 + rows * profile->samples / (race->clones < LATTICE_MAX_CHAINS ? 6 : 1);
    const size_t batch = 1 + STEP_WORK / work, left = race->alive - race->cursor;
    return batch < left ? batch : left;
}

/* One iteration of stochastic EM for the next few blends. */
static clonal_status iterate(struct contest *contest)
{
    struct race *race = &contest->race;
    const size_t count = batch_size(contest);
    const uint64_t round = race->rematch << 22 | race->clones << 16 | race->iteration;
    const struct chain_pass pass = {.group = group_at(contest),
                                    .goal = PASS_DRAW,
                                    .stream = round * CONTEST_MAX_STARTS + race->cursor};
    clonal_status status = CLONAL_OK;
    if (!contest->profile.segmentation->scattered)
        status = pass_run(&contest->profile, &contest->benches, &pass, race->blends + race->cursor,
                          count);
    if (status == CLONAL_OK)
        status = parallel_for((size_t)contest->profile.problem->settings->threads, count,
                              update_weights, contest);
    race->cursor += count;
    return status;
}

/* Moves the likeliest blends to the front, and drops the others. */
static void cull(struct contest *contest, size_t survivors)
{
    struct race *race = &contest->race;
    for (size_t i = 0; i < survivors; i++) {
        for (size_t j = i + 1; j < race->alive; j++) {
            if (race->blends[j].log_likelihood > race->blends[i].log_likelihood) {
                const struct blend kept = race->blends[i];
                race->blends[i] = race->blends[j];
                race->blends[j] = kept;
            }
        }
    }
    if (survivors == 1 && race->clones > LATTICE_MAX_CHAINS)
        blend_compare(&contest->profile, race->blends, race->alive);
    race->alive = survivors;
}

/* A champion's greatest, over the samples. */
static double noise_of(const struct contest *contest, size_t clones)
{
    double noise = 0;
    for (size_t s = 0; !contest->profile.segmentation->scattered && s < contest->profile.samples;
         s++)
        noise = greater(contest->champions[clones].shares[s].noise, noise);
    return noise;
}

/* A count too low may fit no better than one lower still, so the contest looks further ahead while
 * that is cheap, or while the best fit leaves much unexplained. */
static size_t last_count(const struct contest *contest)
{
    const bool cheap = contest->best + 2 <= LATTICE_MAX_CHAINS;
    return contest->best + 1 + (cheap || noise_of(contest, contest->best) > MISSING_NOISE);
}

/* With many clones a race's outcome varies more by chance than by its starts. Without jumps the
 * starts are blind, so even a count that has lost may have missed its mode. */
static bool deserves_rematch(const struct contest *contest, double gain)
{
    const size_t clones = contest->race.clones;
    const bool flawed = clones <= LATTICE_MAX_CHAINS && noise_of(contest, clones) > FLAWED_NOISE;
    if (clones == 1 || contest->race.rematch == MOST_REMATCHES ||
        contest->profile.segmentation->scattered)
        return false;
    if (clones != contest->best)
        return flawed && contest->jumps.count == 0;
    return (gain > TELLING_GAIN && clones <= LATTICE_MAX_CHAINS + 1) || flawed;
}

static clonal_status crown(struct contest *contest)
{
    struct race *race = &contest->race;
    struct blend *champion = &contest->champions[race->clones];
    blend_sort(&contest->profile, &race->blends[0]);
    clonal_status status = take_champion(contest, race->clones);
    if (status == CLONAL_OK)
        status = contest_evaluate(contest, &race->blends[0]);
    if (status != CLONAL_OK)
        return status;
    const double gain =
        race->rematch > 0 ? race->blends[0].log_likelihood - champion->log_likelihood : INFINITY;
    if (gain > 0)
        blend_copy(&contest->profile, champion, &race->blends[0]);
    if (race->clones > contest->best &&
        contest_score(contest, champion) >
            contest_score(contest, &contest->champions[contest->best]))
        contest->best = race->clones;
    const bool again = deserves_rematch(contest, gain);
    race->rematch = again ? race->rematch + 1 : 0;
    if (!again)
        race->clones = race->clones < last_count(contest) ? race->clones + 1 : contest->most + 1;
    race->alive = race->iteration = race->cursor = 0;
    return CLONAL_OK;
}

clonal_status contest_step(struct contest *contest)
{
    struct race *race = &contest->race;
    if (race->clones > contest->most)
        return CLONAL_OK;
    const size_t starts = starts_at(contest, race->iteration);
    const clonal_status status = race->alive == 0 ? sow(contest)
                                 : starts == 0    ? crown(contest)
                                                  : iterate(contest);
    if (status != CLONAL_OK)
        return status;
    if (race->alive > 0 && race->cursor == race->alive) {
        const size_t survivors = starts_at(contest, ++race->iteration);
        race->cursor = 0;
        if (survivors > 0 && survivors < race->alive)
            cull(contest, survivors);
    }
    return race->clones > contest->most ? CLONAL_OK : CLONAL_CONTINUE;
}

/* Neither the last count nor its last race is known before it is reached, so each is taken for
 * half of what remains. */
double contest_progress(const struct contest *contest)
{
    const struct race *race = &contest->race;
    double done = (double)race->cursor, all = 0;
    if (race->clones > contest->most)
        return 1;
    for (size_t i = 0; starts_at(contest, i) > 0; i++) {
        all += (double)starts_at(contest, i);
        done += i < race->iteration ? (double)starts_at(contest, i) : 0;
    }
    const double ahead = exp2(-(double)(race->clones - contest->fewest));
    const double of_count = 1 - exp2(-(double)race->rematch) * (1 - 0.5 * done / all);
    return 1 - ahead + ahead * (race->clones == contest->most ? 1 : 0.5) * of_count;
}

static void transfer_race(struct contest *contest, struct archive *archive)
{
    struct race *race = &contest->race;
    archive_size(archive, &race->clones, contest->fewest, contest->most + 1);
    archive_size(archive, &race->rematch, 0, MOST_REMATCHES);
    archive_size(archive, &race->alive, 0, race->clones > contest->most ? 0 : CONTEST_MAX_STARTS);
    archive_size(archive, &race->iteration, 0, race->alive ? UINT16_MAX : 0);
    archive_size(archive, &race->cursor, 0, race->alive ? race->alive - 1 : 0);
    if (archive->loading && !archive_check(archive, take_blends(contest)))
        return;
    for (size_t i = 0; i < race->alive; i++)
        blend_transfer(&contest->profile, &race->blends[i], archive);
}

void contest_transfer(struct contest *contest, struct archive *archive)
{
    transfer_race(contest, archive);
    archive_size(archive, &contest->best, contest->fewest, contest->most);
    archive_size(archive, &contest->sweeps, 0, UINT32_MAX);
    for (size_t clones = contest->fewest; clones <= contest->most; clones++) {
        bool crowned = contest->champions[clones].clones > 0;
        const bool needed = clones == contest->best ||
                            (clones == contest->race.clones && contest->race.rematch > 0);
        archive_flag(archive, &crowned);
        if (archive_require(archive, crowned || !needed) && crowned &&
            archive_check(archive, take_champion(contest, clones)))
            blend_transfer(&contest->profile, &contest->champions[clones], archive);
    }
}
