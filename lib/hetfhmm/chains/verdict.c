/* Two quick tests of whether a genome looks like the work of independent chains. */
#include "hetfhmm/chains/chains.h"
#include "segments/blocks.h"

enum {
    PROBES = 64,
    MOST_READINGS = 100000, /* About a tenth of a second's work. More are thinned evenly. */
    FEWEST_SITES = 12,      /* A shorter block may be a cluster of badly mapped sites. */
};

/* Under independent chains two far places look alike about as often as the largest clone has the
 * same genotype at both: 1 time in 21, or 2 without phase. Related clones keep much of their
 * ancestor's genome, and so mostly look alike more often than this. */
static const double MOST_ALIKE = 0.13;

/* The share of clear jumps that move both haplotypes. A chain draws both anew, whereas a real gain
 * or loss moves one, and only coincident breaks and artefacts seem to move both. */
static const double BOTH_IF_INDEPENDENT = 0.5, BOTH_IF_RELATED = 0.15;

/* The log odds from the jumps that overrule the test of likeness. */
static const double DECISIVE = 6;

/* Whether two blocks could have the same copies, allowing for the errors of real data. */
static bool look_alike(const struct blocks *blocks, size_t first, size_t second)
{
    const double level_slack = 0.15, fraction_slack = 0.03;
    for (size_t s = 0; s < blocks->samples; s++) {
        const struct evidence *a = &blocks->evidence[first * blocks->samples + s];
        const struct evidence *b = &blocks->evidence[second * blocks->samples + s];
        if (fabs(a->level - b->level) > level_slack ||
            fabs(a->fraction - b->fraction) > fraction_slack)
            return false;
    }
    return true;
}

static bool keeps_returning(const struct blocks *blocks)
{
    size_t probe[PROBES], pairs = 0, alike = 0;
    for (size_t i = 0, block = 0; i < PROBES; i++) {
        while (blocks->block[block].last < i * blocks->sites->count / PROBES)
            block++;
        probe[i] = block;
        for (size_t j = 0; j < i; j++) {
            pairs += probe[j] != block;
            alike += probe[j] != block && look_alike(blocks, probe[j], block);
        }
    }
    return (double)alike >= MOST_ALIKE * (double)pairs;
}

static bool is_sound(const struct blocks *blocks, size_t block, const struct evidence *evidence)
{
    return blocks->block[block].last + 1 - blocks->block[block].first >= FEWEST_SITES &&
           evidence->level_information > 0 && evidence->allele_information > 0;
}

/* The log odds for independent chains from the jump into a block in one sample, or 0 if it is
 * unclear. Copies are shares of the total before. */
static double jump_log_odds(const struct blocks *blocks, size_t block, size_t sample)
{
    const double clear_errors = 4, least_ratio = 0.25;
    const struct evidence *to = &blocks->evidence[block * blocks->samples + sample];
    const struct evidence *from = to - blocks->samples;
    if (blocks->block[block].opens_contig || !is_sound(blocks, block - 1, from) ||
        !is_sound(blocks, block, to))
        return 0;
    const double growth = exp2(to->level - from->level), wave = blocks_level_floor(blocks, sample);
    const double error =
        sqrt(1 / to->level_information + 1 / from->level_information + 1 / to->allele_information +
             1 / from->allele_information + 2 * wave * wave) *
        M_LN2 * greater(growth, 1);
    const double a = fabs(growth * to->fraction - from->fraction);
    const double b = fabs(growth * (1 - to->fraction) - (1 - from->fraction));
    if (greater(a, b) <= clear_errors * error)
        return 0;
    return lesser(a, b) > least_ratio * greater(a, b)
               ? log(BOTH_IF_INDEPENDENT / BOTH_IF_RELATED)
               : log((1 - BOTH_IF_INDEPENDENT) / (1 - BOTH_IF_RELATED));
}

static bool look_independent(const struct blocks *blocks)
{
    if (blocks->scattered)
        return true;
    double log_odds = 0; /* Samples see the same jumps, so theirs are averaged. */
    for (size_t block = 1; block < blocks->count; block++)
        for (size_t s = 0; s < blocks->samples; s++)
            log_odds += jump_log_odds(blocks, block, s) / (double)blocks->samples;
    return log_odds > (keeps_returning(blocks) ? DECISIVE : -DECISIVE);
}

static struct sites thin(const struct sites *all, size_t samples, struct pool *pool)
{
    const size_t stride = 1 + all->count * samples / MOST_READINGS,
                 count = 1 + (all->count - 1) / stride;
    const struct sites few = {.count = count,
                              .site = POOL_ARRAY(pool, struct site, count),
                              .reading = POOL_ARRAY(pool, struct reading, count * samples)};
    for (size_t i = 0; !pool->failed && i < count; i++) {
        few.site[i] = all->site[i * stride];
        memcpy(few.reading + i * samples, all->reading + i * stride * samples,
               samples * sizeof *few.reading);
    }
    return few;
}

clonal_status chains_suit(const struct problem *problem, bool *suit)
{
    struct pool pool = {0};
    struct blocks blocks = {0};
    struct tumour tumour = *problem->tumour;
    struct problem thinned = *problem;
    tumour.germline = thin(&tumour.germline, tumour.sample_count, &pool);
    thinned.tumour = &tumour;
    const clonal_status status =
        pool.failed ? CLONAL_ERROR_MEMORY : blocks_build(&blocks, &thinned);
    *suit = status == CLONAL_OK && look_independent(&blocks);
    blocks_release(&blocks);
    pool_release(&pool);
    return status;
}
