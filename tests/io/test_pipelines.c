/* The tables of other tools, and the folders that pipelines publish. */
#include "io/inputs.h"

#include <string.h>
#include <sys/stat.h>

#define READS "sample_id ref_counts alt_counts "
#define PLACED "chrom pos ref_counts alt_counts\n"
#define VCF "##fileformat=VCFv4.2\n#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT "

START_TEST(snps_as_fractions_and_as_bases)
{
    ASSERT_SITES("", PATHS(FIXTURE("amber.baf.tsv")), READS "kind log_ratio",
                 "S1 60 20 germline 0.991");
    ASSERT_SITES("", PATHS(FIXTURE("tiny.seqz")), READS "kind log_ratio", "S1 20 60 germline 1");
    ASSERT_SITES("", PATHS(FIXTURE("ascat_BAF.txt")), READS "kind", "T 75 25 germline");
    ASSERT_SITES("", PATHS(FIXTURE("mutect2.pileups.table")), READS "kind", "S1 40 40 germline");
    ASSERT_SITES("", PATHS(FIXTURE("allelecounter.txt")), READS "kind", "S1 20 20 germline");
#define BASES "#CHR POS Count_A Count_C Count_G Count_T\n"
    const char *tumour = tabbed_file("t", BASES "1 1 1 10 0 70\n1 2 0 0 80 0\n1 3 9 9 0 0\n");
    const char *normal =
        tabbed_file("p_normal", BASES "1 1 0 20 0 20\n1 2 20 0 20 0\n1 3 40 0 0 0\n");
    ASSERT_SITES("", PATHS(tumour, normal), "pos ref_counts alt_counts", "1 10 70; 2 0 80");
}
END_TEST

START_TEST(ascats_bafs_have_no_depth)
{
    const char *tumour =
        tabbed_file("t", " Chromosome Position A_vs_B.tumour\ns1 1 1 0.2\ns2 1 2 1\ns3 1 3 NA\n");
    const char *normal =
        tabbed_file("n", " Chromosome Position A_vs_B.normal\ns1 1 1 0.5\ns2 1 2 1\ns3 1 3 0.5\n");
    ASSERT_SITES("", PATHS(tumour, normal), "pos alt_counts log_ratio", "1 20 -");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", " Chromosome Position N\ns1 1 1 0\n")),
                   "neither BAFs");
}
END_TEST

START_TEST(conipher_and_tumourevo)
{
    const char *columns = "tumour_id mutation_id " READS "major_cn minor_cn tumour_content ploidy";
    const char *conipher = tabbed_file(
        "a", "CASE_ID SAMPLE CHR POS REF ALT REF_COUNT VAR_COUNT DEPTH COPY_NUMBER_A COPY_NUMBER_B "
             "ACF PLOIDY\nP R1 1 5 C TRUE 60 20 80 1.2 2 0.6 3.1\nP R1 1 5 C A 70 10 80 1.2 2 0.6 "
             "3.1\n");
    ASSERT_SITES("", PATHS(conipher), columns,
                 "P 1:5:C:A R1 70 10 2 1.2 0.6 3.1; P 1:5:C:T R1 60 20 2 1.2 0.6 3.1");
    ASSERT_SITES("", PATHS(FIXTURE("tumourevo_joint_table.tsv")), columns,
                 "- chr1:100:A:C T 60 20 1 1 0.6 -");
}
END_TEST

