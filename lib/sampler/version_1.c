/* Version 1 holds a flag for a finished run, the trace, and then each engine's search state by
 * position. This file knows those layouts just well enough to step over them, and to pick out the
 * fit that the getters showed.
 *
 * Two things that shaped a layout were not stored: which of two engines contended for the copy
 * number, and the length of a path of genotypes. Each is found by trial, as that which reads to the
 * file's last byte with every field in its range.
 */
#include "sampler/version_1.h"

#include "data/version_1.h"
#include "method/content_order.h"

#include <float.h>
#include <math.h>

enum {
    /* Bytes. */
    SIZE = 8,
    REAL = 8,
    INTEGER = 4,
    GENERATOR = 32,
    /* Of one cluster of mutations. */
    CLUSTER_REALS = 7,
    /* The limits of release 1.0.0. */
    MOST_PAPER_CLONES = 9,
    MOST_GENOME_CLONES = 32,
    MOST_CLUSTERS = 128,
    MOST_ITEMS = 1 << 16,
    /* Samples. Pairing more would take minutes. */
    MOST_PAIRED = 100,
};

enum { INDEPENDENT = 1, RELATED = 2 };

/* Where the parts of one fit lie in the file; 0 for a part that it lacks. */
struct found {
    size_t clones;
    size_t parent;          /* Integers, from clone 1. */
    size_t phi, phi_stride; /* Shares, or for independent chains their weights. */
    size_t noise, noise_stride;
    const char *noise_name;
    size_t log_likelihood;
    size_t mixture; /* Each clone's share of the mutations, first of CLUSTER_REALS. */
    bool doubled, may_be_flat;
};

/* One trial at reading the file. It raises no error, since most trials fail. */
struct reading_trial {
    const struct buffer *data;
    size_t at;
    bool failed;
    size_t samples, given_clones, max_clones;
    unsigned contenders;
    size_t path_length;
    bool read_a_path, ran_out; /* So a longer path is worth a trial; so it is not. */
};

/* Returns where the bytes began. */
static size_t skip(struct reading_trial *trial, size_t bytes)
{
    const size_t start = trial->at;
    trial->failed |= bytes > trial->data->size - start;
    trial->at += trial->failed ? 0 : bytes;
    return start;
}

static size_t number(struct reading_trial *trial, size_t bytes, size_t low, size_t high)
{
    uint64_t value = 0;
    const size_t start = skip(trial, bytes);
    if (!trial->failed)
        memcpy(&value, trial->data->bytes + start, bytes);
    trial->failed |= value < low || value > high;
    return trial->failed ? low : (size_t)value;
}

static size_t count(struct reading_trial *trial, size_t low, size_t high)
{
    return number(trial, SIZE, low, high);
}

static bool flag(struct reading_trial *trial)
{
    return number(trial, 1, 0, 1);
}

static double real_at(const struct reading_trial *trial, size_t at)
{
    double value;
    memcpy(&value, trial->data->bytes + at, sizeof value);
    return value;
}

static size_t reals(struct reading_trial *trial, size_t how_many, double low, double high)
{
    const size_t start = skip(trial, how_many * REAL);
    for (size_t i = 0; !trial->failed && i < how_many; i++) {
        const double value = real_at(trial, start + i * REAL);
        trial->failed = !(value >= low && value <= high);
    }
    return start;
}

static size_t any_reals(struct reading_trial *trial, size_t how_many)
{
    return reals(trial, how_many, -DBL_MAX, DBL_MAX);
}

static void paths(struct reading_trial *trial, size_t how_many)
{
    if (trial->failed)
        return;
    trial->read_a_path = true;
    skip(trial, how_many * trial->path_length);
    trial->ran_out = trial->failed;
}

static size_t most_clones(const struct reading_trial *trial, size_t limit)
{
    const size_t allowed = trial->max_clones < limit ? trial->max_clones : limit;
    return trial->given_clones ? trial->given_clones : allowed;
}

static struct found read_paper(struct reading_trial *trial)
{
    const size_t samples = trial->samples, most = most_clones(trial, MOST_PAPER_CLONES);
    const size_t fewest = trial->given_clones || most < 2 ? most : 2;
    const size_t running = fewest + count(trial, 0, most - fewest + 1);
    const size_t best = fewest + count(trial, 0, most - fewest);
    struct found found = {0};
    skip(trial, 2 * SIZE + REAL + 1); /* The running fit's progress. */
    for (size_t clones = fewest; clones <= running && clones <= most; clones++) {
        struct found fit = {.clones = clones, .noise_name = "log_ratio_sd", .noise_stride = REAL};
        fit.phi = reals(trial, samples * (clones + 1), 0, 1);
        fit.phi_stride = (clones + 1) * REAL;
        fit.log_likelihood = any_reals(trial, 1);
        if (clones != best && clones != running)
            continue;
        paths(trial, clones);
        fit.noise = reals(trial, samples, 0.01, FLT_MAX);
        reals(trial, samples, 0, DBL_MAX); /* EG rates. */
        count(trial, 0, UINT32_MAX);       /* Sweeps. */
        found = clones == best ? fit : found;
    }
    return found;
}

