#include "hetfhmm/chains/scatter.h"

#include "base/names.h"
#include "hetfhmm/chains/lattice.h"
#include "numeric/matrix.h"

#include <string.h>

enum {
    MOST_POINTS = 1536, /* Cells times samples, which keeps an update within a step's time. */
    BATCH = 16,         /* Cells whose posteriors go into one matrix product. */
    KEY_SIZE = 3,
};

/* A cell is one SD wide on the axis, and this share of the log ratios' spread. */
static const double LOG_RATIO_WIDTH = 0.4;

/* Pooling takes a twelfth of the noise's variance away. */
static const double POOLED_INFORMATION = 12.0 / 11;

static void make_key(const struct chain_profile *profile, size_t site, int32_t *key)
{
    for (size_t s = 0; s < profile->samples; s++, key += KEY_SIZE) {
        const struct profile_point *point = profile_point(profile, site, s);
        const double octave = ceil(log2(1 + point->axis_information));
        key[0] = (int32_t)(2 * octave) + (point->log_ratio_information > 0);
        key[1] = (int32_t)floor(point->axis * exp2(octave / 2));
        key[2] =
            (int32_t)floor(point->log_ratio * sqrt(point->log_ratio_information) / LOG_RATIO_WIDTH);
    }
}

static void add_site(struct cells *cells, const struct chain_profile *profile, size_t cell,
                     size_t site)
{
    const double share = 1 / ++cells->sites[cell];
    for (size_t s = 0; s < profile->samples; s++) {
        const struct profile_point *point = profile_point(profile, site, s);
        struct profile_point *mean = &cells->points[cell * profile->samples + s];
        mean->log_ratio += share * (point->log_ratio - mean->log_ratio);
        mean->axis += share * (point->axis - mean->axis);
        mean->axis_information +=
            share * (POOLED_INFORMATION * point->axis_information - mean->axis_information);
        mean->log_ratio_information = point->log_ratio_information;
        mean->copies = point->copies;
    }
}

/* Sites are alike in distribution, so when the cells run out the first ones stand for the rest. */
clonal_status cells_init(struct cells *cells, struct pool *pool,
                         const struct chain_profile *profile)
{
    const size_t samples = profile->samples, most = 1 + MOST_POINTS / samples;
    int32_t *key = POOL_ARRAY(pool, int32_t, KEY_SIZE * samples);
    struct names keys = {0};
    size_t site = 0;
    cells->points = POOL_ARRAY(pool, struct profile_point, most * samples);
    cells->sites = POOL_ARRAY(pool, double, most);
    clonal_status status = pool_status(pool);
    for (; status == CLONAL_OK && site < profile->count && keys.count < most; site++) {
        make_key(profile, site, key);
        const int32_t cell = names_intern(&keys, key, KEY_SIZE * samples * sizeof *key);
        if (cell < 0)
            status = CLONAL_ERROR_MEMORY;
        else
            add_site(cells, profile, (size_t)cell, site);
    }
    cells->count = keys.count;
    cells->coverage = (double)site / (double)profile->count;
    names_release(&keys);
    return status;
}

/* The mixture's states. They list every genotype of the three largest clones; each further clone's
 * is drawn at random, the same at every call. */
struct mixture {
    struct pool pool;
    const struct chain_profile *profile;
    const struct blend *blend;
    enum isa isa;
    size_t size, width;
    uint8_t *a, *b;          /* [clone * size + state] */
    float *axis, *log_ratio; /* [sample * size + state] */
    /* [sample * width + feature][state]. Their posterior means give a cell's gradient: the log
     * ratio and its square, then for each weight the axis's and the log ratio's slopes, bare and
     * times each.
     */
    float *features;
    float *misfit, *posteriors, *means; /* [state], [cell of a batch][state] and [cell][feature] */
};

