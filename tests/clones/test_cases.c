/* Small inputs, each of a kind that misleads a simpler model, with their known answers. */
#include "base/text.h"
#include "clones/fitted.h"

#include <zlib.h>

#define FIXTURE(name) "tests/clones/fixtures/" name ".gz"

/* The purities of the first samples. The rest are 0, and are not known. */
#define PURITIES(...) ((const double[FITTED_MOST_SAMPLES]){__VA_ARGS__})

/* `clones` may be 0, if any count will do. */
static void expect_fit(struct fitted *fitted, const char *first, const char *second,
                       const double *purities, size_t clones)
{
    fitted_read(fitted, first, second);
    fitted_run(fitted, "");
    for (size_t s = 0; s < FITTED_MOST_SAMPLES && purities[s] > 0; s++)
        ck_assert_double_eq_tol(fitted_purity(fitted, s), purities[s], fmin(0.04, purities[s] / 5));
    if (clones)
        ck_assert_uint_eq(fitted_clones(fitted), clones);
}

static size_t site_count(struct fitted *fitted)
{
    return clonal_table_row_count(fitted_table(fitted, "mutations")) / fitted->samples;
}

static const char *site_name(struct fitted *fitted, size_t site)
{
    return clonal_table_text(fitted_table(fitted, "mutations"), "mutation_id",
                             site * fitted->samples);
}

static size_t site_named(struct fitted *fitted, const char *name)
{
    const int row = find_row(fitted_table(fitted, "mutations"), "mutation_id", name);
    ck_assert_int_ge(row, 0);
    return (size_t)row / fitted->samples;
}

static size_t site_numbered(struct fitted *fitted, const char *prefix, int number)
{
    char name[32];
    text_format(name, sizeof name, "%s%d", prefix, number);
    return site_named(fitted, name);
}

static double clone_ccf(struct fitted *fitted, int64_t clone, size_t sample)
{
    const double *subtree = fitted_reals(fitted, "clones", "subtree_prevalence");
    return subtree[sample * (fitted_clones(fitted) + 1) + (size_t)clone] /
           fitted_purity(fitted, sample);
}

static void expect_chain(struct fitted *fitted)
{
    for (size_t clone = 1; clone <= fitted_clones(fitted); clone++)
        ck_assert_int_eq(fitted_integers(fitted, "clones", "parent")[clone], (int64_t)clone - 1);
}

static size_t count_multiplicity(struct fitted *fitted, double copies)
{
    size_t count = 0;
    for (size_t row = 0; row < site_count(fitted) * fitted->samples; row++)
        count += fitted_reals(fitted, "mutations", "multiplicity")[row] == copies;
    return count;
}

START_TEST(two_copies_in_an_impure_doubled_genome_are_no_clone)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("doubled_impure.tsv"), NULL, PURITIES(0.3), 1);
    ck_assert_double_eq_tol((double)count_multiplicity(&fitted, 2), 120, 12);
    fitted_release(&fitted);
}
END_TEST

START_TEST(a_small_trunk_is_still_the_trunk)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("small_trunk.tsv"), NULL, PURITIES(0.8), 2);
    ck_assert_int_eq(fitted_integers(&fitted, "clones", "mutations")[1], 10);
    ck_assert_double_eq_tol(clone_ccf(&fitted, 2, 0), 0.5, 0.04);
    fitted_release(&fitted);
    expect_fit(&fitted, FIXTURE("small_trunk_chain.ssm"), NULL, PURITIES(0.95), 3);
    fitted_release(&fitted);
}
END_TEST

START_TEST(a_cluster_at_half_of_another_is_a_clone)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("halved_cluster.ssm"), NULL, PURITIES(1), 6);
    expect_chain(&fitted);
    ck_assert_uint_eq(count_multiplicity(&fitted, 1), site_count(&fitted) * fitted.samples);
    fitted_release(&fitted);
}
END_TEST

START_TEST(three_germline_variants_do_not_set_the_purity)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("germline_leak.tsv"), NULL, PURITIES(0.4, 0.4, 0.4), 1);
    for (int i = 0; i < 303; i++)
        ck_assert(fitted_is(&fitted, site_numbered(&fitted, "m", i), "germline") == (i >= 300));
    fitted_release(&fitted);
}
END_TEST

START_TEST(mutations_called_in_one_vcf_are_private)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("own_calls_1.vcf"), FIXTURE("own_calls_2.vcf"), PURITIES(0.7, 0.7),
               3);
    const size_t home = clone_ccf(&fitted, 2, 1) > clone_ccf(&fitted, 2, 0);
    for (size_t s = 0; s < 2; s++) {
        ck_assert_double_eq_tol(clone_ccf(&fitted, 2, s), s == home ? 0.9 : 0, 0.07);
        ck_assert_double_eq_tol(clone_ccf(&fitted, 3, s), s == home ? 0 : 0.9, 0.07);
    }
    fitted_release(&fitted);
}
END_TEST

START_TEST(plasma_is_read_down_to_a_fifth_of_a_percent)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("plasma.tsv"), NULL, PURITIES(0.02, 0.01, 0.005, 0.002), 3);
    fitted_release(&fitted);
}
END_TEST

