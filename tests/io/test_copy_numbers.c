/* A caller's copy numbers, log ratios and purity keep their meaning. */
#include "io/inputs.h"

#include <math.h>
#include <string.h>

#define COPIES "major_cn minor_cn total_cn "
#define PLACED "chrom pos ref_counts alt_counts\n"
#define FACETS "chrom start end cnlr.median cf.em tcn.em lcn.em\n"
#define SEG "chrom start end seg.mean\n"

static const char *sites_on_1_2_and_x(void)
{
    return tabbed_file("sites", "sample_id " PLACED "T 1 100 6 2\nT 2 100 6 2\nT X 100 6 2\n");
}

#define ASSERT_LAID(settings, path, columns, wanted)                                               \
    ASSERT_SITES(settings, PATHS(sites_on_1_2_and_x(), path), columns, wanted)

START_TEST(fractions_stay_fractions)
{
    ASSERT_LAID("", FIXTURE("purple.cnv.tsv"), COPIES, "1.4 0.45 1.85; 1.58 1.52 3.1; - - -");
    ASSERT_LAID(
        "",
        tabbed_file("a",
                    "#chromosome start end copyNumber bafCount actualBAF\n1 1 900 3.2 9 0.75\n"),
        COPIES, "2.4 0.8 3.2; - - -; - - -");
    const char *table = tabbed_file("a", "major_cn minor_cn total_cn " PLACED
                                         "0.4 1.25 NA 1 1 5 5\nNA NA 2.5 1 2 5 5\n");
    ASSERT_SITES("", PATHS(table), COPIES, "1.25 0.4 1.65; - - 2.5");
}
END_TEST

START_TEST(subclones_become_means_over_the_tumour_cells)
{
    const char *battenberg =
        tabbed_file("a", "chr startpos endpos nMaj1_A nMin1_A frac1_A nMaj2_A nMin2_A\n"
                         "1 1 900 1 0 0.6 1 1\n2 1 900 2 2 1 NA NA\n");
    ASSERT_LAID("", battenberg, COPIES, "1 0.4 1.4; 2 2 4; - - -");
    ASSERT_LAID("", FIXTURE("titan.segs.txt"), COPIES "log_ratio", "2 1 3 0.4; - - - -; - - - -");
    const char *titan = tabbed_file(
        "a", "Chromosome Start End Median_logR Copy_Number MinorCN MajorCN Cellular_Prevalence\n"
             "1 1 900 0.2 3 1 2 0.3\n2 1 900 -0.9 1 0 1 0.98\nX 1 900 0 2 1 1 NA\n");
    ASSERT_LAID("", titan, COPIES, "1.3 1 2.3; 1 0 1; 1 1 2");
    ASSERT_LAID("sex=male", titan, "total_cn log_ratio", "2.3 0.2; 1 -0.9; - 0");
    ASSERT_LAID("", FIXTURE("hatchet.seg.ucn"), COPIES "tumour_content",
                "2 1 3 0.6; - - - 0.6; - - - 0.6");
    const char *clones = tabbed_file(
        "a", "#CHR START END SAMPLE cn_normal u_normal cn_clone1 u_clone1 cn_clone2 u_clone2\n"
             "1 1 900 T 1|1 0.2 0|2 0.6 2|1 0.2\n");
    ASSERT_LAID("", clones, COPIES, "1.75 0.5 2.25; - - -; - - -");
}
END_TEST

START_TEST(facets_shares_are_of_all_cells)
{
    const char *path = tabbed_file(
        "a", FACETS "1 1 900 -0.6 0.7 1 0\n2 1 900 -0.1 0.14 1 0\n23 1 900 0.4 0.35 2 NA\n");
    ASSERT_LAID("sex=male", path, COPIES, "1 0 1; 1 0.8 1.8; - - 1.5");
    ASSERT_LAID("", FIXTURE("facets_mouse.tsv"), COPIES, "1 1 2; - - -; 2 1 3");
    /* With no clonal event, only a purity can say what share of the tumour this is. */
    const char *low = tabbed_file("a", FACETS "1 1 900 0 1 2 1\n2 1 900 -0.1 0.14 1 0\n");
    ASSERT_LAID("", low, "total_cn log_ratio", "2 0; - -0.1; - -");
    ASSERT_LAID("purity=0.7", low, "total_cn", "2; 1.8; -");
    const char *purity = tabbed_file("b", "purity ploidy dipLogR\n0.14 1.9 0\n");
    ASSERT_SITES("", PATHS(sites_on_1_2_and_x(), low, purity), "total_cn", "2; 1; -");
}
END_TEST

