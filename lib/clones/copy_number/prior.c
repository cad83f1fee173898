#include "clones/copy_number/prior.h"

#include "base/names.h"
#include "clones/copy_number/constants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_EARLY_GAINS = 3,
    MOST_CHANGE = 4,         /* Of a haplotype on a later edge. */
    MOST_PAIRED_CLONES = 10, /* With more clones, a unit has one later event at most. */
};

static struct chance product(struct chance a, struct chance b)
{
    return (struct chance){a.p * b.p, a.p * b.early + a.early * b.p, a.p * b.late + a.late * b.p};
}

static struct chance sum(struct chance a, struct chance b)
{
    return (struct chance){a.p + b.p, a.early + b.early, a.late + b.late};
}

static struct chance quotient(struct chance a, struct chance b)
{
    const double p = a.p / b.p;
    return (struct chance){p, (a.early - p * b.early) / b.p, (a.late - p * b.late) / b.p};
}

static struct chance amplicon_weight(const struct step *step, double share)
{
    return (struct chance){AMPLICON_SHARE * step->rate * share, 0,
                           AMPLICON_SHARE * step->rate * share};
}

/* Fills the weights of 1 to STEP_REACH gains, or losses: r, r (r / 2 + repeat), ... */
static void fill_weights(struct step *step, double rate, struct chance repeat, int sign)
{
    struct chance weight = step->weight[STEP_REACH + sign] = (struct chance){rate, 0, rate};
    for (int n = 2; n <= STEP_REACH; n++) {
        weight = product(weight, sum((struct chance){rate / n, 0, rate / n}, repeat));
        step->weight[STEP_REACH + sign * n] =
            sum(weight, amplicon_weight(step, (sign > 0) / (double)(n * n)));
    }
}

static void step_init(struct step *step, double rate, struct chance repeat, double loss_factor)
{
    step->rate = rate;
    step->weight[STEP_REACH] = (struct chance){1, 0, 0};
    fill_weights(step, rate / loss_factor, repeat, 1);
    fill_weights(step, rate * loss_factor, repeat, -1);
    step->total[0] = amplicon_weight(step, 1 / (STEP_REACH + 0.5)); /* The longer gains. */
    for (int n = 0; n <= STEP_REACH; n++)
        step->total[0] = sum(step->total[0], step->weight[STEP_REACH + n]);
    for (int n = 1; n <= STEP_REACH; n++)
        step->total[n] = sum(step->total[n - 1], step->weight[STEP_REACH - n]);
}

void edge_prior_init(struct edge_prior *prior, const struct fit *fit, size_t clone)
{
    prior->doublings = fit->cluster[clone].doublings;
    const struct chance repeat = prior->doublings || clone == FOUNDER
                                     ? (struct chance){REPEAT_CHANCE.median, 0, 0}
                                     : (struct chance){fit->repeat_chance, fit->repeat_chance, 0};
    step_init(&prior->after, fit->cluster[clone].event_rate, repeat,
              prior->doublings ? LOSS_FACTOR : 1);
    if (prior->doublings)
        step_init(&prior->before, fit->early_event_rate, repeat, 1);
    const double parameters[] = {prior->doublings, prior->after.rate,
                                 prior->doublings ? prior->before.rate : 0, repeat.p, repeat.early};
    prior->hash = hash_bytes(0, parameters, sizeof parameters);
}

/* A haplotype that is lost stays lost. */
static struct chance step_chance(const struct step *step, int32_t from, int32_t to)
{
    const int32_t n = to - from;
    if (from == 0 || to < 0 || n < -STEP_REACH)
        return (struct chance){from == 0 && to == 0, 0, 0};
    return quotient(n > STEP_REACH ? amplicon_weight(step, 1 / ((double)n * n))
                                   : step->weight[STEP_REACH + n],
                    step->total[from < STEP_REACH ? from : STEP_REACH]);
}

static struct chance as_early(struct chance chance)
{
    return (struct chance){chance.p, chance.late, 0};
}

/* One haplotype, along the rest of an edge that has so many doublings to come. */
/* NOLINTNEXTLINE(misc-no-recursion): an edge has two doublings at most. */
static struct chance haplotype_chance(const struct edge_prior *prior, int32_t doublings,
                                      int32_t from, int32_t to)
{
    if (doublings == 0 || from == 0)
        return step_chance(&prior->after, from, to);
    struct chance total = {0};
    for (int32_t middle = to > 0; middle <= from + MOST_EARLY_GAINS; middle++)
        total = sum(total, product(as_early(step_chance(&prior->before, from, middle)),
                                   haplotype_chance(prior, doublings - 1, 2 * middle, to)));
    return total;
}

