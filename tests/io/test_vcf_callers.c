/* What each caller means by the fields of its VCF. */
#include "base/text.h"
#include "io/inputs.h"

#define READS "pos ref_counts alt_counts "
#define COPIES "major_cn minor_cn total_cn "
#define START "##fileformat=VCFv4.2\n"
#define NO_SAMPLES "#CHROM POS ID REF ALT QUAL FILTER INFO"
#define COLUMNS NO_SAMPLES " FORMAT "
#define PAIR START COLUMNS "NORMAL TUMOR\n"

START_TEST(counts_by_base_by_strand_and_in_info)
{
    static const char *const files[] = {FIXTURE("caveman.vcf"), FIXTURE("cgppindel.vcf"),
                                        FIXTURE("sniper.vcf"), FIXTURE("lofreq.vcf"),
                                        FIXTURE("pcawg.vcf")};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        ASSERT_SITES("", PATHS(files[i]), READS "kind", "100 60 20 somatic");
    ASSERT_SITES("", PATHS(FIXTURE("iontorrent.vcf")), READS, "200 50 35");
    const char *pooled = tabbed_file("a", PAIR "1 1 . A T . . DP4=9,9,9,9 GT 0/0 0/1\n");
    ASSERT_ROWS("", PATHS(pooled), "read 1; used 0; no_read_counts 1");
}
END_TEST

START_TEST(other_alleles_reads_are_depth)
{
    ASSERT_SITES("", PATHS(FIXTURE("two_alleles.vcf")), READS "kind",
                 "100 50 30 somatic; 200 60 20 somatic; 300 60 20 somatic; 100 40 40 germline");
    const char *path = tabbed_file("a", START COLUMNS
                                   "T\n"
                                   "1 1 . A T . . . AU:CU:GU:TU 0,0:60,61:0,0:20,22\n"
                                   "1 2 . A T . . . AU:CU:GU:TU 60,60:1,1:1,3:20,22\n" /* Errors. */
                                   "1 3 . A C,T . . . RO:AO 10:40,30\n"
                                   "1 4 . A T . . . AD:DP:RC_CNT 3,20:80:0\n"
                                   "1 5 . A T . . . DP:RD:AD 80:0:20\n"
                                   "1 6 . A T . . . DP4:BCOUNT 0,0,40,40:0,60,0,20\n"
                                   "1 7 . A C . . . AD 10,40\n1 7 . A T . . . AD 10,30\n");
    ASSERT_SITES("", PATHS(path), READS,
                 "1 60 20; 2 60 20; 3 40 40; 3 50 30; 4 60 20; 5 60 20; 6 60 20; 7 40 40; 7 50 30");
}
END_TEST

START_TEST(the_normals_reads_overrule_its_genotype)
{
    ASSERT_SITES("filter=any", PATHS(FIXTURE("mutect2_germline.vcf")), "pos kind",
                 "300 somatic; 100 germline");
    ASSERT_SITES("", PATHS(FIXTURE("mutect2_raw.vcf")), "mutation_id alt_counts kind",
                 "chr1:100:C:CA 20 somatic; - 30 germline");
    /* Tumour in the normal, where the caller has allowed for it and where it has not; no normal. */
    const char *path = tabbed_file("a", PAIR "1 1 . A T . PASS . GT:AD 0/0:42,8 0/1:30,30\n"
                                             "1 2 . A T . . . GT:AD 0/0:42,8 0/1:30,30\n"
                                             "1 3 . A T . . . GT:AD ./.:. 1/1:0,30\n");
    ASSERT_SITES("", PATHS(path), "pos kind", "1 somatic");
}
END_TEST

START_TEST(callers_say_what_passes_and_what_is_somatic)
{
    ASSERT_SITES("", PATHS(FIXTURE("mutect2_allele_filter.vcf")), READS, "100 62 20");
    ASSERT_SITES("filter=any", PATHS(FIXTURE("mutect2_allele_filter.vcf")), "alt_counts", "20; 2");
    ASSERT_SITES("", PATHS(FIXTURE("vardict.vcf")), "pos kind", "100 somatic; 300 somatic");
    ASSERT_SITES("", PATHS(FIXTURE("muse.vcf")), "pos", "100; 200");
#define TIERS COLUMNS "T\n1 4 . A T . Tier4 . AD 9,3\n1 5 . A T . Tier5 . AD 9,2\n"
    ASSERT_SITES("", PATHS(tabbed_file("b", START TIERS)), "pos", "4; 5");
    struct buffer exome = {0};
    buffer_printf(&exome, START "##MuSE_sump=\"sump -I a -E\"\n%s",
                  file_contents(tabbed_file("b", TIERS)));
    ASSERT_SITES("", PATHS(scratch_file("a", exome.bytes)), "pos", "4");
    buffer_release(&exome);
    const char *lost =
        tabbed_file("a", PAIR "1 1 . A T . . . GT:DP4:SS 0/1:9,9,9,9:1 1/1:1,1,9,9:3\n");
    ASSERT_SITES("", PATHS(lost), READS "kind", "1 2 18 germline");
}
END_TEST

