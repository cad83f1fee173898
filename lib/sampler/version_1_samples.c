/* Pairs a migrated fit's samples, its columns, with the data's. Each pair is scored by the
 * likelihood of the sample's VAFs under the column's clones, and the best assignment is sought.
 * After the first round, the other samples say which clone each mutation is in. */
#include "sampler/version_1.h"

#include "numeric/counts.h"
#include "numeric/vector.h"
#include "tree/tree.h"

#include <float.h>

/* Sites enough to tell samples apart, and the nats by which an exchange must beat the file's order.
 */
enum { MOST_SITES = 500, LEAST_GAIN = 2, ROUNDS = 4 };

/* Sites are held to one variant copy, so a generous share may fit no clone. */
static const double STRAY_SHARE = 0.1;

struct pairing {
    const struct tumour *tumour;
    const struct best_fit *fit;
    const double *weights;
    double *cells;  /* [column * (clones + 1) + clone], with each clone's descendants. */
    double *score;  /* [sample * samples + column] */
    size_t *column; /* [sample] */
};

/* Over the density at the reading's own VAF. */
static double density(const struct pairing *pairing, const struct reading *reading, size_t column,
                      size_t clone)
{
    const size_t row = column * (pairing->fit->clones + 1);
    const double ref = reading->ref, alt = reading->alt, own = (alt + 0.5) / (ref + alt + 1);
    const double normal = pairing->fit->phi[row];
    const double copies =
        2 * normal + (1 - normal) * (reading->total_cn >= 1 ? reading->total_cn : 2);
    const double vaf = clamp(pairing->cells[row + clone] / copies, 1e-3, 1 - 1e-3);
    return STRAY_SHARE * sqrt(2 * M_PI * own * (1 - own) / (ref + alt + 1)) +
           exp(counts_log_binomial(ref, alt, vaf) - counts_log_binomial(ref, alt, own));
}

static void score_site(struct pairing *pairing, const struct reading *readings, bool first_round)
{
    const size_t samples = pairing->tumour->sample_count, clones = pairing->fit->clones;
    double all[TREE_MAX_NODES] = {0}, chance[TREE_MAX_NODES];
    for (size_t s = 0; !first_round && s < samples; s++)
        for (size_t k = 0; k < clones; k++)
            all[k] += log(density(pairing, &readings[s], pairing->column[s], k + 1));
    const double most = all[vector_argmax(clones, all)];
    for (size_t s = 0; s < samples; s++) {
        for (size_t k = 0; k < clones; k++)
            chance[k] =
                pairing->weights[k] * exp(all[k] - most) /
                (first_round ? 1 : density(pairing, &readings[s], pairing->column[s], k + 1));
        for (size_t column = 0; column < samples; column++) {
            double sum = DBL_MIN;
            for (size_t k = 0; k < clones; k++)
                sum += chance[k] * density(pairing, &readings[s], column, k + 1);
            pairing->score[s * samples + column] += log(sum);
        }
    }
}

/* Makes the first exchange among two samples, or three, that gains. */
static bool improve(size_t samples, const double *score, size_t *column)
{
    for (size_t a = 0; a < samples; a++)
        for (size_t b = a + 1; b < samples; b++)
            for (size_t c = a + 1; c < samples; c++) {
                const size_t of_a = column[a], of_b = column[b], of_c = column[c];
                double gain = score[a * samples + of_b] - score[a * samples + of_a] +
                              score[c * samples + of_a] - score[c * samples + of_c];
                gain += score[b * samples + of_c] - score[b * samples + of_b];
                if (gain > 1e-6) {
                    column[a] = of_b;
                    column[b] = of_c;
                    column[c] = of_a;
                    return true;
                }
            }
    return false;
}

clonal_status version_1_match_samples(const struct tumour *tumour, const double *weights,
                                      struct stored_fit *stored)
{
    struct best_fit *fit = &stored->fit;
    const size_t samples = tumour->sample_count, nodes = fit->clones + 1;
    double *phi = POOL_ARRAY(&stored->pool, double, samples *nodes);
    size_t *column = POOL_ARRAY(&stored->pool, size_t, samples);
    struct pairing pairing = {tumour,
                              fit,
                              weights,
                              POOL_ARRAY(&stored->pool, double, samples *nodes),
                              POOL_ARRAY(&stored->pool, double, samples *samples),
                              column};
    if (stored->pool.failed)
        return CLONAL_ERROR_MEMORY;
    for (size_t s = 0; s < samples; s++) {
        column[s] = s;
        tree_subtree_sums(nodes, fit->parent, fit->phi + s * nodes, pairing.cells + s * nodes);
    }
    const struct sites *sites = &tumour->somatic;
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < samples * samples; i++)
            pairing.score[i] = i / samples == i % samples ? LEAST_GAIN : 0;
        for (size_t site = 0; site < sites->count; site += 1 + sites->count / MOST_SITES)
            score_site(&pairing, sites->reading + site * samples, round == 0);
        while (improve(samples, pairing.score, column))
            continue;
    }
    for (size_t s = 0; s < samples; s++) {
        memcpy(phi + s * nodes, fit->phi + column[s] * nodes, nodes * sizeof *phi);
        fit->noise_count = column[s] == s ? fit->noise_count : 0;
    }
    fit->phi = phi;
    return CLONAL_OK;
}
