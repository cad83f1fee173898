#include "hetfhmm/chains/unlinked.h"

#include "base/names.h"
#include "hetfhmm/chains/lattice.h"
#include "numeric/matrix.h"

#include <string.h>

enum {
    MOST_POINTS = 1536, /* Bins times samples, which keeps an update within a step's time. */
    BATCH = 16,         /* Bins whose posteriors go into one matrix product. */
    KEY_SIZE = 3,
};

/* A bin is one SD wide on the axis, and this share of the log ratios' spread. */
static const double LOG_RATIO_WIDTH = 0.4;

/* Pooling takes a twelfth of the noise's variance away. */
static const double POOLED_INFORMATION = 12.0 / 11;

static void make_key(const struct chain_data *data, size_t site, int32_t *key)
{
    for (size_t s = 0; s < data->samples; s++, key += KEY_SIZE) {
        const struct observation *point = observation_at(data, site, s);
        const double octave = ceil(log2(1 + point->axis_information));
        key[0] = (int32_t)(2 * octave) + (point->log_ratio_information > 0);
        key[1] = (int32_t)floor(point->axis * exp2(octave / 2));
        key[2] =
            (int32_t)floor(point->log_ratio * sqrt(point->log_ratio_information) / LOG_RATIO_WIDTH);
    }
}

static void add_site(struct bins *bins, const struct chain_data *data, size_t bin, size_t site)
{
    const double share = 1 / ++bins->sites[bin];
    for (size_t s = 0; s < data->samples; s++) {
        const struct observation *point = observation_at(data, site, s);
        struct observation *mean = &bins->points[bin * data->samples + s];
        mean->log_ratio += share * (point->log_ratio - mean->log_ratio);
        mean->axis += share * (point->axis - mean->axis);
        mean->axis_information +=
            share * (POOLED_INFORMATION * point->axis_information - mean->axis_information);
        mean->log_ratio_information = point->log_ratio_information;
        mean->copies = point->copies;
    }
}

/* Sites are alike in distribution, so when the bins run out the first ones stand for the rest. */
clonal_status bins_init(struct bins *bins, struct pool *pool, const struct chain_data *data)
{
    const size_t samples = data->samples, most = 1 + MOST_POINTS / samples;
    int32_t *key = POOL_ARRAY(pool, int32_t, KEY_SIZE * samples);
    struct names keys = {0};
    size_t site = 0;
    bins->points = POOL_ARRAY(pool, struct observation, most * samples);
    bins->sites = POOL_ARRAY(pool, double, most);
    clonal_status status = pool_status(pool);
    for (; status == CLONAL_OK && site < data->count && keys.count < most; site++) {
        make_key(data, site, key);
        const int32_t bin = names_intern(&keys, key, KEY_SIZE * samples * sizeof *key);
        if (bin < 0)
            status = CLONAL_ERROR_MEMORY;
        else
            add_site(bins, data, (size_t)bin, site);
    }
    bins->count = keys.count;
    bins->coverage = (double)site / (double)data->count;
    names_release(&keys);
    return status;
}

/* The mixture's states. They list every genotype of the three largest clones; each further clone's
 * is drawn at random, the same at every call. */
struct state_mixture {
    struct pool pool;
    const struct chain_data *data;
    const struct chain_fit *fit;
    enum isa isa;
    size_t size, width;
    uint8_t *a, *b;          /* [clone * size + state] */
    float *axis, *log_ratio; /* [sample * size + state] */
    /* [sample * width + feature][state]. Their posterior means give a bin's gradient: the log
     * ratio and its square, then for each weight the axis's and the log ratio's slopes, bare and
     * times each.
     */
    float *features;
    float *misfit, *posteriors, *means; /* [state], [bin of a batch][state] and [bin][feature] */
};

static void list_states(struct state_mixture *mixture)
{
    struct rng rng = rng_seeded(0, 0);
    for (size_t k = 0, i = 0; k <= mixture->fit->clones; k++) {
        for (size_t state = 0; state < mixture->size; state++, i++) {
            const int genotype = k == 0                    ? GENOTYPE_AB
                                 : k <= LATTICE_MAX_CHAINS ? lattice_genotype(state, k - 1)
                                                           : (int)rng_below(&rng, GENOTYPE_COUNT);
            mixture->a[i] = (uint8_t)genotype_a(genotype % GENOTYPE_COUNT);
            mixture->b[i] = (uint8_t)genotype_b(genotype % GENOTYPE_COUNT);
        }
    }
}

