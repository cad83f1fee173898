/* The chains are the tree's edges, and each holds its own gains and losses. At a cut, and apart
 * from the other edges, it keeps them, or begins or ends one event, or draws them all anew. It must
 * draw if its parent has changed so that it cannot keep them. Single events follow Metropolis's
 * rule, so that every move leaves the edge's prior stationary. */
#include "fhmm/genome/trellis.h"

enum { STEPS = 4 };

/* Step s changes haplotype s / 2 by this. */
static const int STEP[STEPS] = {-1, 1, -1, 1};

/* Redraws, as a share of the chance of trying one step. They allow for amplifications, and for
 * breakpoints too close to tell apart. */
static const double REDRAW_SHARE = 0.2;

/* An event shows only where the parent's copies allow it, so it may begin or end just where they
 * change. This is the chance of a redraw there. */
static const double UNMASKING = 0.25;

/* A block's options on one edge, laid out for vectors. */
struct targets {
    double inherited[2][RELATED_MAX_OPTIONS], change[2][RELATED_MAX_OPTIONS];
    double masks[RELATED_MAX_OPTIONS], prior[RELATED_MAX_OPTIONS], stay[RELATED_MAX_OPTIONS];
    double arrive[STEPS][RELATED_MAX_OPTIONS]; /* From the state that this step would lead to. */
};

/* A source's state on one edge. */
struct source {
    int inherited[2], change[2];
};

/* Whether such a parent rules out some single event, or makes it rare. */
static bool masks_events(const int inherited[2])
{
    return inherited[0] == 0 || inherited[1] == 0 ||
           inherited[0] + inherited[1] == GENOTYPE_MAX_COPIES;
}

static void lay_out_target(const struct events *events, const int inherited[2],
                           const uint8_t copies[2], double chance, struct targets *targets,
                           size_t j)
{
    const double prior =
        events_probability(events, inherited[0], inherited[1], copies[0], copies[1]);
    targets->prior[j] = prior;
    targets->masks[j] = masks_events(inherited);
    targets->stay[j] = 1 - REDRAW_SHARE * chance;
    for (int haplotype = 0; haplotype < 2; haplotype++) {
        targets->inherited[haplotype][j] = inherited[haplotype];
        targets->change[haplotype][j] = copies[haplotype] - inherited[haplotype];
    }
    for (int s = 0; s < STEPS; s++) {
        const double other = events_probability(events, inherited[0], inherited[1],
                                                copies[0] + (s < 2 ? STEP[s] : 0),
                                                copies[1] + (s < 2 ? 0 : STEP[s]));
        const double flow = chance * lesser(prior, other);
        targets->stay[j] -= flow / prior;
        targets->arrive[s][j] = other > 0 ? flow / other : 0;
    }
}

static void lay_out(const struct related *fit, const struct lineage *lineage, size_t index,
                    size_t clone, struct targets *targets)
{
    const struct column *column = &fit->column[index];
    const struct block *block = &fit->blocks->block[index];
    for (size_t j = 0; j < column->options.count; j++) {
        const struct karyotype *state = &column->options.state[j];
        const int inherited[] = {trellis_inherited(fit, lineage, state, clone, 0),
                                 trellis_inherited(fit, lineage, state, clone, 1)};
        lay_out_target(&fit->events[clone], inherited, state->copies[clone], block->chance, targets,
                       j);
    }
}

static SIMD_BODY double can_keep(double inherited, double change)
{
    const double copies = inherited + change, most = inherited > 0 ? EVENTS_MAX_COPIES : 0;
    return (copies >= 0 ? 1.0 : 0.0) * (copies <= most ? 1.0 : 0.0);
}

/* One edge's factor in the transitions from a source. */
static SIMD_BODY void edge_factor_body(const struct targets *to, size_t n,
                                       const struct source *from, double redraw, double *factor)
{
    const double change_a = from->change[0], change_b = from->change[1];
    const double parent = 1024 * from->inherited[0] + from->inherited[1],
                 masks = masks_events(from->inherited);
#pragma omp simd
    for (size_t j = 0; j < n; j++) {
        /* 0 for the same changes, and a code of its own for each single step. */
        const double gap = 1024 * (change_a - to->change[0][j]) + (change_b - to->change[1][j]);
        const double stay = to->stay[j], a_down = to->arrive[0][j], a_up = to->arrive[1][j];
        const double b_down = to->arrive[2][j], b_up = to->arrive[3][j];
        const double near = (gap == 0 ? stay : 0) + (gap == -1024 ? a_down : 0) +
                            (gap == 1024 ? a_up : 0) + (gap == -1 ? b_down : 0) +
                            (gap == 1 ? b_up : 0);
        const double free =
            can_keep(to->inherited[0][j], change_a) * can_keep(to->inherited[1][j], change_b);
        const double moved =
            1024 * to->inherited[0][j] + to->inherited[1][j] != parent ? UNMASKING : 0;
        const double kept = 1 - moved * greater(masks, to->masks[j]);
        factor[j] = kept * near + (1 - kept * free * (1 - redraw)) * to->prior[j];
    }
}
static SIMD_KERNEL(edge_factor,
                   (const struct targets *to, size_t n, const struct source *from, double redraw,
                    double *factor),
                   (to, n, from, redraw, factor))

/* Few sources differ on any one edge, so each distinct one is worked out once. */
static void multiply_edge(const struct related *fit, const struct lineage *lineage, size_t block,
                          size_t clone, struct transitions *transitions)
{
    const struct column *column = &fit->column[block];
    double factor[RELATED_MAX_OPTIONS][RELATED_MAX_OPTIONS];
    struct source seen[RELATED_MAX_OPTIONS];
    const double redraw = REDRAW_SHARE * fit->blocks->block[block].chance;
    size_t distinct = 0;
    struct targets targets;
    lay_out(fit, lineage, block, clone, &targets);
    for (size_t i = 0; i < transitions->sources; i++) {
        const struct karyotype *state = &column[-1].options.state[i];
        struct source source;
        for (int haplotype = 0; haplotype < 2; haplotype++) {
            source.inherited[haplotype] = trellis_inherited(fit, lineage, state, clone, haplotype);
            source.change[haplotype] =
                state->copies[clone][haplotype] - source.inherited[haplotype];
        }
        size_t at = 0;
        while (at < distinct && memcmp(&seen[at], &source, sizeof source) != 0)
            at++;
        if (at == distinct) {
            seen[distinct++] = source;
            edge_factor(fit->isa, &targets, transitions->targets, &source, redraw, factor[at]);
        }
#pragma omp simd
        for (size_t j = 0; j < transitions->targets; j++)
            transitions->from[i][j] *= factor[at][j];
    }
}

static void link_block(struct related *fit, const struct lineage *lineage, size_t block)
{
    struct column *column = &fit->column[block];
    struct transitions *transitions = &column->transitions;
    const bool opens = fit->blocks->block[block].opens_contig;
    transitions->targets = column->options.count;
    transitions->sources = opens ? 1 : column[-1].options.count;
    for (size_t i = 0; i < transitions->sources; i++)
        for (size_t j = 0; j < transitions->targets; j++)
            transitions->from[i][j] =
                opens ? trellis_prior(fit, lineage, &column->options.state[j]) : 1;
    for (size_t clone = 1; clone <= lineage->clones && !opens; clone++)
        multiply_edge(fit, lineage, block, clone, transitions);
}

void trellis_link(struct related *fit, const struct lineage *lineage)
{
    for (size_t block = 0; block < fit->blocks->count && !fit->linked; block++)
        link_block(fit, lineage, block);
    fit->linked = true;
}
