#include "fhmm/genome/catalogue.h"

#include "fhmm/genome/emission.h"
#include "fhmm/genome/events.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE = 32,        /* Blocks are scored this many at a time, one in each vector lane. */
    SCORED_TILES = 4, /* The largest blocks are enough to rank lineages. */
    MOST_STATES = 4096,
    TRUNK_REACH = 4, /* The most copies of a haplotype that a listed edge gains or loses. */
    BRANCH_REACH = 2,
};

/* In nats below the unchanged genome: enough for three subclonal events on top of a truncal one.
 * Several samples can tell rarer states apart, so shortlists then draw on a wider list. */
static const double BUDGET[2] = {11, 14}; /* [wide] */
static const size_t ROOM[2] = {MOST_STATES / 2, MOST_STATES};
static const float UNEXPLAINED = -16; /* The least that a block scores. */
static const float PICK_MARGIN = 10;

/* The states for one clone count and ancestor. The trunk's edge is numbered 1. */
struct list {
    size_t clones, count;
    struct changes state[MOST_STATES];
    float log_prior[MOST_STATES];
};

/* One sample's evidence on a tile's blocks, as the lineage's errors temper it. */
struct lanes {
    float coefficient[CURVE_SIZE][TILE];
    float level[TILE], level_weight[TILE], allele_weight[TILE];
};

/* What one state leads one sample to expect. */
struct expectation {
    float weight[4], level;
    int span;
};

struct sized_block {
    size_t sites, block;
};

struct catalogue {
    const struct blocks *blocks;
    enum isa isa;
    bool two_sided;                  /* A state and its mirror image may fit differently. */
    struct sized_block *order;       /* Largest first. */
    struct lanes *lanes;             /* [tile * samples + sample] */
    struct list *list;               /* [2 * wide + doubled] */
    size_t *heard, heard_count;      /* The samples that are not muted. */
    struct expectation *expectation; /* [heard sample * MOST_STATES + state] */
    double *fractions;
    double mixed[2][MOST_STATES];
    float score[MOST_STATES][TILE];
};

static int larger_first(const void *left, const void *right)
{
    const struct sized_block *a = left, *b = right;
    if (a->sites != b->sites)
        return a->sites > b->sites ? -1 : 1;
    return a->block < b->block ? -1 : a->block > b->block;
}

static void fill_lanes(struct catalogue *catalogue)
{
    const struct blocks *blocks = catalogue->blocks;
    for (size_t b = 0; b < blocks->count; b++) {
        const struct block *block = &blocks->block[b];
        catalogue->order[b] = (struct sized_block){block->last + 1 - block->first, b};
        catalogue->two_sided |= block->mirrored || block->phased;
    }
    qsort(catalogue->order, blocks->count, sizeof *catalogue->order, larger_first);
    for (size_t rank = 0; rank < blocks->count; rank++) {
        for (size_t sample = 0; sample < blocks->samples; sample++) {
            const size_t at = catalogue->order[rank].block * blocks->samples + sample;
            struct lanes *lanes = &catalogue->lanes[rank / TILE * blocks->samples + sample];
            lanes->level[rank % TILE] = (float)blocks->evidence[at].level;
            for (size_t i = 0; i < CURVE_SIZE; i++)
                lanes->coefficient[i][rank % TILE] = blocks->curve[at].coefficient[i];
        }
    }
}

static size_t tile_count(const struct blocks *blocks)
{
    return (blocks->count + TILE - 1) / TILE;
}

struct catalogue *catalogue_take(struct pool *pool, const struct blocks *blocks, enum isa isa)
{
    const size_t samples = blocks->samples;
    struct catalogue *catalogue = POOL_ARRAY(pool, struct catalogue, 1);
    if (!catalogue)
        return NULL;
    catalogue->blocks = blocks;
    catalogue->isa = isa;
    catalogue->order = POOL_ARRAY(pool, struct sized_block, blocks->count);
    catalogue->lanes = POOL_ARRAY(pool, struct lanes, tile_count(blocks) * samples);
    catalogue->list = POOL_ARRAY(pool, struct list, samples > 1 ? 4 : 2);
    catalogue->heard = POOL_ARRAY(pool, size_t, samples);
    catalogue->expectation = POOL_ARRAY(pool, struct expectation, samples * MOST_STATES);
    catalogue->fractions = POOL_ARRAY(pool, double, samples *LINEAGE_MAX_NODES);
    if (pool->failed)
        return NULL;
    fill_lanes(catalogue);
    return catalogue;
}

