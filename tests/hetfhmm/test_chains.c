#include "hetfhmm/chains/chains.h"
#include "hetfhmm/chains/multistart.h"
#include "hetfhmm/drawn.h"
#include "support/support.h"

#include <string.h>

static const double TWO_CLONES[] = {0.2, 0.52, 0.28, 0.45, 0.15, 0.4};
static const double THREE_CLONES[] = {0.2, 0.48, 0.21, 0.11};

/* About 20 changes a chain. */
static struct recipe linked(size_t clones, const double *phi)
{
    return (struct recipe){.sites = 3000,
                           .samples = 1,
                           .clones = clones,
                           .phi = phi,
                           .kind = SITE_PHASED,
                           .gap = 26000,
                           .depth = 200,
                           .sigma = 0.15,
                           .offset = -0.8};
}

/* A few segments made by hand, so loose that thousands of paths matter. */
enum { FEW = 3 };
struct toy {
    struct drawn drawn;
    struct segment_extent segment[FEW];
    struct observation points[FEW];
    struct link links[FEW];
    struct chain_data data;
    struct chain_fit fit;
    struct pass_workspaces workspaces;
};

static void toy_init(struct toy *toy, size_t count, size_t clones)
{
    *toy =
        (struct toy){.points = {{1.2, 9, 0.3, 14, 2.3}, {1.7, 6, -0.1, 20, 3.2}, {1, 8, 0.4, 9, 2}},
                     .links = {{0, false}, {4e5, true}, {1e6, false}}};
    drawn_init(&toy->drawn, "", (struct recipe){.samples = 1});
    toy->data = (struct chain_data){.problem = &toy->drawn.problem,
                                    .segmentation = {.segment = toy->segment},
                                    .count = count,
                                    .samples = 1,
                                    .points = toy->points,
                                    .links = toy->links};
    toy->fit = chain_fit_take(&toy->drawn.pool, &toy->data, clones);
    *toy->fit.shares = (struct chain_shares){.weight = {0.2, 0.4, 0.25, 0.1, 0.05}};
}

static void toy_release(struct toy *toy)
{
    workspaces_release(&toy->workspaces);
    pool_release(&toy->drawn.pool);
}

static double plain_emission(const struct toy *toy, size_t segment, const int *genotype)
{
    const double *weight = toy->fit.shares->weight;
    const struct observation *point = &toy->points[segment];
    double a = weight[0], b = weight[0];
    for (size_t k = 1; k <= toy->fit.clones; k++) {
        a += weight[k] * genotype_a(genotype[k - 1]);
        b += weight[k] * genotype_b(genotype[k - 1]);
    }
    const double axis = sqrt(a / (a + b)) - sqrt(b / (a + b)),
                 along = log2(a + b) - point->log_ratio;
    const double across =
        toy->links[segment].mirrored ? fabs(axis) - fabs(point->axis) : axis - point->axis;
    return exp(-(point->axis_information * across * across +
                 point->log_ratio_information * along * along) /
               2);
}

static double plain_transition(const struct toy *toy, size_t segment, int from, int to)
{
    const double rho = 1 - (1 - exp(-toy->links[segment].span / 2e6)) / 2;
    return segment == 0 ? 1.0 / 21 : from == to ? rho : (1 - rho) / 20;
}

/* Sums over every path of the group's chains, and tallies their genotypes, laid out as the paths.
 */
struct census {
    double total, posterior[4 * FEW][GENOTYPE_COUNT];
};

