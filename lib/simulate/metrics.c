/* The papers' scores. */
#include "base/error.h"
#include "base/memory.h"
#include "data/table.h"
#include "simulate/pairing.h"

#include <clonal/metrics.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TRUTH, FOUND, SIDES };
static const char *const SIDE_NAMES[SIDES] = {"true", "found"};

/* Failure sticks, so take several columns and then check the status once. */
struct comparison {
    const clonal_table *tables[SIDES];
    size_t rows[SIDES];
    struct pool pool;
    clonal_status status;
};

/* One column of both tables, with equal names given equal numbers. The truth's come first. */
struct labels {
    int32_t *of[SIDES];
    size_t true_count, count;
};

static bool comparison_failed(struct comparison *comparison)
{
    if (comparison->status == CLONAL_OK)
        comparison->status = pool_status(&comparison->pool);
    return comparison->status < 0;
}

static clonal_status lacks(size_t side, const char *column, size_t row)
{
    return error_raise(CLONAL_ERROR_INPUT, "the %s table has no valid %s in row %zu",
                       SIDE_NAMES[side], column, row + 1);
}

static clonal_status label_side(const struct comparison *comparison, size_t side,
                                const char *column, struct names *names, int32_t *labels)
{
    const clonal_table *table = comparison->tables[side];
    const bool numbered = clonal_table_column_type(table, column) == CLONAL_TYPE_INTEGER;
    const int64_t *numbers = numbered ? clonal_table_integers(table, column) : NULL;
    for (size_t row = 0; row < comparison->rows[side]; row++) {
        char digits[TEXT_NUMBER_SIZE + 1];
        const char *name = numbers ? digits : clonal_table_text(table, column, row);
        if (!name || (numbers && numbers[row] == TABLE_MISSING))
            return lacks(side, column, row);
        if (numbers)
            *text_from_integer(digits, numbers[row]) = '\0';
        labels[row] = names_intern(names, name, strlen(name));
        if (labels[row] < 0)
            return CLONAL_ERROR_MEMORY;
    }
    return CLONAL_OK;
}

static struct labels take_labels(struct comparison *comparison, const char *column)
{
    struct labels labels = {0};
    struct names names = {0};
    for (size_t side = 0; side < SIDES; side++) {
        labels.true_count = names.count;
        labels.of[side] = POOL_ARRAY(&comparison->pool, int32_t, comparison->rows[side]);
        if (!comparison_failed(comparison))
            comparison->status = label_side(comparison, side, column, &names, labels.of[side]);
    }
    labels.count = names.count;
    names_release(&names);
    return labels;
}

static int compare_keys(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* The entropy of the keys' frequencies. It sorts them. */
static double entropy(int64_t *keys, size_t count)
{
    double sum = 0;
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] == keys[first])
            end++;
        const double share = (double)(end - first) / (double)count;
        sum -= share * log(share);
    }
    return sum;
}

/* Gives each true mutation its cluster on one side, counting from 1. */
static clonal_status gather_clusters(const struct comparison *comparison, size_t side,
                                     const struct labels *mutations, const struct labels *clusters,
                                     int64_t *cluster_of)
{
    for (size_t row = 0; row < comparison->rows[side]; row++) {
        const size_t mutation = (size_t)mutations->of[side][row];
        const int64_t cluster = 1 + clusters->of[side][row];
        if (mutation >= mutations->true_count)
            continue;
        if (cluster_of[mutation] != 0 && cluster_of[mutation] != cluster)
            return error_raise(CLONAL_ERROR_INPUT,
                               "row %zu of the %s table gives its mutation a second cluster",
                               row + 1, SIDE_NAMES[side]);
        cluster_of[mutation] = cluster;
    }
    for (size_t row = 0; row < comparison->rows[TRUTH]; row++)
        if (cluster_of[mutations->of[TRUTH][row]] == 0)
            return error_raise(CLONAL_ERROR_INPUT,
                               "the mutation in row %zu of the true table was not found", row + 1);
    return CLONAL_OK;
}

/* HetFHMM's equation 18. Homogeneity is I / H(G) and completeness I / H(P), for the mutual
 * information I, so their harmonic mean is 2 I / (H(G) + H(P)). */
static clonal_status v_measure(struct comparison *comparison, double *score)
{
    const struct labels mutations = take_labels(comparison, "mutation_id");
    const struct labels clusters = take_labels(comparison, "cluster_id");
    const size_t count = mutations.true_count;
    int64_t *gold = POOL_ARRAY(&comparison->pool, int64_t, count);
    int64_t *predicted = POOL_ARRAY(&comparison->pool, int64_t, count);
    int64_t *both = POOL_ARRAY(&comparison->pool, int64_t, count);
    if (comparison_failed(comparison))
        return comparison->status;
    if (gather_clusters(comparison, TRUTH, &mutations, &clusters, gold) < 0 ||
        gather_clusters(comparison, FOUND, &mutations, &clusters, predicted) < 0)
        return CLONAL_ERROR_INPUT;

    for (size_t i = 0; i < count; i++)
        both[i] = gold[i] << 32 | predicted[i];
    const double apart = entropy(gold, count) + entropy(predicted, count);
    *score = apart > 0 ? fmin(fmax(2 * (apart - entropy(both, count)) / apart, 0), 1) : 1;
    return CLONAL_OK;
}

