#include "fhmm/somatic/mixture.h"

#include "tree/tree.h"

#include <string.h>

/* Where EM starts from. */
static const struct cluster NEW_CLUSTER = {
    .odds = {[DOSE_SINGLE] = 1, [DOSE_MULTIPLE] = 0.3, [DOSE_STRAY] = 0.01},
    .tail_end = HIGHEST_TAIL_END,
    .tail_power = 1};
static const double FIRST_LOOSE = 0.1, FIRST_OUTLIERS = 0.005;

struct mixture mixture_take(struct pool *pool, size_t samples)
{
    return (struct mixture){.samples = samples,
                            .centre = POOL_ARRAY(pool, double, MAX_CLUSTERS *samples),
                            .purity = POOL_ARRAY(pool, double, samples),
                            .loose = {FIRST_LOOSE, FIRST_LOOSE, FIRST_LOOSE},
                            .outliers = FIRST_OUTLIERS};
}

void mixture_copy(struct mixture *to, const struct mixture *from)
{
    to->count = from->count;
    memcpy(to->loose, from->loose, sizeof to->loose);
    to->outliers = from->outliers;
    memcpy(to->cluster, from->cluster, from->count * sizeof *to->cluster);
    memcpy(to->centre, from->centre, from->count * from->samples * sizeof *to->centre);
    memcpy(to->purity, from->purity, from->samples * sizeof *to->purity);
}

double mixture_height(const struct mixture *mixture, size_t cluster)
{
    double sum = 0;
    for (size_t s = 0; s < mixture->samples; s++)
        sum += mixture_centre(mixture, cluster)[s];
    return sum;
}

void mixture_normalise(struct mixture *mixture)
{
    double sum = 0;
    for (size_t k = 0; k < mixture->count; k++)
        sum += mixture->cluster[k].weight;
    for (size_t k = 0; k < mixture->count; k++)
        mixture->cluster[k].weight = greater(mixture->cluster[k].weight / sum, LEAST_WEIGHT);
}

double *mixture_add(struct mixture *mixture, double weight)
{
    const size_t last = mixture->count++;
    mixture->cluster[last] = NEW_CLUSTER;
    mixture->cluster[last].weight = last > 0 ? weight / (1 - weight) : 1;
    mixture_normalise(mixture);
    return memset(mixture_centre(mixture, last), 0, mixture->samples * sizeof(double));
}

static void swap_with_next(struct mixture *mixture, size_t k)
{
    const struct cluster cluster = mixture->cluster[k];
    mixture->cluster[k] = mixture->cluster[k + 1];
    mixture->cluster[k + 1] = cluster;
    double *centre = mixture_centre(mixture, k), *next = mixture_centre(mixture, k + 1);
    for (size_t s = 0; s < mixture->samples; s++) {
        const double value = centre[s];
        centre[s] = next[s];
        next[s] = value;
    }
}

void mixture_remove(struct mixture *mixture, size_t cluster)
{
    mixture->count--;
    for (size_t k = cluster; k < mixture->count; k++)
        swap_with_next(mixture, k);
    mixture_normalise(mixture);
}

void mixture_drop_tails(struct mixture *mixture)
{
    for (size_t k = 0; k < mixture->count; k++) {
        mixture->cluster[k].weight = cluster_body(&mixture->cluster[k]);
        mixture->cluster[k].odds[DOSE_TAIL] = 0;
    }
    mixture_normalise(mixture);
}

void mixture_impose(struct mixture *mixture, size_t sample, const int32_t *parent,
                    const double *phi)
{
    double subtree[TREE_MAX_NODES];
    tree_subtree_sums(mixture->count + 1, parent, phi, subtree);
    for (size_t k = 0; k < mixture->count; k++)
        mixture_centre(mixture, k)[sample] = lesser(subtree[k + 1], 1);
    mixture->purity[sample] = clamp(1 - phi[0], 0, 1);
}

void mixture_promote(struct mixture *mixture, size_t cluster)
{
    while (cluster-- > 0)
        swap_with_next(mixture, cluster);
}

void mixture_sort(struct mixture *mixture, size_t *former)
{
    for (size_t next = 0; next < mixture->count; next++) {
        size_t k = next;
        for (; k > 0 && mixture_height(mixture, k) > mixture_height(mixture, k - 1); k--) {
            swap_with_next(mixture, k - 1);
            former[k] = former[k - 1];
        }
        former[k] = next;
    }
}

void mixture_transfer(struct mixture *mixture, struct archive *archive)
{
    archive_size(archive, &mixture->count, 1, MAX_CLUSTERS);
    for (size_t k = 0; k < mixture->count; k++) {
        struct cluster *cluster = &mixture->cluster[k];
        archive_reals(archive, &cluster->weight, 1, LEAST_WEIGHT, 1);
        archive_reals(archive, cluster->odds, DOSE_TAIL, LEAST_WEIGHT, 1 / LEAST_WEIGHT);
        archive_reals(archive, &cluster->odds[DOSE_TAIL], 1, 0, 1 / LEAST_WEIGHT);
        archive_reals(archive, &cluster->tail_end, 1, LOWEST_TAIL_END, HIGHEST_TAIL_END);
        archive_reals(archive, &cluster->tail_power, 1, 1, STEEPEST_TAIL);
    }
    archive_reals(archive, mixture->centre, mixture->count * mixture->samples, 0, 1);
    archive_reals(archive, mixture->purity, mixture->samples, 0, 1);
    archive_reals(archive, mixture->loose, REGION_KINDS, LEAST_WEIGHT, 1 - LEAST_WEIGHT);
    archive_reals(archive, &mixture->outliers, 1, LEAST_WEIGHT, 0.5);
}
