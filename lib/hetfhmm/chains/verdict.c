/* Two quick tests of whether a genome looks like the work of independent chains. */
#include "hetfhmm/chains/chains.h"

enum {
    PROBES = 64,
    FEWEST_SITES = 12, /* A shorter block may be a cluster of badly mapped sites. */
};

/* Under independent chains two far places look alike about as often as the largest clone has the
 * same genotype at both: 1 time in 21, or 2 without phase. Related clones keep much of their
 * ancestor's genome, and so mostly look alike more often than this. */
static const double MOST_ALIKE = 0.13;

/* The share of clear jumps that move both haplotypes. A chain draws both anew, whereas a real gain
 * or loss moves one, and only coincident breaks and artefacts seem to move both. */
static const double BOTH_IF_INDEPENDENT = 0.5, BOTH_IF_RELATED = 0.15;

/* Log odds beyond which no fit is needed to choose. Phased input is the paper's own setting, and
 * there any odds in favour will do: with few jumps the two fits' scores are no better a guide. */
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
 * unclear. Copies are shares of the total before. Without phase, the smaller jump is believed. */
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
    bool clear = true, both = true;
    for (int side = 0; side <= !blocks->block[block].phased; side++) {
        const double fraction = side ? 1 - to->fraction : to->fraction;
        const double a = fabs(growth * fraction - from->fraction);
        const double b = fabs(growth * (1 - fraction) - (1 - from->fraction));
        clear &= greater(a, b) > clear_errors * error;
        both &= lesser(a, b) > least_ratio * greater(a, b);
    }
    return !clear ? 0
           : both ? log(BOTH_IF_INDEPENDENT / BOTH_IF_RELATED)
                  : log((1 - BOTH_IF_INDEPENDENT) / (1 - BOTH_IF_RELATED));
}

enum chains_verdict chains_judge(const struct blocks *blocks)
{
    if (blocks->scattered)
        return CHAINS_CERTAIN;
    double log_odds = 0; /* Samples see the same jumps, so theirs are averaged. */
    for (size_t block = 1; block < blocks->count; block++)
        for (size_t s = 0; s < blocks->samples; s++)
            log_odds += jump_log_odds(blocks, block, s) / (double)blocks->samples;
    if (keeps_returning(blocks))
        return log_odds > DECISIVE ? CHAINS_POSSIBLE : CHAINS_RULED_OUT;
    return log_odds > (blocks->phased ? 0 : DECISIVE) ? CHAINS_CERTAIN
           : log_odds < -DECISIVE                     ? CHAINS_RULED_OUT
                                                      : CHAINS_POSSIBLE;
}
