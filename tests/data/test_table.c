#include "data/results.h"
#include "support/support.h"

#include <math.h>

START_TEST(a_hosts_columns_come_back_and_are_written_as_text)
{
    clonal_table *table;
    ASSERT_OK(clonal_table_init(&table, 3));
    ASSERT_OK(clonal_table_add_texts(table, "name", (const char *[]){"=a", NULL, "b\tc"}));
    ASSERT_OK(clonal_table_add_integers(table, "count", (const int64_t[]){1, -2, INT64_MIN}));
    ASSERT_OK(clonal_table_add_reals(table, "share", (const double[]){NAN, 0.5, 1e-9}));
    ASSERT_OK(clonal_table_add_codes(table, "kind", (const int32_t[]){2, 0, -1}, "x\0y\0x", 6));
    ck_assert_str_eq(clonal_table_text(table, "name", 0), "=a");
    ck_assert_int_eq(clonal_table_integers(table, "count")[1], -2);
    ck_assert_int_eq(clonal_table_column_type(table, "share"), CLONAL_TYPE_REAL);
    size_t size;
    ck_assert_mem_eq(clonal_table_levels(table, "kind", &size), "x\0y", 4);
    ck_assert_uint_eq(size, 4);
    ck_assert_str_eq(table_contents(table), "name\tcount\tshare\tkind\n"
                                            "%3Da\t1\tNA\tx\n"
                                            "\t-2\t0.5\tx\n"
                                            "b%09c\t\t1e-9\t\n");
    clonal_table_finalize(table);
}
END_TEST

START_TEST(a_bad_column_leaves_the_table_as_it_was)
{
    clonal_table *table;
    ASSERT_OK(clonal_table_init(&table, 1));
    ASSERT_OK(clonal_table_add_reals(table, "x", (const double[]){1}));
    ASSERT_FAILS(clonal_table_add_reals(table, "x", (const double[]){2}), CLONAL_ERROR_ARGUMENT,
                 "already");
    ASSERT_FAILS(clonal_table_add_codes(table, "y", (const int32_t[]){1}, "a", 2),
                 CLONAL_ERROR_ARGUMENT, "code 1");
    ASSERT_FAILS(clonal_table_add_codes(table, "y", (const int32_t[]){0}, "ab", 2),
                 CLONAL_ERROR_ARGUMENT, "NUL");
    ck_assert_ptr_null(clonal_table_integers(table, "x"));
    ck_assert_str_eq(table_contents(table), "x\n1\n");
    clonal_table_finalize(table);
}
END_TEST

static clonal_status hand_over(void *source, size_t index, const char **name, clonal_table **table)
{
    (void)index;
    *name = "long";
    *table = source;
    return CLONAL_OK;
}

START_TEST(a_long_table_is_written_alike_on_any_threads)
{
    clonal_table *table = table_begin("row:i name:t", 0);
    struct buffer expected = {0};
    buffer_add_text(&expected, "row\tname\n");
    for (int row = 0; row < 4096 * 17; row++) {
        table_put_integer(table, row);
        table_put_text(table, row % 3 ? "a" : "b");
        buffer_printf(&expected, "%d\t%s\n", row, row % 3 ? "a" : "b");
    }
    ASSERT_OK(table_finish(table, &table));
    ck_assert(strcmp(table_contents(table), expected.bytes) == 0);
    struct results results = results_begin(scratch_path("out"), "tumour", 3);
    results_add_tables(&results, hand_over, table, 0, 1);
    ASSERT_OK(results_publish(&results));
    ck_assert(strcmp(file_contents(scratch_path("out/long.tsv")), expected.bytes) == 0);
    buffer_release(&expected);
}
END_TEST

SUITE("data/table", a_hosts_columns_come_back_and_are_written_as_text,
      a_bad_column_leaves_the_table_as_it_was, a_long_table_is_written_alike_on_any_threads)
