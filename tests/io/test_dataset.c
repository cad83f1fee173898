/* The handle, and a host's own arrays. */
#include "io/inputs.h"

#include <math.h>
#include <string.h>

#define ASSERT_COLUMNS(dataset, table, columns, wanted)                                            \
    expect_columns(dataset, table, columns, wanted, __FILE__, __LINE__)

static clonal_table *hosts_table(double second_alt)
{
    clonal_table *table;
    ASSERT_OK(clonal_table_init(&table, 2));
    ASSERT_OK(clonal_table_add_integers(table, "Chrom", (int64_t[]){2, 1}));
    ASSERT_OK(clonal_table_add_reals(table, "pos", (double[]){123456789, 900}));
    ASSERT_OK(clonal_table_add_texts(table, "mutation_id", (const char *[]){"a", NULL}));
    ASSERT_OK(clonal_table_add_texts(table, "ref_counts", (const char *[]){"60", "7.0"}));
    ASSERT_OK(clonal_table_add_reals(table, "alt_counts", (double[]){40, second_alt}));
    ASSERT_OK(clonal_table_add_integers(table, "total_cn", (int64_t[]){4, INT64_MIN}));
    ASSERT_OK(clonal_table_add_reals(table, "log_ratio", (double[]){0.125, NAN}));
    return table;
}

START_TEST(a_table_reads_as_a_file_does_and_joins_with_files)
{
    clonal_dataset *dataset = dataset_of("purity=0.5", PATHS(FIXTURE("ascat.tsv")));
    clonal_table *table = hosts_table(3);
    ASSERT_OK(clonal_dataset_add_table(dataset, table));
    clonal_table_finalize(table);
    ASSERT_COLUMNS(dataset, "sites",
                   "mutation_id chrom pos ref_counts alt_counts total_cn log_ratio tumour_content",
                   "1:900 1 900 7 3 3 - 0.5; a 2 123456789 60 40 4 0.125 0.5");
    ck_assert_ptr_nonnull(strstr(clonal_dataset_dump(dataset), "table 2: counts, 2 rows read"));
    clonal_dataset_finalize(dataset);
}
END_TEST

static uint64_t fingerprint_of(clonal_dataset *dataset)
{
    struct study study = {0};
    ASSERT_OK(study_build(&study, dataset, STUDY_AS_IS));
    const uint64_t fingerprint = study_fingerprint(&study);
    study_release(&study);
    clonal_dataset_finalize(dataset);
    return fingerprint;
}

START_TEST(the_sites_table_can_be_read_back)
{
    clonal_dataset *first = dataset_of("", PATHS(FIXTURE("counts.tsv"))),
                   *second = dataset_of("", (const char *[]){NULL});
    clonal_table *sites;
    ASSERT_OK(clonal_dataset_table(first, "sites", &sites));
    ASSERT_OK(clonal_dataset_add_table(second, sites));
    ASSERT_OK(clonal_table_write(sites, scratch_path("a")));
    clonal_table_finalize(sites);
    const uint64_t wanted = fingerprint_of(first);
    ck_assert_uint_eq(fingerprint_of(second), wanted);
    ck_assert_uint_eq(fingerprint_of(dataset_of("", PATHS(scratch_path("a")))), wanted);
}
END_TEST

START_TEST(a_failed_read_leaves_the_dataset_as_it_was)
{
    clonal_dataset *dataset = dataset_of("", PATHS(FIXTURE("strelka.vcf")));
    clonal_table *table = hosts_table(-1);
    ASSERT_FAILS(clonal_dataset_add_table(dataset, table), CLONAL_ERROR_INPUT,
                 "table 2, row 2: column 'alt_counts': '-1'");
    clonal_table_finalize(table);
    scratch_file("good", file_contents(FIXTURE("counts.tsv")));
    ASSERT_FAILS(
        clonal_dataset_read(dataset, tabbed_file("a", "tumour_id file\nP good\nQ absent\n")),
        CLONAL_ERROR_FILE, "absent");
    ASSERT_OK(clonal_dataset_read(dataset, FIXTURE("ascat.tsv")));
    ASSERT_COLUMNS(dataset, "rows", "format outcome rows",
                   "VCF read 2; VCF used 2; ASCAT read 2; ASCAT used 2");
    ck_assert_uint_eq(
        fingerprint_of(dataset),
        fingerprint_of(dataset_of("", PATHS(FIXTURE("ascat.tsv"), FIXTURE("strelka.vcf")))));
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    clonal_dataset *dataset;
    clonal_table *table;
    ASSERT_FAILS(clonal_dataset_init(NULL, NULL), CLONAL_ERROR_ARGUMENT, "NULL");
    ASSERT_OK(clonal_dataset_init(&dataset, NULL));
    ASSERT_FAILS(clonal_dataset_read(dataset, NULL), CLONAL_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(clonal_dataset_add_table(dataset, NULL), CLONAL_ERROR_ARGUMENT, "table");
    ASSERT_FAILS(clonal_dataset_table(dataset, "clones", &table), CLONAL_ERROR_ARGUMENT,
                 "sites and rows");
    ck_assert_ptr_null(table);
    ck_assert_ptr_null(clonal_dataset_dump(NULL));
    ASSERT_COLUMNS(dataset, "sites", "pos", "");
    clonal_dataset_finalize(dataset);
    clonal_dataset_finalize(NULL);
}
END_TEST

SUITE("dataset", a_table_reads_as_a_file_does_and_joins_with_files,
      the_sites_table_can_be_read_back, a_failed_read_leaves_the_dataset_as_it_was,
      bad_arguments_are_refused)
