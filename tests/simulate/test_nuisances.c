/* The nuisances of the scenario `genome`, against what the manual says of each. */
#include "simulate/simulated.h"
#include "support/support.h"

static double vaf_of(const struct true_tumour *tumour, size_t site, size_t sample)
{
    const struct drawn_reading *reading = &tumour->readings[site * tumour->samples + sample];
    return (double)reading->alt / (reading->ref + reading->alt);
}

static double logit(double p)
{
    return log(p / (1 - p));
}

/* The sums are those of release 1.0.0's tables. */
START_TEST(without_nuisances_a_seed_gives_what_it_always_gave)
{
    clonal_table *sites = simulated_table("snp-count=300 sample-count=2 doubling=yes", "sites");
    int64_t ref = 0, alt = 0;
    for (size_t row = 0; row < clonal_table_row_count(sites); row++) {
        ref += clonal_table_integers(sites, "ref_counts")[row];
        alt += clonal_table_integers(sites, "alt_counts")[row];
    }
    ck_assert_int_eq(ref, 198836);
    ck_assert_int_eq(alt, 56861);
    clonal_table_finalize(sites);
}
END_TEST

START_TEST(each_class_has_its_count_and_its_vafs)
{
    struct truth truth =
        truth_of(draw_genome, "snp-count=50 mutation-count=40 event-count=0 sample-count=2 "
                              "coverage=20000 tail-count=30 artefact-count=200 germline-count=100 "
                              "private-artefact-count=300");
    const struct true_tumour *tumour = &truth.tumour;
    double count[TRUE_CLASSES] = {0}, home[TRUE_CLASSES] = {0}, away[TRUE_CLASSES] = {0};
    for (size_t i = 0; i < tumour->site_count; i++) {
        const struct true_site *site = &tumour->sites[i];
        if (site->kind != SITE_SOMATIC)
            continue;
        count[site->class]++;
        home[site->class] += vaf_of(tumour, i, (size_t)site->home);
        away[site->class] += vaf_of(tumour, i, (size_t)!site->home);
    }
    for (size_t class = 0; class < TRUE_CLASSES; class ++)
        ck_assert_double_eq(count[class], ((const double[]){40, 30, 200, 300, 100})[class]);
    ck_assert_double_eq_tol(home[TRUE_GERMLINE] / 100, 0.5, 0.01);
    ck_assert_double_eq_tol(home[TRUE_ARTEFACT] / 200, 0.04, 0.004);
    ck_assert_double_eq_tol(away[TRUE_ARTEFACT] / 200, 0.04, 0.004);
    ck_assert_double_eq_tol(home[TRUE_PRIVATE_ARTEFACT] / 300, 0.04, 0.004);
    ck_assert_double_lt(away[TRUE_PRIVATE_ARTEFACT] / 300, 0.002);
    ck_assert_double_lt(away[TRUE_TAIL] / 30, 0.002);
    pool_release(&truth.pool);
}
END_TEST

/* Under 1/f^2, halving a threshold doubles the count above it, less a constant. */
START_TEST(a_tail_follows_the_neutral_law)
{
    struct truth truth = truth_of(draw_genome, "snp-count=0 mutation-count=0 event-count=0 "
                                               "clone-count=1 tail-count=6000 coverage=20000");
    const double clonal = truth.tumour.phi[1] / 2;
    for (int cells = 4; cells <= 16; cells *= 2) {
        double above = 0;
        for (size_t i = 0; i < truth.tumour.site_count; i++)
            above += vaf_of(&truth.tumour, i, 0) - 0.001 > clonal / cells;
        ck_assert_double_eq_tol(above / 6000 * 30 / (cells - 2), 1, 0.2);
    }
    pool_release(&truth.pool);
}
END_TEST

