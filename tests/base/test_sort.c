#include "base/memory.h"
#include "base/rng.h"
#include "base/sort.h"
#include "support/support.h"

START_TEST(keys_come_out_in_order_and_ties_keep_theirs)
{
    struct rng rng = rng_seeded(1, 0);
    struct keyed items[300];
    for (uint32_t count = 0; count <= COUNT_OF(items); count++) {
        for (uint32_t i = 0; i < count; i++)
            items[i] = (struct keyed){rng_below(&rng, 9) << 60, (uint32_t)rng_below(&rng, 3), i};
        ASSERT_OK(sort_keyed(items, count));
        bool ordered = true;
        uint32_t sum = count ? items[0].index : 0;
        for (const struct keyed *b = items + 1; b < items + count; sum += b++->index) {
            const struct keyed *a = b - 1;
            ordered &= a->key != b->key         ? a->key < b->key
                       : a->subkey != b->subkey ? a->subkey < b->subkey
                                                : a->index < b->index;
        }
        ck_assert(ordered && sum == count * (count - 1) / 2);
    }
}
END_TEST

#define LONG "a very long start that several of these names have in common, "

START_TEST(texts_come_out_as_people_order_them)
{
    static const char *const texts[] = {"",
                                        "2",
                                        "10",
                                        (LONG "a"),
                                        (LONG "b"),
                                        "chr2:99",
                                        "chr2:100",
                                        "chr10:123456789:A",
                                        "chr10:123456789:C",
                                        "chrX",
                                        "m",
                                        "m1",
                                        "m01",
                                        "m10"};
    enum { COUNT = COUNT_OF(texts), STRIDE = 5 };
    struct keyed items[COUNT];
    for (uint32_t i = 0; i < COUNT; i++)
        items[i].index = i * STRIDE % COUNT;
    ASSERT_OK(sort_texts(items, COUNT, texts));
    for (uint32_t i = 0; i < COUNT; i++)
        ck_assert_str_eq(texts[items[i].index], texts[i]);
}
END_TEST

SUITE("sort", keys_come_out_in_order_and_ties_keep_theirs, texts_come_out_as_people_order_them)
