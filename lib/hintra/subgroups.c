#include "hintra/subgroups.h"

#include "base/sort.h"
#include "hintra/core_choice.h"
#include "numeric/vector.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ROUNDS = 12, EVALUATIONS = 8 }; /* Of EM, and of L-BFGS for each subgroup in a round. */

static const double TOLERANCE = 2e-3; /* In nats a tumour: EM stops on a smaller gain. */

static clonal_status start(struct subgroups *subgroups, struct selection selection,
                           struct plan *plans)
{
    struct design *design = &subgroups->design;
    *design =
        (struct design){.model = subgroups->whole->model, .threads = subgroups->whole->threads};
    const clonal_status status = design_init(design, selection, plans, &subgroups->prior);
    const size_t tumours = design->tumour_count;
    for (size_t i = 0; i <= FOLDS; i++) {
        subgroups->mixtures[i].weights =
            POOL_ARRAY(&design->pool, double, MAX_SUBGROUPS * design->term_count);
        for (size_t k = 0; k < MAX_SUBGROUPS; k++)
            subgroups->mixtures[i].core_odds[k] =
                POOL_ARRAY(&design->pool, double, read_model_genes(design->model));
        subgroups->mixtures[i].scores = POOL_ARRAY(&design->pool, double, tumours);
    }
    subgroups->held_out = POOL_ARRAY(&design->pool, double, tumours);
    subgroups->responsibilities = POOL_ARRAY(&design->pool, double, MAX_SUBGROUPS *tumours);
    return status == CLONAL_OK ? pool_status(&design->pool) : status;
}

/* The last turn is that of all the tumours. */
static bool is_training(const struct subgroups *subgroups, size_t tumour)
{
    return tumour % FOLDS != subgroups->turn;
}

/* The E-step. Gives each tumour's responsibilities and, unless `scores` is NULL, its score. */
static clonal_status assign(struct design *design, const struct subgroup_mixture *mixture,
                            double *responsibilities, double *scores)
{
    const size_t tumours = design->tumour_count;
    clonal_status status = CLONAL_OK;
    for (size_t k = 0; k < mixture->count && status == CLONAL_OK; k++) {
        const struct pass pass = {.held_out = NO_FOLD,
                                  .tumour_scores = &responsibilities[k * tumours]};
        struct totals totals;
        status =
            design_pass(design, pass, &mixture->weights[k * design->term_count], &totals, NULL);
        core_choice_score(design, mixture->core_odds[k], pass.tumour_scores);
    }
    for (size_t i = 0; i < tumours && status == CLONAL_OK; i++) {
        double odds[MAX_SUBGROUPS];
        for (size_t k = 0; k < mixture->count; k++)
            odds[k] = log(mixture->shares[k]) + responsibilities[k * tumours + i];
        const double score = vector_softmax(design->model->isa, mixture->count, odds);
        for (size_t k = 0; k < mixture->count; k++)
            responsibilities[k * tumours + i] = odds[k];
        if (scores)
            scores[i] = score;
    }
    return status;
}

/* Hands the new subgroup its share of the tumours: those that gain least over uniform trees. */
static clonal_status add_subgroup(struct subgroups *subgroups, struct subgroup_mixture *mixture)
{
    struct design *design = &subgroups->design;
    const size_t tumours = design->tumour_count;
    struct keyed *order = memory_zeroed(tumours, sizeof *order);
    clonal_status status = order ? CLONAL_OK : CLONAL_ERROR_MEMORY;
    size_t count = 0, position = 0;
    if (status == CLONAL_OK && mixture->count > 0)
        status = assign(design, mixture, subgroups->responsibilities, NULL);
    for (size_t b = 0; status == CLONAL_OK && b < design->batch_count; b++)
        for (size_t lane = 0; lane < design->batches[b].count; lane++, position++) {
            const double gain = (mixture->scores[position] - design->batches[b].uniforms[lane]) /
                                (double)(design->batches[b].plan->trees.nodes - 1);
            subgroups->responsibilities[mixture->count * tumours + position] = mixture->count == 0;
            if (is_training(subgroups, position))
                order[count++] = (struct keyed){(uint64_t)(1e6 * (clamp(gain, -1e3, 1e3) + 1e3)), 0,
                                                (uint32_t)position};
        }
    if (status == CLONAL_OK)
        status = sort_keyed(order, count);
    mixture->count++;
    for (size_t i = 0; status == CLONAL_OK && i < count / mixture->count; i++)
        for (size_t k = 0; k < mixture->count; k++)
            subgroups->responsibilities[k * tumours + order[i].index] = k + 1 == mixture->count;
    free(order);
    return status;
}

/* The M-step, taken part of the way. */
static clonal_status refit(struct subgroups *subgroups, struct subgroup_mixture *mixture)
{
    struct design *design = &subgroups->design;
    const double *tuned = subgroups->hyperparameters;
    const double sds[HYPERPARAMETERS] = {[HYPER_SET_SD] = LEAST_SD,
                                         [HYPER_PAIR_SD] =
                                             greater(tuned[HYPER_PAIR_SD], tuned[HYPER_SET_SD]),
                                         [HYPER_GENE_SD] = tuned[HYPER_GENE_SD]};
    clonal_status status = CLONAL_OK;
    for (size_t k = 0; k < mixture->count && status == CLONAL_OK; k++) {
        double *weights = &subgroups->responsibilities[k * design->tumour_count];
        const struct learner learner = {design, &subgroups->prior, sds, NO_FOLD, NULL, weights};
        mixture->shares[k] = 1; /* Laplace's rule. */
        for (size_t i = 0; i < design->tumour_count; i++)
            mixture->shares[k] += weights[i] *= is_training(subgroups, i);
        status = core_choice_fit(design, weights, read_model_genes(design->model),
                                 mixture->core_odds[k]);
        if (status == CLONAL_OK)
            status =
                learn_briefly(&learner, EVALUATIONS, &mixture->weights[k * design->term_count]);
    }
    const enum isa isa = design->model->isa;
    vector_scale(isa, mixture->count, 1 / vector_sum(isa, mixture->count, mixture->shares),
                 mixture->shares);
    return status;
}

