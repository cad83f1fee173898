#include "fhmm/genome/shape.h"
#include "fhmm/genome/trellis.h"
#include "segments/karyotyped.h"
#include "support/support.h"

static const int32_t PARENT[] = {-1, 0, 1};
static const double PHI[] = {0.3, 0.45, 0.25, 0.5, 0.1, 0.4};

/* Blocks so short that each has several likely states. */
static const struct stretch SHORT[] = {
    {0, 14, {{1, 1}, {1, 1}}}, {0, 12, {{1, 0}, {1, 0}}},  {0, 16, {{2, 1}, {3, 1}}},
    {1, 9, {{1, 1}, {2, 1}}},  {2, 300, {{1, 1}, {1, 1}}},
};

struct bench {
    struct karyotyped tumour;
    struct blocks blocks;
    struct lineage lineage;
    struct related *fit;
};

static double set_up(struct bench *bench, const char *settings, size_t samples, bool phased)
{
    *bench = (struct bench){0};
    karyotyped_init(&bench->tumour, settings,
                    (struct sketch){STRETCHES(SHORT), .clones = 2, .samples = samples, .phi = PHI,
                                    .phased = phased});
    ASSERT_OK(blocks_build(&bench->blocks, &bench->tumour.problem));
    ASSERT_OK(related_init(&bench->fit, &bench->blocks, bench->tumour.settings.isa));
    bench->lineage = lineage_take(&bench->tumour.pool, samples);
    lineage_set_tree(&bench->lineage, 2, PARENT, PHI);
    for (size_t sample = 0; sample < samples; sample++)
        bench->lineage.calibration[sample] = (struct calibration){-0.66, 0.03, 0.01};
    related_shortlist(bench->fit, &bench->lineage);
    return related_evaluate(bench->fit, &bench->lineage);
}

static void tear_down(struct bench *bench)
{
    related_finalize(bench->fit);
    blocks_release(&bench->blocks);
    pool_release(&bench->tumour.pool);
}

START_TEST(an_edges_prior_sums_to_one)
{
    const int parents[][2] = {{1, 1}, {2, 2}, {1, 0}, {0, 0}, {3, 2}, {0, 5}, {4, 3}, {127, 1}};
    const double rates[] = {LEAST_RATE, BRANCH_RATE, MOST_RATE};
    for (size_t i = 0; i < COUNT_OF(parents) * COUNT_OF(rates); i++) {
        const int *parent = parents[i / COUNT_OF(rates)];
        struct events events;
        double total = 0, regained = 0;
        events_set_rate(&events, rates[i % COUNT_OF(rates)]);
        for (int a = -1; a <= EVENTS_MAX_COPIES + 1; a++) {
            for (int b = -1; b <= EVENTS_MAX_COPIES + 1; b++) {
                const double probability = events_probability(&events, parent[0], parent[1], a, b);
                total += probability;
                regained +=
                    (parent[0] == 0 && a > 0) || (parent[1] == 0 && b > 0) ? probability : 0;
            }
        }
        ck_assert_double_eq_tol(total, 1, 1e-9);
        ck_assert_double_eq(regained, 0);
    }
}
END_TEST

/* The total probability of moving from block 0's first state to each state with up to 8 copies. */
static double total_transition(struct bench *bench)
{
    enum { SIDE = 9 };
    struct column *column = &bench->fit->column[1];
    double total = 0;
    column->options.count = column[-1].options.count = 1;
    for (int i = 0; i < SIDE * SIDE * SIDE * SIDE; i++) {
        const struct karyotype state = {{{1, 1},
                                         {i % SIDE, i / SIDE % SIDE},
                                         {i / (SIDE * SIDE) % SIDE, i / (SIDE * SIDE * SIDE)}}};
        if (trellis_prior(bench->fit, &bench->lineage, &state) == 0)
            continue;
        column->options.state[0] = state;
        bench->fit->linked = false;
        trellis_link(bench->fit, &bench->lineage);
        total += column->transitions.from[0][0];
    }
    return total;
}

