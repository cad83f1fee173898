/* Errors and intervals cover the truth without being needlessly wide, and probabilities come true
 * as often as they say, on tumours whose reads leave room for doubt. */
#include "clones/fitted.h"

#include "tree/tree.h"

#include <stdlib.h>

enum { TUMOURS = 24 };

struct forecasts {
    double count, stated, right, brier;
    double doubtful;           /* Stated between 0.1 and 0.9. */
    double sure, surely_right; /* The others. */
};

static void forecast(struct forecasts *all, double probability, bool happened)
{
    const bool sure = probability < 0.1 || probability > 0.9;
    ck_assert(probability >= 0 && probability <= 1 + 1e-6);
    all->count++;
    all->stated += probability;
    all->right += happened;
    all->brier += (probability - happened) * (probability - happened);
    all->doubtful += !sure;
    all->sure += sure;
    all->surely_right += sure && happened == (probability > 0.5);
}

/* `slack` allows for chance, which is greater where there is one forecast for each clone. No
 * constant forecast has so low a Brier score. */
static void expect_calibrated(struct forecasts all, double slack)
{
    const double rate = all.right / all.count;
    ck_assert_double_ge(all.count, TUMOURS);
    ck_assert_double_eq_tol(all.stated / all.count, rate, slack);
    ck_assert_double_lt(all.brier / all.count, rate * (1 - rate));
    ck_assert_double_ge(all.surely_right, 0.9 * all.sure);
    ck_assert(all.doubtful >= 0.05 * all.count && all.sure >= 0.05 * all.count);
}

/* Errors, in units of their stated SDs. */
struct errors {
    double count, within_two, beyond_half;
};

static void add_error(struct errors *all, double error, double sd)
{
    all->count++;
    all->within_two += fabs(error) <= 2 * sd;
    all->beyond_half += fabs(error) > sd / 2;
}

/* The normal distribution has 0.95 and 0.62; with SDs twice too wide, the second is 0.32. */
static void expect_covered(struct errors all)
{
    ck_assert_double_ge(all.count, TUMOURS);
    ck_assert_double_ge(all.within_two, 0.88 * all.count);
    ck_assert_double_ge(all.beyond_half, 0.32 * all.count);
}

typedef void judge(struct fitted *fitted, const int32_t *match, void *tally);

static void judge_tumours(const char *settings, judge *each, void *tally)
{
    for (int tumour = 0, seed = 0; tumour < TUMOURS; tumour++) {
        struct fitted fitted;
        int32_t match[FITTED_MOST_CLONES];
        fitted_simulate_distinct(&fitted, settings, &seed);
        fitted_run(&fitted, "");
        fitted_match(&fitted, match);
        each(&fitted, match, tally);
        fitted_release(&fitted);
    }
}

static bool has_true_tree(struct fitted *fitted, const int32_t *match)
{
    const int64_t *parent = fitted_integers(fitted, "clones", "parent");
    bool same = fitted_clones(fitted) == fitted->clones;
    for (size_t k = 1; same && k <= fitted->clones; k++)
        same = match[k] && fitted->parent[match[k]] == match[parent[k]];
    return same;
}

enum { OF_PURITY, OF_PREVALENCE, OF_CCF, ERROR_KINDS };

/* Values that are exactly 0 or 1 are often found exactly, which says nothing of their errors. */
static void judge_errors(struct fitted *fitted, const int32_t *match, void *tally)
{
    struct errors *errors = tally;
    const size_t nodes = fitted_clones(fitted) + 1, samples = fitted->samples;
    if (!has_true_tree(fitted, match))
        return;
    for (size_t row = 0; row < samples * nodes; row++) {
        const size_t k = row % nodes;
        const double truth =
            fitted_reals(fitted, "true_clones", "prevalence")[row - k + (size_t)match[k]];
        if (truth > 0)
            add_error(&errors[k ? OF_PREVALENCE : OF_PURITY],
                      fitted_reals(fitted, "clones", "prevalence")[row] - truth,
                      fitted_reals(fitted, "clones", "prevalence_std")[row]);
    }
    for (size_t row = 0; row < fitted->sites * samples; row++) {
        const double truth =
            fitted->ccf[match[fitted_cluster(fitted, row / samples)]][row % samples];
        if (fitted_is(fitted, row / samples, "clone") && truth > 0 && truth < 0.999 &&
            fitted_reals(fitted, "mutations", "cluster_assignment_prob")[row] > 0.99)
            add_error(&errors[OF_CCF],
                      fitted_reals(fitted, "mutations", "cellular_prevalence")[row] - truth,
                      fitted_reals(fitted, "mutations", "cellular_prevalence_std")[row]);
    }
}

START_TEST(the_errors_of_purities_prevalences_and_ccfs_cover)
{
    struct errors errors[ERROR_KINDS] = {{0}};
    judge_tumours(REGIONS "sample-count=3 clone-count=3 mutation-count=120 site-bias=0.08",
                  judge_errors, errors);
    for (size_t kind = 0; kind < ERROR_KINDS; kind++)
        expect_covered(errors[kind]);
}
END_TEST

