#include "clones/fit.h"

#include "clones/constants.h"
#include "data/study.h"

#include <math.h>
#include <string.h>

void fit_init(struct fit *fit, size_t samples, struct pool *pool)
{
    *fit = (struct fit){.samples = samples,
                        .clones = 1,
                        .clusters = 1,
                        .absent_share = 0.5,
                        .score = -INFINITY,
                        .parent = {-1, 0},
                        .cluster = {{.label = UNKNOWN},
                                    {.weight = 1, .early = FOUNDER_EARLY_SHARE, .label = UNKNOWN}},
                        .sample = POOL_ARRAY(pool, struct sample_fit, samples),
                        .phi = POOL_ARRAY(pool, double, samples *TREE_MAX_NODES)};
    for (size_t s = 0; !pool->failed && s < samples; s++) {
        fit_phi(fit, s)[0] = fit_phi(fit, s)[FOUNDER] = 0.5;
        fit->sample[s].tail_top = USUAL_TAIL_TOP;
    }
}

void fit_copy(struct fit *to, const struct fit *from)
{
    struct sample_fit *sample = to->sample;
    double *phi = to->phi;
    *to = *from;
    to->sample = memcpy(sample, from->sample, from->samples * sizeof *sample);
    to->phi = phi;
    for (size_t s = 0; s < from->samples; s++)
        memcpy(fit_phi(to, s), fit_phi(from, s), (from->clusters + 1) * sizeof *phi);
}

size_t fit_add_cluster(struct fit *fit, double weight)
{
    const size_t k = ++fit->clusters;
    fit->growing = true;
    fit->parent[k] = TREE_DETACHED;
    fit->cluster[k] = (struct cluster){.weight = weight,
                                       .early = LATER_EARLY_SHARE,
                                       .event_rate = fit->cluster[FOUNDER].event_rate / 2,
                                       .label = UNKNOWN};
    for (size_t s = 0; s < fit->samples; s++)
        fit_phi(fit, s)[k] = 0;
    return k;
}

/* Lists a node and then its subtrees, the largest first, from order[count] on. */
static size_t list_subtree(const struct fit *fit, double *size, int32_t node, int32_t *order,
                           size_t count)
{
    order[count++] = node;
    for (;;) {
        size_t best = 0;
        for (size_t k = 1; k <= fit->clusters; k++)
            if (fit->parent[k] == node && size[k] >= 0 && (!best || size[k] > size[best]))
                best = k;
        if (!best)
            return count;
        size[best] = -1;
        count = list_subtree(fit, size, (int32_t)best, order, count);
    }
}

static void permute(struct fit *fit, const int32_t *order, size_t count)
{
    const struct fit old = *fit;
    int32_t number[TREE_MAX_NODES];
    for (size_t k = 0; k < count; k++) {
        const int32_t parent = old.parent[order[k]];
        number[order[k]] = (int32_t)k;
        fit->parent[k] = parent < 0 ? parent : number[parent];
        fit->cluster[k] = old.cluster[order[k]];
    }
    for (size_t s = 0; s < fit->samples; s++) {
        double phi[TREE_MAX_NODES];
        memcpy(phi, fit_phi(fit, s), (fit->clusters + 1) * sizeof *phi);
        for (size_t k = 0; k < count; k++)
            fit_phi(fit, s)[k] = phi[order[k]];
    }
    fit->clusters = count - 1;
}

void fit_arrange(struct fit *fit)
{
    double size[TREE_MAX_NODES] = {0};
    for (size_t k = 1; k <= fit->clusters; k++) {
        double own = 0;
        for (size_t s = 0; s < fit->samples; s++)
            own += fit_phi(fit, s)[k];
        for (int32_t above = (int32_t)k; above > 0; above = fit->parent[above])
            size[above] += own;
    }
    int32_t order[TREE_MAX_NODES];
    size_t count = list_subtree(fit, size, 0, order, 0);
    fit->clones = count - 1;
    for (size_t k = 1; k <= fit->clusters; k++)
        if (fit->parent[k] == TREE_DETACHED)
            order[count++] = (int32_t)k;
    permute(fit, order, count);
}