START_TEST(transitions_sum_to_one)
{
    const struct karyotype sources[] = {{{{1, 1}, {1, 1}, {1, 1}}},
                                        {{{1, 1}, {1, 1}, {0, 2}}},
                                        {{{1, 1}, {2, 0}, {1, 0}}},
                                        {{{1, 1}, {3, 2}, {3, 1}}}};
    struct bench bench;
    set_up(&bench, "", 1, false);
    ck_assert(!bench.blocks.block[1].opens_contig);
    bench.blocks.count = 2;
    bench.blocks.block[1].chance = 0.15;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        bench.fit->column[0].options.state[0] = sources[i];
        ck_assert_double_eq_tol(total_transition(&bench), 1, 2e-5); /* Less the amplifications. */
    }
    tear_down(&bench);
}
END_TEST

/* Every path along one contig. */
struct walk {
    const struct bench *bench;
    size_t path[8];
    double total, best, marginal[8][RELATED_MAX_OPTIONS];
};

static void walk_from(struct walk *walk, size_t first, size_t depth, double probability)
{
    const struct blocks *blocks = &walk->bench->blocks;
    if (depth > 0 && blocks_closes_contig(blocks, first + depth - 1)) {
        walk->total += probability;
        for (size_t i = 0; i < depth; i++)
            walk->marginal[i][walk->path[i]] += probability;
        walk->best = greater(probability, walk->best);
        return;
    }
    const struct column *column = &walk->bench->fit->column[first + depth];
    for (size_t j = 0; j < column->options.count; j++) {
        const double emission =
            emission_of(&column->gauge, &column->options.state[j]).log_likelihood;
        walk->path[depth] = j;
        walk_from(walk, first, depth + 1,
                  probability * exp(emission) *
                      column->transitions.from[depth ? walk->path[depth - 1] : 0][j]);
    }
}

START_TEST(forward_backward_agrees_with_enumeration)
{
    for (int trial = 0; trial < 3; trial++) {
        struct bench bench;
        const double log_likelihood = set_up(&bench, "", trial == 2 ? 2 : 1, trial == 1);
        double total = bench.blocks.saturated;
        struct walk walk = {0};
        for (size_t block = 0, first = 0; block < bench.blocks.count; block++) {
            if (bench.blocks.block[block].opens_contig) {
                walk = (struct walk){.bench = &bench};
                walk_from(&walk, first = block, 0, 1);
                total += log(walk.total);
            }
            const struct options *options = related_options(bench.fit, block);
            for (size_t j = 0; j < options->count; j++)
                ck_assert_double_eq_tol(options->posterior[j],
                                        walk.marginal[block - first][j] / walk.total, 1e-9);
        }
        ck_assert_double_eq_tol(log_likelihood, total, 1e-8);
        tear_down(&bench);
    }
}
END_TEST

START_TEST(the_decoded_path_is_the_likeliest)
{
    struct bench bench;
    set_up(&bench, "", 1, false);
    related_decode(bench.fit, &bench.lineage);
    struct walk walk = {.bench = &bench};
    walk_from(&walk, 0, 0, 1);
    double decoded = 0;
    for (size_t block = 0, source = 0; bench.blocks.block[block].contig == 0; block++) {
        const struct column *column = &bench.fit->column[block];
        const size_t best = column->options.best;
        decoded +=
            column->emission[best].log_likelihood + log(column->transitions.from[source][best]);
        source = best;
    }
    ck_assert_double_eq_tol(decoded, log(walk.best), 1e-7);
    tear_down(&bench);
}
END_TEST

START_TEST(drawn_paths_follow_the_posterior)
{
    enum { DRAWS = 20000 };
    struct bench bench;
    struct rng rng = rng_seeded(1, 0);
    double share[RELATED_MAX_OPTIONS] = {0};
    set_up(&bench, "", 1, false);
    const struct options *options = related_options(bench.fit, 1);
    for (int draw = 0; draw < DRAWS; draw++) {
        related_draw(bench.fit, &rng);
        share[options->best] += 1.0 / DRAWS;
    }
    for (size_t j = 0; j < options->count; j++)
        ck_assert_double_eq_tol(share[j], options->posterior[j], 0.015);
    tear_down(&bench);
}
END_TEST