/* Lists states as if every other clone were the trunk's child. */
struct lister {
    struct list *list;
    size_t room;
    struct events trunk, branch;
    int ancestor; /* Copies of each haplotype. */
    struct changes changes;
};

/* `odds` is the most by which the remaining edges may lower the prior. `even` says that the edges
 * so far treat both haplotypes alike; of two mirror images, only one is listed. */
static void list_from(struct lister *lister, size_t edge, double prior, double odds, bool even)
{
    struct list *list = lister->list;
    if (edge > list->clones) {
        list->state[list->count] = lister->changes;
        list->log_prior[list->count++] = (float)log(prior);
        return;
    }
    const bool trunk = edge == 1;
    const struct events *events = trunk ? &lister->trunk : &lister->branch;
    const int reach = trunk ? TRUNK_REACH : BRANCH_REACH,
              doubling = trunk ? lister->ancestor - 1 : 0;
    const int a = trunk ? lister->ancestor : 1 + lister->changes.by[1][0];
    const int b = trunk ? lister->ancestor : 1 + lister->changes.by[1][1];
    const double unchanged = events_probability(events, a, b, a, b);
    const int most = odds * events->gain[1] < 1 ? 0 : reach;
    for (int by_a = -most; by_a <= most; by_a++) {
        for (int by_b = -most; by_b <= (even ? by_a : most) && list->count < lister->room; by_b++) {
            const double chance = events_probability(events, a, b, a + by_a, b + by_b);
            if (odds * chance < unchanged * (1 - 1e-9))
                continue;
            lister->changes.by[edge][0] = (int8_t)(by_a + doubling);
            lister->changes.by[edge][1] = (int8_t)(by_b + doubling);
            list_from(lister, edge + 1, prior * chance, odds * chance / unchanged,
                      even && by_a == by_b);
        }
    }
}

static const struct list *list_for(struct catalogue *catalogue, const struct lineage *lineage,
                                   bool wide)
{
    struct list *list = &catalogue->list[2 * wide + lineage->doubled];
    if (list->count > 0 && list->clones == lineage->clones)
        return list;
    struct lister lister = {.list = list, .room = ROOM[wide], .ancestor = lineage->doubled ? 2 : 1};
    events_set_rate(&lister.trunk, TRUNK_RATE);
    events_set_rate(&lister.branch, BRANCH_RATE);
    list->clones = lineage->clones;
    list->count = lister.room;
    for (int narrowing = 0; list->count == lister.room; narrowing++) {
        list->count = 0;
        list_from(&lister, 1, 1, exp(BUDGET[wide] - narrowing), true);
    }
    return list;
}

/* The list's edge 1 is the trunk's, whatever that clone's number; the two swap. */
static size_t clone_of_edge(size_t edge, size_t trunk)
{
    return edge == 1 ? trunk : edge == trunk ? 1 : edge;
}

/* Overwrites the mixed copies of each haplotype with the axis and the level. */
static SIMD_BODY void project_body(size_t n, double offset, double *a, double *b)
{
#pragma omp simd
    for (size_t i = 0; i < n; i++) {
        const struct mixture mixture = mixture_of(a[i], b[i]);
        a[i] = curve_axis(mixture.fraction);
        b[i] = genotype_log_ratio(mixture.total, offset);
    }
}
static SIMD_KERNEL(project, (size_t n, double offset, double *a, double *b), (n, offset, a, b))

