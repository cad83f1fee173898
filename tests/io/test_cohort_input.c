/* Many tumours: their genes, groups and clones. */
#include "base/text.h"
#include "io/inputs.h"

#include <string.h>

#define MAF                                                                                        \
    PATHS(FIXTURE("clinical_patients.tsv"), FIXTURE("mutations.maf"),                              \
          FIXTURE("clinical_samples.tsv"))
#define TABLE "tumour_id sample_id gene ref_counts alt_counts site\n"

/* Checks a cohort written as "tumour/group: gene@clone gene@clone; ...". */
static void assert_cohort(const char *settings, const char *const *paths, const char *wanted)
{
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_COHORT, settings, paths));
    struct buffer got = {0};
    for (const struct tumour *t = study.tumours; t < study.tumours + study.tumour_count; t++) {
        buffer_printf(&got, "%s%s%s%s:", got.size ? "; " : "", t->name, t->group ? "/" : "",
                      t->group ? t->group : "");
        for (const struct site *s = t->somatic.site; s < t->somatic.site + t->somatic.count; s++)
            buffer_printf(&got, s->clone == UNKNOWN ? " %s" : " %s@%d", study.genes[s->gene],
                          s->clone);
    }
    ck_assert_str_eq(got.bytes, wanted);
    buffer_release(&got);
    study_release(&study);
}

START_TEST(a_maf_with_clinical_tables)
{
    assert_cohort("", PATHS(FIXTURE("mutations.maf")),
                  "A-1: KRAS TP53; A-2: TP53; B-1: TP53; C-1:");
    assert_cohort("", MAF, "A: KRAS TP53 TP53; B: TP53; C:");
    assert_cohort("group-by=subtype", MAF, "A/HR+/HER2-: KRAS TP53 TP53; B/TN: TP53; C/unknown:");
    assert_cohort("group-by=SAMPLE_TYPE genes=KRAS,BRAF", MAF,
                  "A/Primary: KRAS; B/Primary:; C/Primary:");
    assert_cohort("min-gene-frequency=0.5", MAF, "A: TP53 TP53; B: TP53; C:");
    assert_cohort("min-gene-frequency=0.5 group-by=sex", MAF,
                  "A/Female: KRAS TP53 TP53; B/Male: TP53; C/Female:");
    assert_cohort("tumour=B,C", MAF, "B: TP53; C:");
    ASSERT_FAILS(try_study(STUDY_COHORT, "group-by=stage", MAF), CLONAL_ERROR_INPUT,
                 "a 'stage' to group by");
    ASSERT_REFUSED("", MAF, "3 tumours, from 'A' to 'C', and this job takes one");
    ASSERT_OK(try_study(STUDY_ONE_TUMOUR, "tumour=A", MAF));
}
END_TEST

START_TEST(the_summary_accounts_for_every_row)
{
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_COHORT, "genes=TP53", MAF));
    ck_assert_str_eq(note_of(&study, "rows_read"), "17");
    ck_assert_str_eq(note_of(&study, "rows_used"), "10");
    ck_assert_str_eq(note_of(&study, "rows_set_aside"), "7");
    ck_assert_str_eq(note_of(&study, "rows_set_aside_silent"), "1");
    ck_assert_str_eq(note_of(&study, "rows_set_aside_gene_not_listed"), "1");
    ck_assert_str_eq(note_of(&study, "rows_set_aside_other_sample"), "1");
    ck_assert(study.tumours[1].male);
    study_release(&study);
}
END_TEST

START_TEST(a_table_with_no_ids)
{
    const char *path = tabbed_file(
        "a", TABLE "T10 S1 TP53 9 1 lung\nT10 S2 TP53 5 5 lung\nT10 S1 TP53 6 4 lung\n"
                   "T10 S2 TP53 10 0 lung\nT10 S1 TP53 6 4 lung\nT2 S1 NA NA NA skin\n");
    assert_cohort("group-by=site", PATHS(path), "T2/skin:; T10/lung: TP53 TP53");
    ASSERT_SITES("", PATHS(path), "mutation_id sample_id alt_counts",
                 "TP53 S1 4; TP53 S2 5; TP53#2 S1 1; TP53#2 S2 0");
    ASSERT_FAILS(try_study(STUDY_COHORT, "", PATHS(FIXTURE("counts.tsv"))), CLONAL_ERROR_INPUT,
                 "tumour_id");
    ASSERT_FAILS(try_study(STUDY_COHORT, "",
                           PATHS(tabbed_file("b", "tumour_id ref_counts alt_counts\nT 1 1\n"))),
                 CLONAL_ERROR_INPUT, "no_gene");
}
END_TEST

START_TEST(revolvers_drivers_become_counts)
{
    assert_cohort("", PATHS(FIXTURE("revolver.tsv")), "P1: EGFR@0 NF1@1 TP53@0; P2:");
    ASSERT_SITES("nominal-depth=200", PATHS(FIXTURE("revolver.tsv")),
                 "sample_id ref_counts alt_counts tumour_content",
                 "R1 100 100 1; R2 104 96 1; R1 150 50 1; R2 200 0 1; R1 100 100 1; R2 104 96 1; "
                 "R1 150 50 1; R2 200 0 1; R1 100 100 1");
    const char *twins = tabbed_file("a", "patientID variantID cluster is.driver CCF\n"
                                         "P TTN 1 FALSE R1:1\nP TTN 1 FALSE R1:1\n");
    ASSERT_SITES("", PATHS(twins), "mutation_id", "TTN/1/R1:1; TTN/1/R1:1#2");
    struct study study;
    ASSERT_OK(study_of(&study, STUDY_COHORT, "", PATHS(FIXTURE("revolver.tsv"))));
    ck_assert_ptr_nonnull(strstr(note_of(&study, "nominal_depth"), "100"));
    ck_assert_str_eq(note_of(&study, "rows_set_aside_not_a_driver"), "2");
    study_release(&study);
}
END_TEST

static const char *result_folder(const char *folder)
{
    char name[64];
    ASSERT_OK(clonal_folder_prepare(scratch_path(folder)));
    text_format(name, sizeof name, "%s/mutations.tsv", folder);
    scratch_file(name, file_contents(FIXTURE("mutations.tsv")));
    return scratch_path(folder);
}

START_TEST(fits_feed_a_cohort_with_their_clones)
{
    char settings[600];
    text_format(settings, sizeof settings, "gene-file=%s",
                scratch_file("drivers", "gene,role\r\nTP53,+8q\r\n\"PTEN\"\r\n"));
    const char *first = result_folder("P1"), *second = result_folder("P2/");
    assert_cohort("", PATHS(first), "P1: TP53@0 +8q@0 PTEN@1");
    assert_cohort(settings, PATHS(second, scratch_path("P1/mutations.tsv")),
                  "P1: TP53@0 PTEN@1; P2: TP53@0 PTEN@1");
    ASSERT_SITES("", PATHS(first), "alt_counts", "50; 50; 20; 20");
    ASSERT_FAILS(try_study(STUDY_COHORT, "", PATHS(first, result_folder("again/P1"))),
                 CLONAL_ERROR_INPUT, "would both be tumour 'P1'");
    assert_cohort("genes=PTEN", PATHS(tabbed_file("sheet", "tumour_id file\nA P1\nB again/P1\n")),
                  "A: PTEN@0; B: PTEN@0");
}
END_TEST

SUITE("cohort input", a_maf_with_clinical_tables, the_summary_accounts_for_every_row,
      a_table_with_no_ids, revolvers_drivers_become_counts, fits_feed_a_cohort_with_their_clones)