START_TEST(an_allele_needs_a_call_in_some_sample)
{
    ASSERT_ROWS("", PATHS(FIXTURE("not_called.vcf")), "read 3; used 1; not_called 2");
    ASSERT_ROWS("", PATHS(tabbed_file("a", PAIR "1 1 . A T 1e-05 . . GT:RO:AO 0/0:9:0 0/1:8:2\n")),
                "read 1; used 0; not_called 1");
    const char *first = tabbed_file("a", START COLUMNS "A\n1 1 . A T . . . GT:AD 0/1:20,9\n"
                                                       "1 2 . A T . . . GT:AD 0/0:50,1\n"
                                                       "1 3 . A T . PASS . GT:AD 0/0:43,4\n");
    const char *second = tabbed_file("b", START COLUMNS "B\n1 1 . A T . . . GT:AD 0/0:70,0\n"
                                                        "1 2 . A T . . . GT:AD 0/0:60,0\n");
    ASSERT_SITES("", PATHS(first, second), "sample_id " READS,
                 "A 1 20 9; B 1 70 0; A 3 43 4; B 3 0 0");
}
END_TEST

START_TEST(a_mutation_called_in_one_sample_has_the_others_copy_number)
{
    const char *first = tabbed_file("a", START COLUMNS "A\n1 1 . A T . . . AD 20,9\n");
    const char *second = tabbed_file("b", START COLUMNS "B\n1 9 . A T . . . AD 30,8\n");
    const char *copies = tabbed_file("c", "sample chr start end total_cn log_ratio\n"
                                          "A 1 1 20 3 0.4\nB 1 1 20 1 -0.6\n");
    ASSERT_SITES("", PATHS(first, second, copies), READS "total_cn log_ratio",
                 "1 20 9 3 0.4; 1 0 0 1 -0.6; 9 0 0 3 0.4; 9 30 8 1 -0.6");
}
END_TEST

/* Germline sites, of which every other lies where the tumour has lost an allele. */
static const char *germline_calls(const char *genotype, int minor_reads, bool tumour_first)
{
    struct buffer text = {0};
    buffer_add_text(&text, tumour_first ? START COLUMNS "B A\n" : START COLUMNS "A B\n");
    for (int pos = 1; pos <= 40; pos++) {
        const int alt = pos % 2 ? 50 : pos % 4 ? minor_reads : 100 - minor_reads;
        char tumour[32];
        text_format(tumour, sizeof tumour, "%s:%d,%d", alt < 5 ? "0/0" : genotype, 100 - alt, alt);
        buffer_printf(&text, "1 %d . A T . PASS . GT:AD %s %s\n", pos,
                      tumour_first ? tumour : "0/1:16,14", tumour_first ? "0/1:16,14" : tumour);
    }
    const char *path = tabbed_file("a", text.bytes);
    buffer_release(&text);
    return path;
}

START_TEST(lost_alleles_do_not_make_a_normal)
{
    ASSERT_SITES("", PATHS(FIXTURE("germline_loh.vcf")), "sample_id kind",
                 "P1_tumour germline; P1_tumour germline; P1_tumour germline; P1_tumour germline");
    static const char *const genotypes[] = {"./.", "0/0", "0/1"};
    for (int trial = 0; trial < 12; trial++) {
        struct study study;
        const char *path = germline_calls(genotypes[trial % 3], trial < 6 ? 1 : 20, trial % 2);
        ASSERT_OK(study_of(&study, STUDY_ONE_TUMOUR, "", PATHS(path)));
        ck_assert_str_eq(note_of(&study, "normal_sample"), "A");
        ck_assert_uint_eq(study.tumours->germline.count, 40);
        study_release(&study);
    }
    const char *chance = tabbed_file("a", START COLUMNS "A B\n1 1 . A T . . . AD 15,15 50,50\n"
                                                        "1 2 . A T . . . AD 3,27 50,50\n");
    ASSERT_REFUSED("", PATHS(chance), "ambiguous");
    const char *rna =
        tabbed_file("a", START COLUMNS "R T T_RNA\n1 1 . A T . . . AD 30,0 20,9 9,0\n");
    ASSERT_SITES("", PATHS(rna), "sample_id", "T");
}
END_TEST