static void expect(struct catalogue *catalogue, const struct list *list,
                   const struct lineage *lineage, size_t sample, struct expectation *expectation)
{
    const size_t trunk = (size_t)lineage_trunk(lineage);
    double *a = catalogue->mixed[0], *b = catalogue->mixed[1];
    for (size_t i = 0; i < list->count; i++)
        a[i] = b[i] = 1;
    for (size_t edge = 1; edge <= list->clones; edge++) {
        const double fraction =
            catalogue->fractions[sample * (list->clones + 1) + clone_of_edge(edge, trunk)];
        for (size_t i = 0; i < list->count; i++) {
            a[i] += fraction * list->state[i].by[edge][0];
            b[i] += fraction * list->state[i].by[edge][1];
        }
    }
    project(catalogue->isa, list->count, lineage->calibration[sample].offset, a, b);
    for (size_t i = 0; i < list->count; i++) {
        const struct curve_place place = curve_locate(a[i]);
        double w[4];
        curve_weights(place, w);
        expectation[i] = (struct expectation){
            {(float)w[0], (float)w[1], (float)w[2], (float)w[3]}, (float)b[i], place.span};
    }
}

static const struct list *prepare(struct catalogue *catalogue, const struct lineage *lineage,
                                  bool wide)
{
    const struct list *list = list_for(catalogue, lineage, wide);
    lineage_fractions(lineage, catalogue->fractions);
    catalogue->heard_count = 0;
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        if (lineage->calibration[sample].level_error >= MUTED_ERROR)
            continue;
        expect(catalogue, list, lineage, sample,
               catalogue->expectation + catalogue->heard_count * MOST_STATES);
        catalogue->heard[catalogue->heard_count++] = sample;
    }
    return list;
}

/* Listed states are diploid, so other blocks get no weight. */
static void weigh_tile(struct catalogue *catalogue, const struct lineage *lineage, size_t tile)
{
    const struct blocks *blocks = catalogue->blocks;
    for (size_t h = 0; h < catalogue->heard_count; h++) {
        const size_t sample = catalogue->heard[h];
        struct lanes *lanes = &catalogue->lanes[tile * blocks->samples + sample];
        for (size_t lane = 0; lane < TILE && tile * TILE + lane < blocks->count; lane++) {
            const size_t block = catalogue->order[tile * TILE + lane].block;
            const struct evidence *evidence = &blocks->evidence[block * blocks->samples + sample];
            const struct temper temper = temper_of(evidence, &lineage->calibration[sample]);
            const bool diploid = blocks->block[block].normal_copies == 2;
            lanes->allele_weight[lane] = (float)temper.allele;
            lanes->level_weight[lane] =
                diploid ? (float)(0.5 * temper.level * evidence->level_information) : 0;
        }
    }
}

static SIMD_BODY void add_misfits(const struct lanes *lanes, const struct expectation *expected,
                                  bool mirror, float *misfit)
{
    const int first = mirror ? CURVE_SIZE - 1 - expected->span : expected->span;
    const int step = mirror ? -1 : 1;
    const float *c0 = lanes->coefficient[first], *c1 = lanes->coefficient[first + step];
    const float *c2 = lanes->coefficient[first + 2 * step];
    const float *c3 = lanes->coefficient[first + 3 * step], *w = expected->weight;
#pragma omp simd
    for (int lane = 0; lane < TILE; lane++) {
        const float alleles = w[0] * c0[lane] + w[1] * c1[lane] + w[2] * c2[lane] + w[3] * c3[lane];
        const float gap = expected->level - lanes->level[lane];
        misfit[lane] +=
            lanes->allele_weight[lane] * alleles + lanes->level_weight[lane] * gap * gap;
    }
}

