#include "base/memory.h"
#include "base/rng.h"
#include "numeric/elementary.h"
#include "support/support.h"

static void assert_close(double got, double wanted, double epsilon, double least)
{
    if (!(got == wanted || (isnan(got) && isnan(wanted)) ||
          fabs(got - wanted) <= 2 * epsilon * fabs(wanted) + least))
        ck_abort_msg("%a is not %a", got, wanted);
}

static void check(double x)
{
    assert_close(elementary_exp(x), exp(x), DBL_EPSILON, DBL_TRUE_MIN);
    assert_close(elementary_log(x), log(x), DBL_EPSILON, 0);
    assert_close(elementary_expf((float)x), expf((float)x), FLT_EPSILON, FLT_TRUE_MIN);
    assert_close(elementary_logf((float)x), logf((float)x), FLT_EPSILON, 0);
}

START_TEST(exp_and_log_agree_with_libm_over_their_whole_range)
{
    const double edges[] = {
        0,       -0.0,         1,      -1,     INFINITY, -INFINITY, NAN,   DBL_MIN, DBL_TRUE_MIN,
        FLT_MAX, FLT_TRUE_MIN, 709.78, 709.79, -745.2,   88.72,     88.73, -104};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        check(edges[i]);
    struct rng rng = rng_seeded(1, 0);
    for (int i = 0; i < 50000; i++) {
        const double even = 2 * rng_uniform(&rng) - 1;
        check(760 * even);
        check(1 + even * even * even);
        check(exp(745 * even));
    }
}
END_TEST

SUITE("numeric/elementary", exp_and_log_agree_with_libm_over_their_whole_range)
