#include "hetfhmm/chains/multistart.h"

#include "hetfhmm/chains/starts.h"

/* A run that gains this many nats has found a new mode, whose variants are worth a repeat. */
static const double TELLING_GAIN = 3;
enum { MOST_REPEATS = 5 };

/* Segments times samples that one step takes through a pass of three chains, in about 30 ms. */
enum { STEP_WORK = 1600 };

/* The first iterations leave all but the three largest clones undrawn. */
enum { OPENING = 2 };

/* A round is this many starts running for this many more iterations. With more than three clones
 * an iteration draws only some of them, so rounds after the first are longer. */
struct halving_round {
    size_t starts, iterations;
};

enum { ROUND_COUNT = 4 };
static const struct halving_round ROUNDS[ROUND_COUNT] = {
    {CHAINS_MOST_STARTS, OPENING}, {8, 3}, {3, 5}, {1, 8}};
static const struct halving_round UNLINKED_ROUNDS[ROUND_COUNT] = {{8, 3}, {4, 2}, {2, 4}, {1, 8}};

/* The starts that run an iteration; 0 past the last. */
static size_t starts_at(const struct multistart *search, size_t iteration)
{
    const bool unlinked = search->data.unlinked;
    const struct halving_round *rounds = unlinked ? UNLINKED_ROUNDS : ROUNDS;
    const size_t clones = search->run.clones;
    const size_t groups = unlinked || clones < LATTICE_MAX_CHAINS ? 1 : clones - 2;
    for (size_t round = 0, end = 0; round < ROUND_COUNT; round++) {
        end += rounds[round].iterations * (round == 0 ? 1 : groups);
        if (iteration < end)
            return rounds[round].starts;
    }
    return 0;
}

/* The group slides from the largest clones to the smallest, and after that is drawn at random. */
static struct chain_group group_at(const struct multistart *search)
{
    const size_t clones = search->run.clones, iteration = search->run.iteration;
    const size_t first = iteration < OPENING ? 1 : iteration - OPENING + 2;
    struct chain_group group = group_from(first, clones);
    if (first + 2 <= clones || clones <= LATTICE_MAX_CHAINS)
        return group;
    struct rng rng = rng_seeded((uint64_t)search->data.problem->settings->seed, iteration << 8);
    for (size_t clone = 1, taken = 0; taken < group.count; clone++)
        if (rng_below(&rng, clones + 1 - clone) < group.count - taken)
            group.clone[taken++] = clone;
    return group;
}

double multistart_score(const struct multistart *search, const struct chain_fit *fit)
{
    return fit->log_likelihood - WEIGHT_PENALTY * (double)(fit->clones * search->data.samples);
}

clonal_status multistart_evaluate(struct multistart *search, struct chain_fit *fit)
{
    const struct chain_pass pass = {.group = group_from(fit->clones, fit->clones)};
    if (search->data.unlinked)
        return unlinked_evaluate(&search->data, &search->bins, fit, NULL);
    return pass_run(&search->data, &search->workspaces, &pass, fit, 1);
}

clonal_status multistart_sweep(struct multistart *search, struct chain_pass pass,
                               struct chain_fit *fit)
{
    clonal_status status = CLONAL_OK;
    for (size_t first = 1; status == CLONAL_OK && first <= fit->clones; first += pass.group.count) {
        pass.group = group_from(first, fit->clones);
        status = pass_run(&search->data, &search->workspaces, &pass, fit, 1);
        pass.stream++;
    }
    return status;
}

static clonal_status take_best(struct multistart *search, size_t clones)
{
    if (!search->best[clones].shares)
        search->best[clones] = chain_fit_take(&search->pool, &search->data, clones);
    return pool_status(&search->pool);
}

/* Replaces the chosen fit with a rough one of this many clones. */
static clonal_status start_roughly(struct multistart *search, size_t clones)
{
    search->best[search->chosen] = (struct chain_fit){0};
    search->chosen = clones;
    const clonal_status status = take_best(search, clones);
    if (status == CLONAL_OK)
        chain_starts_rough(&search->data, &search->best[clones]);
    return status;
}

