#include "clones/prune.h"

/* The least that a cluster's place in the tree and the partition costs, in nats. */
static const double LEAST_PRICE = 2;

/* Two clusters' squared distance in one sample, in SDs. Counts are about normal in their roots. */
static double squared_distance(const struct centres *centres, size_t a, size_t b)
{
    const double error = centres->evidence->reads.sample[a % centres->evidence->samples].error_rate;
    const double ours = centres->mean[a] + 2 * error, theirs = centres->mean[b] + 2 * error;
    const double gap = sqrt(ours) - sqrt(theirs);
    return 4 * gap * gap / (centres->variance[a] / ours + centres->variance[b] / theirs);
}

/* Two clusters are at one place in each sample, or else anywhere; and telling them apart costs the
 * information in their sites' labels, which overlap bounds. */
static double merge_cost(const struct centres *centres, const struct fit *fit, size_t a, size_t b,
                         double bound)
{
    const size_t samples = fit->samples;
    double squares = 0;
    const double most = 2 * (bound + LEAST_PRICE + 6 * (double)samples + fit->cluster[a].weight +
                             fit->cluster[b].weight);
    for (size_t s = 0; s < samples && squares < most; s++)
        squares += squared_distance(centres, a * samples + s, b * samples + s);
    const double sites = fit->cluster[a].weight + fit->cluster[b].weight + 1e-9;
    const double p = clamp(fit->cluster[a].weight / sites, 1e-9, 1 - 1e-9);
    const double entropy = -p * log(p) - (1 - p) * log(1 - p);
    double cost = -LEAST_PRICE - sites * lesser(entropy, log1p(squares / sites) / 2);
    if (cost + squares / 2 - 6 * (double)samples > bound)
        return INFINITY;
    for (size_t i = a * samples, j = b * samples; i < (a + 1) * samples; i++, j++) {
        const double half = squared_distance(centres, i, j) / 2;
        const double width = sqrt(2 * M_PI * (centres->variance[i] + centres->variance[j]));
        const double apart =
            0.3 * width / greater(greater(centres->mean[i], centres->mean[j]), width);
        cost += half + log(apart + 0.7 * exp(-lesser(half, 50)));
    }
    return cost;
}

static bool is_there(const struct fit *fit, size_t cluster)
{
    return fit->parent[cluster] != REMOVED;
}

static bool is_only_child(const struct fit *fit, size_t cluster)
{
    for (size_t k = FOUNDER + 1; k <= fit->clusters; k++)
        if ((fit->parent[k] == FOUNDER) != (k == cluster))
            return false;
    return true;
}

struct removal prune_plan(const struct centres *centres, const struct fit *fit, size_t cluster)
{
    struct removal best = {cluster, 0, INFINITY};
    if (fit->parent[cluster] == 0 || !is_there(fit, cluster) ||
        fit->cluster[cluster].label != UNKNOWN)
        return best;

    if (centres_is_empty(centres, fit, cluster) && fit->cluster[cluster].weight < 0.05)
        return (struct removal){cluster, 0, -INFINITY};
    if (centres_is_empty(centres, fit, FOUNDER) && is_only_child(fit, cluster))
        return (struct removal){cluster, FOUNDER, -INFINITY};
    best.cost = centres->loss[cluster] - fit->cluster[cluster].weight - LEAST_PRICE - 1 +
                10 * (centres->events[cluster] + 10 * fit->cluster[cluster].doublings);
    for (size_t other = 1; other <= fit->clusters; other++) {
        if (other == cluster || !is_there(fit, other) ||
            (other == FOUNDER && centres_is_empty(centres, fit, other)) ||
            fit->cluster[cluster].doublings)
            continue;
        const double cost = merge_cost(centres, fit, cluster, other, greater(best.cost, 0));
        if (cost < greater(best.cost, best.into ? best.cost : 0))
            best = (struct removal){cluster, other, cost};
    }
    best.cost = centres_is_empty(centres, fit, cluster) ? lesser(best.cost, -1) : best.cost;
    return best;
}

void prune_apply(struct centres *centres, struct fit *fit, struct removal removal)
{
    const size_t samples = fit->samples, gone = removal.cluster, kept = removal.into;
    for (size_t s = 0; kept && s < samples; s++) {
        double *mean = centres->mean + s, *variance = centres->variance + s;
        const double ours = fit->cluster[kept].weight + centres->events[kept] + 1e-3;
        const double theirs = fit->cluster[gone].weight + centres->events[gone];
        const double share = theirs / (ours + theirs);
        mean[kept * samples] += share * (mean[gone * samples] - mean[kept * samples]);
        variance[kept * samples] = (1 - share) * (1 - share) * variance[kept * samples] +
                                   share * share * variance[gone * samples];
    }
    if (kept) {
        struct cluster *ours = &fit->cluster[kept], *theirs = &fit->cluster[gone];
        ours->weight += theirs->weight;
        if (theirs->has_own_gains && kept != FOUNDER) {
            ours->has_own_gains = true;
            ours->early += (theirs->early - ours->early) * theirs->weight / (ours->weight + 1e-9);
        }
        centres->events[kept] += centres->events[gone];
    }
    /* Whatever takes its sites is worth more now. */
    for (size_t k = 1; k <= fit->clusters; k++) {
        centres->loss[k] += !kept       ? fit->cluster[gone].weight
                            : k == kept ? 100 + centres->loss[gone]
                                        : 0;
        if (fit->parent[k] == (int32_t)gone)
            fit->parent[k] = fit->parent[gone];
    }
    fit->parent[gone] = REMOVED;
}

static struct removal cheapest(const struct centres *centres, const struct fit *fit)
{
    struct removal best = {.cost = INFINITY};
    for (size_t k = 1; k <= fit->clusters; k++) {
        const struct removal removal = prune_plan(centres, fit, k);
        best = removal.cost < best.cost ? removal : best;
    }
    return best;
}

size_t prune(struct centres *centres, struct fit *fit, size_t least, size_t most)
{
    size_t left = 0;
    for (size_t k = 1; k <= fit->clusters; k++)
        left += is_there(fit, k);
    const size_t before = left;
    for (size_t k = fit->clusters; k > 0 && !(least == most && left > most) && left > least; k--) {
        const struct removal removal = prune_plan(centres, fit, k);
        if (removal.cost < 0) {
            prune_apply(centres, fit, removal);
            left--;
        }
    }
    for (struct removal removal; left > most && (removal = cheapest(centres, fit)).cluster; left--)
        prune_apply(centres, fit, removal);
    return before - left;
}
