#include "fhmm/somatic/phylogeny.h"

#include "numeric/simplex.h"

#include <string.h>

/* The SD of a centre that no number of sites removes: background errors, and in proportion to the
 * centre, errors of purity and copy number. */
static const double BACKGROUND_ERROR = 0.002;
static const double RELATIVE_ERROR = 0.015;

/* A tree does not fit if it moves a centre by more SDs than this. */
static const double FARTHEST_MOVE = 4;

/* A given purity is often out by up to this share of itself. */
static const double PURITY_TOLERANCE = 0.2;

struct phylogeny phylogeny_take(struct pool *pool, size_t samples)
{
    return (struct phylogeny){.samples = samples,
                              .phi = POOL_ARRAY(pool, double, samples *(MAX_CLUSTERS + 1))};
}

struct shares shares_take(struct pool *pool, size_t samples)
{
    return (struct shares){.samples = samples,
                           .mean = POOL_ARRAY(pool, double, samples *(MAX_CLUSTERS + 1)),
                           .variance = POOL_ARRAY(pool, double, samples *(MAX_CLUSTERS + 1))};
}

void shares_estimate(struct shares *shares, const struct clustering *clustering,
                     const struct data *data)
{
    const size_t samples = shares->samples;
    shares->nodes = clustering->mixture.count + 1;
    for (size_t s = 0; s < samples; s++) {
        shares->mean[s] = data_ceiling(data, s);
        shares->variance[s] = 0;
        for (size_t node = 1; node < shares->nodes; node++) {
            const struct estimate estimate = clustering_estimate(clustering, node - 1, s);
            const double mean = clamp(estimate.mean, 0, shares->mean[s]);
            const double error = BACKGROUND_ERROR + RELATIVE_ERROR * mean;
            shares->mean[node * samples + s] = mean;
            shares->variance[node * samples + s] = estimate.variance + error * error;
        }
    }
}

void shares_combine(struct shares *shares, const struct shares *other)
{
    for (size_t i = shares->samples; i < shares->nodes * shares->samples; i++) {
        const double trust = shares->variance[i] / (shares->variance[i] + other->variance[i]);
        shares->mean[i] += trust * (other->mean[i] - shares->mean[i]);
        shares->variance[i] *= 1 - trust;
    }
}

/* Shares the root's own cells among the founders, by their subtrees. */
static void fill_founders(size_t nodes, const int32_t *parent, const double *subtree, double *own)
{
    double founded = 0;
    for (size_t node = 1; node < nodes; node++)
        founded += parent[node] == 0 ? subtree[node] + LEAST_WEIGHT : 0;
    for (size_t node = 1; node < nodes; node++)
        own[node] += parent[node] == 0 ? own[0] * (subtree[node] + LEAST_WEIGHT) / founded : 0;
    own[0] = 0;
}

void phylogeny_fit(struct phylogeny *phylogeny, const int32_t *parent, const struct shares *shares,
                   const double *purity)
{
    const size_t nodes = phylogeny->nodes = shares->nodes, samples = shares->samples;
    memmove(phylogeny->parent, parent, nodes * sizeof *parent);
    phylogeny->fits = true;
    for (size_t s = 0; s < samples; s++) {
        double *phi = phylogeny_phi(phylogeny, s), subtree[TREE_MAX_NODES];
        sum_rule_project(shares, parent, s, phi);
        tree_subtree_sums(nodes, parent, phi, subtree);
        for (size_t node = 1; node < nodes; node++)
            phylogeny->fits &= fabs(subtree[node] - shares->mean[node * samples + s]) <=
                               FARTHEST_MOVE * sqrt(shares->variance[node * samples + s]);
        if (!isnan(purity[s]))
            fill_founders(nodes, parent, subtree, phi);
        phi[0] = lesser(phi[0] + 1 - shares->mean[s], 1);
    }
}

bool phylogeny_lacks_founder(const struct phylogeny *phylogeny, const struct shares *shares,
                             const struct data *data)
{
    for (size_t s = 0; s < shares->samples; s++) {
        double founded = 0, variance = 0;
        for (size_t node = 1; node < shares->nodes; node++) {
            founded += phylogeny->parent[node] ? 0 : shares->mean[node * shares->samples + s];
            variance += phylogeny->parent[node] ? 0 : shares->variance[node * shares->samples + s];
        }
        if (founded + 2 * sqrt(variance) < (1 - PURITY_TOLERANCE) * data->purity[s])
            return true;
    }
    return false;
}

/* The update acts on the clones from `first` on, which share `scale` of the cells. */
struct pursuit {
    const struct phylogeny *phylogeny;
    const struct shares *shares;
    size_t sample, first;
    double scale;
};

/* The negated log-likelihood, to second order in the subtrees' prevalences. */
static double share_loss(void *context, const double *free, double *gradient)
{
    const struct pursuit *pursuit = context;
    const struct shares *shares = pursuit->shares;
    const int32_t *parent = pursuit->phylogeny->parent;
    double own[TREE_MAX_NODES] = {0}, subtree[TREE_MAX_NODES], slope[TREE_MAX_NODES], loss = 0;
    for (size_t node = pursuit->first; node < shares->nodes; node++)
        own[node] = pursuit->scale * free[node - pursuit->first];
    tree_subtree_sums(shares->nodes, parent, own, subtree);
    for (size_t node = 1; node < shares->nodes; node++) {
        const size_t at = node * shares->samples + pursuit->sample;
        slope[node] = (subtree[node] - shares->mean[at]) / shares->variance[at];
        loss += slope[node] * (subtree[node] - shares->mean[at]) / 2;
    }
    for (size_t node = pursuit->first; gradient && node < shares->nodes; node++) {
        gradient[node - pursuit->first] = 0;
        for (int32_t above = (int32_t)node; above > 0; above = parent[above])
            gradient[node - pursuit->first] += pursuit->scale * slope[above];
    }
    return loss;
}

void phylogeny_eg_update(struct phylogeny *phylogeny, size_t sample, const struct shares *shares,
                         const struct data *data)
{
    const bool given = !isnan(data->purity[sample]);
    struct pursuit pursuit = {phylogeny, shares, sample, given, data_ceiling(data, sample)};
    const size_t count = phylogeny->nodes - pursuit.first;
    double *phi = phylogeny_phi(phylogeny, sample), *free = phi + pursuit.first, sum = 0, rate = 0;
    for (size_t i = 0; i < count; i++)
        sum += free[i] = greater(free[i], SIMPLEX_FLOOR);
    for (size_t i = 0; i < count; i++)
        free[i] /= sum;
    simplex_eg_update(count, free, &rate, share_loss, &pursuit);
    for (size_t i = 0; i < count; i++)
        free[i] *= pursuit.scale;
    if (given)
        phi[0] = 1 - pursuit.scale;
}

void phylogeny_transfer(struct phylogeny *phylogeny, struct archive *archive)
{
    const size_t nodes = phylogeny->nodes;
    archive_integers(archive, phylogeny->parent + 1, nodes - 1, 0, (int32_t)nodes - 1);
    archive_require(archive, tree_is_valid(nodes, phylogeny->parent));
    archive_reals(archive, phylogeny->phi, phylogeny->samples * nodes, 0, 1 + 1e-4);
    archive_flag(archive, &phylogeny->fits);
}