START_TEST(a_sites_bias_repeats_across_samples)
{
    struct truth truth = truth_of(draw_genome, "snp-count=3000 mutation-count=0 event-count=0 "
                                               "sample-count=2 coverage=1000 site-bias=0.2");
    double covariance = 0;
    for (size_t i = 0; i < 3000; i++)
        covariance += logit(vaf_of(&truth.tumour, i, 0)) * logit(vaf_of(&truth.tumour, i, 1));
    ck_assert_double_eq_tol(sqrt(covariance / 3000), 0.2, 0.015);
    pool_release(&truth.pool);
}
END_TEST

static size_t rows_below(const char *settings, const char *name)
{
    clonal_table *table = simulated_table(settings, name);
    const int64_t *ref = clonal_table_integers(table, "ref_counts");
    const int64_t *alt = clonal_table_integers(table, "alt_counts");
    size_t below = 0;
    for (size_t row = 0; row < clonal_table_row_count(table); row++)
        below += alt[row] < 8 || (double)alt[row] < 0.08 * (double)(ref[row] + alt[row]);
    clonal_table_finalize(table);
    return below;
}

#define LIMITED "snp-count=0 clone-count=5 least-reads=8 least-vaf=0.08 "

START_TEST(only_a_joint_call_has_rows_below_the_limit)
{
    ck_assert_uint_eq(rows_below(LIMITED, "calls"), 0);
    ck_assert_uint_gt(rows_below(LIMITED "sample-count=3", "calls"), 100);
    ck_assert_uint_eq(rows_below(LIMITED "sample-count=3 calling=apart", "calls"), 0);
    ck_assert_uint_eq(rows_below(LIMITED "sample-count=3 calling=apart", "sites"), 0);
}
END_TEST

START_TEST(plasma_is_dilute_and_deep_and_clones_may_be_absent)
{
    struct truth truth = truth_of(draw_genome, "snp-count=0 sample-count=2 plasma-count=30 "
                                               "clone-count=10 absent-share=0.7 event-count=0");
    const struct true_tumour *tumour = &truth.tumour;
    double absent = 0;
    for (size_t sample = 0; sample < 32; sample++) {
        const double *phi = tumour->phi + sample * 11;
        double purity = 0;
        for (size_t clone = 1; clone <= 10; clone++) {
            purity += phi[clone];
            absent += sample >= 2 && phi[clone] == 0;
            ck_assert_double_gt(tumour->phi[clone] + tumour->phi[11 + clone], 0);
        }
        ck_assert_double_eq_tol(purity + phi[0], 1, 1e-12);
        ck_assert(sample < 2 ? purity >= 0.45 : purity >= 0.002 && purity <= 0.05);
        ck_assert_int_eq(tumour->readings[sample].ref > 10000, sample >= 2);
    }
    ck_assert_double_eq_tol(absent / 270, 0.7, 0.08);
    pool_release(&truth.pool);
}
END_TEST

START_TEST(a_later_clone_doubles_at_its_time)
{
    struct truth truth =
        truth_of(draw_genome, "snp-count=0 mutation-count=6000 clone-count=2 later-events=0 "
                              "doubling=yes doubled-clone=2 doubling-time=0.7 coverage=1000");
    double own = 0, early = 0, wrong = 0;
    for (size_t i = 0; i < truth.tumour.site_count; i++) {
        const struct true_site *site = &truth.tumour.sites[i];
        const struct true_genotype *parent = &truth.tumour.genotypes[3 * i + 1],
                                   *child = parent + 1;
        const int expected =
            site->origin == 1 ? 2 * parent->variants : 1 + (site->timing == TIMING_EARLY);
        wrong += child->variants != expected || child->copies[0] != 2 * parent->copies[0] ||
                 child->copies[1] != 2 * parent->copies[1];
        own += site->origin == 2;
        early += site->origin == 2 && site->timing == TIMING_EARLY;
    }
    ck_assert_double_eq(wrong, 0);
    ck_assert_double_eq_tol(early / own, 0.7, 0.04);
    pool_release(&truth.pool);
}
END_TEST

