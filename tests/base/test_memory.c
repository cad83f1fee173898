#include "base/memory.h"
#include "base/names.h"
#include "support/support.h"

START_TEST(pool_arrays_are_zeroed_aligned_and_apart)
{
    struct pool pool = {0};
    unsigned char *arrays[200];
    for (size_t i = 0; i < 200; i++) {
        arrays[i] = pool_take(&pool, i, 37);
        ck_assert_uint_eq((uintptr_t)arrays[i] % (i * 37 >= 256 ? 64 : 16), 0);
        ck_assert(i == 0 || (arrays[i][0] == 0 && arrays[i][i * 37 - 1] == 0));
        memset(arrays[i], (int)i, i * 37);
    }
    for (size_t i = 1; i < 200; i++)
        ck_assert(arrays[i][0] == i && arrays[i][i * 37 - 1] == i);
    pool_release(&pool);
}
END_TEST

START_TEST(a_size_that_overflows_fails_and_sticks)
{
    struct pool pool = {0};
    ck_assert_ptr_null(pool_take(&pool, SIZE_MAX / 4, 8));
    ck_assert_ptr_nonnull(pool_take(&pool, 1, 8));
    ASSERT_FAILS(pool_status(&pool), CLONAL_ERROR_MEMORY, "out of memory");
    pool_release(&pool);
}
END_TEST

START_TEST(names_are_numbered_in_order_and_can_be_forgotten)
{
    struct names names = {0};
    for (int32_t round = 0; round < 2; round++)
        for (int32_t key = 0; key < 1000; key++)
            ck_assert_int_eq(names_intern(&names, &key, sizeof key), key);
    names_truncate(&names, 10);
    ck_assert_int_eq(names_find(&names, &(int32_t){9}, 4), 9);
    ck_assert_int_eq(names_find(&names, &(int32_t){10}, 4), -1);
    ck_assert_int_eq(names_intern(&names, "", 0), 10);
    ck_assert_int_eq(names_intern(&names, "TP53", 4), 11);
    ck_assert_str_eq(names_text(&names, 11), "TP53");
    names_release(&names);
}
END_TEST

SUITE("base/memory", pool_arrays_are_zeroed_aligned_and_apart,
      a_size_that_overflows_fails_and_sticks, names_are_numbered_in_order_and_can_be_forgotten)