/* The same, where copy-neutral LOH takes the place of the edge's first step. */
static struct chance after_loh(const struct edge_prior *prior, int32_t from, int32_t to)
{
    return prior->doublings ? haplotype_chance(prior, prior->doublings - 1, 2 * from, to)
                            : (struct chance){from == to, 0, 0};
}

struct chance edge_chance(const struct edge_prior *prior, const int32_t from[2],
                          const int32_t to[2])
{
    const struct chance apart = product(haplotype_chance(prior, prior->doublings, from[0], to[0]),
                                        haplotype_chance(prior, prior->doublings, from[1], to[1]));
    if (from[0] == 0 || from[1] == 0)
        return apart;
    const double odds = NEUTRAL_LOH_SHARE * (prior->doublings ? prior->before : prior->after).rate;
    const double share = odds / (1 + 2 * odds), slope = share / (1 + 2 * odds);
    struct chance loh = {share, 0, slope}, none = {1 - 2 * share, 0, -2 * slope};
    if (prior->doublings) {
        loh = as_early(loh);
        none = as_early(none);
    }
    struct chance total = product(none, apart);
    for (int h = 0; h < 2; h++)
        total = sum(total, product(loh, product(after_loh(prior, from[h] + 1, to[h]),
                                                after_loh(prior, from[1 - h] - 1, to[1 - h]))));
    return total;
}

static inline struct chance recall(struct edge_memo *memo, const struct edge_prior *prior,
                                   const int32_t from[2], const int32_t to[2])
{
    const int16_t copies[] = {(int16_t)from[0], (int16_t)from[1], (int16_t)to[0], (int16_t)to[1]};
    uint64_t key;
    memcpy(&key, copies, sizeof key);
    key ^= prior->hash;
    const size_t at = key * 0x9e3779b97f4a7c15U >> (64 - EDGE_MEMO_BITS);
    if (memo->slot[at].key != key) {
        memo->slot[at].key = key;
        memo->slot[at].chance = edge_chance(prior, from, to);
    }
    return memo->slot[at].chance;
}

struct chance founder_chance(struct edge_memo *memo, const struct edge_prior *prior,
                             int32_t normal_copies, const int32_t copies[2])
{
    const int32_t normal[] = {normal_haplotype(normal_copies, 0),
                              normal_haplotype(normal_copies, 1)};
    const double ways = normal[0] == normal[1] && copies[0] != copies[1] ? 2 : 1;
    return product(recall(memo, prior, normal, copies), (struct chance){ways, 0, 0});
}

struct chance event_chance(struct edge_memo *memo, const struct edge_prior *prior,
                           const struct topology *topology, const struct state *state,
                           const struct event *event)
{
    const int32_t factor = 1 << prior->doublings;
    if (!event)
        return recall(memo, prior, (int32_t[]){1, 1}, (int32_t[]){factor, factor});
    int32_t from[2], to[2], unchanged[2];
    for (int h = 0; h < 2; h++) {
        to[h] = state_copies(state, topology, event->clone, h);
        from[h] = (to[h] - event->change[h]) / factor;
        unchanged[h] = from[h] * factor;
    }
    return quotient(recall(memo, prior, from, to), recall(memo, prior, from, unchanged));
}

double prior_log_quiet(struct edge_memo *memo, const struct edge_prior *priors, size_t clones)
{
    double total = 0;
    for (size_t k = FOUNDER + 1; k <= clones; k++)
        total += log(event_chance(memo, &priors[k], NULL, NULL, NULL).p);
    return total;
}

/* Where the founder's haplotypes are alike, the first event stands for its mirror image too: 2 for
 * the one that is kept, and 0 for the other. */
static double mirror_ways(const struct state *state)
{
    const int8_t *change = state->event[0].change;
    if (state->event_count == 0 || state->copies[0] != state->copies[1] || change[0] == change[1])
        return 1;
    return change[0] > change[1] ? 2 : 0;
}

double events_chance(struct edge_memo *memo, const struct state *state,
                     const struct edge_prior *priors, const struct topology *topology)
{
    double p = mirror_ways(state);
    for (const struct event *e = state->event; e < state->event + state->event_count; e++)
        p *= event_chance(memo, &priors[e->clone], topology, state, e).p;
    return p;
}

