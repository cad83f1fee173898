#include "base/text.h"
#include "io/inputs.h"

#define COUNTS "sample_id mutation_id ref_counts alt_counts "
#define START "##fileformat=VCFv4.2\n"
#define COLUMNS "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT "
#define AT(pos) "1 " #pos " . A T . PASS . GT:AD "

START_TEST(each_callers_counts)
{
    const char *mutect = "biopsy7 chr1:100:A:T 60 40 NRAS; biopsy7 chr1:900:CA:C 42 7 -; "
                         "biopsy7 chr1:900:CAA:C 37 12 -";
    ASSERT_SITES("", PATHS(FIXTURE("mutect2.vcf")), COUNTS "gene", mutect);
    ASSERT_SITES("", PATHS(FIXTURE("mutect2.bcf")), COUNTS "gene", mutect);
    ASSERT_SITES("", PATHS(gzipped_file("a", file_contents(FIXTURE("mutect2.vcf")))), COUNTS "gene",
                 mutect);
    ASSERT_SITES("", PATHS(FIXTURE("strelka.vcf")), COUNTS,
                 "TUMOR 1:100:A:T 70 20; TUMOR 1:900:CA:C 33 12");
    ASSERT_SITES("", PATHS(FIXTURE("varscan.vcf")), COUNTS "kind log_ratio",
                 "TUMOR 1:100:A:T 60 40 somatic -; TUMOR - 4 95 germline 1.01");
    ASSERT_SITES("", PATHS(FIXTURE("freebayes.vcf")), COUNTS "kind",
                 "X17 1:100:A:T 60 40 somatic; X17 - 70 29 germline");
    const char *depths =
        tabbed_file("a", START "##FORMAT=<ID=AD,Number=A,Type=Integer>\n" COLUMNS "T\n"
                               "1 1 . A T . . . DP:AD 50:20\n1 2 . A T . . . NR:NV 9:4\n");
    ASSERT_SITES("", PATHS(depths), "ref_counts alt_counts", "30 20; 5 4");
}
END_TEST

START_TEST(every_record_is_accounted_for)
{
    ASSERT_ROWS("", PATHS(FIXTURE("mutect2.vcf")),
                "read 4; used 2; failed_filter 1; no_variant_allele 1");
    ASSERT_ROWS("filter=any", PATHS(FIXTURE("mutect2.bcf")), "read 4; used 3; no_variant_allele 1");
    ASSERT_ROWS("", PATHS(FIXTURE("varscan.vcf")), "read 3; used 2; not_heterozygous 1");
    ASSERT_ROWS("", PATHS(FIXTURE("freebayes.vcf")), "read 3; used 2; no_read_counts 1");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", START COLUMNS "T\n1 1 . A T . . . GT 0/1\n")),
                   "set aside as no_read_counts");
}
END_TEST