static double training_score(const struct subgroups *subgroups,
                             const struct subgroup_mixture *mixture)
{
    double sum = 0;
    for (size_t i = 0; i < subgroups->design.tumour_count; i++)
        sum += is_training(subgroups, i) ? mixture->scores[i] : 0;
    return sum;
}

/* Whether the folds' newest subgroup gains clearly more than chance would, tumour by tumour. */
static bool is_supported(struct subgroups *subgroups)
{
    double gain = 0, squares = 0;
    for (size_t i = 0; i < subgroups->design.tumour_count; i++) {
        const double score = subgroups->mixtures[i % FOLDS].scores[i];
        gain += score - subgroups->held_out[i];
        squares += pow(score - subgroups->held_out[i], 2);
        subgroups->held_out[i] = score;
    }
    if (subgroups->supported > 0 && gain < SUBGROUP_Z * sqrt(squares) + SUBGROUP_MARGIN)
        return false;
    subgroups->gain += subgroups->supported++ > 0 ? gain : 0;
    return true;
}

/* Gives the subgroups, from the largest down, the terms of the whole design. */
static void widen(const struct subgroups *subgroups, struct subgroup_mixture *wide)
{
    struct subgroup_mixture fitted = subgroups->mixtures[FOLDS];
    struct prior from = subgroups->prior, to = *subgroups->shared;
    for (size_t k = 0; k < wide->count; k++) {
        const size_t next = vector_argmax(fitted.count, fitted.shares);
        from.weights = &fitted.weights[next * subgroups->design.term_count];
        to.weights = &wide->weights[k * subgroups->whole->term_count];
        prior_adopt(&to, &from, false);
        wide->core_odds[k] = fitted.core_odds[next];
        wide->shares[k] = fitted.shares[next];
        fitted.shares[next] = 0;
    }
}

static clonal_status assign_all(struct subgroups *subgroups)
{
    struct design *whole = subgroups->whole;
    /* The shared prior may have terms past the design's. */
    struct subgroup_mixture wide = {
        .count = subgroups->supported,
        .weights =
            memory_zeroed(subgroups->supported * subgroups->shared->terms.count, sizeof(double))};
    subgroups->probabilities = memory_zeroed(wide.count * whole->tumour_count, sizeof(double));
    clonal_status status = wide.weights && subgroups->probabilities
                               ? design_tabulate(whole, whole->batch_count)
                               : CLONAL_ERROR_MEMORY;
    if (status == CLONAL_OK) {
        widen(subgroups, &wide);
        memcpy(subgroups->shares, wide.shares, sizeof wide.shares);
        status = assign(whole, &wide, subgroups->probabilities, NULL);
    }
    free(wide.weights);
    return status;
}

static void end_search(struct subgroups *subgroups)
{
    design_release(&subgroups->design);
    prior_release(&subgroups->prior);
    subgroups->searching = false;
}

/* The folds go first, and all the tumours follow only if they accept the new subgroup. */
static clonal_status next_turn(struct subgroups *subgroups)
{
    subgroups->round = 0;
    subgroups->turn = (subgroups->turn + 1) % (FOLDS + 1);
    if (subgroups->turn == FOLDS ? is_supported(subgroups) : subgroups->supported < MAX_SUBGROUPS)
        return CLONAL_OK;
    const clonal_status status = subgroups->supported > 1 ? assign_all(subgroups) : CLONAL_OK;
    end_search(subgroups);
    return status;
}

static clonal_status take_round(struct subgroups *subgroups)
{
    struct subgroup_mixture *mixture = &subgroups->mixtures[subgroups->turn];
    clonal_status status = subgroups->round++ == 0 ? add_subgroup(subgroups, mixture) : CLONAL_OK;
    const double before = training_score(subgroups, mixture);
    if (status == CLONAL_OK)
        status = refit(subgroups, mixture);
    if (status == CLONAL_OK)
        status = assign(&subgroups->design, mixture, subgroups->responsibilities, mixture->scores);
    const double gain = training_score(subgroups, mixture) - before;
    const bool settled =
        subgroups->round > 1 && gain < TOLERANCE * (double)subgroups->design.tumour_count;
    return status == CLONAL_OK && (settled || subgroups->round == MAX_ROUNDS) ? next_turn(subgroups)
                                                                              : status;
}

clonal_status subgroups_step(struct subgroups *subgroups, struct selection selection,
                             struct plan *plans)
{
    struct design *design = &subgroups->design;
    if (subgroups->steps++ == 0)
        return start(subgroups, selection, plans);
    /* All at once, so that the count of steps ignores the threads. */
    if (design->tabulated < design->batch_count)
        return design_tabulate(design, design->batch_count);
    return take_round(subgroups);
}

void subgroups_reset(struct subgroups *subgroups, bool searching)
{
    end_search(subgroups);
    free(subgroups->probabilities);
    *subgroups = (struct subgroups){subgroups->whole, subgroups->shared, subgroups->hyperparameters,
                                    .searching = searching};
}