START_TEST(one_odd_mutation_founds_nothing)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("one_hidden_loh.tsv"), NULL, PURITIES(0.3, 0.3, 0.3), 1);
    fitted_release(&fitted);
    expect_fit(&fitted, FIXTURE("one_lost_mutation.tsv"), NULL, PURITIES(0.4, 0.4, 0.5), 3);
    for (size_t clone = 2; clone <= 3; clone++)
        ck_assert_int_eq(fitted_integers(&fitted, "clones", "parent")[clone], 1);
    for (int i = 0; i < 10; i++)
        ck_assert_int_eq(fitted_cluster(&fitted, site_numbered(&fitted, "trunk", i)), 1);
    fitted_release(&fitted);
}
END_TEST

START_TEST(a_cluster_that_fits_no_tree_is_flagged_and_bends_no_clone)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("cluster_off_the_tree.tsv"), NULL, PURITIES(0.9), 3);
    for (size_t site = 0; site < site_count(&fitted); site++)
        ck_assert(fitted_is(&fitted, site, "off_tree") == (site_name(&fitted, site)[0] == 'a'));
    const int64_t left = fitted_cluster(&fitted, site_named(&fitted, "left0"));
    const int64_t right = fitted_cluster(&fitted, site_named(&fitted, "right0"));
    for (size_t s = 0; s < 4; s++) {
        ck_assert_double_eq_tol(clone_ccf(&fitted, left, s), s < 2, 0.05);
        ck_assert_double_eq_tol(clone_ccf(&fitted, right, s), s >= 2, 0.05);
    }
    ck_assert_int_ge(fitted_warning(&fitted, "off_tree"), 0);
    fitted_release(&fitted);
}
END_TEST

START_TEST(mutations_that_a_subclone_lost_stay_truncal)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("lost_stated.tsv"), NULL, PURITIES(0.7, 0.7, 0.7), 4);
    for (int i = 0; i < 45; i++) {
        const size_t site = site_numbered(&fitted, "m", i);
        ck_assert(fitted_cluster(&fitted, site) == 1 && fitted_is(&fitted, site, "clone"));
        ck_assert_double_lt(fitted_reals(&fitted, "mutations", "ccf")[3 * site + 1], 0.1);
    }
    fitted_release(&fitted);
}
END_TEST

START_TEST(the_reads_overrule_a_stated_purity_and_the_summary_says_so)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("wrong_purity.tsv"), NULL, PURITIES(0.8), 2);
    ck_assert_int_ge(fitted_warning(&fitted, "purity_overruled"), 0);
    ck_assert(strstr(table_contents(fitted_table(&fitted, "summary")), "overrule"));
    fitted_release(&fitted);
}
END_TEST

START_TEST(a_swapped_sample_is_named)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("swapped_sample.tsv"), NULL, PURITIES(0.6, 0.6), 0);
    const char *summary = table_contents(fitted_table(&fitted, "summary"));
    ck_assert(strstr(summary, "S02 shares no mutation"));
    ck_assert(!strstr(summary, "S00 shares") && !strstr(summary, "S01 shares"));
    fitted_release(&fitted);
}
END_TEST

static const char *without_last_row(const char *path)
{
    static char text[1 << 16];
    gzFile file = gzopen(path, "rb");
    const int size = gzread(file, text, sizeof text);
    gzclose(file);
    ck_assert(size > 0 && size < (int)sizeof text);
    text[size - 1] = '\0';
    strrchr(text, '\n')[1] = '\0';
    return scratch_file("shorter.tsv", text);
}

START_TEST(one_row_below_the_limit_does_not_make_a_tail_a_clone)
{
    struct fitted whole, shorter;
    expect_fit(&whole, FIXTURE("tail_and_one_row.tsv"), NULL, PURITIES(0.8), 1);
    expect_fit(&shorter, without_last_row(FIXTURE("tail_and_one_row.tsv")), NULL, PURITIES(0.8), 1);
    ck_assert_uint_eq(site_count(&shorter), site_count(&whole) - 1);
    ck_assert_double_eq_tol(fitted_purity(&whole, 0), fitted_purity(&shorter, 0), 0.002);
    size_t changed = 0;
    for (size_t site = 0; site < site_count(&shorter); site++)
        changed += fitted_is(&shorter, site, "tail") !=
                   fitted_is(&whole, site_named(&whole, site_name(&shorter, site)), "tail");
    ck_assert_uint_le(changed, 5);
    fitted_release(&whole);
    fitted_release(&shorter);
}
END_TEST

START_TEST(battenbergs_subclonal_copies_make_no_clone)
{
    struct fitted fitted;
    expect_fit(&fitted, FIXTURE("battenberg_mutations.tsv"), FIXTURE("battenberg_segments.tsv"),
               PURITIES(0.7), 2);
    ck_assert_double_eq_tol(clone_ccf(&fitted, 2, 0), 0.6, 0.04);
    fitted_release(&fitted);
}
END_TEST

SUITE("cases", two_copies_in_an_impure_doubled_genome_are_no_clone,
      a_small_trunk_is_still_the_trunk, a_cluster_at_half_of_another_is_a_clone,
      three_germline_variants_do_not_set_the_purity, mutations_called_in_one_vcf_are_private,
      plasma_is_read_down_to_a_fifth_of_a_percent, one_odd_mutation_founds_nothing,
      a_cluster_that_fits_no_tree_is_flagged_and_bends_no_clone,
      mutations_that_a_subclone_lost_stay_truncal,
      the_reads_overrule_a_stated_purity_and_the_summary_says_so, a_swapped_sample_is_named,
      one_row_below_the_limit_does_not_make_a_tail_a_clone,
      battenbergs_subclonal_copies_make_no_clone)
