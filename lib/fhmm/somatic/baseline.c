#include "fhmm/somatic/baseline.h"

/* Blocks are balanced within about this of an allele fraction of a half, and alike within about
 * this difference of level. */
static const double BALANCED = 0.035, ALIKE = 0.04;

/* At most this many blocks are tried as the baseline. */
enum { MOST_TRIED = 256 };

/* A haplotype has been gained, or lost, if it is this far from one copy in the mean cell. */
static const double CHANGED = 0.1;

/* Each such further excess allows a variant one more copy. */
static const double EXCESS_A_COPY = 0.6;

static const struct evidence *evidence_of(const struct blocks *blocks, size_t block)
{
    return blocks->evidence + block * blocks->samples;
}

/* A block's sites, discounted as far as it is out of balance. */
static double balanced_sites(const struct blocks *blocks, size_t index)
{
    const struct block *block = &blocks->block[index];
    double imbalance = 0;
    for (size_t s = 0; s < blocks->samples; s++) {
        const struct evidence *evidence = evidence_of(blocks, index) + s;
        if (evidence->allele_information > 0)
            imbalance += fabs(evidence->fraction - 0.5) / BALANCED / (double)blocks->samples;
    }
    const double sites = block->normal_copies == 2 ? (double)(block->last - block->first + 1) : 0;
    return sites / (1 + imbalance * imbalance * imbalance * imbalance);
}

/* What one block counts for towards a baseline at another's levels. */
static double support(const struct blocks *blocks, size_t block, size_t tried)
{
    const struct evidence *one = evidence_of(blocks, block), *other = evidence_of(blocks, tried);
    double distance = 0;
    for (size_t s = 0; s < blocks->samples; s++) {
        const double gap =
            one[s].level_information > 0 ? (one[s].level - other[s].level) / ALIKE : 0;
        distance += gap * gap / (double)blocks->samples;
    }
    return distance < -EXPF_FLOOR ? balanced_sites(blocks, block) * exp(-distance / 2) : 0;
}

void baseline_find(const struct blocks *blocks, double *baseline)
{
    size_t best = 0;
    double most = 0;
    for (size_t tried = 0; tried < blocks->count; tried += 1 + blocks->count / MOST_TRIED) {
        double sum = 0;
        for (size_t block = 0; block < blocks->count; block++)
            sum += support(blocks, block, tried);
        best = sum > most ? tried : best;
        most = greater(sum, most);
    }
    for (size_t s = 0; s < blocks->samples; s++) {
        double sum = 0, weight = 0;
        for (size_t block = 0; block < blocks->count; block++) {
            const struct evidence *evidence = evidence_of(blocks, block) + s;
            const double counts =
                evidence->level_information > 0 ? support(blocks, block, best) : 0;
            sum += counts * evidence->level;
            weight += counts;
        }
        baseline[s] = weight > 0 ? sum / weight : 0;
    }
}

/* Without the purity, the locus is a guess that serves only to say which doses are allowed. */
static void measure(struct region *region, const struct blocks *blocks, const double *baseline)
{
    const int32_t normal = region->stratum->locus.normal;
    double gain = 0, loss = 0;
    for (size_t s = 0; s < blocks->samples; s++) {
        const struct evidence *evidence = evidence_of(blocks, (size_t)region->part) + s;
        const double level = evidence->level_information > 0 ? evidence->level - baseline[s] : 0;
        const double copies = normal * exp2(clamp(level, -6, 6));
        const double imbalance =
            evidence->allele_information > 0 ? fabs(evidence->fraction - 0.5) : 0;
        const double major = normal == 2 ? copies * (0.5 + imbalance) : copies;
        region->stratum[s].normal = region->stratum[s].total = (float)copies;
        gain = greater(gain, major - 1);
        loss = greater(loss, 1 - (copies - major));
    }
    const int32_t major = gain < CHANGED ? 1 : 2 + (int32_t)(gain / EXCESS_A_COPY);
    const int32_t minor = loss < CHANGED;
    for (size_t s = 0; s < blocks->samples; s++)
        region->stratum[s].locus = (struct locus){normal, major + minor, major, minor};
}

clonal_status baseline_cast(struct regions *regions, const struct regions *base,
                            const struct blocks *blocks, const double *baseline)
{
    regions_copy(regions, base);
    regions->instability = 1;
    for (size_t r = 0; r < base->count && !regions->pool.failed; r++)
        if (regions->region[r].part != UNKNOWN) {
            measure(&regions->region[r], blocks, baseline);
            region_allow_doses(&regions->region[r], base->samples, &regions->pool);
        }
    return pool_status(&regions->pool);
}