static void list_states(struct mixture *mixture)
{
    struct rng rng = rng_seeded(0, 0);
    for (size_t k = 0, i = 0; k <= mixture->blend->clones; k++) {
        for (size_t state = 0; state < mixture->size; state++, i++) {
            const int genotype = k == 0                    ? GENOTYPE_AB
                                 : k <= LATTICE_MAX_CHAINS ? lattice_genotype(state, k - 1)
                                                           : (int)rng_below(&rng, GENOTYPE_COUNT);
            mixture->a[i] = (uint8_t)genotype_a(genotype % GENOTYPE_COUNT);
            mixture->b[i] = (uint8_t)genotype_b(genotype % GENOTYPE_COUNT);
        }
    }
}

static void describe_state(struct mixture *mixture, size_t sample, size_t state, float a, float b)
{
    const size_t size = mixture->size;
    const float axis = mixture->axis[sample * size + state];
    const float log_ratio = mixture->log_ratio[sample * size + state];
    const struct tangent tangent = blend_tangent(a, b);
    float *feature = mixture->features + sample * mixture->width * size + state;
    feature[0] = log_ratio;
    feature[size] = log_ratio * log_ratio;
    feature += 2 * size;
    for (size_t k = 0; k <= mixture->blend->clones; k++, feature += 4 * size) {
        const int own_a = mixture->a[k * size + state], own_b = mixture->b[k * size + state];
        feature[0] = (float)(tangent.axis_by_a * own_a + tangent.axis_by_b * own_b);
        feature[size] = feature[0] * axis;
        feature[2 * size] = (float)(tangent.log_ratio * (own_a + own_b));
        feature[3 * size] = feature[2 * size] * log_ratio;
    }
}