clonal_status multistart_init(struct multistart *search, const struct problem *problem)
{
    const size_t given = (size_t)problem->settings->clones;
    const size_t allowed = (size_t)problem->settings->max_clones;
    if (given > CHAINS_MAX_CLONES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "clones is %zu, but independent chains allow at most %d", given,
                           CHAINS_MAX_CLONES);
    search->most = given ? given : allowed < CHAINS_MAX_CLONES ? allowed : CHAINS_MAX_CLONES;
    search->run.clones = search->fewest = given > 1 ? given - 1 : 1;
    search->chosen = given ? given : 1;
    const clonal_status status = chain_data_init(&search->data, problem);
    return status == CLONAL_OK ? start_roughly(search, search->chosen) : status;
}

clonal_status multistart_measure(struct multistart *search)
{
    clonal_status status = chain_data_step(&search->data);
    if (status == CLONAL_OK)
        status = jumps_build(&search->jumps, &search->pool, &search->data);
    if (status == CLONAL_OK && search->data.unlinked)
        status = bins_init(&search->bins, &search->pool, &search->data);
    if (status == CLONAL_OK)
        status = start_roughly(search, search->chosen);
    return status == CLONAL_OK ? multistart_evaluate(search, &search->best[search->chosen])
                               : status;
}

/* An unfinished search goes on with starts that vary the adopted fit. */
clonal_status multistart_adopt(struct multistart *search, const struct best_fit *fit,
                               const double *scale, bool finished)
{
    const size_t nodes = fit->clones + 1;
    if (fit->clones > search->most)
        return error_raise(CLONAL_ERROR_INPUT, "independent chains do not try %zu clones",
                           fit->clones);
    search->run.clones = finished ? search->most + 1 : fit->clones;
    search->run.repeat = !finished && fit->clones > 1 && !search->data.unlinked;
    if (start_roughly(search, fit->clones) != CLONAL_OK)
        return CLONAL_ERROR_MEMORY;
    struct chain_fit *best = &search->best[fit->clones];
    for (size_t i = 0; i < search->data.samples * nodes; i++) {
        const double weight = fit->phi[i] * (scale ? scale[i / nodes] : 1);
        if (!isnan(weight))
            best->shares[i / nodes].weight[i % nodes] = clamp(weight, LEAST_WEIGHT, MOST_WEIGHT);
    }
    const clonal_status status =
        multistart_sweep(search, (struct chain_pass){.goal = PASS_DRAW}, best);
    return status == CLONAL_OK ? multistart_evaluate(search, best) : status;
}

void multistart_release(struct multistart *search)
{
    chain_data_release(&search->data);
    workspaces_release(&search->workspaces);
    pool_release(&search->run.pool);
    pool_release(&search->pool);
}

static clonal_status take_starts(struct multistart *search)
{
    struct multistart_run *run = &search->run;
    pool_release(&run->pool);
    for (size_t i = 0; i < run->alive; i++)
        run->fits[i] = chain_fit_take(&run->pool, &search->data, run->clones);
    return pool_status(&run->pool);
}

static clonal_status begin_run(struct multistart *search)
{
    struct multistart_run *run = &search->run;
    const struct chain_fit *parent = &search->best[run->clones - 1];
    run->alive = starts_at(search, 0);
    const clonal_status status = take_starts(search);
    struct rng rng = rng_seeded((uint64_t)search->data.problem->settings->seed,
                                run->clones + (CHAINS_MAX_CLONES + 1) * run->repeat);
    if (status == CLONAL_OK && run->repeat % 2 == 1)
        chain_starts_vary(&search->data, &search->best[run->clones], &rng, run->fits, run->alive);
    else if (status == CLONAL_OK)
        chain_starts_propose(&search->data, &search->jumps, parent->clones ? parent : NULL, &rng,
                             run->fits, run->alive);
    return status;
}

