#include "fhmm/genome/plausibility.h"

#include "tree/tree.h"

/* Laplace's method charges a prevalence known to 0.01 about three nats. A clone also has a rate,
 * and is itself a little unlikely. */
static const double PER_CLONE = 3.5, PER_PREVALENCE = 3;
/* Past this many blocks, there are more coincidences for a false clone to feed on. */
static const double USUAL_BLOCKS = 80, PER_LOG_BLOCKS = 3;
/* Data with waves have other faults too, which the likelihood knows nothing of. */
static const double NOTABLE_WAVES = 0.03, WAVY_CAUTION = 1.25;
/* Over a third of tumours have doubled, but few of those have stayed quiet since. */
static const double DOUBLING_TOLL = 0.55, QUIET_RATE = 0.1;
/* Copy number cannot show a clone with fewer cells, or one that the waves match. */
static const double FEWEST_CELLS = 0.03, ABOVE_WAVES = 1.5, PHANTOM_TOLL = 1000;
/* Charged in full when the level's error reaches this share of the purity. */
static const double BLUR_TOLL = 12, BLURRING = 0.25;

bool plausibility_can_see(const struct blocks *blocks, size_t sample, double fraction)
{
    return fraction >= FEWEST_CELLS &&
           log2(1 + fraction / 2) >= ABOVE_WAVES * blocks->noise[sample].wave;
}

double plausibility_clone_toll(const struct blocks *blocks)
{
    const double crowding = PER_LOG_BLOCKS * log(greater((double)blocks->count / USUAL_BLOCKS, 1));
    bool wavy = false;
    for (size_t sample = 0; sample < blocks->samples; sample++)
        wavy |= blocks->noise[sample].wave > NOTABLE_WAVES;
    return (PER_CLONE + crowding + PER_PREVALENCE * (double)blocks->samples) *
           (wavy ? WAVY_CAUTION : 1);
}

/* If each new clone is as likely to arise in any older one, a tree's prior is the number of orders
 * in which its clones could have arisen, which is inverse to the product of its subtrees' sizes. */
static double log_tree_prior(const struct lineage *lineage)
{
    double one[LINEAGE_MAX_NODES], size[LINEAGE_MAX_NODES], log_prior = 0;
    for (size_t node = 0; node <= lineage->clones; node++)
        one[node] = 1;
    tree_subtree_sums(lineage->clones + 1, lineage->parent, one, size);
    for (size_t clone = 2; clone <= lineage->clones; clone++)
        log_prior -= log(size[clone]);
    return log_prior;
}

/* A doubled genome at purity p shows the same data as a diploid one at p / (1 + p), unless it has
 * lost two copies somewhere or the diploid one has gained two. The prior must then decide. Purity
 * is about Beta(3, 2) over tumours, mixed with a uniform, and doubling widens its peak by (1 +
 * p)^2. */
static double log_ancestor_prior(const struct blocks *blocks, const struct lineage *lineage)
{
    double log_prior = 0;
    for (size_t sample = 0; sample < lineage->samples && lineage->clones > 0; sample++) {
        const double purity = 1 - lineage_phi(lineage, sample)[0];
        if (!isnan(blocks->purity[sample]))
            continue;
        log_prior += log(0.25 + 9 * purity * purity * (1 - purity));
        log_prior += lineage->doubled ? 2 * log(1 + purity) : 0;
    }
    log_prior /= (double)lineage->samples; /* Samples of one tumour are much alike. */
    if (lineage->doubled && lineage->clones > 0)
        log_prior += 2 * log(lesser(lineage->rate[1] / QUIET_RATE, 1)) - DOUBLING_TOLL;
    return log_prior;
}

/* A clone with no cells of its own and one child or none is only a second chain for the same cells.
 * A subclone too small to see is likelier to be the waves. */
static bool is_phantom(const struct blocks *blocks, const struct lineage *lineage, int32_t clone)
{
    size_t children = 0;
    bool has_cells = false, shows = clone == 1;
    for (size_t other = 1; other <= lineage->clones; other++)
        children += lineage->parent[other] == clone;
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        double fraction[LINEAGE_MAX_NODES];
        tree_subtree_sums(lineage->clones + 1, lineage->parent, lineage_phi(lineage, sample),
                          fraction);
        has_cells |= lineage_phi(lineage, sample)[clone] >= FEWEST_CELLS;
        shows |= plausibility_can_see(blocks, sample, fraction[clone]);
    }
    return !shows || (children < 2 && !has_cells);
}

/* Errors as large as a faint tumour's events would explain them without paying for a breakpoint. */
static double blur_toll(const struct blocks *blocks, const struct lineage *lineage)
{
    double least = lineage->clones > 0;
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        const double error =
            lineage->calibration[sample].level_error - blocks_level_floor(blocks, sample);
        const double purity = greater(1 - lineage_phi(lineage, sample)[0], FEWEST_CELLS);
        least = lesser(pow(error / (BLURRING * purity), 2), least);
    }
    return BLUR_TOLL * least;
}

double plausibility_of(const struct blocks *blocks, const struct lineage *lineage, bool count_given)
{
    double log_prior = log_tree_prior(lineage) + log_ancestor_prior(blocks, lineage) -
                       (double)lineage->clones * plausibility_clone_toll(blocks) -
                       blur_toll(blocks, lineage);
    for (int32_t clone = 1; clone <= (int32_t)lineage->clones && lineage->clones > 1; clone++)
        if (is_phantom(blocks, lineage, clone))
            log_prior -= count_given ? PER_CLONE : PHANTOM_TOLL;
    return log_prior;
}