static void locate_states(struct mixture *mixture, size_t sample)
{
    const size_t size = mixture->size;
    float *a = mixture->posteriors, *b = a + size; /* Not yet in use. */
    memset(a, 0, 2 * size * sizeof *a);
    for (size_t k = 0; k <= mixture->blend->clones; k++) {
        const float weight = (float)mixture->blend->shares[sample].weight[k];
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

static clonal_status mixture_init(struct mixture *mixture, const struct chain_profile *profile,
                                  const struct blend *blend, bool with_features)
{
    const size_t size = lattice_size(blend->clones), samples = profile->samples;
    const size_t width = with_features ? 2 + 4 * (blend->clones + 1) : 0;
    struct pool *pool = &mixture->pool;
    *mixture = (struct mixture){.profile = profile,
                                .blend = blend,
                                .isa = profile->problem->settings->isa,
                                .size = size,
                                .width = width};
    mixture->a = POOL_ARRAY(pool, uint8_t, (blend->clones + 1) * size);
    mixture->b = POOL_ARRAY(pool, uint8_t, (blend->clones + 1) * size);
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

/* Returns one site's log-likelihood in the cell. */
static double observe_cell(const struct mixture *mixture, const struct profile_point *points,
                           float *posterior)
{
    const size_t size = mixture->size;
    double cost = 0;
    memset(mixture->misfit, 0, size * sizeof(float));
    for (size_t s = 0; s < mixture->profile->samples; s++) {
        const struct bell bell =
            blend_bell(mixture->profile, &points[s], mixture->blend->shares[s].noise, 0);
        lattice_add_misfit(mixture->isa, size, &points[s], &bell, 1, mixture->axis + s * size,
                           mixture->log_ratio + s * size, mixture->misfit);
        cost += bell.cost;
    }
    lattice_restart(mixture->isa, size, posterior);
    return lattice_observe(mixture->isa, size, mixture->misfit, posterior) - cost;
}

/* The information is the sum of the sites' squared gradients. */
static void add_gradient(const struct mixture *mixture, size_t sample,
                         const struct profile_point *point, const float *mean, double sites,
                         struct slope *slope)
{
    const size_t clones = mixture->blend->clones;
    const double noise = mixture->blend->shares[sample].noise, log_ratio = point->log_ratio;
    const struct bell bell = blend_bell(mixture->profile, point, noise, 0);
    const double squared_miss = mean[1] - 2 * log_ratio * mean[0] + log_ratio * log_ratio;
    double gradient[SLOPE_MAX_SIZE];
    for (size_t k = 0; k <= clones; k++) {
        const float *own = mean + 2 + 4 * k;
        gradient[k] = bell.axis_information * (own[1] - point->axis * own[0]) +
                      bell.log_ratio_information * (own[3] - log_ratio * own[2]);
    }
    gradient[clones + 1] = bell.log_ratio_information > 0
                               ? (1 - bell.log_ratio_information * squared_miss) / noise
                               : 0;
    slope_add(slope, gradient, sites, sites);
}

static double observe_batch(const struct mixture *mixture, const struct cells *cells, size_t first,
                            struct slope *slopes)
{
    const size_t count = cells->count - first < BATCH ? cells->count - first : BATCH;
    const size_t samples = mixture->profile->samples;
    const struct profile_point *points = cells->points + first * samples;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += cells->sites[first + i] *
               observe_cell(mixture, points + i * samples, mixture->posteriors + i * mixture->size);
    if (!slopes)
        return sum;
    matrix_multiply_floats((struct product){.rows = count,
                                            .columns = samples * mixture->width,
                                            .inner = mixture->size,
                                            .transpose_b = true},
                           mixture->posteriors, mixture->features, mixture->means);
    for (size_t i = 0; i < count * samples; i++)
        add_gradient(mixture, i % samples, &points[i], mixture->means + i * mixture->width,
                     cells->sites[first + i / samples], &slopes[i % samples]);
    return sum;
}

clonal_status scatter_evaluate(const struct chain_profile *profile, const struct cells *cells,
                               struct blend *blend, struct slope *slopes)
{
    struct mixture mixture;
    const clonal_status status = mixture_init(&mixture, profile, blend, slopes != NULL);
    double sum = 0;
    for (size_t s = 0; slopes && s < profile->samples; s++)
        slope_clear(&slopes[s], blend->clones + 2);
    for (size_t first = 0; status == CLONAL_OK && first < cells->count; first += BATCH)
        sum += observe_batch(&mixture, cells, first, slopes);
    blend->log_likelihood = profile->segmentation->saturated + sum / cells->coverage;
    pool_release(&mixture.pool);
    return status;
}

/* On the sites that the cells hold. Adds the prior's slopes, unless they are NULL. */
static double log_posterior(const struct chain_profile *profile, const struct cells *cells,
                            const struct blend *blend, struct slope *slopes)
{
    double sum = cells->coverage * blend->log_likelihood;
    for (size_t s = 0; s < profile->samples; s++)
        sum -= weights_prior(profile, blend, s, slopes ? &slopes[s] : NULL);
    return sum;
}

clonal_status scatter_update(const struct chain_profile *profile, const struct cells *cells,
                             struct blend *blend)
{
    const double shares[] = {1, 0.25};
    const size_t size = profile->samples * sizeof *blend->shares;
    struct pool pool = {0};
    struct slope *slopes = POOL_ARRAY(&pool, struct slope, profile->samples);
    struct blend trial = {.clones = blend->clones, .shares = pool_take(&pool, 1, size)};
    clonal_status status = pool_status(&pool);
    if (status == CLONAL_OK)
        status = scatter_evaluate(profile, cells, blend, slopes);
    const double before = status == CLONAL_OK ? log_posterior(profile, cells, blend, slopes) : 0;
    for (size_t i = 0; status == CLONAL_OK && i < COUNT_OF(shares); i++) {
        memcpy(trial.shares, blend->shares, size);
        for (size_t s = 0; s < profile->samples; s++)
            weights_step(profile, &trial, s, &slopes[s], shares[i]);
        status = scatter_evaluate(profile, cells, &trial, NULL);
        if (status == CLONAL_OK && log_posterior(profile, cells, &trial, NULL) > before) {
            memcpy(blend->shares, trial.shares, size);
            blend->log_likelihood = trial.log_likelihood;
            break;
        }
    }
    pool_release(&pool);
    return status;
}