double fit_usual_early(const struct fit *fit, size_t cluster)
{
    return fit->parent[cluster] == 0 || fit->cluster[cluster].doublings ? FOUNDER_EARLY_SHARE
                                                                        : LATER_EARLY_SHARE;
}

double fit_close_tails(struct fit *fit)
{
    double held = fit->stray_weight[STRAY_RECURRENT] + fit->stray_weight[STRAY_PRIVATE];
    fit->stray_weight[STRAY_RECURRENT] = fit->stray_weight[STRAY_PRIVATE] = 0;
    for (size_t s = 0; s < fit->samples; s++) {
        held += fit->sample[s].tail_weight;
        fit->sample[s].tail_weight = 0;
    }
    return held;
}

void fit_set_purity(struct fit *fit, size_t sample, double purity)
{
    double *phi = fit_phi(fit, sample), sum = 0;
    for (size_t k = 1; k <= fit->clones; k++)
        sum += phi[k];
    for (size_t k = 1; k <= fit->clones; k++)
        phi[k] = sum > 0 ? phi[k] / sum * purity : k == FOUNDER ? purity : 0;
    phi[0] = 1 - purity;
}

void fit_cell_fractions(const struct fit *fit, size_t sample, double *ccf)
{
    const double *phi = fit_phi(fit, sample), purity = fit_purity(fit, sample);
    memcpy(ccf, phi, (fit->clusters + 1) * sizeof *ccf);
    tree_subtree_sums(fit->clones + 1, fit->parent, phi, ccf);
    for (size_t k = 1; k <= fit->clusters; k++)
        ccf[k] = purity > 1e-8 ? fmin(ccf[k] / purity, k > fit->clones ? INFINITY : 1) : 0;
    ccf[0] = 0;
}

/* Bounds that any fit keeps to, and that keep a damaged file's arithmetic finite. */
static const double MOST_WEIGHT = 1e10, MOST_RATE = 100, MOST_OFFSET = 1e3, MOST_PREVALENCE = 4;

static void transfer_cluster(struct cluster *cluster, struct archive *archive)
{
    archive_reals(archive, &cluster->weight, 1, 0, MOST_WEIGHT);
    archive_reals(archive, &cluster->early, 1, 0, 1);
    archive_reals(archive, &cluster->event_rate, 1, 0, MOST_RATE);
    archive_integers(archive, &cluster->doublings, 1, 0, 2);
    archive_flag(archive, &cluster->has_own_gains);
    archive_integers(archive, &cluster->label, 1, UNKNOWN, FIT_MAX_CLUSTERS);
}

static void transfer_sample(struct fit *fit, size_t s, struct archive *archive)
{
    struct sample_fit *sample = &fit->sample[s];
    archive_reals(archive, fit_phi(fit, s), fit->clusters + 1, 0, MOST_PREVALENCE);
    archive_reals(archive, &sample->tail_weight, 1, 0, MOST_WEIGHT);
    archive_size(archive, &sample->tail_top, 0, TAIL_TOPS - 1);
    archive_reals(archive, &sample->offset, 1, -MOST_OFFSET, MOST_OFFSET);
    archive_reals(archive, &sample->log_ratio_sd, 1, 0, MOST_RATE);
    archive_reals(archive, &sample->imbalance_sd, 1, 0, MOST_RATE);
    archive_reals(archive, &sample->imbalance_floor, 1, -1, MOST_RATE);
}

