/* The states that a caller's copy number leaves open, such as a loss in a minority of the cells.
 * They are too many to list, so each is tried on a tract's worst explained mutations. */
#include "clones/weigh.h"

#include "clones/copy_number/stated.h"

/* Hidden states are tried on so many sites, each at least so many SDs worse than is usual. */
enum { MOST_SUSPECTS = 16, MOST_HIDDEN = 3, MOST_CANDIDATES = 12 };
static const double SUSPECT_SDS = 2;

/* In nats: the most that a site is excused for being of a small cluster. */
static const float SMALL_CLUSTER = 6;

/* In nats: events are sought for the calls of unplaced sites once their suspects fall so far short.
 */
static const double UNEXPLAINED = 6;

/* A state that is listed takes this share of its gain from the others, so that a close one follows.
 */
static const float TAKEN = 0.7F;

/* In nats: a hidden state whose prior trails by more is not tried. */
static const double LEAST_HIDDEN_ODDS = 9.5;

/* The sites that the listed states explain worst, the worst first. */
struct suspects {
    size_t count;
    uint32_t site[MOST_SUSPECTS];
    float surprise[MOST_SUSPECTS], log_likelihood[MOST_SUSPECTS], log_stray[MOST_SUSPECTS];
};

/* The expected log prior of a site's genotype in the first state. */
static float expected_log_prior(const struct tract_posterior *posterior, size_t i)
{
    const struct mixture *mixture = posterior->mixture[0];
    const float *prior = mixture_priors(mixture), *row = posterior->rows[0] + i * mixture->stride;
    float sum = 0;
    for (size_t g = 0; g < mixture->count; g++)
        sum += row[g] * prior[g];
    return sum;
}

static void find_suspects(const struct point *point, const struct tract_posterior *posterior,
                          struct suspects *suspects)
{
    const struct reads *reads = &point->evidence->reads;
    const float usual = (float)(1 + SUSPECT_SDS * sqrt((double)reads->samples / 2));
    for (size_t i = 0; i < posterior->sites.count; i++) {
        const uint32_t site = posterior->sites.site[i];
        const float best = posterior_best(posterior, i);
        float surprise = reads->saturated[site] - best;
        surprise += surprise > usual ? fmaxf(expected_log_prior(posterior, i), -SMALL_CLUSTER) : 0;
        if (surprise <
            (suspects->count < MOST_SUSPECTS ? usual : suspects->surprise[MOST_SUSPECTS - 1]))
            continue;
        size_t at = suspects->count < MOST_SUSPECTS ? suspects->count++ : MOST_SUSPECTS - 1;
        for (; at > 0 && suspects->surprise[at - 1] < surprise; at--) {
            suspects->site[at] = suspects->site[at - 1];
            suspects->surprise[at] = suspects->surprise[at - 1];
            suspects->log_likelihood[at] = suspects->log_likelihood[at - 1];
        }
        suspects->site[at] = site;
        suspects->surprise[at] = surprise;
        suspects->log_likelihood[at] = best;
    }
    for (size_t i = 0; i < suspects->count; i++)
        suspects->log_stray[i] = -1e9F;
}

struct candidate {
    struct listed listed;
    float log_likelihood[MOST_SUSPECTS];
};

/* Placed sites can share an event and its prior; the others must each pay for it. */
static double candidate_gain(const struct tract_posterior *posterior,
                             const struct suspects *suspects, const struct candidate *candidate)
{
    const double penalty = posterior->shortlist->listed->log_weight - candidate->listed.log_weight;
    const double each = posterior->tract->placed ? 0 : penalty;
    double gain = each - penalty;
    for (size_t i = 0; i < suspects->count; i++)
        gain += greater(candidate->log_likelihood[i] - suspects->log_likelihood[i] - each, 0);
    return gain;
}

/* The first state that is not complex, if there is one. */
static const struct listed *first_explained(const struct shortlist *shortlist)
{
    const struct listed *listed = shortlist->listed;
    while (listed->state.complex && listed + 1 < shortlist->listed + shortlist->count)
        listed++;
    return listed;
}

/* Makes the `index`-th hidden state. Returns the clone of its event, or 0 if it is too unlikely. */
static int32_t propose(const struct point *point, const struct tract_posterior *posterior,
                       size_t index, struct listed *listed)
{
    const struct listed *base = first_explained(posterior->shortlist);
    const size_t count = stated_hidden_count(point->fit);
    struct state from = base->state;
    from.event_count -= index >= count;
    const int32_t clone =
        stated_hidden(point, &from, index >= count ? index - count : index, &listed->state);
    const double least = base->log_weight - LEAST_HIDDEN_ODDS;
    for (size_t j = 0; j < posterior->shortlist->count; j++)
        if (state_equal(&posterior->shortlist->listed[j].state, &listed->state) ||
            (listed->state.complex && posterior->shortlist->listed[j].state.complex))
            return 0;
    return clone && (listed->log_weight =
                         stated_log_weight(point, posterior->tract, &listed->state, least)) >= least
               ? clone
               : 0;
}