#define CSQ "##INFO=<ID=CSQ,Number=.,Type=String,Description=\"Allele|IMPACT|SYMBOL\">\n"

START_TEST(each_allele_has_its_own_gene)
{
    ASSERT_SITES("", PATHS(FIXTURE("csq_alleles.vcf")), "mutation_id gene",
                 "chr17:100:A:C -; chr17:100:A:G TP53; chr17:200:A:C TP53");
    ASSERT_SITES("", PATHS(FIXTURE("pave.vcf")), "gene " COPIES, "TP53 2 0.9 2.9");
    const char *indels = tabbed_file("a", START CSQ COLUMNS
                                     "T\n1 1 . CA C,CAA . . CSQ=AA|HIGH|G2,-|HIGH|G1 AD 9,5,4\n"
                                     "1 5 . CA C . . CSQ=X|HIGH|G3 AD 9,5\n");
    ASSERT_SITES("", PATHS(indels), "alt_counts gene", "4 G2; 5 G1; 5 G3");
}
END_TEST

START_TEST(segments_in_a_vcf)
{
    const char *site = FIXTURE("lofreq.vcf");
    ASSERT_SITES("", PATHS(site, FIXTURE("dragen_cnv.vcf")), COPIES "tumour_content", "3 1 4 0.6");
    ASSERT_SITES("", PATHS(site, FIXTURE("cnv_facets.vcf")), COPIES "tumour_content", "2 1 3 0.6");
    const char *facets = tabbed_file(
        "a",
        START "##purity=0.8\n##ploidy=2.2\n" NO_SAMPLES "\n"
              "chr1 1 . N <CNV> . neutral END=50;TCN_EM=2;LCN_EM=1;CF_EM=1\n"
              "chr1 51 . N <CNV> . PASS END=900;TCN_EM=1;LCN_EM=0;CF_EM=0.2;CNLR_MEDIAN=-0.15\n");
    ASSERT_SITES("", PATHS(site, facets), COPIES "log_ratio ploidy", "1 0.75 1.75 -0.15 2.2");
    const char *subclonal = tabbed_file(
        "a", START COLUMNS "T\nchr1 1 . N <DUP> . PASS END=900;HET CN:MCN:CNF:MCNF 3:1:2.6:1\n");
    ASSERT_SITES("", PATHS(site, subclonal), COPIES, "1.6 1 2.6");
    const char *structural =
        tabbed_file("a", START COLUMNS "T\nchr1 1 . N <DEL> . PASS END=900 CN 1\n");
    ASSERT_ROWS("", PATHS(structural), "read 1; used 0; no_variant_allele 1");
}
END_TEST

START_TEST(numbers_as_scripts_write_them)
{
    ASSERT_REFUSED("", PATHS(FIXTURE("pos_1e05.vcf")), "line 4: POS 'abc' is not a whole number");
    const char *path = tabbed_file("a", START "##FORMAT=<ID=DP,Number=1,Type=Integer>\n" COLUMNS
                                              "T\n1 1e+05 . A T . . . AD:DP 60.0,20:79.06\n");
    ASSERT_SITES("", PATHS(path), READS, "100000 60 20");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", START COLUMNS "T\n1 1 . A T . . . AD 6o,20\n")),
                   "line 3: AD: '6o' is not a number");
}
END_TEST

SUITE("vcf callers", counts_by_base_by_strand_and_in_info, other_alleles_reads_are_depth,
      the_normals_reads_overrule_its_genotype, callers_say_what_passes_and_what_is_somatic,
      an_allele_needs_a_call_in_some_sample,
      a_mutation_called_in_one_sample_has_the_others_copy_number, lost_alleles_do_not_make_a_normal,
      each_allele_has_its_own_gene, segments_in_a_vcf, numbers_as_scripts_write_them)
