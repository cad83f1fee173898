/* Tree likelihoods, against enumeration of every vector of cell fractions. */
#include "hintra/cohorts.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS = 5 }; /* For delta = 0.2. */

static double add_logs(double a, double b)
{
    return a == -INFINITY ? b : fmax(a, b) + log1p(exp(-fabs(a - b)));
}

static double log_binomial(const struct reading *reading, double fraction)
{
    const double ref = reading->ref, alt = reading->alt;
    return lgamma(ref + alt + 1) - lgamma(ref + 1) - lgamma(alt + 1) +
           (alt > 0 ? alt * log(fraction) : 0) + ref * log1p(-fraction);
}

/* Equation 9 as the paper states it. */
static double enumerate(const struct profile *profile, const int8_t *parents, size_t sample)
{
    const size_t n = profile->node_count;
    double total = -INFINITY, allowed = 0;
    for (int code = 0; code < pow(STEPS + 1, (double)n); code++) {
        int theta[MAX_EXACT_NODES], below[MAX_EXACT_NODES] = {0}, rest = code;
        for (size_t node = 0; node < n; node++, rest /= STEPS + 1) {
            theta[node] = rest % (STEPS + 1);
            if (parents[node] != GERMLINE)
                below[parents[node]] += theta[node];
        }
        bool obeys = true;
        for (size_t node = 0; node < n; node++)
            obeys &= below[node] <= theta[node];
        double value = 0;
        for (size_t i = 0; obeys && i < profile->gene_count; i++)
            value +=
                log_binomial(tumour_reading(profile->tumour, profile->mutations[i].site, sample),
                             0.5 * theta[profile->mutations[i].node] / STEPS);
        allowed += obeys;
        total = obeys ? add_logs(total, value) : total;
    }
    return total - log(allowed);
}

/* Of the cohort's first tumour, for the caller to free. */
static double *log_likelihoods(const clonal_cohort *cohort)
{
    const struct group *group = cohort->groups;
    const struct plan *plan = &cohort->plans[group->profiles->node_count];
    double *values = calloc(plan->trees.count, sizeof *values);
    struct pool pool = {0};
    struct likelihoods found;
    ASSERT_OK(likelihoods_init(&found, plan, &group->model, group->profiles, &pool));
    for (size_t tree = 0; tree < plan->trees.count; tree++)
        values[tree] = log(found.trees[tree]) + found.log_scale;
    pool_release(&pool);
    return values;
}

static void assert_as_enumerated(clonal_cohort *cohort)
{
    const struct profile *profile = cohort->groups->profiles;
    const struct tree_list *trees = &cohort->plans[profile->node_count].trees;
    double *found = log_likelihoods(cohort), *wanted = calloc(trees->count, sizeof *wanted);
    double best = -INFINITY;
    for (size_t tree = 0; tree < trees->count; tree++) {
        for (size_t sample = 0; sample < profile->tumour->sample_count; sample++)
            wanted[tree] += enumerate(profile, &trees->parents[tree * trees->nodes], sample);
        best = fmax(best, wanted[tree]);
    }
    for (size_t tree = 0; tree < trees->count; tree++)
        ck_assert_double_eq_tol(fmax(found[tree], best - 50), fmax(wanted[tree], best - 50), 1e-6);
    free(found);
    free(wanted);
    clonal_cohort_finalize(cohort);
}

START_TEST(every_tree_is_listed_once)
{
    for (size_t i = 0; i < 13; i++) {
        const bool paper = i < 7;
        const size_t nodes = 1 + i % 7;
        struct plan plan = {0};
        struct names seen = {0};
        ASSERT_OK(plan_prepare(&plan, nodes, paper));
        bool sound = true;
        for (size_t tree = 0; tree < plan.trees.count; tree++) {
            const int8_t *parents = &plan.trees.parents[tree * nodes];
            size_t trunks = 0;
            for (size_t node = 0; node < nodes; node++) {
                const struct factor factor =
                    plan.trees.factors[plan.trees.uses[tree * nodes + node]];
                trunks += parents[node] == GERMLINE;
                sound &= (size_t)factor.node == node &&
                         factor.ancestors == tree_ancestors(parents, node);
            }
            sound &= (trunks == 1 || !paper) && (size_t)names_intern(&seen, parents, nodes) == tree;
        }
        ck_assert(sound);
        ck_assert_double_eq((double)plan.trees.count,
                            pow((double)(nodes + !paper), (double)nodes - 1));
        /* Each way to cut the nodes into ordered clones, times the forests of those clones. */
        const size_t with_ties[] = {1, 5, 40, 449, 6556, 118507};
        ck_assert_uint_eq(plan.value_count, paper ? plan.trees.count : with_ties[nodes - 1]);
        names_release(&seen);
        plan_release(&plan);
    }
}
END_TEST

START_TEST(convolution_equals_enumeration)
{
    for (int genes = 1; genes <= 5; genes++) {
        char settings[256];
        text_format(settings, sizeof settings,
                    "method=paper delta=0.2 scenario=cohort tumour-count=1 coverage=30 seed=%d "
                    "fewest-genes=%d most-genes=%d sample-count=%d",
                    genes, genes, genes, genes < 5 ? 2 : 1);
        assert_as_enumerated(simulated_cohort(settings));
    }
}
END_TEST

START_TEST(a_gene_may_be_absent_from_a_sample)
{
    assert_as_enumerated(cohort_of("method=paper delta=0.2",
                                   COHORT_HEADER "T 1 A 55 45\nT 1 B 100 0\nT 1 C 80 20\n"
                                                 "T 2 A 60 40\nT 2 B 75 25\n"));
}
END_TEST