/* Fills `score`, and raises each lane of `best` to its highest. */
static SIMD_BODY void score_tile_body(struct catalogue *catalogue, const struct list *list,
                                      const struct lanes *lanes, float *best)
{
    const bool two_sided = catalogue->two_sided;
    for (size_t i = 0; i < list->count; i++) {
        float misfit[TILE], mirrored[TILE];
#pragma omp simd
        for (int lane = 0; lane < TILE; lane++) {
            misfit[lane] = -list->log_prior[i];
            mirrored[lane] = two_sided ? misfit[lane] : INFINITY;
        }
        for (size_t h = 0; h < catalogue->heard_count; h++) {
            const struct expectation *expected = &catalogue->expectation[h * MOST_STATES + i];
            add_misfits(&lanes[catalogue->heard[h]], expected, false, misfit);
            if (two_sided)
                add_misfits(&lanes[catalogue->heard[h]], expected, true, mirrored);
        }
#pragma omp simd
        for (int lane = 0; lane < TILE; lane++) {
            const float score = -(misfit[lane] < mirrored[lane] ? misfit[lane] : mirrored[lane]);
            catalogue->score[i][lane] = score;
            best[lane] = score > best[lane] ? score : best[lane];
        }
    }
}
static SIMD_KERNEL(score_tile,
                   (struct catalogue * catalogue, const struct list *list,
                    const struct lanes *lanes, float *best),
                   (catalogue, list, lanes, best))

/* Returns the number of lanes in use. */
static size_t run_tile(struct catalogue *catalogue, const struct list *list,
                       const struct lineage *lineage, size_t tile, float *best)
{
    const size_t left = catalogue->blocks->count - tile * TILE;
    for (int lane = 0; lane < TILE; lane++)
        best[lane] = -INFINITY;
    weigh_tile(catalogue, lineage, tile);
    score_tile(catalogue->isa, catalogue, list, catalogue->lanes + tile * lineage->samples, best);
    return left < TILE ? left : TILE;
}

double catalogue_score(struct catalogue *catalogue, const struct lineage *lineage)
{
    const struct list *list = prepare(catalogue, lineage, false);
    const double least = UNEXPLAINED - 2.0 * (double)catalogue->heard_count;
    double total = 0;
    for (size_t tile = 0; tile < tile_count(catalogue->blocks) && tile < SCORED_TILES; tile++) {
        float best[TILE];
        const size_t used = run_tile(catalogue, list, lineage, tile, best);
        for (size_t lane = 0; lane < used; lane++)
            total += greater(best[lane], least);
    }
    return total;
}

/* The states that score above `least` in one lane, best first. */
static size_t best_in_lane(const struct catalogue *catalogue, size_t states, size_t lane,
                           float least, size_t *picks)
{
    size_t count = 0;
    for (size_t i = 0; i < states; i++) {
        const float score = catalogue->score[i][lane];
        if (score <= least)
            continue;
        size_t at = count < CATALOGUE_PICKS ? count++ : count - 1;
        for (; at > 0 && catalogue->score[picks[at - 1]][lane] < score; at--)
            picks[at] = picks[at - 1];
        picks[at] = i;
        if (count == CATALOGUE_PICKS)
            least = catalogue->score[picks[count - 1]][lane];
    }
    return count;
}

void catalogue_pick(struct catalogue *catalogue, const struct lineage *lineage,
                    catalogue_visit *visit, void *context)
{
    const struct list *list = prepare(catalogue, lineage, lineage->samples > 1);
    const size_t trunk = (size_t)lineage_trunk(lineage);
    struct changes changes = {0};
    for (size_t tile = 0; tile < tile_count(catalogue->blocks); tile++) {
        float best[TILE];
        const size_t used = run_tile(catalogue, list, lineage, tile, best);
        for (size_t lane = 0; lane < used; lane++) {
            size_t picks[CATALOGUE_PICKS];
            const size_t count =
                best_in_lane(catalogue, list->count, lane, best[lane] - PICK_MARGIN, picks);
            for (size_t i = 0; i < count; i++) {
                for (size_t edge = 1; edge <= list->clones; edge++)
                    memcpy(changes.by[clone_of_edge(edge, trunk)], list->state[picks[i]].by[edge],
                           sizeof changes.by[0]);
                visit(context, catalogue->order[tile * TILE + lane].block, &changes);
            }
        }
    }
}
