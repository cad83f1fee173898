#include "base/error.h"
#include "base/parallel.h"
#include "support/support.h"

static clonal_status visit(void *context, size_t index, size_t worker)
{
    ((int *)context)[index] += worker < 4 ? 1 : 100;
    return CLONAL_OK;
}

static clonal_status fail_from_fifty(void *context, size_t index, size_t worker)
{
    (void)context, (void)worker;
    return index < 50 ? CLONAL_OK : error_raise(CLONAL_ERROR_INPUT, "item %zu.", index);
}

static void assert_a_thousand_visits(size_t count, parallel_task *task)
{
    int visits[1000] = {0};
    ASSERT_OK(parallel_for(4, count, task, visits));
    for (size_t i = 0; i < 1000; i++)
        ck_assert_int_eq(visits[i], 1);
}

START_TEST(each_index_runs_once)
{
    assert_a_thousand_visits(1000, visit);
}
END_TEST

START_TEST(the_first_error_reaches_the_caller)
{
    for (size_t threads = 1; threads <= 8; threads++)
        ASSERT_FAILS(parallel_for(threads, 1000, fail_from_fifty, NULL), CLONAL_ERROR_INPUT,
                     "item 50.");
}
END_TEST

/* Loops narrower than the team must still number their workers below their own thread count. */
START_TEST(a_team_serves_many_loops_and_outlives_an_error)
{
    int visits[40] = {0};
    struct team team;
    team_begin(&team);
    ASSERT_FAILS(parallel_for(8, 1000, fail_from_fifty, NULL), CLONAL_ERROR_INPUT, "item 50.");
    for (size_t loop = 0; loop < 3000; loop++)
        ASSERT_OK(parallel_for(2 + loop % 3, 40, visit, visits));
    ck_assert_uint_eq(team.size, 7);
    team_end(&team);
    for (size_t i = 0; i < 40; i++)
        ck_assert_int_eq(visits[i], 3000);
}
END_TEST

static clonal_status visit_row(void *context, size_t row, size_t worker)
{
    (void)worker;
    return parallel_for(4, 50, visit, (int *)context + 50 * row);
}

START_TEST(a_task_may_hold_a_loop)
{
    assert_a_thousand_visits(20, visit_row);
}
END_TEST

SUITE("base/parallel", each_index_runs_once, the_first_error_reaches_the_caller,
      a_team_serves_many_loops_and_outlives_an_error, a_task_may_hold_a_loop)
