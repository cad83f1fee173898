#include "clones/maximise.h"

#include "clones/constants.h"
#include "clones/copy_number/measured.h"
#include "clones/objective.h"
#include "numeric/nnls.h"
#include "numeric/vector.h"

#include <string.h>

/* No prevalence moves further in one step, past which the quadratic is not to be trusted. */
static const double LONGEST_STEP = 0.4;

/* The most that a cluster off the tree may have: a variant on every copy reads as two. */
static const double MOST_PREVALENCE = 2.5;

static const double HELD_INFORMATION = 1e12;

double prevalence_slab(double absent_share, size_t clones, double purity)
{
    return greater((1 - absent_share) * (double)clones / 2, 1) / greater(purity, 1e-3);
}

bool founder_is_bare(const struct evidence *evidence, const struct fit *fit, size_t sample)
{
    return fit->clones > 1 && fit->cluster[FOUNDER].weight < 0.5 &&
           !evidence_is_measured(evidence) && isnan(evidence->purity[sample]);
}

/* Raising any share lowers the pivot's by as much. */
static void eliminate_pivot(struct quadratic *quadratic, size_t shares)
{
    const size_t size = quadratic->size, pivot = quadratic->pivot;
    double *matrix = quadratic->information;
    for (size_t i = 0; i < shares; i++) {
        if (i == pivot)
            continue;
        quadratic->slope[i] -= quadratic->slope[pivot];
#pragma omp simd
        for (size_t j = 0; j < size; j++)
            matrix[i * size + j] -= matrix[pivot * size + j];
    }
    for (size_t i = 0; i < size; i++) {
        const double by_pivot = matrix[i * size + pivot];
#pragma omp simd
        for (size_t j = 0; j < shares; j++)
            matrix[i * size + j] -= by_pivot;
    }
    memset(matrix + pivot * size, 0, size * sizeof *matrix);
    quadratic->slope[pivot] = 0;
}

bool quadratic_build(struct expectation *expectation, size_t thread, size_t sample,
                     struct quadratic *quadratic)
{
    const struct point *point = &expectation->point;
    const struct fit *fit = point->fit;
    const size_t wide = objective_size(fit), size = quadratic->size = wide - 1;
    struct scratch *scratch = &expectation->scratch[thread];
    double *memory =
        (void *)floats_room(&scratch->matrices, 4 * wide * wide, &scratch->tables.status);
    if (!memory)
        return false;
    double *by_x = quadratic->scratch = memory,
           *matrix = quadratic->information = memory + wide * wide;
    struct objective objective = {.slope = quadratic->slope, .information = by_x};
    objective_evaluate(expectation, sample, point_x(point, sample), &objective);
    fit_pull_back(fit, &point->topology, 1, quadratic->slope);
    fit_pull_back(fit, &point->topology, wide, by_x);
    for (size_t i = 0; i < size; i++)
        for (size_t j = 0; j < wide; j++)
            matrix[j * size + i] = by_x[i * wide + j];
    fit_pull_back(fit, &point->topology, size, matrix);

    const double *phi = fit_phi(fit, sample),
                 slab = prevalence_slab(fit->absent_share, fit->clones, fit_purity(fit, sample));
    quadratic->pivot = 0;
    for (size_t k = 1; k <= fit->clones; k++)
        quadratic->pivot = phi[k] > phi[quadratic->pivot] ? k : quadratic->pivot;
    eliminate_pivot(quadratic, fit->clones + 1);
    for (size_t i = 0; i < size; i++)
        matrix[i * size + i] += 2 * M_PI * (i > FOUNDER && i < size - 1 ? slab * slab : 1);
    if (founder_is_bare(point->evidence, fit, sample) && quadratic->pivot != FOUNDER)
        matrix[FOUNDER * size + FOUNDER] += HELD_INFORMATION;
    return true;
}

void hold_purity(const struct evidence *evidence, struct fit *fit, size_t sample)
{
    if (!isnan(evidence->purity[sample]) && evidence->purity_sd[sample] == 0)
        fit_set_purity(fit, sample, evidence->purity[sample]);
}

