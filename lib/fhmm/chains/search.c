#include "fhmm/chains/search.h"

#include "fhmm/chains/seeds.h"

/* Nats for each weight: the log of its prior range over its usual error. */
static const double WEIGHT_PENALTY = 6;

/* Blocks times samples that one step takes through a pass of three chains, in about 30 ms. */
enum { STEP_WORK = 1600 };

/* The first iterations leave all but the three largest clones undrawn. */
enum { OPENING = 2 };

/* A heat is this many starts running for this many more iterations. With more than three clones
 * an iteration draws only some of them, so heats after the first are longer. */
struct heat {
    size_t starts, iterations;
};

enum { HEAT_COUNT = 4 };
static const struct heat HEATS[HEAT_COUNT] = {{SEARCH_MAX_STARTS, OPENING}, {8, 3}, {3, 5}, {1, 8}};
static const struct heat SCATTERED_HEATS[HEAT_COUNT] = {{8, 3}, {4, 2}, {2, 4}, {1, 8}};

/* The starts that run an iteration; 0 past the last. */
static size_t starts_at(const struct search *search, size_t iteration)
{
    const bool scattered = search->profile.blocks->scattered;
    const struct heat *heats = scattered ? SCATTERED_HEATS : HEATS;
    const size_t clones = search->race.clones;
    const size_t groups = scattered || clones < LATTICE_MAX_CHAINS ? 1 : clones - 2;
    for (size_t heat = 0, end = 0; heat < HEAT_COUNT; heat++) {
        end += heats[heat].iterations * (heat == 0 ? 1 : groups);
        if (iteration < end)
            return heats[heat].starts;
    }
    return 0;
}

/* The group slides from the largest clones to the smallest, and after that is drawn at random. */
static struct group group_at(const struct search *search)
{
    const size_t clones = search->race.clones, iteration = search->race.iteration;
    const size_t first = iteration < OPENING ? 1 : iteration - OPENING + 2;
    struct group group = group_from(first, clones);
    if (first + 2 <= clones || clones <= LATTICE_MAX_CHAINS)
        return group;
    struct rng rng = rng_seeded((uint64_t)search->profile.problem->settings->seed, iteration << 8);
    for (size_t clone = 1, taken = 0; taken < group.count; clone++)
        if (rng_below(&rng, clones + 1 - clone) < group.count - taken)
            group.clone[taken++] = clone;
    return group;
}

double search_score(const struct search *search, const struct blend *blend)
{
    return blend->log_likelihood -
           WEIGHT_PENALTY * (double)(blend->clones * search->profile.samples);
}

clonal_status search_evaluate(struct search *search, struct blend *blend)
{
    const struct pass pass = {.group = group_from(blend->clones, blend->clones)};
    if (search->profile.blocks->scattered)
        return scatter_evaluate(&search->profile, &search->cells, blend, NULL);
    return pass_run(&search->profile, &search->benches, &pass, blend, 1);
}

clonal_status search_sweep(struct search *search, struct pass pass, struct blend *blend)
{
    clonal_status status = CLONAL_OK;
    for (size_t first = 1; status == CLONAL_OK && first <= blend->clones;
         first += pass.group.count) {
        pass.group = group_from(first, blend->clones);
        status = pass_run(&search->profile, &search->benches, &pass, blend, 1);
        pass.stream++;
    }
    return status;
}

static clonal_status take_champion(struct search *search, size_t clones)
{
    if (!search->champions[clones].shares)
        search->champions[clones] = blend_take(&search->pool, &search->profile, clones);
    return pool_status(&search->pool);
}

clonal_status search_init(struct search *search, const struct problem *problem,
                          const struct blocks *blocks)
{
    const size_t given = (size_t)problem->settings->clones;
    const size_t allowed = (size_t)problem->settings->max_clones;
    if (given > BLEND_MAX_CLONES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "clones is %zu, but independent chains allow at most %d", given,
                           BLEND_MAX_CLONES);
    search->most = given ? given : allowed < BLEND_MAX_CLONES ? allowed : BLEND_MAX_CLONES;
    search->race.clones = search->fewest = given > 1 ? given - 1 : 1;
    search->best = given ? given : 1;
    clonal_status status = profile_init(&search->profile, &search->pool, problem, blocks);
    if (status == CLONAL_OK && blocks->scattered)
        status = cells_init(&search->cells, &search->pool, &search->profile);
    if (status == CLONAL_OK)
        status = take_champion(search, search->best);
    if (status != CLONAL_OK)
        return status;
    seeds_rough(&search->profile, search->best, &search->champions[search->best]);
    return search_evaluate(search, &search->champions[search->best]);
}

void search_release(struct search *search)
{
    benches_release(&search->benches);
    pool_release(&search->jumps.pool);
    pool_release(&search->race.pool);
    pool_release(&search->pool);
}

static clonal_status take_blends(struct search *search)
{
    struct race *race = &search->race;
    pool_release(&race->pool);
    for (size_t i = 0; i < race->alive; i++)
        race->blends[i] = blend_take(&race->pool, &search->profile, race->clones);
    return pool_status(&race->pool);
}

static clonal_status sow(struct search *search)
{
    struct race *race = &search->race;
    const struct blend *parent = &search->champions[race->clones - 1];
    race->alive = starts_at(search, 0);
    clonal_status status = take_blends(search);
    if (status == CLONAL_OK && !search->jumps.sizes)
        status = jumps_build(&search->jumps, &search->profile);
    if (status == CLONAL_OK)
        seeds_sow(&search->profile, &search->jumps, parent->clones ? parent : NULL, race->clones,
                  race->blends, race->alive);
    return status;
}

