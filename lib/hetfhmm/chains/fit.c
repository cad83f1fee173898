#include "hetfhmm/chains/fit.h"

#include "numeric/vector.h"

#include <float.h>
#include <string.h>

struct chain_fit chain_fit_take(struct pool *pool, const struct chain_data *data, size_t clones)
{
    return (struct chain_fit){.clones = clones,
                              .shares = POOL_ARRAY(pool, struct chain_shares, data->samples),
                              .paths = POOL_ARRAY(pool, uint8_t, clones * data->count)};
}

void chain_fit_copy(const struct chain_data *data, struct chain_fit *to,
                    const struct chain_fit *from)
{
    to->log_likelihood = from->log_likelihood;
    memcpy(to->shares, from->shares, data->samples * sizeof *to->shares);
    memcpy(to->paths, from->paths, from->clones * data->count);
}

double chain_fit_scale(const struct chain_fit *fit, size_t sample)
{
    return vector_sum(ISA_BASELINE, fit->clones + 1, fit->shares[sample].weight);
}

void chain_fit_prevalences(const struct chain_fit *fit, size_t sample, double *phi)
{
    const double scale = chain_fit_scale(fit, sample);
    for (size_t k = 0; k <= fit->clones; k++)
        phi[k] = fit->shares[sample].weight[k] / scale;
}

void chain_fit_constrain(const struct chain_data *data, struct chain_fit *fit, size_t sample)
{
    const double purity = chain_data_purity(data, sample);
    double *weight = fit->shares[sample].weight;
    for (size_t k = 0; k <= fit->clones; k++)
        weight[k] = clamp(weight[k], LEAST_WEIGHT, MOST_WEIGHT);
    if (isnan(purity))
        return;
    const double tumour = vector_sum(ISA_BASELINE, fit->clones, weight + 1);
    const double scale = tumour + weight[0];
    for (size_t k = 0; k <= fit->clones; k++) {
        const double share = k == 0 ? 1 - purity : purity * weight[k] / tumour;
        weight[k] = clamp(scale * share, LEAST_WEIGHT, MOST_WEIGHT);
    }
}

static double size_of(const struct chain_data *data, const struct chain_fit *fit, size_t clone)
{
    double sum = 0;
    for (size_t s = 0; s < data->samples; s++)
        sum += fit->shares[s].weight[clone];
    return sum;
}

static void swap_clones(const struct chain_data *data, struct chain_fit *fit, size_t j, size_t k)
{
    for (size_t s = 0; s < data->samples; s++) {
        double *weight = fit->shares[s].weight;
        const double kept = weight[j];
        weight[j] = weight[k];
        weight[k] = kept;
    }
    uint8_t *first = chain_fit_path(data, fit, j), *second = chain_fit_path(data, fit, k);
    for (size_t segment = 0; segment < data->count; segment++) {
        const uint8_t kept = first[segment];
        first[segment] = second[segment];
        second[segment] = kept;
    }
}

void chain_fit_sort(const struct chain_data *data, struct chain_fit *fit)
{
    for (size_t j = 1; j < fit->clones; j++)
        for (size_t k = j + 1; k <= fit->clones; k++)
            if (size_of(data, fit, k) > size_of(data, fit, j))
                swap_clones(data, fit, j, k);
}

void chain_fit_begin(const struct chain_data *data, struct chain_fit *fit)
{
    chain_fit_sort(data, fit);
    for (size_t s = 0; s < data->samples; s++)
        chain_fit_constrain(data, fit, s);
    memset(fit->paths, GENOTYPE_UNDRAWN, fit->clones * data->count);
    fit->log_likelihood = -DBL_MAX;
}

void chain_fit_compare(const struct chain_data *data, struct chain_fit *fits, size_t count)
{
    const size_t n = fits->clones + 1;
    for (size_t i = 0; i < count; i++)
        chain_fit_sort(data, &fits[i]);
    for (size_t s = 0; s < data->samples; s++) {
        double first[CHAINS_MAX_CLONES + 1], other[CHAINS_MAX_CLONES + 1], squares = 0;
        chain_fit_prevalences(fits, s, first);
        for (size_t i = 1; i < count; i++) {
            chain_fit_prevalences(&fits[i], s, other);
            vector_add_scaled(ISA_BASELINE, n, -1, first, other);
            squares += vector_dot(ISA_BASELINE, n, other, other);
        }
        for (size_t i = 0; i < count; i++)
            fits[i].shares[s].disagreement = sqrt(squares / (double)(n * (count - 1)));
    }
}

void chain_fit_transfer(const struct chain_data *data, struct chain_fit *fit,
                        struct archive *archive)
{
    const size_t size = fit->clones * data->count;
    bool drawn = fit->paths[0] != GENOTYPE_UNDRAWN; /* The first chain is drawn first. */
    archive_reals(archive, &fit->log_likelihood, 1, -DBL_MAX, DBL_MAX);
    for (size_t s = 0; s < data->samples; s++) {
        archive_reals(archive, fit->shares[s].weight, fit->clones + 1, LEAST_WEIGHT, MOST_WEIGHT);
        archive_reals(archive, &fit->shares[s].noise, 1, LEAST_WEIGHT, MOST_WEIGHT);
        archive_reals(archive, &fit->shares[s].disagreement, 1, 0, 1);
    }
    archive_flag(archive, &drawn);
    if (drawn)
        archive_bytes(archive, fit->paths, size);
    else
        memset(fit->paths, GENOTYPE_UNDRAWN, size);
    for (size_t i = 0; archive->loading && i < size; i++)
        if (!archive_require(archive, fit->paths[i] <= GENOTYPE_UNDRAWN))
            return;
}

void chain_fit_column(const struct chain_data *data, const struct chain_fit *fit, size_t segment,
                      struct chain_column *column)
{
    column->a[0] = 1;
    column->b[0] = data->segmentation.segment[segment].normal_copies != 1;
    column->undrawn[0] = false;
    for (size_t k = 1; k <= fit->clones; k++) {
        const int genotype = chain_fit_path(data, fit, k)[segment];
        column->undrawn[k] = genotype == GENOTYPE_UNDRAWN;
        column->a[k] = column->undrawn[k] ? UNDRAWN_COPIES : genotype_a(genotype);
        column->b[k] = column->undrawn[k] ? UNDRAWN_COPIES : genotype_b(genotype);
    }
}

/* A uniformly drawn genotype's A + B has variance 20/9, and its A - B has 20/3. These move the
 * log ratio by log2(e) / copies, and the axis by about 1 / (sqrt(2) copies). */
struct gaussian observation_gaussian(const struct chain_data *data, const struct observation *point,
                                     double noise, double undrawn)
{
    const bool unlinked = data->unlinked;
    const double missing =
        (undrawn + (unlinked ? 0 : noise * noise)) / (point->copies * point->copies);
    const double own = unlinked && point->log_ratio_information > 0
                           ? noise * noise * point->log_ratio_information
                           : 1;
    const double log_ratio_growth =
        own + point->log_ratio_information * missing * (20.0 / 9 * LOG2_OF_E * LOG2_OF_E);
    const double axis_growth = 1 + point->axis_information * missing * (10.0 / 3);
    return (struct gaussian){.log_ratio_information =
                                 point->log_ratio_information / log_ratio_growth,
                             .axis_information = point->axis_information / axis_growth,
                             .cost = 0.5 * log(log_ratio_growth * axis_growth)};
}