START_TEST(wide_tables_have_columns_for_each_sample)
{
    static const char *const tables[] = {
        "chr st R1.ref R1.var R1.vaf R1.depth R2.ref R2.var\n1 5 60 20 25 80 9 0\n",
        "gene R1_alt_count R1_depth R2_alt_count R2_depth Normal_alt_count Normal_depth\n"
        "G 20 80 0 9 0 50\n",
        "id ref_allele alt_allele ref_count_R1 ref_count_R2 var_count_R1 var_count_R2\n"
        "m A T 60 9 20 0\n",
        "chr pos ref alt R2:DP R2:NV R1:DP R1:NV RNA:DP RNA:NV\n1 5 A T 9 0 80 20 4 4\n"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        ASSERT_SITES("", PATHS(tabbed_file("a", tables[i])), READS, "R1 60 20; R2 9 0");
    ASSERT_SITES("", PATHS(FIXTURE("wide.tsv")), "mutation_id " READS,
                 "1:100:A:T R1 60 20; 1:100:A:T R2 9 0");
    const char *copies =
        tabbed_file("a", "gene A.ref A.var A.cn B.ref B.var\nG 5 5 3 NA NA\nH NA NA 2 NA NA\n");
    ASSERT_SITES("", PATHS(copies), READS "total_cn", "A 5 5 3");
    ASSERT_ROWS("", PATHS(copies), "read 2; used 1; no_read_counts 1");
    const char *paired = tabbed_file("a", "sample gene tumor_ref tumor_var\nA G 9 1\nB G 8 2\n");
    ASSERT_SITES("", PATHS(paired), READS, "A 9 1; B 8 2");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", "gene A.ref B.var\nG 1 1\n")),
                   "a pair of count columns");
}
END_TEST

START_TEST(a_maf_counts_a_third_allele_as_depth)
{
    const char *maf = tabbed_file(
        "a", "Hugo_Symbol Tumor_Sample_Barcode Chromosome Start_Position Reference_Allele "
             "Tumor_Seq_Allele1 Tumor_Seq_Allele2 t_depth t_ref_count t_alt_count Mutation_Status\n"
             "G T 1 1 A C T 80 0 20 Somatic\nG T 1 2 A A T 99 60 20 Somatic\n"
             "G T 1 3 A A T 80 79 1 UNCALLED\n");
    ASSERT_SITES("", PATHS(maf), READS, "T 60 20; T 60 20");
}
END_TEST

START_TEST(accessions_name_chromosomes)
{
    const char *sites = tabbed_file(
        "a",
        PLACED "NC_000002.12 5 1 1\nNC_000023.11 5 1 1\nNC_000024.10 5 1 1\nNC_0000231 5 1 1\n");
    const char *segments =
        tabbed_file("b", "chrom start end total_cn\nchr2 1 9 3\nCM000685.2 1 9 4\n");
    ASSERT_SITES("", PATHS(sites, segments), "chrom normal_cn total_cn",
                 "NC_000002.12 2 3; NC_0000231 2 -; NC_000023.11 1 4; NC_000024.10 1 -");
}
END_TEST

START_TEST(the_setting_tumour_picks_samples)
{
    const char *pileup = scratch_file(
        "p",
        "Chromosome,Position,File1R,File1A,File2R,File2A,File3R,File3A\n1,9,20,20,30,10,5,35\n");
    const char *calls = tabbed_file("v", VCF "T\n1 5 . A T . . . AD 60,20\n");
    const char *segments = tabbed_file("s", "chrom start end total_cn\n1 1 9 3\n");
    ASSERT_SITES("tumour=File3", PATHS(pileup), READS, "File3 5 35");
    ASSERT_SITES("tumour=File3", PATHS(pileup, calls, segments), READS "total_cn",
                 "T 60 20 3; T 5 35 3");
    const char *both = tabbed_file("b", "sample_id " PLACED "A 1 5 1 1\nB 1 5 2 2\n");
    const char *of_a = tabbed_file("A.cn", "chrom start end total_cn\n1 1 9 3\n");
    ASSERT_SITES("tumour=B", PATHS(both, of_a), READS "total_cn", "B 2 2 -");
    ASSERT_REFUSED("tumour=C", PATHS(both), "no tumour or sample 'C'");
}
END_TEST