static clonal_status update_weights(void *context, size_t index, size_t worker)
{
    struct multistart *search = context;
    struct chain_fit *fit = &search->run.fits[search->run.cursor + index];
    (void)worker;
    if (search->data.unlinked)
        return unlinked_update(&search->data, &search->bins, fit);
    weights_update(&search->data, fit);
    return CLONAL_OK;
}

static size_t batch_size(const struct multistart *search)
{
    const struct chain_data *data = &search->data;
    const struct multistart_run *run = &search->run;
    const size_t rows = data->unlinked ? 2 * search->bins.count : data->count;
    /* Below three chains, updating the weights is much of the work. */
    const size_t work = 1 + rows * data->samples / (run->clones < LATTICE_MAX_CHAINS ? 6 : 1);
    const size_t batch = 1 + STEP_WORK / work, left = run->alive - run->cursor;
    return batch < left ? batch : left;
}

/* One iteration of stochastic EM for the next few fits. */
static clonal_status iterate(struct multistart *search)
{
    struct multistart_run *run = &search->run;
    const size_t count = batch_size(search);
    const uint64_t round = run->repeat << 22 | run->clones << 16 | run->iteration;
    const struct chain_pass pass = {.group = group_at(search),
                                    .goal = PASS_DRAW,
                                    .stream = round * CHAINS_MOST_STARTS + run->cursor};
    clonal_status status = CLONAL_OK;
    if (!search->data.unlinked)
        status =
            pass_run(&search->data, &search->workspaces, &pass, run->fits + run->cursor, count);
    if (status == CLONAL_OK)
        status = parallel_for((size_t)search->data.problem->settings->threads, count,
                              update_weights, search);
    run->cursor += count;
    return status;
}

/* Moves the likeliest fits to the front, and drops the others. */
static void keep_likeliest(struct multistart *search, size_t survivors)
{
    struct multistart_run *run = &search->run;
    for (size_t i = 0; i < survivors; i++) {
        for (size_t j = i + 1; j < run->alive; j++) {
            if (run->fits[j].log_likelihood > run->fits[i].log_likelihood) {
                const struct chain_fit kept = run->fits[i];
                run->fits[i] = run->fits[j];
                run->fits[j] = kept;
            }
        }
    }
    if (survivors == 1 && run->clones > LATTICE_MAX_CHAINS)
        chain_fit_compare(&search->data, run->fits, run->alive);
    run->alive = survivors;
}

/* The best fit's greatest, over the samples. */
static double noise_of(const struct multistart *search, size_t clones)
{
    double noise = 0;
    for (size_t s = 0; !search->data.unlinked && s < search->data.samples; s++)
        noise = greater(search->best[clones].shares[s].noise, noise);
    return noise;
}

/* A count too low may fit no better than one lower still, so the search looks further ahead while
 * that is cheap, or while the best fit leaves much unexplained. */
static size_t last_count(const struct multistart *search)
{
    const bool cheap = search->chosen + 2 <= LATTICE_MAX_CHAINS;
    return search->chosen + 1 + (cheap || noise_of(search, search->chosen) > MISSING_NOISE);
}

/* With many clones a run's outcome varies more by chance than by its starts. Without jumps the
 * starts are blind, so even a count that has lost may have missed its mode. */
static bool deserves_repeat(const struct multistart *search, double gain)
{
    const size_t clones = search->run.clones;
    const bool flawed = clones <= LATTICE_MAX_CHAINS && noise_of(search, clones) > FLAWED_NOISE;
    if (clones == 1 || search->run.repeat == MOST_REPEATS || search->data.unlinked)
        return false;
    if (clones != search->chosen)
        return flawed && search->jumps.count == 0;
    return (gain > TELLING_GAIN && clones <= LATTICE_MAX_CHAINS + 1) || flawed;
}