static void describe_state(struct state_mixture *mixture, size_t sample, size_t state, float a,
                           float b)
{
    const size_t size = mixture->size;
    const float axis = mixture->axis[sample * size + state];
    const float log_ratio = mixture->log_ratio[sample * size + state];
    const struct tangent tangent = tangent_at(a, b);
    float *feature = mixture->features + sample * mixture->width * size + state;
    feature[0] = log_ratio;
    feature[size] = log_ratio * log_ratio;
    feature += 2 * size;
    for (size_t k = 0; k <= mixture->fit->clones; k++, feature += 4 * size) {
        const int own_a = mixture->a[k * size + state], own_b = mixture->b[k * size + state];
        feature[0] = (float)(tangent.axis_by_a * own_a + tangent.axis_by_b * own_b);
        feature[size] = feature[0] * axis;
        feature[2 * size] = (float)(tangent.log_ratio * (own_a + own_b));
        feature[3 * size] = feature[2 * size] * log_ratio;
    }
}

static void locate_states(struct state_mixture *mixture, size_t sample)
{
    const size_t size = mixture->size;
    float *a = mixture->posteriors, *b = a + size; /* Not yet in use. */
    memset(a, 0, 2 * size * sizeof *a);
    for (size_t k = 0; k <= mixture->fit->clones; k++) {
        const float weight = (float)mixture->fit->shares[sample].weight[k];
#pragma omp simd
        for (size_t state = 0; state < size; state++) {
            a[state] += weight * (float)mixture->a[k * size + state];
            b[state] += weight * (float)mixture->b[k * size + state];
        }
    }
    lattice_locate(mixture->isa, size, a, b, 0, 0, mixture->axis + sample * size,
                   mixture->log_ratio + sample * size);
    for (size_t state = 0; mixture->width > 0 && state < size; state++)
        describe_state(mixture, sample, state, a[state], b[state]);
}

static clonal_status mixture_init(struct state_mixture *mixture, const struct chain_data *data,
                                  const struct chain_fit *fit, bool with_features)
{
    const size_t size = lattice_size(fit->clones), samples = data->samples;
    const size_t width = with_features ? 2 + 4 * (fit->clones + 1) : 0;
    struct pool *pool = &mixture->pool;
    *mixture = (struct state_mixture){.data = data,
                                      .fit = fit,
                                      .isa = data->problem->settings->isa,
                                      .size = size,
                                      .width = width};
    mixture->a = POOL_ARRAY(pool, uint8_t, (fit->clones + 1) * size);
    mixture->b = POOL_ARRAY(pool, uint8_t, (fit->clones + 1) * size);
    mixture->axis = POOL_ARRAY(pool, float, size *samples);
    mixture->log_ratio = POOL_ARRAY(pool, float, size *samples);
    mixture->features = POOL_ARRAY(pool, float, size *samples *width);
    mixture->misfit = POOL_ARRAY(pool, float, size);
    mixture->posteriors = POOL_ARRAY(pool, float, size *BATCH);
    mixture->means = POOL_ARRAY(pool, float, width *samples *BATCH);
    if (pool_status(pool) != CLONAL_OK)
        return pool_status(pool);
    list_states(mixture);
    for (size_t s = 0; s < samples; s++)
        locate_states(mixture, s);
    return CLONAL_OK;
}

/* Returns one site's log-likelihood in the bin. */
static double observe_bin(const struct state_mixture *mixture, const struct observation *points,
                          float *posterior)
{
    const size_t size = mixture->size;
    double cost = 0;
    memset(mixture->misfit, 0, size * sizeof(float));
    for (size_t s = 0; s < mixture->data->samples; s++) {
        const struct gaussian gaussian =
            observation_gaussian(mixture->data, &points[s], mixture->fit->shares[s].noise, 0);
        lattice_add_misfit(mixture->isa, size, &points[s], &gaussian, 1, mixture->axis + s * size,
                           mixture->log_ratio + s * size, mixture->misfit);
        cost += gaussian.cost;
    }
    lattice_restart(mixture->isa, size, posterior);
    return lattice_observe(mixture->isa, size, mixture->misfit, posterior) - cost;
}

