#include "fhmm/somatic/moves.h"

/* With fewer sites in it or in its host, or lower odds against the host's own, a tail cannot be
 * told from a clone. */
static const double FEWEST_IN_TAIL = 40;
static const double LEAST_TAIL_ODDS = 0.15;

/* A cluster may be part of a tail if it is within this angle's cosine of the host's direction
 * across the samples, and no more than this share of it. */
static const double TAIL_COSINE = 0.98, HIGHEST_IN_TAIL = 0.4;

/* A tail first ends at this share of the lowest cluster that it takes in. */
static const double TAIL_SKIRT = 0.7;

/* A tail's shape shows only if its host is this many times the detection limit. */
static const double TAIL_HEADROOM = 5.5;

static double own_sites(const struct clustering *clustering, size_t k)
{
    const struct cluster_statistics *cluster = &clustering->statistics.cluster[k];
    return cluster->sites - cluster->taken[DOSE_TAIL];
}

static double removal_cost(const struct clustering *clustering, size_t k)
{
    const double kept = greater(1 - clustering->mixture.cluster[k].weight, LEAST_WEIGHT);
    return clustering->statistics.cluster[k].loss + clustering->statistics.inliers * log(kept);
}

/* Ward's cost of a common centre, less what the sites gain from the joint weight as far as they
 * were sure of their clusters. */
static double merging_cost(const struct clustering *clustering, size_t j, size_t k)
{
    const size_t samples = clustering->mixture.samples;
    const double *centre = clustering->mixture.centre;
    const double *information = clustering->statistics.information;
    double cost = 0;
    for (size_t s = 0; s < samples; s++) {
        const double gap = centre[j * samples + s] - centre[k * samples + s];
        const double a = information[j * samples + s], b = information[k * samples + s];
        cost += 0.5 * gap * gap * a * b / (a + b + 1);
    }
    const struct cluster_statistics *one = &clustering->statistics.cluster[j];
    const struct cluster_statistics *other = &clustering->statistics.cluster[k];
    const double both = one->sites + other->sites + LEAST_WEIGHT;
    const double sure = greater(2 * (one->certain + other->certain) / both - 1, 0);
    return cost + sure * (one->sites * log(one->sites / both + LEAST_WEIGHT) +
                          other->sites * log(other->sites / both + LEAST_WEIGHT));
}

static struct move cheapest_end(const struct clustering *clustering, size_t k)
{
    const struct cluster *cluster = clustering->mixture.cluster;
    struct move move = {MOVE_REMOVE, k, k, removal_cost(clustering, k)};
    for (size_t j = 0; j < clustering->mixture.count; j++) {
        if (j == k || cluster[j].weight < cluster[k].weight)
            continue;
        const double cost = merging_cost(clustering, j, k);
        if (cost < move.cost)
            move = (struct move){MOVE_MERGE, k, j, cost};
    }
    return move;
}

static bool could_be_tail(const struct mixture *mixture, size_t k, size_t host)
{
    const double *low = mixture_centre(mixture, k), *high = mixture_centre(mixture, host);
    double product = 0, low_square = 0, high_square = 0;
    for (size_t s = 0; s < mixture->samples; s++) {
        product += low[s] * high[s];
        low_square += low[s] * low[s];
        high_square += high[s] * high[s];
    }
    return product > TAIL_COSINE * sqrt(low_square * high_square) &&
           product < HIGHEST_IN_TAIL * high_square;
}

/* The highest cluster whose tail could hold cluster k's sites, or k if there is none. */
static size_t find_host(const struct clustering *clustering, size_t k)
{
    const struct mixture *mixture = &clustering->mixture;
    size_t host = k;
    for (size_t j = 0; j < mixture->count; j++)
        if (mixture_height(mixture, j) > mixture_height(mixture, host) &&
            could_be_tail(mixture, k, j) && own_sites(clustering, j) >= FEWEST_IN_TAIL &&
            (clustering->statistics.cluster[k].sites >= FEWEST_IN_TAIL ||
             mixture->cluster[j].odds[DOSE_TAIL] > 0))
            host = j;
    return host;
}

static void insert_move(struct move *moves, size_t *count, struct move move)
{
    size_t at = (*count)++;
    for (; at > 0 && moves[at - 1].cost > move.cost; at--)
        moves[at] = moves[at - 1];
    moves[at] = move;
}

