#include "fhmm/somatic/describe.h"

#include "fhmm/somatic/calls.h"

#include <string.h>

enum { MOST_TREES = 10 };

/* One read in a hundred is no more than depth alone can explain. */
static const double LEAST_NOTED_LIMIT = 0.01;

/* The stream of random numbers for the walk, apart from the fit's own. */
enum { WALK_STREAM = 1 };

static double tree_log_likelihood(const struct shares *shares, const int32_t *parent,
                                  double *scratch)
{
    double sum = 0;
    for (size_t node = 0; node < shares->nodes; node++)
        sum -= sum_rule_excess(shares, parent, (int32_t)node, scratch);
    return sum;
}

clonal_status describe_begin(const struct somatic_fit *fit, struct solution *solution)
{
    const struct phylogeny *phylogeny = &fit->phylogeny;
    solution->rivals = POOL_ARRAY(&solution->pool, struct rival, DESCRIBE_MAX_RIVALS);
    const clonal_status status = solution_begin(solution, phylogeny->samples, phylogeny->nodes - 1);
    if (status != CLONAL_OK)
        return status;
    memcpy(solution->parent, phylogeny->parent, phylogeny->nodes * sizeof(int32_t));
    memcpy(solution->phi, phylogeny->phi, phylogeny->samples * phylogeny->nodes * sizeof(double));
    return CLONAL_OK;
}

struct rival *describe_rival(const struct phylogeny *phylogeny, double log_likelihood,
                             double weight, struct solution *solution)
{
    const size_t nodes = phylogeny->nodes;
    struct rival *rival = &solution->rivals[solution->rival_count++];
    *rival = (struct rival){
        .clones = nodes - 1,
        .parent = pool_copy(&solution->pool, phylogeny->parent, nodes, sizeof(int32_t)),
        .phi =
            pool_copy(&solution->pool, phylogeny->phi, phylogeny->samples * nodes, sizeof(double)),
        .ploidy = NAN,
        .log_likelihood = log_likelihood,
        .weight = weight};
    return rival;
}

/* The walk starts from the fit's tree, so that is among those visited. */
static clonal_status list_rivals(const struct somatic_fit *fit,
                                 const struct tree_posterior *posterior, struct pool *pool,
                                 struct solution *solution)
{
    const struct shares *shares = &fit->spare;
    struct phylogeny other = phylogeny_take(pool, shares->samples);
    double *scratch = fit->scratch;
    if (pool->failed)
        return CLONAL_ERROR_MEMORY;
    const double base =
        somatic_log_likelihood(fit) - tree_log_likelihood(shares, fit->phylogeny.parent, scratch);
    describe_rival(&fit->phylogeny, somatic_log_likelihood(fit), 0, solution);
    for (const struct visited_tree *tree = posterior->trees;
         tree < posterior->trees + posterior->count; tree++) {
        if (memcmp(tree->parent, fit->phylogeny.parent, shares->nodes * sizeof(int32_t)) == 0) {
            solution->rivals[0].weight = tree->weight;
        } else if (solution->rival_count < MOST_TREES) {
            phylogeny_fit(&other, tree->parent, shares, fit->purity);
            describe_rival(&other, base + tree_log_likelihood(shares, tree->parent, scratch),
                           tree->weight, solution);
        }
    }
    return pool_status(&solution->pool);
}

clonal_status describe_trees(struct somatic_fit *fit, struct solution *solution)
{
    const int32_t *parent = fit->phylogeny.parent;
    const size_t nodes = fit->phylogeny.nodes;
    struct rng rng = rng_seeded((uint64_t)fit->problem->settings->seed, WALK_STREAM);
    struct pool pool = {0};
    struct tree_posterior posterior;
    somatic_estimate(fit, &fit->spare);
    clonal_status status = walk_trees(&fit->spare, parent, false, &rng, &pool, &posterior);
    if (status == CLONAL_OK)
        status = list_rivals(fit, &posterior, &pool, solution);
    for (size_t node = 1; status == CLONAL_OK && node < nodes; node++)
        solution->edge_probability[node] =
            lesser(posterior.edge[node * nodes + (size_t)parent[node]], 1);
    pool_release(&pool);
    return status;
}

/* The variance of a subtree's prevalence; a given purity fixes a lone founder's. */
static double subtree_variance(const struct somatic_fit *fit, size_t node, size_t sample)
{
    const struct phylogeny *phylogeny = &fit->phylogeny;
    bool fixed = !isnan(fit->problem->tumour->purity[sample]) && phylogeny->fits;
    for (size_t other = 1; fixed && other < phylogeny->nodes; other++)
        fixed = (phylogeny->parent[other] == 0) == (other == node);
    return fixed ? 0 : fit->spare.variance[node * phylogeny->samples + sample];
}

/* A clone's own share is its subtree's less its children's, and it differs among the rivals. */
static void find_errors(const struct somatic_fit *fit, size_t sample, struct solution *solution)
{
    const size_t nodes = fit->phylogeny.nodes;
    const double *phi = solution->phi + sample * nodes;
    double variance[TREE_MAX_NODES] = {0}, weight = 0;
    for (size_t r = 0; r < solution->rival_count; r++)
        weight += solution->rivals[r].weight;
    for (size_t node = 1; node < nodes; node++) {
        variance[node] += subtree_variance(fit, node, sample);
        variance[solution->parent[node]] += subtree_variance(fit, node, sample);
    }
    for (const struct rival *rival = solution->rivals + 1;
         rival < solution->rivals + solution->rival_count; rival++) {
        const double *other = rival->phi + sample * (rival->clones + 1);
        const double scale = (1 - other[0]) / greater(1 - phi[0], LEAST_WEIGHT);
        for (size_t node = 0; node < nodes; node++) {
            /* Other clones cannot be paired with these, but they still speak of the purity. */
            const bool paired = node == 0 || rival->clones + 1 == nodes;
            const double gap = (paired ? other[node] : scale * phi[node]) - phi[node];
            variance[node] += rival->weight / weight * gap * gap;
        }
    }
    if (!isnan(fit->problem->tumour->purity[sample]))
        variance[0] = 0;
    for (size_t node = 0; node < nodes; node++)
        solution->phi_std[sample * nodes + node] = lesser(sqrt(variance[node]), 0.5);
}