void fit_transfer(struct fit *fit, struct archive *archive)
{
    archive_size(archive, &fit->clusters, 1, FIT_MAX_CLUSTERS);
    archive_size(archive, &fit->clones, 1, fit->clusters);
    archive_integers(archive, fit->parent + 1, fit->clones, 0, (int32_t)fit->clones);
    archive_require(archive, tree_is_valid(fit->clones + 1, fit->parent));
    for (size_t k = fit->clones + 1; k <= fit->clusters; k++)
        fit->parent[k] = TREE_DETACHED;
    for (size_t k = 0; k <= fit->clusters; k++)
        transfer_cluster(&fit->cluster[k], archive);
    for (size_t s = 0; s < fit->samples; s++)
        transfer_sample(fit, s, archive);
    archive_reals(archive, fit->stray_weight, STRAY_KINDS, 0, MOST_WEIGHT);
    archive_reals(archive, &fit->absent_share, 1, 0, 1);
    archive_reals(archive, &fit->loose_share, 1, 0, 1);
    archive_reals(archive, &fit->reference_bias, 1, -1, 1);
    archive_flag(archive, &fit->clean);
    archive_flag(archive, &fit->growing);
    archive_reals(archive, &fit->early_event_rate, 1, 0, MOST_RATE);
    archive_reals(archive, &fit->repeat_chance, 1, 0, 1);
    archive_reals(archive, &fit->wave_scale, 1, 0, MOST_RATE);
    archive_reals(archive, &fit->complex_share, 1, 0, 1);
    archive_reals(archive, &fit->log_likelihood, 1, -INFINITY, INFINITY);
    archive_reals(archive, &fit->score, 1, -INFINITY, INFINITY);
}

/* A clone is taken to have doubled at most this often since the founder. */
enum { MOST_DOUBLED = 2 };

void topology_build(struct topology *topology, const struct fit *fit)
{
    const int32_t nodes = (int32_t)fit->clones + 1;
    tree_preorder((size_t)nodes, fit->parent, topology->order);
    for (int32_t i = 0; i < nodes; i++) {
        const int32_t k = topology->order[i], parent = fit->parent[k];
        const int32_t doubled =
            parent > 0 ? topology->doubled[parent] + fit->cluster[k].doublings : 0;
        topology->doubled[k] = doubled < MOST_DOUBLED ? doubled : MOST_DOUBLED;
        topology->enter[k] = i;
        topology->leave[k] = i + 1;
    }
    for (int32_t i = nodes - 1; i > 0; i--) {
        const int32_t k = topology->order[i], parent = fit->parent[k];
        if (topology->leave[k] > topology->leave[parent])
            topology->leave[parent] = topology->leave[k];
    }
    for (size_t k = fit->clones + 1; k <= fit->clusters; k++) {
        topology->enter[k] = topology->leave[k] = -1;
        topology->doubled[k] = 0;
    }
}

static double edge_factor(const struct fit *fit, const struct topology *topology, int32_t clone)
{
    return 1 << (topology->doubled[clone] - topology->doubled[fit->parent[clone]]);
}

void fit_coordinates(const struct fit *fit, const struct topology *topology, size_t sample,
                     const double *phi, double *x)
{
    memcpy(x, phi, (fit->clusters + 1) * sizeof *x);
    x[0] = 0;
    for (size_t i = fit->clones; i > 0; i--) {
        const int32_t k = topology->order[i];
        x[fit->parent[k]] += edge_factor(fit, topology, k) * x[k];
    }
    x[fit_normal(fit)] = phi[0];
    x[fit_offset(fit)] = fit->sample[sample].offset;
}

void fit_pull_back(const struct fit *fit, const struct topology *topology, size_t width,
                   double *slopes)
{
    for (size_t i = 1; i <= fit->clones; i++) {
        const int32_t k = topology->order[i];
        const double factor = edge_factor(fit, topology, k);
        const double *above = slopes + (size_t)fit->parent[k] * width;
#pragma omp simd
        for (size_t j = 0; j < width; j++)
            slopes[(size_t)k * width + j] += factor * above[j];
    }
    memcpy(slopes, slopes + fit_normal(fit) * width, width * sizeof *slopes);
    memcpy(slopes + fit_normal(fit) * width, slopes + fit_offset(fit) * width,
           width * sizeof *slopes);
}
