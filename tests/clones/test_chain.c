/* The chain of copy-number states along a tract, against a sum over every path. */
#include "clones/copy_number/chain.h"
#include "support/support.h"

enum { STATES = 3, SITES = 6, PATHS = 729 };

struct chain {
    struct shortlist list;
    double stay[TRACT_MAX_SITES];
    float log_likelihood[SHORTLIST_SIZE][TRACT_MAX_SITES];
};

static void draw_chain(struct chain *chain, size_t sites, struct rng *rng)
{
    double prior[STATES];
    rng_dirichlet(rng, 1, STATES, prior);
    *chain = (struct chain){.list.count = STATES};
    for (size_t j = 0; j < STATES; j++) {
        chain->list.listed[j].log_prior = log(prior[j]);
        for (size_t i = 0; i < sites; i++)
            chain->log_likelihood[j][i] = (float)(rng_normal(rng) - 50);
    }
    for (size_t i = 1; i < sites; i++)
        chain->stay[i] = rng_uniform(rng);
}

/* A path's states are its digits, the first site's lowest. Returns the log of the weights' sum. */
static double weigh_paths(const struct chain *chain, double *posterior)
{
    double sum = 0;
    for (size_t path = 0; path < PATHS; path++) {
        double weight = 1;
        for (size_t i = 0, rest = path, last = 0; i < SITES;
             i++, last = rest % STATES, rest /= STATES) {
            const size_t j = rest % STATES;
            const double stay = chain->stay[i];
            weight *= (stay * (j == last) + (1 - stay) * exp(chain->list.listed[j].log_prior)) *
                      exp((double)chain->log_likelihood[j][i]);
        }
        sum += posterior[path] = weight;
    }
    for (size_t path = 0; path < PATHS; path++)
        posterior[path] /= sum;
    return log(sum);
}

START_TEST(forward_backward_sums_over_every_path)
{
    struct rng rng = rng_seeded(1, 0);
    for (int trial = 0; trial < 20; trial++) {
        struct chain chain;
        float found[SHORTLIST_SIZE][TRACT_MAX_SITES];
        double posterior[PATHS], marginal[STATES][SITES] = {{0}};
        draw_chain(&chain, SITES, &rng);
        ck_assert_double_eq_tol(
            chain_posterior(&chain.list, SITES, chain.stay, chain.log_likelihood, NULL, found),
            weigh_paths(&chain, posterior), 1e-4);
        for (size_t path = 0; path < PATHS; path++)
            for (size_t i = 0, rest = path; i < SITES; i++, rest /= STATES)
                marginal[rest % STATES][i] += posterior[path];
        for (size_t j = 0; j < STATES; j++)
            for (size_t i = 0; i < SITES; i++)
                ck_assert_double_eq_tol(found[j][i], marginal[j][i], 1e-5);
    }
}
END_TEST

START_TEST(whole_paths_are_drawn_from_the_posterior)
{
    enum { DRAWS = 100000 };
    struct rng rng = rng_seeded(2, 0);
    struct chain chain;
    double posterior[PATHS], distance = 0;
    draw_chain(&chain, SITES, &rng);
    weigh_paths(&chain, posterior);
    for (int draw = 0; draw < DRAWS; draw++) {
        float drawn[SHORTLIST_SIZE][TRACT_MAX_SITES];
        size_t path = 0;
        chain_posterior(&chain.list, SITES, chain.stay, chain.log_likelihood, &rng, drawn);
        for (size_t i = SITES; i-- > 0;)
            path = path * STATES + (size_t)(drawn[1][i] + 2 * drawn[2][i]);
        posterior[path] -= 1.0 / DRAWS;
    }
    for (size_t path = 0; path < PATHS; path++)
        distance += fabs(posterior[path]) / 2;
    ck_assert_double_lt(distance, 0.025);
}
END_TEST

/* Every site wants a state of prior 1e-6, and none depends on the last. */
START_TEST(the_longest_tract_does_not_underflow)
{
    struct chain chain = {
        .list = {.count = 2, .listed = {{.log_prior = log1p(-1e-6)}, {.log_prior = log(1e-6)}}}};
    float found[SHORTLIST_SIZE][TRACT_MAX_SITES];
    for (size_t i = 0; i < TRACT_MAX_SITES; i++)
        chain.log_likelihood[0][i] = -500;
    ck_assert_double_eq_tol(chain_posterior(&chain.list, TRACT_MAX_SITES, chain.stay,
                                            chain.log_likelihood, NULL, found),
                            TRACT_MAX_SITES * log(1e-6), 1e-3);
    ck_assert_double_eq_tol(found[1][0], 1, 1e-6);
}
END_TEST

SUITE("chain", forward_backward_sums_over_every_path, whole_paths_are_drawn_from_the_posterior,
      the_longest_tract_does_not_underflow)
