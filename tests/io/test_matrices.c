/* The original Hintra program's three files. */
#include "io/inputs.h"

static clonal_status read_matrices(clonal_dataset *dataset, const char *ref, const char *alt,
                                   const char *tumours)
{
    scratch_file("study.Rcounts", ref);
    scratch_file("study.Vcounts", alt);
    scratch_file("study.Tids", tumours);
    return clonal_dataset_read_matrices(dataset, scratch_path("study"), 3, 2);
}

START_TEST(samples_join_their_tumours)
{
    clonal_dataset *dataset = dataset_of("", PATHS(NULL));
    ASSERT_OK(read_matrices(dataset, "70\t80\r\n60  100 \r\n0 100\r\n\r\n", "30\t20\n40\t0\n0\t0",
                            "1\n1\n2\n"));
    expect_columns(dataset, "sites", "tumour_id sample_id gene ref_counts alt_counts",
                   "1 1 1 70 30; 1 2 1 60 40; 1 1 2 80 20; 1 2 2 100 0; 2 3 1 0 0", __FILE__,
                   __LINE__);
    clonal_dataset_finalize(dataset);
}
END_TEST

START_TEST(mistakes_are_placed)
{
    clonal_dataset *dataset = dataset_of("", PATHS(NULL));
    const char *good = "1 2\n3 4\n5 6\n", *tumours = "1\n2\n3\n";
    const clonal_status bad = CLONAL_ERROR_INPUT;
    ASSERT_FAILS(read_matrices(dataset, good, "1 2\n3 -4\n5 6\n", tumours), bad, "column 2: '-4'");
    ASSERT_FAILS(read_matrices(dataset, "1 2\n3\n5 6\n", good, tumours), bad, "Rcounts, line 2");
    ASSERT_FAILS(read_matrices(dataset, "1 2\n3 4\n", good, tumours), bad, "fewer lines");
    ASSERT_FAILS(read_matrices(dataset, good, good, "1\n2\n3\n3\n"), bad, "more lines");
    ASSERT_FAILS(read_matrices(dataset, good, good, "0\n1\n2\n"), bad, "from 1 to 3");
    ASSERT_FAILS(clonal_dataset_read_matrices(dataset, scratch_path("absent"), 3, 2),
                 CLONAL_ERROR_FILE, "absent.Rcounts");
    ASSERT_FAILS(clonal_dataset_read_matrices(dataset, "study", SIZE_MAX, 2), CLONAL_ERROR_LIMIT,
                 "limit");
    ASSERT_OK(read_matrices(dataset, good, good, tumours));
    clonal_dataset_finalize(dataset);
}
END_TEST

SUITE("io/matrices", samples_join_their_tumours, mistakes_are_placed)
