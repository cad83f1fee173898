/* Cohorts: Hintra's three experiments, and one with varied trees. */
#include "simulate/scenario.h"

#include "base/error.h"
#include "numeric/genotype.h"
#include "tree/tree.h"

/* This share of a sample's tumour cells is split evenly, so that no clone is empty. */
static const double EVEN_SHARE = 0.1;

/* Noise never takes a cell fraction below this. */
static const double LOWEST_FRACTION = 0.01;

/* In the varied cohort, each gene makes a few others this many times likelier in its descendants,
 * and samples are not pure. */
enum { FAVOURITES = 2, FAVOUR = 12 };
static const double LOWEST_PURITY = 0.5;

/* The paper's Figure 2, with its genes a to e. */
enum { A = 1, B, C, D, E };
static const struct gene_tree SCENARIO_A[] = {{5, {-1, 0, 1, 1, 2}, {0, A, B, C, D}},
                                              {5, {-1, 0, 1, 1, 3}, {0, E, B, C, D}}};
static const struct gene_tree SCENARIO_B[] = {{4, {-1, 0, 1, 2}, {0, C, A, B}},
                                              {4, {-1, 0, 1, 2}, {0, C, B, A}}};

/* How a scenario's samples are drawn. */
struct sampling {
    size_t genes;
    double ambiguity; /* NaN leaves it to chance. */
    double lowest_purity;
};

static clonal_status begin_cohort(struct truth *truth, const struct settings *settings)
{
    struct true_cohort *cohort = &truth->cohort;
    cohort->samples = (size_t)settings->sample_count;
    cohort->tumour_count = (size_t)settings->tumour_count;
    cohort->trees = POOL_ARRAY(&truth->pool, struct gene_tree, cohort->tumour_count);
    return pool_status(&truth->pool);
}

/* Whether the sum rule would also let some subtree hang from another clone. */
static bool is_ambiguous(const struct gene_tree *tree, const double *own, const double *fraction)
{
    for (int32_t moved = 2; moved < (int32_t)tree->nodes; moved++)
        for (int32_t host = 1; host < (int32_t)tree->nodes; host++)
            if (own[host] >= fraction[moved] && host != tree->parent[moved] &&
                !tree_is_within(tree->parent, host, moved))
                return true;
    return false;
}

/* Draws each gene's cell fraction, and returns whether they are ambiguous. */
static bool draw_fractions(const struct gene_tree *tree, double *fraction, struct rng *rng)
{
    const size_t clones = tree->nodes - 1;
    double own[MOST_TRUE_GENES + 1] = {0};
    rng_dirichlet(rng, 1, clones, own + 1);
    for (size_t clone = 1; clone <= clones; clone++)
        own[clone] = EVEN_SHARE / (double)clones + (1 - EVEN_SHARE) * own[clone];
    tree_subtree_sums(tree->nodes, tree->parent, own, fraction);
    return is_ambiguous(tree, own, fraction);
}

/* A mutation is known only by its variant reads, so it has at least one. */
static struct drawn_reading draw_reading(double fraction, double purity,
                                         const struct settings *settings, struct rng *rng)
{
    const double noisy =
        clamp(fraction + settings->fraction_noise * rng_normal(rng), LOWEST_FRACTION, 1);
    int64_t alt = 0;
    while (alt == 0)
        alt = rng_binomial(rng, settings->coverage, genotype_allele_fraction(purity * noisy, 2));
    return (struct drawn_reading){.ref = (int32_t)(settings->coverage - alt), .alt = (int32_t)alt};
}

