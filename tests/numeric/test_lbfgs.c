#include "numeric/lbfgs.h"
#include "support/support.h"

/* Rosenbrock's valley, whose floor is at (1, 1). */
static clonal_status valley(void *context, const double *x, double *loss, double *gradient)
{
    const double rise = x[1] - x[0] * x[0];
    *(double *)context = *loss = (1 - x[0]) * (1 - x[0]) + 100 * rise * rise;
    gradient[0] = -2 * (1 - x[0]) - 400 * x[0] * rise;
    gradient[1] = 200 * rise;
    return CLONAL_OK;
}

static void descend(size_t evaluations_per_run, double *x)
{
    struct lbfgs search;
    ASSERT_OK(lbfgs_init(&search, isa_detect(), 2));
    search.curvature[0] = search.curvature[1] = 1;
    for (double loss, before = INFINITY; !search.converged; before = loss) {
        ASSERT_OK(lbfgs_run(&search, valley, &loss, evaluations_per_run, 1e-14, x));
        ck_assert_double_le(loss, before);
    }
    lbfgs_release(&search);
}

START_TEST(short_runs_reach_the_floor_as_one_long_run_does)
{
    double whole[] = {-1.2, 1}, pieces[] = {-1.2, 1};
    descend(10000, whole);
    descend(2, pieces);
    ck_assert_double_eq_tol(whole[0], 1, 1e-5);
    ck_assert_double_eq_tol(whole[1], 1, 1e-5);
    ck_assert(pieces[0] == whole[0] && pieces[1] == whole[1]);
}
END_TEST

SUITE("numeric/lbfgs", short_runs_reach_the_floor_as_one_long_run_does)
