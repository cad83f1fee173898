/* Simulated tumours, against the distributions that they claim to follow. */
#include "simulate/simulated.h"
#include "support/support.h"

START_TEST(table_2_has_fifteen_rows_on_the_simplex)
{
    static const size_t CLONES[] = {2, 3, 4, 5, 7};
    for (size_t row = 0; row < 15; row++) {
        char settings[64];
        text_format(settings, sizeof settings, "snp-count=1 configuration=%zu", row + 1);
        struct truth truth = truth_of(draw_hetfhmm, settings);
        double sum = 0;
        ck_assert_uint_eq(truth.tumour.clones, CLONES[row % 5]);
        for (size_t clone = 0; clone <= truth.tumour.clones; clone++)
            sum += truth.tumour.phi[clone];
        ck_assert_double_eq_tol(sum, 1, 1e-12);
        if (row == 1)
            ck_assert_double_eq_tol(truth.tumour.phi[3], 0.65 / 1.09, 1e-12);
        pool_release(&truth.pool);
    }
}
END_TEST

START_TEST(chains_move_as_often_as_their_dependency_says)
{
    const struct {
        const char *level;
        double moves;
    } cases[] = {{"strong", (1 - exp(-6500 / 6e6)) / 2},
                 {"moderate", (1 - exp(-6500 / 2e6)) / 2},
                 {"weak", (1 - exp(-19500 / 2e6)) / 2},
                 {"none", 20.0 / 21}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char settings[128];
        text_format(settings, sizeof settings,
                    "scenario=hetfhmm configuration=5 snp-count=30000 dependency=%s",
                    cases[i].level);
        clonal_table *segments = simulated_table(settings, "true_segments");
        const double expected = 7 * 29999 * cases[i].moves;
        ck_assert_double_eq_tol((double)clonal_table_row_count(segments) - 7, expected,
                                4 * sqrt(expected * (1 - cases[i].moves)));
        clonal_table_finalize(segments);
    }
}
END_TEST

/* The mean and mean square of residuals that should be standard. */
struct moments {
    double count, sum, squares;
};

static void add_residual(struct moments *moments, double residual)
{
    moments->count++;
    moments->sum += residual;
    moments->squares += residual * residual;
}

static void expect_standard(struct moments moments)
{
    ck_assert_double_eq_tol(moments.sum / moments.count, 0, 0.04);
    ck_assert_double_eq_tol(moments.squares / moments.count, 1, 0.06);
}

/* `scale` is the copy number at which the log ratio is zero; `spread` the counts' correlation. */
static void expect_readings(const struct true_tumour *tumour, double scale, double spread)
{
    struct moments counts = {0}, ratios = {0};
    for (size_t site = 0; site < tumour->site_count; site++) {
        const struct mixed_copies mixed = true_tumour_mix(tumour, site, 0);
        const struct drawn_reading reading = tumour->readings[site];
        const double p = mixed.variants / mixed.total, depth = reading.ref + reading.alt;
        add_residual(&counts, (reading.alt - depth * p) /
                                  sqrt(depth * p * (1 - p) * (1 + (depth - 1) * spread)));
        add_residual(&ratios, (reading.log_ratio - log2(mixed.total / scale)) / 0.2);
    }
    expect_standard(counts);
    expect_standard(ratios);
}

START_TEST(readings_follow_the_papers_emissions)
{
    struct truth truth = truth_of(draw_hetfhmm, "dependency=none");
    expect_readings(&truth.tumour, 2 * 0.2 + 3 * 0.8, 0);
    pool_release(&truth.pool);
}
END_TEST

START_TEST(a_genomes_readings_are_overdispersed_and_centred)
{
    struct truth truth = truth_of(draw_genome, "mutation-count=0 doubling=yes");
    double ploidy = 0;
    for (size_t site = 0; site < truth.tumour.site_count; site++)
        ploidy += true_tumour_mix(&truth.tumour, site, 0).total / 20000;
    ck_assert_double_eq_tol(ploidy, 4 - 2 * truth.tumour.phi[0], 0.3);
    expect_readings(&truth.tumour, ploidy, 1.0 / 801);
    pool_release(&truth.pool);
}
END_TEST

static bool could_descend(struct true_genotype child, struct true_genotype parent, bool origin)
{
    const int total = child.copies[0] + child.copies[1];
    return total >= 1 && total <= 5 && child.variants <= total &&
           (parent.copies[0] > 0 || child.copies[0] == 0) &&
           (parent.copies[1] > 0 || child.copies[1] == 0) &&
           (parent.variants > 0 || child.variants == 0 || origin);
}

START_TEST(clones_inherit_and_never_regain_what_was_lost)
{
    struct truth truth =
        truth_of(draw_genome, "clone-count=8 snp-count=2000 event-count=100 sample-count=3");
    const struct true_tumour *tumour = &truth.tumour;
    size_t impossible = 0, multiplied = 0, named = 0;
    for (size_t site = 0; site < tumour->site_count; site++) {
        const struct true_genotype *genotypes = tumour->genotypes + site * 9;
        const int32_t origin = tumour->sites[site].origin;
        for (int32_t clone = 1; clone <= 8; clone++)
            impossible +=
                !could_descend(genotypes[clone], genotypes[tumour->parent[clone]], clone == origin);
        impossible += genotypes[0].variants != (tumour->sites[site].kind == SITE_GERMLINE);
        multiplied += origin > 0 && genotypes[origin].variants > 1;
        named += tumour->sites[site].gene > 0;
    }
    ck_assert_uint_eq(impossible, 0);
    ck_assert_uint_gt(multiplied, 0);
    ck_assert_uint_eq(named, 9);
    pool_release(&truth.pool);
}
END_TEST

START_TEST(the_pyclone_table_agrees_with_the_true_cell_fractions)
{
    const char *settings = "snp-count=0 mutation-count=100 event-count=0 sample-count=2 "
                           "coverage=100000";
    clonal_table *input = simulated_table(settings, "pyclone");
    clonal_table *truth = simulated_table(settings, "true_mutations");
    const int64_t *ref = clonal_table_integers(input, "ref_counts");
    const int64_t *alt = clonal_table_integers(input, "alt_counts");
    ck_assert_uint_eq(clonal_table_row_count(input), 200);
    for (size_t row = 0; row < 200; row++) {
        const double carriers = clonal_table_reals(input, "tumour_content")[row] *
                                clonal_table_reals(truth, "cellular_prevalence")[row];
        ck_assert_int_eq(clonal_table_integers(input, "major_cn")[row], 1);
        ck_assert_double_eq_tol((double)alt[row] / (double)(ref[row] + alt[row]), carriers / 2,
                                0.07);
    }
    clonal_table_finalize(input);
    clonal_table_finalize(truth);
}
END_TEST

SUITE("simulated tumours", table_2_has_fifteen_rows_on_the_simplex,
      chains_move_as_often_as_their_dependency_says, readings_follow_the_papers_emissions,
      a_genomes_readings_are_overdispersed_and_centred,
      clones_inherit_and_never_regain_what_was_lost,
      the_pyclone_table_agrees_with_the_true_cell_fractions)