START_TEST(the_classes_table_times_each_multiplied_mutation_and_names_losses)
{
    clonal_table *table =
        simulated_table("snp-count=0 event-count=40 later-events=1", "true_classes");
    const int64_t *copies = clonal_table_integers(table, "multiplicity");
    const int64_t *early = clonal_table_integers(table, "early");
    size_t multiplied = 0, late = 0, lost = 0;
    for (size_t row = 0; row < clonal_table_row_count(table); row++) {
        ck_assert_str_eq(clonal_table_text(table, "class", row), "clone");
        ck_assert(copies[row] <= 1 || early[row] == 1);
        multiplied += copies[row] > 1;
        late += early[row] == 0;
        lost += clonal_table_integers(table, "lost_in")[row] > 1;
    }
    ck_assert(multiplied > 20 && late > 20 && lost > 20);
    clonal_table_finalize(table);
}
END_TEST

#define ALTERED "snp-count=0 clone-count=5 event-count=60 later-events=1 stated-copies="

/* The share of the tumour cells that have these copies, either way round. */
static double cells_with(const struct true_tumour *tumour, size_t site, int64_t a, int64_t b)
{
    double cells = 0;
    for (size_t clone = 1; clone <= tumour->clones; clone++) {
        const uint8_t *has = tumour->genotypes[site * (tumour->clones + 1) + clone].copies;
        cells +=
            tumour->phi[clone] * ((has[0] == a && has[1] == b) || (has[0] == b && has[1] == a));
    }
    return cells;
}

START_TEST(stated_copies_are_the_majoritys_or_the_mean)
{
    struct truth truth = truth_of(draw_genome, ALTERED "majority");
    const struct true_tumour *tumour = &truth.tumour;
    clonal_table *majority, *mean;
    ASSERT_OK(calls_table(&truth, &majority));
    truth.tumour.stated_copies = STATED_MEAN;
    ASSERT_OK(calls_table(&truth, &mean));
    for (size_t i = 0; i < tumour->site_count; i++) {
        const double stated = cells_with(tumour, i, clonal_table_integers(majority, "major_cn")[i],
                                         clonal_table_integers(majority, "minor_cn")[i]);
        for (int state = 0; state < 36; state++)
            ck_assert(cells_with(tumour, i, state / 6, state % 6) <= stated);
        const double total =
            clonal_table_reals(mean, "major_cn")[i] + clonal_table_reals(mean, "minor_cn")[i];
        ck_assert_double_eq_tol(2 * tumour->phi[0] + (1 - tumour->phi[0]) * total,
                                true_tumour_mix(tumour, i, 0).total, 2e-4);
    }
    clonal_table_finalize(majority);
    clonal_table_finalize(mean);
    pool_release(&truth.pool);
}
END_TEST

START_TEST(a_stated_purity_errs_either_way_or_is_left_out)
{
    struct truth truth = truth_of(draw_genome, "snp-count=10 sample-count=40 purity-error=0.15");
    size_t above = 0;
    for (size_t sample = 0; sample < 40; sample++) {
        const double stated = truth.tumour.stated_purity[sample];
        const double error = stated - 1 + truth.tumour.phi[4 * sample];
        ck_assert_double_eq_tol(fabs(error), 0.15, 1e-9);
        ck_assert_double_le(stated, 1);
        above += error > 0;
    }
    ck_assert(above > 8 && above < 32);
    pool_release(&truth.pool);

    clonal_table *bare =
        simulated_table("snp-count=0 stated-purity=no stated-copies=none", "pyclone");
    ck_assert_uint_eq(clonal_table_column_count(bare), 4);
    clonal_table_finalize(bare);
}
END_TEST

SUITE("simulated nuisances", without_nuisances_a_seed_gives_what_it_always_gave,
      each_class_has_its_count_and_its_vafs, a_tail_follows_the_neutral_law,
      a_sites_bias_repeats_across_samples, only_a_joint_call_has_rows_below_the_limit,
      plasma_is_dilute_and_deep_and_clones_may_be_absent, a_later_clone_doubles_at_its_time,
      the_classes_table_times_each_multiplied_mutation_and_names_losses,
      stated_copies_are_the_majoritys_or_the_mean, a_stated_purity_errs_either_way_or_is_left_out)
