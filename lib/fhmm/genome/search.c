#include "fhmm/genome/search.h"

#include "base/parallel.h"
#include "fhmm/genome/plausibility.h"
#include "fhmm/genome/shape.h"
#include "numeric/vector.h"

#include <float.h>

enum {
    MOST_SCANS = 3,
    FIRST_GROWN = 3,
    MOST_IMPROVEMENTS = 5,
    BATCH_WORK = 1500, /* Blocks times samples times clones that a step refines in about 50 ms. */
};

/* An error in the allele fractions this large suggests clones that the fit lacks. */
static const double BLURRED = 0.005;

/* In nats below the best: worth varying, worth growing, and worth another shortlist. */
static const double CLOSE = 6, PROMISING = 25, HOPELESS = 15;
static const double SAME_FIT = 0.015, SAME_START = 0.01;

static double score_of(const struct search *search, const struct lineage *lineage,
                       double log_likelihood)
{
    return log_likelihood + plausibility_of(search->blocks, lineage, search->wanted > 0);
}

static double top_score(const struct search *search, size_t clones)
{
    return search->shelf[clones].count > 0 ? search->shelf[clones].kept[0].score : -INFINITY;
}

/* The shelf's count if it has none with this ancestor. */
static size_t best_of_kind(const struct shelf *shelf, bool doubled)
{
    size_t at = 0;
    while (at < shelf->count && shelf->kept[at].lineage.doubled != doubled)
        at++;
    return at;
}

/* Of those with any clones. */
static size_t best_count(const struct search *search)
{
    size_t best = 1;
    for (size_t clones = 2; clones <= search->most_clones; clones++)
        best = top_score(search, clones) > top_score(search, best) ? clones : best;
    return best;
}

static bool is_flat(const struct search *search)
{
    return top_score(search, 0) >= top_score(search, best_count(search));
}

static size_t find_kept(const struct shelf *shelf, const struct lineage *lineage, double within)
{
    size_t at = 0;
    while (at < shelf->count && shape_distance(&shelf->kept[at].lineage, lineage) > within)
        at++;
    return at;
}

/* The fit takes the place of one like it, or an empty one, or the worst. */
static void keep(struct search *search, struct lineage *lineage, double log_likelihood)
{
    struct shelf *shelf = &search->shelf[lineage->clones];
    if (search->rough && lineage->clones == 1) {
        search->rough = false;
        shelf->count = 0;
    }
    shape_sort(lineage, search->starts.fractions);
    const double score = score_of(search, lineage, log_likelihood);
    size_t at = find_kept(shelf, lineage, lineage->clones > 0 ? SAME_FIT : INFINITY);
    const bool fresh = at == shelf->count;
    if (at == SEARCH_KEPT) /* The last of its kind stays. */
        at -= 1 + (best_of_kind(shelf, !lineage->doubled) == SEARCH_KEPT - 1);
    const bool first_of_kind = best_of_kind(shelf, lineage->doubled) == shelf->count;
    if (at < shelf->count && score <= shelf->kept[at].score && !first_of_kind)
        return;
    shelf->count += at == shelf->count;
    struct candidate candidate = shelf->kept[at];
    lineage_copy(&candidate.lineage, lineage);
    candidate.log_likelihood = log_likelihood;
    candidate.score = score;
    candidate.varied &= !fresh;
    candidate.grown &= !fresh;
    for (; at > 0 && shelf->kept[at - 1].score < score; at--)
        shelf->kept[at] = shelf->kept[at - 1];
    shelf->kept[at] = candidate;
}

clonal_status search_init(struct search *search, const struct blocks *blocks,
                          const struct settings *settings)
{
    search->blocks = blocks;
    search->wanted = (size_t)settings->clones;
    search->most_clones = search->wanted
                              ? search->wanted
                              : (size_t)lesser((double)settings->max_clones, LINEAGE_MAX_CLONES);
    if (search->wanted > LINEAGE_MAX_CLONES)
        return error_raise(CLONAL_ERROR_LIMIT,
                           "copy number can be fitted for at most %d related clones, not %zu",
                           LINEAGE_MAX_CLONES, search->wanted);
    search->workers = settings->threads < SEARCH_BATCH ? (size_t)settings->threads : SEARCH_BATCH;
    for (size_t worker = 0; worker < search->workers; worker++)
        if (related_init(&search->fit[worker], blocks, settings->isa) != CLONAL_OK)
            return CLONAL_ERROR_MEMORY;
    starts_take(&search->starts, &search->pool, blocks, search->fit[0]);
    for (size_t clones = 0; clones <= search->most_clones; clones++)
        for (size_t i = 0; i < SEARCH_KEPT; i++)
            search->shelf[clones].kept[i].lineage = lineage_take(&search->pool, blocks->samples);
    if (search->pool.failed)
        return CLONAL_ERROR_MEMORY;

    struct lineage *first = &search->starts.trial;
    starts_plain(&search->starts, 0.5, first);
    related_shortlist(search->fit[0], first);
    keep(search, first, related_evaluate(search->fit[0], first));
    search->rough = true;
    return CLONAL_OK;
}

