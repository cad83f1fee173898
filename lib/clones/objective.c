#include "clones/objective.h"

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

/* One listed state in one sample. */
struct place {
    const struct fit *fit;
    const struct tract *tract;
    const struct listed *listed;
    const float *real_copies;
    size_t sample;
    const double *x;
};

/* The derivatives of a weighted sum of the two haplotypes' mean copies. They come in the order:
 * the normal cells, all tumour cells, and then each event's subtree. */
static struct term copies_term(const struct place *place, const double weight[2])
{
    const struct state *state = &place->listed->state;
    struct term term = {.count = 2 + state->event_count, .index = {fit_normal(place->fit), 0}};
    for (int h = 0; h < 2; h++) {
        term.derivative[0] += weight[h] * normal_haplotype(place->tract->normal_copies, h);
        term.derivative[1] +=
            weight[h] * state_founder_copies(state, place->real_copies, place->sample, h);
        for (size_t j = 0; j < state->event_count; j++) {
            term.index[2 + j] = (size_t)state->event[j].clone;
            term.derivative[2 + j] += weight[h] * state->event[j].change[h];
        }
    }
    return term;
}

static void add_mutations(const struct expectation *expectation, const struct place *place,
                          struct objective *objective)
{
    const struct state *state = &place->listed->state;
    const size_t samples = place->fit->samples, s = place->sample;
    const double error = expectation->point.evidence->reads.sample[s].error_rate;
    const double scale = 1 / total_copies(place->fit, place->tract->normal_copies, state,
                                          place->real_copies, s, place->x);
    const struct term total = copies_term(place, (const double[]){1, 1});
    for (size_t t = place->listed->first_tally; t < place->listed->end_tally; t++) {
        const struct genotype *genotype = &expectation->tally[t].genotype;
        const float *pooled = expectation->pooled.items + 2 * samples * t;
        const double share =
            scale * genotype_mixed_copies(genotype, state, place->real_copies, s, place->x,
                                          place->x[fit_normal(place->fit)]);
        const double vaf = error + (1 - 2 * error) * clamp(share, 0, 1);
        const double alt = pooled[s], depth = pooled[samples + s];
        const double by_copy = (1 - 2 * error) * scale, weight = by_copy / (vaf * (1 - vaf));
        struct term term = total;
        for (size_t i = 0; i < total.count; i++)
            term.derivative[i] *= -share;
        term.derivative[0] += genotype->cluster == 0;
        for (size_t j = 0; j < state->event_count; j++)
            term.derivative[2 + j] += genotype->change[j];
        term.index[term.count] = (size_t)genotype->cluster;
        term.derivative[term.count++] = genotype_multiplicity(genotype, place->real_copies, s);
        add_term(objective, objective_size(place->fit), &term, (depth * vaf - alt) * weight,
                 depth * weight * by_copy);
        if (objective->wants_loss)
            objective->loss -= alt * log(vaf) + (depth - alt) * log(1 - vaf);
    }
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
    objective->loss = 0;
    if (objective->slope)
        memset(objective->slope, 0, size * sizeof *objective->slope);
    if (objective->diagonal)
        memset(objective->diagonal, 0, size * sizeof *objective->diagonal);
    if (objective->information)
        memset(objective->information, 0, size * size * sizeof *objective->information);
    for (size_t t = 0; t < evidence->fitted_tracts; t++) {
        const struct shortlist *shortlist = &expectation->shortlist[t];
        for (size_t j = 0; j < shortlist->count; j++) {
            const struct place place = {point->fit,
                                        &evidence->tract[t],
                                        &shortlist->listed[j],
                                        shortlist->real_copies,
                                        sample,
                                        x};
            if (place.listed->first_tally < place.listed->end_tally)
                add_mutations(expectation, &place, objective);
        }
    }
    if (expectation->measured)
        measured_add_objective(expectation->measured, expectation->shortlist, sample, x, objective);
    if (!isnan(evidence->purity[sample]))
        add_purity(point, sample, x, objective);
}
