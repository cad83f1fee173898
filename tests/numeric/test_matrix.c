#include "base/memory.h"
#include "base/rng.h"
#include "numeric/matrix.h"
#include "support/support.h"

#include <math.h>
#include <sys/resource.h>

static float *random_values(struct pool *pool, struct rng *rng, size_t count)
{
    float *values = POOL_ARRAY(pool, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)rng_below(rng, 9) - 4; /* Whole, so that sums are exact. */
    return values;
}

static void check_product(struct product shape, struct rng *rng)
{
    const size_t m = shape.rows, n = shape.columns, inner = shape.inner;
    struct pool pool = {0};
    const float *a = random_values(&pool, rng, m * inner);
    const float *b = random_values(&pool, rng, inner * n);
    const float *before = random_values(&pool, rng, m * n);
    float *c = pool_copy(&pool, before, m * n, sizeof *c);
    matrix_multiply_floats(shape, a, b, c);
    size_t wrong = 0;
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++) {
            double sum = shape.accumulate ? before[i * n + j] : 0;
            for (size_t k = 0; k < inner; k++)
                sum += a[shape.transpose_a ? k * m + i : i * inner + k] *
                       b[shape.transpose_b ? j * inner + k : k * n + j];
            wrong += c[i * n + j] != sum;
        }
    ck_assert_uint_eq(wrong, 0);
    pool_release(&pool);
}

static void check_products(void)
{
    const size_t sizes[][3] = {{1, 1, 1}, {3, 2, 0}, {130, 70, 90}, {2, 3, 70000}, {9000, 5, 11}};
    struct rng rng = rng_seeded(1, 0);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (int flags = 0; flags < 8; flags++)
            check_product((struct product){.rows = sizes[i][0],
                                           .columns = sizes[i][1],
                                           .inner = sizes[i][2],
                                           .transpose_a = flags & 1,
                                           .transpose_b = flags & 2,
                                           .accumulate = flags & 4},
                          &rng);
}

/* The cap is too high to bind, even under a sanitizer. */
START_TEST(tiled_products_agree_with_the_triple_loop_with_and_without_a_cap)
{
    check_products();
    struct rlimit before;
    ck_assert_int_eq(getrlimit(RLIMIT_AS, &before), 0);
    const rlim_t high = (rlim_t)1 << 60;
    setrlimit(RLIMIT_AS,
              &(struct rlimit){before.rlim_cur < high ? before.rlim_cur : high, before.rlim_max});
    check_products();
    setrlimit(RLIMIT_AS, &before);
}
END_TEST

START_TEST(cholesky_solves_and_refuses)
{
    double a[] = {4, 2, -2, 2, 10, 5, -2, 5, 21}, b[] = {2, 37, 71};
    ck_assert(matrix_cholesky(3, a));
    matrix_cholesky_solve(3, a, b);
    for (int i = 0; i < 3; i++)
        ck_assert_double_eq_tol(b[i], i + 1, 1e-12);
    ck_assert(!matrix_cholesky(2, (double[]){1, 2, 2, 1}));
}
END_TEST

SUITE("numeric/matrix", tiled_products_agree_with_the_triple_loop_with_and_without_a_cap,
      cholesky_solves_and_refuses)