static clonal_status finish_run(struct multistart *search)
{
    struct multistart_run *run = &search->run;
    struct chain_fit *best = &search->best[run->clones];
    chain_fit_sort(&search->data, &run->fits[0]);
    clonal_status status = take_best(search, run->clones);
    if (status == CLONAL_OK)
        status = multistart_evaluate(search, &run->fits[0]);
    if (status != CLONAL_OK)
        return status;
    const double gain =
        run->repeat > 0 ? run->fits[0].log_likelihood - best->log_likelihood : INFINITY;
    if (gain > 0)
        chain_fit_copy(&search->data, best, &run->fits[0]);
    if (run->clones > search->chosen &&
        multistart_score(search, best) > multistart_score(search, &search->best[search->chosen]))
        search->chosen = run->clones;
    const bool again = deserves_repeat(search, gain);
    run->repeat = again ? run->repeat + 1 : 0;
    if (!again)
        run->clones = run->clones < last_count(search) ? run->clones + 1 : search->most + 1;
    run->alive = run->iteration = run->cursor = 0;
    return CLONAL_OK;
}

clonal_status multistart_step(struct multistart *search)
{
    struct multistart_run *run = &search->run;
    if (run->clones > search->most)
        return CLONAL_OK;
    const size_t starts = starts_at(search, run->iteration);
    const clonal_status status = run->alive == 0 ? begin_run(search)
                                 : starts == 0   ? finish_run(search)
                                                 : iterate(search);
    if (status != CLONAL_OK)
        return status;
    if (run->alive > 0 && run->cursor == run->alive) {
        const size_t survivors = starts_at(search, ++run->iteration);
        run->cursor = 0;
        if (survivors > 0 && survivors < run->alive)
            keep_likeliest(search, survivors);
    }
    return run->clones > search->most ? CLONAL_OK : CLONAL_CONTINUE;
}

/* Neither the last count nor its last run is known before it is reached, so each is taken for
 * half of what remains. */
double multistart_progress(const struct multistart *search)
{
    const struct multistart_run *run = &search->run;
    double done = (double)run->cursor, all = 0;
    if (run->clones > search->most)
        return 1;
    for (size_t i = 0; starts_at(search, i) > 0; i++) {
        all += (double)starts_at(search, i);
        done += i < run->iteration ? (double)starts_at(search, i) : 0;
    }
    const double ahead = exp2(-(double)(run->clones - search->fewest));
    const double of_count = 1 - exp2(-(double)run->repeat) * (1 - 0.5 * done / all);
    return 1 - ahead + ahead * (run->clones == search->most ? 1 : 0.5) * of_count;
}

static void transfer_run(struct multistart *search, struct archive *archive)
{
    struct multistart_run *run = &search->run;
    archive_size(archive, &run->clones, search->fewest, search->most + 1);
    archive_size(archive, &run->repeat, 0, MOST_REPEATS);
    archive_size(archive, &run->alive, 0, run->clones > search->most ? 0 : CHAINS_MOST_STARTS);
    archive_size(archive, &run->iteration, 0, run->alive ? UINT16_MAX : 0);
    archive_size(archive, &run->cursor, 0, run->alive ? run->alive - 1 : 0);
    if (archive->loading && !archive_check(archive, take_starts(search)))
        return;
    for (size_t i = 0; i < run->alive; i++)
        chain_fit_transfer(&search->data, &run->fits[i], archive);
}

void multistart_transfer(struct multistart *search, struct archive *archive)
{
    transfer_run(search, archive);
    archive_size(archive, &search->chosen, search->fewest, search->most);
    archive_size(archive, &search->sweeps, 0, UINT32_MAX);
    for (size_t clones = search->fewest; clones <= search->most; clones++) {
        bool found = search->best[clones].clones > 0;
        const bool needed =
            clones == search->chosen || (clones == search->run.clones && search->run.repeat > 0);
        archive_flag(archive, &found);
        if (archive_require(archive, found || !needed) && found &&
            archive_check(archive, take_best(search, clones)))
            chain_fit_transfer(&search->data, &search->best[clones], archive);
    }
}
