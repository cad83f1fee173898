/* Sampled posteriors, against the exact sums. */
#include "hintra/cohorts.h"

static clonal_cohort *cohort_with(int genes, int tumours, int samples, int exact)
{
    char settings[256];
    text_format(settings, sizeof settings,
                "scenario=cohort gene-count=%d fewest-genes=%d most-genes=%d tumour-count=%d "
                "sample-count=%d exact-genes=%d trials=0",
                genes, genes, genes, tumours, samples, exact);
    return fitted(simulated_cohort(settings));
}

static void assert_near_exact(int genes, int tumours, int samples)
{
    clonal_cohort *exact = cohort_with(genes, tumours, samples, genes);
    clonal_cohort *sampled = cohort_with(genes, tumours, samples, 1);
    for (int i = 0; i < tumours; i++) {
        const struct tree_posterior *wanted = &exact->groups->decoder.posteriors[i];
        const struct tree_posterior *found = &sampled->groups->decoder.posteriors[i];
        ck_assert(!wanted->sampled && found->sampled);
        double worst = 0;
        for (int edge = 0; edge < genes * (genes + 1); edge++)
            worst = fmax(worst, fabs(found->edges[edge] - wanted->edges[edge]));
        for (int pair = 0; pair < genes * genes; pair++) {
            ck_assert_double_eq_tol(found->same[pair], wanted->same[pair], 0.06);
            ck_assert_double_eq_tol(found->before[pair], wanted->before[pair], 0.08);
        }
        ck_assert_double_lt(worst, 0.06);
        ck_assert_double_lt(worst, 5 * found->error + 0.005);
        ck_assert_double_eq_tol(found->ranked_probabilities[0], wanted->ranked_probabilities[0],
                                0.05);
    }
    clonal_cohort_finalize(exact);
    clonal_cohort_finalize(sampled);
}

START_TEST(chains_match_the_sums)
{
    assert_near_exact(2, 2, 1);
    assert_near_exact(6, 4, 3);
    assert_near_exact(7, 1, 1);
}
END_TEST

START_TEST(thirty_genes_get_a_tree)
{
    clonal_cohort *cohort = cohort_with(MAX_GENES, 1, 1, 7);
    const struct tree_posterior *posterior = cohort->groups->decoder.posteriors;
    size_t trunks = 0;
    for (size_t node = 0; node < MAX_GENES; node++) {
        double sum = 0;
        for (int parent = GERMLINE; parent < MAX_GENES; parent++)
            sum += posterior_edge(posterior, MAX_GENES, node, parent);
        ck_assert_double_eq_tol(sum, 1, 1e-9);
        trunks += posterior->parents[node] == GERMLINE;
    }
    ck_assert_uint_ge(trunks, 1);
    ck_assert(posterior->error > 0 && posterior->error < 0.1);
    clonal_cohort_finalize(cohort);
}
END_TEST

static clonal_status try_genes(int genes, const char *settings)
{
    struct buffer text = {0};
    buffer_add_text(&text, COHORT_HEADER);
    for (int gene = 0; gene < genes; gene++)
        buffer_printf(&text, "big S G%d 80 20\n", gene);
    clonal_cohort *cohort;
    const clonal_status status = try_cohort(&cohort, settings, tabbed_file("big.tsv", text.bytes));
    clonal_cohort_finalize(cohort);
    buffer_release(&text);
    return status;
}

START_TEST(only_the_paper_refuses_large_tumours)
{
    ASSERT_OK(try_genes(500, ""));
    ASSERT_FAILS(try_genes(9, "method=paper"), CLONAL_ERROR_LIMIT, "limit of 8");
    ASSERT_OK(try_genes(7, "method=paper"));
}
END_TEST

SUITE("hintra/sampling", chains_match_the_sums, thirty_genes_get_a_tree,
      only_the_paper_refuses_large_tumours)