/* As in the paper, all of a tumour's samples are ambiguous or none is. Returns the next reading. */
static struct drawn_reading *draw_samples(const struct gene_tree *tree, struct sampling sampling,
                                          const struct settings *settings,
                                          struct drawn_reading *reading, struct rng *rng)
{
    const bool wanted = rng_uniform(rng) < sampling.ambiguity;
    for (int64_t sample = 0; sample < settings->sample_count; sample++) {
        double fraction[MOST_TRUE_GENES + 1];
        bool ambiguous;
        do
            ambiguous = draw_fractions(tree, fraction, rng);
        while (ambiguous != wanted && !isnan(sampling.ambiguity));
        const double purity = 1 - (1 - sampling.lowest_purity) * rng_uniform(rng);
        for (size_t node = 1; node < tree->nodes; node++)
            *reading++ = draw_reading(fraction[node], purity, settings, rng);
    }
    return reading;
}

static void shuffle(int32_t *items, size_t count, struct rng *rng)
{
    for (; count > 1; count--) {
        const size_t other = rng_below(rng, count);
        const int32_t last = items[count - 1];
        items[count - 1] = items[other];
        items[other] = last;
    }
}

/* Draws the reads. It renumbers the genes too, so that no method gains from breaking ties by name.
 */
static clonal_status finish_cohort(struct truth *truth, struct sampling sampling,
                                   const struct settings *settings, struct rng *rng)
{
    struct true_cohort *cohort = &truth->cohort;
    size_t readings = 0;
    for (size_t i = 0; i < cohort->tumour_count; i++)
        readings += (cohort->trees[i].nodes - 1) * cohort->samples;
    if (truth_check_size(readings, "readings") < 0)
        return CLONAL_ERROR_LIMIT;
    cohort->readings = POOL_ARRAY(&truth->pool, struct drawn_reading, readings);
    int32_t *numbers = POOL_ARRAY(&truth->pool, int32_t, sampling.genes + 1);
    if (pool_status(&truth->pool) < 0)
        return CLONAL_ERROR_MEMORY;

    for (size_t gene = 1; gene <= sampling.genes; gene++)
        numbers[gene] = (int32_t)gene;
    shuffle(numbers + 1, sampling.genes, rng);
    struct drawn_reading *reading = cohort->readings;
    for (size_t i = 0; i < cohort->tumour_count; i++) {
        struct gene_tree *tree = &cohort->trees[i];
        for (size_t node = 1; node < tree->nodes; node++)
            tree->gene[node] = numbers[tree->gene[node]];
        reading = draw_samples(tree, sampling, settings, reading, rng);
    }
    return CLONAL_OK;
}

static clonal_status draw_two_trees(struct truth *truth, const struct gene_tree trees[2],
                                    double first_share, struct sampling sampling,
                                    const struct settings *settings, struct rng *rng)
{
    if (begin_cohort(truth, settings) < 0)
        return CLONAL_ERROR_MEMORY;
    const int64_t firsts = llround(first_share * (double)settings->tumour_count);
    for (int64_t i = 0; i < settings->tumour_count; i++)
        truth->cohort.trees[i] = trees[i >= firsts];
    return finish_cohort(truth, sampling, settings, rng);
}

/* 35 tumours in 50 have the first tree. A branching tree is always ambiguous. */
clonal_status draw_hintra_a(struct truth *truth, const struct settings *settings, struct rng *rng)
{
    return draw_two_trees(truth, SCENARIO_A, 0.7, (struct sampling){E, NAN, 1}, settings, rng);
}

clonal_status draw_hintra_b(struct truth *truth, const struct settings *settings, struct rng *rng)
{
    const struct sampling sampling = {C, settings->ambiguity, 1};
    return draw_two_trees(truth, SCENARIO_B, 0.5, sampling, settings, rng);
}

static bool has_gene(const struct gene_tree *tree, int32_t gene)
{
    for (size_t node = 1; node < tree->nodes; node++)
        if (tree->gene[node] == gene)
            return true;
    return false;
}

static void add_gene(struct gene_tree *tree, size_t parent, int32_t gene)
{
    tree->parent[tree->nodes] = (int32_t)parent;
    tree->gene[tree->nodes++] = gene;
}

