/* Each tabular format, from its fixture. */
#include "io/inputs.h"

#include <math.h>

#define COUNTS "sample_id mutation_id ref_counts alt_counts "

START_TEST(our_table_and_pyclones)
{
    ASSERT_SITES("", PATHS(FIXTURE("counts.tsv")),
                 COUNTS "gene kind log_ratio total_cn tumour_content",
                 "primary m2 80 20 KRAS somatic - 3 0.8; relapse m2 90 0 KRAS somatic 0.32 3 0.65; "
                 "primary m1 60 40 TP53 somatic -0.41 1 0.8; "
                 "relapse m1 1200 1350 TP53 somatic -0.55 1 0.65; "
                 "primary - 31 29 - germline 0.03 - 0.8; relapse - 25 35 - germline 0.01 - 0.65");
    ASSERT_SITES("", PATHS(FIXTURE("pyclone.tsv")), COUNTS "major_cn minor_cn error_rate",
                 "S1 m1 60 40 2 0 0.001; S1 m2 80 20 1 1 0.001");
    const char *other = tabbed_file("relapse.tsv", "mutation_id ref_counts var_counts\nm1 5 6\n");
    ASSERT_SITES("", PATHS(other, FIXTURE("pyclone.tsv")), COUNTS,
                 "pyclone m1 60 40; relapse m1 5 6; pyclone m2 80 20; relapse m2 0 0");
}
END_TEST

START_TEST(ssm_files)
{
    ASSERT_SITES("", PATHS(FIXTURE("pairtree.ssm")), COUNTS "total_cn normal_cn",
                 "S1 s0 70 30 2 2; S2 s0 30 20 2 2; S1 s1 90 10 1 1; S2 s1 15 10 2 2");
    ASSERT_SITES("", PATHS(FIXTURE("phylowgs.ssm")), COUNTS "total_cn normal_cn",
                 "S1 s0 70 30 2 2; S2 s0 30 20 2 2; S1 s1 90 10 1 1; S2 s1 10 40 1 1");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "id a d mu_v\ns0 1,2 5 0.5\n")),
                   "one count for each sample");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "id a d mu_v\ns0 7 5 0.5\n")),
                   "more reads than the depth");
}
END_TEST

START_TEST(a_maf)
{
    ASSERT_SITES("", PATHS(FIXTURE("mutations.maf")), COUNTS "gene",
                 "A-1 12:25398284:C:A 70 20 KRAS; A-1 17:7577120:C:T 60 40 TP53; "
                 "A-2 17:7578000:AG:- 40 10 TP53; B-1 17:7577538:C:A 50 30 TP53; "
                 "C-1 12:25398280:G:A 70 10 -");
    ASSERT_ROWS("", PATHS(FIXTURE("mutations.maf")),
                "read 9; used 5; failed_filter 1; no_read_counts 1; repeated 1; not_somatic 1");
    ASSERT_SITES("filter=any effects=any", PATHS(FIXTURE("mutations.maf")), "gene",
                 "KRAS; TP53; TP53; PTEN; TP53; KRAS");
    const char *tcga = tabbed_file("a", "Hugo_Symbol Tumor_Sample_Barcode t_depth t_alt_count\n"
                                        "TP53 TCGA-AB-3009-03A 30 10\n");
    ASSERT_SITES("", PATHS(tcga), "tumour_id ref_counts", "TCGA-AB-3009 20");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "Hugo_Symbol Tumor_Sample_Barcode\nTP53 A\n")),
                   "a, line 1: this MAF has no read counts");
}
END_TEST

START_TEST(allele_counters)
{
    ASSERT_SITES("", PATHS(FIXTURE("ase_counts.tsv")), COUNTS "kind",
                 "S1 - 30 20 germline; S1 - 12 28 germline");
    ASSERT_SITES("", PATHS(FIXTURE("gatk_allelic_counts.tsv")), COUNTS "pos kind",
                 "P1 - 30 20 100 germline; P1 - 12 28 900 germline");
    ASSERT_SITES("", PATHS(FIXTURE("titan.tsv")), COUNTS "pos kind",
                 "S1 - 30 20 100 germline; S1 - 12 28 900 germline");
}
END_TEST

#define TITAN "chr position refCount NrefCount\n"

START_TEST(homozygous_positions_are_left_out)
{
    const char *tumour =
        tabbed_file("t.tsv", TITAN "1 1 30 30\n1 2 60 0\n1 3 20 40\n1 4 1 70\n1 5 80 0\n");
    const char *normal =
        tabbed_file("p1_normal.tsv", TITAN "1 1 15 15\n1 2 30 0\n1 5 20 20\n1 6 9 9\n");
    ASSERT_SITES("", PATHS(tumour), "pos", "1; 3");
    ASSERT_SITES("", PATHS(normal, tumour), "sample_id pos log_ratio", "S1 1 0.988; S1 5 0.991");
    /* A pure cell line's lost heterozygosity is a stretch, and stays. */
    const char *line =
        tabbed_file("a", TITAN "1 1 50 0\n1 2 0 40\n1 3 30 0\n1 4 20 20\n1 5 25 20\n");
    ASSERT_SITES("", PATHS(line), "pos", "1; 2; 3; 4; 5");
}
END_TEST