/* One fit of independent chains. After each sample's weights come two measures of noise. */
static struct found read_weights(struct reading_trial *trial, size_t clones)
{
    struct found found = {.clones = clones, .phi_stride = (clones + 3) * REAL};
    found.log_likelihood = any_reals(trial, 1);
    found.phi = trial->at;
    for (size_t s = 0; s < trial->samples; s++) {
        reals(trial, clones + 2, 1e-9, 100);
        reals(trial, 1, 0, 1);
    }
    if (flag(trial))
        paths(trial, clones);
    return found;
}

static struct found read_independent(struct reading_trial *trial)
{
    const size_t most = most_clones(trial, MOST_GENOME_CLONES);
    const size_t fewest = trial->given_clones > 1 ? most - 1 : 1;
    const size_t running = count(trial, fewest, most + 1);
    skip(trial, SIZE);
    const size_t starts = count(trial, 0, MOST_ITEMS);
    skip(trial, 2 * (size_t)SIZE);
    for (size_t i = 0; i < starts && !trial->failed; i++)
        read_weights(trial, running);
    const size_t best = count(trial, fewest, most);
    skip(trial, SIZE);
    struct found found = {0};
    for (size_t clones = fewest; clones <= most; clones++)
        if (flag(trial)) {
            const struct found fit = read_weights(trial, clones);
            found = clones == best ? fit : found;
        }
    return found;
}

/* One fit of related clones. After each sample's shares come its offset and two errors. */
static struct found read_lineage(struct reading_trial *trial)
{
    const size_t clones = count(trial, 0, MOST_GENOME_CLONES);
    struct found found = {.clones = clones, .noise_name = NOISE_LOG_RATIO_OFFSET};
    found.doubled = flag(trial);
    found.parent = skip(trial, clones * INTEGER);
    reals(trial, clones, 0, 1); /* Rates of events. */
    found.phi = trial->at;
    found.noise = found.phi + (clones + 1) * REAL;
    found.phi_stride = found.noise_stride = (clones + 4) * REAL;
    any_reals(trial, trial->samples * (clones + 4));
    return found;
}

static struct found read_related(struct reading_trial *trial)
{
    skip(trial, 1 + SIZE);
    const size_t queued = count(trial, 0, MOST_ITEMS);
    for (size_t i = count(trial, 0, queued); i < queued && !trial->failed; i++)
        read_lineage(trial);
    for (size_t clones = 0; clones <= most_clones(trial, MOST_GENOME_CLONES); clones++)
        for (size_t kept = count(trial, 0, MOST_ITEMS); kept > 0 && !trial->failed; kept--) {
            trial->failed |= read_lineage(trial).clones != clones;
            skip(trial, REAL + 2);
        }
    struct found shown = read_lineage(trial);
    shown.log_likelihood = any_reals(trial, 1);
    shown.may_be_flat = !flag(trial); /* Unless the host has changed it. */
    skip(trial, GENERATOR);
    if (flag(trial))
        paths(trial, 2 * (shown.clones + 1));
    return shown;
}

static struct found read_copy_number(struct reading_trial *trial)
{
    const bool related_won = flag(trial);
    struct found found = {0};
    if (trial->contenders & INDEPENDENT) {
        flag(trial);
        found = read_independent(trial);
    }
    if (trial->contenders & RELATED) {
        flag(trial);
        const struct found related = read_related(trial);
        found = related_won || trial->contenders == RELATED ? related : found;
    }
    return found;
}

/* Returns the number of clusters. After their centres come the purities and 4 more weights. */
static size_t read_mixture(struct reading_trial *trial)
{
    const size_t clusters = count(trial, 1, MOST_CLUSTERS);
    reals(trial, CLUSTER_REALS * clusters + (clusters + 1) * trial->samples + 4, 0, DBL_MAX);
    return clusters;
}

static struct found read_somatic(struct reading_trial *trial)
{
    skip(trial, GENERATOR);
    const size_t mixture = trial->at + SIZE, clones = read_mixture(trial);
    struct found found = {.clones = clones, .mixture = mixture, .phi_stride = (clones + 1) * REAL};
    found.parent = skip(trial, clones * INTEGER);
    found.phi = reals(trial, trial->samples * (clones + 1), 0, 2);
    flag(trial);
    if (flag(trial))
        reals(trial, 2 * clones * trial->samples, 0, 1); /* A sweep's means and variances. */
    skip(trial, 2 * (size_t)SIZE);
    skip(trial, count(trial, 0, MOST_ITEMS) * INTEGER);
    const size_t phase = count(trial, 0, 3);
    skip(trial, 3 * (size_t)SIZE);
    if (phase == 1 || phase == 2)
        read_mixture(trial);
    return found;
}