static void enumerate(const struct toy *toy, struct chain_group group, struct census *census)
{
    const size_t count = toy->data.count, clones = toy->fit.clones;
    int genotype[FEW][4] = {0};
    for (size_t i = 0; i < count * clones; i++)
        genotype[i % count][i / count] = toy->fit.paths[i];
    for (size_t code = 0; code < (size_t)pow(21, (double)(count * group.count)); code++) {
        double joint = 1;
        for (size_t i = 0, rest = code; i < count * group.count; i++, rest /= 21)
            genotype[i % count][group.clone[i / count] - 1] = (int)(rest % 21);
        for (size_t t = 0; t < count; t++) {
            joint *= plain_emission(toy, t, genotype[t]);
            for (size_t k = 0; k < clones; k++)
                joint *= plain_transition(toy, t, genotype[t ? t - 1 : 0][k], genotype[t][k]);
        }
        census->total += joint;
        for (size_t i = 0; i < count * clones; i++)
            census->posterior[i][genotype[i % count][i / count]] += joint;
    }
}

static void check_pass(size_t count, size_t clones, struct chain_group group)
{
    struct toy toy;
    struct census census = {0};
    float probability[4 * FEW];
    toy_init(&toy, count, clones);
    for (size_t i = 0; i < count * clones; i++)
        toy.fit.paths[i] = (uint8_t)(5 + i / 3);
    enumerate(&toy, group, &census);
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        const struct chain_pass pass = {
            .group = group, .goal = PASS_DECODE, .probability = probability};
        toy.drawn.settings.isa = isa;
        ASSERT_OK(pass_run(&toy.data, &toy.workspaces, &pass, &toy.fit, 1));
        ck_assert_double_eq_tol(toy.fit.log_likelihood, log(census.total), 1e-4);
        for (size_t i = 0; i < count * group.count; i++) {
            const size_t at = (group.clone[i / count] - 1) * count + i % count;
            ck_assert_double_eq_tol(probability[at],
                                    census.posterior[at][toy.fit.paths[at]] / census.total, 1e-4);
        }
    }
    toy_release(&toy);
}

START_TEST(forward_backward_matches_enumeration_on_every_vector_path)
{
    check_pass(3, 1, group_from(1, 1));
    check_pass(2, 2, group_from(1, 2));
    check_pass(1, 3, group_from(1, 3));
    check_pass(2, 4, (struct chain_group){2, {2, 4}});
}
END_TEST

START_TEST(three_chains_advance_by_the_product_of_their_transitions)
{
    static float from[LATTICE_MAX_SIZE], to[LATTICE_MAX_SIZE];
    const struct transition transition = {.stay = 0.79, .move = 0.01};
    struct rng rng = rng_seeded(1, 0);
    for (size_t i = 0; i < LATTICE_MAX_SIZE; i++)
        from[i] = lattice_genotype(i, 0) < GENOTYPE_COUNT ? (float)pow(rng_uniform(&rng), 30) : 0;
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        lattice_advance(isa, 3, transition, from, to);
        for (size_t j = 0; j < LATTICE_MAX_SIZE; j += 97) {
            double sum = 0;
            for (size_t i = 0; i < LATTICE_MAX_SIZE; i++) {
                double product = from[i];
                for (size_t chain = 0; chain < 3; chain++)
                    product *=
                        lattice_genotype(i, chain) == lattice_genotype(j, chain) ? 0.8 : 0.01;
                sum += product;
            }
            ck_assert_double_eq_tol(to[j], lattice_genotype(j, 0) < GENOTYPE_COUNT ? sum : 0, 1e-5);
        }
    }
}
END_TEST

/* Draws must agree with the posterior that decoding gives, which enumeration has checked. */
START_TEST(draws_of_three_chains_follow_the_posterior)
{
    enum { DRAWS = 3000, SIZE = 3 * FEW };
    struct toy toy;
    float probability[SIZE];
    uint8_t likeliest[SIZE];
    double seen[SIZE] = {0};
    toy_init(&toy, FEW, 3);
    for (size_t t = 0; t < FEW; t++) {
        toy.points[t].axis_information *= 300;
        toy.points[t].log_ratio_information *= 300;
    }
    struct chain_pass pass = {
        .group = group_from(1, 3), .goal = PASS_DECODE, .probability = probability};
    ASSERT_OK(pass_run(&toy.data, &toy.workspaces, &pass, &toy.fit, 1));
    memcpy(likeliest, toy.fit.paths, SIZE);
    for (pass.goal = PASS_DRAW; pass.stream < DRAWS; pass.stream++) {
        pass_run(&toy.data, &toy.workspaces, &pass, &toy.fit, 1);
        for (size_t i = 0; i < SIZE; i++)
            seen[i] += (toy.fit.paths[i] == likeliest[i]) / (double)DRAWS;
    }
    for (size_t i = 0; i < SIZE; i++)
        ck_assert_double_eq_tol(seen[i], probability[i], 0.03);
    toy_release(&toy);
}
END_TEST

