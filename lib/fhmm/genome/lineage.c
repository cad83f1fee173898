#include "fhmm/genome/lineage.h"

#include "tree/tree.h"

#include <math.h>
#include <string.h>

struct lineage lineage_take(struct pool *pool, size_t samples)
{
    struct lineage lineage = {.samples = samples,
                              .parent = {-1},
                              .phi = POOL_ARRAY(pool, double, samples *LINEAGE_MAX_NODES),
                              .calibration = POOL_ARRAY(pool, struct calibration, samples)};
    for (size_t sample = 0; lineage.phi && sample < samples; sample++)
        lineage.phi[sample] = 1;
    return lineage;
}

void lineage_copy(struct lineage *to, const struct lineage *from)
{
    lineage_set_tree(to, from->clones, from->parent, from->phi);
    to->doubled = from->doubled;
    memcpy(to->rate, from->rate, sizeof to->rate);
    memcpy(to->calibration, from->calibration, to->samples * sizeof *to->calibration);
}

void lineage_set_tree(struct lineage *lineage, size_t clones, const int32_t *parent,
                      const double *phi)
{
    lineage->clones = clones;
    memmove(lineage->parent, parent, (clones + 1) * sizeof *parent);
    memmove(lineage->phi, phi, lineage->samples * (clones + 1) * sizeof *phi);
    for (size_t clone = 1; clone <= clones; clone++)
        lineage->rate[clone] = lineage_usual_rate(lineage, clone);
}

int32_t lineage_trunk(const struct lineage *lineage)
{
    for (size_t clone = 1; clone <= lineage->clones; clone++)
        if (lineage->parent[clone] == 0)
            return (int32_t)clone;
    return 0;
}

double lineage_usual_rate(const struct lineage *lineage, size_t clone)
{
    return (int32_t)clone == lineage_trunk(lineage) ? TRUNK_RATE : BRANCH_RATE;
}

void lineage_impose_purity(struct lineage *lineage, const double *purity)
{
    for (size_t sample = 0; sample < lineage->samples && lineage->clones > 0; sample++) {
        double *phi = lineage_phi(lineage, sample), tumour = 0;
        if (isnan(purity[sample]))
            continue;
        for (size_t clone = 1; clone <= lineage->clones; clone++)
            tumour += phi[clone];
        for (size_t clone = 1; clone <= lineage->clones; clone++)
            phi[clone] = purity[sample] * (tumour > 0 ? phi[clone] / tumour : clone == 1);
        phi[0] = 1 - purity[sample];
    }
}

void lineage_fractions(const struct lineage *lineage, double *fractions)
{
    const size_t nodes = lineage->clones + 1;
    for (size_t sample = 0; sample < lineage->samples; sample++)
        tree_subtree_sums(nodes, lineage->parent, lineage_phi(lineage, sample),
                          fractions + sample * nodes);
}

void lineage_transfer(struct lineage *lineage, struct archive *archive)
{
    const double largest_offset = 100;
    archive_size(archive, &lineage->clones, 0, LINEAGE_MAX_CLONES);
    const size_t clones = lineage->clones;
    archive_flag(archive, &lineage->doubled);
    archive_integers(archive, lineage->parent + 1, clones, 0, (int32_t)clones);
    archive_require(archive, tree_is_valid(clones + 1, lineage->parent));
    archive_reals(archive, lineage->rate + 1, clones, LEAST_RATE, MOST_RATE);
    for (size_t sample = 0; sample < lineage->samples; sample++) {
        struct calibration *calibration = &lineage->calibration[sample];
        double *phi = lineage_phi(lineage, sample), total = 0;
        archive_reals(archive, phi, clones + 1, 0, 2);
        for (size_t clone = 0; clone <= clones; clone++)
            total += phi[clone];
        archive_require(archive, fabs(total - 1) < 1e-3);
        archive_reals(archive, &calibration->offset, 1, -largest_offset, largest_offset);
        archive_reals(archive, &calibration->level_error, 1, 0, MUTED_ERROR);
        archive_reals(archive, &calibration->allele_error, 1, 0, MUTED_ERROR);
    }
}