static bool has_reads(const struct panel *panel, size_t sample)
{
    for (size_t p = 0; p < panel->piece_count; p++)
        if (panel->pieces[p].depth[sample] > 0)
            return true;
    return false;
}

static void note_purity(const struct somatic_fit *fit, struct solution *solution)
{
    const size_t nodes = fit->phylogeny.nodes;
    const bool from_genome = fit->genome != NULL;
    bool estimated = false;
    for (size_t s = 0; s < solution->samples; s++) {
        if (!isnan(fit->problem->tumour->purity[s]))
            continue;
        estimated = true;
        if (from_genome || has_reads(&fit->panel, s))
            continue;
        for (size_t node = 0; node < nodes; node++)
            solution->phi[s * nodes + node] = solution->phi_std[s * nodes + node] = NAN;
        solution_note(solution, "warning", "sample %s has no reads, so its purity is unknown",
                      fit->problem->tumour->samples[s]);
    }
    solution_note(solution, "purity_source",
                  !estimated    ? "given"
                  : from_genome ? "copy number"
                                : "the founding clone");
}

static void find_cell_fractions(const struct somatic_fit *fit, size_t sample,
                                struct solution *solution)
{
    const struct phylogeny *phylogeny = &fit->phylogeny;
    const size_t nodes = phylogeny->nodes;
    const double *phi = phylogeny_phi(phylogeny, sample);
    double subtree[TREE_MAX_NODES], purity = 0;
    tree_subtree_sums(nodes, phylogeny->parent, phi, subtree);
    for (size_t node = 1; node < nodes; node++)
        purity += phi[node];
    for (size_t node = 1; !phylogeny->fits && node < nodes; node++) {
        subtree[node] = fit->spare.mean[node * phylogeny->samples + sample];
        purity = isnan(fit->purity[sample]) ? greater(purity, subtree[node]) : purity;
    }
    purity = greater(purity, LEAST_WEIGHT);
    for (size_t node = 1; node < nodes; node++) {
        const double error = sqrt(fit->spare.variance[node * phylogeny->samples + sample]);
        solution->cell_fraction[sample * nodes + node] = lesser(subtree[node] / purity, 1);
        solution->cell_fraction_std[sample * nodes + node] = lesser(error / purity, 0.5);
    }
}

static void note_faint_clones(const struct somatic_fit *fit, struct solution *solution)
{
    struct buffer list = {0};
    for (size_t k = 0; k < solution->clones && !fit->genome; k++)
        if (fit->clustering.statistics.cluster[k].sites >= 1 &&
            clustering_headroom(&fit->clustering, &fit->data, k) < FAINT_HEADROOM)
            buffer_printf(&list, "%s%zu", list.size ? ", " : "", k + 1);
    solution->pool.failed |= list.failed;
    if (list.size && !list.failed)
        solution_note(
            solution, "warning",
            "clones at the detection limit, which may be noise or the low-frequency tail: %s",
            list.bytes);
    buffer_release(&list);
}

static void note_fit(const struct somatic_fit *fit, struct solution *solution)
{
    const struct detection_limit limit = fit->panel.limits.site;
    if (limit.reads > 0)
        solution_note(solution, "detection_limit_reads", "%.0f", limit.reads);
    if (limit.fraction > 0)
        solution_note(solution, "detection_limit_fraction", "%.4f", limit.fraction);
    if (fit->panel.limits.reading.reads > 1 ||
        fit->panel.limits.reading.fraction > LEAST_NOTED_LIMIT)
        solution_note(solution, "zero_reads",
                      "taken to mean below the detection limit, as no sample shows fewer");
    solution_note(solution, "tree_fits", fit->phylogeny.fits ? "yes" : "no");
    if (!fit->phylogeny.fits)
        solution_note(solution, "warning",
                      "no tree fits the clusters: the mutations keep their freely fitted cell "
                      "fractions, and the clones are those of the nearest tree");
    if (!fit->problem->settings->clones && solution->clones == data_most_clusters(&fit->data))
        solution_note(solution, "warning", "the clone count has reached max-clones");
}

clonal_status describe_end(struct somatic_fit *fit, struct solution *solution)
{
    struct data whole = fit->data;
    whole.panel = &fit->panel;
    const clonal_status status =
        solution_begin_mutations(solution, fit->problem->tumour->somatic.count, solution->clones);
    if (status != CLONAL_OK)
        return status;
    somatic_estimate(fit, &fit->spare);
    for (size_t s = 0; s < solution->samples; s++) {
        find_errors(fit, s, solution);
        find_cell_fractions(fit, s, solution);
    }
    note_purity(fit, solution);
    note_fit(fit, solution);
    note_faint_clones(fit, solution);
    return calls_make(&whole, &fit->clustering.mixture, &fit->phylogeny, solution);
}
