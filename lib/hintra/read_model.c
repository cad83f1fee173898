#include "hintra/read_model.h"

#include "hintra/prior.h"

#include <stdlib.h>

static const double IMPOSSIBLE = -200; /* Log odds. */

struct builder {
    struct read_model *model;
    struct prior *prior;
    const double *fixed;
    clonal_status status;
};

static void add_term(struct builder *builder, const int32_t *key, size_t length)
{
    const int32_t term = prior_intern(builder->prior, key, length, 0);
    if (builder->status == CLONAL_OK)
        builder->status =
            term < 0 ? CLONAL_ERROR_MEMORY : sparse_add(&builder->model->terms_of_slots, term);
}

/* A shared term is named after the first slot that uses it. */
static void add_shared_term(struct builder *builder, size_t slot)
{
    add_term(builder, (int32_t[]){slot == SLOT_TIED ? TERM_TIE : TERM_MIXTURE, (int32_t)slot}, 2);
}

static void end_slot(struct builder *builder, double log_odds)
{
    if (builder->status != CLONAL_OK)
        return;
    builder->model->log_odds[builder->model->terms_of_slots.rows] = log_odds;
    builder->status = sparse_end_row(&builder->model->terms_of_slots);
}

static void add_learned_slot(struct builder *builder, double log_odds)
{
    add_shared_term(builder, builder->model->terms_of_slots.rows);
    end_slot(builder, log_odds);
}

static void add_precisions(struct builder *builder)
{
    const double fixed = builder->fixed[HYPER_READ_PRECISION];
    builder->model->precision_count = fixed > 0 ? 1 : PRECISIONS;
    for (size_t i = 0; i < PRECISIONS; i++) {
        builder->model->precisions[i] = fixed > 0 ? greater(fixed, 1) : PRECISION_VALUES[i];
        if (fixed > 0)
            end_slot(builder, i == 0 ? 0 : IMPOSSIBLE);
        else
            add_learned_slot(builder, PRECISION_LOG_ODDS[i]);
    }
}

/* Each law's share of Beta(shape, 1): a tenth of the range, or the top hundredth for the last. */
static double fixed_root_log_odds(double shape, size_t law)
{
    const double top = 0.99, least = 1e-3;
    const double low = law == ROOT_AT_ONE ? top : top * (double)law / ROOT_BETAS;
    const double high = law == ROOT_AT_ONE ? 1 : low + top / ROOT_BETAS;
    return log(ROOT_BETAS * (pow(high, shape) - pow(low, shape) + least));
}

static void add_roots(struct builder *builder, bool stated)
{
    const double shape = builder->fixed[HYPER_TRUNK_SHAPE];
    for (size_t law = 0; law <= ROOT_AT_ONE; law++)
        if (shape > 0)
            end_slot(builder, fixed_root_log_odds(shape, law));
        else
            add_learned_slot(builder, 0);
    add_learned_slot(builder, stated ? AT_PURITY_LOG_ODDS : IMPOSSIBLE);
    add_learned_slot(builder, stated ? BELOW_PURITY_LOG_ODDS : IMPOSSIBLE);
}

static void add_copy_state(struct builder *builder, int32_t gene, enum copy_state state,
                           bool stated)
{
    const double priors[COPY_STATES] = {[COPY_LOSS] = LOSS_LOG_ODDS,
                                        [COPY_NEUTRAL_LOH] = NEUTRAL_LOH_LOG_ODDS,
                                        [COPY_CARRIERS] = CARRIERS_LOG_ODDS};
    const double rate = builder->fixed[HYPER_LOSS_RATE];
    const bool fixed = rate > 0 && (state == COPY_LOSS || state == COPY_NEUTRAL_LOH);
    double log_odds = priors[state];
    if (state >= COPY_SINGLE && !stated) {
        end_slot(builder, IMPOSSIBLE);
        return;
    }
    if (fixed)
        log_odds += log(rate / (1 - rate) / (exp(LOSS_LOG_ODDS) + exp(NEUTRAL_LOH_LOG_ODDS)));
    if (state != COPY_HETEROZYGOUS && state != COPY_SINGLE) {
        add_term(builder, (int32_t[]){TERM_COPY, gene, state}, 3);
        if (!fixed)
            add_shared_term(builder, copy_slot(0, state >= COPY_SINGLE) + state);
    }
    if (state < COPY_SINGLE && stated) {
        add_shared_term(builder, copy_slot(0, true));
        log_odds += MISCALLED_LOG_ODDS;
    }
    end_slot(builder, log_odds);
}