/* The information is the sum of the sites' squared gradients. */
static void add_gradient(const struct state_mixture *mixture, size_t sample,
                         const struct observation *point, const float *mean, double sites,
                         struct derivatives *derivatives)
{
    const size_t clones = mixture->fit->clones;
    const double noise = mixture->fit->shares[sample].noise, log_ratio = point->log_ratio;
    const struct gaussian gaussian = observation_gaussian(mixture->data, point, noise, 0);
    const double squared_residual = mean[1] - 2 * log_ratio * mean[0] + log_ratio * log_ratio;
    double gradient[MOST_PARAMETERS];
    for (size_t k = 0; k <= clones; k++) {
        const float *own = mean + 2 + 4 * k;
        gradient[k] = gaussian.axis_information * (own[1] - point->axis * own[0]) +
                      gaussian.log_ratio_information * (own[3] - log_ratio * own[2]);
    }
    gradient[clones + 1] = gaussian.log_ratio_information > 0
                               ? (1 - gaussian.log_ratio_information * squared_residual) / noise
                               : 0;
    derivatives_add(derivatives, gradient, sites, sites);
}

static double observe_batch(const struct state_mixture *mixture, const struct bins *bins,
                            size_t first, struct derivatives *derivatives)
{
    const size_t count = bins->count - first < BATCH ? bins->count - first : BATCH;
    const size_t samples = mixture->data->samples;
    const struct observation *points = bins->points + first * samples;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += bins->sites[first + i] *
               observe_bin(mixture, points + i * samples, mixture->posteriors + i * mixture->size);
    if (!derivatives)
        return sum;
    matrix_multiply_floats((struct product){.rows = count,
                                            .columns = samples * mixture->width,
                                            .inner = mixture->size,
                                            .transpose_b = true},
                           mixture->posteriors, mixture->features, mixture->means);
    for (size_t i = 0; i < count * samples; i++)
        add_gradient(mixture, i % samples, &points[i], mixture->means + i * mixture->width,
                     bins->sites[first + i / samples], &derivatives[i % samples]);
    return sum;
}

clonal_status unlinked_evaluate(const struct chain_data *data, const struct bins *bins,
                                struct chain_fit *fit, struct derivatives *derivatives)
{
    struct state_mixture mixture;
    const clonal_status status = mixture_init(&mixture, data, fit, derivatives != NULL);
    double sum = 0;
    for (size_t s = 0; derivatives && s < data->samples; s++)
        derivatives_clear(&derivatives[s], fit->clones + 2);
    for (size_t first = 0; status == CLONAL_OK && first < bins->count; first += BATCH)
        sum += observe_batch(&mixture, bins, first, derivatives);
    fit->log_likelihood = data->saturated + sum / bins->coverage;
    pool_release(&mixture.pool);
    return status;
}

/* On the sites that the bins hold. Adds the prior's derivatives, unless they are NULL. */
static double log_posterior(const struct chain_data *data, const struct bins *bins,
                            const struct chain_fit *fit, struct derivatives *derivatives)
{
    double sum = bins->coverage * fit->log_likelihood;
    for (size_t s = 0; s < data->samples; s++)
        sum -= weights_prior(data, fit, s, derivatives ? &derivatives[s] : NULL);
    return sum;
}

clonal_status unlinked_update(const struct chain_data *data, const struct bins *bins,
                              struct chain_fit *fit)
{
    const double shares[] = {1, 0.25};
    const size_t size = data->samples * sizeof *fit->shares;
    struct pool pool = {0};
    struct derivatives *derivatives = POOL_ARRAY(&pool, struct derivatives, data->samples);
    struct chain_fit trial = {.clones = fit->clones, .shares = pool_take(&pool, 1, size)};
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        status = unlinked_evaluate(data, bins, fit, derivatives);
    const double before = status == CLONAL_OK ? log_posterior(data, bins, fit, derivatives) : 0;
    for (size_t i = 0; status == CLONAL_OK && i < COUNT_OF(shares); i++) {
        memcpy(trial.shares, fit->shares, size);
        for (size_t s = 0; s < data->samples; s++)
            weights_step(data, &trial, s, &derivatives[s], shares[i]);
        status = unlinked_evaluate(data, bins, &trial, NULL);
        if (status == CLONAL_OK && log_posterior(data, bins, &trial, NULL) > before) {
            memcpy(fit->shares, trial.shares, size);
            fit->log_likelihood = trial.log_likelihood;
            break;
        }
    }
    pool_release(&pool);
    return status;
}
