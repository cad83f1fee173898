#include "clones/objective.h"

#include "clones/constants.h"
#include "clones/copy_number/measured.h"

#include <string.h>

/* The error with which a held purity enters the linear algebra. */
static const double HELD_SD = 1e-4;

/* The coordinates that one expected value depends on, and its derivative by each. */
struct term {
    size_t count, index[3 + STATE_MAX_EVENTS];
    double derivative[3 + STATE_MAX_EVENTS];
};

static inline void add_term(struct objective *objective, size_t size, const struct term *term,
                            double slope, double information)
{
    for (size_t i = 0; i < term->count; i++) {
        const double weighted = information * term->derivative[i];
        if (objective->slope)
            objective->slope[term->index[i]] += slope * term->derivative[i];
        for (size_t j = 0; objective->diagonal && j < term->count; j++)
            if (term->index[i] == term->index[j])
                objective->diagonal[term->index[i]] += weighted * term->derivative[j];
        for (size_t j = 0; objective->information && j < term->count; j++)
            objective->information[term->index[i] * size + term->index[j]] +=
                weighted * term->derivative[j];
    }
}

/* The derivatives of a state's mean copies. They come in the order:
 * the normal cells, all tumour cells, and then each event's subtree. */
static struct term copies_term(const struct fit *fit, const struct state_key *key, size_t sample)
{
    const struct state *state = &key->state;
    struct term term = {.count = 2 + state->event_count, .index = {fit_normal(fit), 0}};
    for (int h = 0; h < 2; h++) {
        term.derivative[0] += normal_haplotype(key->normal_copies, h);
        term.derivative[1] += state_founder_copies(state, key->real_copies, sample, h);
        for (size_t j = 0; j < state->event_count; j++) {
            term.index[2 + j] = (size_t)state->event[j].clone;
            term.derivative[2 + j] += state->event[j].change[h];
        }
    }
    return term;
}

static void add_mutations(const struct point *point, const struct statistics *statistics,
                          const struct state_statistics *pooled_state, size_t s, const double *x,
                          struct objective *objective)
{
    const struct fit *fit = point->fit;
    const struct state_key *key = &pooled_state->key;
    const struct state *state = &key->state;
    const size_t samples = fit->samples;
    const double error = point->evidence->reads.sample[s].error_rate;
    const double scale = 1 / total_copies(fit, key->normal_copies, state, key->real_copies, s, x);
    const struct term total = copies_term(fit, key, s);
    for (size_t t = pooled_state->first; t < pooled_state->end; t++) {
        const struct genotype *genotype = &statistics->genotypes[t];
        const float *pooled = statistics->pooled.items + 2 * samples * t;
        const double share = scale * genotype_mixed_copies(genotype, state, key->real_copies, s, x,
                                                           x[fit_normal(fit)]);
        const double vaf = error + (1 - 2 * error) * biased_share(fit, clamp(share, 0, 1));
        const double alt = pooled[s], depth = pooled[samples + s];
        const double by_copy = (1 - 2 * error) * scale, weight = by_copy / (vaf * (1 - vaf));
        struct term term = total;
        for (size_t i = 0; i < total.count; i++)
            term.derivative[i] *= -share;
        term.derivative[0] += genotype->cluster == 0;
        for (size_t j = 0; j < state->event_count; j++)
            term.derivative[2 + j] += genotype->change[j];
        term.index[term.count] = (size_t)genotype->cluster;
        term.derivative[term.count++] = genotype_multiplicity(genotype, key->real_copies, s);
        add_term(objective, objective_size(fit), &term, (depth * vaf - alt) * weight,
                 depth * weight * by_copy);
        objective->bias_slope += depth * vaf - alt;
        objective->bias_information += depth * vaf * (1 - vaf);
        if (objective->wants_loss)
            objective->loss -= alt * log(vaf) + (depth - alt) * log(1 - vaf);
    }
}

static void add_runs(const struct expectation *expectation, size_t sample, const double *x,
                     struct objective *objective)
{
    for (const struct statistics *run = expectation->statistics;
         run < expectation->statistics + expectation->runs; run++)
        for (size_t j = 0; j < run->state_count; j++)
            add_mutations(&expectation->point, run, &run->states[j], sample, x, objective);
}

double purity_log_likelihood(const struct evidence *evidence, size_t sample, double purity)
{
    const double sd = evidence->purity_sd[sample], z = (purity - evidence->purity[sample]) / sd;
    return isnan(evidence->purity[sample]) || sd == 0 ? 0 : -1.5 * log(2 + z * z) - log(sd);
}

double purity_information(const struct evidence *evidence, size_t sample, double purity)
{
    const double sd = evidence->purity_sd[sample], gap = purity - evidence->purity[sample];
    return isnan(gap) ? 0 : sd > 0 ? 3 / (2 * sd * sd + gap * gap) : 1 / (HELD_SD * HELD_SD);
}

static void add_purity(const struct point *point, size_t sample, const double *x,
                       struct objective *objective)
{
    const struct evidence *evidence = point->evidence;
    const struct term term = {1, {fit_normal(point->fit)}, {-1}};
    const double purity = 1 - x[fit_normal(point->fit)], gap = purity - evidence->purity[sample];
    const double information = purity_information(evidence, sample, purity);
    add_term(objective, objective_size(point->fit), &term, information * gap, information);
    objective->loss -= purity_log_likelihood(evidence, sample, purity);
}

void objective_evaluate(const struct expectation *expectation, size_t sample, const double *x,
                        struct objective *objective)
{
    const struct point *point = &expectation->point;
    const struct evidence *evidence = point->evidence;
    const size_t size = objective_size(point->fit);
    objective->loss = objective->bias_slope = objective->bias_information = 0;
    if (objective->slope)
        memset(objective->slope, 0, size * sizeof *objective->slope);
    if (objective->diagonal)
        memset(objective->diagonal, 0, size * sizeof *objective->diagonal);
    if (objective->information)
        memset(objective->information, 0, size * size * sizeof *objective->information);
    add_runs(expectation, sample, x, objective);
    if (expectation->measured)
        measured_add_objective(expectation->measured, expectation->shortlist, sample, x, objective);
    if (!isnan(evidence->purity[sample]))
        add_purity(point, sample, x, objective);
}

struct objective objective_of_bias(const struct expectation *expectation)
{
    const struct point *point = &expectation->point;
    const double precision = 1 / (REFERENCE_BIAS_SD * REFERENCE_BIAS_SD);
    struct objective objective = {.bias_slope = point->fit->reference_bias * precision,
                                  .bias_information = precision};
    for (size_t s = 0; s < point->fit->samples; s++)
        add_runs(expectation, s, point_x(point, s), &objective);
    return objective;
}