START_TEST(deep_samples_that_fit_no_tree_stay_exact)
{
    assert_as_enumerated(cohort_of("method=paper delta=0.2", COHORT_HEADER
                                   "T 1 A 50000 50000\nT 1 B 90000 10000\nT 1 C 900 100\n"
                                   "T 2 A 90000 10000\nT 2 B 50010 49990\nT 2 C 900 100\n"));
}
END_TEST

/* One sample's likelihood of one tying, from its definition: each clone's own share is uniform, and
 * a tied node's parent has none. */
static double enumerate_tying(const struct theta_grid *grid, const int8_t *parents, node_set ties,
                              size_t sample)
{
    const size_t n = grid->nodes, points = grid->points;
    double total = 0;
    for (size_t code = 0; (double)code < pow((double)points, (double)n); code++) {
        size_t own[MAX_TIED_NODES], theta[MAX_TIED_NODES] = {0}, sizes[MAX_TIED_NODES] = {0},
                                    sum = 0;
        bool empty[MAX_TIED_NODES] = {0};
        for (size_t node = 0, rest = code; node < n; node++, rest /= points) {
            sum += own[node] = rest % points;
            for (int8_t above = (int8_t)node; above != GERMLINE; above = parents[above]) {
                theta[above] += own[node];
                sizes[above]++;
            }
            if (ties & node_bit(node))
                empty[parents[node]] = true;
        }
        double value = sum < points ? theta_curve(grid, sample, CURVE_ROOT)[sum] : 0;
        for (size_t node = 0; value > 0 && node < n; node++)
            value *=
                theta_curve(grid, sample, CURVE_NODES + node)[theta[node]] *
                (empty[node] ? (own[node] == 0) *
                                   theta_curve(grid, sample, tie_curve(n, sizes[node]))[theta[node]]
                 : own[node] == 0 ? 0.5
                                  : 1);
        total += value;
    }
    return total;
}

START_TEST(forests_with_ties_equal_enumeration)
{
    clonal_cohort *cohort = simulated_cohort("delta=0.2 scenario=cohort tumour-count=1 coverage=30 "
                                             "fewest-genes=4 most-genes=4 sample-count=2");
    const struct group *group = cohort->groups;
    const struct plan *plan = &cohort->plans[4];
    struct pool pool = {0};
    struct theta_grid grid;
    struct likelihoods found;
    ASSERT_OK(theta_grid_init(&grid, &group->model, group->profiles, 4, THETA_PLAIN, &pool));
    ASSERT_OK(likelihoods_init(&found, plan, &group->model, group->profiles, &pool));
    for (size_t i = 0; i < plan->value_count; i += 3) {
        const struct tying tying = plan->tyings[i];
        double wanted = grid.log_scale + (tying.tied + tying.apart) * log(0.5);
        for (size_t sample = 0; sample < grid.samples; sample++)
            wanted += log(enumerate_tying(&grid, &plan->trees.parents[(size_t)4 * tying.tree],
                                          tying.ties, sample));
        ck_assert_double_eq_tol(log(found.values[i]) + found.log_scale, wanted, 1e-8);
    }
    pool_release(&pool);
    clonal_cohort_finalize(cohort);
}
END_TEST

/* Over every count that three genes could give, each tree's likelihood is a distribution. */
START_TEST(the_default_likelihood_sums_to_one)
{
    enum { DEPTH = 3, COUNTS = DEPTH + 1, TREES = 16 };
    clonal_cohort *cohort =
        cohort_of("", "tumour_id gene ref_counts alt_counts major_cn minor_cn tumour_content\n"
                      "T A 1 5 3 1 0.7\nT B 5 1 NA NA 0.7\nT C 5 1 1 0 0.7\n");
    struct reading *readings = cohort->study.tumours->somatic.reading;
    double totals[TREES] = {0};
    for (int counts = 0; counts < COUNTS * COUNTS * COUNTS; counts++) {
        for (int gene = 0, rest = counts; gene < 3; gene++, rest /= COUNTS)
            readings[gene].ref = DEPTH - (readings[gene].alt = rest % COUNTS);
        double *values = log_likelihoods(cohort);
        for (size_t tree = 0; tree < TREES; tree++)
            totals[tree] += exp(values[tree]);
        free(values);
    }
    for (size_t tree = 0; tree < TREES; tree++)
        ck_assert_double_eq_tol(totals[tree], 1, 1e-6);
    clonal_cohort_finalize(cohort);
}
END_TEST

START_TEST(vector_paths_agree)
{
    const char *const paths[] = {"baseline", "avx2", "avx512"};
    for (int paper = 0; paper < 2; paper++) {
        double first[2] = {0};
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            char settings[256];
            text_format(settings, sizeof settings,
                        "scenario=cohort tumour-count=20 gene-count=6 most-genes=6 trials=0 "
                        "method=%s vector=%s",
                        paper ? "paper" : "best", paths[i]);
            clonal_cohort *cohort = fitted(simulated_cohort(settings));
            const double found[] = {
                clonal_cohort_objective(cohort),
                cohort_cell(cohort, "factors", "probability", "ancestors=germline gene=G1")};
            if (i == 0)
                memcpy(first, found, sizeof first);
            ck_assert_double_eq_tol(found[0], first[0], 1e-2);
            ck_assert_double_eq_tol(found[1], first[1], 1e-3);
            clonal_cohort_finalize(cohort);
        }
    }
}
END_TEST

SUITE("hintra/likelihood", every_tree_is_listed_once, convolution_equals_enumeration,
      a_gene_may_be_absent_from_a_sample, deep_samples_that_fit_no_tree_stay_exact,
      forests_with_ties_equal_enumeration, the_default_likelihood_sums_to_one, vector_paths_agree)