/* Checks one side's clones and prevalences, and raises `*nodes` to hold its highest clone. */
static clonal_status check_clones(const struct comparison *comparison, size_t side, size_t *nodes)
{
    const int64_t *clones = clonal_table_integers(comparison->tables[side], "clone");
    const double *prevalences = clonal_table_reals(comparison->tables[side], "prevalence");
    for (size_t row = 0; row < comparison->rows[side]; row++) {
        if (!clones || clones[row] < 0)
            return lacks(side, "clone", row);
        if (!prevalences || !(prevalences[row] >= 0 && prevalences[row] <= 1))
            return lacks(side, "prevalence", row);
        if (clones[row] > PAIRING_MAX_SIZE)
            return error_raise(CLONAL_ERROR_LIMIT, "the %s table passes the limit of %d clones",
                               SIDE_NAMES[side], PAIRING_MAX_SIZE);
        if ((size_t)clones[row] >= *nodes)
            *nodes = (size_t)clones[row] + 1;
    }
    return CLONAL_OK;
}

/* One side's prevalences at [clone * samples + sample], with zero for a clone that it lacks. */
static double *gather_prevalences(struct comparison *comparison, size_t side,
                                  const struct labels *samples, size_t nodes)
{
    double *phi = POOL_ARRAY(&comparison->pool, double, (samples->count * nodes));
    bool *seen = POOL_ARRAY(&comparison->pool, bool, samples->count);
    if (comparison_failed(comparison))
        return NULL;
    const int64_t *clones = clonal_table_integers(comparison->tables[side], "clone");
    const double *prevalences = clonal_table_reals(comparison->tables[side], "prevalence");
    for (size_t row = 0; row < comparison->rows[side]; row++) {
        const size_t sample = (size_t)samples->of[side][row];
        phi[(size_t)clones[row] * samples->count + sample] = prevalences[row];
        seen[sample] = true;
    }
    if (memchr(seen, false, samples->count))
        comparison->status = error_raise(
            CLONAL_ERROR_INPUT, "the %s table lacks a sample of the other", SIDE_NAMES[side]);
    return phi;
}

static double squared_distance(size_t n, const double *x, const double *y)
{
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (x[i] - y[i]) * (x[i] - y[i]);
    return sum;
}

/* HetFHMM's equation 19, as one mean over every clone and sample. */
static clonal_status rmsd(struct comparison *comparison, double *score)
{
    const struct labels samples = take_labels(comparison, "sample_id");
    size_t nodes = 1;
    for (size_t side = 0; side < SIDES && comparison->status == CLONAL_OK; side++)
        comparison->status = check_clones(comparison, side, &nodes);
    const size_t clones = nodes - 1, n = samples.count;
    const double *gold = gather_prevalences(comparison, TRUTH, &samples, nodes);
    const double *predicted = gather_prevalences(comparison, FOUND, &samples, nodes);
    double *cost = POOL_ARRAY(&comparison->pool, double, (clones * clones));
    if (comparison_failed(comparison))
        return comparison->status;

    for (size_t i = 0; i < clones; i++)
        for (size_t j = 0; j < clones; j++)
            cost[i * clones + j] = squared_distance(n, gold + (i + 1) * n, predicted + (j + 1) * n);
    const double total = squared_distance(n, gold, predicted) + pairing_least_cost(clones, cost);
    *score = sqrt(total / (double)(nodes * n));
    return CLONAL_OK;
}

struct edge {
    int32_t tumour, gene, parent;
};

static int compare_edges(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct edge));
}

static clonal_status true_positive_ratio(struct comparison *comparison, double *score)
{
    const struct labels tumours = take_labels(comparison, "tumour_id");
    const struct labels genes = take_labels(comparison, "gene");
    const struct labels parents = take_labels(comparison, "parent");
    const size_t true_count = comparison->rows[TRUTH];
    struct edge *edges = POOL_ARRAY(&comparison->pool, struct edge, true_count);
    double *right = POOL_ARRAY(&comparison->pool, double, tumours.count);
    double *found = POOL_ARRAY(&comparison->pool, double, tumours.count);
    if (comparison_failed(comparison))
        return comparison->status;

    for (size_t i = 0; i < true_count; i++)
        edges[i] = (struct edge){tumours.of[TRUTH][i], genes.of[TRUTH][i], parents.of[TRUTH][i]};
    qsort(edges, true_count, sizeof *edges, compare_edges);
    for (size_t i = 0; i < comparison->rows[FOUND]; i++) {
        const struct edge edge = {tumours.of[FOUND][i], genes.of[FOUND][i], parents.of[FOUND][i]};
        right[edge.tumour] += bsearch(&edge, edges, true_count, sizeof edge, compare_edges) != NULL;
        found[edge.tumour]++;
    }
    double sum = 0;
    for (size_t tumour = 0; tumour < tumours.true_count; tumour++)
        sum += right[tumour] / fmax(found[tumour], 1);
    *score = sum / (double)tumours.true_count;
    return CLONAL_OK;
}

static clonal_status compare(clonal_status (*metric)(struct comparison *, double *),
                             const clonal_table *truth, const clonal_table *found, double *score)
{
    if (is_null(score))
        return CLONAL_ERROR_ARGUMENT;
    *score = NAN;
    if (is_null(truth) || is_null(found))
        return CLONAL_ERROR_ARGUMENT;
    if (truth->row_count == 0)
        return error_raise(CLONAL_ERROR_INPUT, "the true table has no rows");

    struct comparison comparison = {.tables = {truth, found},
                                    .rows = {truth->row_count, found->row_count}};
    const clonal_status status = metric(&comparison, score);
    pool_release(&comparison.pool);
    return status;
}

clonal_status clonal_metric_v_measure(const clonal_table *truth, const clonal_table *found,
                                      double *score)
{
    return compare(v_measure, truth, found, score);
}

clonal_status clonal_metric_rmsd(const clonal_table *truth, const clonal_table *found,
                                 double *score)
{
    return compare(rmsd, truth, found, score);
}

clonal_status clonal_metric_true_positive_ratio(const clonal_table *truth,
                                                const clonal_table *found, double *score)
{
    return compare(true_positive_ratio, truth, found, score);
}
