/* Each block's options: the best that the catalogue and a climb from there can find, and those that
 * its neighbours would have it keep. Until the end, an unphased block lists one of each pair of
 * mirror images. */
#include "fhmm/genome/trellis.h"

#include "tree/tree.h"

enum { OWN = 11, CARRIED = 4, MOST_CLIMBS = 12 };
_Static_assert(2 * (OWN + 1 + 2 * CARRIED) <= RELATED_MAX_OPTIONS, "no room for the mirror images");

static const double MARGIN = 9; /* Nats below a block's best state at which others are dropped. */

static const double UNEXPLAINED = 0.5; /* The posterior of a stray event. */

struct picker {
    struct related *fit;
    const struct lineage *lineage;
    int32_t order[LINEAGE_MAX_NODES]; /* Parents first. */
    bool restarted;                   /* Listed states must be weighed again, for a new climb. */
};

static struct karyotype mirror_of(const struct karyotype *state, size_t clones)
{
    struct karyotype mirror = *state;
    for (size_t clone = 0; clone <= clones; clone++) {
        mirror.copies[clone][0] = state->copies[clone][1];
        mirror.copies[clone][1] = state->copies[clone][0];
    }
    return mirror;
}

/* Above zero if A leads in the first clone whose haplotypes differ; zero if none do. */
static int lean_of(const struct picker *picker, const struct karyotype *state)
{
    for (size_t i = 0; i <= picker->lineage->clones; i++) {
        const uint8_t *copies = state->copies[picker->order[i]];
        if (copies[0] != copies[1])
            return copies[0] - copies[1];
    }
    return 0;
}

static bool is_symmetric(const struct block *block)
{
    return !block->phased && block->normal_copies != 1;
}

static size_t find_state(const struct karyotype *states, size_t count,
                         const struct karyotype *state, size_t clones)
{
    size_t at = 0;
    for (; at < count; at++) {
        size_t clone = clones;
        while (clone > 0 && !memcmp(states[at].copies[clone], state->copies[clone], 2))
            clone--;
        if (clone == 0)
            break;
    }
    return at;
}

/* Keeps the best `most` states in order of merit. */
static void insert(struct karyotype *states, double *merits, size_t *count, size_t most,
                   const struct karyotype *state, double merit)
{
    if (*count == most && merit <= merits[most - 1])
        return;
    size_t at = *count < most ? (*count)++ : most - 1;
    for (; at > 0 && merits[at - 1] < merit; at--) {
        states[at] = states[at - 1];
        merits[at] = merits[at - 1];
    }
    states[at] = *state;
    merits[at] = merit;
}

static void consider(const struct picker *picker, size_t block, const struct karyotype *state)
{
    struct column *column = &picker->fit->column[block];
    struct options *options = &column->options;
    const size_t at = find_state(options->state, options->count, state, picker->lineage->clones);
    if (at < options->count && !picker->restarted)
        return;
    const double prior = trellis_prior(picker->fit, picker->lineage, state);
    if (prior == 0)
        return;
    const double log_prior = log(prior);
    const struct emission emission = emission_of(&column->gauge, state);
    if (log_prior + emission.strict > column->summit.height)
        column->summit = (struct summit){*state, log_prior + emission.strict};
    if (at == options->count)
        insert(options->state, column->merit, &options->count, OWN, state,
               log_prior + emission.log_likelihood);
}

static void offer(const struct picker *picker, size_t block, const struct karyotype *state)
{
    const struct block *place = &picker->fit->blocks->block[block];
    const int lean = lean_of(picker, state);
    if (lean >= 0 || place->phased)
        consider(picker, block, state);
    if (place->normal_copies != 1 && (lean < 0 || (lean > 0 && place->phased))) {
        const struct karyotype mirror = mirror_of(state, picker->lineage->clones);
        consider(picker, block, &mirror);
    }
}

static void offer_changes(void *context, size_t block, const struct changes *changes)
{
    const struct picker *picker = context;
    struct karyotype state = {{{1, picker->fit->blocks->block[block].normal_copies != 1}}};
    for (size_t i = 1; i <= picker->lineage->clones; i++) {
        const int32_t clone = picker->order[i], parent = picker->lineage->parent[clone];
        for (int haplotype = 0; haplotype < 2; haplotype++) {
            const int copies = state.copies[parent][haplotype] + changes->by[clone][haplotype];
            if (copies < 0 || copies > EVENTS_MAX_COPIES)
                return;
            state.copies[clone][haplotype] = (uint8_t)copies;
        }
    }
    offer(picker, block, &state);
}

