#include "base/rng.h"
#include "numeric/sparse.h"
#include "support/support.h"

enum { ROWS = 2500, COLUMNS = 7 };

START_TEST(products_equal_the_sums_of_entries)
{
    struct sparse matrix = {0}, transposed = {0};
    struct rng rng = rng_seeded(1, 0);
    const double x[COLUMNS] = {1, 2, 4, 8, 16, 32, 64};
    double wanted[ROWS] = {0}, found[ROWS], y[ROWS], wanted_back[COLUMNS] = {0}, back[COLUMNS];
    for (size_t row = 0; row < ROWS; row++) {
        y[row] = (double)row;
        for (size_t entries = rng_below(&rng, 4); entries > 0; entries--) {
            const size_t column = rng_below(&rng, COLUMNS - 1); /* The last stays empty. */
            ASSERT_OK(sparse_add(&matrix, (int32_t)column));
            wanted[row] += x[column];
            wanted_back[column] += y[row];
        }
        ASSERT_OK(sparse_end_row(&matrix));
    }
    ASSERT_OK(sparse_multiply(&matrix, 2, x, found));
    ASSERT_OK(sparse_transpose(&matrix, COLUMNS, &transposed));
    ASSERT_OK(sparse_multiply(&transposed, 1, y, back));
    ck_assert_mem_eq(found, wanted, sizeof found);
    ck_assert_mem_eq(back, wanted_back, sizeof back);
    sparse_release(&matrix);
    sparse_release(&transposed);
}
END_TEST

SUITE("numeric/sparse", products_equal_the_sums_of_entries)