static clonal_status update_weights(void *context, size_t index, size_t worker)
{
    struct search *search = context;
    struct blend *blend = &search->race.blends[search->race.cursor + index];
    (void)worker;
    if (search->profile.blocks->scattered)
        return scatter_update(&search->profile, &search->cells, blend);
    weights_update(&search->profile, blend);
    return CLONAL_OK;
}

static size_t batch_size(const struct search *search)
{
    const struct profile *profile = &search->profile;
    const struct race *race = &search->race;
    const size_t rows = profile->blocks->scattered ? 2 * search->cells.count : profile->count;
    /* Below three chains, updating the weights is much of the work. */
    const size_t work = 1 + rows * profile->samples / (race->clones < LATTICE_MAX_CHAINS ? 6 : 1);
    const size_t batch = 1 + STEP_WORK / work, left = race->alive - race->cursor;
    return batch < left ? batch : left;
}

/* One iteration of stochastic EM for the next few blends. */
static clonal_status iterate(struct search *search)
{
    struct race *race = &search->race;
    const size_t count = batch_size(search);
    const struct pass pass = {.group = group_at(search),
                              .goal = PASS_DRAW,
                              .stream = (race->clones << 16 | race->iteration) * SEARCH_MAX_STARTS +
                                        race->cursor};
    clonal_status status = CLONAL_OK;
    if (!search->profile.blocks->scattered)
        status =
            pass_run(&search->profile, &search->benches, &pass, race->blends + race->cursor, count);
    if (status == CLONAL_OK)
        status = parallel_for((size_t)search->profile.problem->settings->threads, count,
                              update_weights, search);
    race->cursor += count;
    return status;
}

/* Moves the likeliest blends to the front, and drops the others. */
static void cull(struct race *race, size_t survivors)
{
    for (size_t i = 0; i < survivors; i++) {
        for (size_t j = i + 1; j < race->alive; j++) {
            if (race->blends[j].log_likelihood > race->blends[i].log_likelihood) {
                const struct blend kept = race->blends[i];
                race->blends[i] = race->blends[j];
                race->blends[j] = kept;
            }
        }
    }
    race->alive = survivors;
}

/* The search ends at the first count that fails to beat the best, or else at the last. */
static clonal_status crown(struct search *search)
{
    struct race *race = &search->race;
    struct blend *champion = &search->champions[race->clones];
    clonal_status status = take_champion(search, race->clones);
    if (status == CLONAL_OK)
        status = search_evaluate(search, &race->blends[0]);
    if (status != CLONAL_OK)
        return status;
    blend_copy(&search->profile, champion, &race->blends[0]);
    if (race->clones > search->best &&
        search_score(search, champion) > search_score(search, &search->champions[search->best]))
        search->best = race->clones;
    race->clones = race->clones > search->best ? search->most + 1 : race->clones + 1;
    race->alive = race->iteration = 0;
    return CLONAL_OK;
}

clonal_status search_step(struct search *search)
{
    struct race *race = &search->race;
    if (race->clones > search->most)
        return CLONAL_OK;
    const size_t starts = starts_at(search, race->iteration);
    const clonal_status status = race->alive == 0 ? sow(search)
                                 : starts == 0    ? crown(search)
                                                  : iterate(search);
    if (status != CLONAL_OK)
        return status;
    if (race->alive > 0 && race->cursor == race->alive) {
        const size_t survivors = starts_at(search, ++race->iteration);
        race->cursor = 0;
        if (survivors > 0 && survivors < race->alive)
            cull(race, survivors);
    }
    return race->clones > search->most ? CLONAL_OK : CLONAL_CONTINUE;
}

/* The last count is unknown until it is reached, so each is taken for half of what remains. */
double search_progress(const struct search *search)
{
    const struct race *race = &search->race;
    double done = (double)race->cursor, all = 0;
    if (race->clones > search->most)
        return 1;
    for (size_t i = 0; starts_at(search, i) > 0; i++) {
        all += (double)starts_at(search, i);
        done += i < race->iteration ? (double)starts_at(search, i) : 0;
    }
    const double ahead = exp2(-(double)(race->clones - search->fewest));
    return 1 - ahead + ahead * (race->clones == search->most ? 1 : 0.5) * done / (all + 1);
}

static void transfer_race(struct search *search, struct archive *archive)
{
    struct race *race = &search->race;
    archive_size(archive, &race->clones, search->fewest, search->most + 1);
    archive_size(archive, &race->alive, 0, race->clones > search->most ? 0 : SEARCH_MAX_STARTS);
    archive_size(archive, &race->iteration, 0, race->alive ? UINT16_MAX : 0);
    archive_size(archive, &race->cursor, 0, race->alive ? race->alive - 1 : 0);
    if (archive->loading && !archive_check(archive, take_blends(search)))
        return;
    for (size_t i = 0; i < race->alive; i++)
        blend_transfer(&search->profile, &race->blends[i], race->clones, archive);
}

void search_transfer(struct search *search, struct archive *archive)
{
    transfer_race(search, archive);
    archive_size(archive, &search->best, search->fewest, search->most);
    archive_size(archive, &search->sweeps, 0, UINT32_MAX);
    for (size_t clones = search->fewest; clones <= search->most; clones++) {
        bool crowned = search->champions[clones].clones > 0;
        archive_flag(archive, &crowned);
        if (archive_require(archive, crowned || clones != search->best) && crowned &&
            archive_check(archive, take_champion(search, clones)))
            blend_transfer(&search->profile, &search->champions[clones], clones, archive);
    }
}