START_TEST(the_normal_is_found_in_either_column)
{
    static const char *const cases[][2] = {
        {START "##PEDIGREE=<Derived=B,Original=A>\n" COLUMNS "A B\n" AT(1) ".:9,1 .:9,1\n", "B"},
        {START "##SAMPLE=<ID=B,Genomes=Germline>\n" COLUMNS "A B\n" AT(1) ".:9,1 .:9,1\n", "A"},
        {START "##tumor_sample=A\n##tumor_sample=B\n" COLUMNS "A B\n" AT(1) ".:5,4 .:9,0\n",
         "A; B"},
        {START COLUMNS "P1-N P1-T\n" AT(1) ".:9,1 .:9,1\n", "P1-T"},
        {START COLUMNS "TCGA-AB-0001-01A TCGA-AB-0001-10A\n" AT(1) ".:9,1 .:9,1\n",
         "TCGA-AB-0001-01A"},
        {START COLUMNS "A B\n" AT(1) "0/0:30,0 0/1:20,10\n", "B"},
        {START COLUMNS "A B\n" AT(1) ".:20,10 .:30,0\n", "A"},
        {START COLUMNS "A B C\n" AT(1) ".:20,10 .:30,0 .:25,5\n", "A; C"},
        {START COLUMNS "A B C\n" AT(1) ".:20,3 .:30,4 .:25,5\n", "A; B; C"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_SITES("", PATHS(tabbed_file("a", cases[i][0])), "sample_id", cases[i][1]);
}
END_TEST

START_TEST(an_ambiguous_normal_needs_the_setting)
{
    const char *path =
        tabbed_file("a", START COLUMNS "A B\n" AT(1) ".:30,0 .:20,9\n" AT(2) ".:20,9 .:30,0\n");
    ASSERT_REFUSED("", PATHS(path), "ambiguous which of 'A', 'B' is the normal: set 'normal'");
    ASSERT_SITES("normal=none", PATHS(path), "sample_id alt_counts", "A 0; B 9; A 9; B 0");
    ASSERT_SITES("normal=A", PATHS(path), "sample_id kind", "B somatic; B germline");
    ASSERT_REFUSED("normal=C", PATHS(path), "the setting 'normal' is 'C'");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", START COLUMNS "NORMAL\n" AT(1) ".:9,9\n")),
                   "no tumour sample");
}
END_TEST

START_TEST(records_after_the_vote_are_read_too)
{
    struct buffer text = {0};
    buffer_add_text(&text, START COLUMNS "A B\n");
    for (int pos = 1; pos <= 10010; pos++)
        buffer_printf(&text, "1 %d . A T . PASS . AD 30,0 20,%d\n", pos, pos);
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_AS_IS, "", PATHS(tabbed_file("a", text.bytes))));
    ck_assert_str_eq(note_of(&study, "normal_sample"), "A");
    ck_assert_str_eq(note_of(&study, "rows_used"), "10010");
    ck_assert_int_eq(study.tumours->somatic.reading[10009].alt, 10010);
    study_release(&study);
    buffer_release(&text);
}
END_TEST

START_TEST(ids_name_mutations_if_all_differ)
{
    const char *distinct =
        tabbed_file("a", START COLUMNS "T\n1 1 m9 A T . . . AD 1,1\n1 2 m3 A T . . . AD 1,1\n");
    const char *shared = tabbed_file("b", START COLUMNS "T\n1 1 m9 A T,C . . . AD 1,1,1\n");
    ASSERT_SITES("", PATHS(distinct), "mutation_id", "m9; m3");
    ASSERT_SITES("", PATHS(shared), "mutation_id", "1:1:A:C; 1:1:A:T");
}
END_TEST

START_TEST(damaged_files_are_refused)
{
    ASSERT_REFUSED("", PATHS(truncated_file("a", FIXTURE("strelka.vcf"), 8)),
                   "line 12: the file is truncated");
    ASSERT_ROWS("", PATHS(truncated_file("a", FIXTURE("strelka.vcf"), 1)), "read 2; used 2");
    ASSERT_REFUSED("", PATHS(truncated_file("a", FIXTURE("mutect2.bcf"), 28)), "truncated");
    ASSERT_REFUSED("", PATHS(truncated_file("a", FIXTURE("mutect2.bcf"), 60)), "truncated");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", START COLUMNS "T\n1 1 . A\n")), "line 3");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", START "1 1 . A T\n")), "no #CHROM line");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", START "#CHROM POS ID REF ALT QUAL FILTER INFO\n")),
                   "no samples");
    ASSERT_REFUSED("", PATHS(tabbed_file("a", START COLUMNS "T\n1 2 . A T . . . NR:NV 4:9\n")),
                   "line 3: sample T: 9 variant reads exceed the depth of 4");
}
END_TEST

SUITE("vcf", each_callers_counts, every_record_is_accounted_for,
      the_normal_is_found_in_either_column, an_ambiguous_normal_needs_the_setting,
      records_after_the_vote_are_read_too, ids_name_mutations_if_all_differ,
      damaged_files_are_refused)