START_TEST(the_weights_gradient_matches_finite_differences)
{
    struct toy toy;
    struct derivatives derivatives;
    toy_init(&toy, FEW, 2);
    memcpy(toy.fit.paths, (uint8_t[]){3, 11, 7, 20, 6, 1}, 6);
    double *weight = toy.fit.shares->weight;
    weights_loss(&toy.data, &toy.fit, 0, &derivatives);
    weights_prior(&toy.data, &toy.fit, 0, &derivatives);
    for (size_t k = 0; k < 3; k++) {
        double rise = 0;
        for (int side = -1; side <= 1; side += 2) {
            weight[k] += side * 1e-6;
            rise += side * (weights_loss(&toy.data, &toy.fit, 0, NULL) +
                            weights_prior(&toy.data, &toy.fit, 0, NULL));
            weight[k] -= side * 1e-6;
        }
        ck_assert_double_eq_tol(derivatives.gradient[k], rise / 2e-6, 1e-4);
    }
    toy_release(&toy);
}
END_TEST

START_TEST(the_gradient_on_unlinked_sites_matches_finite_differences)
{
    struct recipe recipe = linked(2, TWO_CLONES);
    recipe.unlinked = true;
    struct drawn drawn;
    struct multistart search = {0};
    struct derivatives derivatives;
    drawn_init(&drawn, "clones=2", recipe);
    ASSERT_OK(multistart_init(&search, &drawn.problem));
    while (search.data.count == 0)
        ck_assert_int_ge(multistart_measure(&search), CLONAL_OK);
    struct chain_fit *fit = &search.best[2];
    ASSERT_OK(unlinked_evaluate(&search.data, &search.bins, fit, &derivatives));
    for (size_t k = 0; k < 4; k++) {
        double *value = k < 3 ? &fit->shares->weight[k] : &fit->shares->noise, fall = 0;
        for (int side = -1; side <= 1; side += 2) {
            *value += side * 1e-3;
            ASSERT_OK(multistart_evaluate(&search, fit));
            fall -= side * fit->log_likelihood * search.bins.coverage;
            *value -= side * 1e-3;
        }
        ck_assert_double_eq_tol(derivatives.gradient[k], fall / 2e-3,
                                3 + 0.01 * fabs(derivatives.gradient[k]));
    }
    multistart_release(&search);
    pool_release(&drawn.pool);
}
END_TEST

/* The share of sites and clones with the right copies, but for which haplotype is which. */
static double accuracy(const struct drawn *drawn, const struct solution *solution)
{
    double right = 0;
    for (size_t i = 0; i < solution->segment_count; i++) {
        const struct segment_call *call = &solution->segments[i];
        for (size_t t = call->first; t <= call->last; t++) {
            const int truth = drawn->genotypes[t * solution->clones + call->clone - 1];
            right += truth == genotype_of(call->copies_a, call->copies_b) ||
                     truth == genotype_of(call->copies_b, call->copies_a);
        }
    }
    return right / (double)(solution->clones * drawn->tumour.germline.count);
}

static bool suit(const struct drawn *drawn)
{
    bool suits;
    ASSERT_OK(chains_suit(&drawn->problem, &suits));
    return suits;
}