START_TEST(ichors_subclones_are_as_large_as_their_depth_shows)
{
    ASSERT_LAID("", FIXTURE("ichor.seg.txt"), "total_cn", "1.5; 24; -");
    /* At a tumour fraction of 0.4 each copy adds 0.2 to the ratio: log2(0.94) is a loss in 0.3. */
    const char *path =
        tabbed_file("a", "ID chrom start end seg.median.logR copy.number subclone.status\n"
                         "T 1 1 900 -0.0893 1 TRUE\nT 2 1 900 0.263 3 FALSE\nT X 1 900 0 2 FALSE\n"
                         "T 1 901 2000 0 2 FALSE\n");
    ASSERT_LAID("", path, "total_cn", "1.7; 3; 2");
}
END_TEST

START_TEST(cnvkits_thresholds_are_set_aside)
{
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "",
                       PATHS(FIXTURE("strelka.vcf"), FIXTURE("cnvkit.call.cns"))));
    ck_assert_ptr_nonnull(strstr(note_of(&study, "column_set_aside"), "cn of "));
    ck_assert_float_eq(study.tumours->somatic.reading->total_cn, UNKNOWN);
    study_release(&study);
    ASSERT_REFUSED("", PATHS(FIXTURE("ref.targetcoverage.cnn")), "raw coverage");
}
END_TEST

START_TEST(a_seg_file_may_list_altered_segments_only)
{
    ASSERT_LAID("", tabbed_file("a", SEG "1 1 900 -0.5\n"), "log_ratio", "-0.5; 0; 0");
    ASSERT_LAID("", tabbed_file("a", SEG "1 1 900 -0.5\n1 901 999 0.02\n"), "log_ratio",
                "-0.5; -; -");
}
END_TEST

START_TEST(x_is_measured_against_the_patients_own_copies)
{
#define CNS "chromosome start end log2 probes\n1 0 900 0 9\n2 0 800 0.3 9\n"
    const char *low = tabbed_file("a", CNS "X 0 900 -0.9 9\n");
    ASSERT_LAID("sex=male", low, "log_ratio", "0; 0.3; 0.1");
    ASSERT_LAID("sex=female", low, "log_ratio", "0; 0.3; -0.9");
    ASSERT_LAID("sex=male", tabbed_file("a", CNS "X 0 900 0.1 9\n"), "log_ratio", "0; 0.3; 0.1");
    ASSERT_LAID("", tabbed_file("a", CNS "X 0 900 1.1 9\n"), "log_ratio", "0; 0.3; 0.1");
    ASSERT_LAID("", tabbed_file("a", CNS "X 0 900 -1 9\nY 0 900 0.1 9\n"), "normal_cn log_ratio",
                "2 0; 2 0.3; 1 0");
    ASSERT_LAID("", tabbed_file("a", CNS "X 0 900 0 9\nY 0 900 -5 9\n"), "normal_cn", "2; 2; 2");
}
END_TEST

START_TEST(other_callers_segments_and_bins)
{
    static const char *const cases[][2] = {
        {"Sampleid chr start end C M seg.mean\nT 1 1 900 3 1 0.4\n", "3 0.4"},
        {"Chromosome Start End Modal_HSCN_1 Modal_HSCN_2\n1 1 900 1 2\n", "3 -"},
        {"chr start end T.copy.number T.logR T.subclone.status\n1 1 900 2 0.4 0\n", "- 0.4"},
        {"sample chr start end event copy.number bins median\nT 1 1 900 GAIN 3 9 0.1\n", "- 0.1"},
        {"chromosome position tumorGCRatio\n1 1 0.5\n1 1001 -1\n", "- -1"},
        {"Chromosome Start Ratio MedianRatio\n1 1 4\t1\n1 50001 1 1\n", "- 2"},
        {"chrom pos log_ratio\n1 600 0.4\n", "- 0.4"},
        {" Chromosome Position T\ns1 1 600 -0.4\n", "- -0.4"}};
    const char *site = tabbed_file("sites", PLACED "1 600 6 2\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_SITES("", PATHS(site, tabbed_file("a", cases[i][0])), "total_cn log_ratio",
                     cases[i][1]);
}
END_TEST