struct filler {
    struct catalogue *catalogue;
    struct edge_memo *memo;
    const struct edge_prior *priors;
    const struct topology *topology;
};

/* Until the catalogue is finished, `log_prior` holds plain chances. */
void catalogue_offer(struct catalogue *catalogue, const struct state *state, double chance)
{
    if (chance < LEAST_CHANCE || catalogue->count == CATALOGUE_SIZE)
        return;
    catalogue->state[catalogue->count] = *state;
    catalogue->log_prior[catalogue->count++] = (float)chance;
}

/* About the most that an event's chance can be, beside that of none. */
static double chance_bound(const struct edge_prior *prior, int a, int b)
{
    const struct chance *weight = prior->after.weight + STEP_REACH;
    if (prior->doublings)
        return abs(a) + abs(b) <= MOST_CHANGE + 2;
    return weight[a].p * weight[b].p + (a * b == -1) * NEUTRAL_LOH_SHARE * prior->after.rate;
}

static double greatest_bound(const struct edge_prior *prior)
{
    double most = 0;
    for (int a = -MOST_CHANGE; a <= MOST_CHANGE; a++)
        for (int b = -MOST_CHANGE; b <= MOST_CHANGE; b++)
            most = (a || b) && chance_bound(prior, a, b) > most ? chance_bound(prior, a, b) : most;
    return most;
}

static void offer_event(const struct filler *filler, const struct state *old, struct event event,
                        double chance)
{
    struct state state = *old;
    if (state_add_event(&state, filler->topology, event))
        catalogue_offer(filler->catalogue, &state,
                        (state.event_count == 1 ? mirror_ways(&state) : 1) * chance);
}

/* Lists the states that have one more event than the given one, on this edge. Most are too
 * unlikely, so each chance comes before its state is made. */
static void add_events(const struct filler *filler, size_t base, int32_t clone)
{
    const struct edge_prior *prior = &filler->priors[clone];
    const struct state *old = &filler->catalogue->state[base];
    const double chance = filler->catalogue->log_prior[base];
    int32_t from[2], unchanged[2];
    for (int h = 0; h < 2; h++) {
        unchanged[h] = state_copies(old, filler->topology, clone, h);
        from[h] = unchanged[h] >> prior->doublings;
    }
    const double none = recall(filler->memo, prior, from, unchanged).p;
    for (int a = -MOST_CHANGE; a <= MOST_CHANGE; a++) {
        if (unchanged[0] + a < 0 || chance * chance_bound(prior, a, 0) < LEAST_CHANCE)
            continue;
        for (int b = -MOST_CHANGE; b <= MOST_CHANGE; b++) {
            const int32_t to[] = {unchanged[0] + a, unchanged[1] + b};
            if (to[1] < 0 || (!a && !b) || chance * chance_bound(prior, a, b) < LEAST_CHANCE)
                continue;
            const double p = chance * (recall(filler->memo, prior, from, to).p / none);
            if (2 * p >= LEAST_CHANCE) /* It may stand for its mirror image too. */
                offer_event(filler, old, (struct event){(int16_t)clone, {(int8_t)a, (int8_t)b}}, p);
        }
    }
}

void catalogue_finish(struct catalogue *catalogue, struct edge_memo *memo,
                      const struct edge_prior *priors, size_t clones,
                      const struct topology *topology)
{
    const struct filler filler = {catalogue, memo, priors, topology};
    const size_t most_events = clones <= MOST_PAIRED_CLONES ? 2 : 1;
    double bound[TREE_MAX_NODES];
    for (size_t at = FOUNDER + 1; at <= clones; at++)
        bound[at] = greatest_bound(&priors[topology->order[at]]);
    for (size_t i = 0; i < catalogue->count && catalogue->state[i].event_count < most_events; i++) {
        const struct state *state = &catalogue->state[i];
        const int32_t last =
            state->event_count ? state->event[state->event_count - 1].clone : FOUNDER;
        for (int32_t at = topology->enter[last] + 1; at <= (int32_t)clones; at++)
            if (catalogue->log_prior[i] * bound[at] >= LEAST_CHANCE)
                add_events(&filler, i, topology->order[at]);
    }
    const float log_quiet = (float)prior_log_quiet(memo, priors, clones);
    for (size_t i = 0; i < catalogue->count; i++)
        catalogue->log_prior[i] = logf(catalogue->log_prior[i]) + log_quiet;
}