void search_release(struct search *search)
{
    for (size_t worker = 0; worker < SEARCH_BATCH; worker++)
        related_finalize(search->fit[worker]);
    pool_release(&search->pool);
}

struct batch {
    struct search *search;
    size_t count;
    struct lineage *lineage[SEARCH_BATCH];
    double log_likelihood[SEARCH_BATCH];
};

/* Gives up on a start that is far behind and no longer gaining fast. */
static clonal_status refine(void *context, size_t index, size_t worker)
{
    struct batch *batch = context;
    struct lineage *lineage = batch->lineage[index];
    const struct shelf *shelf = &batch->search->shelf[lineage->clones];
    const size_t rival = best_of_kind(shelf, lineage->doubled);
    const double bar = rival < shelf->count ? shelf->kept[rival].score - HOPELESS : -INFINITY;
    for (int i = 0; i < MOST_IMPROVEMENTS; i++) {
        double gain;
        const double reached = related_improve(batch->search->fit[worker], lineage, false, &gain);
        batch->log_likelihood[index] = reached;
        if (gain < RELATED_SETTLED || score_of(batch->search, lineage, reached) + gain / 2 < bar)
            break;
    }
    return CLONAL_OK;
}

static clonal_status refine_batch(struct search *search)
{
    struct batch batch = {.search = search};
    size_t work = 0;
    while (search->started < search->starts.count && batch.count < SEARCH_BATCH &&
           (batch.count % 2 == 1 || work < BATCH_WORK / 2)) {
        struct lineage *start = &search->starts.queue[search->started++];
        const struct shelf *shelf = &search->shelf[start->clones];
        if (search->rounds > 1 && find_kept(shelf, start, SAME_START) < shelf->count)
            continue;
        batch.lineage[batch.count++] = start;
        work += search->blocks->count * start->samples * start->clones;
    }
    const clonal_status status = parallel_for(search->workers, batch.count, refine, &batch);
    for (size_t i = 0; i < batch.count && status == CLONAL_OK; i++)
        keep(search, batch.lineage[i], batch.log_likelihood[i]);
    return status;
}

static double imbalance(const struct blocks *blocks, size_t sample)
{
    double total = 0;
    for (size_t block = 0; block < blocks->count; block++) {
        const struct evidence *evidence = &blocks->evidence[block * blocks->samples + sample];
        total += evidence->allele_information * pow(evidence->fraction - 0.5, 2);
    }
    return total;
}

static bool has_given_purity(const struct blocks *blocks)
{
    bool given = true;
    for (size_t sample = 0; sample < blocks->samples; sample++)
        given &= !isnan(blocks->purity[sample]);
    return given;
}

/* Scans the sample with this rank in allelic imbalance. The first scan ends with the flat genome,
 * unless there is no purity to withhold. */
static void scan(struct search *search, size_t rank)
{
    struct starts *starts = &search->starts;
    size_t sample = 0;
    for (size_t i = 0; i < search->blocks->samples; i++)
        starts->fractions[i] = imbalance(search->blocks, i);
    for (size_t i = 0; i <= rank; i++) {
        sample = vector_argmax(search->blocks->samples, starts->fractions);
        starts->fractions[sample] = -1;
    }
    starts_scan(starts, sample);
    if (rank == 0 && !has_given_purity(search->blocks))
        starts_plain(starts, 0, &starts->queue[starts->count++]);
}

/* The best with each ancestor, however far behind, since the ranking may turn with the next clone;
 * and those close to the best. One clone is a poor likeness of several, so there more count as
 * close. */
static bool is_worth_growing(const struct shelf *shelf, size_t at)
{
    const struct lineage *lineage = &shelf->kept[at].lineage;
    const double behind = (shelf->kept[0].score - shelf->kept[at].score) / (double)lineage->samples;
    if (best_of_kind(shelf, lineage->doubled) == at)
        return true;
    return lineage->clones == 1 ? at < FIRST_GROWN && behind < PROMISING
                                : at == 1 && behind < CLOSE;
}

static bool is_blurred(const struct lineage *lineage)
{
    bool blurred = false;
    for (size_t sample = 0; sample < lineage->samples; sample++)
        blurred |= lineage->calibration[sample].allele_error > BLURRED;
    return blurred;
}

/* Varies the fits that are close to the best of all, and the best of a count that may yet win. */
static bool plan_variation(struct search *search, size_t clones, bool needed)
{
    struct shelf *shelf = &search->shelf[clones];
    const double top = top_score(search, best_count(search));
    for (size_t at = 0; at < shelf->count && at < 2; at++) {
        struct candidate *candidate = &shelf->kept[at];
        const double behind = top - candidate->score;
        const bool may_win = needed || behind < plausibility_clone_toll(search->blocks);
        if (!candidate->varied && (behind < CLOSE || (at == 0 && may_win))) {
            candidate->varied = true;
            starts_vary(&search->starts, &candidate->lineage);
            return true;
        }
    }
    return false;
}

