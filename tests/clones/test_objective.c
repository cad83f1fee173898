/* The objective's slopes and information, against finite differences. */
#include "clones/fitted.h"
#include "clones/objective.h"
#include "clones/search.h"
#include "sampler/sampler.h"

#include <stdlib.h>

static const double STEP = 1e-5;

static double loss_at(const struct expectation *expectation, size_t sample, const double *phi,
                      double *slope)
{
    double x[TREE_MAX_NODES];
    struct objective objective = {.wants_loss = true, .slope = slope};
    fit_coordinates(expectation->point.fit, &expectation->point.topology, sample, phi, x);
    objective_evaluate(expectation, sample, x, &objective);
    if (slope)
        fit_pull_back(expectation->point.fit, &expectation->point.topology, 1, slope);
    return objective.loss;
}

/* Away from the peak and from the bounds, where no slope is zero. */
static void expect_slopes(const struct expectation *expectation, size_t sample)
{
    const struct fit *fit = expectation->point.fit;
    double phi[TREE_MAX_NODES], slope[TREE_MAX_NODES];
    for (size_t k = 0; k <= fit->clusters; k++)
        phi[k] = 0.9 * fit_phi(fit, sample)[k] + 0.1 / (double)(fit->clones + 1);
    loss_at(expectation, sample, phi, slope);
    for (size_t k = 0; k <= fit->clusters; k++) {
        phi[k] += STEP;
        const double above = loss_at(expectation, sample, phi, NULL);
        phi[k] -= 2 * STEP;
        const double below = loss_at(expectation, sample, phi, NULL);
        phi[k] += STEP;
        ck_assert_double_eq_tol(slope[k], (above - below) / (2 * STEP),
                                1e-3 * fabs(slope[k]) + 0.01);
    }
}

/* At the peak, the Fisher information is near the slopes' own slopes. */
static void expect_information(const struct expectation *expectation, size_t sample)
{
    enum { MOST = 16 };
    const size_t size = objective_size(expectation->point.fit);
    double x[MOST], slope[MOST], moved[MOST], diagonal[MOST], information[MOST * MOST];
    ck_assert_uint_le(size, MOST);
    memcpy(x, point_x(&expectation->point, sample), size * sizeof *x);
    objective_evaluate(
        expectation, sample, x,
        &(struct objective){.slope = slope, .diagonal = diagonal, .information = information});
    for (size_t i = 0; i < size; i++) {
        x[i] += STEP;
        objective_evaluate(expectation, sample, x, &(struct objective){.slope = moved});
        x[i] -= STEP;
        ck_assert_double_eq_tol(diagonal[i], information[i * size + i], 1e-6 * diagonal[i] + 1e-9);
        for (size_t j = 0; j < size; j++)
            ck_assert_double_eq_tol(information[i * size + j], (moved[j] - slope[j]) / STEP,
                                    0.15 * sqrt(diagonal[i] * diagonal[j]) + 1e-9);
    }
}

static void expect_derivatives(const char *settings)
{
    struct fitted fitted;
    struct search *search = memory_zeroed(1, sizeof *search);
    fitted_simulate_distinct(&fitted, settings, &(int){0});
    fitted_start(&fitted, "");
    ASSERT_OK(search_init(search, &fitted.sampler->problem));
    ASSERT_OK(search_reach(search, SEARCH_DONE));
    struct expectation *expectation = &search->worker.expectation;
    expect(expectation, &search->rivals.kept[0]->fit, (struct expect_options){.relist = true});
    for (size_t sample = 0; sample < fitted.samples; sample++) {
        expect_slopes(expectation, sample);
        expect_information(expectation, sample);
    }
    search_release(search);
    free(search);
    fitted_release(&fitted);
}

START_TEST(beside_stated_copies_and_purities)
{
    expect_derivatives(
        REGIONS
        "absent-share=0 later-events=1 germline-count=20 stated-purity=yes purity-error=0.03");
}
END_TEST

START_TEST(beside_snps_and_a_later_doubling)
{
    expect_derivatives(REGIONS "absent-share=0 clone-count=2 sample-count=2 snp-count=3000 "
                               "later-events=1 doubling=yes doubled-clone=2");
}
END_TEST

SUITE("objective", beside_stated_copies_and_purities, beside_snps_and_a_later_doubling)