static void take_step(struct fit *fit, size_t sample, size_t pivot, const double *step)
{
    double *phi = fit_phi(fit, sample), taken = 0, longest = LONGEST_STEP;
    for (size_t k = 0; k <= fit->clones; k++) {
        taken += step[k];
        longest = greater(longest, fabs(step[k]));
    }
    const double length = lesser(LONGEST_STEP / longest, taken > 0 ? phi[pivot] / taken : 1);
    for (size_t k = 0; k <= fit->clusters; k++)
        phi[k] = clamp(phi[k] + length * (k == pivot ? -taken : step[k]), 0, MOST_PREVALENCE);
    fit->sample[sample].offset += length * step[fit->clusters + 1];
}

void maximise_weights(const struct expectation *expectation, struct fit *fit)
{
    for (size_t k = 0; k <= fit->clusters; k++) {
        const double prior = fit_usual_early(fit, k);
        fit->cluster[k].weight = expectation->counts.cluster[k].sites;
        fit->cluster[k].early = (expectation->counts.cluster[k].early + prior * EARLY_PRIOR_SITES) /
                                (expectation->counts.cluster[k].timed + EARLY_PRIOR_SITES);
    }
    if (fit->loose_share > 0)
        fit->loose_share = (expectation->counts.loose_sites + LOOSE_SHARE * LOOSE_PRIOR_SITES) /
                           (expectation->counts.plain_sites + LOOSE_PRIOR_SITES);
    memcpy(fit->stray_weight, expectation->counts.census.kind, sizeof fit->stray_weight);
    for (size_t s = 0; s < fit->samples; s++) {
        const struct tail_census *tail = &expectation->counts.census.tail[s];
        fit->sample[s].tail_weight = tail->sites;
        /* A tail that died with its top below the detection limit could never fill again. */
        fit->sample[s].tail_top =
            tail->sites > 2 ? vector_argmax(TAIL_TOPS, tail->gain) : USUAL_TAIL_TOP;
    }
    if (evidence_is_measured(expectation->point.evidence) && expectation->status == CLONAL_OK)
        measured_update(expectation->measured, fit, expectation->shortlist);
}

struct m_step {
    struct expectation *expectation;
    struct fit *fit;
};

static clonal_status maximise_sample(void *context, size_t s, size_t thread)
{
    struct expectation *expectation = ((struct m_step *)context)->expectation;
    struct fit *fit = ((struct m_step *)context)->fit;
    struct quadratic quadratic;
    double low[TREE_MAX_NODES], step[TREE_MAX_NODES];
    if (!quadratic_build(expectation, thread, s, &quadratic))
        return CLONAL_ERROR_MEMORY;
    for (size_t k = 0; k < quadratic.size; k++)
        low[k] = k > fit->clusters ? -INFINITY : -fit_phi(fit, s)[k];
    nnls_solve(quadratic.size, quadratic.information, quadratic.slope, low, quadratic.scratch,
               step);
    const double purity = fit_purity(fit, s), offset = fit->sample[s].offset;
    take_step(fit, s, quadratic.pivot, step);
    if (founder_is_bare(expectation->point.evidence, fit, s)) {
        fit_phi(fit, s)[0] += fit_phi(fit, s)[FOUNDER];
        fit_phi(fit, s)[FOUNDER] = 0;
    }
    if (expectation->pins_purity) {
        fit_set_purity(fit, s, purity);
        fit->sample[s].offset = offset;
    }
    hold_purity(expectation->point.evidence, fit, s);
    return CLONAL_OK;
}

void maximise(struct expectation *expectation, struct fit *fit)
{
    expectation_share(expectation, fit->samples, maximise_sample,
                      &(struct m_step){expectation, fit});
    if (evidence_is_measured(expectation->point.evidence) && expectation->status == CLONAL_OK &&
        !expectation->pins_purity) {
        point_set(&expectation->point, fit);
        const struct objective objective = objective_of_bias(expectation);
        fit->reference_bias = clamp(
            fit->reference_bias - objective.bias_slope / objective.bias_information, -0.5, 0.5);
    }
    maximise_weights(expectation, fit);
}