struct of_mutations {
    struct forecasts assigned, clonal;
    double rows, covered, width;
};

static void judge_mutations(struct fitted *fitted, const int32_t *match, void *tally)
{
    struct of_mutations *all = tally;
    const double *low = fitted_reals(fitted, "mutations", "ccf_low");
    const double *high = fitted_reals(fitted, "mutations", "ccf_high");
    for (size_t row = 0; row < fitted->sites * fitted->samples; row++) {
        const size_t site = row / fitted->samples;
        const double truth = fitted->ccf[fitted->origin[site]][row % fitted->samples];
        if (row % fitted->samples == 0 && fitted_is(fitted, site, "clone"))
            forecast(&all->assigned,
                     fitted_reals(fitted, "mutations", "cluster_assignment_prob")[row],
                     match[fitted_cluster(fitted, site)] == fitted->origin[site]);
        forecast(&all->clonal, fitted_reals(fitted, "mutations", "clonal_probability")[row],
                 truth > 1 - 1e-9);
        all->rows++;
        all->covered += low[row] - 1e-6 <= truth && truth <= high[row] + 1e-6;
        all->width += high[row] - low[row];
    }
}

/* At this depth one mutation's CCF has an SD of about 0.18. */
START_TEST(each_mutations_interval_and_probabilities_hold)
{
    struct of_mutations all = {0};
    judge_tumours(REGIONS "sample-count=2 clone-count=3 coverage=50", judge_mutations, &all);
    expect_calibrated(all.assigned, 0.03);
    expect_calibrated(all.clonal, 0.05);
    ck_assert_double_ge(all.covered, 0.9 * all.rows);
    ck_assert_double_le(all.width, 0.6 * all.rows);
}
END_TEST

struct of_trees {
    struct forecasts edges, relations;
};

static void judge_relations(struct fitted *fitted, const int32_t *match, struct forecasts *all)
{
    static const char *const COLUMNS[] = {"before", "after", "same", "apart"};
    const clonal_table *table = fitted_table(fitted, "relations");
    for (size_t row = 0; row < clonal_table_row_count(table); row++) {
        if (strcmp(clonal_table_text(table, "kind", row), "clones") != 0)
            continue;
        const int32_t a = match[strtol(clonal_table_text(table, "first", row), NULL, 10)];
        const int32_t b = match[strtol(clonal_table_text(table, "second", row), NULL, 10)];
        const size_t truth = a == b                                 ? 2
                             : tree_is_within(fitted->parent, b, a) ? 0
                             : tree_is_within(fitted->parent, a, b) ? 1
                                                                    : 3;
        double sum = 0;
        for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
            sum += clonal_table_reals(table, COLUMNS[i])[row];
            if (a > 1 && b > 1)
                forecast(all, clonal_table_reals(table, COLUMNS[i])[row], i == truth);
        }
        ck_assert_double_eq_tol(sum, 1, 1e-3);
    }
}

/* The founder's place is never in doubt, so it is left out. */
static void judge_tree(struct fitted *fitted, const int32_t *match, void *tally)
{
    struct of_trees *all = tally;
    for (size_t k = 2; k <= fitted_clones(fitted); k++)
        forecast(&all->edges, fitted_reals(fitted, "clones", "edge_probability")[k],
                 fitted->parent[match[k]] == match[fitted_integers(fitted, "clones", "parent")[k]]);
    judge_relations(fitted, match, &all->relations);
}

/* With every clone in both samples, the sum rule often allows several trees. */
START_TEST(edges_and_relations_are_as_sure_as_they_should_be)
{
    struct of_trees all = {0};
    judge_tumours(REGIONS "sample-count=2 absent-share=0 coverage=1000 mutation-count=150",
                  judge_tree, &all);
    expect_calibrated(all.edges, 0.12);
    expect_calibrated(all.relations, 0.01);
}
END_TEST

static void judge_timing(struct fitted *fitted, const int32_t *match, void *tally)
{
    const int64_t *early = fitted_integers(fitted, "true_classes", "early");
    const double *stated = fitted_reals(fitted, "mutations", "early_probability");
    for (size_t site = 0; site < fitted->sites; site++)
        if (match[fitted_cluster(fitted, site)] == 1 && !isnan(stated[site * fitted->samples]))
            forecast(tally, stated[site * fitted->samples], early[site] == 1);
}

/* Where losses have undone the doubling, a mutation has no timing. */
START_TEST(mutations_are_timed_against_a_doubling)
{
    struct forecasts all = {0};
    judge_tumours(REGIONS "sample-count=1 clone-count=1 coverage=80 stated-purity=yes doubling=yes "
                          "doubling-time=0.35",
                  judge_timing, &all);
    ck_assert_double_gt(all.count, 0.85 * 300 * TUMOURS);
    expect_calibrated(all, 0.05);
}
END_TEST

SUITE("coverage", the_errors_of_purities_prevalences_and_ccfs_cover,
      each_mutations_interval_and_probabilities_hold,
      edges_and_relations_are_as_sure_as_they_should_be, mutations_are_timed_against_a_doubling)