/* The mutations' tree was shown throughout. From stage 2 on, it had copy number of its own. */
static struct found read_joint(struct reading_trial *trial)
{
    const size_t stage = count(trial, 0, 3);
    read_copy_number(trial);
    const struct found shown = read_somatic(trial);
    if (stage < 2)
        return shown;
    struct found found = read_lineage(trial);
    trial->failed |= found.clones != shown.clones;
    found.mixture = shown.mixture;
    found.phi = shown.phi;
    found.phi_stride = shown.phi_stride;
    const size_t phase = count(trial, 0, 4);
    skip(trial, SIZE);
    if (phase == 0)
        read_mixture(trial);
    skip(trial, SIZE);
    const size_t regrafts = count(trial, 0, MOST_ITEMS);
    skip(trial, 2 + (phase >= 3 ? regrafts * (2 * INTEGER + REAL) : 0));
    return found;
}

typedef struct found layout(struct reading_trial *trial);

/* Leaves the trial that succeeded in *trial. Without one, the fit has no clones. */
static struct found find_fit(layout *read, struct reading_trial *trial, size_t shortest,
                             size_t longest)
{
    const struct reading_trial start = *trial;
    for (unsigned contenders = INDEPENDENT; contenders <= (INDEPENDENT | RELATED); contenders++)
        for (size_t length = shortest; length <= longest; length++) {
            *trial = start;
            trial->contenders = contenders;
            trial->path_length = length;
            const struct found found = read(trial);
            if (!trial->failed && trial->at == trial->data->size)
                return found;
            if (!trial->read_a_path || trial->ran_out)
                break;
        }
    return (struct found){0};
}

static void copy_tree(const struct reading_trial *trial, const struct found *found,
                      struct stored_fit *stored)
{
    int32_t *parent = POOL_ARRAY(&stored->pool, int32_t, found->clones + 1);
    int32_t *doublings = POOL_ARRAY(&stored->pool, int32_t, found->clones + 1);
    if (!parent || !doublings)
        return;
    parent[0] = -1;
    memcpy(parent + 1, trial->data->bytes + found->parent, found->clones * INTEGER);
    size_t trunk = 1;
    while (trunk < found->clones && parent[trunk] != 0)
        trunk++;
    doublings[trunk] = found->doubled;
    stored->fit.parent = parent;
    stored->fit.doublings = doublings;
}

/* The sum of independent chains' weights is their scale. A flat genome showed no prevalences. */
static void copy_samples(const struct reading_trial *trial, const struct found *found,
                         const size_t *order, struct stored_fit *stored)
{
    const size_t nodes = found->clones + 1;
    double *phi = POOL_ARRAY(&stored->pool, double, trial->samples *nodes);
    double *noise = POOL_ARRAY(&stored->pool, double, trial->samples);
    bool flat = found->may_be_flat;
    for (size_t s = 0; phi && noise && s < trial->samples; s++) {
        double *shares = phi + order[s] * nodes, sum = 0;
        memcpy(shares, trial->data->bytes + found->phi + s * found->phi_stride, nodes * REAL);
        for (size_t k = 0; k < nodes; k++)
            sum += shares[k];
        for (size_t k = 0; !found->parent && !found->noise && k < nodes; k++)
            shares[k] /= sum;
        noise[order[s]] =
            found->noise ? real_at(trial, found->noise + s * found->noise_stride) : sum;
        flat &= shares[0] == 1;
    }
    for (size_t i = 0; phi && flat && i < trial->samples * nodes; i++)
        phi[i] = NAN;
    stored->fit.phi = phi;
    stored->fit.noise[0] = (struct noise_column){found->noise ? found->noise_name : "scale", noise};
    stored->fit.noise_count = found->noise || !found->parent;
}

/* The sites with read counts, and the entropy of those, in nats. */
struct extent {
    size_t sites;
    double entropy;
};

/* Also adds to the hashes by which the samples were ordered. */
static void measure(const struct sites *sites, size_t samples, struct extent *extent,
                    uint64_t *hashes)
{
    extent->sites += sites->count;
    for (size_t i = 0; i < sites->count * samples; i++) {
        const double ref = sites->reading[i].ref, alt = sites->reading[i].alt;
        hashes[i % samples] += reading_content_key(&sites->reading[i]);
        extent->entropy += 0.5 * log1p(2 * M_PI * M_E * ref * alt / (ref + alt + 1));
    }
}