/* An event changes the variant copies of its clone's and its ancestors' mutations alone. */
static bool try_hidden(struct scratch *scratch, const struct point *point,
                       const struct suspects *suspects, size_t index, struct candidate *candidate)
{
    const struct tract_posterior *posterior = &scratch->posterior;
    struct tables *tables = &scratch->tables;
    const int32_t clone = propose(point, posterior, index, &candidate->listed);
    if (!clone)
        return false;
    struct state_key key =
        state_key(posterior->tract, posterior->shortlist, &candidate->listed.state);
    key.below = clone == FOUNDER ? 0 : clone;
    tables_tidy(tables);
    const size_t table = tables_find(tables, point, &key);
    if (tables->status != CLONAL_OK)
        return false;
    const struct mixture *mixture = tables_mixture(tables, table);
    const struct mixture_sites sites = {suspects->count, suspects->site, suspects->log_stray,
                                        posterior->sites.label, point->fit->cluster};
    float loose[MOST_SUSPECTS];
    float *rows = floats_room(
        &scratch->rows, mixture->stride * (suspects->count + MIXTURE_SPARE_ROWS), &tables->status);
    if (rows)
        mixture_weigh(point->evidence->isa, mixture, &sites,
                      (struct mixture_posterior){candidate->log_likelihood, loose, rows});
    return rows && candidate_gain(posterior, suspects, candidate) > 0;
}

static size_t extreme(const struct tract_posterior *posterior, const struct suspects *suspects,
                      const struct candidate *candidates, size_t count, double sign)
{
    size_t best = 0;
    for (size_t j = 1; j < count; j++)
        if (sign * candidate_gain(posterior, suspects, &candidates[j]) >
            sign * candidate_gain(posterior, suspects, &candidates[best]))
            best = j;
    return best;
}

/* An event is added to the first state's, or else takes the place of its last. Keeps the best. */
static size_t find_candidates(struct scratch *scratch, const struct point *point,
                              const struct suspects *suspects, struct candidate *candidates)
{
    const struct tract_posterior *posterior = &scratch->posterior;
    const bool has_events = first_explained(posterior->shortlist)->state.event_count > 0;
    size_t count = 0;
    for (size_t index = 0; index < stated_hidden_count(point->fit) * (1 + has_events); index++) {
        count += try_hidden(scratch, point, suspects, index, &candidates[count]);
        if (count > MOST_CANDIDATES) {
            const size_t worst = extreme(posterior, suspects, candidates, count, -1);
            candidates[worst] = candidates[--count];
        }
    }
    return count;
}

static void list_hidden(struct scratch *scratch, const struct point *point,
                        struct suspects *suspects)
{
    const struct tract_posterior *posterior = &scratch->posterior;
    struct shortlist *shortlist = posterior->shortlist;
    struct candidate candidates[MOST_CANDIDATES + 1];
    size_t count = find_candidates(scratch, point, suspects, candidates);
    for (size_t added = 0; count && added < MOST_HIDDEN; added++) {
        struct candidate *best = &candidates[extreme(posterior, suspects, candidates, count, 1)];
        if (candidate_gain(posterior, suspects, best) <= 0)
            break;
        for (size_t i = 0; i < suspects->count; i++)
            suspects->log_likelihood[i] +=
                TAKEN * fmaxf(best->log_likelihood[i] - suspects->log_likelihood[i], 0);
        best->listed.log_prior =
            shortlist->listed->log_prior - shortlist->listed->log_weight + best->listed.log_weight;
        shortlist_offer(shortlist, SHORTLIST_SIZE, &best->listed);
        *best = candidates[--count];
    }
    shortlist_normalise(shortlist, INFINITY);
}

void weigh_hidden_states(struct scratch *scratch, const struct point *point)
{
    const struct tract_posterior *posterior = &scratch->posterior;
    const bool taken_as_called = !posterior->tract->placed && !posterior->tract->uniform;
    struct suspects suspects = {0};
    double shortfall = 0;
    find_suspects(point, posterior, &suspects);
    for (size_t i = 0; i < suspects.count; i++)
        shortfall += suspects.surprise[i] - UNEXPLAINED / 2;
    if (suspects.count == 0 || (taken_as_called && shortfall < UNEXPLAINED))
        return;
    if (taken_as_called)
        stated_shortlist(point, posterior->tract, (struct listing){true, true},
                         posterior->shortlist);
    else
        list_hidden(scratch, point, &suspects);
    weigh_tract(scratch, point);
}