/* Offers the unchanged genome, and the clonal state nearest to what the purest sample shows, which
 * is how amplifications are found. */
static void offer_clonal(struct picker *picker, size_t block)
{
    const struct lineage *lineage = picker->lineage;
    const struct blocks *blocks = picker->fit->blocks;
    const bool haploid = blocks->block[block].normal_copies == 1;
    struct changes changes = {0};
    int8_t *trunk = changes.by[picker->fit->trunk];
    trunk[0] = lineage->doubled;
    trunk[1] = (int8_t)(lineage->doubled && !haploid);
    offer_changes(picker, block, &changes);

    size_t purest = 0;
    for (size_t sample = 1; sample < lineage->samples; sample++)
        purest =
            lineage_phi(lineage, sample)[0] < lineage_phi(lineage, purest)[0] ? sample : purest;
    const struct evidence *evidence = &blocks->evidence[block * blocks->samples + purest];
    const double purity = 1 - lineage_phi(lineage, purest)[0];
    if (evidence->level_information == 0 || purity <= 0)
        return;
    const double total = exp2(evidence->level - lineage->calibration[purest].offset - haploid);
    const double share[] = {haploid ? 1 : evidence->fraction, 1 - evidence->fraction};
    for (int haplotype = 0; haplotype < 2 - haploid; haplotype++) {
        const double gained = (total * share[haplotype] - 1) / purity;
        trunk[haplotype] = (int8_t)lround(clamp(gained, -1, EVENTS_MAX_COPIES - 1));
    }
    offer_changes(picker, block, &changes);
}

static struct changes changes_of(const struct lineage *lineage, const struct karyotype *state)
{
    struct changes changes = {0};
    for (size_t clone = 1; clone <= lineage->clones; clone++)
        for (int haplotype = 0; haplotype < 2; haplotype++)
            changes.by[clone][haplotype] =
                (int8_t)(state->copies[clone][haplotype] -
                         state->copies[lineage->parent[clone]][haplotype]);
    return changes;
}

/* Adds or removes one event at a time while that raises the block's summit. */
static void climb(struct picker *picker, size_t block)
{
    const struct column *column = &picker->fit->column[block];
    double height = -INFINITY;
    for (int round = 0; round < MOST_CLIMBS && column->summit.height > height; round++) {
        struct changes changes = changes_of(picker->lineage, &column->summit.state);
        height = column->summit.height;
        for (size_t clone = 1; clone <= picker->lineage->clones; clone++) {
            for (int move = 0; move < 4; move++) {
                int8_t *by = &changes.by[clone][move / 2];
                const int8_t before = *by;
                *by = (int8_t)clamp(before + (move % 2 ? 1 : -1), -INT8_MAX, INT8_MAX);
                offer_changes(picker, block, &changes);
                *by = before;
            }
        }
    }
}

/* A block that nothing explains may be an event or two away from its neighbour. */
static void climb_from(struct picker *picker, size_t block, size_t neighbour)
{
    struct column *column = &picker->fit->column[block];
    const struct karyotype start = picker->fit->column[neighbour].summit.state;
    const struct summit before = column->summit;
    if (emission_of(&column->gauge, &before.state).share[ACCOUNT_STRAY] < UNEXPLAINED)
        return;
    column->summit.height = -INFINITY;
    offer(picker, block, &start);
    climb(picker, block);
    if (column->summit.height < before.height)
        column->summit = before;
}

static void climb_from_neighbours(struct picker *picker)
{
    const struct blocks *blocks = picker->fit->blocks;
    picker->restarted = true;
    for (size_t block = 1; block < blocks->count; block++)
        if (!blocks->block[block].opens_contig)
            climb_from(picker, block, block - 1);
    for (size_t block = blocks->count - 1; block > 0; block--)
        if (!blocks->block[block].opens_contig)
            climb_from(picker, block - 1, block);
}