/* The present place of each of the file's samples, which were in order of hash and then of name. */
static const size_t *old_order(const clonal_sampler *sampler, struct pool *pool,
                               struct extent *extent)
{
    const struct tumour *tumour = sampler->problem.tumour;
    const size_t samples = tumour->sample_count, *places = sampler->places;
    uint64_t *hashes = POOL_ARRAY(pool, uint64_t, samples);
    size_t *order = POOL_ARRAY(pool, size_t, samples);
    if (!hashes || !order)
        return NULL;
    measure(&tumour->germline, samples, extent, hashes);
    measure(&tumour->somatic, samples, extent, hashes);
    for (size_t i = 0; i < samples; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < samples; j++)
            rank += hashes[places[j]] < hashes[places[i]] ||
                    (hashes[places[j]] == hashes[places[i]] && j < i);
        order[rank] = places[i];
    }
    return order;
}

/* With no hash to go by: a fit's log-likelihood is about minus the entropy of its data, though far
 * lower until it has finished. */
static bool suits_data(const clonal_sampler *sampler, const struct extent *extent)
{
    const double least = 0.4, most = 4;
    const double ratio = -sampler->stored.log_likelihood / extent->entropy;
    return !(ratio < least) && !(sampler->finished && ratio > most);
}

static struct found read_engines(const struct problem *problem, size_t sites,
                                 struct reading_trial *trial)
{
    if (problem->settings->method == METHOD_PAPER)
        return find_fit(read_paper, trial, sites - sites / 4, sites + sites / 4);
    if (problem->tumour->germline.count == 0)
        return find_fit(read_somatic, trial, 0, 0);
    return find_fit(problem->tumour->somatic.count ? read_joint : read_copy_number, trial, 1,
                    sites);
}

/* Of the formats with several samples, only VCFs are now read to other counts. */
static clonal_status pair_samples(const struct reading_trial *trial, const struct found *found,
                                  clonal_sampler *sampler)
{
    bool recounted = false;
    for (size_t i = 0; i < sampler->study.tally_count; i++)
        recounted |= strcmp(sampler->study.tallies[i].format, "VCF") == 0;
    if (!recounted || !found->mixture || trial->samples > MOST_PAIRED ||
        !stored_fit_is_sound(&sampler->stored.fit, &sampler->problem))
        return CLONAL_OK;
    double weights[MOST_CLUSTERS];
    for (size_t k = 0; k < found->clones; k++)
        weights[k] = fmin(real_at(trial, found->mixture + k * CLUSTER_REALS * REAL), 1);
    return version_1_match_samples(sampler->problem.tumour, weights, &sampler->stored);
}

static bool is_in_order(const size_t *order, size_t samples)
{
    for (size_t s = 0; s < samples; s++)
        if (order[s] != s)
            return false;
    return true;
}

enum input_match version_1_migrate(clonal_sampler *sampler, const struct run_input *input,
                                   struct archive *archive)
{
    const struct problem *problem = &sampler->problem;
    struct stored_fit *stored = &sampler->stored;
    struct extent extent = {0};
    const size_t *order = old_order(sampler, &stored->pool, &extent);
    if (!archive_check(archive, pool_status(&stored->pool)))
        return INPUT_OTHER;
    const enum input_match match = version_1_check_input(input, order, archive);
    archive_flag(archive, &sampler->finished);
    trace_transfer(&sampler->trace, archive);
    struct reading_trial trial = {.data = &archive->data,
                                  .at = archive->cursor,
                                  .failed = archive->status != CLONAL_OK,
                                  .samples = problem->tumour->sample_count,
                                  .given_clones = (size_t)problem->settings->clones,
                                  .max_clones = (size_t)problem->settings->max_clones};
    const struct found found = read_engines(problem, extent.sites, &trial);
    if (found.clones == 0) {
        archive_require(archive, match != INPUT_SAME);
        return checkpoint_refuse(archive);
    }
    stored->fit.clones = found.clones;
    stored->log_likelihood = found.log_likelihood ? real_at(&trial, found.log_likelihood)
                                                  : trace_last_objective(&sampler->trace);
    if (found.parent)
        copy_tree(&trial, &found, stored);
    copy_samples(&trial, &found, order, stored);
    if (archive_check(archive, pool_status(&stored->pool)) && match == INPUT_SIMILAR)
        archive_check(archive, pair_samples(&trial, &found, sampler));
    if (problem->settings->method != METHOD_PAPER || !is_in_order(order, trial.samples) ||
        trial.path_length != problem->tumour->germline.count + problem->tumour->somatic.count)
        archive->cursor = archive->data.size;
    return match == INPUT_SAME || suits_data(sampler, &extent) ? match : checkpoint_refuse(archive);
}