START_TEST(each_callers_purity_and_ploidy)
{
    static const char *const files[] = {
        FIXTURE("sarek.purityploidy.txt"), FIXTURE("purple.purity.tsv"), FIXTURE("cellularity.tsv"),
        FIXTURE("battenberg_purity_ploidy.txt"), FIXTURE("sequenza_solutions.txt")};
    static const char *const texts[] = {
        "cellularity\tploidy\tSLPP\n0.6\t2.1\t0.1\n0.9\t4\t0.05\n",
        "cellularity\tploidy.estimate\n0.5\t2\n0.6\t2.1\n0.7\t2.2\n",
        "rho\tpsi\tis.best\nASCAT\t0.5\t2\tNA\nFRAC_GENOME\t0.6\t2.1\tTRUE\nREF_SEG\t0\t0\tFALSE\n",
        "Sampleid,Purity,Ploidy,Contamination,Flagged\nP7,0.6,2.1,0,FALSE\n",
        "sex\tpurity\tploidy\tgoodness_of_fit\nXX\t0.6\t2.1\t98\n",
        "# cval = 100\n# Purity = 0.6\n# Ploidy = 2.1\n# dipLogR = -0.04\n",
        "Sample\tTumor Fraction\tPloidy\nP7\t0.6\t2.1\n\nP7\nTumor Fraction:\t0.6\nPloidy:\t2.1\n",
        "Normal contamination estimate:\t0.4\nAverage tumour ploidy estimate:\t2.1\n"};
    const char *site = tabbed_file("sites", "sample_id " PLACED "T 1 100 6 2\n");
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ASSERT_SITES("", PATHS(files[i], site), "tumour_content ploidy", "0.6 2.1");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ASSERT_SITES("", PATHS(site, scratch_file("a", texts[i])), "tumour_content ploidy",
                     "0.6 2.1");
    ASSERT_ROWS("", PATHS(scratch_file("a", texts[1]), site),
                "read 3; used 1; other_solution 2; read 1; used 1");
    ASSERT_ROWS("", PATHS(tabbed_file("a", "AberrantCellFraction Ploidy\n0 0\n"), site),
                "read 1; used 0; no_value 1; read 1; used 1");
    ASSERT_LAID("", FIXTURE("purple.purity.tsv"), "normal_cn", "2; 2; 1");
}
END_TEST

START_TEST(the_users_purity_stands_before_a_callers_and_that_before_a_pathologists)
{
    const char *site = tabbed_file("sites", "sample_id " PLACED "T 1 100 6 2\n");
    const char *clinical = FIXTURE("cbio_clinical.txt");
    const char *first = tabbed_file("a", "purity normFactor ploidy\n0.8 1 2\n");
    const char *second = tabbed_file("b", "AberrantCellFraction Ploidy\n0.7 3\n");
    const char *own = tabbed_file("c", "sample_id tumour_content\nT 0.5\n");
    ASSERT_SITES("", PATHS(site, clinical), "tumour_content", "0.6");
    ASSERT_SITES("", PATHS(site, clinical, first, second), "tumour_content ploidy", "0.75 2.5");
    ASSERT_SITES("", PATHS(site, clinical, first, own), "tumour_content", "0.5");
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "purity=0.9", PATHS(site, first)));
    ck_assert_double_nan(study.tumours->purity[0]); /* The fit holds the setting. */
    study_release(&study);
    const char *words = tabbed_file("d", "sample_id TUMOR_PURITY ploidy\nT 20-30 Diploid\nU 1 2\n");
    ASSERT_ROWS("", PATHS(words, site),
                "read 2; used 0; no_value 1; other_sample 1; read 1; used 1");
}
END_TEST

START_TEST(segments_that_give_nothing_are_counted)
{
    const char *ascat =
        tabbed_file("a", "chr start end nMajor nMinor\n1 1 900 2 1\n1 901 999 1 1\n");
    const char *totals =
        tabbed_file("b", "chr start end total_cn\n1 1 900 4\n2 1 900 4\nX 1 900 4\n");
    ASSERT_ROWS("", PATHS(ascat, totals, sites_on_1_2_and_x()),
                "read 2; used 1; covers_no_site 1; read 3; used 2; superseded 1; read 3; used 3");
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", PATHS(ascat, sites_on_1_2_and_x())));
    ck_assert_ptr_nonnull(strstr(note_of(&study, "warning:few_sites_covered"), "1 of the 3 sites"));
    study_release(&study);
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", PATHS(totals, sites_on_1_2_and_x())));
    ck_assert_str_eq(note_of(&study, "warning:few_sites_covered"), "");
    study_release(&study);
}
END_TEST

SUITE("copy numbers", fractions_stay_fractions, subclones_become_means_over_the_tumour_cells,
      facets_shares_are_of_all_cells, ichors_subclones_are_as_large_as_their_depth_shows,
      cnvkits_thresholds_are_set_aside, a_seg_file_may_list_altered_segments_only,
      x_is_measured_against_the_patients_own_copies, other_callers_segments_and_bins,
      each_callers_purity_and_ploidy,
      the_users_purity_stands_before_a_callers_and_that_before_a_pathologists,
      segments_that_give_nothing_are_counted)
