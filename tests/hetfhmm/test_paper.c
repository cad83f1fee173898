#include "hetfhmm/drawn.h"
#include "hetfhmm/paper/runs.h"
#include "support/support.h"

#include <string.h>

static const double TWO_SAMPLES[] = {0.2, 0.3, 0.5, 0.4, 0.45, 0.15};

static struct recipe mixed_sites(size_t sites, int64_t depth)
{
    return (struct recipe){.sites = sites,
                           .samples = 2,
                           .clones = 2,
                           .phi = TWO_SAMPLES,
                           .kind = SITE_PHASED,
                           .somatic_every = 3,
                           .gap = 400000,
                           .depth = depth,
                           .sigma = 0.4};
}

/* A fit that starts at the truth. */
struct bench {
    struct drawn drawn;
    struct sequence sequence;
    struct paper_fit fit;
    double phi[6], sigma[2], rate[2];
};

static void bench_init(struct bench *bench, struct recipe recipe)
{
    *bench = (struct bench){.sigma = {recipe.sigma, recipe.sigma}};
    drawn_init(&bench->drawn, "", recipe);
    ASSERT_OK(sequence_init(&bench->sequence, &bench->drawn.pool, &bench->drawn.problem));
    memcpy(bench->phi, recipe.phi, recipe.samples * (recipe.clones + 1) * sizeof(double));
    bench->fit = (struct paper_fit){
        .clones = recipe.clones,
        .genotypes = POOL_ARRAY(&bench->drawn.pool, uint8_t, recipe.sites * recipe.clones),
        .phi = bench->phi,
        .sigma = bench->sigma,
        .rate = bench->rate};
    for (size_t t = 0; t < recipe.sites; t++)
        for (size_t k = 0; k < recipe.clones; k++)
            bench->fit.genotypes[k * recipe.sites + t] =
                bench->drawn.genotypes[t * recipe.clones + k];
}

/* Equation 4, straight from the paper. */
static double plain_emission(const struct bench *bench, size_t sample, size_t t)
{
    const struct paper_track *track = &bench->sequence.tracks[sample];
    const double *phi = paper_phi(&bench->fit, sample), sigma = bench->sigma[sample];
    double a = COPY_FLOOR, total = 2 * COPY_FLOOR;
    for (size_t k = 0; k <= bench->fit.clones; k++) {
        a += phi[k] * genotype_a(paper_chain(&bench->sequence, &bench->fit, k)[t]);
        total += phi[k] * genotype_total(paper_chain(&bench->sequence, &bench->fit, k)[t]);
    }
    const double ref = track->ref[t], alt = track->alt[t];
    const double z = (track->log_ratio[t] - log2(total / (2 * phi[0] + 3 * (1 - phi[0])))) / sigma;
    return lgamma(ref + alt + 1) - lgamma(ref + 1) - lgamma(alt + 1) + ref * log(a / total) +
           alt * log(1 - a / total) - z * z / 2 - log(sigma * sqrt(2 * M_PI));
}

/* Equation 1, for the gap of mixed_sites. */
static double plain_joint(const struct bench *bench)
{
    const double rho = 1 - (1 - exp(-0.2)) / 2;
    double sum = 0;
    for (size_t t = 0; t < bench->sequence.count; t++) {
        for (size_t s = 0; s < bench->sequence.samples; s++)
            sum += plain_emission(bench, s, t);
        for (size_t k = 1; k <= bench->fit.clones; k++) {
            const uint8_t *chain = paper_chain(&bench->sequence, &bench->fit, k);
            sum += log(t == 0 ? 1.0 / 21 : chain[t] == chain[t - 1] ? rho : (1 - rho) / 20);
        }
    }
    return sum;
}

START_TEST(genotypes_are_every_pair_up_to_five_copies)
{
    int genotype = 0;
    for (int total = 0; total <= 5; total++) {
        for (int b = 0; b <= total; b++, genotype++) {
            ck_assert_int_eq(genotype_of(total - b, b), genotype);
            ck_assert_int_eq(genotype_a(genotype), total - b);
            ck_assert_int_eq(genotype_b(genotype), b);
        }
    }
    ck_assert_int_eq(genotype, GENOTYPE_COUNT);
    ck_assert_int_eq(genotype_of(2, 0), GENOTYPE_AA);
    ck_assert_int_eq(genotype_of(1, 1), GENOTYPE_AB);
}
END_TEST

START_TEST(likelihood_is_equation_1)
{
    struct bench bench;
    bench_init(&bench, mixed_sites(700, 60));
    ASSERT_OK(prevalence_update(&bench.sequence, &bench.fit, 0));
    ck_assert_double_eq_tol(bench.fit.log_likelihood, plain_joint(&bench), 1e-5);
    pool_release(&bench.drawn.pool);
}
END_TEST