size_t moves_list(const struct clustering *clustering, const struct data *data, struct move *moves)
{
    const struct mixture *mixture = &clustering->mixture;
    size_t count = 0;
    for (size_t k = 0; k < mixture->count; k++) {
        const double tail = clustering->statistics.cluster[k].taken[DOSE_TAIL];
        const double odds = mixture->cluster[k].odds[DOSE_TAIL];
        if (odds > 0 &&
            (lesser(tail, own_sites(clustering, k)) < FEWEST_IN_TAIL || odds < LEAST_TAIL_ODDS ||
             clustering_headroom(clustering, data, k) < TAIL_HEADROOM))
            insert_move(moves, &count, (struct move){MOVE_DROP_TAIL, k, k, -INFINITY});
        if (mixture->count == 1)
            break;
        struct move end = cheapest_end(clustering, k);
        end.cost -= clustering_price(clustering, data, k);
        insert_move(moves, &count, end);
        const size_t host = find_host(clustering, k);
        if (host != k && !data->settings->clones &&
            clustering_headroom(clustering, data, host) > TAIL_HEADROOM)
            insert_move(moves, &count, (struct move){MOVE_INTO_TAIL, k, host, 0});
    }
    return count;
}

bool move_for_faint_cluster(const struct clustering *clustering, const struct data *data,
                            struct move *move)
{
    const size_t count = clustering->mixture.count;
    double in_tails = 0;
    for (size_t k = 0; k < count; k++)
        in_tails += clustering->statistics.cluster[k].taken[DOSE_TAIL];
    for (size_t k = count - 1; k > 0 && !data->settings->clones; k--)
        if (own_sites(clustering, k) < in_tails &&
            clustering_headroom(clustering, data, k) < FAINT_HEADROOM) {
            const size_t host = find_host(clustering, k);
            *move = (struct move){host == k ? MOVE_REMOVE : MOVE_INTO_TAIL, k, host, 0};
            return true;
        }
    return false;
}

static void merge(const struct clustering *clustering, size_t k, size_t into,
                  struct mixture *result)
{
    const size_t samples = result->samples;
    const double *information = clustering->statistics.information;
    for (size_t s = 0; s < samples; s++) {
        const double a = information[into * samples + s], b = information[k * samples + s];
        double *centre = &result->centre[into * samples + s];
        *centre += (result->centre[k * samples + s] - *centre) * b / (a + b + 1);
    }
    result->cluster[into].weight += result->cluster[k].weight;
    if (result->cluster[k].odds[DOSE_TAIL] > result->cluster[into].odds[DOSE_TAIL]) {
        result->cluster[into].odds[DOSE_TAIL] = result->cluster[k].odds[DOSE_TAIL];
        result->cluster[into].tail_power = result->cluster[k].tail_power;
        result->cluster[into].tail_end = result->cluster[k].tail_end;
    }
}

static void move_into_tail(const struct mixture *from, size_t top, size_t host,
                           struct mixture *result)
{
    struct cluster *cluster = &result->cluster[host];
    const double body = cluster_body(cluster);
    bool taken[MAX_CLUSTERS];

    for (size_t k = 0; k < from->count; k++) {
        const double height = mixture_height(from, k);
        taken[k] = height <= mixture_height(from, top) && could_be_tail(from, k, host);
        if (!taken[k])
            continue;
        const double reach =
            from->cluster[k].odds[DOSE_TAIL] > 0 ? from->cluster[k].tail_end : TAIL_SKIRT;
        cluster->weight += from->cluster[k].weight;
        cluster->tail_end =
            clamp(reach * height / mixture_height(from, host), LOWEST_TAIL_END, cluster->tail_end);
    }
    cluster->odds[DOSE_TAIL] = clamp(cluster->weight / body - 1, LEAST_WEIGHT, 1 / LEAST_WEIGHT);
    for (size_t k = from->count; k-- > 0;)
        if (taken[k])
            mixture_remove(result, k);
}

void move_apply(struct move move, const struct clustering *clustering, struct mixture *result)
{
    mixture_copy(result, &clustering->mixture);
    if (move.kind == MOVE_MERGE)
        merge(clustering, move.cluster, move.partner, result);
    if (move.kind == MOVE_INTO_TAIL)
        move_into_tail(&clustering->mixture, move.cluster, move.partner, result);
    else if (move.kind == MOVE_DROP_TAIL)
        result->cluster[move.cluster].odds[DOSE_TAIL] = 0;
    else
        mixture_remove(result, move.cluster);
}