START_TEST(sareks_pairs_are_samples)
{
    mkdir(scratch_path("T2_vs_B"), S_IRWXU);
    const char *mutect =
        tabbed_file("P.vcf", VCF "P_B P_T1 P_T2\n1 5 . A T . . . AD 50,0 60,20 70,10\n");
    const char *ascat =
        tabbed_file("a", "sample chr startpos endpos nMajor nMinor\nT1_vs_B.tumour 1 1 9 2 1\n");
    const char *first =
        tabbed_file("T1_vs_B.purityploidy.txt", "AberrantCellFraction Ploidy\n0.6 2\n");
    const char *second =
        tabbed_file("T2_vs_B.purityploidy.txt", "AberrantCellFraction Ploidy\n0.3 2\n");
    const char *cnvkit =
        tabbed_file("T2_vs_B/T2.cns", "chromosome start end log2 probes\n1 0 9 0.2 9\n");
    ASSERT_SITES("", PATHS(mutect, ascat, first, second, cnvkit),
                 "sample_id total_cn log_ratio tumour_content", "P_T1 3 - 0.6; P_T2 - 0.2 0.3");
#define STRELKA(pos, counts) VCF "NORMAL TUMOR\n1 " #pos " . A T . PASS . AD 50,0 " counts "\n"
    const char *snvs = tabbed_file("T1_vs_B.snvs.vcf", STRELKA(5, "60,20"));
    const char *indels = tabbed_file("T1_vs_B.indels.vcf", STRELKA(7, "50,30"));
    const char *later = tabbed_file("T2_vs_B.snvs.vcf", STRELKA(5, "70,10"));
    ASSERT_SITES("", PATHS(snvs, indels, first), "sample_id tumour_content",
                 "TUMOR 0.6; TUMOR 0.6");
    ASSERT_SITES("", PATHS(snvs, indels, later, ascat), READS "total_cn",
                 "T1 60 20 3; T2 70 10 -; T1 50 30 3; T2 0 0 -");
    const char *freebayes =
        tabbed_file("T1_vs_B.vcf", VCF "P_T1 P_B\n1 5 . A T . . . AD 9,8 8,9\n");
    ASSERT_SITES("", PATHS(freebayes), READS "kind", "P_T1 9 8 germline");
#define SUMMARIES(name)                                                                            \
    "#<METADATA>SAMPLE=" name "\ncontig position ref_count alt_count other_alt_count\n"
    const char *blood = tabbed_file("n", SUMMARIES("P_B") "1 8 20 20 0\n1 9 40 0 0\n");
    const char *tumour = tabbed_file("t", SUMMARIES("P_T1") "1 8 70 10 0\n1 9 80 0 0\n");
    ASSERT_SITES("", PATHS(blood, tumour, mutect), "sample_id pos alt_counts",
                 "P_T1 5 20; P_T2 5 10; P_T1 8 10; P_T2 8 0");
}
END_TEST

START_TEST(losing_most_of_a_files_calls_is_a_warning)
{
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", PATHS(FIXTURE("not_called.vcf"))));
    ck_assert_ptr_nonnull(strstr(note_of(&study, "warning:rows_lost"), "2 of the 3 passing rows"));
    study_release(&study);
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", PATHS(FIXTURE("mutect2_germline.vcf"))));
    ck_assert_str_eq(note_of(&study, "warning:rows_lost"), "");
    study_release(&study);
}
END_TEST

START_TEST(a_sheet_gives_each_samples_time)
{
    tabbed_file("a", PLACED "1 5 1 1\n");
    struct study study;
    const char *sheet = tabbed_file("sheet", "sample_id file time\nA a 0\nB a 14.5\n");
    ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", PATHS(sheet)));
    ck_assert_double_eq(study.tumours->time[0], 0);
    ck_assert_double_eq(study.tumours->time[1], 14.5);
    study_release(&study);
}
END_TEST

SUITE("pipelines", snps_as_fractions_and_as_bases, ascats_bafs_have_no_depth,
      conipher_and_tumourevo, wide_tables_have_columns_for_each_sample,
      a_maf_counts_a_third_allele_as_depth, accessions_name_chromosomes,
      the_setting_tumour_picks_samples, sareks_pairs_are_samples,
      losing_most_of_a_files_calls_is_a_warning, a_sheet_gives_each_samples_time)