/* Grows up to the best count. The next is grown too if it came close, or if the best is blurred,
 * since two clones may be needed before either pays. */
static bool plan_growth(struct search *search, size_t clones, bool needed)
{
    struct shelf *shelf = &search->shelf[clones];
    const size_t best = best_count(search);
    const double behind = top_score(search, best) - top_score(search, clones);
    const bool hopeful =
        clones <= best || (clones == best + 1 && is_blurred(&search->shelf[best].kept[0].lineage));
    if (clones == search->most_clones ||
        !(hopeful || needed || behind < plausibility_clone_toll(search->blocks) / 2))
        return false;
    for (size_t at = 0; at < shelf->count && (hopeful || at == 0); at++) {
        if (!shelf->kept[at].grown && is_worth_growing(shelf, at)) {
            shelf->kept[at].grown = true;
            starts_grow(&search->starts, &shelf->kept[at].lineage);
            return true;
        }
    }
    return false;
}

/* Queues the starts that a shelf still owes, if any. Counts well below the best owe none. */
static bool plan_shelf(struct search *search, size_t clones)
{
    const bool needed =
        search->wanted && (clones == search->wanted || search->shelf[clones + 1].count == 0);
    if (!needed && clones > 1 && clones + 1 < best_count(search))
        return false;
    return plan_variation(search, clones, needed) || plan_growth(search, clones, needed);
}

static bool plan(struct search *search)
{
    search->started = search->starts.count = 0;
    if (search->rounds == SEARCH_MOST_ROUNDS)
        return false;
    const size_t round = search->rounds++;
    if (round < search->blocks->samples && round < MOST_SCANS) {
        scan(search, round);
        return true;
    }
    const size_t most = is_flat(search) ? 1 : search->most_clones;
    for (size_t clones = 1; clones <= most; clones++)
        if (plan_shelf(search, clones))
            return true;
    return false;
}

clonal_status search_step(struct search *search)
{
    if (search->started == search->starts.count)
        return plan(search) ? CLONAL_CONTINUE : CLONAL_OK;
    const clonal_status status = refine_batch(search);
    return status == CLONAL_OK ? CLONAL_CONTINUE : status;
}

void search_suggest(struct search *search, const struct lineage *lineage)
{
    struct starts *starts = &search->starts;
    const size_t at = search->started > 0           ? --search->started
                      : starts->count < STARTS_MOST ? starts->count++
                                                    : STARTS_MOST - 1;
    lineage_copy(&starts->queue[at], lineage);
}

/* A given count rules out the others, once it has been reached and unless the genome is flat. */
static bool may_report(const struct search *search, size_t clones)
{
    if (!search->wanted || is_flat(search))
        return true;
    return clones == search->wanted || search->shelf[search->wanted].count == 0;
}

const struct candidate *search_ranked(const struct search *search, size_t rank)
{
    size_t taken[LINEAGE_MAX_NODES] = {0};
    for (;;) {
        const struct candidate *best = NULL;
        for (size_t clones = 0; clones <= search->most_clones; clones++) {
            const struct shelf *shelf = &search->shelf[clones];
            if (taken[clones] < shelf->count && may_report(search, clones) &&
                (!best || shelf->kept[taken[clones]].score > best->score))
                best = &shelf->kept[taken[clones]];
        }
        if (!best || rank-- == 0)
            return best;
        taken[best->lineage.clones]++;
    }
}

double search_progress(const struct search *search)
{
    const double usual_rounds = 6;
    return (double)search->rounds / ((double)search->rounds + usual_rounds);
}

static void transfer_shelf(struct search *search, size_t clones, struct archive *archive)
{
    struct shelf *shelf = &search->shelf[clones];
    archive_size(archive, &shelf->count, clones == 1, SEARCH_KEPT);
    for (size_t i = 0; i < shelf->count; i++) {
        struct candidate *candidate = &shelf->kept[i];
        lineage_transfer(&candidate->lineage, archive);
        archive_reals(archive, &candidate->log_likelihood, 1, -DBL_MAX, DBL_MAX);
        archive_flag(archive, &candidate->varied);
        archive_flag(archive, &candidate->grown);
        if (archive_require(archive, candidate->lineage.clones == clones &&
                                         shape_is_sorted(&candidate->lineage)))
            candidate->score = score_of(search, &candidate->lineage, candidate->log_likelihood);
    }
}

void search_transfer(struct search *search, struct archive *archive)
{
    struct starts *starts = &search->starts;
    archive_flag(archive, &search->rough);
    archive_size(archive, &search->rounds, 0, SEARCH_MOST_ROUNDS);
    archive_size(archive, &starts->count, 0, STARTS_MOST);
    archive_size(archive, &search->started, 0, starts->count);
    for (size_t i = search->started; i < starts->count; i++) {
        lineage_transfer(&starts->queue[i], archive);
        archive_require(archive, starts->queue[i].clones <= search->most_clones &&
                                     shape_is_sorted(&starts->queue[i]));
    }
    for (size_t clones = 0; clones <= search->most_clones; clones++)
        transfer_shelf(search, clones, archive);
}