START_TEST(a_pileup)
{
    /* log2(200.5 / 100.5) and log2(50.5 / 100.5): each site has pooled its nearer neighbour. */
    ASSERT_SITES("", PATHS(FIXTURE("pileup.csv")), "pos ref_counts alt_counts log_ratio",
                 "100 60 20 0.996; 1000 20 5 -0.993");
    ASSERT_ROWS("", PATHS(FIXTURE("pileup.csv")), "read 6; used 2; repeated 1; not_heterozygous 3");
    const char *swapped =
        scratch_file("a", "Chromosome,Position,File1R,File1A,File2R,File2A\n1,100,60,20,21,19\n");
    ASSERT_SITES("normal=File2", PATHS(swapped), "pos ref_counts alt_counts", "100 60 20");
    ASSERT_SITES("", PATHS(FIXTURE("pileup.csv"), FIXTURE("cnvkit.cnr")), "log_ratio",
                 "-0.5; 0.25");
}
END_TEST

START_TEST(hatchet_bins_lose_the_bias_of_folding)
{
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_AS_IS, "", PATHS(FIXTURE("hatchet.bb"))));
    const double fractions[] = {0.5, 0.1, 1.0 / 3}, ratios[] = {0, -1, 1};
    ck_assert_uint_eq(study.tumours->germline.count, COUNT_OF(fractions));
    for (size_t i = 0; i < COUNT_OF(fractions); i++) {
        const struct reading bin = study.tumours->germline.reading[i];
        ck_assert_double_eq_tol(fmin(bin.ref, bin.alt) / (bin.ref + bin.alt), fractions[i], 1e-9);
        ck_assert_double_eq(bin.log_ratio, ratios[i]);
        ck_assert_int_eq(study.tumours->germline.site[i].pos, 125000 + 250000 * i);
    }
    study_release(&study);
}
END_TEST

START_TEST(each_kind_of_segment_lands_on_mutations_and_snps)
{
    static const char *const cases[][2] = {
        {FIXTURE("segments.seg"), "-0.5 - - -; 0.25 - - -"},
        {FIXTURE("cnvkit.cnr"), "-0.5 - - -; 0.25 - - -"},
        {FIXTURE("cnvkit.cns"), "-0.5 - - -; 0.25 - - -"},
        {FIXTURE("cnvkit.call.cns"), "-0.5 - - -; 0.25 - - -"},
        {FIXTURE("gatk_copy_ratios.tsv"), "-0.5 - - -; 0.25 - - -"},
        {FIXTURE("gatk_segments.seg"), "-0.5 - - -; 0.25 - - -"},
        {FIXTURE("copy_numbers.tsv"), "- - - 1; - 2 1 3"},
        {FIXTURE("ascat.tsv"), "- 1 0 1; - 2 1 3"},
        {FIXTURE("battenberg.tsv"), "-0.5 1 0 1; 0.25 1.8 1 2.8"},
        {FIXTURE("facets.tsv"), "-0.5 - - 1; 0.25 2 1 3"},
        {FIXTURE("sequenza.tsv"), "- 1 0 1; - 2 1 3"},
        {FIXTURE("purple.tsv"), "- 1 0 1; - 2.01 1.04 3.05"}};
    const char *columns = "log_ratio major_cn minor_cn total_cn";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ASSERT_SITES("", PATHS(FIXTURE("strelka.vcf"), cases[i][0]), columns, cases[i][1]);
        ASSERT_SITES("", PATHS(cases[i][0], FIXTURE("titan.tsv")), columns, cases[i][1]);
    }
    ASSERT_REFUSED("", PATHS(FIXTURE("battenberg.tsv")), "has no read counts");
}
END_TEST

START_TEST(cnvkit_counts_from_zero_and_seg_from_one)
{
    const char *sites =
        tabbed_file("a", "chrom pos ref_counts alt_counts\n1 500 1 1\n1 501 1 1\n1 2400 1 1\n");
    ASSERT_SITES("", PATHS(sites, FIXTURE("cnvkit.cnr")), "log_ratio", "-0.5; 0.25; -");
    ASSERT_SITES("", PATHS(sites, FIXTURE("segments.seg")), "log_ratio", "-0.5; 0.25; 0");
}
END_TEST

START_TEST(a_sample_sheet_names_files_and_their_samples)
{
    ASSERT_SITES("", PATHS(FIXTURE("sheet.tsv")),
                 "sample_id alt_counts total_cn log_ratio tumour_content",
                 "early 20 1 - 0.7; late 40 - -0.5 0.9; early 12 3 - 0.7; late 7 - 0.25 0.9; "
                 "early 0 3 - 0.7; late 12 - 0.25 0.9");
    scratch_file("counts.tsv", file_contents(FIXTURE("counts.tsv")));
    ASSERT_SITES("", PATHS(tabbed_file("a", "tumour_id sample_id file\nP relapse counts.tsv\n")),
                 "tumour_id sample_id alt_counts", "P relapse 0; P relapse 1350; P relapse 35");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "sample_id file\nlate counts.tsv\n")),
                   "none of its samples is named 'late'");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "sample_id file\nS a\n")), "cannot name another");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "sample_id file\nS /dev/null\n")), "is not a file");
    ASSERT_FAILS(try_study(STUDY_AS_IS, "", PATHS(tabbed_file("a", "sample_id file\nS absent\n"))),
                 CLONAL_ERROR_FILE, "a, line 2: cannot open");
}
END_TEST

SUITE("formats", our_table_and_pyclones, ssm_files, a_maf, allele_counters,
      homozygous_positions_are_left_out, a_pileup, hatchet_bins_lose_the_bias_of_folding,
      each_kind_of_segment_lands_on_mutations_and_snps, cnvkit_counts_from_zero_and_seg_from_one,
      a_sample_sheet_names_files_and_their_samples)
