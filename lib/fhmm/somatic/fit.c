#include "fhmm/somatic/fit.h"

#include "fhmm/somatic/seeds.h"

#include <string.h>

/* EM updates for the first fit, which need only be rough. */
enum { FIRST_UPDATES = 4 };

/* An artefact is faint, or has less than this share of the sites, and of the mean cluster's share.
 */
static const double ARTEFACT_WEIGHT = 0.02;
static const double ARTEFACT_OF_MEAN = 0.4;

/* Tree or no tree, one or two sites make no clone where the mean cluster is so much larger. */
static const double LONE_SITES = 2.5, LONE_OF_MEAN = 0.04;

/* Without it the best tree gains more than this many nats, which noise would not give. */
static const double ARTEFACT_RELIEF = 6;
static const double ARTEFACT_RELIEF_A_SAMPLE = 1;

clonal_status somatic_build(struct somatic_fit *fit, const struct problem *problem,
                            const int32_t *part)
{
    const size_t samples = problem->tumour->sample_count;
    fit->problem = problem;
    fit->purity = pool_copy(&fit->pool, problem->tumour->purity, samples, sizeof(double));
    fit->data = (struct data){problem->settings, &fit->regions, &fit->panel, fit->purity};
    fit->rng = rng_seeded((uint64_t)problem->settings->seed, 0);
    fit->clustering = clustering_take(&fit->pool, samples);
    fit->phylogeny = phylogeny_take(&fit->pool, samples);
    fit->draw = shares_take(&fit->pool, samples);
    fit->scratch = POOL_ARRAY(&fit->pool, double, 2 * samples);
    fit->spare = shares_take(&fit->pool, samples);
    clonal_status status = pool_status(&fit->pool);
    if (status == CLONAL_OK)
        status = regions_build(&fit->regions, problem->tumour, part);
    return status == CLONAL_OK ? panel_build(&fit->panel, problem, &fit->regions) : status;
}

void somatic_release(struct somatic_fit *fit)
{
    panel_release(&fit->panel);
    regions_release(&fit->regions);
    pool_release(&fit->pool);
}

void somatic_estimate(const struct somatic_fit *fit, struct shares *shares)
{
    shares_estimate(shares, &fit->clustering, &fit->data);
    if (fit->genome)
        shares_combine(shares, fit->genome);
}

/* Moves one sample's centres to the phylogeny's. */
static void impose(struct somatic_fit *fit, size_t sample)
{
    mixture_impose(&fit->clustering.mixture, sample, fit->phylogeny.parent,
                   phylogeny_phi(&fit->phylogeny, sample));
}

clonal_status somatic_start(struct somatic_fit *fit)
{
    const size_t demanded = (size_t)fit->problem->settings->clones;
    struct mixture *mixture = &fit->clustering.mixture;
    mixture->count = 0;
    seeds_start(mixture, &fit->data);
    clonal_status status = clustering_evaluate(&fit->clustering, &fit->data);
    if (status == CLONAL_OK)
        status = clustering_improve(&fit->clustering, &fit->data, FIRST_UPDATES, INFINITY);
    if (status == CLONAL_OK && demanded > 1)
        status = seeds_plant(mixture, &fit->data, demanded - 1, 0, &fit->rng);
    return status == CLONAL_OK ? somatic_sketch_tree(fit) : status;
}

clonal_status somatic_sketch_tree(struct somatic_fit *fit)
{
    size_t former[MAX_CLUSTERS];
    mixture_sort(&fit->clustering.mixture, former);
    const clonal_status status = clustering_evaluate(&fit->clustering, &fit->data);
    if (status != CLONAL_OK)
        return status;
    int32_t parent[TREE_MAX_NODES];
    fit->drawn = false;
    somatic_estimate(fit, &fit->spare);
    walk_start(&fit->spare, parent, fit->scratch);
    phylogeny_fit(&fit->phylogeny, parent, &fit->spare, fit->purity);
    return CLONAL_OK;
}

/* How much better the best tree would be with no cells in a node. */
static double relief_without(struct somatic_fit *fit, size_t node, const int32_t *tree,
                             double score)
{
    struct shares *shares = &fit->spare;
    int32_t parent[TREE_MAX_NODES];
    memcpy(parent, tree, shares->nodes * sizeof *parent);
    somatic_estimate(fit, shares);
    for (size_t s = 0; s < shares->samples; s++) {
        shares->mean[node * shares->samples + s] = 0;
        shares->variance[node * shares->samples + s] = LEAST_WEIGHT;
    }
    return walk_climb(shares, parent, fit->scratch) - score;
}

static size_t find_artefact(struct somatic_fit *fit)
{
    const struct mixture *mixture = &fit->clustering.mixture;
    const double threshold = ARTEFACT_RELIEF + ARTEFACT_RELIEF_A_SAMPLE * (double)mixture->samples;
    const double largest = lesser(ARTEFACT_WEIGHT, ARTEFACT_OF_MEAN / (double)mixture->count);
    int32_t tree[TREE_MAX_NODES];
    memcpy(tree, fit->phylogeny.parent, sizeof fit->phylogeny.parent);
    const double score = walk_climb(&fit->spare, tree, fit->scratch);
    size_t worst = mixture->count;
    double most = 0;
    for (size_t k = 0; k < mixture->count; k++) {
        const double weight = cluster_body(&mixture->cluster[k]);
        if (fit->clustering.statistics.cluster[k].sites < LONE_SITES &&
            weight * (double)mixture->count < LONE_OF_MEAN)
            return k;
        const bool doubtful = weight < largest ||
                              clustering_headroom(&fit->clustering, &fit->data, k) < FAINT_HEADROOM;
        const double relief = doubtful ? relief_without(fit, k + 1, tree, score) : 0;
        if (relief > threshold && relief / weight > most) {
            most = relief / weight;
            worst = k;
        }
    }
    return worst;
}