/* Each of four hidden variables' posterior, by enumeration. */
static void exact_posterior(struct bench *bench, double exact[4][GENOTYPE_COUNT])
{
    double total = 0;
    for (int code = 0; code < 21 * 21 * 21 * 21; code++) {
        for (int i = 0, rest = code; i < 4; i++, rest /= 21)
            bench->fit.genotypes[i] = rest % 21;
        const double joint = exp(plain_joint(bench));
        total += joint;
        for (int i = 0; i < 4; i++)
            exact[i][bench->fit.genotypes[i]] += joint;
    }
    for (int i = 0; i < 4; i++)
        for (int g = 0; g < GENOTYPE_COUNT; g++)
            exact[i][g] /= total;
}

START_TEST(gibbs_draws_from_the_exact_posterior)
{
    enum { SWEEPS = 60000 };
    double exact[4][GENOTYPE_COUNT] = {0}, seen[4][GENOTYPE_COUNT] = {0};
    struct bench bench;
    bench_init(&bench, mixed_sites(2, 6));
    exact_posterior(&bench, exact);
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        gibbs_sweep(&bench.sequence, &bench.fit);
        for (int i = 0; i < 4; i++)
            seen[i][bench.fit.genotypes[i]] += 1.0 / SWEEPS;
    }
    for (int i = 0; i < 4; i++)
        for (int g = 0; g < GENOTYPE_COUNT; g++)
            ck_assert_double_eq_tol(seen[i][g], exact[i][g], 0.025);
    pool_release(&bench.drawn.pool);
}
END_TEST

START_TEST(conditionals_are_ratios_of_equation_1_on_every_vector_path)
{
    enum { SITES = 70 };
    double found[SITES], carrying[SITES], exact[SITES];
    struct bench bench;
    bench_init(&bench, mixed_sites(SITES, 20));
    const double here = plain_joint(&bench);
    for (size_t t = 0; t < SITES; t++) {
        const uint8_t kept = bench.fit.genotypes[t];
        double total = 0;
        for (int g = 0; g < GENOTYPE_COUNT; g++) {
            bench.fit.genotypes[t] = g;
            total += exp(plain_joint(&bench) - here);
        }
        bench.fit.genotypes[t] = kept;
        exact[t] = 1 / total;
    }
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        bench.drawn.settings.isa = isa;
        gibbs_confidence(&bench.sequence, &bench.fit, 1, found, carrying);
        for (size_t t = 0; t < SITES; t++) {
            ck_assert_double_eq_tol(found[t], exact[t], 1e-5);
            ck_assert_double_ge(carrying[t], found[t] - 1e-5);
        }
    }
    pool_release(&bench.drawn.pool);
}
END_TEST

START_TEST(gradient_matches_finite_differences_on_every_vector_path)
{
    struct bench bench;
    struct runs runs;
    bench_init(&bench, mixed_sites(900, 60));
    ASSERT_OK(runs_init(&runs, &bench.sequence, &bench.fit, 0));
    double gradient[3], phi[3] = {0.3, 0.45, 0.25};
    memcpy(bench.phi, phi, sizeof phi);
    for (enum isa isa = ISA_BASELINE; isa <= isa_detect(); isa++) {
        bench.drawn.settings.isa = isa;
        runs_loss(&runs, phi, gradient);
        for (size_t k = 0; k < 3; k++) {
            bench.phi[k] = phi[k] + 1e-5;
            const double above = plain_joint(&bench);
            bench.phi[k] = phi[k] - 1e-5;
            ck_assert_double_eq_tol(gradient[k], (plain_joint(&bench) - above) / 2e-5, 0.01);
            bench.phi[k] = phi[k];
        }
    }
    pool_release(&runs.pool);
    pool_release(&bench.drawn.pool);
}
END_TEST

START_TEST(eg_finds_the_prevalences_within_their_errors_given_the_genotypes)
{
    struct bench bench;
    double covariance[9];
    bench_init(&bench, mixed_sites(2000, 60));
    for (size_t i = 0; i < 6; i++)
        bench.phi[i] = 1.0 / 3;
    ASSERT_OK(prevalence_update(&bench.sequence, &bench.fit, 100));
    for (size_t s = 0; s < 2; s++) {
        ASSERT_OK(prevalence_covariance(&bench.sequence, &bench.fit, s, covariance));
        ck_assert_double_eq_tol(bench.sigma[s], 0.4, 0.03);
        for (size_t k = 0; k < 3; k++) {
            const double error = sqrt(covariance[4 * k]);
            ck_assert_double_lt(error, 0.01);
            ck_assert_double_eq_tol(bench.phi[3 * s + k], TWO_SAMPLES[3 * s + k], 4 * error);
        }
    }
    pool_release(&bench.drawn.pool);
}
END_TEST

