#include "clones/point.h"

#include "clones/constants.h"

static double false_call_weight(const struct evidence *evidence, double count, double prior)
{
    const double sites = (double)evidence->fitted_sites + 1;
    return stray_weight(count, prior) * sites / (sites + SOMATIC_PRIOR);
}

static double cluster_weight(const struct evidence *evidence, const struct fit *fit, size_t k)
{
    const double weight = fit->cluster[k].weight;
    const bool penalised = k > fit->clones && !fit->growing;
    return k ? (weight + 1e-6) * (penalised ? exp(-OFF_TREE_SITE_PENALTY) : 1)
             : false_call_weight(evidence, weight, GERMLINE_PRIOR);
}

void point_set(struct point *point, const struct fit *fit)
{
    double total = 0;
    point->fit = fit;
    topology_build(&point->topology, fit);
    for (int kind = 0; kind < STRAY_KINDS; kind++)
        total += point->stray_weight[kind] =
            false_call_weight(point->evidence, fit->stray_weight[kind], STRAY_PRIOR[kind]);
    for (size_t k = 0; k <= fit->clusters; k++)
        total += point->weight[k] = cluster_weight(point->evidence, fit, k);
    for (size_t s = 0; s < fit->samples; s++) {
        total += stray_weight(fit->sample[s].tail_weight, TAIL_PRIOR);
        fit_coordinates(fit, &point->topology, s, fit_phi(fit, s),
                        point->coordinates + s * TREE_MAX_NODES);
    }
    point->total_weight = total;
}