clonal_status somatic_drop_artefact(struct somatic_fit *fit, bool *dropped)
{
    struct mixture *mixture = &fit->clustering.mixture;
    somatic_estimate(fit, &fit->spare);
    const size_t artefact = fit->problem->settings->clones ? mixture->count : find_artefact(fit);
    *dropped = artefact < mixture->count;
    if (!*dropped)
        return CLONAL_OK;
    mixture_remove(mixture, artefact);
    const clonal_status status = clustering_evaluate(&fit->clustering, &fit->data);
    if (status != CLONAL_OK)
        return status;
    clustering_maximise(&fit->clustering, &fit->data);
    return somatic_sketch_tree(fit);
}

clonal_status somatic_choose_tree(struct somatic_fit *fit)
{
    somatic_estimate(fit, &fit->spare);
    const clonal_status status = walk_choose(&fit->spare, fit->phylogeny.parent, &fit->rng);
    phylogeny_fit(&fit->phylogeny, fit->phylogeny.parent, &fit->spare, fit->purity);
    return status;
}

/* The clusters are in order, so the founder becomes the first and the others keep theirs. */
static clonal_status add_founder(struct somatic_fit *fit)
{
    struct mixture *mixture = &fit->clustering.mixture;
    int32_t parent[TREE_MAX_NODES] = {-1, 0};
    for (size_t node = 1; node <= mixture->count; node++)
        parent[node + 1] = fit->phylogeny.parent[node] + 1;
    memcpy(mixture_add(mixture, LEAST_WEIGHT), mixture->purity, mixture->samples * sizeof(double));
    mixture_promote(mixture, mixture->count - 1);
    const clonal_status status = clustering_evaluate(&fit->clustering, &fit->data);
    somatic_estimate(fit, &fit->spare);
    phylogeny_fit(&fit->phylogeny, parent, &fit->spare, fit->purity);
    return status;
}

clonal_status somatic_settle(struct somatic_fit *fit)
{
    struct mixture *mixture = &fit->clustering.mixture;
    clonal_status status = CLONAL_OK;
    somatic_estimate(fit, &fit->spare);
    if (mixture->count < data_most_clusters(&fit->data) &&
        phylogeny_lacks_founder(&fit->phylogeny, &fit->spare, &fit->data))
        status = add_founder(fit);
    if (status != CLONAL_OK || !fit->phylogeny.fits)
        return status;
    for (size_t s = 0; s < mixture->samples; s++)
        impose(fit, s);
    return clustering_evaluate(&fit->clustering, &fit->data);
}

clonal_status somatic_gibbs_sweep(struct somatic_fit *fit)
{
    struct clustering *clustering = &fit->clustering;
    const clonal_status status =
        statistics_gather(&clustering->statistics, &fit->data, &clustering->mixture, &fit->rng);
    if (status != CLONAL_OK)
        return status;
    somatic_estimate(fit, &fit->draw);
    fit->drawn = true;
    return clustering_evaluate(clustering, &fit->data);
}

clonal_status somatic_eg_update(struct somatic_fit *fit)
{
    somatic_estimate(fit, &fit->spare);
    for (size_t s = 0; s < fit->phylogeny.samples; s++) {
        phylogeny_eg_update(&fit->phylogeny, s, fit->drawn ? &fit->draw : &fit->spare, &fit->data);
        impose(fit, s);
    }
    return clustering_evaluate(&fit->clustering, &fit->data);
}

clonal_status somatic_set_prevalences(struct somatic_fit *fit, size_t sample, const double *phi)
{
    memcpy(phylogeny_phi(&fit->phylogeny, sample), phi, fit->phylogeny.nodes * sizeof *phi);
    impose(fit, sample);
    return clustering_evaluate(&fit->clustering, &fit->data);
}

double somatic_log_likelihood(const struct somatic_fit *fit)
{
    return fit->clustering.statistics.log_likelihood * fit->panel.site_count /
           fit->data.panel->site_count;
}

void somatic_transfer(struct somatic_fit *fit, struct archive *archive)
{
    struct mixture *mixture = &fit->clustering.mixture;
    archive_rng(archive, &fit->rng);
    mixture_transfer(mixture, archive);
    archive_require(archive, mixture->count <= data_most_clusters(&fit->data));
    fit->phylogeny.nodes = mixture->count + 1;
    phylogeny_transfer(&fit->phylogeny, archive);
    archive_flag(archive, &fit->drawn);
    if (!fit->drawn)
        return;
    const size_t samples = mixture->samples, count = mixture->count * samples;
    fit->draw.nodes = fit->phylogeny.nodes;
    archive_reals(archive, fit->draw.mean + samples, count, 0, 1);
    archive_reals(archive, fit->draw.variance + samples, count, LEAST_WEIGHT, 1);
}