START_TEST(a_cluster_is_a_set_of_carriers)
{
    struct bench bench;
    struct solution solution = {0};
    bench_init(&bench, mixed_sites(600, 60));
    ASSERT_OK(paper_decode(&bench.sequence, &bench.fit, &solution));
    ck_assert_uint_eq(solution.clusters, 4);
    for (size_t m = 0; m < bench.drawn.tumour.somatic.count; m++) {
        double carriers = 0;
        for (size_t k = 0; k < 2; k++) {
            const int truth = bench.drawn.genotypes[3 * m * 2 + k];
            ck_assert_int_eq(solution.genotypes[m * 2 + k].copies_alt, genotype_b(truth));
            carriers += (genotype_b(truth) > 0) * TWO_SAMPLES[4 + k] / 0.6;
        }
        ck_assert_double_eq_tol(solution.cell_fraction[5 + solution.mutations[m].cluster], carriers,
                                1e-6);
    }
    pool_release(&solution.pool);
    pool_release(&bench.drawn.pool);
}
END_TEST

START_TEST(the_likeliest_count_wins)
{
    struct drawn drawn;
    struct solution solution = {0};
    void *state;
    drawn_init(&drawn, "max-clones=4 sweeps=5", mixed_sites(200, 60));
    ASSERT_OK(paper_method.init(&state, &drawn.problem));
    ck_assert_uint_eq(finish_schedule(&paper_method, state), 3 * 5);
    ASSERT_OK(paper_method.solve(state, &solution));
    ck_assert_uint_eq(solution.rival_count, 3);
    for (size_t i = 1; i < 3; i++)
        ck_assert_double_gt(solution.rivals[0].log_likelihood, solution.rivals[i].log_likelihood);
    paper_method.finalize(state);
    pool_release(&solution.pool);
    pool_release(&drawn.pool);
}
END_TEST

START_TEST(resuming_and_threads_change_nothing)
{
    struct drawn drawn;
    drawn_init(&drawn, "max-clones=3 sweeps=4", mixed_sites(2100, 60));
    const uint64_t straight = results_of_run(&paper_method, &drawn.problem, 0);
    ck_assert_uint_eq(results_of_run(&paper_method, &drawn.problem, 1), straight);
    drawn.settings.threads = 3;
    ck_assert_uint_eq(results_of_run(&paper_method, &drawn.problem, 0), straight);
    pool_release(&drawn.pool);
}
END_TEST

START_TEST(odd_data_and_empty_clones_give_finite_results)
{
    const int64_t depths[] = {0, 1, 10000000};
    for (size_t i = 0; i < 2 * COUNT_OF(depths); i++) {
        struct recipe recipe = mixed_sites(i % 2 ? 1 : 40, depths[i / 2]);
        recipe.sigma = i % 3 ? 0 : NAN;
        struct drawn drawn;
        void *state;
        drawn_init(&drawn, "clones=2 sweeps=30", recipe);
        ASSERT_OK(paper_method.init(&state, &drawn.problem));
        finish_schedule(&paper_method, state);
        ASSERT_OK(paper_method.set_prevalences(state, 0, (double[]){1, 0, 0}));
        ASSERT_OK(paper_method.set_prevalences(state, 1, (double[]){0, 1, 0}));
        checked_results(&paper_method, state, &drawn.problem);
        ASSERT_OK(paper_method.gibbs_sweep(state));
        const double before = paper_method.glance(state).log_likelihood;
        ASSERT_OK(paper_method.eg_update(state));
        ck_assert_double_ge(paper_method.glance(state).log_likelihood, before - 1e-6);
        checked_results(&paper_method, state, &drawn.problem);
        paper_method.finalize(state);
        pool_release(&drawn.pool);
    }
}
END_TEST

SUITE("paper", genotypes_are_every_pair_up_to_five_copies, likelihood_is_equation_1,
      gibbs_draws_from_the_exact_posterior,
      conditionals_are_ratios_of_equation_1_on_every_vector_path,
      gradient_matches_finite_differences_on_every_vector_path,
      eg_finds_the_prevalences_within_their_errors_given_the_genotypes,
      a_cluster_is_a_set_of_carriers, the_likeliest_count_wins, resuming_and_threads_change_nothing,
      odd_data_and_empty_clones_give_finite_results)