/* The recipe must list its clones from the largest over all samples to the smallest. */
static void check_recovery(const char *settings, struct recipe recipe, double tolerance,
                           double least_accuracy)
{
    struct drawn drawn;
    struct solution solution = {0};
    void *state;
    drawn_init(&drawn, settings, recipe);
    ck_assert(recipe.kind != SITE_PHASED || suit(&drawn));
    ASSERT_OK(chains_method.init(&state, &drawn.problem));
    finish_schedule(&chains_method, state);
    ASSERT_OK(chains_method.solve(state, &solution));
    ck_assert(solution.rivals[0].independent);
    ck_assert_uint_eq(solution.clones, recipe.clones);
    for (size_t i = 0; i < recipe.samples * (recipe.clones + 1); i++) {
        ck_assert_double_eq_tol(solution.phi[i], recipe.phi[i], tolerance);
        ck_assert_double_lt(solution.phi_std[i], tolerance);
    }
    if (!isnan(recipe.sigma))
        ck_assert_double_eq_tol(solution.log_ratio_offset[0],
                                recipe.offset + genotype_paper_offset(recipe.phi[0], 3), 0.05);
    ck_assert_double_ge(accuracy(&drawn, &solution), least_accuracy);
    chains_method.finalize(state);
    pool_release(&solution.pool);
    pool_release(&drawn.pool);
}

START_TEST(the_default_recovers_the_papers_simulation)
{
    check_recovery("", linked(2, TWO_CLONES), 0.01, 0.95);
    check_recovery("max-clones=3", linked(3, THREE_CLONES), 0.01, 0.85);
}
END_TEST

START_TEST(unphased_sites_in_two_samples_are_recovered)
{
    struct recipe recipe = linked(2, (const double[]){0.2, 0.52, 0.28, 0.45, 0.2, 0.35});
    recipe.kind = SITE_GERMLINE;
    recipe.samples = 2;
    check_recovery("max-clones=2 chains=independent", recipe, 0.015, 0.9);
}
END_TEST

START_TEST(sites_with_no_dependency_still_give_the_prevalences)
{
    struct recipe recipe = linked(2, TWO_CLONES);
    recipe.unlinked = true;
    check_recovery("max-clones=2", recipe, 0.03, 0.1);
}
END_TEST

/* Gives each run of 100 sites these copies, in a tumour without normal cells. */
static void paint(struct drawn *drawn, int (*copies)(size_t run, size_t haplotype))
{
    for (size_t t = 0; t < drawn->tumour.germline.count; t++) {
        const int a = copies(t / 100, 0), total = a + copies(t / 100, 1), ref = 200 * a / total;
        drawn->tumour.germline.reading[t] = (struct reading){
            ref, 200 - ref, (float)(log2(total) + 0.1 * (double)(t % 3)), .normal_cn = 2};
    }
}

static int one_haplotype_at_a_time(size_t run, size_t haplotype)
{
    return 1 + (int)((run + haplotype) / 2 * (1 + haplotype) % (3 + 2 * haplotype));
}

static int mostly_diploid(size_t run, size_t haplotype)
{
    return run % 6 != 1 ? 1 : haplotype ? 3 : 1;
}

START_TEST(the_model_choice_tells_chains_from_gains_and_losses)
{
    struct drawn drawn;
    drawn_init(&drawn, "", linked(2, TWO_CLONES));
    ck_assert(suit(&drawn));
    paint(&drawn, one_haplotype_at_a_time);
    ck_assert(!suit(&drawn));
    paint(&drawn, mostly_diploid);
    ck_assert(!suit(&drawn));
    pool_release(&drawn.pool);
}
END_TEST