START_TEST(the_gradient_matches_finite_differences)
{
    const double step = 1e-6;
    for (int trial = 0; trial < 3; trial++) {
        struct bench bench;
        const size_t sample = trial == 2;
        double gradient[4];
        set_up(&bench, "", sample + 1, trial == 1);
        related_gradient(bench.fit, &bench.lineage, sample, gradient, NULL);
        for (size_t i = 0; i < COUNT_OF(gradient); i++) {
            double *value = i < 3 ? &lineage_phi(&bench.lineage, sample)[i]
                                  : &bench.lineage.calibration[sample].offset;
            *value += step;
            const double above = related_evaluate(bench.fit, &bench.lineage);
            *value -= 2 * step;
            const double below = related_evaluate(bench.fit, &bench.lineage);
            *value += step;
            ck_assert_double_eq_tol(gradient[i], (above - below) / (2 * step), 1e-3);
        }
        tear_down(&bench);
    }
}
END_TEST

START_TEST(newtons_step_stays_on_the_simplex)
{
    /* The unconstrained optimum would have the last clone at -0.05. */
    const double gradient[] = {500, 500, -1000, 20};
    const double information[] = {1e4, 0, 0, 0, 0, 1e4, 0, 0, 0, 0, 1e4, 0, 0, 0, 0, 1e3};
    double phi[] = {0.5, 0.45, 0.05}, offset = 0;
    related_step(2, gradient, information, phi, &offset);
    ck_assert_double_eq_tol(phi[0], 0.525, 1e-4);
    ck_assert_double_eq_tol(phi[1], 0.475, 1e-4);
    ck_assert_double_eq(phi[2], 0);
    ck_assert_double_eq_tol(offset, 0.02, 1e-4);
}
END_TEST

START_TEST(the_numbering_of_clones_changes_nothing)
{
    const int32_t parent[] = {-1, 2, 0};
    const double phi[] = {PHI[0], PHI[2], PHI[1]};
    double scratch[3];
    struct bench bench;
    const double before = set_up(&bench, "", 1, false);
    lineage_set_tree(&bench.lineage, 2, parent, phi);
    related_shortlist(bench.fit, &bench.lineage);
    ck_assert_double_eq_tol(related_evaluate(bench.fit, &bench.lineage), before, 1e-6);
    shape_sort(&bench.lineage, scratch);
    ck_assert_mem_eq(bench.lineage.parent, PARENT, sizeof PARENT);
    ck_assert_mem_eq(bench.lineage.phi, PHI, sizeof phi);
    tear_down(&bench);
}
END_TEST

START_TEST(fractions_make_a_tree_that_keeps_the_sum_rule)
{
    struct pool pool = {0};
    struct lineage lineage = lineage_take(&pool, 1);
    double fractions[] = {1, 0.25, 0.8, 0.1, 0.6};
    const int32_t parent[] = {-1, 0, 1, 2, 1};
    const double phi[] = {0.2, 0.1, 0.35, 0.25, 0.1};
    shape_from_fractions(&lineage, 4, fractions);
    ck_assert_mem_eq(lineage.parent, parent, sizeof parent);
    for (size_t i = 0; i < COUNT_OF(phi); i++)
        ck_assert_double_eq_tol(lineage.phi[i], phi[i], 1e-12);
    pool_release(&pool);
}
END_TEST

START_TEST(vector_paths_agree_with_the_baseline)
{
    const char *const settings[] = {"vector=avx2", "vector=avx512"};
    struct bench plain, wide;
    const double log_likelihood = set_up(&plain, "vector=baseline", 2, false);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        ck_assert_double_eq_tol(set_up(&wide, settings[i], 2, false), log_likelihood, 1e-4);
        ck_assert_double_eq_tol(related_glimpse(wide.fit, &wide.lineage),
                                related_glimpse(plain.fit, &plain.lineage), 1e-3);
        tear_down(&wide);
    }
    tear_down(&plain);
}
END_TEST

SUITE("related clones", an_edges_prior_sums_to_one, transitions_sum_to_one,
      forward_backward_agrees_with_enumeration, the_decoded_path_is_the_likeliest,
      drawn_paths_follow_the_posterior, the_gradient_matches_finite_differences,
      newtons_step_stays_on_the_simplex, the_numbering_of_clones_changes_nothing,
      fractions_make_a_tree_that_keeps_the_sum_rule, vector_paths_agree_with_the_baseline)
