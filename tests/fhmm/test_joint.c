#include "hetfhmm/drawn.h"
#include "segments/karyotyped.h"
#include "support/support.h"

#include <string.h>

enum { CLONES = 3, SAMPLES = 2, NODES = CLONES + 1, PER_STRETCH = 45 };

/* Clones 2 and 3 both descend from clone 1. Only clone 2 has events of its own. */
static const double PHI[] = {0.2, 0.2, 0.45, 0.15, 0.35, 0.15, 0.1, 0.4};
static const struct stretch ALTERED[] = {
    {0, 400, {{1, 1}, {1, 1}, {1, 1}}}, {1, 300, {{1, 0}, {1, 0}, {1, 0}}},
    {2, 300, {{2, 1}, {2, 1}, {2, 1}}}, {3, 300, {{2, 0}, {2, 0}, {2, 0}}},
    {4, 400, {{1, 1}, {1, 1}, {1, 1}}}, {5, 300, {{1, 1}, {1, 0}, {1, 1}}},
    {6, 300, {{1, 1}, {2, 1}, {1, 1}}}, {7, 300, {{1, 1}, {1, 0}, {1, 1}}},
};
static const struct stretch FLAT[] = {{0, 600, {{1, 1}, {1, 1}, {1, 1}}},
                                      {1, 600, {{1, 1}, {1, 1}, {1, 1}}},
                                      {2, 600, {{1, 1}, {1, 1}, {1, 1}}}};

struct run {
    struct karyotyped tumour;
    void *state;
    struct solution solution;
};

/* A variant on haplotype B, which the clones below its origin keep unless they lose that. */
static struct reading draw_reading(const struct stretch *stretch, size_t origin, const double *phi,
                                   struct rng *rng)
{
    double copies = 2 * phi[0], variant = 0;
    for (size_t clone = 1; clone <= CLONES; clone++) {
        const int *own = stretch->copies[clone - 1];
        const bool on_a = stretch->copies[origin - 1][1] == 0;
        copies += phi[clone] * (own[0] + own[1]);
        variant += phi[clone] * ((origin == 1 || origin == clone) && (on_a || own[1] > 0));
    }
    const int32_t alt = (int32_t)rng_binomial(rng, 200, greater(variant / copies, 0.001));
    return (struct reading){200 - alt, alt, NAN, 0.001F, UNKNOWN, UNKNOWN, UNKNOWN, 2};
}

/* Site i of each stretch arises in clone origins[i % 3]. */
static void begin(struct run *run, const struct stretch *stretches, size_t count,
                  const size_t *origins)
{
    *run = (struct run){0};
    karyotyped_init(&run->tumour, "",
                    (struct sketch){stretches, count, CLONES, SAMPLES, PHI, .seed = 3});
    struct pool *pool = &run->tumour.pool;
    struct sites *sites = &run->tumour.tumour.somatic;
    struct rng rng = rng_seeded(4, 0);
    *sites = (struct sites){0, POOL_ARRAY(pool, struct site, count * PER_STRETCH),
                            POOL_ARRAY(pool, struct reading, count * PER_STRETCH * SAMPLES)};
    for (size_t first = 0, t = 0; t < count; first += stretches[t++].sites)
        for (size_t i = 0; i < PER_STRETCH; i++, sites->count++) {
            sites->site[sites->count] = run->tumour.tumour.germline.site[first + 100 + i];
            for (size_t s = 0; s < SAMPLES; s++)
                sites->reading[sites->count * SAMPLES + s] =
                    draw_reading(&stretches[t], origins[i % 3], PHI + s * NODES, &rng);
        }
}

static const struct solution *fit_and_expect_the_truth(struct run *run)
{
    const struct solution *solution = &run->solution;
    ASSERT_OK(somatic_method.init(&run->state, &run->tumour.problem));
    finish_schedule(&somatic_method, run->state);
    ASSERT_OK(somatic_method.solve(run->state, &run->solution));
    ck_assert_uint_eq(solution->clones, CLONES);
    ck_assert_uint_gt(solution->segment_count, 0);
    ck_assert_int_eq(solution->parent[2], 1);
    ck_assert_int_eq(solution->parent[3], 1);
    const size_t second = solution->phi[2] > solution->phi[3] ? 2 : 3;
    for (size_t s = 0; s < SAMPLES; s++) {
        ck_assert_double_eq_tol(solution->phi[s * NODES], PHI[s * NODES], 0.025);
        ck_assert_double_eq_tol(solution->phi[s * NODES + second], PHI[s * NODES + 2], 0.025);
        ck_assert_double_eq_tol(solution->phi[s * NODES + 5 - second], PHI[s * NODES + 3], 0.025);
    }
    return solution;
}

static void end(struct run *run)
{
    if (run->state)
        somatic_method.finalize(run->state);
    pool_release(&run->solution.pool);
    pool_release(&run->tumour.pool);
}

START_TEST(a_clone_with_no_event_is_found_and_a_lost_variant_stays_the_founders)
{
    struct run run;
    begin(&run, ALTERED, COUNT_OF(ALTERED), (size_t[]){1, 2, 3});
    const struct solution *solution = fit_and_expect_the_truth(&run);
    const size_t site = (size_t)5 * PER_STRETCH,
                 loser = solution->phi[2] > solution->phi[3] ? 1 : 2;
    const struct genotype_call *genotype = solution->genotypes + site * CLONES;
    ck_assert_int_eq(solution->mutations[site].cluster, 1);
    ck_assert_int_eq(solution->mutations[site].copy_source, COPIES_FITTED);
    ck_assert(genotype[0].copies_ref == 1 && genotype[0].copies_alt == 1);
    ck_assert(genotype[loser].copies_ref == 1 && genotype[loser].copies_alt == 0);
    end(&run);
}
END_TEST

START_TEST(a_clone_with_no_mutation_is_found_from_its_copy_number)
{
    struct run run;
    begin(&run, ALTERED, COUNT_OF(ALTERED), (size_t[]){1, 1, 3});
    fit_and_expect_the_truth(&run);
    end(&run);
}
END_TEST

START_TEST(a_flat_genome_takes_its_purity_from_the_founder)
{
    struct run run;
    begin(&run, FLAT, COUNT_OF(FLAT), (size_t[]){1, 2, 3});
    fit_and_expect_the_truth(&run);
    end(&run);
}
END_TEST

START_TEST(resuming_at_every_step_changes_nothing)
{
    struct run run;
    begin(&run, ALTERED, COUNT_OF(ALTERED), (size_t[]){1, 2, 3});
    ck_assert_uint_eq(results_of_run(&somatic_method, &run.tumour.problem, 1),
                      results_of_run(&somatic_method, &run.tumour.problem, 0));
    end(&run);
}
END_TEST

SUITE("joint", a_clone_with_no_event_is_found_and_a_lost_variant_stays_the_founders,
      a_clone_with_no_mutation_is_found_from_its_copy_number,
      a_flat_genome_takes_its_purity_from_the_founder, resuming_at_every_step_changes_nothing)
