/* Two quick tests of whether a genome looks like the work of independent chains. */
#include "hetfhmm/chains/chains.h"
#include "segments/segmentation.h"

enum {
    PROBES = 64,
    MOST_READINGS = 100000, /* About a tenth of a second's work. More are thinned evenly. */
    FEWEST_SITES = 12,      /* A shorter segment may be a cluster of badly mapped sites. */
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

/* Whether two segments could have the same copies, allowing for the errors of real data. */
static bool look_alike(const struct segmentation *segmentation, size_t first, size_t second)
{
    const double log_ratio_slack = 0.15, fraction_slack = 0.03;
    for (size_t s = 0; s < segmentation->samples; s++) {
        const struct segment_summary *a = &segmentation->summary[first * segmentation->samples + s];
        const struct segment_summary *b =
            &segmentation->summary[second * segmentation->samples + s];
        if (fabs(a->log_ratio - b->log_ratio) > log_ratio_slack ||
            fabs(a->fraction - b->fraction) > fraction_slack)
            return false;
    }
    return true;
}

static bool keeps_returning(const struct segmentation *segmentation)
{
    size_t probe[PROBES], pairs = 0, alike = 0;
    for (size_t i = 0, segment = 0; i < PROBES; i++) {
        while (segmentation->segment[segment].last < i * segmentation->sites->count / PROBES)
            segment++;
        probe[i] = segment;
        for (size_t j = 0; j < i; j++) {
            pairs += probe[j] != segment;
            alike += probe[j] != segment && look_alike(segmentation, probe[j], segment);
        }
    }
    return (double)alike >= MOST_ALIKE * (double)pairs;
}

static bool is_sound(const struct segmentation *segmentation, size_t segment,
                     const struct segment_summary *summary)
{
    return segmentation->segment[segment].last + 1 - segmentation->segment[segment].first >=
               FEWEST_SITES &&
           summary->log_ratio_information > 0 && summary->allele_information > 0;
}

/* The log odds for independent chains from the jump into a segment in one sample, or 0 if it is
 * unclear. Copies are shares of the total before. */
static double jump_log_odds(const struct segmentation *segmentation, size_t segment, size_t sample)
{
    const double clear_errors = 4, least_ratio = 0.25;
    const struct segment_summary *to =
        &segmentation->summary[segment * segmentation->samples + sample];
    const struct segment_summary *from = to - segmentation->samples;
    if (segmentation->segment[segment].opens_contig || !is_sound(segmentation, segment - 1, from) ||
        !is_sound(segmentation, segment, to))
        return 0;
    const double growth = exp2(to->log_ratio - from->log_ratio),
                 wave = segmentation_log_ratio_floor(segmentation, sample);
    const double error =
        sqrt(1 / to->log_ratio_information + 1 / from->log_ratio_information +
             1 / to->allele_information + 1 / from->allele_information + 2 * wave * wave) *
        M_LN2 * greater(growth, 1);
    const double a = fabs(growth * to->fraction - from->fraction);
    const double b = fabs(growth * (1 - to->fraction) - (1 - from->fraction));
    if (greater(a, b) <= clear_errors * error)
        return 0;
    return lesser(a, b) > least_ratio * greater(a, b)
               ? log(BOTH_IF_INDEPENDENT / BOTH_IF_RELATED)
               : log((1 - BOTH_IF_INDEPENDENT) / (1 - BOTH_IF_RELATED));
}

static bool look_independent(const struct segmentation *segmentation)
{
    if (segmentation->scattered)
        return true;
    double log_odds = 0; /* Samples see the same jumps, so theirs are averaged. */
    for (size_t segment = 1; segment < segmentation->count; segment++)
        for (size_t s = 0; s < segmentation->samples; s++)
            log_odds += jump_log_odds(segmentation, segment, s) / (double)segmentation->samples;
    return log_odds > (keeps_returning(segmentation) ? DECISIVE : -DECISIVE);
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
    struct segmentation segmentation = {0};
    struct tumour tumour = *problem->tumour;
    struct problem thinned = *problem;
    tumour.germline = thin(&tumour.germline, tumour.sample_count, &pool);
    thinned.tumour = &tumour;
    const clonal_status status =
        pool.failed ? CLONAL_ERROR_MEMORY : segmentation_build(&segmentation, &thinned);
    *suit = status == CLONAL_OK && look_independent(&segmentation);
    segmentation_release(&segmentation);
    pool_release(&pool);
    return status;
}
