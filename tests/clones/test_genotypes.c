/* The genotypes of a mutation, in every state of up to two events on a small tree. */
#include "clones/mutations/genotypes.h"
#include "support/support.h"

enum { CLONES = 4, CHOICES = (CLONES - 1) * EVENT_KINDS + 1 };

typedef void state_check(const struct fit *, const struct topology *, const struct state *);

/* Choice 0 is no event. */
static bool add_choice(struct state *state, const struct topology *topology, size_t choice)
{
    return !choice || state_add_event(state, topology,
                                      event_of_kind(2 + (choice - 1) / EVENT_KINDS,
                                                    (choice - 1) % EVENT_KINDS));
}

static void check_states(const struct fit *fit, state_check *check)
{
    static const int16_t COPIES[][2] = {{1, 1}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {3, 2}, {5, 1}};
    struct topology topology;
    topology_build(&topology, fit);
    for (size_t i = 0; i < COUNT_OF(COPIES); i++)
        for (size_t pair = 0; pair < (size_t)CHOICES * CHOICES; pair++) {
            struct state state = {.copies = {COPIES[i][0], COPIES[i][1]},
                                  .complex = pair == 1,
                                  .gain_time = (uint8_t)(pair % (GAIN_TIMES + 1))};
            if (state.complex || (add_choice(&state, &topology, pair / CHOICES) &&
                                  add_choice(&state, &topology, pair % CHOICES)))
                check(fit, &topology, &state);
        }
}

/* The tree is 1 -> {2 -> 3, 4}, with a doubling on each edge in turn, and on none. */
static void check_trees(double early, state_check *check)
{
    for (size_t doubled = 0; doubled <= CLONES; doubled++) {
        struct fit fit = {.clones = CLONES, .clusters = CLONES, .parent = {-1, 0, 1, 2, 1}};
        for (size_t k = 1; k <= CLONES; k++)
            fit.cluster[k] = (struct cluster){.early = early, .doublings = k == doubled};
        check_states(&fit, check);
    }
}

static int32_t total_in(const struct state *state, const struct topology *topology, int32_t clone)
{
    return state_copies(state, topology, clone, 0) + state_copies(state, topology, clone, 1);
}

static void expect_distribution(const struct fit *fit, const struct topology *topology,
                                const struct state *state)
{
    for (int32_t origin = 0; origin <= CLONES; origin++) {
        struct genotype list[GENOTYPES_PER_CLUSTER];
        const size_t count = genotypes_list(fit, topology, state, 2, origin, list);
        double sum = 0;
        bool possible = true;
        for (const struct genotype *genotype = list; genotype < list + count; genotype++) {
            sum += genotype_timed(*genotype, fit, state).prior;
            for (int32_t clone = 1; clone <= CLONES && !state->complex; clone++) {
                const int32_t copies = genotype_copies_in(genotype, state, topology, clone);
                possible &= copies >= 0 && copies <= total_in(state, topology, clone);
            }
        }
        if (!possible || (total_in(state, topology, origin) > 0 && fabs(sum - 1) > 1e-5))
            ck_abort_msg("origin %d in %d+%d with %d events: priors sum to %g, possible %d", origin,
                         state->copies[0], state->copies[1], state->event_count, sum, possible);
    }
}

START_TEST(priors_sum_to_one_over_genotypes_that_can_be)
{
    check_trees(0.4, expect_distribution);
}
END_TEST

/* A late variant is on one copy of its clone, chosen evenly. So is every copy of a descendant
 * descended from one, and the variant's mean share of the copies never changes. */
static void expect_fair_inheritance(const struct fit *fit, const struct topology *topology,
                                    const struct state *state)
{
    struct genotype list[GENOTYPES_PER_CLUSTER];
    const bool gained_later =
        fit->cluster[FOUNDER].doublings && (state->copies[0] | state->copies[1]) % 2;
    if (state->complex || state->gain_time || gained_later)
        return;
    const size_t count = genotypes_list(fit, topology, state, 2, FOUNDER, list);
    for (int32_t clone = 1; clone <= CLONES; clone++) {
        double mean = 0;
        for (const struct genotype *genotype = list; genotype < list + count; genotype++)
            mean += (double)genotype_timed(*genotype, fit, state).prior *
                    genotype_copies_in(genotype, state, topology, clone);
        ck_assert_double_eq_tol(mean * total_in(state, topology, FOUNDER),
                                total_in(state, topology, clone), 1e-4);
    }
}

START_TEST(gains_and_losses_strike_every_copy_alike)
{
    check_trees(0, expect_fair_inheritance);
}
END_TEST

SUITE("genotypes", priors_sum_to_one_over_genotypes_that_can_be,
      gains_and_losses_strike_every_copy_alike)
