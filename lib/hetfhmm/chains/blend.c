#include "hetfhmm/chains/blend.h"

#include "numeric/vector.h"

#include <float.h>
#include <string.h>

struct blend blend_take(struct pool *pool, const struct chain_profile *profile, size_t clones)
{
    return (struct blend){.clones = clones,
                          .shares = POOL_ARRAY(pool, struct chain_shares, profile->samples),
                          .paths = POOL_ARRAY(pool, uint8_t, clones * profile->count)};
}

void blend_copy(const struct chain_profile *profile, struct blend *to, const struct blend *from)
{
    to->log_likelihood = from->log_likelihood;
    memcpy(to->shares, from->shares, profile->samples * sizeof *to->shares);
    memcpy(to->paths, from->paths, from->clones * profile->count);
}

double blend_scale(const struct blend *blend, size_t sample)
{
    return vector_sum(ISA_BASELINE, blend->clones + 1, blend->shares[sample].weight);
}

void blend_prevalences(const struct blend *blend, size_t sample, double *phi)
{
    const double scale = blend_scale(blend, sample);
    for (size_t k = 0; k <= blend->clones; k++)
        phi[k] = blend->shares[sample].weight[k] / scale;
}

void blend_constrain(const struct chain_profile *profile, struct blend *blend, size_t sample)
{
    const double purity = profile_purity(profile, sample);
    double *weight = blend->shares[sample].weight;
    for (size_t k = 0; k <= blend->clones; k++)
        weight[k] = clamp(weight[k], LEAST_WEIGHT, MOST_WEIGHT);
    if (isnan(purity))
        return;
    const double tumour = vector_sum(ISA_BASELINE, blend->clones, weight + 1);
    const double scale = tumour + weight[0];
    for (size_t k = 0; k <= blend->clones; k++) {
        const double share = k == 0 ? 1 - purity : purity * weight[k] / tumour;
        weight[k] = clamp(scale * share, LEAST_WEIGHT, MOST_WEIGHT);
    }
}

static double size_of(const struct chain_profile *profile, const struct blend *blend, size_t clone)
{
    double sum = 0;
    for (size_t s = 0; s < profile->samples; s++)
        sum += blend->shares[s].weight[clone];
    return sum;
}

static void swap_clones(const struct chain_profile *profile, struct blend *blend, size_t j,
                        size_t k)
{
    for (size_t s = 0; s < profile->samples; s++) {
        double *weight = blend->shares[s].weight;
        const double kept = weight[j];
        weight[j] = weight[k];
        weight[k] = kept;
    }
    uint8_t *first = blend_path(profile, blend, j), *second = blend_path(profile, blend, k);
    for (size_t segment = 0; segment < profile->count; segment++) {
        const uint8_t kept = first[segment];
        first[segment] = second[segment];
        second[segment] = kept;
    }
}

void blend_sort(const struct chain_profile *profile, struct blend *blend)
{
    for (size_t j = 1; j < blend->clones; j++)
        for (size_t k = j + 1; k <= blend->clones; k++)
            if (size_of(profile, blend, k) > size_of(profile, blend, j))
                swap_clones(profile, blend, j, k);
}

void blend_begin(const struct chain_profile *profile, struct blend *blend)
{
    blend_sort(profile, blend);
    for (size_t s = 0; s < profile->samples; s++)
        blend_constrain(profile, blend, s);
    memset(blend->paths, GENOTYPE_UNDRAWN, blend->clones * profile->count);
    blend->log_likelihood = -DBL_MAX;
}

void blend_compare(const struct chain_profile *profile, struct blend *blends, size_t count)
{
    const size_t n = blends->clones + 1;
    for (size_t i = 0; i < count; i++)
        blend_sort(profile, &blends[i]);
    for (size_t s = 0; s < profile->samples; s++) {
        double first[BLEND_MAX_CLONES + 1], other[BLEND_MAX_CLONES + 1], squares = 0;
        blend_prevalences(blends, s, first);
        for (size_t i = 1; i < count; i++) {
            blend_prevalences(&blends[i], s, other);
            vector_add_scaled(ISA_BASELINE, n, -1, first, other);
            squares += vector_dot(ISA_BASELINE, n, other, other);
        }
        for (size_t i = 0; i < count; i++)
            blends[i].shares[s].doubt = sqrt(squares / (double)(n * (count - 1)));
    }
}

void blend_transfer(const struct chain_profile *profile, struct blend *blend,
                    struct archive *archive)
{
    const size_t size = blend->clones * profile->count;
    bool drawn = blend->paths[0] != GENOTYPE_UNDRAWN; /* The first chain is drawn first. */
    archive_reals(archive, &blend->log_likelihood, 1, -DBL_MAX, DBL_MAX);
    for (size_t s = 0; s < profile->samples; s++) {
        archive_reals(archive, blend->shares[s].weight, blend->clones + 1, LEAST_WEIGHT,
                      MOST_WEIGHT);
        archive_reals(archive, &blend->shares[s].noise, 1, LEAST_WEIGHT, MOST_WEIGHT);
        archive_reals(archive, &blend->shares[s].doubt, 1, 0, 1);
    }
    archive_flag(archive, &drawn);
    if (drawn)
        archive_bytes(archive, blend->paths, size);
    else
        memset(blend->paths, GENOTYPE_UNDRAWN, size);
    for (size_t i = 0; archive->loading && i < size; i++)
        if (!archive_require(archive, blend->paths[i] <= GENOTYPE_UNDRAWN))
            return;
}

void blend_column(const struct chain_profile *profile, const struct blend *blend, size_t segment,
                  struct chain_column *column)
{
    column->a[0] = 1;
    column->b[0] = profile->segmentation->segment[segment].normal_copies != 1;
    column->undrawn[0] = false;
    for (size_t k = 1; k <= blend->clones; k++) {
        const int genotype = blend_path(profile, blend, k)[segment];
        column->undrawn[k] = genotype == GENOTYPE_UNDRAWN;
        column->a[k] = column->undrawn[k] ? UNDRAWN_COPIES : genotype_a(genotype);
        column->b[k] = column->undrawn[k] ? UNDRAWN_COPIES : genotype_b(genotype);
    }
}

/* A uniformly drawn genotype's A + B has variance 20/9, and its A - B has 20/3. These move the
 * log ratio by log2(e) / copies, and the axis by about 1 / (sqrt(2) copies). */
struct bell blend_bell(const struct chain_profile *profile, const struct profile_point *point,
                       double noise, double undrawn)
{
    const bool scattered = profile->segmentation->scattered;
    const double missing =
        (undrawn + (scattered ? 0 : noise * noise)) / (point->copies * point->copies);
    const double own = scattered && point->log_ratio_information > 0
                           ? noise * noise * point->log_ratio_information
                           : 1;
    const double log_ratio_growth =
        own + point->log_ratio_information * missing * (20.0 / 9 * LOG2_OF_E * LOG2_OF_E);
    const double axis_growth = 1 + point->axis_information * missing * (10.0 / 3);
    return (struct bell){.log_ratio_information = point->log_ratio_information / log_ratio_growth,
                         .axis_information = point->axis_information / axis_growth,
                         .cost = 0.5 * log(log_ratio_growth * axis_growth)};
}