/* The summit stays, however poor its merit, for the decoder. */
static void trim(struct column *column, size_t clones)
{
    struct options *options = &column->options;
    while (column->merit[options->count - 1] < column->merit[0] - MARGIN)
        options->count--;
    column->chosen = options->count;
    if (find_state(options->state, options->count, &column->summit.state, clones) == options->count)
        options->state[options->count++] = column->summit.state;
}

/* The best few states so far on a walk along a contig, under "stay, or redraw them all". */
struct beam {
    size_t count;
    struct karyotype state[CARRIED];
    double merit[CARRIED];
};

static struct beam carry(const struct picker *picker, size_t block, const struct beam *beam,
                         double chance)
{
    struct column *column = &picker->fit->column[block];
    struct options *options = &column->options;
    const size_t clones = picker->lineage->clones;
    struct beam next = {0};
    for (size_t i = 0; i < beam->count; i++) {
        const double stay = emission_of(&column->gauge, &beam->state[i]).log_likelihood;
        insert(next.state, next.merit, &next.count, CARRIED, &beam->state[i],
               beam->merit[i] - beam->merit[0] + stay);
    }
    const double toll = log(chance);
    for (size_t i = 0; i < column->chosen && i < CARRIED; i++) {
        const size_t at = find_state(next.state, next.count, &options->state[i], clones);
        if (at == next.count)
            insert(next.state, next.merit, &next.count, CARRIED, &options->state[i],
                   column->merit[i] + toll);
    }
    for (size_t i = 0; i < next.count && next.merit[i] > next.merit[0] - 2 * MARGIN; i++) {
        const bool flip =
            is_symmetric(&picker->fit->blocks->block[block]) && lean_of(picker, &next.state[i]) < 0;
        const struct karyotype state = flip ? mirror_of(&next.state[i], clones) : next.state[i];
        if (find_state(options->state, options->count, &state, clones) == options->count)
            options->state[options->count++] = state;
    }
    return next;
}

static void carry_both_ways(const struct picker *picker)
{
    const struct blocks *blocks = picker->fit->blocks;
    struct beam beam = {0};
    for (size_t block = 0; block < blocks->count; block++) {
        beam.count = blocks->block[block].opens_contig ? 0 : beam.count;
        beam = carry(picker, block, &beam, blocks->block[block].chance);
    }
    for (size_t block = blocks->count; block-- > 0;) {
        const bool last = blocks_closes_contig(blocks, block);
        beam.count = last ? 0 : beam.count;
        beam = carry(picker, block, &beam, last ? 1 : blocks->block[block + 1].chance);
    }
}

static void add_mirror_images(const struct picker *picker, size_t block)
{
    struct column *column = &picker->fit->column[block];
    struct options *options = &column->options;
    const bool symmetric = is_symmetric(&picker->fit->blocks->block[block]);
    const size_t listed = options->count;
    for (size_t i = 0; i < listed; i++)
        options->count += symmetric && lean_of(picker, &options->state[i]) != 0;
    for (size_t i = listed, at = options->count; i-- > 0;) {
        const struct karyotype state = options->state[i];
        if (symmetric && lean_of(picker, &state) != 0) {
            options->state[--at] = mirror_of(&state, picker->lineage->clones);
            column->twin[at] = true;
        }
        options->state[--at] = state;
        column->twin[at] = false;
    }
    options->best = 0;
}

void related_shortlist(struct related *fit, const struct lineage *lineage)
{
    struct picker picker = {.fit = fit, .lineage = lineage};
    tree_preorder(lineage->clones + 1, lineage->parent, picker.order);
    trellis_prepare(fit, lineage);
    fit->linked = false;
    for (size_t block = 0; block < fit->blocks->count; block++) {
        fit->column[block].options.count = 0;
        fit->column[block].summit.height = -INFINITY;
        offer_clonal(&picker, block);
    }
    catalogue_pick(fit->catalogue, lineage, offer_changes, &picker);
    for (size_t block = 0; block < fit->blocks->count; block++)
        climb(&picker, block);
    climb_from_neighbours(&picker);
    for (size_t block = 0; block < fit->blocks->count; block++)
        trim(&fit->column[block], lineage->clones);
    carry_both_ways(&picker);
    for (size_t block = 0; block < fit->blocks->count; block++)
        add_mirror_images(&picker, block);
}