clonal_status read_model_init(struct read_model *model, const double *hyperparameters, size_t genes,
                              struct prior *prior)
{
    if (model->paper)
        return CLONAL_OK;
    model->slots = copy_slot(genes, false);
    model->log_odds = memory_zeroed(2 * model->slots, sizeof *model->log_odds);
    if (!model->log_odds)
        return CLONAL_ERROR_MEMORY;
    model->probabilities = model->log_odds + model->slots;
    struct builder builder = {model, prior, hyperparameters, CLONAL_OK};
    end_slot(&builder, 0);
    add_learned_slot(&builder, 0);
    add_precisions(&builder);
    add_roots(&builder, false);
    add_roots(&builder, true);
    for (size_t i = 0; i < 2 * genes * COPY_STATES; i++)
        add_copy_state(&builder, (int32_t)(i / COPY_STATES / 2), (enum copy_state)(i % COPY_STATES),
                       i / COPY_STATES % 2);
    if (builder.status == CLONAL_OK)
        read_model_update(model, prior->weights);
    return builder.status;
}

void read_model_release(struct read_model *model)
{
    free(model->log_odds);
    sparse_release(&model->terms_of_slots);
    *model = (struct read_model){.isa = model->isa, .paper = model->paper, .delta = model->delta};
}

/* The options of the mixture that starts at this slot. */
static size_t options_at(size_t slot)
{
    return slot >= SLOT_GENES        ? COPY_STATES
           : slot >= SLOT_ROOTS      ? ROOT_LAWS
           : slot == SLOT_PRECISIONS ? PRECISIONS
                                     : 2;
}

static size_t first_entry(const struct read_model *model, size_t slot)
{
    return slot ? model->terms_of_slots.ends[slot - 1] : 0;
}

static double odds_of(const struct read_model *model, const double *weights, size_t slot)
{
    double sum = model->log_odds[slot];
    for (size_t i = first_entry(model, slot); weights && i < first_entry(model, slot + 1); i++)
        sum += weights[model->terms_of_slots.columns[i]];
    /* The bound keeps a product over a tumour's genes within range. */
    return model->log_odds[slot] == IMPOSSIBLE ? 0 : exp(clamp(sum, -12, 12));
}

void read_model_update(struct read_model *model, const double *weights)
{
    for (size_t first = 0; first < model->slots; first += options_at(first)) {
        double *probabilities = &model->probabilities[first], total = 0;
        for (size_t i = 0; i < options_at(first); i++)
            total += probabilities[i] = odds_of(model, weights, first + i);
        for (size_t i = 0; i < options_at(first); i++)
            probabilities[i] /= total;
    }
}

static void add_to_terms(const struct read_model *model, size_t slot, double value, double *terms)
{
    for (size_t i = first_entry(model, slot); i < first_entry(model, slot + 1); i++)
        terms[model->terms_of_slots.columns[i]] += value;
}

double read_model_score(const struct read_model *model, const double *counts, double *gradient)
{
    double score = 0;
    for (size_t first = 0; first < model->slots; first += options_at(first)) {
        double total = 0;
        for (size_t slot = first; slot < first + options_at(first); slot++)
            total += counts[slot];
        for (size_t slot = first; total > 0 && slot < first + options_at(first); slot++) {
            score += counts[slot] > 0 ? counts[slot] * log(model->probabilities[slot]) : 0;
            add_to_terms(model, slot, counts[slot] - total * model->probabilities[slot], gradient);
        }
    }
    return score;
}

void read_model_add_curvature(const struct read_model *model, const double *counts, double share,
                              double *curvature)
{
    for (size_t slot = 0; slot < model->slots; slot++)
        add_to_terms(model, slot, share * counts[slot] * (1 - model->probabilities[slot]),
                     curvature);
}

double read_model_summary(const struct read_model *model, enum hyperparameter which)
{
    const double *p = model->probabilities;
    const size_t genes = read_model_genes(model);
    double mean = 0;
    if (which == HYPER_LOSS_RATE) {
        for (size_t gene = 0; gene < genes; gene++)
            mean += 1 - p[copy_slot(gene, false) + COPY_HETEROZYGOUS];
        return mean / (double)genes;
    }
    if (which == HYPER_READ_PRECISION) {
        for (size_t i = 0; i < PRECISIONS; i++)
            mean += p[SLOT_PRECISIONS + i] * log(model->precisions[i]);
        return exp(mean);
    }
    for (size_t law = 0; law <= ROOT_AT_ONE; law++)
        mean += p[SLOT_ROOTS + law] * (double)(law + 1) / (ROOT_BETAS + 1);
    return mean / (1 - mean);
}