/* The paper's section 3.3: half of a new combination's genes are among the `*genes` used so far. */
static struct gene_tree draw_combination(size_t length, size_t *genes, struct rng *rng)
{
    struct gene_tree chain = {.nodes = 1, .parent = {-1}};
    while (*genes > 0 && chain.nodes <= length / 2) {
        const int32_t gene = 1 + (int32_t)rng_below(rng, *genes);
        if (!has_gene(&chain, gene))
            add_gene(&chain, chain.nodes - 1, gene);
    }
    while (chain.nodes <= length)
        add_gene(&chain, chain.nodes - 1, (int32_t)++ * genes);
    shuffle(chain.gene + 1, length, rng);
    return chain;
}

clonal_status draw_hintra_chain(struct truth *truth, const struct settings *settings,
                                struct rng *rng)
{
    if (begin_cohort(truth, settings) < 0)
        return CLONAL_ERROR_MEMORY;
    struct sampling sampling = {0, settings->ambiguity, 1};
    struct gene_tree *trees = truth->cohort.trees;
    for (int64_t i = 0; i < settings->tumour_count; i++)
        trees[i] = i < settings->combinations
                       ? draw_combination((size_t)settings->chain_length, &sampling.genes, rng)
                       : trees[i - settings->combinations];
    return finish_cohort(truth, sampling, settings, rng);
}

/* What decides the next mutation in the varied cohort. The arrays are indexed by gene. */
struct selection {
    size_t genes;
    int32_t (*favourites)[FAVOURITES];
    double *weights; /* Scratch. */
};

/* A gene's chance falls with its number, and rises with each ancestor that favours it. */
static int32_t draw_next_gene(const struct selection *selection, const struct gene_tree *tree,
                              size_t parent, struct rng *rng)
{
    double *weights = selection->weights;
    for (size_t gene = 1; gene <= selection->genes; gene++)
        weights[gene] = 1 / (double)gene;
    for (int32_t node = (int32_t)parent; node > 0; node = tree->parent[node])
        for (size_t i = 0; i < FAVOURITES; i++)
            weights[selection->favourites[tree->gene[node]][i]] *= FAVOUR;
    for (size_t node = 1; node < tree->nodes; node++)
        weights[tree->gene[node]] = 0;
    return 1 + (int32_t)rng_choose(rng, weights + 1, selection->genes);
}

static struct gene_tree grow_tree(const struct selection *selection, size_t genes, struct rng *rng)
{
    struct gene_tree tree = {.nodes = 1, .parent = {-1}};
    while (tree.nodes <= genes) {
        const size_t parent = tree.nodes == 1 ? 0 : 1 + rng_below(rng, tree.nodes - 1);
        add_gene(&tree, parent, draw_next_gene(selection, &tree, parent, rng));
    }
    return tree;
}

clonal_status draw_varied_cohort(struct truth *truth, const struct settings *settings,
                                 struct rng *rng)
{
    const size_t fewest = (size_t)settings->fewest_genes, most = (size_t)settings->most_genes;
    struct selection selection = {.genes = (size_t)settings->gene_count};
    if (fewest > most || most > selection.genes)
        return error_raise(CLONAL_ERROR_SETTING,
                           "most-genes is %zu, but must lie between fewest-genes (%zu) and "
                           "gene-count (%zu)",
                           most, fewest, selection.genes);
    selection.favourites =
        pool_take(&truth->pool, selection.genes + 1, sizeof *selection.favourites);
    selection.weights = POOL_ARRAY(&truth->pool, double, selection.genes + 1);
    if (begin_cohort(truth, settings) < 0)
        return CLONAL_ERROR_MEMORY;

    for (size_t gene = 1; gene <= selection.genes; gene++)
        for (size_t i = 0; i < FAVOURITES; i++)
            selection.favourites[gene][i] = 1 + (int32_t)rng_below(rng, selection.genes);
    for (int64_t i = 0; i < settings->tumour_count; i++)
        truth->cohort.trees[i] =
            grow_tree(&selection, fewest + rng_below(rng, most - fewest + 1), rng);
    return finish_cohort(truth, (struct sampling){selection.genes, NAN, LOWEST_PURITY}, settings,
                         rng);
}