START_TEST(the_halves_return_to_the_fit_and_a_given_purity_holds)
{
    struct drawn drawn;
    void *state;
    drawn_init(&drawn, "clones=2", linked(2, TWO_CLONES));
    drawn.tumour.purity[0] = 0.8;
    ASSERT_OK(chains_method.init(&state, &drawn.problem));
    finish_schedule(&chains_method, state);
    const double best = chains_method.glance(state).log_likelihood;
    ck_assert_double_eq_tol(chains_method.glance(state).fit.phi[0], 0.2, 1e-9);
    ASSERT_OK(chains_method.set_prevalences(state, 0, (double[]){0.2, 0.5, 0.3}));
    ck_assert_double_eq_tol(chains_method.glance(state).fit.phi[1], 0.5, 1e-9);
    ck_assert_double_lt(chains_method.glance(state).log_likelihood, best - 20);
    for (int round = 0; round < 20; round++) {
        ASSERT_OK(chains_method.gibbs_sweep(state));
        ASSERT_OK(chains_method.eg_update(state));
    }
    ck_assert_double_gt(chains_method.glance(state).log_likelihood, best - 5);
    chains_method.finalize(state);
    pool_release(&drawn.pool);
}
END_TEST

START_TEST(resuming_and_threads_change_nothing)
{
    for (int unlinked = 0; unlinked < 2; unlinked++) {
        struct recipe recipe = linked(2, TWO_CLONES);
        struct drawn drawn;
        recipe.sites = 400;
        recipe.unlinked = unlinked;
        drawn_init(&drawn, unlinked ? "max-clones=2" : "clones=4", recipe);
        const uint64_t straight = results_of_run(&chains_method, &drawn.problem, 0);
        drawn.settings.threads = 3;
        ck_assert_uint_eq(results_of_run(&chains_method, &drawn.problem, 3), straight);
        pool_release(&drawn.pool);
    }
}
END_TEST

START_TEST(odd_data_and_empty_clones_give_finite_results)
{
    const int64_t depths[] = {0, 1, 10000000};
    for (size_t i = 0; i < 4 * COUNT_OF(depths); i++) {
        struct recipe recipe = linked(2, TWO_CLONES);
        recipe.sites = i % 2 ? 1 : 300;
        recipe.sigma = i / 2 % 2 ? 0 : NAN;
        recipe.depth = depths[i / 4];
        recipe.samples = 2;
        struct drawn drawn;
        void *state;
        drawn_init(&drawn, "clones=2", recipe);
        ASSERT_OK(chains_method.init(&state, &drawn.problem));
        finish_schedule(&chains_method, state);
        checked_results(&chains_method, state, &drawn.problem);
        ASSERT_OK(chains_method.set_prevalences(state, 0, (double[]){1, 0, 0}));
        ASSERT_OK(chains_method.set_prevalences(state, 1, (double[]){0, 1, 0}));
        ASSERT_OK(chains_method.gibbs_sweep(state));
        ASSERT_OK(chains_method.eg_update(state));
        checked_results(&chains_method, state, &drawn.problem);
        chains_method.finalize(state);
        pool_release(&drawn.pool);
    }
}
END_TEST

START_TEST(too_many_clones_are_refused)
{
    struct drawn drawn;
    void *state;
    drawn_init(&drawn, "clones=33", linked(2, TWO_CLONES));
    ASSERT_FAILS(chains_method.init(&state, &drawn.problem), CLONAL_ERROR_LIMIT, "at most 32");
    chains_method.finalize(state);
    pool_release(&drawn.pool);
}
END_TEST

SUITE("chains", forward_backward_matches_enumeration_on_every_vector_path,
      three_chains_advance_by_the_product_of_their_transitions,
      draws_of_three_chains_follow_the_posterior, the_weights_gradient_matches_finite_differences,
      the_gradient_on_unlinked_sites_matches_finite_differences,
      the_default_recovers_the_papers_simulation, unphased_sites_in_two_samples_are_recovered,
      sites_with_no_dependency_still_give_the_prevalences,
      the_model_choice_tells_chains_from_gains_and_losses,
      the_halves_return_to_the_fit_and_a_given_purity_holds, resuming_and_threads_change_nothing,
      odd_data_and_empty_clones_give_finite_results, too_many_clones_are_refused)
