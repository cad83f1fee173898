/* What the measured term knows of the units whatever the fit: their weights and variances. */
#include "clones/copy_number/proposals.h"
#include "clones/copy_number/term.h"

/* A genome has a few hundred units, of a few microseconds each. */
enum { MOST_THREADS = 16 };

static void weigh_units(struct measured *measured)
{
    const struct segments *segments = measured->segments;
    double genome = 0;
    for (size_t u = 0; u < segments->unit_count; u++)
        genome += segments->unit[u].covered;
    for (size_t u = 0; u < segments->unit_count; u++) {
        const double size = segments->unit[u].covered / (FULL_UNIT_SHARE * genome);
        measured->weight[u] = size < LEAST_UNIT_WEIGHT ? 0 : lesser(size, 1);
        measured->penalty[u] = lesser(DELETION_PENALTY * size, MOST_DELETION_PENALTY);
    }
    /* Y is short of sites, rich in repeats, and often lost. */
    for (const struct segment_span *span = segments->span; span < segments->span + segments->count;
         span++)
        if (segments->problem->study->contigs[span->contig].kind == CONTIG_Y)
            measured->weight[span->unit] = measured->penalty[span->unit] = 0;
    for (size_t u = 0; u < segments->unit_count; u++)
        measured->units += measured->weight[u];
}

static void set_waves(struct measured *measured)
{
    const struct segments *segments = measured->segments;
    for (size_t s = 0; s < segments->samples; s++)
        measured->wave[s] = hypot(segments->noise[s].wave, LEAST_WAVE);
    for (size_t u = 0; u < segments->unit_count; u++)
        measured->wave_share[u] = sqrt(segments_wave_variance(1, segments->unit[u].length));
}

/* By bisection, as no log ratio lies beyond 32. */
static double median_log_ratio(const struct segments *segments, size_t sample)
{
    double median = 0;
    for (int halving = 0; halving < 20; halving++) {
        double above = 0;
        for (size_t u = 0; u < segments->unit_count; u++) {
            const struct measurement *seen = &segments->measurement[u * segments->samples + sample];
            if (isfinite(seen->log_ratio_variance))
                above += copysign(segments->unit[u].length, seen->log_ratio - median);
        }
        median += ldexp((above > 0) - (above < 0), 4 - halving);
    }
    return median;
}

struct measured *measured_take_for(struct pool *pool, const struct evidence *evidence,
                                   const struct segments *segments, size_t threads)
{
    const size_t units = segments->unit_count, samples = segments->samples;
    struct measured *measured = POOL_ARRAY(pool, struct measured, 1);
    if (!measured)
        return NULL;
    *measured = (struct measured){.segments = segments,
                                  .evidence = evidence,
                                  .isa = evidence->isa,
                                  .samples = samples,
                                  .threads = threads,
                                  .scratch = POOL_ARRAY(pool, struct unit_scratch, threads),
                                  .weight = POOL_ARRAY(pool, double, units),
                                  .penalty = POOL_ARRAY(pool, double, units),
                                  .lists = POOL_ARRAY(pool, struct shortlist, units),
                                  .unexplained = POOL_ARRAY(pool, double, units),
                                  .ccf = POOL_ARRAY(pool, double, samples *PROPOSED_CLONES),
                                  .wave = POOL_ARRAY(pool, double, samples),
                                  .wave_share = POOL_ARRAY(pool, double, units),
                                  .errors = pool_take(pool, units, sizeof *measured->errors),
                                  .median = POOL_ARRAY(pool, double, samples),
                                  .x = POOL_ARRAY(pool, double, samples *(TREE_MAX_NODES + 1)),
                                  .priors = POOL_ARRAY(pool, struct edge_prior, TREE_MAX_NODES),
                                  .catalogue = {0, POOL_ARRAY(pool, struct state, CATALOGUE_SIZE),
                                                POOL_ARRAY(pool, float, CATALOGUE_SIZE)},
                                  .expected = POOL_ARRAY(pool, float, 2 * samples * CATALOGUE_SIZE),
                                  .empty = POOL_ARRAY(pool, float, CATALOGUE_SIZE)};
    for (size_t i = 0; measured->scratch && i < threads; i++)
        measured->scratch[i].copies = POOL_ARRAY(pool, float, 2 * samples * NEAR_STATES * KINDS);
    for (size_t u = 0; measured->lists && u < units; u++)
        measured->lists[u].real_copies = POOL_ARRAY(pool, float, 2 * samples);
    if (pool->failed)
        return NULL;
    weigh_units(measured);
    set_waves(measured);
    for (size_t s = 0; s < samples; s++)
        measured->median[s] = median_log_ratio(segments, s);
    return measured;
}

struct measured *measured_take(struct pool *pool, const struct evidence *evidence,
                               const struct segments *segments)
{
    const size_t threads = (size_t)evidence->problem->settings->threads;
    return measured_take_for(pool, evidence, segments,
                             threads < MOST_THREADS ? threads : MOST_THREADS);
}
